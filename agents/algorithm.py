"""What an algorithm declares about itself, so that nothing else needs to know which it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.learner import Episode, Learner, Parameters, Rule, Transition, new_episode
from agents.update import Update
from envs.inputs import USUAL_EPISODE_STEPS


class Formula(NamedTuple):
    """The symbols for the parts of a `Target`, and for what is made of them."""

    ahead: str
    entry: str = "Q(s,a)"
    reward: str = "r"
    reward_is_a_sum: bool = False
    discount: str = "γ"
    target: str = "target"
    error: str = "δ"
    error_name: str = "TD error"


class Scene(NamedTuple):
    """A step, for an algorithm to say in one line what was special about it."""

    step: Transition
    params: Parameters
    episode: Episode
    updates: list[Update]
    focus: Update | None  # The one whose arithmetic is on show.
    name: Callable[[int, int], str]  # Of a state and an action.


def usual_alpha(params: Parameters, noisy: bool) -> float:
    """Where moves go astray, a large step would chase the luck of each."""
    return 0.1 if noisy else 0.5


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
    # Its default α, given the other parameters and whether the world has chance in it.
    alpha: Callable[[Parameters, bool], float | str] = usual_alpha
    max_steps: int = USUAL_EPISODE_STEPS
    extra_settings: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # Whose targets are worth setting beside this one's.
    remark: Callable[[Scene], str] | None = None
    new_memory: Callable[[int, int], tuple[Any, ...]] = no_memory
    needs_next_action: bool = False  # a′ is in the target, so it is chosen before the update.
    uses_epsilon: bool = False  # ε is in the target itself.
    needs_unbroken_episodes: bool = False  # An update reaches over several steps.
    plans: bool = False  # Each step brings `planning` more updates, drawn at random.
    off_policy: bool = False  # It heads for Q*, whatever ε is.
    predicts: bool = False  # It learns V of a fixed policy, not Q.
    waits_for_end: bool = False  # It learns nothing until the episode is over.
    ends_in_a_pass: bool = False  # The updates at an episode's end deserve a step each.

    def work_per_step(self, params: Parameters) -> int:
        """Roughly, in updates."""
        return 1 + params.planning if self.plans else 1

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
