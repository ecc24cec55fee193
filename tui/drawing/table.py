"""The board as a table, a row for each state, where there is no grid to draw."""

from envs.world import Names
from tui.drawing.numbers import precise
from tui.drawing.sheet import Marks, Sheet
from tui.drawing.text import Line, Span, fit, line, muted, pad, width_of, window

WIDEST_NAME = 28
VALUE_WIDTH = 10


def draw_table(names: Names, sheet: Sheet, marks: Marks, width: int, height: int) -> list[Line]:
    states = _rows_in_view(sheet, marks, len(names.states), height - 1)
    name_width = min(max(width_of(line(names.states[s])) for s in states), WIDEST_NAME)
    name_width = max(name_width, len("state")) + 1
    table = sheet.values[:, None] if sheet.by_action is None else sheet.by_action
    labels = ["value"] if sheet.by_action is None else names.actions
    room = max((width - name_width - 7) // VALUE_WIDTH, 1)
    actions = window(len(labels), room, marks.updated[1])

    header = line(" " * 7, fit([muted("state")], name_width))
    for a in actions:
        label = [muted(labels[a])]
        label = fit(label, VALUE_WIDTH - 2) if width_of(label) > VALUE_WIDTH - 2 else label
        header += line(pad(label, VALUE_WIDTH - 1, right=True), " ")
    lines = [line(header, muted("…" if len(actions) < len(labels) else ""))]
    for s in states:
        row = line(_margin(s, marks), fit(line(names.states[s]), name_width))
        row += (_entry(sheet, marks, s, a, table[s, a]) for a in actions)
        lines.append([span._replace(click=f"inspect_state({s})") for span in row])
    return lines


def _rows_in_view(sheet: Sheet, marks: Marks, count: int, room: int) -> list[int]:
    """The states of a route; else those around the one in focus, and always the agent's."""
    if sheet.route:
        return [s for s, _ in sheet.route.moves][:room]
    states = list(window(count, room, marks.centre))
    if marks.agent >= 0 and marks.agent not in states and room > 2:
        states[0 if marks.agent < states[0] else -1] = marks.agent
    return states


def _margin(s: int, marks: Marks) -> Line:
    return [
        Span(" >" if s == marks.cursor else "  ", "bold accent"),
        Span("s" if s == marks.updated[0] else " ", "bold old"),
        Span("s′" if s == marks.ahead[0] else "  ", "bold ahead"),
        Span("@ ", "bold") if s == marks.agent else Span("  "),
    ]


def _entry(sheet: Sheet, marks: Marks, s: int, a: int, value: float) -> Span:
    if not sheet.known[s]:
        text = "·"
    elif sheet.counts or not abs(value) < 1e4:
        text = sheet.number(value, VALUE_WIDTH - 2)
    else:
        text = precise(value)
    is_best = sheet.policy is not None and sheet.known[s] and a == sheet.policy[s].argmax()
    term = marks.term_at(s, a)
    weight = "bold" if is_best else ""
    style = f"bold underline paper on {term}" if term else f"{weight} on {sheet.heat[s]}"
    return Span(f"{text:>{VALUE_WIDTH - 1}}{'*' if is_best else ' '}", style)
