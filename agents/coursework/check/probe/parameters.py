"""What the parameters of a function of theirs mean."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from .conventions import likely_meaning, meaning_of

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@cache
def _listed(target: Callable[..., Any]) -> list[inspect.Parameter]:
    """A class that passes *args or **kwargs on also takes what the class above it does."""
    own = list(inspect.signature(target).parameters.values())
    named = [each for each in own if each.kind not in _VARIADIC]
    if len(named) == len(own) or not isinstance(target, type) or not target.__mro__[2:]:
        return named
    taken = {each.name for each in named}
    inherited = [each for each in _listed(target.__mro__[1]) if each.name not in taken]
    if any(each.kind is each.VAR_KEYWORD for each in own):
        return named + [each.replace(kind=each.KEYWORD_ONLY) for each in inherited]
    return named + inherited


def _meanings(names: list[str]) -> list[str | None]:
    """Of two states, as in `(state, old_state)` or `(state1, state2)`, one is the next."""
    meant = list(map(meaning_of, names))
    for kind in "sa":
        if len(both := [place for place, each in enumerate(meant) if each == kind]) == 2:
            is_reversed = re.search("(?i)old|prev|last", names[both[1]])
            meant[both[0 if is_reversed else 1]] = f"{kind}_next"
    return meant


def parameters_of(
    target: Callable[..., Any], leading: Sequence[str] = ()
) -> dict[str, inspect.Parameter]:
    """By meaning. `leading` says what the first ones mean, unless their names say otherwise."""
    found: dict[str, inspect.Parameter] = {}
    meant = _meanings([each.name for each in _listed(target)])
    for place, parameter in enumerate(_listed(target)):
        by_place, meaning = leading[place] if place < len(leading) else None, meant[place]
        if by_place in meant:  # Another is named for it.
            by_place = None
        if by_place in ("s", "a") and meaning in (None, f"{by_place}_next"):
            meaning = by_place  # Nothing comes before it, so it is not the next one.
        meaning = meaning or (None if likely_meaning(parameter.name) else by_place)
        found[meaning if meaning and meaning not in found else f"?{parameter.name}"] = parameter
    return found


def is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty
