"""Monte Carlo prediction (section 5.1)."""

from agents.algorithm import Algorithm
from agents.learner import Learner, Parameters, Transition
from agents.monte_carlo import RETURN, backward_pass, new_visits


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    if step.terminated or step.truncated:
        backward_pass(learner, step.t, params, by_action=False)


MC_PREDICTION = Algorithm(
    name="mc-prediction",
    title="MC prediction",
    mark="P",
    idea="averages the returns that followed each state",
    explanation=(
        "It follows a fixed policy to the end of the episode, then moves each visited V(s) toward "
        "the return G that followed. With α = mean, V(s) is exactly the average of those returns."
    ),
    learn=learn,
    formula=RETURN._replace(entry="V(s)"),
    alpha=lambda params, noisy: "mean",
    # A cut episode's return is not the policy's, and a random walk on the cliff is a long one.
    max_steps=100_000,
    extra_settings=("visits",),
    rivals=("td0",),
    new_memory=new_visits,
    predicts=True,
    waits_for_end=True,
    ends_in_a_pass=True,
    needs_unbroken_episodes=True,
)
