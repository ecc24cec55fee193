"""What each view puts on the board."""

from dataclasses import replace

import numpy as np

from agents.training.objective import Answer, Objective
from agents.training.run import Run
from agents.training.stepper import Stepper
from envs.arrays import Bools, Floats
from envs.exact import ranked
from envs.route import greedy_route
from tui.drawing.sheet import Sheet
from tui.state.desk import Desk, View


def table_sheet(title: str, q: Floats, known: Bools, predicts: bool, each_action: bool) -> Sheet:
    if predicts:
        return Sheet(title, q[:, 0], known)
    policy = ranked(q)
    return Sheet(title, policy.max(axis=1), known, q if each_action else None, policy)


def values_title(stepper: Stepper, each_action: bool) -> str:
    if stepper.algorithm.predicts:
        return "value of each state"
    return "value of each action" if each_action else "best action and its value"


def sheet_for(desk: Desk, view: View, q: Floats, has_room: bool) -> Sheet:
    """`has_room` tells whether the board can show a number for every action."""
    run, predicts = desk.run, desk.run.algorithm.predicts
    visits = run.trainer.visits.astype(np.float64)
    seen = visits.sum(axis=1) > 0
    if view is View.VISITS:
        return Sheet("visits", visits.sum(axis=1), seen, visits, counts=True)
    if view is View.ROUTE:
        route = greedy_route(run.world, q)
        as_meant = ", if every move goes as meant" if run.world.is_noisy else ""
        return Sheet(f"greedy route, {route.in_words}{as_meant}", q.max(axis=1), seen, q, q, route)
    if view is View.SWEEPS:
        sweeps = desk.sweeps
        table, title = sweeps.objective.table(sweeps.q), f"Bellman sweep {sweeps.count:,}"
        return table_sheet(title, table, run.world.reachable, predicts, True)
    if view in (View.EXACT, View.ERROR):
        exact = desk.exact_answer()
        if exact is None:
            return table_sheet("solving…", q, seen, predicts, has_room)
        return _against_exact(desk.run, view, q, exact, has_room)
    each_action = view is View.ACTIONS or run.world.layout is None
    return table_sheet(values_title(run, each_action), q, seen, predicts, each_action)


def _against_exact(run: Run, view: View, q: Floats, exact: Answer, has_room: bool) -> Sheet:
    objective, world, predicts = Objective.of(run), run.world, run.algorithm.predicts
    what = "V" if predicts else "Q" if has_room else "max Q"
    truth = table_sheet(
        f"exact {what} of {objective.whose}", exact.table, world.reachable, predicts, True
    )
    if view is View.EXACT:
        return truth if predicts else replace(truth, policy=exact.policy)
    return Sheet(
        f"learned minus {objective.whose.removeprefix('the ')}'s {what}",
        q.max(axis=1) - truth.values,
        world.reachable,
        by_action=None if predicts else q - exact.table,
        policy=None if predicts else q,
        errors=True,
    )
