"""For code handed in without its world: one that answers to whatever worlds are usually asked."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from . import source
from .conventions import (
    GETTERS,
    RESETS,
    SETTINGS,
    STEPS,
    counts,
    likely_meaning,
    meaning_of,
    words_of,
)
from .imports import gym_module
from .observer import Observer
from .real_world import Survey, plain

gym = gym_module()
SIDE, END = 3, 6  # Few worlds have fewer states than these use, whatever their code has written in.
FORMS = ("as its table has them", "numbers", "cells", "anything")  # In the order to try them.
# What each name in `a, b, c = env.step(…)` takes, if it is not one of the usual spellings.
PARTS = {"r": "rew", "terminated": "done|term|end|goal|over|^t$", "s_next": "state|obs|pos|^n?s"}


class _Asked:
    """Some worlds have as a method what others have as an attribute."""

    def __call__(self, *_: Any, **__: Any) -> Any:
        return self


class _Number(_Asked, int): ...


class _Cell(_Asked, tuple): ...  # type: ignore[type-arg]


class _Members(_Asked, list): ...  # type: ignore[type-arg]


class _Space(_Asked, gym.spaces.Discrete):  # type: ignore[name-defined,misc]
    """It also passes for its size, or for a list of its members."""

    def __index__(self) -> int:
        return int(self.n)

    def __getitem__(self, member: int) -> int:
        return range(self)[member]

    __len__ = __index__


def members_named(name: str, states: list[Any], moves: list[Any]) -> Any:
    """Its states or its actions, or how many there are. None if the name asks for neither."""
    name = {"S": "n_states", "A": "n_actions"}.get(name, name)
    members = {"states": states, "actions": moves}.get(likely_meaning(name) or "")
    is_count = counts(name.removeprefix("get_"))
    return (_Number(len(members)) if is_count else _Members(members)) if members else None


class Blank:
    side = SIDE

    def __init__(self, moves: Sequence[Any] = range(4), is_grid: bool = False) -> None:
        """A grid's states are (row, column)."""
        cells = list(product(range(SIDE if is_grid else self.side), repeat=2))
        self.states: list[Any] = cells if is_grid else list(range(len(cells)))
        self.shape = (SIDE, SIDE) if is_grid else (len(cells),)
        self.moves = list(moves)
        self.survey = Survey(
            self.states[:END], True, [self.states[END]], False, True, True, True, {}
        )
        self.action_space, self.observation_space = _Space(len(moves)), _Space(len(cells))
        if is_grid:
            self.observation_space = gym.spaces.Tuple([gym.spaces.Discrete(SIDE)] * 2)
            vars(self.observation_space).update(n=len(cells), nvec=self.shape)

    def use(self, states: list[Any]) -> None:
        """The last is where episodes end."""
        self.states = states
        self.survey = self.survey._replace(live=states[:-1], ends=states[-1:])

    def observation(self, state: Any) -> Any:
        return state

    def answer(self, name: str, env: Any) -> Any:
        """None if the name says nothing to it."""
        start, goal = (asked(each) for each in (self.states[0], *self.survey.ends))

        def is_over(s: Any = None) -> bool:
            return bool(plain(env.state if s is None else s) == goal)

        answers = {
            STEPS: env.step,
            RESETS: env.reset,
            r"^is_(term|goal|done|end|over|final)|^(terminal|game_over)$": is_over,
            r"^done$": _Number(is_over()),
            r"(terminal|goal|end)_states|^terminals$|^goals$": _Members([goal]),
            r"^(get_)?(start|init)(ing|ial)?(_(state|pos\w*))?$": start,
            r"^(get_)?(goal|end|terminal)(_(state|pos\w*))?$": goal,
            f"^{GETTERS}$": asked(env.state),
            r"shape$|^dims$": (self.side, self.side),
            r"(^|_)(height|width|n?rows?|n?col(umn)?s?|length|[hwmn])$|^(grid_)?size$": self.side,
            r"^(gamma|discount(_factor)?)$": SETTINGS["gamma"],
            r"^(print|show|plot|draw|display|visuali[sz]e)": lambda *_, **__: None,
        }
        fitting = (answer for its, answer in answers.items() if re.search(its, words_of(name)))
        return next(fitting, members_named(name, self.states, self.moves))


class Lenient(Blank):
    """For a lifted loop. It has every attribute, and its states take one of the FORMS."""

    side = END + 1

    def __init__(self, moves: Sequence[Any], form: str) -> None:
        super().__init__(moves, is_grid=form == "cells")
        self._form = form

    def observation(self, state: Any) -> Any:
        if self._form != "anything":
            return state
        Observer.current.facts["doubt"] = "its world is missing; hand that in too"
        return AnyState(state)

    def answer(self, name: str, env: Any) -> Any:
        found = super().answer(name, env)
        return Whatever(env) if found is None and name[0] != "_" else found


class AnyState(int):
    """A number that also passes for a tuple or an object, each of whose parts is the whole."""

    def __getitem__(self, _: Any) -> AnyState:
        return self

    def __getattr__(self, name: str) -> AnyState:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> AnyState:
        return self

    def __iter__(self) -> Iterator[AnyState]:
        frame = sys._getframe(1)
        return iter([self] * max(len(source.names_at(frame.f_code.co_filename, frame.f_lineno)), 2))


class Whatever:
    """Something that is missing. It can be a size or a list, but is no number to learn from."""

    def __init__(self, env: Any = None) -> None:
        self._env = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if (meaning := likely_meaning(name)) in SETTINGS:
            return SETTINGS[meaning]
        return getattr(self._env, name) if self._env else self

    def __call__(self, *_: Any, **__: Any) -> Whatever:
        return self

    def __index__(self) -> int:
        return END + 1

    def __iter__(self) -> Iterator[int]:
        return iter(range(self))

    def __bool__(self) -> bool:
        return False

    __len__, __getitem__ = __index__, __call__


def asked(state: Any) -> Any:
    """So that `env.state` and `env.state()` both give it."""
    kind = {tuple: _Cell, int: _Number}.get(type(state))
    return kind(state) if kind else state


def in_their_order(names: list[str], step: dict[str, Any]) -> tuple[Any, ...]:
    """Two or three of s′, r and `terminated`, for a line that takes them into these names."""
    usual = list(step)[: len(names)]
    meant = [
        meaning if meaning in usual else next((m for m in PARTS if re.search(PARTS[m], name)), "")
        for name, meaning in ((name.lower(), meaning_of(name)) for name in names)
    ]
    if meant.count("") == 1:
        meant[meant.index("")] = next(each for each in usual if each not in meant)
    return tuple(map(step.get, meant if set(meant) == set(usual) else usual))
