"""The exact answer that an agent is heading for."""

from dataclasses import dataclass
from typing import NamedTuple

from agents.training.run import Run
from envs import exact
from envs.arrays import Floats
from envs.world import World


class Answer(NamedTuple):
    table: Floats  # In the shape of the agent's own.
    policy: Floats | None  # The actions that earn it, unless they are random.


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

    def best_policy(self) -> Floats | None:
        if self.policy == "random":
            return None
        return exact.best_policy(self.world, self.gamma, self.epsilon)

    def answer(self) -> Answer:
        return Answer(self.table(self.solve().q), self.best_policy())

    def table(self, q: Floats) -> Floats:
        """Action values in the shape of the agent's own table: one column, in prediction."""
        return self.state_values(q)[:, None] if self.policy else q

    def state_values(self, q: Floats) -> Floats:
        if self.policy:
            return exact.expectation(exact.named_policy(self.world, self.policy, self.gamma), q)
        return exact.best_state_values(q, self.epsilon)
