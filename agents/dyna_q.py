"""Tabular Dyna-Q (section 8.2)."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm, Formula, Scene, usual_alpha
from agents.learner import NONE, Learner, Parameters, Transition
from agents.q_learning import greedy_target
from agents.update import PLANNED, update
from envs.arrays import Bools, Floats, Ints


class Model(NamedTuple):
    """What each pair led to last time, and lists of what has been tried, to draw from."""

    reward: Floats
    next_state: Ints
    terminated: Bools
    tried: Bools
    n_states: Ints  # One number: how many of `states` are filled in.
    states: Ints
    n_actions: Ints  # By state: how many of its `actions` are.
    actions: Ints


def new_model(n_states: int, n_actions: int) -> Model:
    next_state, actions = np.zeros((2, n_states, n_actions), np.int64)
    terminated, tried = np.zeros((2, n_states, n_actions), np.bool_)
    states, counts = np.zeros((2, n_states), np.int64)
    reward, one = np.zeros((n_states, n_actions)), np.zeros(1, np.int64)
    return Model(reward, next_state, terminated, tried, one, states, counts, actions)


def remember(model: Model, step: Transition) -> None:
    s, a = step.s, step.a
    model.reward[s, a], model.next_state[s, a] = step.r, step.s_next
    model.terminated[s, a] = step.terminated
    if model.n_actions[s] == 0:
        model.states[model.n_states[0]] = s
        model.n_states[0] += 1
    if not model.tried[s, a]:
        model.tried[s, a], model.actions[s, model.n_actions[s]] = True, a
        model.n_actions[s] += 1


def learn(learner: Learner, step: Transition, params: Parameters) -> None:
    model, rng = learner.memory, learner.rng
    target = greedy_target(learner, step, params.gamma)
    update(learner, step.s, step.a, target, params.alpha, step.t)
    remember(model, step)
    for _ in range(params.planning):
        s = model.states[int(rng.random() * model.n_states[0])]
        a = model.actions[s, int(rng.random() * model.n_actions[s])]
        r, s_next, ends = model.reward[s, a], model.next_state[s, a], model.terminated[s, a]
        recalled = Transition(s, a, r, s_next, NONE, ends, False, NONE, step.epsilon)
        target = greedy_target(learner, recalled, params.gamma)
        update(learner, s, a, target, params.alpha, NONE, PLANNED)


def default_alpha(params: Parameters, noisy: bool) -> float:
    """Planning repeats whatever luck it remembers, so where there is luck it takes small steps."""
    repeats = max(params.planning, 1) if noisy else 1
    return usual_alpha(params, noisy) / repeats


def remark(scene: Scene) -> str:
    planned = scene.updates[1:]
    if not planned:
        return "With no planning, this is Q-learning."
    most = max(planned, key=lambda each: abs(each.new - each.old))
    if most.new == most.old:
        return f"Then {len(planned)} planned updates ◆ from memory, which changed nothing."
    change = f"{scene.name(most.s, most.a)} by {most.new - most.old:+.3g}"
    return f"Then {len(planned)} planned updates ◆ from memory; the largest moved {change}."


DYNA_Q = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    mark="D",
    idea="learns from each real step, then from remembered ones",
    explanation=(
        "It is Q-learning that also remembers what each pair led to last time. After every real "
        "update it plans: it draws remembered pairs at random and updates those too. Its memory "
        "holds one outcome a pair, so it suits worlds without chance."
    ),
    learn=learn,
    formula=Formula(ahead="max Q(s′,·)"),
    alpha=default_alpha,
    extra_settings=("planning",),
    remark=remark,
    new_memory=new_model,
    plans=True,
    off_policy=True,
)
