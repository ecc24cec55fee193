"""The recording: each step, what changed in every would-be table, and the lines that did it."""

from __future__ import annotations

import ast
import re
import sys
from contextlib import suppress
from functools import cache
from numbers import Real
from time import monotonic
from typing import Any

import numpy as np

from . import source, tables
from .addresses import NO_VALUES, Addressed, Addresses, Log, holds_no_values, means_of
from .conventions import is_for_values, meaning_of
from .observer import Enough, Observer, names_of, numbers_in, their_frames
from .stores import Store, stores_in

MOST_TABLES, MOST_TRIAL_STEPS, SMALL = 60, 20_000, 100_000
SENT = ("name", "number", "log", "zeroed", "is_mean")


@cache
def _only_scores(code: Any) -> bool:
    learns = "update|learn|train|^V$|return.*(sum|count)|^alpha$|^lr$"
    is_named = re.fullmatch(r"_?(eval|evaluate|test)(_(agent|policy))?", code.co_name)
    return bool(is_named) and not any(
        re.search(learns, n) for n in code.co_names + code.co_varnames
    )


class Watch(Observer):
    def __init__(self, job: dict[str, Any], focus: str) -> None:
        super().__init__(job, focus)
        self.moves: list[Any] = []
        self._addresses = Addresses(job["agent"])
        self.states: dict[Any, int] = {}
        self._tables: dict[Any, dict[str, Any]] = {}
        self._lately: set[Any] = set()
        self._n_states = 0
        # The world and the function of the last step, and of the first that was learned from.
        self._stepper = self._learner = tuple[Any, ...]()
        self._updaters: dict[int, set[str]] = {}  # By table, what their code calls its own.
        self._trials = 0

    def number(self, state: Any) -> int:
        return self.states.setdefault(state, len(self.states))

    def passes_over(self, env: object, frame: Any) -> bool:
        """Whether this step is only to score the policy, which may go on for thousands."""
        if self.understudy:
            return env is not self.understudy
        code, learner = frame.f_code, self._learner
        is_elsewhere = learner and learner[0] is not env and learner[1] is not code
        if not (is_elsewhere or _only_scores(code)):
            self._stepper = env, code
            return False
        self._trials, self.busy_since = self._trials + 1, monotonic()
        if self._trials > MOST_TRIAL_STEPS:
            raise Enough
        return True

    def enter(self, moves: list[Any], n_states: int) -> None:
        """A recording is of one world."""
        if self.steps and (moves, n_states) != (self.moves, self._n_states):
            raise Enough
        self.moves, self._n_states = moves, n_states

    def step(self, s: Any, s_next: Any, also: list[Any], **step: Any) -> None:
        """Called within `env.step`, so the tables hold all that the last step brought about."""
        frames = list(their_frames(sys._getframe()))
        if not self.steps:
            self.begin(frames)
        if len(self.steps) < 3 or len(self.steps) == 30:
            scopes = [self.roots, *(frame.f_locals for frame in frames)]
            for scope in scopes + [frame.f_globals for frame in frames[:1]]:
                for name, value in list(scope.items()):
                    if not name.startswith("__"):
                        self._consider(name, value)
        self._lately |= {s, s_next, *also}
        for table in self._tables.values():
            self._read(table)
        self._addresses.settle(len(self.steps) - 1)
        if step["t"] == 0:
            self._lately = {s, s_next, *also}
        if self.is_enough():
            raise Enough
        step["drawn"], self.drawn = self.drawn[-1:], []
        step["site"] = frames[0].f_lineno if frames else 0
        self.steps.append({"s": self.number(s), "s_next": self.number(s_next), "by": {}, **step})
        self.busy_since = monotonic()

    def _consider(self, name: str, value: Any, most: int = MOST_TABLES) -> None:
        for label, each in tables.within(name, value):
            key = tables.identity(each)
            if key not in self._tables and len(self._tables) < most:
                self._tables[key] = {"name": label, "it": each, "rows": {}, "log": []}
                self._tables[key].update(number=len(self._tables), zeroed=tables.has_zero_row(each))
                self._read(self._tables[key])

    def _read(self, table: dict[str, Any]) -> None:
        sizes, rows = (self.facts["n_states"], self.moves), table["rows"]
        it, states = table["it"], self._lately
        if len(self.steps) > 40 and not rows:  # It can only become a table by growing.
            size, table["size"] = table.get("size"), isinstance(it, dict) and len(it)
            if size == table["size"]:
                return
        if isinstance(it, np.ndarray) and it.dtype != object and it.nbytes < SMALL:
            # If it is as it was, so are its rows.
            if (stamp := it.tobytes()) != table.get("stamp"):
                table.update(stamp=stamp, read=set())
            states = states - table["read"]
            table["read"] |= states
        for state in states:
            row = tables.row_of(it, state, *sizes)
            # Lists compare by identity first, so unset entries are equal.
            if row is not None and row != rows.get(state):
                rows[state] = row
                table["log"].append((len(self.steps), self.number(state), row))

    def trace(self, frame: Any, event: str, _: Any) -> Any:
        file = frame.f_code.co_filename
        if event == "call":
            return self.trace if source.is_theirs(file) else None
        self.mind_the_time()
        if event == "line" and self.steps:
            outline = source.outline(file)
            if frame.f_lineno in outline.goal_tests:
                self.facts["doubt"] = "it tells the goal by its reward; go by `terminated`"
            self.note_choice(frame)
            if store := stores_in(file).get(frame.f_lineno):
                with suppress(Exception):  # If the name is not there, their line will say so.
                    self._storing(frame, store)
            if frame.f_lineno in outline.keeps and "kept" not in self.steps[-1]:
                names = [name for name in frame.f_locals if meaning_of(name) == "r"]
                if names and isinstance(reward := frame.f_locals[names[0]], Real):
                    self.steps[-1]["kept"] = float(reward)
        return self.trace

    def _storing(self, frame: Any, store: Store) -> None:
        it = eval(store.table, frame.f_globals, frame.f_locals)
        if len(self.steps) < 30 and getattr(it, "ndim", 2) > 1:
            self._consider(store.name, it, 2 * MOST_TABLES)
        table = self._tables.get(tables.identity(it))
        if re.search(r"(?i)(^|\.)(q|v\b|value)", store.name) and not store.appends:
            self._learner = self._learner or self._stepper
        numbers = [table["number"] if table and table["rows"] else 0] * (not store.appends)
        with suppress(Exception):  # A slice, say.
            numbers += self._note_address(frame, store, it)
        numbers = [each for each in numbers if each not in self.steps[-1]["by"] or not each]
        is_setter = isinstance(store.value, ast.Name) and frame.f_code.co_name.lower()[:3] == "set"
        at, seen = frame.f_back if is_setter else frame, numbers_in(frame) if numbers else {}
        for number in numbers:
            if len(self.steps) < 60:
                self._updaters.setdefault(number, set()).update(names_of(frame))
            self.note(number, at.f_code.co_filename, at.f_lineno, seen)

    def _note_address(self, frame: Any, store: Store, it: Any) -> list[int]:
        if isinstance(store.value, ast.Constant) or re.search(NO_VALUES, store.name):
            return []
        indexed, *address = eval(store.address, frame.f_globals, frame.f_locals)
        if not (table := self._addresses.of(store.name, it)):
            return []
        table.storing(it, indexed, address, store.appends or _is_a_list_of_one(store.value))
        return [table.number]

    def _changed_tables(self) -> list[dict[str, Any]]:
        """Those that can be read by state, and then those that cannot."""
        found = [
            each
            for each in self._tables.values()
            if len(each["log"]) > len(each["rows"]) or (each["log"] and self.facts["is_real"])
        ]
        logs = list(self._addresses.logs(self.steps, list(self.states), self.moves))
        unread = [
            (table, log)
            for table, log in logs
            if not (table.is_of_lists or any(_is_read(table, log, each) for each in found))
        ]
        values = {t.name for t, _ in logs if not (t.is_of_lists or holds_no_values(t.name))}
        values |= {
            e["name"] for e in found if is_for_values(e["name"]) and len(e["log"]) > len(e["rows"])
        }
        misread = [tables.identity(table.it) for table, _ in unread]
        found = [each for each in found if tables.identity(each["it"]) not in misread]
        found += [_sent(table, log) for table, log in unread]
        if self.job["agent"].startswith("mc"):
            files = {by["file"] for step in self.steps for by in step["by"].values()}
            means = means_of(logs, files, values)
            found += [_sent(table, log, is_mean=True) for table, log in means]
        return found

    def _shown(self, state: Any) -> int | str:
        if self.job["bins"] and isinstance(state, tuple):
            state = tuple(round(each, 3) for each in tables.leaves(state))
        return state if isinstance(state, int) else str(state)

    def recording(self) -> dict[str, Any]:
        changed = self._changed_tables()
        updaters = {each["number"]: self._updaters.get(each["number"], set()) for each in changed}
        wanted = set(filter(None, self.focus.split("."))) - set(self.facts["owner"])
        changed = [each for each in changed if wanted <= updaters[each["number"]]]
        return super().recording() | {
            "updaters": sorted({name for each in changed for name in updaters[each["number"]]}),
            "actions": list(map(str, self.moves)),
            "states": list(map(self._shown, self.states)),
            "tables": [{key: each[key] for key in SENT if key in each} for each in changed],
        }


def _is_a_list_of_one(value: ast.expr | None) -> bool:
    """As in `returns[s] = [G]`."""
    return isinstance(value, ast.List) and [type(each) for each in value.elts] == [ast.Name]


def _sent(table: Addressed, log: Log, is_mean: bool = False) -> dict[str, Any]:
    known = {"name": table.name, "number": table.number, "it": table.it, "log": log}
    return known | {"zeroed": tables.has_zero_row(table.it), "is_mean": is_mean}


def _is_read(table: Addressed, log: Log, by_state: dict[str, Any]) -> bool:
    """Whether looking a table up by state has shown most of what its addresses do."""
    is_same = tables.identity(table.it) == tables.identity(by_state["it"])
    if is_same and table.is_plain and len(log[0][2]) == len(by_state["log"][-1][2]):
        return True
    rows = {(i, s): np.nan_to_num(row).tolist() for i, s, row in by_state["log"]}
    seen = {(s, *row): (i, s) for i, s, row in reversed(log[:200])}  # Each row, when first met.
    told = [rows.get(at) == np.nan_to_num(row).tolist() for (_, *row), at in seen.items() if at[0]]
    return sum(told) >= len(told) / 2
