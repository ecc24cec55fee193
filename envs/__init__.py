"""What the agent lives in: finite worlds, and their exact solutions."""

from envs.registration import register_worlds

register_worlds()
