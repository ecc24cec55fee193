"""What the agent lives in: finite worlds, and their exact solutions."""
