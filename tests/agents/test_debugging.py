"""Run until, the inspector's history, and the exact answer."""

import pytest

from agents.policy import EXPLORED
from agents.training import conditions
from agents.training.objective import Objective
from agents.training.prospects import prospects
from agents.training.provenance import LATEST, Provenance
from agents.training.sweeps import Sweeps
from agents.update import SKIPPED
from envs.route import greedy_route
from tests.helpers import CLIFF_START, UP, finish, new_run, world_named

CONDITIONS = {
    "fall": (conditions.a_fall, lambda run, before: run.last.transition.r == -100),
    "exploration": (conditions.an_exploration, lambda run, before: run.last.how == EXPLORED),
    "error": (
        lambda run: conditions.an_error_above(run, 30),
        lambda run, before: run.focus and run.focus.kind != SKIPPED and abs(run.focus.error) > 30,
    ),
    "best action": (
        lambda run: conditions.a_new_best_action(run, 12),
        lambda run, before: run.q[12].argmax() != before[12].argmax(),
    ),
    "route": (
        conditions.a_new_route,
        lambda run, before: greedy_route(run.world, run.q) != greedy_route(run.world, before),
    ),
}


@pytest.mark.parametrize("agent", ["sarsa", "mc"])
@pytest.mark.parametrize("name", CONDITIONS)
def test_run_until_stops_at_the_first_moment_that_qualifies(agent, name):
    make_condition, qualifies = CONDITIONS[name]
    run, by_hand = new_run(agent, max_steps=200), new_run(agent, max_steps=200)
    run.seek(450)
    by_hand.seek(450)
    before = by_hand.q.copy()
    assert finish(conditions.run_until(run, make_condition(run)))
    by_hand.forward()
    while not qualifies(by_hand, before):
        by_hand.forward()
    assert (run.position.step, run.shown) == (by_hand.position.step, by_hand.shown)


@pytest.mark.parametrize("agent", ["sarsa", "mc"])
@pytest.mark.parametrize("s", [CLIFF_START, 7, 34, 40])
def test_provenance_finds_the_latest_updates_of_a_state(agent, s):
    run = new_run(agent, max_steps=300)
    steps = [run.step() for _ in range(3000)]
    expected = [
        (step.number, update)
        for step in steps
        for update in step.updates
        if update.s == s and update.kind != SKIPPED
    ]
    provenance = Provenance(run, s)
    finish(provenance.search())
    assert [(cause.step, cause.update) for cause in provenance.causes] == expected[::-1][:LATEST]
    at, values = provenance.history(100)
    assert (at[0], at[-1]) == (0, 3000) and at.tolist() == sorted(at)
    assert not values[0].any() and values[-1].tolist() == run.q[s].tolist()


def test_provenance_leaves_out_updates_not_yet_shown():
    run = new_run("mc", max_steps=5)
    for _ in range(5):
        run.forward()
    provenance = Provenance(run, CLIFF_START)
    finish(provenance.search())
    assert run.pending == 5 and provenance.causes == []


@pytest.mark.parametrize(
    ("agent", "start"), [("q-learning", -13), ("sarsa", -20.707677), ("mc", -20.707677)]
)
def test_each_agent_is_held_against_its_own_right_answer(agent, start):
    assert Objective.of(new_run(agent)).solve().start == pytest.approx(start, abs=1e-6)


def test_the_optimal_table_earns_less_while_it_explores():
    cliff = world_named("cliff")
    greedy, exploring = prospects(cliff, Objective(cliff, 1).solve().q, 1, 0.1)
    assert (greedy.start, exploring.start) == pytest.approx((-13, -50.800048), abs=1e-6)


def test_sweeps_look_one_step_further_each_time():
    sweeps = Sweeps(Objective(world_named("cliff"), 1))
    for count in range(1, 14):
        sweeps.forward()
        assert sweeps.q[CLIFF_START, UP] == -count
    sweeps.back()
    assert sweeps.q[CLIFF_START, UP] == -12
    for _ in range(100):
        sweeps.forward()
    assert sweeps.settled and sweeps.q[CLIFF_START, UP] == -13


def test_sweeps_go_back_further_than_they_remember():
    sweeps, tables = Sweeps(Objective(world_named("cliff"), 1, policy="random")), []
    for _ in range(250):
        tables.append(sweeps.q)
        sweeps.forward()
    while tables:
        sweeps.back()
        assert sweeps.q.tolist() == tables.pop().tolist()
    assert sweeps.count == 0
