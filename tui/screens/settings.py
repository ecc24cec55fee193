"""The settings form."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from agents.settings import Field, Settings
from tui.screens.dialogs import Act, Dialog, as_text


class SettingsForm(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "Next"),
        Binding("up", "app.focus_previous", "Previous"),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        settings: Settings,
        prepare: Callable[[Settings], Act],
    ) -> None:
        super().__init__(title, "↑↓ move · Enter applies · Esc cancels")
        self._fields, self._settings, self._prepare = fields, settings, prepare

    def body(self) -> ComposeResult:
        for field in self._fields:
            with Horizontal(classes="field"):
                yield Static(as_text(field.label), classes="name")
                yield Input(field.text(self._settings), id=field.name, compact=True)
                meaning = field.meaning + ("; restarts" if field.restarts else "")
                yield Static(as_text(meaning), classes="meaning")

    def on_input_submitted(self) -> None:
        self.attempt(lambda: self._prepare(self._typed_settings()))

    def _typed_settings(self) -> Settings:
        return self._settings.with_(
            {
                field.name: field.parse(self.query_one(f"#{field.name}", Input).value)
                for field in self._fields
            }
        )
