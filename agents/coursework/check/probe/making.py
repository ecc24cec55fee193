"""However their code comes by a world, it gets a recorder that stands in for it."""

from __future__ import annotations

import builtins
import inspect
import re
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from . import imports
from .blank import Blank
from .real_world import methods_of_world
from .source import is_their_class, is_theirs
from .world import Recorder, gym

# Courses hand out their own copies of these, which are seldom handed in with the homework.
LOOKALIKES = {
    "blackjack": "Blackjack",
    "cliff": "CliffWalking",
    "frozen": "FrozenLake",
    "taxi": "Taxi",
}
SHOWING = ("RecordVideo", "Monitor", "HumanRendering", "RenderCollection")
_real_make = gym.make


def make(id: str, *_: Any, **named: Any) -> Recorder:
    """Any version of a world will do, since Gymnasium retires the ones that tutorials name."""
    if named.pop("new_step_api", False):  # Gym 0.25: five values a step, but a bare first state.
        Recorder.options["is_bare"] = True
    named.pop("render_mode", None)
    known = [each for each in gym.envs.registry if each.split("-v")[0] == id.split("-v")[0]]
    if not known:
        return _stand_in(id)
    id = id if id in known else max(known)
    if isinstance(entry := gym.spec(id).entry_point, str):  # They may have registered it.
        gym.spec(id).entry_point = re.sub(r"^gym\.", f"{gym.__name__}.", entry)
    try:
        made = _real_make(id, **named)
    except (TypeError, ValueError, LookupError):  # An option that has gone, or that we guessed.
        made = _real_make(id)
    if "seed" in inspect.signature(made.unwrapped.reset).parameters:
        return Recorder(made, id)
    return Recorder(made.unwrapped, id)  # Written for the old Gym, which the wrappers would refuse.


def _stand_in(id: str) -> Recorder:
    """For a world that nobody has registered. Its class may have been imported all the same."""
    for cls in filter(is_their_class, gym.Env.__subclasses__()):
        with suppress(Exception):
            real = object.__new__(cls)
            cls.__init__(real)
            return Recorder(real)
    if alike := next((name for word, name in LOOKALIKES.items() if word in id.lower()), None):
        return make(alike, **{"map_name": "8x8"} if "8x8" in id else {})
    return Recorder(Blank(is_grid=Recorder.options["is_grid"]))


def _new(cls: Any, *given: Any, **named: Any) -> Any:
    real = object.__new__(cls)
    if issubclass(cls, (gym.Wrapper, Recorder)) or not is_theirs(
        sys._getframe(1).f_code.co_filename
    ):
        return real
    cls.__init__(real, *given, **named)
    stand_in = partial(Recorder, real, made_with=repr((given, named)))
    if isinstance(real, gym.Env):
        return stand_in()
    with suppress(Exception):  # It only looked like a world. Python will now initialise it afresh.
        return stand_in()
    return real


def is_a_world(cls: Any) -> bool:
    """Of their own, with or without Gym behind it."""
    if not (isinstance(cls, type) and is_their_class(cls) and methods_of_world(cls)):
        return False
    # An agent may pass calls on to its world.
    return not any(
        re.search("(?i)learn|^train|sarsa|^update_?(q|value)", name) for name in dir(cls)
    )


def intercept(options: dict[str, Any]) -> None:
    Recorder.options.update(options)
    Recorder.rng.seed(options["seed"])
    build = builtins.__build_class__

    def build_class(*given: Any, **named: Any) -> Any:
        cls = build(*given, **named)
        if is_a_world(cls):
            cls.__new__ = staticmethod(_new)
        return cls

    if not (options["listens"] or options["lifts"]):
        builtins.__build_class__, gym.Env.__new__ = build_class, staticmethod(_new)
    gym.make = gym.envs.make = make
    imports.Anything.make_world = make
    vars(gym.wrappers).update(dict.fromkeys(SHOWING, lambda env, *_, **__: env))
