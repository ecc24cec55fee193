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


def greedy_route(world: World, q: Floats) -> Route:
    """Follow the lowest-numbered best action from the first start, each move going as meant."""
    dynamics = world.dynamics
    moves: dict[int, int] = {}
    s = int(dynamics.starts[0])
    while s not in moves:
        moves[s] = int(q[s].argmax())
        row = world.rows(s, moves[s])[0]
        s = int(dynamics.next_state[row])
        if dynamics.terminated[row]:
            return Route(tuple(moves.items()), s, loops=False)
    return Route(tuple(moves.items()), s, loops=True)
