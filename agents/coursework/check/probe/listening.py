"""For code whose world cannot be stood in for: noting each update, and the variables around it."""

from __future__ import annotations

import ast
import random
import re
import time
from collections import Counter
from contextlib import suppress
from functools import cache
from numbers import Real
from time import monotonic
from typing import Any, NamedTuple

from . import source, tables
from .addresses import holds_no_values
from .conventions import is_for_values, meaning_of
from .observer import Enough, Observer, numbers_in, their_frames
from .piecing import Heard, pieced_together
from .stores import Store, stores_in
from .tables import leaves


class Statement(NamedTuple):
    """An assignment: to a reward, or to an entry of a table."""

    lines: range
    name: str
    is_call: bool = False
    store: Store | None = None


@cache
def _statements(file: str) -> dict[int, Statement]:
    found = {line: Statement(*each) for line, each in source.outline(file).rewards.items()}
    for line, store in stores_in(file).items():
        is_for_them = is_for_values(store.name) or (
            store.reads_itself and not holds_no_values(store.name)
        )
        if store.parts and not store.appends and is_for_them:
            found[line] = Statement(store.lines, store.name, store=store)
    return found


def _is_reward(name: str, scope: dict[str, Any]) -> bool:
    is_row = re.match("r(_|$)", name) and (f"c{name[1:]}" in scope or "col" in scope)
    return meaning_of(name) == "r" and isinstance(scope.get(name), Real) and not is_row


def _value(store: Store, frame: Any, scope: dict[str, Any]) -> float:
    try:
        return tables.number(eval(store.entry, frame.f_globals, scope))
    except Exception:  # It is not there yet.
        return tables.UNSET


class Listener(Observer):
    """Their world runs as it is. The steps are pieced together afterwards, from the updates."""

    def __init__(self, job: dict[str, Any], focus: str) -> None:
        super().__init__(job, focus)
        self._heard: list[Heard] = []
        self._paid = Counter[Any]()  # Since the last update: by line, the rewards that calls gave.
        self._rewards, self._noise = Counter[Any](), random.Random(job["seed"])
        # By frame, with its variables and the old value: the same line may go on to change s.
        self._under_way: dict[Any, tuple[Statement, dict[str, Any], float]] = {}
        self._terminated: bool | None = None

    def count(self) -> int:
        return len(self._heard)

    def step(self, s: Any, s_next: Any, also: list[Any], **step: Any) -> None:
        self._terminated = step["terminated"] if self.facts["source"] else None

    def trace(self, frame: Any, event: str, _: Any) -> Any:
        if event == "call" or event == "exception":
            self._under_way.pop(frame, None)
            return self.trace if source.is_theirs(frame.f_code.co_filename) else None
        self.mind_the_time()
        done, scope, old = self._under_way.get(frame, (None, {}, 0.0))
        if done and event == "line" and frame.f_lineno in done.lines:
            return self.trace
        self._under_way.pop(frame, None)
        if done and done.store and isinstance(done.store.value, ast.Constant):
            self._paid = Counter()  # It is no update to judge, but it may stand for one.
        elif done and done.store:
            with suppress(Exception):  # Then it was no entry of a table, or there is no reward.
                self._hear(frame, done.store, scope, old)
        begun = None
        if event == "line":
            self.note_choice(frame)
            begun = _statements(frame.f_code.co_filename).get(frame.f_lineno)
        if done or begun:
            scope = frame.f_locals  # Asking the frame for them again would undo a change.
        if done and not done.store:
            self._paid.update([(frame.f_code, done.lines[0])] * done.is_call)
            if not self.job["real"]:
                self._vary(scope, done.name)
        if begun:
            old = _value(begun.store, frame, scope) if begun.store else 0.0
            self._under_way[frame] = begun, dict(scope), old
        return self.trace

    def _vary(self, scope: dict[str, Any], name: str) -> None:
        """So that nothing hides at 0. A rare reward is left alone: their code may test for it."""
        if _is_reward(name, scope) and scope[name] == round(scope[name], 3):
            self._rewards[scope[name]] += 1
            usual, times = self._rewards.most_common(1)[0]
            if scope[name] == usual and times > 2 and self._noise.random() < 0.5:
                scope[name] = usual + self._noise.uniform(-3, 3)

    def _hear(self, frame: Any, store: Store, own: dict[str, Any], old: float) -> None:
        frames, (_, _, method) = list(their_frames(frame)), self.focus.partition(".")
        if method and method not in (each.f_code.co_name for each in frames):
            return
        scopes = [own, *(each.f_locals for each in frames[1:])]
        scopes += [getattr(each.get("self"), "__dict__", {}) for each in scopes]
        rewards = [(name, each[name]) for each in scopes for name in each if _is_reward(name, each)]
        _, r = min(rewards, key=lambda each: len(each[0]) == 1)  # An `r` may be anything.
        table, parts = (eval(code, frame.f_globals, own) for code in (store.table, store.parts))
        if not self._heard:
            self.begin(frames)
            time.sleep = lambda seconds: None
        variables = {
            (depth, name): leaves(value)
            for depth, scope in enumerate(scopes)
            for name, value in scope.items()
        }
        line: dict[str, Any] = {"file": frame.f_code.co_filename, "line": store.lines[0]}
        where = (table, store.name, list(parts), store.is_action_first)
        values = (old, _value(store, frame, own), float(r))
        line["numbers"] = numbers_in(frame)
        self._heard.append(Heard(*where, *values, variables, line, self._paid, self._terminated))
        self._paid = Counter()
        self.busy_since = monotonic()
        if self.is_enough():
            raise Enough

    def recording(self) -> dict[str, Any]:
        found = pieced_together(self._heard, self.job["agent"], not self.job["real"])
        self.steps = found.get("steps", [])
        self.facts.update(is_real=self.job["real"])
        return {**super().recording(), **found}
