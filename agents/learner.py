"""What a learning rule works with: a transition, its parameters, and the learner's arrays.

These are named tuples of numbers and arrays, so the rules run as they are both in Python and
compiled by Numba.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from envs.arrays import Floats, Ints

NONE = -1  # In place of a state or an action: there is none, or none yet.
MEAN = 0.0  # In place of α: step by 1/n, which keeps the mean of the targets.
V = 0  # A table of state values is a table of action values with this one column.


class Transition(NamedTuple):
    s: int
    a: int
    r: float
    s_next: int
    a_next: int
    terminated: bool  # s′ is terminal: nothing follows.
    truncated: bool  # The episode was cut off, though s′ has a future.
    t: int  # The transition's index in its episode.
    epsilon: float  # The exploration rate in force.


class Parameters(NamedTuple):
    alpha: float
    gamma: float
    every_visit: bool = False
    n: int = 1
    lambda_: float = 0.0
    planning: int = 0


class Episode(NamedTuple):
    """The episode so far, indexed by `Transition.t`."""

    states: Ints
    actions: Ints
    rewards: Floats


class Learner(NamedTuple):
    q: Floats
    updates: Ints  # How often each entry has been updated.
    episode: Episode
    memory: Any  # Whatever else the algorithm keeps: a named tuple of arrays.
    rng: Generator
    log: list[Any] | None  # Where updates are recorded, if anyone is watching.


Rule = Callable[[Learner, Transition, Parameters], None]


def new_episode(capacity: int) -> Episode:
    return Episode(np.zeros(capacity, np.int64), np.zeros(capacity, np.int64), np.zeros(capacity))


def observe(rule: Rule, learner: Learner, step: Transition, params: Parameters) -> None:
    """Hand a transition to a rule. Live and given data both come this way."""
    learner.episode.states[step.t] = step.s
    learner.episode.actions[step.t] = step.a
    learner.episode.rewards[step.t] = step.r
    rule(learner, step, params)
