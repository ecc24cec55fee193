"""The widget that shows drawn lines. It repaints only the rows that changed."""

from collections.abc import Callable

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.drawing.palette import DARK, LIGHT
from tui.drawing.text import Line, fit, to_height, width_of


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], list[Line]]) -> None:
        super().__init__()
        self._draw = draw
        self._palette = DARK
        self.lines: list[Line] = []

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.lines = []
        self.redraw()

    def redraw(self) -> None:
        width, height = self.size
        if not (width and height):
            return
        palette = DARK if self.app.current_theme.dark else LIGHT
        before = self.lines if palette is self._palette else []
        self.lines, self._palette = to_height(self._draw(width, height), height), palette
        changed = [y for y, row in enumerate(self.lines) if before[y : y + 1] != [row]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        if not self.lines:
            self.redraw()
        width = self.size.width
        row = self.lines[y] if y < len(self.lines) else []
        return Strip(self._palette.segments(fit(row, width)), width)

    async def on_click(self, event: events.Click) -> None:
        x = event.x
        for span in self.lines[event.y] if event.y < len(self.lines) else []:
            x -= width_of([span])
            if x < 0:
                if span.click:
                    await self.screen.run_action(span.click)
                return
