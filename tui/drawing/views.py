"""What each view puts on the board."""

import numpy as np

from agents.training.objective import Objective
from agents.training.stepper import Stepper
from envs.arrays import Bools, Floats
from envs.route import greedy_route
from tui.drawing.numbers import counted
from tui.drawing.sheet import Sheet
from tui.state.desk import Desk, View


def table_sheet(title: str, q: Floats, known: Bools, predicts: bool, each_action: bool) -> Sheet:
    if predicts:
        return Sheet(title, q[:, 0], known)
    q_for_arrows = np.where(np.isnan(q), -np.inf, q)
    return Sheet(title, q_for_arrows.max(axis=1), known, q if each_action else None, q_for_arrows)


def values_title(stepper: Stepper, each_action: bool) -> str:
    if stepper.algorithm.predicts:
        return "value of each state"
    return "value of each action" if each_action else "best action and its value"


def sheet_for(desk: Desk, view: View, q: Floats) -> Sheet:
    run, predicts = desk.run, desk.run.algorithm.predicts
    visits = run.trainer.visits.astype(np.float64)
    seen = visits.sum(axis=1) > 0
    if view is View.VISITS:
        return Sheet("visits", visits.sum(axis=1), seen, visits, counts=True)
    if view is View.ROUTE:
        route = greedy_route(run.world, q)
        length = "a loop" if route.loops else counted(len(route.moves), "step")
        as_meant = ", if every move goes as meant" if run.world.is_noisy else ""
        return Sheet(f"greedy route, {length}{as_meant}", q.max(axis=1), seen, q, q, route)
    if view is View.SWEEPS:
        sweeps = desk.sweeps
        table, title = sweeps.objective.table(sweeps.q), f"Bellman sweep {sweeps.count:,}"
        return table_sheet(title, table, run.world.reachable, predicts, True)
    if view in (View.EXACT, View.ERROR):
        return _against_exact(desk, view, q)
    each_action = view is View.ACTIONS or run.world.layout is None
    return table_sheet(values_title(run, each_action), q, seen, predicts, each_action)


def _against_exact(desk: Desk, view: View, q: Floats) -> Sheet:
    objective, world = Objective.of(desk.run), desk.run.world
    exact, predicts = desk.exact_table(), desk.run.algorithm.predicts
    if exact is None:
        return Sheet("solving…", np.zeros(world.n_states), np.zeros(world.n_states, np.bool_))
    truth = table_sheet(
        f"exact values of {objective.whose}", exact, world.reachable, predicts, True
    )
    if view is View.EXACT:
        return truth
    return Sheet(
        f"learned minus exact, for {objective.whose}",
        q.max(axis=1) - truth.values,
        world.reachable,
        by_action=None if predicts else q - exact,
        policy=None if predicts else q,
        errors=True,
    )
