"""Expected SARSA (section 6.6)."""

from agents.algorithm import Algorithm, Formula
from agents.learner import NONE, Learner, Parameters, Transition
from agents.policy import expected_value
from agents.update import bootstrap, update


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    ahead = expected_value(learner.q, step.s_next, step.epsilon)
    target = bootstrap(step, params.gamma, ahead, NONE)
    update(learner, step.s, step.a, target, params.alpha, step.t)


EXPECTED_SARSA = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    mark="E",
    idea="aims at the average over what it might do next",
    explanation=(
        "Its target weighs each action at s′ by the chance π that the ε-greedy policy takes it. "
        "It heads for the same values as SARSA, without the noise of sampling a′, and so it can "
        "afford a large α."
    ),
    learn=learn,
    formula=Formula(ahead="Σπ·Q(s′,·)"),
    rivals=("sarsa", "q-learning"),
    uses_epsilon=True,
)
