"""Calling their function, or driving their class, where their file does not do so itself."""

from __future__ import annotations

import inspect
import math
import re
from typing import Any

from . import source
from .arguments import Caller
from .conventions import LEARNERS, RESETS, is_for_values, likely_meaning, meaning_of, rule_named
from .lifting import takes_its_own_steps
from .making import is_a_world
from .observer import Observer
from .parameters import parameters_of
from .teaching import Teacher, acts_and_learns, is_taught, memory_of
from .world import Recorder

ONE_EPISODE = 20  # In steps, at most, in the checking world.


def methods_of(cls: type, agent: str) -> list[str]:
    """Those that may learn, the likeliest first."""
    methods = dict(inspect.getmembers(cls, inspect.isfunction))
    names = [
        name
        for name, method in methods.items()
        if re.search(LEARNERS, name)
        or rule_named(name)
        or {"step", "episode"} & set(method.__code__.co_names)
        or is_taught(method)
    ]
    names = [
        name
        for name in names
        if not re.match("_(?!_call)", name) and rule_named(name) in (agent, None)
    ]
    if Recorder.options["listens"]:  # Then it must run its own loop.
        names = [name for name in names if not is_taught(methods[name])]

    def rank(name: str) -> tuple[bool, ...]:
        is_whole = bool(re.fullmatch("train|learn|fit|run", name)) and not is_taught(methods[name])
        is_aside = bool(re.search("(?i)play|test|^eval|demo|generate", name))
        takes = parameters_of(methods[name])
        is_entry = name in ("update_Q", "agent_step") or acts_and_learns(methods[name])
        is_a_sum = "r" in takes and any(re.match(r"(?i)\?(old_?|next_?)?q", each) for each in takes)
        first = (
            not takes_its_own_steps(methods[name]),
            is_a_sum,
            not is_entry,
            not rule_named(name),
            not is_whole,
        )
        return *first, not is_taught(methods[name]), is_aside, not re.search(LEARNERS, name)

    return sorted(names, key=rank)[:5]


def may_train(target: Any, agent: str) -> bool:
    if isinstance(target, type):
        return bool(methods_of(target, agent)) and not is_a_world(target)
    takes = parameters_of(target)
    if Recorder.options["listens"]:
        return rule_named(target.__name__) == agent and not is_taught(target)
    meant = {likely_meaning(each.name) for each in takes.values()}
    is_handed = bool(meant & {"transition"} or {"table", "r"} <= set(takes) or "env" in takes)
    return is_handed or any(
        re.search(f"{RESETS}|^(step|episode)$", each) for each in target.__code__.co_names
    )


def drive(call: Caller, target: Any, method: str) -> None:
    model, learn = None, target
    if isinstance(target, type):
        model = _built(call, target)
        learn = getattr(model, method)
        _set_up(call, model, learn)
    is_filled = model and call.agent.startswith("mc") and memory_of(model, learn)
    if is_taught(learn) or is_filled or method == "update_Q":
        Teacher(call, model, learn).teach()
    observer, before = Observer.current, -1
    longest = math.inf if Recorder.options["listens"] else ONE_EPISODE + 1
    # What runs just one episode is called again and again.
    while before < observer.count() <= before + longest:
        before = observer.count()
        call(learn, () if model or _starts_with_a_switch(learn) else ("env",))


def _starts_with_a_switch(function: Any) -> bool:
    """As in `train(algo)`. Any other first parameter of no known meaning is for the world."""
    first = [each.name for each in parameters_of(function).values()][:1]
    return any(source.is_a_switch(source.file_of(function), name) for name in first)


def _set_up(call: Caller, model: Any, learn: Any) -> None:
    """Its table may be made by a method that its caller is to call first."""
    lacking = {name for name in learn.__code__.co_names if not hasattr(model, name)}
    for name, method in inspect.getmembers(model, inspect.ismethod):
        is_for_it = any(is_for_values(each) for each in lacking & set(method.__code__.co_names))
        if is_for_it and re.match("(?i)init|set_?up|build|create|make|reset", name):
            call(method)
            return


def _built(call: Caller, cls: type) -> Any:
    takes = parameters_of(cls)
    has_no_sizes = {"actions", "env", "table"} & set(takes)
    model = call(cls, () if has_no_sizes else ("states", "actions"))
    Observer.current.roots["self"] = model
    for name, value in list(vars(model).items()):
        meaning = meaning_of(name)
        if meaning in ("alpha", "gamma") and meaning not in takes and value == 1:
            setattr(model, name, call.settings.get(meaning, value))
    if hasattr(model, "agent_init"):
        config = call.value_for("config", "config", model.agent_init)
        call(model.agent_init, ("config",), config=config)
    return model
