"""Three estimates of V from one batch of given data (section 6.3)."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm
from agents.coursework.experience import Experience
from agents.coursework.replay import learned_steps, learner_for, require_learnable
from agents.mc_prediction import MC_PREDICTION
from agents.settings import Settings
from agents.td0 import TD0
from agents.training.batch import Batch
from envs.arrays import Floats
from envs.exact import evaluate, random_policy
from envs.inputs import InputError
from envs.world import Names, Outcome, World, tabulate


class Estimates(NamedTuple):
    td: Floats
    monte_carlo: Floats
    certainty_equivalence: Floats


def batch_estimates(experience: Experience, settings: Settings) -> Estimates:
    model = likeliest_model(experience, settings.initial_value)
    by_model = evaluate(model, random_policy(model), settings.gamma).v
    if np.isnan(by_model).any():
        name = experience.names.states[int(np.isnan(by_model).argmax())]
        raise InputError(f"in this data {name!r} never leads to an end: give a gamma below 1")
    return Estimates(
        _settled(experience, TD0, settings), _settled(experience, MC_PREDICTION, settings), by_model
    )


def _settled(experience: Experience, algorithm: Algorithm, settings: Settings) -> Floats:
    require_learnable(experience, algorithm)
    batch, learner = Batch(), learner_for(experience, algorithm, settings)
    for step in learned_steps(experience, algorithm, settings, learner):
        batch.add(step.updates)
    return batch.settle(np.full(len(experience.names.states), settings.initial_value))


def likeliest_model(experience: Experience, unknown_value: float) -> World:
    """The world in which each thing happens as often as it did in the data.

    A state that was never left ends there and is worth `unknown_value`, as it is to TD.
    """
    states = experience.names.states
    seen: list[Counter[tuple[int, float, bool]]] = [Counter() for _ in states]
    for step in experience.steps:
        seen[step.s][step.s if step.terminated else step.s_next, step.r, step.terminated] += 1

    def outcomes(s: int) -> list[Outcome]:
        counts = seen[s] or Counter([(s, unknown_value, True)])
        total = counts.total()
        return [Outcome(count / total, *what, 0, what[0]) for what, count in counts.items()]

    everywhere = dict.fromkeys(range(len(states)), 1 / len(states))
    dynamics = tabulate(map(outcomes, range(len(states))), 1, everywhere)
    return World("Model", dynamics, Names(states, ("",)), None, {}, {})
