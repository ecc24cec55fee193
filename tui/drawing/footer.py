"""The line of keys at the bottom of a screen."""

from collections.abc import Sequence
from typing import NamedTuple

from tui.drawing.text import Line, Span, joined, line, width_of


class Hint(NamedTuple):
    key: str
    label: str
    action: str


def footer(hints: Sequence[Hint], always: Sequence[Hint], width: int) -> Line:
    """As many hints as fit, in order, and then those that must always show."""

    def drawn(shown: Sequence[Hint]) -> Line:
        pairs = (
            [Span(key, "bold accent", action), Span(f" {label}", "faint", action)]
            for key, label, action in shown
        )
        return line(" ", joined("  ", pairs))

    room, count = width - width_of(drawn(always)), 0
    for hint in hints:
        room -= len(hint.key) + len(hint.label) + 3
        count += room >= 0
    spans = drawn([*hints[:count], *always])
    spans.append(Span(" " * (width - width_of(spans))))
    return [span._replace(style=f"{span.style} on floor") for span in spans]
