"""Working out the steps behind a series of updates, where no `step` was there to be watched.

The entry that is updated gives s and a. Whichever variable mostly holds the state that is updated
next is s′, and where it does not, an episode has ended.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from . import tables
from .conventions import meaning_of
from .tables import Key, leaves

Entries = dict[Key, dict[Key, float]]  # By state and action.
MOST_ENTRIES, MOST_STATES, FEWEST_TELLING = 500_000, 2500, 30


class Heard(NamedTuple):
    table: Any
    name: str
    subscripts: list[Any]
    is_action_first: bool
    old: float
    new: float
    r: float
    variables: dict[tuple[int, str], Key]  # By how far out their scope is, and their name.
    line: dict[str, Any]
    paid: Counter[Any]  # By line, how many rewards a call has given since the last update.
    terminated: bool | None  # What the world said of the last step, if it is Gymnasium's.


def _entries(table: Any, key: Key = ()) -> Iterator[tuple[Key, float]]:
    if hasattr(table, "iloc"):
        table = table.to_dict("index")
    if isinstance(table, (Mapping, list, np.ndarray)):
        for part, inner in table.items() if isinstance(table, Mapping) else enumerate(table):
            yield from _entries(inner, key + leaves(part))
    elif isinstance(table, Real):
        yield key, tables.number(table)


def _split(key: Key, like: Heard, agent: str) -> tuple[Key, Key]:
    """Into the state and the action."""
    if agent == "td0":
        return key, ()
    if like.is_action_first and like.subscripts[1:]:
        size = len(leaves(like.subscripts[0]))
        return key[size:], key[:size]
    size = len(leaves(like.subscripts[-1])) if like.subscripts[1:] else 1
    return key[:-size], key[-size:]


def _next_states(heard: list[Heard], states: list[Key]) -> list[Key] | None:
    """Part by part, since a row and a column may each have a variable."""
    columns, going = [], [i for i, is_done in enumerate(_said_done(heard)[:-1]) if not is_done]
    for part in range(len(states[0])):
        turns = [i for i in going if states[i][part] != states[i + 1][part]]
        foretold = Counter(
            (name, place)
            for i in turns
            for name, value in heard[i].variables.items()
            for place, leaf in enumerate(value)
            if leaf == states[i + 1][part]
        )
        if not turns:
            columns.append([state[part] for state in states])
        elif max(foretold.values(), default=0) >= len(turns) / 2:
            (name, place), _ = foretold.most_common(1)[0]
            columns.append([dict(enumerate(e.variables.get(name, ()))).get(place) for e in heard])
        else:
            return None
    return list(zip(*columns))  # noqa: B905  Their Python may be 3.9.


def _said_done(heard: list[Heard]) -> list[bool]:
    """A flag that is nearly always up means the opposite of its name, and is not heeded."""
    flags = (
        next((v for (_, name), v in each.variables.items() if meaning_of(name) == "terminated"), ())
        for each in heard
    )
    said = [flag == (True,) for flag in flags]
    return said if sum(said) < 0.9 * len(said) else [False] * len(said)


def _loses_last_steps(heard: list[Heard], steps: list[dict[str, Any]]) -> bool:
    """Whether the line that pays each step is run once more between two episodes' updates."""
    line, _ = Counter(line for each in heard for line in each.paid).most_common(1)[0]
    firsts = [i for i, step in enumerate(steps) if i and not step["t"]]
    within = [each.paid[line] == 1 for each, step in zip(heard, steps) if step["t"]]  # noqa: B905
    longest = max(step["t"] for step in steps)  # A time limit may rightly go without an update.
    early = [i for i in firsts if steps[i - 1]["t"] < longest]
    lost = [steps[i - 1]["s_next"] for i in early if heard[i].paid[line] == 2]
    is_usual = len(early) > 9 and len(lost) > 0.8 * len(early) and sum(within) > 0.9 * len(within)
    return is_usual and (heard[0].terminated is not None or _are_beside_an_end(lost, steps))


def _are_beside_an_end(lost: list[int], steps: list[dict[str, Any]]) -> bool:
    """Whether steps are lost from the same few states. A cut at random may come anywhere."""
    known, later = set(lost[::2]), lost[1::2]
    is_foretold = sum(s in known for s in later) > 0.8 * len(later)
    return is_foretold and sum(step["s_next"] in known for step in steps) < len(steps) / 2


def _log(
    table: Any, heard: list[Heard], pairs: list[tuple[Key, Key]], agent: str
) -> tuple[Entries, list[tuple[int, Key, dict[Key, float]]]] | None:
    """The table at first, and each row as it changed. None if anything else changed it too."""
    first: Entries = {}
    for key, value in islice(_entries(table), MOST_ENTRIES):
        s, a = _split(key, heard[0], agent)
        first.setdefault(s, {})[a] = value
    changes = []
    for i in reversed(range(len(heard))):
        (s, a), each = pairs[i], heard[i]
        if each.table is table:
            if first.get(s, {}).get(a) != each.new:
                return None
            changes.append((i + 1, s, dict(first[s])))
            first[s][a] = each.old
    return first, changes[::-1]


def _new_episodes(heard: list[Heard], breaks: set[int]) -> set[int]:
    """A time limit may cut in just where the next episode starts. Only their counter shows that."""
    found = []
    for name in heard[0].variables:
        values = (each.variables.get(name, ()) for each in heard)
        counts = [value[0] if value and type(value[0]) is int else math.nan for value in values]
        rises = {i for i in range(len(heard) - 1) if counts[i] != counts[i + 1]}
        is_counter = all(counts[i + 1] == counts[i] + 1 for i in rises)
        if is_counter and breaks and breaks <= rises and len(rises) < len(heard) / 2:
            found.append(rises)
    return min(found, key=len, default=breaks)


def _steps(heard: list[Heard], states: list[Key], ahead: list[Key]) -> Iterator[dict[str, Any]]:
    live, t = set(states), 0
    breaks = _new_episodes(heard, {i for i, s in enumerate(states[1:]) if s != ahead[i]})
    for i, (each, is_done) in enumerate(zip(heard, _said_done(heard))):  # noqa: B905
        is_over = is_done or i in breaks or i == len(heard) - 1
        step = dict.fromkeys(("truncated", "is_probe", "is_idle", "forced", "site"), False)
        seems_ended = is_done or (is_over and ahead[i] not in live)
        ended = seems_ended if each.terminated is None else each.terminated and is_over
        yield step | {"r": each.r, "terminated": ended, "t": t, "drawn": [], "by": {0: each.line}}
        t = 0 if is_over else t + 1


def _telling(heard: list[Heard], states: list[Key], ahead: list[Key]) -> int:
    """How many updates look ahead at a state that has been learned about. Only those show γ."""
    learned, count = set[Key](), 0
    for i, each in enumerate(heard):
        count += ahead[i] in learned
        learned.update([states[i]] * (each.new != each.old))
    return count


def _shown(key: Key) -> str:
    return str(key[0] if len(key) == 1 else key or "any")  # Prediction keeps no action.


def pieced_together(heard: list[Heard], agent: str, to_judge: bool) -> dict[str, Any]:
    """The parts of a recording that a watched world would have given. Empty if in any doubt."""
    busiest = [table for table, _ in Counter(id(each.table) for each in heard).most_common(4)]
    groups = combinations(busiest, 2 if agent == "double-q" else 1)
    found = (_of_these([e for e in heard if id(e.table) in g], agent, to_judge) for g in groups)
    # The updates of another algorithm's table seldom lead from one to the next.
    return max(found, key=lambda each: sum(s["t"] > 0 for s in each.get("steps", ())), default={})


def _of_these(heard: list[Heard], agent: str, to_judge: bool) -> dict[str, Any]:
    pairs = [_split(leaves(each.subscripts), heard[0], agent) for each in heard]
    states = [s for s, _ in pairs]
    if len({len(s) for s in states}) != 1 or not (ahead := _next_states(heard, states)):
        return {}
    named = {id(each.table): each for each in heard}.values()
    logs = [log for each in named if (log := _log(each.table, heard, pairs, agent))]
    steps = list(_steps(heard, states, ahead))
    is_thin = _telling(heard, states, ahead) < FEWEST_TELLING
    if len(logs) < len(named) or (to_judge and is_thin):
        return {}
    numbers = {s: number for number, s in enumerate(dict.fromkeys(states + ahead))}
    moves = list(dict.fromkeys(a for s in states for a in logs[0][0].get(s, ())))
    for step, (s, a), s_next in zip(steps, pairs, ahead):  # noqa: B905
        if a not in moves:
            return {}
        step.update(s=numbers[s], a=moves.index(a), s_next=numbers[s_next])
    found: list[dict[str, Any]] = []
    for each, (first, changes) in zip(named, logs):  # noqa: B905
        rows = [(0, s, first.get(s, {})) for s in numbers] + changes
        sent = [(i, numbers[s], [row.get(a, tables.UNSET) for a in moves]) for i, s, row in rows]
        found.append({"name": each.name, "number": len(found) + 1, "log": sent, "zeroed": False})
    own = [s[0] for s in numbers if len(s) == 1 and type(s[0]) is int and 0 <= s[0] < MOST_STATES]
    n_states = max(own) + 1 if len(own) == len(numbers) else 0
    return {
        "steps": steps, "tables": found, "n_actions": len(moves), "n_states": n_states,
        "states": own if n_states else list(map(_shown, numbers)),
        "actions": list(map(_shown, moves)),
        "source": None, "old_api": False, "is_handed": False,
        "sure_end": heard[0].terminated is not None,
        "makes_its_own": True, "is_own": True,
        "loses_last_steps": any(each.paid for each in heard) and _loses_last_steps(heard, steps),
    }  # fmt: skip
