"""The help: every key, the marks on the grid, and each algorithm in a paragraph."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agents.registry import ALGORITHMS
from tui.screens.dialogs import Dialog, as_text

MARKS = (
    "@ is the agent and • its trail. s marks the cell whose value was just updated, and s′ the "
    "cell that the target looked ahead to, in the colours of their terms. A faint arrow is a tie. "
    "→ and ← also step. To drive diagonally use Home, PgUp, End and PgDn."
)


class Help(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "close", "Close")]

    def __init__(self, keys: Sequence[Binding]) -> None:
        super().__init__("Help", "↓ the algorithms · Ctrl+P commands and themes · Esc closes")
        self._keys = [key for key in keys if key.tooltip]

    def body(self) -> ComposeResult:
        entries = [
            as_text(f"{key.key_display:>5} ", "bold $primary") + as_text(f" {key.tooltip:<29}")
            for key in self._keys
        ]
        half = (len(entries) + 1) // 2
        rows = zip_longest(entries[:half], entries[half:], fillvalue=Content())
        with VerticalScroll():
            yield Static(Content("\n").join(left + right for left, right in rows))
            yield Static(as_text(MARKS), classes="paragraph")
            for algorithm in ALGORITHMS.values():
                name = as_text(f"{algorithm.title}. ", "bold $primary")
                yield Static(name + as_text(algorithm.explanation), classes="paragraph")
