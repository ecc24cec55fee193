"""SARSA(λ) with replacing traces (section 12.7)."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm, Formula, Scene, usual_alpha
from agents.learner import NONE, Learner, Parameters, Transition
from agents.sarsa import sarsa_target
from agents.update import DIRECT, TRACED, error_of, nudge
from envs.arrays import Floats, Ints

FADED = 1e-9  # A fainter trace is dropped, so that a step costs only what is live.


class Traces(NamedTuple):
    """The live traces, oldest first, in the first `n_live[0]` places."""

    n_live: Ints
    states: Ints
    actions: Ints
    strengths: Floats


def new_traces(n_states: int, n_actions: int) -> Traces:
    states, actions = np.zeros((2, n_states * n_actions), np.int64)
    return Traces(np.zeros(1, np.int64), states, actions, np.zeros(n_states * n_actions))


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    n_live, states, actions, strengths = learner.memory
    target = sarsa_target(learner, step, params.gamma)
    error = error_of(learner, step.s, step.a, target)  # One δ serves every traced pair.
    nudge(learner, step.s, step.a, target, error, params.alpha, 1.0, step.t, DIRECT)

    live = 0
    for old in range(n_live[0] if step.t > 0 else 0):  # No trace outlives its episode.
        s, a, trace = states[old], actions[old], strengths[old] * params.gamma * params.lambda_
        if trace >= FADED and not (s == step.s and a == step.a):
            nudge(learner, s, a, target, error, params.alpha, trace, NONE, TRACED)
            states[live], actions[live], strengths[live] = s, a, trace
            live += 1
    states[live], actions[live], strengths[live] = step.s, step.a, 1.0  # Replaced, not added to.
    n_live[0] = live + 1


def remark(scene: Scene) -> str:
    traced = scene.updates[:0:-1]
    strongest = ", ".join(f"{scene.name(each.s, each.a)} ×{each.trace:.2f}" for each in traced[:2])
    if not traced:
        return "No other pair has a trace yet."
    return f"The same δ moves {len(traced):,} more by their traces ▇▄▁: {strongest}"


SARSA_LAMBDA = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    mark="L",
    idea="shares each TD error with the pairs that led to it",
    explanation=(
        "Each pair that it takes leaves a trace of 1, which fades by γλ a step. SARSA's one δ then "
        "moves every pair, in proportion to its trace. With λ = 0 it is SARSA, and toward λ = 1 it "
        "comes near to Monte Carlo."
    ),
    learn=learn,
    formula=Formula(ahead="Q(s′,a′)"),
    # Each δ is learned from about 1/(1 - λ) times over.
    alpha=lambda params, noisy: usual_alpha(params, noisy) * max(1 - params.lambda_, 0.1),
    extra_settings=("lambda_",),
    remark=remark,
    new_memory=new_traces,
    needs_next_action=True,
    needs_unbroken_episodes=True,
)
