"""The worlds to hand to a function or a class of theirs, the likeliest first."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from . import making, source
from .arguments import Caller
from .blank import Blank, Lenient
from .parameters import parameters_of
from .world import Recorder

World = Callable[[], Any]


def worlds_for(target: Any, scope: dict[str, Any], made: list[Recorder]) -> list[World]:
    """`made` are those that their file has made."""
    takes = parameters_of(target)
    if Recorder.options["listens"]:
        return _as_they_are(scope) if "env" in takes else [Recorder]
    if Recorder.options["lifts"]:
        return [lambda: Recorder(Lenient(_moves_for(target), Recorder.options["form"]))]
    if Recorder.options["bins"]:
        usual = (partial(making.make, name) for name in ("CartPole-v1", "MountainCar-v0"))
        return [*[lambda: made[0]] * bool(made), *usual]
    kinds = [each for each in scope.values() if making.is_a_world(each)]
    own: list[World] = [lambda: made[0]] * bool(made)
    own = own or [partial(_stood_in_for, each) for each in reversed(kinds[-2:])]
    moves = _moves_for(target)
    others: list[World] = [
        lambda: Recorder(Blank(moves)),
        lambda: Recorder(Blank(range(6 if len(moves) == 4 else 4))),  # Taxi's are often written in.
        lambda: Recorder(Blank(moves, is_grid=True)),
        partial(making.make, "FrozenLake-v1"),  # For code that reads a map.
    ]
    is_cards = Recorder.options["plays_cards"]
    others.insert(0 if is_cards else len(others), partial(making.make, "Blackjack-v1"))
    is_first = "env" in takes or (kinds and not {"states", "actions"} & set(takes))
    return own + others if is_first else others + own


def _moves_for(target: Any) -> list[Any]:
    usual = getattr(parameters_of(target).get("actions"), "default", None)
    written = source.actions_in(source.file_of(target))
    return list(range(usual) if type(usual) is int else written or range(4))


def _built(cls: type) -> Any:
    return Caller(Recorder(), "", {}, {})(cls)


def _stood_in_for(cls: type) -> Recorder:
    return Recorder(_built(cls))


def _as_they_are(scope: dict[str, Any]) -> list[World]:
    """Their own, whatever its methods are called: one that the file has made, or a new one."""

    def is_one(cls: Any) -> bool:
        is_theirs = isinstance(cls, type) and source.is_their_class(cls)
        return is_theirs and bool(re.search("(?i)env|world|grid|maze|game|mdp", cls.__name__))

    made: list[World] = [partial(scope.get, n) for n, each in scope.items() if is_one(type(each))]
    new: list[World] = [partial(_built, each) for each in scope.values() if is_one(each)]
    return made[:1] + new[:2]
