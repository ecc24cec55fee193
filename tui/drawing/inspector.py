"""The inspector: one state's values, how they came about, and the updates behind them."""

import math

from agents.policy import probabilities
from agents.training.provenance import Cause, Provenance
from agents.training.run import Run
from envs.arrays import Floats
from envs.exact import named_policy
from tui.drawing.chart import Series, chart, y_scale
from tui.drawing.log import KINDS
from tui.drawing.numbers import brief, counted, precise
from tui.drawing.palette import series_colour
from tui.drawing.story import action_name, arrow
from tui.drawing.text import (
    Line,
    Span,
    beside,
    columns,
    heading,
    indented,
    line,
    muted,
    to_height,
    width_of,
    window,
)
from tui.state.desk import Desk


def inspector_panel(desk: Desk, width: int, height: int) -> list[Line]:
    run, s = desk.run, desk.cursor
    visits = counted(int(run.trainer.visits[s].sum()), "visit")
    title = line(Span(f"State {run.names.states[s]}", "bold accent"), f", {visits}")
    if not run.world.reachable[s]:
        nothing = line(muted(" The agent never acts from here, so there is nothing to learn."))
        return [heading(title, width), nothing]
    top_height = min(max(run.world.n_actions + 1, (height - 2) // 2), height - 3)
    exact = desk.exact_answer()
    values = indented(_values(run, s, exact.table if exact else None))
    if len(values) > top_height:
        values[top_height - 1] = line(muted(f" … and {len(values) - top_height + 1} more"))
    left = width_of(values[0]) + 1
    history = _history(desk.provenance, width - left, top_height) if desk.provenance else []
    return [
        heading(title, width, [muted("its values over time")]),
        *to_height(beside(values, left, history), top_height),
        *_causes(desk, width, height - top_height - 1),
    ]


def _values(run: Run, s: int, exact: Floats | None) -> list[Line]:
    def value_and_exact(a: int) -> list[Line]:
        truth = (
            "…" if exact is None else "no end" if math.isnan(exact[s, a]) else precise(exact[s, a])
        )
        return [line(Span(precise(run.q[s, a]), "bold")), line(truth)]

    predicts, settings = run.algorithm.predicts, run.settings
    if predicts:
        chances = named_policy(run.world, settings.policy, settings.gamma)[s]
    else:
        chances = probabilities(run.q[s : s + 1], run.epsilon)[0]
    header = ["", "V" if predicts else "Q", "exact", "chance", "visits"]
    rows = [[line(muted(name)) for name in header]]
    if predicts:
        rows.append([line(Span("V", series_colour(0))), *value_and_exact(0), [], []])
    for a, chance in enumerate(chances):
        name = line(Span(action_name(run.names, a), "" if predicts else series_colour(a)))
        values = [[], []] if predicts else value_and_exact(a)
        rows.append([name, *values, line(f"{chance:.1%}"), line(f"{run.trainer.visits[s, a]:,}")])
    return columns(rows, "<>>>>")


def _history(provenance: Provenance, width: int, height: int) -> list[Line]:
    run = provenance.run
    steps, values = provenance.history(2 * width)
    series = [
        Series(
            "",
            "V" if run.algorithm.predicts else arrow(run.names, a)[0],
            series_colour(a),
            steps,
            column,
        )
        for a, column in enumerate(values.T)
    ]
    return chart(series, y_scale(series, log=True), "step", width, height)


def _causes(desk: Desk, width: int, height: int) -> list[Line]:
    causes = desk.provenance.causes if desk.provenance else []
    top = heading(line("Latest updates"), width, [muted("Tab picks one, Enter goes to it")])
    if not causes:
        words = (
            "Looking back…" if desk.is_searching else "Nothing has changed this state's values yet."
        )
        return [top, line(muted(f" {words}" if desk.provenance else " Pause to see them."))]
    places = window(len(causes), height - 1, desk.choice)
    rows = [_cause_row(desk.run, causes[place], place == desk.choice) for place in places]
    table = columns(rows, "<><<>>>><", gap=" ")
    return [top] + [
        [
            Span(
                span.text,
                span.style + (" on floor" if place == desk.choice else ""),
                f"go_to_cause({place})",
            )
            for span in row
        ]
        for place, row in zip(places, table, strict=True)
    ]


def _cause_row(run: Run, cause: Cause, chosen: bool) -> list[Line]:
    update = cause.update
    return [
        line(Span(" ▸" if chosen else "  ", "bold accent"), muted(" step")),
        line(f"{cause.step:,}"),
        line(muted(f" episode {cause.episode:,} ")),
        line("" if run.algorithm.predicts else arrow(run.names, update.a) + " "),
        line(Span(precise(update.old), "old")),
        line(muted("to")),
        line(Span(precise(update.new), "bold new")),
        line(muted(" target "), precise(update.target)),
        line(muted(f" α {brief(update.step_size, 3)} {KINDS[update.kind]}")),
    ]
