"""The screens, and the keys that they answer to."""
