"""A world of theirs or of Gymnasium's, whichever form its `reset` and `step` take."""

from __future__ import annotations

import inspect
import random
import re
from contextlib import suppress
from copy import deepcopy
from math import inf
from typing import Any, NamedTuple

import numpy as np

from . import source
from .conventions import GETTERS, RESETS, STEPS, CannotRun, likely_meaning, meaning_of, words_of
from .tables import leaves

SHORT = 10  # In steps. No time limit is less.


def plain(state: Any) -> Any:
    """As a number, a text, or a tuple of such, so that it can be a key."""
    if isinstance(state, (int, str)):
        return state if isinstance(state, (bool, str)) else int(state)
    state = state.tolist() if isinstance(state, (np.ndarray, np.generic)) else state
    if isinstance(state, dict):
        state = list(state.values())
    return tuple(map(plain, state)) if isinstance(state, (tuple, list)) else state


class Survey(NamedTuple):
    live: list[Any]  # Some states in which an agent acts.
    has_one_start: bool  # The first of those. Code may then take it as read.
    ends: list[Any]  # Where episodes end: a goal and a hole, so far as they were found.
    pays_at_end: bool  # Whether only an episode's last step is ever paid.
    is_end_paid: bool  # Whether reaching the first of those ends is.
    may_lose: bool  # Whether a reward can be negative.
    repeats: bool  # Whether an episode can meet a state twice.
    observations: dict[Any, Any]  # By state, where they are not plain.
    is_end_sure: bool = True  # Else it is only where a time limit once cut in.


class Methods(NamedTuple):
    """What a world of theirs calls them."""

    reset: str = "reset"
    step: str = "step"
    is_told: bool = False  # Whether it is `step(s, a)`.


def methods_of_world(cls: type) -> Methods | None:
    """None unless one method starts an episode, and another takes an action."""
    own = dict(inspect.getmembers(cls, inspect.isfunction))
    names = sorted(own, key=lambda name: (name not in Methods(), name == "move"))
    resets = (
        n
        for n in names
        if re.search("reset|restart|episode|game", n) and re.search(RESETS, words_of(n))
    )
    if reset := next(resets, None):
        for step in (name for name in names if re.search(STEPS, words_of(name))):
            _, *takes = [*inspect.signature(own[step]).parameters, "", ""]
            for place, name in enumerate(takes[:2]):
                is_action = meaning_of(name) == "a" or re.search("act|move|direction", name)
                if is_action and (not place or meaning_of(takes[0]) == "s"):
                    return Methods(reset, step, bool(place))
    return None


def _only_stays(table: dict[Any, Any], state: Any) -> bool:
    outcomes = [each for action in table.get(state, {}).values() for each in action]
    return bool(outcomes) and all(tuple(each[1:]) == (state, 0, True) for each in outcomes)


class RealWorld:
    depth = 0  # How many such worlds are in the middle of a call.

    def __init__(self, it: Any, way: dict[str, Any]) -> None:
        self.it, self.inner = it, getattr(it, "unwrapped", it)
        self.methods = methods_of_world(type(self.inner)) or Methods()
        self._listens, self._bins = way["listens"], way["bins"]
        self.observations: dict[Any, Any] = {}
        self.state: Any = None
        self.gives_info, self.width = True, 5  # What `reset` and `step` were last seen to give.
        spaces = [getattr(it, name, None) for name in ("observation_space", "action_space")]
        is_box = "Box" in repr(spaces[0]) and not (self._listens or self._bins)
        if "Box" in repr(spaces[1]) or (is_box and any(x % 1 for x in leaves(self.reset(), inf))):
            raise CannotRun("its world's states or actions are not discrete; try FrozenLake-v1")
        self.n_states = len(self._members("states", spaces[0]))
        self.moves = self._members("actions", spaces[1]) or self._moves_read_off()

    def _members(self, meaning: str, space: Any) -> list[Any]:
        if hasattr(space, "sample"):
            return list(range(int(getattr(space, "n", 0))))
        named = [getattr(self.it, name) for name in dir(self.it) if likely_meaning(name) == meaning]
        sizes = [int(each) for each in named if isinstance(each, (int, np.integer)) and each > 0]
        lists = [list(each) for each in named if isinstance(each, (list, tuple, dict, range))]
        # A list of another length is something else, such as the legal actions by state.
        fitting = (each for each in lists if each and (len(each) in sizes or not sizes))
        return next(fitting, list(range(sizes[0])) if sizes else [])

    def _moves_read_off(self) -> list[Any]:
        """From its source, where no attribute lists them."""
        code = self._method(self.methods.step).__code__
        file, name = code.co_filename, code.co_varnames[1 + self.methods.is_told]
        words, numbers = (source.values_compared(file, name, kind) for kind in (str, int))
        most = max(numbers, default=3)  # The last may be left to an `else`.
        usual = range(2 if most < 2 else max(most + 1, 4))
        return source.actions_in(file) or list(dict.fromkeys(words) or usual)

    def try_its_moves(self) -> None:
        """This shows the form of what it gives. Its list of actions may only name their numbers."""
        try:
            self.reset()
            self.step(0)
        except (TypeError, LookupError):
            self.moves = list(range(len(self.moves)))
            self.step(0)

    def _plain(self, observation: Any) -> Any:
        if self._listens:
            return observation
        state = plain(observation)
        if type(state) is not type(observation) and not isinstance(observation, np.generic):
            self.observations[state] = deepcopy(observation)
        return state

    def observation(self, state: Any) -> Any:
        """As their world would give it: an array, say."""
        return state if self._listens else deepcopy(self.observations.get(state, state))

    def gives_the_state(self, name: str) -> bool:
        """Whether this is a method such as `get_state()`."""
        if re.fullmatch(GETTERS, words_of(name)):
            with suppress(Exception):
                return bool(plain(self._call(name)) == self.state)
        return False

    def _method(self, name: str) -> Any:
        return getattr(self.it, f"_{name}" if f"_{name}" in dir(self.it) else name)

    def _call(self, name: str, *given: Any, **named: Any) -> Any:
        RealWorld.depth += 1
        try:
            return self._method(name)(*given, **named)
        finally:
            RealWorld.depth -= 1

    def reset(self, *given: Any, **named: Any) -> Any:
        got = self._call(self.methods.reset, *given, **named)
        self.gives_info = isinstance(got, tuple) and isinstance(got[-1], (dict, type(None)))
        self.state = self._plain(got[0] if self.gives_info else got)
        return self.state

    def step(self, a: int) -> tuple[Any, float, bool, bool, Any]:
        told = [self.observation(self.state)] * self.methods.is_told
        got = self._call(self.methods.step, *told, self.moves[a])
        state, reward, ended, *rest = (*got, False) if len(got) == 2 else got
        if isinstance(state, bool) or isinstance(reward, bool) or ended not in (True, False):
            raise CannotRun("its world's step does not give s′, r and done, in that order")
        info = rest[-1] if rest and isinstance(rest[-1], dict) else {}
        cut = bool(rest[0] if len(rest) > 1 else info.get("TimeLimit.truncated"))
        self.state, self.width = self._plain(state), len(got)
        return self.state, float(reward), bool(ended) and (len(rest) > 1 or not cut), cut, info

    def survey(self, rng: random.Random, wanted: int) -> Survey:
        """By walking at random, and for longer where nothing else says how episodes end."""
        if self._bins and hasattr(getattr(self.it, "observation_space", None), "high"):
            return self._survey_of_points(rng, wanted)
        table = getattr(self.inner, "P", None)
        table = table if isinstance(table, dict) else {}
        live: list[Any] = []
        lasts: list[tuple[int, Any]] = []  # Of each episode that ended: its length and last state.
        paid, may_lose = set(), False
        starts = {self.reset() for _ in range(8)}
        is_paid, repeats, met, t = False, False, [self.state], 0
        while len(live) < (200 if table or len(dict(lasts)) > 1 else 10_000):
            live.append(met[-1])
            state, r, ended, cut, _ = self.step(rng.randrange(len(self.moves)))
            may_lose |= r < 0
            lasts += [(t, state)] * ended
            paid.update([state] * bool(ended and r))
            is_paid, repeats = (
                is_paid or bool(r and not ended),
                repeats or (state in met and not ended),
            )
            met, t = ([self.reset()], 0) if ended or cut else ([*met[-20:], state], t + 1)
        # Its `done` may also stand for a time limit, which the longest episodes will have reached.
        limit = max(*dict(lasts), SHORT) if lasts[1:] else inf
        ends = [state for t, state in lasts if t < SHORT or (t < limit and state not in live)]
        # Some worlds may start in a terminal state.
        live = [each for each in dict.fromkeys(live) if not _only_stays(table, each)] or live
        if sum(state in live for state in ends) >= 5:  # Episodes end in live states: Blackjack.
            # Code often hits below 12, and sticks on 21, without learning anything there.
            live.sort(key=lambda state: isinstance(state, tuple) and not 12 <= state[0] < 21)
            ends = live[:wanted][-1:]
            paid.update(ends)
        else:
            known = [o for row in table.values() for each in row.values() for o in each if o[3]]
            paid.update(plain(o[1]) for o in known if o[2])
            ends = [each for each in [*(plain(o[1]) for o in known), *ends] if each not in live]
            goals, holes = ([e for e in ends if (e in paid) == is_so] for is_so in (True, False))
            ends = goals[-1:] + holes[-1:]
        pays = not is_paid, bool(paid & set(ends)), may_lose
        cut_at = [state for _, state in lasts if state not in live[: wanted + 1]]
        found = live, len(starts) == 1, ends or cut_at[:1], *pays, repeats, self.observations
        return Survey(*found, is_end_sure=bool(ends))

    def _survey_of_points(self, rng: random.Random, wanted: int) -> Survey:
        """Observations that lie far apart, so that each is likely to fall in a bin of its own."""
        space, met = self.it.observation_space, list[tuple[Any, bool]]()
        self.reset()
        while len(met) < 400:
            if space.is_bounded() and (shape := np.shape(getattr(self.inner, "state", 0))):
                # A walk at random would never get a car up its mountain. Acrobot's are angles.
                low, high = (space.low, space.high) if shape == space.shape else (-3, 3)
                self.inner.state = low + (high - low) * np.random.uniform(0.05, 0.95, shape)
            state, _, ended, cut, _ = self.step(rng.randrange(len(self.moves)))
            met.append((state, ended))
            if ended or cut:
                self.reset()
        if not (ends := [state for state, ended in met if ended][:1]):
            raise CannotRun("it is not known how its episodes end")
        points = ends + [state for state, ended in met if not ended]
        scaled = np.array(points) / np.std(points, axis=0)
        picked = [0]
        while len(picked) <= wanted:
            # Bins may ignore a part, so a point is only as far off as its second nearest part.
            apart = np.sort(abs(scaled[:, None] - scaled[picked]), axis=2)[:, :, :2].max(axis=2)
            picked.append(int(apart.min(axis=1).argmax()))
        live = [points[each] for each in picked[1:]]
        return Survey(
            live, has_one_start=False, ends=ends, pays_at_end=False, is_end_paid=True,
            may_lose=True, repeats=True, observations=self.observations,
        )  # fmt: skip
