"""Reading a file of transitions: a table with a header, or episodes in the book's notation."""

import re
from collections.abc import Sequence
from pathlib import Path

from agents.coursework.book import parse_episodes
from agents.coursework.cells import RewardReader, Row, read_flag, read_rows
from agents.coursework.experience import Experience, Given, Roster
from agents.coursework.header import REQUIRED, Header, find_header
from agents.learner import NONE
from envs.files import read_text
from envs.inputs import InputError
from envs.world import Names

NOTHING = {"-", "--", "–", "—", "−", "na", "n/a", "nan", "none", "null"}


def read_experience(
    path: Path, actions: Sequence[str] = (), exact_names: bool = False
) -> Experience:
    """`actions` are those that exist, whether or not the file uses them."""
    text = read_text(path)
    try:
        return parse_experience(text, actions, exact_names)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_experience(
    text: str, actions: Sequence[str] = (), exact_names: bool = False
) -> Experience:
    if not text.strip():
        raise InputError("the file is empty")
    if header := find_header(text):
        return _Table(header, actions, exact_names).parse(text)
    return parse_episodes(text, exact_names)


class _Table:
    def __init__(self, header: Header, actions: Sequence[str], exact_names: bool) -> None:
        self.header = header
        self.states = Roster("state", exact_names)
        self.actions = Roster("action", exact_names, actions if "action" in header.places else ())

    def cell(self, row: Row, column: str) -> str:
        place = self.header.places.get(column, len(row.cells))
        return row.cells[place] if place < len(row.cells) else ""

    def _following(self, row: Row, column: str) -> str:
        """The next state or action. A dash or the like means none, unless it is a name in use."""
        name = self.cell(row, f"next_{column}")
        return "" if name.lower() in NOTHING and name not in self._in_use[column] else name

    def parse(self, text: str) -> Experience:
        header = self.header
        rows = list(read_rows(text, header.separator))
        notes = [
            f"Row {row.number} was taken as a title." for row in rows if row.number < header.row
        ]
        notes += (f"The column {name!r} was ignored." for name in header.ignored)
        # Files joined end to end repeat their header.
        rows = [row for row in rows if row.number > header.row and row.cells != header.cells]
        if not rows:
            raise InputError(f"there are no transitions under the header in row {header.row}")
        rewards = RewardReader((self.cell(row, "reward") for row in rows), header.separator)
        self._in_use = {
            column: {self.cell(row, column) for row in rows} for column in ("state", "action")
        }
        steps: list[Given] = []
        episode = ""
        for row in rows:
            try:
                step = self._step(row, rewards)
            except InputError as error:
                raise InputError(f"row {row.number}: {error}") from error
            # An empty episode cell, as a merged one is saved, carries the last one on.
            previous_episode, episode = episode, self.cell(row, "episode").casefold() or episode
            if steps:
                steps[-1] = _followed_by(steps[-1], step if episode == previous_episode else None)
            steps.append(step)
        steps[-1] = _followed_by(steps[-1], None)
        return Experience(Names(self.states.names, self.actions.names), steps, notes)

    def _step(self, row: Row, rewards: RewardReader) -> Given:
        self._check_length(row)
        has_actions = "action" in self.header.places
        for column in ("state", "action") if has_actions else ("state",):
            if not self.cell(row, column):
                raise InputError(f"the {column} is empty")
        s = self.states.number(self.cell(row, "state"))
        a = self.actions.number(self.cell(row, "action"))
        r = rewards.read(self.cell(row, "reward"))
        s_next = self.states.number(self._following(row, "state"))
        terminated = read_flag(self.cell(row, "done"), "done") or s_next == NONE
        truncated = read_flag(self.cell(row, "truncated"), "truncated") and not terminated
        unused = terminated or not has_actions
        a_next = NONE if unused else self.actions.number(self._following(row, "action"))
        return Given(row.number, s, a, r, s_next, a_next, terminated, truncated)

    def _check_length(self, row: Row) -> None:
        header, cells = self.header, row.cells
        at, beyond = header.places["reward"], cells[len(header.cells) :]
        # A decimal comma pushes the rest of its row one cell to the right, even an empty cell.
        if (
            beyond
            and header.separator == ","
            and re.fullmatch(r"\D?\d+,\d+", ",".join(cells[at : at + 2]))
        ):
            raise InputError(
                f"it has too many cells; if the reward is {cells[at]},{cells[at + 1]}, "
                "write it with a point"
            )
        if any(beyond) or len(cells) <= max(header.places[column] for column in REQUIRED):
            hint = (
                f"; put quotes around a name that holds {header.separator!r}" if any(beyond) else ""
            )
            raise InputError(
                f"the header has {len(header.cells)} cells, but this row has {len(cells)}{hint}"
            )


def _followed_by(step: Given, following: Given | None) -> Given:
    """The step, knowing what comes next in its episode, or that nothing does."""
    if step.terminated or step.truncated:
        return step
    if following is None:
        return step._replace(truncated=True)
    if step.a_next == NONE and following.s == step.s_next:
        return step._replace(a_next=following.a)
    return step
