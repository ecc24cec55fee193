"""Batch updating (section 6.3): present the same experience again and again, until it settles."""

from collections.abc import Iterable

import numpy as np

from agents.learner import NONE
from agents.update import SKIPPED, Target, Update, value_of
from envs.arrays import Floats
from envs.inputs import InputError

TOLERANCE = 1e-12
MAX_PRESENTATIONS = 200_000
MAX_WORK = 300_000_000  # Presentations × distinct targets.


class Batch:
    """The targets that a rule set itself, kept so that they can be worked out afresh.

    Updating only after the whole batch, with any small α, settles where each value is the mean
    of its targets. Moving straight to that mean at each presentation settles at the same place,
    sooner, and leaves no α to choose.
    """

    def __init__(self) -> None:
        # Targets are linear, so those of one state that look ahead to one state can be pooled:
        # (s, state ahead) -> [count, sum of the parts that never change, discount]
        self._pools: dict[tuple[int, int], list[float]] = {}

    def add(self, updates: Iterable[Update], offset: int = 0) -> None:
        """Take in a prediction rule's records. `offset` is added to their states."""
        for update in updates:
            if update.kind != SKIPPED:
                reward, discount, _, ahead, _ = update.parts
                if ahead == NONE:  # The target holds no estimate, so all of it is fixed.
                    reward, discount = update.target, 0.0
                key = update.s + offset, NONE if ahead == NONE else ahead + offset
                pool = self._pools.setdefault(key, [0, 0, discount])
                pool[0] += 1
                pool[1] += reward

    def settle(self, v: Floats, tolerance: float = TOLERANCE) -> Floats:
        """The values that repeated presentation leads to, starting from `v`."""
        states, ahead = np.array(list(self._pools)).T
        counts, rewards, discounts = np.array(list(self._pools.values())).T
        visits = np.bincount(states, counts, len(v))
        for _ in range(min(MAX_PRESENTATIONS, MAX_WORK // len(states))):
            targets = value_of(Target(rewards / counts, discounts, v[ahead], NONE, NONE))  # type: ignore[arg-type]
            sums = np.bincount(states, counts * targets, len(v))
            previous, v = v, np.where(visits > 0, sums / np.maximum(visits, 1), v)
            if np.abs(v - previous).max() <= tolerance * np.abs(v).max():
                return v
        raise InputError(
            "the values do not settle: at this γ the data goes round in circles for too long; "
            "give a lower gamma"
        )
