"""Each rule on numbers small enough to check by hand.

Unless a test says otherwise: α = 0.5, γ = 0.9, Q(s,a) = 2, r = 1, Q(s′,·) = [4, 10], a′ = 0.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.learner import MEAN, NONE, Parameters, Transition, observe
from agents.registry import ALGORITHMS
from agents.update import SKIPPED


def new_learner(agent, n_states=4):
    learner = ALGORITHMS[agent].new_learner(n_states, 2, 0, 100, np.random.default_rng(0))
    return learner._replace(log=[])


def after_one_step(agent, terminated=False, truncated=False, epsilon=0.1):
    learner = new_learner(agent)
    learner.q[0, 0], learner.q[1] = 2, [4, 10][: learner.q.shape[1]]
    step = Transition(0, 0, 1.0, 1, NONE if terminated else 0, terminated, truncated, 0, epsilon)
    observe(ALGORITHMS[agent].learn, learner, step, Parameters(0.5, 0.9))
    return learner


def play(agent, episode, params, learner=None, cut=False):
    """Feed (s, a, r) triples to a rule, as one episode."""
    learner = learner or new_learner(agent)
    following = [*episode[1:], (3, 0 if cut else NONE, 0)]
    for t, ((s, a, r), (s_next, a_next, _)) in enumerate(zip(episode, following, strict=True)):
        last = t == len(episode) - 1
        step = Transition(s, a, r, s_next, a_next, last and not cut, last and cut, t, 0.1)
        observe(ALGORITHMS[agent].learn, learner, step, params)
    return learner


@pytest.mark.parametrize(
    ("agent", "how", "expected"),
    [
        ("sarsa", {}, 2 + 0.5 * (1 + 0.9 * 4 - 2)),
        ("q-learning", {}, 2 + 0.5 * (1 + 0.9 * 10 - 2)),
        ("sarsa", {"terminated": True}, 1.5),
        ("q-learning", {"terminated": True}, 1.5),
        ("sarsa", {"truncated": True}, 3.3),
        ("q-learning", {"truncated": True}, 6),
    ],
)
def test_one_update(agent, how, expected):
    assert after_one_step(agent, **how).q[0, 0] == pytest.approx(expected)


def test_the_record_holds_every_part_of_the_update():
    (update,) = after_one_step("q-learning").log
    assert update.parts == (1, 0.9, 10, 1, 1)
    assert (update.old, update.target, update.error) == (2, 10, 8)
    assert (update.step_size, update.new) == (0.5, 6)


@pytest.mark.parametrize(("every_visit", "expected"), [(False, 7), (True, 17 / 3)])
def test_monte_carlo_visit_rules(every_visit, expected):
    learner = play("mc", [(0, 0, 1), (0, 0, 2), (0, 0, 4)], Parameters(MEAN, 1, every_visit))
    assert learner.q[0, 0] == pytest.approx(expected)
    assert [update.target for update in learner.log] == [4, 6, 7]
    assert [update.kind == SKIPPED for update in learner.log] == [not every_visit] * 2 + [False]


def test_a_first_visit_is_of_a_state_and_an_action():
    assert play("mc", [(0, 0, 1), (0, 1, 2)], Parameters(MEAN, 1)).q[0].tolist() == [3, 2]


def test_the_mean_does_not_count_the_initial_value():
    assert play("mc", [(0, 0, 10)], Parameters(MEAN, 1)).q[0, 0] == 10


def test_a_cut_episode_uses_the_return_so_far():
    learner = new_learner("mc")
    learner.q[3] = 100
    play("mc", [(0, 0, 1), (1, 0, 2)], Parameters(MEAN, 0.5), learner, cut=True)
    assert learner.q[0, 0] == 1 + 0.5 * 2


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=20))
def test_the_mean_step_size_keeps_the_mean_of_the_returns(returns):
    learner = new_learner("mc")
    for g in returns:
        play("mc", [(0, 0, g)], Parameters(MEAN, 1), learner)
    assert learner.q[0, 0] == pytest.approx(np.mean(returns), abs=1e-9)
