"""The exact answer that an agent is heading for, and how well its table would do as it stands."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.policy import probabilities
from agents.training.run import Run
from envs import exact
from envs.arrays import Floats
from envs.world import World


@dataclass(frozen=True)
class Objective:
    """The values of a named policy or, without one, of the best ε-greedy policy."""

    world: World
    gamma: float
    epsilon: float = 0.0
    policy: str | None = None

    @classmethod
    def of(cls, run: Run) -> "Objective":
        if run.algorithm.predicts:
            return cls(run.world, run.settings.gamma, policy=run.settings.policy)
        return cls(run.world, run.settings.gamma, 0.0 if run.algorithm.off_policy else run.epsilon)

    @property
    def whose(self) -> str:
        if self.policy:
            return f"the {self.policy} policy"
        return "the best ε-greedy policy" if self.epsilon else "the optimal policy"

    def solve(self) -> exact.Values:
        if self.policy:
            return exact.named_values(self.world, self.policy, self.gamma)
        return exact.best_values(self.world, self.gamma, self.epsilon)

    def table(self, q: Floats) -> Floats:
        """Action values in the shape of the agent's own table: one column, in prediction."""
        return self.state_values(q)[:, None] if self.policy else q

    def state_values(self, q: Floats) -> Floats:
        if self.policy:
            return exact.expectation(exact.named_policy(self.world, self.policy, self.gamma), q)
        return exact.expectation(exact.soften(exact.first_best(q), self.epsilon), q)


class Sweeps:
    """Bellman sweeps toward an objective, from all zeros. Each backs up every entry at once."""

    q: Floats

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self._start()

    @property
    def change(self) -> float:
        """The largest change that the last sweep made."""
        return float(np.abs(self.q - self.previous)[self.objective.world.reachable].max())

    @property
    def settled(self) -> bool:
        return self.count > 0 and self.change < 1e-9

    def forward(self) -> None:
        if not self.settled:
            goal = self.objective
            self.previous, self.previous_v = self.q, goal.state_values(self.q)
            self.q = exact.backup(goal.world, self.previous_v, goal.gamma)
            self.count += 1

    def back(self) -> None:
        count = self.count - 1
        self._start()
        for _ in range(count):
            self.forward()

    def _start(self) -> None:
        world = self.objective.world
        self.count = 0
        self.q = np.zeros((world.n_states, world.n_actions))
        self.previous = self.q
        self.previous_v = np.zeros(world.n_states)


class Prospects(NamedTuple):
    greedy: exact.Values
    exploring: exact.Values


def prospects(world: World, q: Floats, gamma: float, epsilon: float) -> Prospects:
    """The exact values of acting on a table greedily, and ε-greedily."""
    return Prospects(
        exact.evaluate(world, exact.first_best(q), gamma),
        exact.evaluate(world, probabilities(q, epsilon), gamma),
    )
