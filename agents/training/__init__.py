"""Running an algorithm in a world: the loop, a run with its history, and experiments."""
