"""What is common to both ways of recording their code: when to stop it, and what its frames say."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import Any

from . import source
from .conventions import is_gamma, meaning_of
from .tables import is_their_object


class Enough(BaseException):
    """Stops their code. No `except Exception` of theirs can catch it."""


class Idle(BaseException):
    """Their code has long been busy without a step."""


def their_frames(frame: Any) -> Iterator[Any]:
    while frame:
        if source.is_theirs(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def names_of(frame: Any) -> list[str]:
    """Of its function, and of its class if it has one."""
    owners = [frame.f_locals["self"]] if "self" in frame.f_locals else []
    return [frame.f_code.co_name, *(type(each).__name__ for each in owners)]


def numbers_in(frame: Any) -> dict[str, float]:
    """The numbers that this line could use, by name. The innermost of a name wins."""
    found: dict[str, float] = {}
    for each in their_frames(frame):
        if each is not frame and each.f_code.co_name == "<module>":
            break
        own, code = each.f_locals, each.f_code
        # A γ that their file sets and never reads can only have been meant for this line.
        names = *code.co_names, *source.unread_gammas(code.co_filename)
        used = {name: each.f_globals[name] for name in names if name in each.f_globals}
        if own is each.f_globals:  # Another part of a script may have a γ for itself.
            own = {name: own[name] for name in own if name in names or not is_gamma(name)}
        literals = {f"#{c}": c for c in code.co_consts if isinstance(c, float)}
        attributes = getattr(own.get("self"), "__dict__", {})
        for prefix, scope in (("", own), ("self.", attributes), ("", used), ("", literals)):
            for name, value in scope.items():
                if isinstance(value, (float, int)) or type(value).__name__ == "float32":
                    found.setdefault(prefix + name, float(value))
    for name in filter(is_gamma, sorted({*frame.f_code.co_names} - {*found})):  # As in `env.gamma`.
        held = (vars(e).get(name) for e in frame.f_locals.values() if is_their_object(e))
        found.update({f"#{v}": v for v in held if type(v) is float})
    if not any(meaning_of(name.removeprefix("self.")) == "epsilon" for name in found):
        floats = {name: v for name, v in frame.f_globals.items() if type(v) is float}
        found.update({name: v for name, v in floats.items() if meaning_of(name) == "epsilon"})
    # A helper that has since returned may have used any of these.
    for scope in (frame.f_globals, vars(sys.modules["__main__"])):
        found.update({f"#{v}": v for v in scope.values() if type(v) is float})
    return found


class Observer:
    """Of one stretch of their code: a top-level statement, or one call that we make."""

    current: Observer
    patience = inf  # In seconds without a step. Each time that it runs out, there is less.

    def __init__(self, job: dict[str, Any], focus: str) -> None:
        self.job, self.budget, self.focus = job, job["steps"], focus
        most = 0.5 if job["lifts"] else job["patience"]
        Observer.patience = min(Observer.patience, job["seconds"] / 2, most)
        self._due = monotonic() + job["seconds"] / 4  # Slow code is judged on fewer steps.
        self.steps: list[dict[str, Any]] = []
        way = {key: job[key] for key in ("listens", "lifts", "bins", "is_bare")}
        self.facts: dict[str, Any] = {"given": {}, "owner": [], "way": way}
        self.roots: dict[str, Any] = {}  # Objects of theirs that only we hold.
        self.understudy: Any = None  # The world of a lifted loop. No other's steps then count.
        self.drawn: list[list[int]] = []  # Since the last step: each number, its range and line.
        self.busy_since, self._lines = monotonic(), 0
        Observer.current = self

    def passes_over(self, env: object, frame: Any) -> bool:
        """Whether this step is only to score the policy."""
        return False

    def enter(self, moves: list[Any], n_states: int) -> None:
        """A world with these actions is about to step."""

    def step(self, s: Any, s_next: Any, also: list[Any], **step: Any) -> None:
        """It has stepped. `also` are the other states whose rows matter."""

    def trace(self, frame: Any, event: str, _: Any) -> Any:
        raise NotImplementedError

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While it is we who run their code."""
        trace = sys.gettrace()
        sys.settrace(None)
        try:
            yield
        finally:
            sys.settrace(trace)
            self.busy_since = monotonic()

    def count(self) -> int:
        return len(self.steps)

    def is_enough(self) -> bool:
        steps = self.count()
        return bool(steps >= self.budget or (steps > 100 and monotonic() > self._due))

    def begin(self, frames: list[Any]) -> None:
        self.facts["owner"] += [name for frame in frames for name in names_of(frame)]
        at_hand = [value for frame in frames for value in frame.f_locals.values()]
        own = frames[0].f_locals.values() if frames and frames[0].f_code.co_name[0] != "<" else ()
        self.facts["words"] = [each for each in own if isinstance(each, str) and len(each) < 20]
        may_be = {*self.facts["owner"], *(type(value).__name__ for value in at_hand)}
        if self.focus and self.focus.partition(".")[0] not in may_be:
            raise Enough

    def wake(self) -> None:
        """Idle is raised from the trace function, which that switches off."""
        self.busy_since = monotonic()
        sys.settrace(self.trace)
        for frame in their_frames(sys._getframe()):
            frame.f_trace = self.trace

    def mind_the_time(self) -> None:
        self._lines += 1
        if not self._lines % 256 and monotonic() - self.busy_since > self.patience:
            Observer.patience = max(Observer.patience / 3, 0.3)
            raise Idle

    def note_choice(self, frame: Any) -> None:
        """The first line to be reached that compares something with ε."""
        file, line = frame.f_code.co_filename, frame.f_lineno
        if "choice" not in self.facts and line in (choices := source.outline(file).choices):
            self.facts.update(choice=source.place(file, line), greedy_below=choices[line])

    def note(self, table: int, file: str, line: int, numbers: dict[str, float]) -> None:
        """The line that stored into a table. Table 0 stands for any that is not known."""
        self.steps[-1]["by"][table] = {"file": file, "line": line, "numbers": numbers}

    def recording(self) -> dict[str, Any]:
        places = {(by["file"], by["line"]) for step in self.steps for by in step["by"].values()}
        return {
            **self.facts,
            "updaters": [],
            "tables": [],
            "steps": self.steps,
            "places": {f"{file}:{line}": source.place(file, line) for file, line in places},
        }
