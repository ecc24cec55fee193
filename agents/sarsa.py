"""SARSA: on-policy TD control (section 6.4)."""

from agents.algorithm import Algorithm, Formula
from agents.learner import Learner, Parameters, Transition
from agents.update import Target, bootstrap, update


def sarsa_target(learner: Learner, step: Transition, gamma: float) -> Target:
    return bootstrap(step, gamma, learner.q[step.s_next, step.a_next], step.a_next)


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    target = sarsa_target(learner, step, params.gamma)
    update(learner, step.s, step.a, target, params.alpha, step.t)


SARSA = Algorithm(
    name="sarsa",
    title="SARSA",
    mark="S",
    idea="aims at the action that it really takes next",
    explanation=(
        "After each step it picks its next action a′, then moves Q(s,a) toward r + γ·Q(s′,a′). "
        "Sometimes a′ is a random one, so the values include the cost of exploring, and SARSA "
        "learns to keep away from places where one random move is ruinous."
    ),
    learn=learn,
    formula=Formula(ahead="Q(s′,a′)"),
    rivals=("q-learning", "mc"),
    needs_next_action=True,
)
