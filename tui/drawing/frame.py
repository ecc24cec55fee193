"""The whole stepper screen, laid out for a terminal of any size."""

from agents.learner import NONE
from tui.drawing.curves import learning_curves
from tui.drawing.exact import prospects_line, sweep_panel
from tui.drawing.grid import GridPlan, draw_grid, plan_grid
from tui.drawing.inspector import inspector_panel
from tui.drawing.log import log_panel
from tui.drawing.panel import PANEL_HEIGHT, awaits_driver, update_panel
from tui.drawing.sheet import NOWHERE, Marks, Sheet, marks_of
from tui.drawing.status import status_lines
from tui.drawing.story import action_name, arrow
from tui.drawing.table import draw_table
from tui.drawing.text import (
    Line,
    Span,
    beside,
    first_that_fits,
    heading,
    line,
    muted,
    to_height,
    width_of,
    window,
)
from tui.drawing.views import sheet_for
from tui.state.desk import Desk, Mode, View

LOG_FROM_WIDTH = 120
TALL = 33  # With this many rows there is room for the exact returns in every view,
QUICK_TO_SOLVE = 200  # if the world has no more states than this.


def stepper_frame(desk: Desk, width: int, height: int) -> list[Line]:
    top = status_lines(desk, width) + _board(desk, width, height)
    rest = height - len(top)
    if desk.mode is Mode.INSPECT:
        return top + inspector_panel(desk, width, rest)
    middle = _panels(desk, width) + _extra_line(desk, width, height)
    return top + middle + learning_curves(desk.lab, width, rest - len(middle))


def shows_each_action(desk: Desk, width: int, height: int) -> bool:
    """Whether the view of every action's value differs from the plain one at this size."""
    plan = _plan(desk, width, height)
    return bool(plan and plan.cell.holds_all_actions(plan.layout))


def _board_room(height: int) -> int:
    """The rows left for the board, under the status and its title and above the rest."""
    return height - 3 - PANEL_HEIGHT - 5 - (height - 23) // 6


def _plan(desk: Desk, width: int, height: int) -> GridPlan | None:
    layout = desk.run.world.layout
    return plan_grid(layout, width, _board_room(height)) if layout else None


def _waiting(desk: Desk) -> bool:
    return desk.mode is Mode.DRIVE and awaits_driver(desk.run)


def _board(desk: Desk, width: int, height: int) -> list[Line]:
    run, plan = desk.run, _plan(desk, width, height)
    each_action = shows_each_action(desk, width, height)
    view, q = desk.view_shown(each_action), run.q_before_last_step() if _waiting(desk) else run.q
    sheet = sheet_for(desk, view, q, each_action or plan is None)
    marks = _marks(desk, view)
    if sheet.route:
        marks.subject = sheet.route.end
    if plan:
        body = draw_grid(plan, sheet, marks, width)
    else:
        room = _board_room(height)
        body = to_height(draw_table(run.names, sheet, marks, width, room), room)
    in_part = muted(" (part)" if plan and plan.scrolls else "")
    title = line(Span(run.world.name, "bold accent"), in_part, f": {sheet.title}")
    if plan and not desk.playback.playing and _hides_a_best(sheet, marks, each_action):
        caveat = muted("; at s, s′ the terms")
        title = first_that_fits(width - width_of(sheet.legend()) - 7, line(title, caveat), title)
    return [heading(title, width, sheet.legend()), *body]


def _hides_a_best(sheet: Sheet, marks: Marks, each_action: bool) -> bool:
    """With room for one number, a marked cell shows its term of the formula, best or not."""
    if sheet.policy is None or (each_action and sheet.by_action is not None):
        return False
    terms = (marks.updated, marks.ahead)
    return any(a != NONE and sheet.policy[s, a] < sheet.policy[s].max() for s, a in terms)


def _marks(desk: Desk, view: View) -> Marks:
    run = desk.run
    marks = marks_of(run, run.position.s)
    if view is View.SWEEPS:
        marks = Marks(updated=_swept_entry(desk) if desk.sweeps.count else NOWHERE)
    elif view not in (View.VALUES, View.ACTIONS):
        marks = Marks(agent=marks.agent)
    elif _waiting(desk):
        marks.ahead = (marks.agent, NONE)
    if desk.mode is Mode.INSPECT:
        return Marks(agent=marks.agent, cursor=desk.cursor)  # The rest go with the formula.
    return marks


def _swept_entry(desk: Desk) -> tuple[int, int]:
    """The entry whose backup is spelled out: the one that the agent has just updated."""
    run = desk.run
    if focus := run.focus:
        return focus.s, int(run.learner.episode.actions[focus.t])
    return run.position.s, int(desk.sweeps.q[run.position.s].argmax())


def _panels(desk: Desk, width: int) -> list[Line]:
    if desk.view is View.SWEEPS:
        return sweep_panel(desk.sweeps, desk.run, *_swept_entry(desk), width)
    driving = desk.mode is Mode.DRIVE
    if width < LOG_FROM_WIDTH:
        return update_panel(desk.run, width, driving)
    left = max(80, width * 4 // 7)
    log = log_panel(desk.run, width - left - 1, PANEL_HEIGHT, hide_last=_waiting(desk))
    return beside(update_panel(desk.run, left, driving), left + 1, log)


def _extra_line(desk: Desk, width: int, height: int) -> list[Line]:
    run = desk.run
    if desk.mode is Mode.DRIVE:
        return [_action_picker(desk, width)]
    asked = desk.view in (View.ROUTE, View.EXACT, View.ERROR)
    affordable = height >= TALL and run.world.n_states <= QUICK_TO_SOLVE and run.last is not None
    if run.algorithm.predicts or not (asked or affordable):
        return [[]] if height >= TALL else []
    return [prospects_line(desk.prospects(), run.settings.gamma, width)]


def _action_picker(desk: Desk, width: int) -> Line:
    run = desk.run
    where = Span(f" From {run.names.states[run.position.s]} ", "bold accent")

    def choice(a: int, name: str) -> Span:
        if a == desk.choice:
            return Span(f"[{name}]", "bold paper on accent", f"drive_action({a})")
        return Span(f" {name} ", "", f"drive_action({a})")

    every = range(run.world.n_actions)
    nearby = window(len(every), 4, desk.choice)
    return first_that_fits(
        width,
        line(where, [choice(a, action_name(run.names, a)) for a in every]),
        line(where, [choice(a, arrow(run.names, a)) for a in every]),
        line(where, [choice(a, arrow(run.names, a)) for a in nearby], muted("…")),
    )
