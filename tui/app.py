"""The Textual application: the themes, the command palette and the way out."""

import gc
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme

from envs.inputs import InputError
from tui.drawing.palette import DARK, LIGHT, Palette
from tui.screens.drawn import DrawnScreen


def _theme(name: str, palette: Palette) -> Theme:
    colours = palette.colours
    return Theme(
        name=name,
        dark=palette is DARK,
        primary=colours["accent"],
        error=colours["alert"],
        foreground=colours["text"],
        background=colours["paper"],
        surface=colours["floor"],
        panel=colours["rule"],
        variables={"block-cursor-foreground": colours["paper"]},
    )


class TdlabApp(App[None]):
    TITLE = "tdlab"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", "Quit", priority=True)]

    def __init__(self, main: DrawnScreen, light: bool = False) -> None:
        super().__init__()
        self.main = main
        self._quit_question: Screen[Any] | None = None
        self.register_theme(_theme("tdlab-dark", DARK))
        self.register_theme(_theme("tdlab-light", LIGHT))
        self.theme = "tdlab-light" if light else "tdlab-dark"

    def get_default_screen(self) -> DrawnScreen:
        return self.main

    async def on_event(self, event: events.Event) -> None:
        # A key typed ahead waits until the dialog that it is meant for can take it.
        if isinstance(event, events.Key) and (ready := getattr(self.screen, "ready", None)):
            await ready.wait()
        await super().on_event(event)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key in screen.KEYS if isinstance(screen, DrawnScreen) else ():
            if key.tooltip:
                act = partial(screen.run_action, key.action)
                yield SystemCommand(key.tooltip, f"Key: {key.key_display}", act)
        yield SystemCommand("Light or dark theme", "For a projector", self._switch_theme)

    def _switch_theme(self) -> None:
        self.theme = "tdlab-light" if self.current_theme.dark else "tdlab-dark"

    async def action_quit(self) -> None:
        """Ask first if learning would be lost. Asked twice in a row, just quit."""
        if self.screen is self._quit_question:
            self.exit()
        else:
            self.main.before_quitting(self.exit)
            self._quit_question = None if isinstance(self.screen, DrawnScreen) else self.screen


def launch(main: DrawnScreen, light: bool) -> int:
    """Run the app in this terminal, and give its exit status."""
    if not sys.stdin.isatty():
        raise InputError("the app needs a terminal; `tdlab trace` prints a run without one")
    # Keys are read on another thread, which should not wait the usual 5 ms for its turn.
    sys.setswitchinterval(0.001)
    # A frame makes thousands of short-lived tuples. Collect less often, and never scan the modules.
    gc.freeze()
    gc.set_threshold(20_000)
    app = TdlabApp(main, light)
    app.run()
    return app.return_code or 0
