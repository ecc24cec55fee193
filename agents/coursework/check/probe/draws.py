"""Noting the range from which their code draws a whole number, in case it is the next action."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .observer import Observer
from .source import is_theirs


def _noting(draw: Callable[..., Any], ends_within: bool) -> Callable[..., Any]:
    def noted(*given: Any, **named: Any) -> Any:
        drawn, frame = draw(*given, **named), sys._getframe(1)
        ends = [*given[:2], *(named[key] for key in ("low", "high") if key in named)]
        if np.ndim(drawn) == 0 and is_theirs(frame.f_code.co_filename):
            low, high = map(int, [0, *ends][-2:])
            Observer.current.drawn.append([int(drawn), low, high + ends_within, frame.f_lineno])
        return drawn

    return noted


def note_draws() -> None:
    vars(np.random)["randint"] = _noting(np.random.randint, False)
    vars(random).update(randint=_noting(random.randint, True))
    vars(random).update(randrange=_noting(random.randrange, False))
