"""On-policy Monte Carlo control (section 5.4)."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm, Formula
from agents.learner import NONE, Learner, Parameters, Transition, V
from agents.update import DIRECT, SKIPPED, Target, update, value_of
from envs.arrays import Ints


class Visits(NamedTuple):
    first: Ints  # When in the episode each entry was first visited.


def new_visits(n_states: int, n_actions: int) -> Visits:
    return Visits(np.zeros((n_states, n_actions), np.int64))


def backward_pass(learner: Learner, last: int, params: Parameters, by_action: bool) -> None:
    """Move each visited entry toward the return that followed it, from the last step back."""
    (states, actions, rewards), first = learner.episode, learner.memory.first
    for t in range(last, -1, -1):
        first[states[t], actions[t] if by_action else V] = t  # The earliest is written last.

    g = 0.0
    for t in range(last, -1, -1):
        s, a = states[t], actions[t] if by_action else V
        target = Target(rewards[t], params.gamma, g, NONE, NONE)
        counts = params.every_visit or first[s, a] == t
        update(learner, s, a, target, params.alpha, t, DIRECT if counts else SKIPPED)
        g = value_of(target)


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    if step.terminated or step.truncated:
        backward_pass(learner, step.t, params, by_action=True)


RETURN = Formula(ahead="G′", target="G", error="error", error_name="")

MONTE_CARLO = Algorithm(
    name="mc",
    title="Monte Carlo",
    mark="M",
    idea="waits for the end, then aims at the real return",
    explanation=(
        "It changes nothing during an episode. Afterwards it walks back from the last step, "
        "adding up the return G = r + γ·G′, and moves each Q(s,a) toward the G that followed its "
        "first visit (or every visit). G holds no guess, but all the luck of the episode."
    ),
    learn=learn,
    formula=RETURN,
    alpha=lambda params, noisy: 0.02 if noisy else 0.05,
    extra_settings=("visits",),
    rivals=("sarsa", "q-learning"),
    new_memory=new_visits,
    waits_for_end=True,
    ends_in_a_pass=True,
    needs_unbroken_episodes=True,
)
