"""Finding arguments for a function of theirs, by what its parameters mean or else by trial."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from . import source
from .blank import SIDE, Whatever
from .conventions import SETTINGS, counts, likely_meaning, meaning_of, rule_named
from .imports import Anything
from .observer import Observer
from .parameters import is_required, parameters_of
from .world import Policy, Recorder

USUAL: dict[str, list[Any]] = {name: [value] for name, value in SETTINGS.items()}
USUAL.update(first_epsilon=[0.35], final_epsilon=[0.35], epsilon_decay=[0.99, 300], seed=[0])
USUAL.update(no=[False], yes=[True], episodes=[1000], steps=[2000], max_steps=[100], episode=[3])
USUAL.update(env_name=["FrozenLake-v1"], shape=[(SIDE, SIDE)], side=[SIDE, 12])
NEEDED = ("legal", "states", "actions")  # Even where they default to None.
BLIND = [100, 0.3, None, False, (SIDE, SIDE)]
MOST_TRIALS = 8


class Caller:
    """Calls their code. Where several arguments might do, `picks` says which, by name."""

    def __init__(
        self, world: Any, agent: str, settings: Mapping[str, float], picks: Mapping[str, int]
    ) -> None:
        self.world, self.agent, self.settings, self.picks = world, agent, settings, picks
        self.env = world if isinstance(world, Recorder) else Recorder()  # For sizes and tables.
        self.env.is_handed = True
        self.guessed: list[str] = []  # The names that say nothing of what they take.
        self.options: dict[str, list[Any]] = {}  # Kept, so that each call gets the same table.

    def others(self) -> Iterator[dict[str, int]]:
        """The picks to try next: all moved on together, and then each alone."""
        picked = {name: self.picks.get(name, 0) for name in self.options}
        moves = {name: n + 1 for name, n in picked.items() if n + 1 < len(self.options[name])}
        yield {**self.picks, **moves}
        yield from ({**self.picks, name: n} for name, n in moves.items())

    def other_guesses(self) -> list[dict[str, int]]:
        now = dict.fromkeys(self.guessed, 0) | dict(self.picks)
        most = max((len(self.options[name]) for name in self.guessed), default=0)
        others = (now | dict.fromkeys(self.guessed, pick) for pick in range(min(most, len(BLIND))))
        return [each for each in others if each != now]

    def __call__(self, target: Any, leading: Sequence[str] = (), **given: Any) -> Any:
        takes = parameters_of(target, leading)
        Observer.current.facts["given"].update(
            {k: v for k, v in self.settings.items() if k in takes}
        )
        given = {"env": self.world, "episodes": 1000, "steps": 2000, **self.settings, **given}
        positional, keywords = [], {}
        for meaning, parameter in takes.items():
            # An ε that starts high is part of a schedule, or is their word for the greedy chance.
            is_high = isinstance(parameter.default, (int, float)) and parameter.default >= 0.5
            is_schedule = meaning == "epsilon" and (
                is_high or source.attributes_used(source.file_of(target), parameter.name)
            )
            if meaning in given and not is_schedule:
                value = given[meaning]
            elif is_required(parameter) or (meaning in NEEDED and parameter.default is None):
                value = self.value_for(parameter.name, meaning, target, parameter.annotation)
            else:
                value = self._in_place_of_default(parameter, meaning, target)
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[parameter.name] = value
            else:
                positional.append(value)
        return target(*positional, **keywords)

    def _in_place_of_default(self, parameter: inspect.Parameter, meaning: str, target: Any) -> Any:
        """Their default, unless it picks another algorithm, or is a None that has failed."""
        name, usual = parameter.name, parameter.default
        if isinstance(usual, str) and rule_named(usual) != self.agent:
            words = self._words(name, target)
            return next((each for each in words if rule_named(each) == self.agent), usual)
        if meaning in ("policy", "table") and usual is None:
            self.options.setdefault(name, [None, *self._ours(name, meaning, target)])
            return self.value_for(name, meaning, target)
        return usual

    def _words(self, name: str, target: Any) -> list[str]:
        file = source.file_of(target)
        words = source.values_compared(file, name, str)
        if any(map(rule_named, words)):  # The one that is wanted may be the `else`.
            others = source.words_in(file)
            words += [each for each in others if rule_named(each) == self.agent] or [self.agent]
        return sorted(
            words, key=lambda word: (rule_named(word) != self.agent, "greedy" not in word)
        )

    def value_for(self, name: str, meaning: str, target: Any, kind: Any = None) -> Any:
        if name not in self.options:
            meaning = (likely_meaning(name) or "") if meaning[0] == "?" else meaning
            known = [*self._theirs(name, target, kind), *self._ours(name, meaning, target)]
            self.options[name] = known or self._blind(name, target)
            if not (known or Recorder.options["lifts"]):
                self.guessed.append(name)
                Observer.current.facts["guessed"] = name
        value = self.options[name][min(self.picks.get(name, 0), len(self.options[name]) - 1)]
        Observer.current.roots[name] = value
        if isinstance(value, Policy):
            Observer.current.facts["acts_for_it"] = True
        return value

    def _blind(self, name: str, target: Any) -> list[Any]:
        file = source.file_of(target)
        if source.is_a_switch(file, name):  # No guess may throw it.
            Observer.current.facts["doubt"] = f"it is not known what {name!r} is; give it a default"
        if Recorder.options["lifts"]:
            return [Whatever(self.env), *BLIND[2:4]]
        if source.attributes_used(file, name):
            return [_Config(self, target), Anything()]
        return [*BLIND, _Config(self, target)]

    def _theirs(self, name: str, target: Any, kind: Any) -> list[Any]:
        """What their own file suggests: a class, words that it compares with, or a function."""
        scope = getattr(source.code_of(target), "__globals__", {})
        kind = scope.get(kind) if isinstance(kind, str) else kind
        if isinstance(kind, type) and source.is_their_class(kind) and meaning_of(name) != "env":
            with suppress(Exception):
                return [self([*kind.__subclasses__(), kind][0])]  # A base may be abstract.
        if likely_meaning(name) in (None, "policy", *SETTINGS):
            wanted = source.attributes_used(source.file_of(target), name)
            kinds = [e for e in scope.values() if isinstance(e, type) and e is not target]
            for cls in filter(source.is_their_class, kinds):
                if wanted & {*vars(cls)}:  # It has the methods that they call.
                    with suppress(Exception):
                        return [self(cls)]
        alike = [
            value
            for key, value in scope.items()
            if inspect.isfunction(value)
            and len(name) > 4
            and name in key
            and (len(parameters_of(value)) < 3 or key.endswith(f"_{name}"))
        ]
        plain = [
            value
            for key, value in scope.items()
            if key.lower() == name.lower() and isinstance(value, (int, float, str, tuple))
        ]
        is_known = likely_meaning(name) not in (None, "policy", "start", "goal", "shape", "side")
        return [] if is_known else [*self._words(name, target)[:2], *alike[:2], *plain]

    def _ours(self, name: str, meaning: str, target: Any) -> list[Any]:
        env = self.env
        if meaning in ("states", "actions"):
            space = env.observation_space if meaning == "states" else env.action_space
            n = env.nS if meaning == "states" else env.nA
            if "space" in name.lower() and not counts(name):
                return [space, n, list(range(n))]
            return [n, list(range(n)), space] if counts(name) else [list(range(n)), n, space]
        is_v = self.agent in ("td0", "mc-prediction")
        makers: dict[str, Callable[[], list[Any]]] = {
            "env": lambda: [self.world],
            "transition": lambda: [env.step],
            "terminals": lambda: [env.ends],
            "start": lambda: [env.first],
            "s": lambda: [env.first, env.nS, (SIDE, SIDE)],
            "a": lambda: [env.nA],
            "goal": lambda: env.ends[:1],
            "legal": lambda: [lambda state: list(env.moves)],
            "table": lambda: env.blank_tables(env.nA),
            "values": lambda: env.blank_tables(0 if is_v else env.nA),
            "policy": lambda: env.policies(),
            "rng": lambda: [np.random.default_rng()],
            "config": lambda: [_Config(self, target)],
        }
        return makers[meaning]() if meaning in makers else USUAL.get(meaning, [])


class _Config(dict):  # type: ignore[type-arg]
    """Settings in one object or dict, under whichever names they ask for."""

    def __init__(self, caller: Caller, target: Any) -> None:
        vars(self).update(_caller=caller, _target=target)

    def __missing__(self, name: str) -> Any:
        if (meaning := meaning_of(name)) in self._caller.settings:
            Observer.current.facts["given"][meaning] = self._caller.settings[meaning]
        return self._caller.value_for(name, "?", self._target)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not source.is_theirs(sys._getframe(1).f_code.co_filename):
            raise AttributeError(name)
        return self[name]

    def __bool__(self) -> bool:
        return True

    def get(self, name: str, default: Any = None) -> Any:
        is_needed = re.match(
            "alpha|gamma|epsilon$|states|actions|policy", likely_meaning(name) or ""
        )
        return self[name] if is_needed or (default is None and likely_meaning(name)) else default
