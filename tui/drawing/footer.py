"""The line of keys at the bottom of a screen."""

from collections.abc import Sequence
from typing import NamedTuple

from tui.drawing.text import Line, Span, joined, line, pad

ROOMY = 100  # Narrower than this, one more key is worth more than wider gaps.


class Hint(NamedTuple):
    key: str
    label: str
    action: str


def footer(hints: Sequence[Hint], always: Sequence[Hint], width: int) -> Line:
    """As many hints as fit, in order, and then those that must always show."""

    all_fit = sum(len(f"  {key} {label}") for key, label, _ in [*hints, *always]) <= width
    gap = "  " if all_fit or width >= ROOMY else " "
    room = width - sum(len(f"{gap}{key} {label}") for key, label, _ in always)
    shown = []
    for hint in hints:
        room -= len(f"{gap}{hint.key} {hint.label}")
        if room >= 0:
            shown.append(hint)
    pairs = (
        [Span(key, "bold accent", action), Span(f" {label}", "faint", action)]
        for key, label, action in [*shown, *always]
    )
    spans = pad(line(" ", joined(gap, pairs)), width)
    return [span._replace(style=f"{span.style} on floor") for span in spans]
