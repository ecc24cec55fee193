"""What an algorithm declares about itself, so that nothing else needs to know which it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.learner import Learner, Rule, Transition, new_episode
from agents.update import Update


class Formula(NamedTuple):
    """The symbols for the parts of a `Target`, and for what is made of them."""

    ahead: str
    reward: str = "r"
    discount: str = "γ"
    target: str = "target"
    error: str = "δ"
    error_name: str = "TD error"


# A line about what is special in a step, given its updates and the one in focus.
Remark = Callable[[Learner, Transition, list[Update], Update | None], str]


def no_memory(n_states: int, n_actions: int) -> tuple[()]:
    return ()


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str
    title: str
    mark: str  # One letter, for charts.
    idea: str  # One line, which follows the title.
    explanation: str
    learn: Rule
    formula: Formula
    defaults: Mapping[str, Any]
    noisy_defaults: Mapping[str, Any] = field(default_factory=dict)  # Where moves go astray.
    extra_settings: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # Whose targets are worth setting beside this one's.
    remark: Remark | None = None
    new_memory: Callable[[int, int], tuple[Any, ...]] = no_memory
    needs_next_action: bool = False  # a′ is in the target, so it is chosen before the update.
    uses_epsilon: bool = False  # ε is in the target itself.
    needs_unbroken_episodes: bool = False  # An update reaches over several steps.
    off_policy: bool = False  # It heads for Q*, whatever ε is.
    predicts: bool = False  # It learns V of a fixed policy, not Q.
    waits_for_end: bool = False  # It learns nothing until the episode is over.
    ends_in_a_pass: bool = False  # The updates at an episode's end deserve a step each.

    def new_learner(
        self, n_states: int, n_actions: int, initial_value: float, max_steps: int, rng: Generator
    ) -> Learner:
        shape = (n_states, 1 if self.predicts else n_actions)
        return Learner(
            q=np.full(shape, float(initial_value)),
            updates=np.zeros(shape, np.int64),
            episode=new_episode(max_steps),
            memory=self.new_memory(*shape),
            rng=rng,
            log=None,
        )
