"""How well a table would do as it stands, worked out exactly."""

from typing import NamedTuple

from agents.policy import probabilities
from envs import exact
from envs.arrays import Floats
from envs.world import World


class Prospects(NamedTuple):
    greedy: exact.Values
    exploring: exact.Values


def prospects(world: World, q: Floats, gamma: float, epsilon: float) -> Prospects:
    """The exact values of acting on a table greedily, and ε-greedily."""
    return Prospects(
        exact.evaluate(world, exact.first_best(q), gamma),
        exact.evaluate(world, probabilities(q, epsilon), gamma),
    )
