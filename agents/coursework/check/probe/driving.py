"""Calling their function, or driving their class, where their file does not do so itself."""

from __future__ import annotations

import inspect
import re
from typing import Any

from .arguments import Caller, parameters_of
from .conventions import LEARNERS, likely_meaning, meaning_of, rule_named
from .making import is_a_world
from .observer import Observer
from .teaching import Teacher, acts_and_learns, is_taught, memory_of

ONE_EPISODE = 20  # In steps, at most, in the checking world.


def methods_of(cls: type, agent: str) -> list[str]:
    """Those that may learn, the likeliest first."""
    methods = dict(inspect.getmembers(cls, inspect.isfunction))
    names = [
        name
        for name, method in methods.items()
        if re.search(LEARNERS, name)
        or rule_named(name)
        or "step" in method.__code__.co_names
        or is_taught(method)
    ]
    names = [name for name in names if name[0] != "_" and rule_named(name) in (agent, None)]

    def rank(name: str) -> tuple[bool, ...]:
        is_whole = bool(re.fullmatch("train|learn|fit|run", name)) and not is_taught(methods[name])
        is_aside = bool(re.search("(?i)play|test|^eval|demo|generate", name))
        is_entry = name in ("update_Q", "agent_step") or acts_and_learns(methods[name])
        first = not is_entry, not rule_named(name), not is_whole
        return *first, not is_taught(methods[name]), is_aside, not re.search(LEARNERS, name)

    return sorted(names, key=rank)[:5]


def may_train(target: Any, agent: str) -> bool:
    if isinstance(target, type):
        return bool(methods_of(target, agent)) and not is_a_world(target)
    takes = parameters_of(target)
    meant = {likely_meaning(each.name) for each in takes.values()}
    is_handed = bool(meant & {"transition"} or {"table", "r"} <= set(takes) or "env" in takes)
    return is_handed or bool({"reset", "step"} & set(target.__code__.co_names))


def drive(call: Caller, target: Any, method: str) -> None:
    model, learn = None, target
    if isinstance(target, type):
        model = _built(call, target)
        learn = getattr(model, method)
    is_filled = model and call.agent.startswith("mc") and memory_of(model, learn)
    if is_taught(learn) or is_filled or method == "update_Q":
        Teacher(call, model, learn).teach()
    steps, before = Observer.current.steps, -1
    # What runs just one episode is called again and again.
    while before < len(steps) <= before + 1 + ONE_EPISODE:
        before = len(steps)
        call(learn, () if model else ("env",))


def _built(call: Caller, cls: type) -> Any:
    takes = parameters_of(cls)
    model = call(cls, () if {"actions", "env"} & set(takes) else ("states", "actions"))
    Observer.current.roots["self"] = model
    for name, value in list(vars(model).items()):
        meaning = meaning_of(name)
        if meaning in ("alpha", "gamma") and meaning not in takes and value == 1:
            setattr(model, name, call.settings.get(meaning, value))
    if hasattr(model, "agent_init"):
        config = call.value_for("config", "config", model.agent_init)
        call(model.agent_init, ("config",), config=config)
    return model
