"""n-step SARSA (section 7.2)."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm, Formula, Scene, usual_alpha
from agents.learner import Learner, Parameters, Transition
from agents.sarsa import sarsa_target
from agents.update import Target, update
from envs.arrays import Ints


class Window(NamedTuple):
    oldest: Ints  # One number: the earliest step of this episode that still awaits its update.


def new_window(n_states: int, n_actions: int) -> Window:
    return Window(np.zeros(1, np.int64))


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    (states, actions, rewards), oldest = learner.episode, learner.memory.oldest
    ended = step.terminated or step.truncated
    newest = step.t if ended else step.t - params.n + 1  # At the end, no more rewards will come.
    for t in range(oldest[0], newest + 1):
        earned, discount = 0.0, 1.0
        for k in range(t, step.t + 1):
            earned += discount * rewards[k]
            discount *= params.gamma
        last = sarsa_target(learner, step, params.gamma)
        target = Target(earned, discount, last.ahead, last.s, last.a)
        update(learner, states[t], actions[t], target, params.alpha, t)
    oldest[0] = 0 if ended else max(oldest[0], newest + 1)


def remark(scene: Scene) -> str:
    first = scene.focus.t if scene.focus else max(scene.step.t - scene.params.n + 1, 0)
    rewards = scene.episode.rewards[first : scene.step.t + 1]
    entry = scene.name(scene.episode.states[first], scene.episode.actions[first])
    listed = ", ".join(f"{reward:g}" for reward in rewards[:12]) + (
        ", …" if len(rewards) > 12 else ""
    )
    return f"s₀,a₀ is {entry}. Window, {len(rewards)} of n = {scene.params.n} rewards: {listed}"


N_STEP_SARSA = Algorithm(
    name="n-step-sarsa",
    title="n-step SARSA",
    mark="N",
    idea="gathers n real rewards before it bootstraps",
    explanation=(
        "It updates the pair s₀,a₀ from n steps back, toward the n rewards since then plus "
        "γⁿ·Q(s′,a′). News travels n cells an episode, not one. With n = 1 it is SARSA, and with "
        "a very large n it is Monte Carlo."
    ),
    learn=learn,
    formula=Formula(
        ahead="Q(s′,a′)", reward="Σγᵏr", reward_is_a_sum=True, discount="γⁿ", entry="Q(s₀,a₀)"
    ),
    # Each reward is learned from n times over.
    alpha=lambda params, noisy: usual_alpha(params, noisy) / min(params.n, 10),
    extra_settings=("n",),
    remark=remark,
    new_memory=new_window,
    needs_next_action=True,
    needs_unbroken_episodes=True,
    ends_in_a_pass=True,
)
