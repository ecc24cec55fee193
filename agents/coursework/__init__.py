"""Worked answers from given transitions, and a checker for other people's agents."""
