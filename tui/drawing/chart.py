"""Line charts in braille. Points are binned by column first, so any number of them is quick."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from envs.arrays import Bools, Floats, Ints
from tui.drawing.canvas import Canvas
from tui.drawing.numbers import brief, squeezed
from tui.drawing.scale import Scale
from tui.drawing.text import Line, Span, joined

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # By row and column in a character.
BRAILLE = 0x2800
STIPPLE = 1 | 16 | 4 | 128  # Every other dot, so that a band is lighter than its line.
LABEL_WIDTH = 6
PLOT_LEFT = LABEL_WIDTH + 2  # After the labels, a space and the axis.


class Series(NamedTuple):
    label: str
    mark: str  # Ends the line, and tells it from the others where there is no colour.
    colour: str
    x: Floats
    y: Floats
    spread: Floats | None = None  # Half the height of a band around the line.


def legend(series: Sequence[Series]) -> Line:
    return joined(
        "  ",
        (
            [Span(each.mark, f"bold {each.colour}"), Span(f" {each.label}", each.colour)]
            for each in series
        ),
    )


def y_scale(series: Sequence[Series], log: bool, from_x: float = 0) -> Scale:
    """What lies before `from_x` may run off the chart, unless it is the end of its line."""
    values = np.concatenate([np.zeros(0), *(s.y[s.x >= min(from_x, s.x[-1])] for s in series)])
    # Values that come near zero or cross it would put the knee absurdly low.
    one_signed = (values > 0).all() or (values < 0).all()
    return Scale.around(values, None if not log else 0.1 if one_signed else 0.5)


def chart(
    series: Sequence[Series], scale: Scale, x_name: str, width: int, height: int
) -> list[Line]:
    """Axes and lines. Later series are drawn over earlier ones."""
    canvas = Canvas(width, height)
    left, rows = PLOT_LEFT, height - 1
    series = [each for each in series if np.isfinite(each.y).any()]
    mark_room = min(len(series), 4) + 1
    columns = width - left - mark_room
    if rows < 1 or columns < 2:
        return canvas.lines()
    span = Scale.around(np.concatenate([np.zeros(0), *(each.x for each in series)]))
    _draw_y_axis(canvas, scale if series else None, rows)
    _draw_x_axis(canvas, span if series else None, x_name, left, columns)

    bits = np.zeros((rows, columns), np.int64)
    lined = np.zeros((rows, columns), np.bool_)
    inks = np.full((rows, columns), "", object)
    strokes = [(each, each.spread, "-band") for each in series if each.spread is not None]
    for each, spread, shade in strokes + [(each, 0 * each.y, "") for each in series]:
        x = span.share(each.x) * (2 * columns - 1)
        top, bottom = (_dot_rows(scale, each.y + side * spread, rows) for side in (1, -1))
        drawn = _pack(_dots(x, top, bottom, 4 * rows, 2 * columns)) & (STIPPLE if shade else 0xFF)
        # A character has one colour: a line clears the band under it, and crossing lines share.
        bits[(drawn > 0) & ~lined] = 0
        bits |= drawn
        inks[drawn > 0] = each.colour + shade
        lined |= (drawn > 0) & (not shade)
    for row, column in np.argwhere(bits).tolist():
        canvas.write(left + column, row, chr(BRAILLE + bits[row, column]), inks[row, column])
    _mark_off_scale(canvas, series, scale, span, lined)

    # Lines that end in one place have their marks side by side there, the highest first.
    taken: set[tuple[int, int]] = set()
    for each in sorted(series, key=lambda each: -each.y[-1]):
        row = min(max(round(_dot_rows(scale, each.y[-1:], rows)[0]) // 4, 0), rows - 1)
        column = round(span.share(each.x[-1:])[0] * (2 * columns - 1)) // 2 + 1
        while (row, column) in taken:
            column += 1
        taken.add((row, column))
        canvas.write(left + column, row, each.mark, f"bold {each.colour}")
    return canvas.lines()


def _mark_off_scale(
    canvas: Canvas, series: Sequence[Series], scale: Scale, span: Scale, lined: Bools
) -> None:
    """A row of pointers along the edge, wherever a line has left the chart."""
    rows, columns = lined.shape
    for place, each in enumerate(series):
        x = span.share(each.x) * (columns - 1)
        at = np.arange(place, columns, 4)
        dot_rows = np.interp(at, x, _dot_rows(scale, each.y, rows), np.nan, np.nan)
        for row, pointer, beyond in ((0, "▴", dot_rows < -1), (rows - 1, "▾", dot_rows > 4 * rows)):
            for column in at[beyond & ~lined[row, at]].tolist():
                canvas.write(PLOT_LEFT + column, row, pointer, each.colour)


def _dot_rows(scale: Scale, values: Floats, rows: int) -> Floats:
    return (1 - scale.share(values, overshoot=2)) * (4 * rows - 1)


def _dots(x: Floats, top: Floats, bottom: Floats, height: int, width: int) -> Bools:
    """The dots between two curves. Sampling at the columns' edges too leaves no gaps."""
    edges = np.arange(round(x[0]), round(x[-1])) + 0.5
    at = np.concatenate([x, edges - 0.25, edges + 0.25])
    column = at.round().astype(np.int64)
    highest, lowest = np.full(width, np.inf), np.full(width, -np.inf)
    np.minimum.at(highest, column, np.concatenate([top, *[np.interp(edges, x, top)] * 2]))
    np.maximum.at(lowest, column, np.concatenate([bottom, *[np.interp(edges, x, bottom)] * 2]))
    row = np.arange(height)[:, None]
    dots: Bools = (row >= highest.round()) & (row <= lowest.round())
    return dots


def _pack(dots: Bools) -> Ints:
    blocks = dots.reshape(dots.shape[0] // 4, 4, dots.shape[1] // 2, 2)
    bits: Ints = (blocks * DOT_BITS[None, :, None, :]).sum(axis=(1, 3))
    return bits


def _tick_label(value: float) -> str:
    text = brief(value, 5)
    return text if len(text) <= LABEL_WIDTH and "e" not in text else squeezed(value, LABEL_WIDTH, 4)


def _draw_y_axis(canvas: Canvas, scale: Scale | None, rows: int) -> None:
    for row in range(rows):
        canvas.write(LABEL_WIDTH + 1, row, "│", "rule")
    if scale is None:
        return
    apart = 1 if rows < 7 else 2
    labelled: list[int] = []
    for tick in scale.ticks(max((rows - 0.25) / apart, 2)):
        row = round(_dot_rows(scale, np.array([tick]), rows)[0]) // 4
        if all(abs(row - other) >= apart for other in labelled):
            labelled.append(row)
            canvas.write(0, row, _tick_label(tick).rjust(LABEL_WIDTH), "muted")
            canvas.write(LABEL_WIDTH + 1, row, "┤", "rule")


def _draw_x_axis(canvas: Canvas, span: Scale | None, name: str, left: int, columns: int) -> None:
    """The labels sit in the axis itself, which saves a row."""
    row = canvas.height - 1
    canvas.write(left - 1, row, "└" + "─" * columns, "rule")
    canvas.write(0, row, name.rjust(left - 1), "muted")
    if span is None:
        return
    free_from, counts = left, span.high.is_integer() and span.low.is_integer() and span.high > 1
    for tick in span.ticks(max(columns / 8, 2)):
        text = squeezed(tick, 6, 0) if counts else _tick_label(tick)
        centre = left + round(span.share(np.array([tick]))[0] * (2 * columns - 1)) // 2
        x = min(max(centre - len(text) // 2 - 1, left), canvas.width - len(text) - 2)
        if x >= free_from and (not counts or abs(tick - round(tick)) < 1e-9):
            canvas.write(x, row, f" {text} ", "muted")
            free_from = x + len(text) + 2
