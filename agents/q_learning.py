"""Q-learning: off-policy TD control (section 6.5)."""

from agents.algorithm import Algorithm, Formula
from agents.learner import Learner, Parameters, Transition
from agents.policy import best_action
from agents.update import Target, bootstrap, update


def greedy_target(learner: Learner, step: Transition, gamma: float) -> Target:
    best = best_action(learner.q, step.s_next)
    return bootstrap(step, gamma, learner.q[step.s_next, best], best)


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    target = greedy_target(learner, step, params.gamma)
    update(learner, step.s, step.a, target, params.alpha, step.t)


Q_LEARNING = Algorithm(
    name="q-learning",
    title="Q-learning",
    mark="Q",
    idea="aims at the best next action, whatever it does next",
    explanation=(
        "After each step it moves Q(s,a) toward r + γ·max Q(s′,·), as if it would never explore "
        "again. So it finds the optimal route, yet can earn less than SARSA while learning, "
        "because it does still explore along that route."
    ),
    learn=learn,
    formula=Formula(ahead="max Q(s′,·)"),
    rivals=("sarsa", "mc"),
    off_policy=True,
)
