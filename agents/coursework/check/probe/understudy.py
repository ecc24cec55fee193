"""What a lifted loop is given in place of its world, and of whatever else it lacks."""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import EnumMeta
from itertools import islice, product
from typing import Any

import numpy as np

from . import imports, source, tables
from .arguments import Caller
from .blank import END, FORMS, Lenient, Whatever
from .conventions import SETTINGS, CannotRun, is_for_values, likely_meaning
from .observer import Enough, Idle, Observer, their_frames
from .real_world import plain
from .roles import STEP_ROLES, Learning, role_of
from .world import Recorder

MOST_FAILURES, MOST_ACTIONS = 300, 30
LISTS = "(?i)^(states|rewards)$|experience|memory|history|traject|buffer"


class Understudy:
    FAILURES = (Exception, Idle)

    def __init__(self, agent: str, learning: Learning, form: str, moves: list[Any]) -> None:
        self.other_moves, self.moves_taken, self.is_rehearsal = moves, dict[Any, None](), False
        self._agent, self._learning, self._form = agent, learning, form
        self._last: dict[str, Any] = {}  # This turn's step, once it has been taken.
        self._is_over = False
        self._failures = 0  # Since the last step.

    @property
    def world(self) -> Recorder:
        """A new one for each recording, made to suit their table."""
        observer = Observer.current
        if observer.understudy is None:
            states, moves = self._axes()
            blank = Lenient(self.other_moves or moves or self._usual_moves(), self._form)
            if self._form == FORMS[0] and len(states) > 3:
                blank.use(states)
            blank.survey = blank.survey._replace(repeats=not Recorder.options["plays_cards"])
            observer.understudy = Recorder(blank)
            observer.understudy.cuts, self._is_over = False, False
        world: Recorder = observer.understudy
        return world

    def _axes(self) -> tuple[list[Any], list[Any]]:
        known = self._learning.tables
        found = sorted(
            (e for e in _at_hand() if e[0] in known), key=lambda e: not is_for_values(e[0])
        )
        for _, table in found if not self._learning.has_actions else ():
            # Only the states that it acts in get a list for their returns.
            rows = table.items() if isinstance(table, Mapping) else ()
            if live := [state for state, row in rows if isinstance(row, list)]:
                return live[: END + 1], []
        axes = (
            _axes_of(table, self._learning.has_actions, known[name]) for name, table in found[:2]
        )
        return next((each for each in axes if any(each)), ([], []))

    def _usual_moves(self) -> list[Any]:
        lists = (it for name, it in _at_hand() if likely_meaning(name) == "actions")
        found = next((list(map(plain, it)) for it in lists if 1 < len(it) < MOST_ACTIONS), None)
        return found or source.actions_in(Observer.current.job["file"]) or list(range(4))

    def turn(self) -> None:
        self._last = {}

    def state(self, restarts: bool) -> Any:
        if restarts or (self._is_over and not self._last):
            self.world.reset()
            self._is_over = False
        return self.world.observation()

    def step(self, action: Callable[[], Any], roles: list[str], is_endless: bool) -> list[Any]:
        """The first line of a turn to ask takes the step. Later ones are told of that same one."""
        if not self._last:
            world = self.world
            if self._is_over:
                raise CannotRun("it is not known how its episodes end")
            world.is_endless = is_endless
            a = action() if self._learning.has_actions else world.moves[0]
            a = plain(np.squeeze(a) if np.size(a) == 1 else a)
            self.moves_taken[a] = None
            if a not in world.moves:  # This run is then only good for meeting them all.
                self.is_rehearsal, a = True, world.moves[0]
            self._last = {"s": world.observation(), "a": a}
            self._last.update(zip(STEP_ROLES, world.step(a)))  # noqa: B905
            Observer.current.steps[0]["is_idle"] = is_endless  # Their s may not be ours yet.
            self._is_over, self._failures = self._last["terminated"], 0
        if roles == [""]:
            return [_Outcome(self.outcome(list(STEP_ROLES)))]
        roles = ["s_next" if each == "s" and "s_next" not in roles else each for each in roles]
        unnamed = iter([each for each in STEP_ROLES if each not in roles])
        return self.outcome([each or next(unnamed, "") for each in roles])

    def episode(self, parts: list[str]) -> Any:
        """A list for each of these, or one of (s, a, r)."""
        Observer.current.facts["doubt"] = "it is not known what form its episodes take"
        steps, s = list[dict[str, Any]](), self.state(restarts=True)
        while not self._is_over:
            self.turn()
            a = self.stand_in("action")
            s_next, r = self.step(lambda: a, ["s_next", "r"], is_endless=False)  # noqa: B023
            steps.append({"s": s, "a": a, "r": r})
            s = s_next
        if parts == [""]:
            return [tuple(step.values()) for step in steps]
        return [[step[part] for step in steps] for part in parts]

    def action(self, theirs: Any) -> Any:
        is_none = (
            isinstance(theirs, (Whatever, imports.Anything)) or np.asarray(theirs, object).size > 2
        )
        return self.stand_in("action") if is_none else theirs

    def doubted(self, test: Any) -> Any:
        Observer.current.facts["doubt"] = "it asks something of a state that only its world can say"
        return test

    def outcome(self, roles: list[str]) -> list[Any]:
        return [self._last.get(role, 0) for role in roles]

    def is_end(self, *state: Any) -> bool:
        ends = [None, *self.world.ends, *[plain(self.world.state)] * self._is_over]
        return plain(state[0]) in ends if state else self._is_over

    def rounds(self, theirs: Callable[[], Any]) -> Any:
        """For a `for` loop, unless it would be too short only because its count is made up."""
        with suppress(Exception):
            if (found := theirs()) != range(Whatever()):
                return found
        return range(1000)

    def tried(self, test: Callable[[], Any], otherwise: bool) -> bool:
        try:
            return bool(test())
        except Exception:
            self.failed(matters=True)
            return otherwise

    def failed(self, matters: bool) -> None:
        error, observer = sys.exc_info()[1], Observer.current
        unknown = re.match(r"name '(\w+)' is not defined", str(error))
        is_own_slip = unknown and unknown[1] not in self._learning.names and not imports.missing
        if is_own_slip or isinstance(error, CannotRun):
            raise
        if matters:
            observer.facts["doubt"] = "a line of its training cannot be run without its world"
        if isinstance(error, Idle):
            observer.wake()
        self._failures += MOST_FAILURES // 3 if isinstance(error, Idle) else 1
        if self._failures > MOST_FAILURES:
            self._failures = 0
            raise Enough

    def stand_in(self, name: str) -> Any:
        role, facts = role_of(name), Observer.current.facts
        if role[:1] == "a":
            facts["acts_for_it"] = True
            return random.choice(self.world.moves)
        if role:
            return self.world.observation() if role[0] == "s" else self._last.get(role, 0)
        meaning = "values" if name in self._learning.tables else likely_meaning(name)
        world = Recorder(Lenient(self._usual_moves(), self._form))
        if re.search(LISTS, name):
            return []
        if meaning is None or name == "episode":  # That may be its steps, and not its number.
            return Whatever(world)
        if meaning in SETTINGS:
            facts["given"][meaning] = SETTINGS[meaning]
        value = Caller(world, self._agent, SETTINGS, {}).value_for(name, meaning or "", None)
        return value.T if self._learning.tables.get(name) else value

    def lenient(self, cls: Any) -> Any:
        """Its base, or a method that nobody calls, may have been meant to set an attribute."""

        def attribute(it: Any, name: str) -> Any:
            if name.startswith("__") or not source.is_theirs(sys._getframe(1).f_code.co_filename):
                raise AttributeError(name)
            return vars(it).setdefault(name, self.stand_in(name))

        if not hasattr(cls, "__getattr__") and type(cls) is not EnumMeta:
            cls.__getattr__ = attribute
        return cls


class _Outcome(tuple):  # type: ignore[type-arg]
    """All of a step, for a line that keeps it under one name."""

    def __getattr__(self, name: str) -> Any:
        role = "s_next" if role_of(name) == "s" else role_of(name)
        if role not in STEP_ROLES:
            raise AttributeError(name)
        return self[STEP_ROLES.index(role)]


def _at_hand() -> Iterator[tuple[str, Any]]:
    """Their lists, dicts and arrays, by the last part of the name."""
    frames = list(their_frames(sys._getframe()))
    for scope in [*(each.f_locals for each in frames), *(each.f_globals for each in frames[:1])]:
        for name, value in list(scope.items()):
            found = tables.within(name, value) if not name.startswith("__") else ()
            yield from ((n.rpartition(".")[2], it) for n, it in found if getattr(it, "ndim", 1))


def _axes_of(table: Any, has_actions: bool, is_action_first: bool) -> tuple[list[Any], list[Any]]:
    """Some of the states that it has rows for, and its actions."""
    levels: list[list[Any]] = []
    if hasattr(table, "iloc"):
        levels = [list(table.index), list(table.columns)]
    if not len(table) and getattr(table, "default_factory", None) and has_actions:
        return [], _axes_of({0: table.default_factory()}, True, False)[1]
    while isinstance(table, (Mapping, list, np.ndarray)) and len(table):
        levels.append(list(table) if isinstance(table, Mapping) else list(range(len(table))))
        table = table[levels[-1][0]]
    moves: list[Any] = []
    if has_actions and levels[1:]:
        moves = levels.pop(0 if is_action_first else -1)
    elif has_actions and levels and all(isinstance(key, tuple) for key in levels[0]):
        moves = list(dict.fromkeys(key[-1] for key in levels[0]))
        levels = [list(dict.fromkeys(key[0] if len(key) == 2 else key[:-1] for key in levels[0]))]
    states = levels[0] if len(levels) == 1 else product(*levels)
    return list(islice(states, END + 1 if levels else 0)), moves * (len(moves) < 100)
