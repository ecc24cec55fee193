"""The environment that their code is handed. It records each step.

For a check it has their world's spaces and a few of its states, but goes among them at random and
pays random rewards: every value is then soon met again, and none can hide at 0.
"""

from __future__ import annotations

import random
import re
import sys
import time
from collections import defaultdict
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, ClassVar

import numpy as np

from . import source
from .blank import Blank, asked, in_their_order, members_named
from .conventions import CannotRun, meaning_of
from .imports import gym_module
from .observer import Observer
from .real_world import RealWorld, Survey, plain

gym = gym_module()
MEAN_REWARDS = (-7, 3, -2, 2, -1)  # By live state. Losses make even a greedy agent try each action.
# In the last steps, episodes end in a live state, to show whether `terminated` is heeded. In the
# very last they start in a state kept spare, and pay nothing, to show how ties are broken.
LAST_STEPS, TIED_STEPS = 80, 40
POSITION = "player|dealer|pos(?!sib)|^state$|current|loc|^agent$"
# What their own world says or does by these names goes by its real moves, and not by ours.
OUT_OF_STEP = (
    f"{POSITION}|done|over$|terminal$|terminated|finish|get_state$|obs(erve)?$|^set_|start$"
)


class Recorder(gym.Env):  # type: ignore[name-defined,misc]
    options: ClassVar[dict[str, Any]] = {}
    made: ClassVar[list[Recorder]] = []
    surveys: ClassVar[dict[str, Survey]] = {}
    rng = random.Random()

    def __init__(self, it: Any = None, name: str | None = None, made_with: str = "") -> None:
        """`it` is the world to stand in for. Those that are made alike are surveyed once."""
        it = Blank() if it is None else it
        self._blank = it if isinstance(it, Blank) else None
        self._real = None if self._blank else RealWorld(it, self.options)
        self._world = self._real or it
        self._name, self._t = name, 0
        self._is_gym = isinstance(it, (Blank, gym.Env))
        self._is_real = bool(self._real) and self.options["real"] and not self.options["bins"]
        self._is_over = False
        self.cuts, self.forced, self.is_handed = self.options["cuts"], False, False
        self._met: list[Any] = []  # In this episode.
        self._is_reset = False  # Ever, by them.
        blank = self._blank or Blank()
        self.nS, self.moves, self._survey = len(blank.states), blank.moves, blank.survey
        if real := self._real:
            if not self._is_gym:
                real.try_its_moves()
            self.nS, self.moves, self.spec = real.n_states, real.moves, getattr(it, "spec", None)
            self.cuts &= bool(getattr(self.spec, "max_episode_steps", None))
            with suppress(Exception):
                real.reset(seed=self.options["seed"])
            if not self.options["listens"]:
                self._survey = self._surveyed(real, f"{type(it)} {self.spec} {made_with}")
            self.made.append(self)
        self.is_endless = bool(real and real.width == 2)  # It gives s′ and r, and no done.
        self._live = self._survey.live[: len(MEAN_REWARDS)]
        self.nA, self.first = len(self.moves), self._live[0]
        self.ends = self._survey.ends or [self.first if self.is_endless else self.nS - 1]
        self._spare = [] if self.is_endless else self._survey.live[len(MEAN_REWARDS) :][:1]
        self._state = real.reset() if real and self._is_real else self._live[0]
        spaces = {"observation_space": self.nS or 1, "action_space": self.nA}
        for name, n in spaces.items():
            setattr(self, name, getattr(it, name) if hasattr(it, name) else gym.spaces.Discrete(n))
        with suppress(AttributeError):
            self.action_space.seed(self.rng.randrange(2**31))

    def _surveyed(self, real: RealWorld, key: str) -> Survey:
        if key not in self.surveys:
            with Observer.current.paused():
                self.surveys[key] = real.survey(self.rng, len(MEAN_REWARDS))
        real.observations |= self.surveys[key].observations
        return self.surveys[key]

    def blank_tables(self, width: int) -> list[Any]:
        """With no width, of state values."""
        rows = defaultdict(lambda: np.zeros(width) if width else 0.0)  # type: ignore[var-annotated]
        shape = (self._blank.shape if self._blank else (self.nS,)) + (width,) * bool(width)
        return [np.zeros(shape)] * bool(self.nS) + [rows]

    def policies(self) -> list[Any]:
        """Some to predict for, whether they index it or call it: an action, chances, or both."""
        answers = (self.moves[0], np.full(self.nA, 1 / self.nA), (self.moves[0], 1.0))
        Policy.shape = self.nS, self.nA
        return [Policy(partial(copy, answer)) for answer in answers]

    def _holds_the_state(self, name: str) -> bool:
        if name == "s" or not self._real:
            return name in ("s", "state")
        value = getattr(self._real.inner, name, None)
        is_named = bool(re.search(POSITION, name))
        return is_named and isinstance(value, (int, tuple)) and value == self._real.state

    def __setattr__(self, name: str, value: Any) -> None:
        if not source.is_theirs(sys._getframe(1).f_code.co_filename):
            super().__setattr__(name, value)
            return
        if self._holds_the_state(name):  # As exploring starts do.
            self._state = plain(value)
            if self._real:
                self._real.state = self._state
        else:
            super().__setattr__(name, value)
            if not re.search("max|spec|render|n[SA]$|^isd$", name):
                Observer.current.facts["doubt"] = (
                    f"it sets `env.{name}`; let `reset` pick the start"
                )
        if self._real:
            with suppress(AttributeError):
                setattr(self._real.inner, name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_real":
            raise AttributeError(name)
        if self._holds_the_state(name):
            return asked(self._state) if self._blank else self.observation()
        if self._real and self._real.gives_the_state(name):
            return self.observation
        if self._real and name in self._real.methods:
            return self.step if name == self._real.methods.step else self.reset
        if self._real and hasattr(self._real.inner, name):
            is_set_up = name.startswith("set_") and not Observer.current.steps
            if re.search(OUT_OF_STEP, name) and not (self._is_real or is_set_up):
                Observer.current.facts["doubt"] = (
                    f"it uses `env.{name}`; go by what `reset` and `step` return"
                )
            found = getattr(self._real.inner, name)
            is_by_state = callable(found) and re.search("actions|moves", name)
            if is_by_state or re.search("legal|valid|possible|allowed|mask", name):
                Observer.current.facts["asks_for_actions"] = True
            return found
        usual = {"env": self, "seed": lambda *_, **__: None, "_max_episode_steps": 100}
        if name in usual:
            return usual[name]
        blank, states = self._blank, list(range(self.nS))
        found = blank.answer(name, self) if blank else members_named(name, states, self.moves)
        if found is None:
            raise AttributeError(f"the checking world has no {name!r}")
        return found

    def _is_within(self, last: int) -> bool:
        watch = Observer.current
        return not self.options["real"] and len(watch.steps) >= watch.budget - last

    def _info(self) -> dict[str, Any]:
        return {"prob": 1.0, "action_mask": np.ones(self.nA, np.int8)}

    def _width(self, caller: tuple[str, int] | None) -> int:
        if caller and self._real and not self._is_gym:
            return self._real.width
        if caller and self._blank and len(source.names_at(*caller)) in (2, 3):
            return 3
        return source.step_width(*caller) if caller else 5

    def reset(self, *given: Any, **named: Any) -> Any:
        real, caller = self._real, source.caller_in(sys._getframe(1))
        starts = [named[key] for key in named if re.search("start|state", key)]
        picked = starts if real else [*given, *starts]  # A real one's first may be a seed.
        if real and not self._is_gym and (given or named.keys() - {"seed"}):  # They pick the start.
            self._state = real.reset(*given, **named)
        elif real and (self._is_real or RealWorld.depth):
            self._state = real.reset()
        elif picked and plain(picked[0]) in (self._blank.states if self._blank else range(self.nS)):
            self._state = plain(picked[0])
        elif "isd" in vars(self):  # The old Gym's chances of each start, which they have set.
            self._state = self.rng.choices(range(self.nS), self.isd)[0]
        else:
            self._state = self.rng.choice(self._live[: 1 if self._survey.has_one_start else None])
        self._is_reset = True
        is_tied = self._spare and self._is_within(TIED_STEPS) and not RealWorld.depth
        self._start(self._spare[0] if is_tied else self._state)
        if caller and caller[1] not in source.outline(caller[0]).pairs:
            if self._blank and len(source.names_at(*caller)) == 3:
                return self._state, 0.0, False
            is_bare = not real.gives_info if real and not self._is_gym else self._width(caller) < 5
            if is_bare or self.options["is_bare"]:
                return self.observation()
        return self.observation(), self._info()

    def _start(self, state: Any) -> None:
        self._state, self._t, self._is_over, self._met = state, 0, False, []

    def observation(self) -> Any:
        return self._world.observation(self._state)

    def step(self, *given: Any, **named: Any) -> Any:
        frame = sys._getframe(1)
        caller = source.caller_in(frame)
        a, width = self._number_of(self._action_in(*given, **named)), self._width(caller)
        if width == 2 and caller and caller[1] not in source.counted_lines(caller[0]):
            raise CannotRun("its world's step does not say when an episode is done")
        s, watch = self._state, Observer.current
        time.sleep = lambda seconds: None  # From here on, pauses are only for show.
        # A world that another of theirs wraps is a part of that one.
        is_aside = RealWorld.depth > 0 or watch.passes_over(self, frame)
        if self._real and (self._is_real or RealWorld.depth):
            self._state, r, ended, cut, info = self._real.step(a)
        else:
            (self._state, r, ended, cut), info = self._made_up(is_aside, width), self._info()
        if not is_aside:
            with watch.paused():  # Python is slower at everything while it traces.
                self._record(s, width, a=a, r=r, terminated=ended, truncated=cut)
        self._t, self._is_over, s_next = self._t + 1, ended, self.observation()
        names = source.names_at(*caller) if self._blank and caller else []
        if list(map(meaning_of, names)) == ["r"]:  # It asks the world for the rest.
            return r
        if len(names) in (2, 3):
            return in_their_order(names, {"s_next": s_next, "r": r, "terminated": ended})
        return (s_next, r, *([ended, cut] if width == 5 else [ended or cut]), info)[:width]

    def _action_in(self, *given: Any, **named: Any) -> Any:
        """Some worlds are told the state too, as in `step(s, a)`, and go on from there."""
        first, *rest = (
            *given,
            *(named[k] for k in sorted(named, key=lambda k: meaning_of(k) != "s")),
        )
        if not rest or (self._real and not self._real.methods.is_told):
            if self._blank and self._is_over and not self._is_reset:
                self._start(self.first)
            return first
        if self._is_over or plain(first) != self._state:
            self._start(plain(first))
        if self._real:
            self._real.state = self._state
        return rest[0]

    def _number_of(self, action: Any) -> int:
        move = plain(np.squeeze(action) if np.size(action) == 1 else action)
        is_named = not Observer.current.steps and not set(self.moves) & set(range(self.nA))
        if is_named and move in range(self.nA):  # Their code goes by the actions' numbers.
            self.moves[:] = range(self.nA)
        if move not in self.moves:
            raise CannotRun(f"there is no action {move!r}")
        return self.moves.index(move)

    def _made_up(self, is_aside: bool, width: int) -> tuple[Any, float, bool, bool]:
        """s′, r, `terminated` and `truncated`."""
        s, is_last = self._state, self._is_within(LAST_STEPS)
        if is_aside or (is_last and s in self._spare) or (s in self.ends and s not in self._live):
            return self.ends[0], 0.0, True, False
        self._met.append(s)
        # Where their world cannot meet a state twice, code may count on that.
        ahead = [each for each in self._live if self._survey.repeats or each not in self._met]
        ended = self._is_over or self._t >= 14 or not ahead or self.rng.random() < 0.15
        ended &= not self.is_endless
        cut = self.cuts and width == 5 and not ended and self.rng.random() < 0.04
        s_next = self.rng.choice((self._live if is_last else self.ends) if ended else ahead)
        mean = MEAN_REWARDS[self._live.index(s)] if s in self._live else 0
        places = 0 if self.options["pays_whole"] else 2
        return s_next, round(mean + self.rng.uniform(-4, 4), places) or 10**-places, ended, cut

    def _record(self, s: Any, width: int, **step: Any) -> None:
        watch, survey, is_lifted = Observer.current, self._survey, self.options["lifts"]
        watch.enter(self.moves, self.nS)
        watch.facts.update(
            n_states=self.nS if isinstance(s, int) else 0, n_actions=self.nA, source=self._name,
            old_api=width == 4 and self._is_gym, is_real=self._is_real, is_own=bool(self._real),
            sure_end=survey.is_end_sure and (bool(self._real) or self.is_handed or is_lifted),
            pays_at_end=survey.pays_at_end, is_end_paid=survey.is_end_paid, repeats=survey.repeats,
            may_lose=survey.may_lose, is_handed=self.is_handed,
            makes_its_own=self.options["makes_its_own"],
        )  # fmt: skip
        step.update(t=self._t, is_probe=self._is_within(LAST_STEPS), is_idle=self._is_over)
        also = [] if self._is_real else self._live + self.ends
        watch.step(s, self._state, also, forced=self.forced, world=id(self), **step)

    _reset, _step = reset, step  # The oldest Gym's names, which courses' own worlds keep.

    def render(self, *_: Any, **__: Any) -> str:
        return ""


class Policy(defaultdict):  # type: ignore[type-arg]
    shape: ClassVar[tuple[int, int]]

    def __call__(self, state: Any, *_: Any) -> Any:
        return self[state]
