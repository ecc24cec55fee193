"""The greedy route: where a table's best actions lead from the start."""

from typing import NamedTuple

from envs.arrays import Floats
from envs.world import World


class Route(NamedTuple):
    moves: tuple[tuple[int, int], ...]  # Each (s, a), in order.
    end: int  # The state where it ends, or where it meets itself.
    loops: bool

    @property
    def label(self) -> str:
        return "loop" if self.loops else str(len(self.moves))

    @property
    def in_words(self) -> str:
        return (
            "a loop" if self.loops else "1 step" if len(self.moves) == 1 else f"{self.label} steps"
        )


def greedy_route(world: World, q: Floats) -> Route:
    """Follow the lowest-numbered best action from the first start, each move going as meant."""
    best, as_meant = q.argmax(axis=1).tolist(), world.as_meant
    moves: dict[int, int] = {}
    s = int(world.dynamics.starts[0])
    while s not in moves:
        moves[s] = best[s]
        s, terminated = as_meant[s][best[s]]
        if terminated:
            return Route(tuple(moves.items()), s, loops=False)
    return Route(tuple(moves.items()), s, loops=True)
