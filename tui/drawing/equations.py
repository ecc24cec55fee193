"""An update's record, set out as equations. The numbers are read from it, never recomputed."""

from collections.abc import Callable
from typing import NamedTuple

from agents.algorithm import Algorithm
from agents.update import SKIPPED, Update
from tui.drawing.numbers import bracketed, brief, precise
from tui.drawing.text import Line, Span, columns, line, muted, pad, width_of

UNKNOWN = "?"


class Equation(NamedTuple):
    """name = formula = numbers = result"""

    name: Line
    sign: str
    formula: Line
    numbers: Line
    result: Span
    remark: str = ""


def equations(
    algorithm: Algorithm,
    update: Update,
    known: bool = True,
    number: Callable[[float], str] = precise,
) -> list[Equation]:
    """The target, the error and the new value. Unless `known`, what depends on a′ is left open."""

    def shown(value: float) -> str:
        return number(value) if known else UNKNOWN

    symbols, parts = algorithm.formula, update.parts
    entry, error = Span(symbols.entry, "old"), Span(symbols.error, "error")
    reward = number(parts.reward) if symbols.reward_is_a_sum else brief(parts.reward)
    target = Equation(
        line(symbols.target),
        "=",
        line(
            Span(symbols.reward, "reward"), f" + {symbols.discount}·", Span(symbols.ahead, "ahead")
        ),
        line(
            Span(reward, "reward"),
            f" + {brief(parts.discount, 6)} × ",
            Span(bracketed(shown(parts.ahead)), "ahead"),
        ),
        Span(shown(update.target), "bold"),
    )
    difference = Equation(
        [error],
        "=",
        line(f"{symbols.target} - ", entry),
        line(f"{shown(update.target)} - ", Span(bracketed(number(update.old)), "old")),
        Span(shown(update.error), "bold error"),
        symbols.error_name,
    )
    if update.kind == SKIPPED:
        stays = Span(number(update.old), "old")
        skipped = line(muted("not its first visit"))
        return [
            target,
            difference,
            Equation([entry], " ", line("stays"), skipped, stays, "skipped"),
        ]
    change = Equation(
        [entry],
        "←",
        line(entry, " + α·", error),
        line(
            Span(number(update.old), "old"),
            f" + {brief(update.step_size, 4)} × ",
            Span(bracketed(shown(update.error)), "error"),
        ),
        Span(shown(update.new), "bold new"),
        "new value",
    )
    return [target, difference, change]


def aligned(rows: list[Equation], width: int) -> list[Line]:
    """Equations in columns that hold still from step to step, as far as the width allows."""

    def table(numbers_width: int, result_width: int, remarks: bool) -> list[Line]:
        cells = [
            [
                pad(row.name, 6),
                line(muted(row.sign)),
                row.formula,
                line(muted("=" if row.sign.strip() else " ")),
                pad(row.numbers, numbers_width),
                line(muted("=" if row.sign.strip() else " ")),
                pad([row.result], result_width, right=True),
                line(muted(f" {row.remark}" if remarks else "")),
            ]
            for row in rows
        ]
        return columns(cells, "<<<<<<><", gap=" ")

    for shape in ((26, 8, True), (0, 0, True)):
        lines = table(*shape)
        if width_of(lines[0]) <= width:
            return lines
    return table(0, 0, False)
