"""Checking someone's agent by its updates.

A child process runs their code on small scripted episodes and records what it experienced. The
judge then replays that experience through our rule, and through known mistakes.
"""
