"""TD(0): one-step prediction (section 6.1)."""

from agents.algorithm import Algorithm, Formula
from agents.learner import Learner, Parameters, Transition, V
from agents.update import bootstrap, update


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    target = bootstrap(step, params.gamma, learner.q[step.s_next, V], V)
    update(learner, step.s, V, target, params.alpha, step.t)


TD0 = Algorithm(
    name="td0",
    title="TD(0)",
    mark="T",
    idea="predicts a fixed policy's value from the next state's",
    explanation=(
        "It follows a fixed policy and only learns how good each state is under it. After each "
        "step it moves V(s) toward r + γ·V(s′): a guess improved by one real reward and another "
        "guess."
    ),
    learn=learn,
    formula=Formula(ahead="V(s′)", entry="V(s)"),
    alpha=lambda params, noisy: 0.1,
    rivals=("mc-prediction",),
    predicts=True,
)
