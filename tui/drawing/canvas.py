"""A rectangle of characters to draw on in any order."""

from itertools import groupby

from tui.drawing.text import Line, Span


class Canvas:
    """Every character is one column wide. What falls outside is dropped."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._chars, self._inks, self._papers, self._clicks = (
            [[blank] * width for _ in range(height)] for blank in (" ", "", "", "")
        )

    def fill(self, x: int, y: int, width: int, height: int, paper: str, click: str) -> None:
        width = min(width, self.width - x)
        for row in range(y, min(y + height, self.height)):
            self._papers[row][x : x + width] = [paper] * width
            self._clicks[row][x : x + width] = [click] * width

    def write(self, x: int, y: int, text: str, ink: str = "", paper: str = "") -> None:
        if x < 0 or not 0 <= y < self.height:
            return
        text = text[: max(self.width - x, 0)]
        end = x + len(text)
        self._chars[y][x:end] = text
        self._inks[y][x:end] = [ink] * len(text)
        if paper:
            self._papers[y][x:end] = [paper] * len(text)

    def highlight(self, x: int, y: int, width: int, ink: str, paper: str) -> None:
        self.write(x, y, "".join(self._chars[y][x : x + width]), ink, paper)

    def lines(self) -> list[Line]:
        return [self._line(y) for y in range(self.height)]

    def _line(self, y: int) -> Line:
        spans, x, text = [], 0, "".join(self._chars[y])
        looks = zip(self._inks[y], self._papers[y], self._clicks[y], strict=True)
        for (ink, paper, click), run in groupby(looks):
            end = x + len(list(run))
            spans.append(Span(text[x:end], f"{ink} on {paper}" if paper else ink, click))
            x = end
        return spans
