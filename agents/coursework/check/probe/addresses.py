"""Tables that cannot be looked up by state, read at the addresses where their own lines store.

Their code may number its states, make text of them, or copy its table as it goes. The entry for
(s, a) is then whichever is stored into just when (s, a) has been met.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import source, tables
from .tables import Key, leaves

Pair = tuple[int, int]
Log = list[tuple[int, int, list[float]]]  # After how many steps, which state, and its row.
SUMS, COUNTS = r"(?i)sum|total|return|^(self\.)?[SG]$", r"(?i)count|visit|num|(^|[._])N"
NO_VALUES = r"(?i)polic|prob|trace|hist|stat(s|istic)|score|^(self\.)?pi$"
MOST_ADDRESSED = 12


class Change(NamedTuple):
    step: int
    key: Key
    old: float
    new: float


class Addressed:
    def __init__(self, name: str, number: int, it: Any) -> None:
        self.name, self.number, self.it = name, number, it
        self.is_of_lists = False
        self.is_plain = True  # While it stays one object, and has (s, a) at [s, a].
        self.changes: list[Change] = []
        self._addresses: dict[Key, list[Any]] = {}
        self._indexed: Any = None
        self._pending: dict[Key, float] = {}  # The old values of what this step has stored into.

    def storing(self, it: Any, indexed: Any, address: list[Any], appends: bool) -> None:
        self.is_plain &= tables.identity(it) == tables.identity(self.it)
        self.it, self.is_of_lists = it, self.is_of_lists or appends
        if (key := leaves(address, math.inf)) not in self._pending:
            self._indexed, self._addresses[key] = indexed, address
            self._pending[key] = tables.value_at(indexed, address, self.is_of_lists)

    def settle(self, step: int) -> None:
        for key, old in self._pending.items():
            new = tables.value_at(self._indexed, self._addresses[key], self.is_of_lists)
            self.changes += [Change(step, key, old, new)] * (not math.isnan(new))
        self._pending = {}

    def keys_of(self, occasions: list[int], pairs: list[Pair], plain: list[Key]) -> dict[Pair, Key]:
        """By step, `occasions` numbers its episode or itself, and `plain` is its own s and a."""
        met, stored = defaultdict(set), defaultdict(set)
        for change in self.changes:
            stored[occasions[change.step]].add(change.key)
        times = Counter(key for keys in stored.values() for key in keys)
        for occasion, pair in zip(occasions, pairs):  # noqa: B905  Their Python may be 3.9.
            met[pair].update([occasion] * (occasion in stored))
        found, plainly = {}, dict(zip(pairs, plain))  # noqa: B905
        for pair, own in met.items():
            always = set.intersection(*(stored[each] for each in own)) if own else set()
            fits = [key for key in always if times[key] == len(own)]
            if len(fits) == 1:
                found[pair] = fits[0]
            elif plainly[pair] in times:
                found[pair] = plainly[pair]
        keys, early = set(found.values()), self.changes[:200]
        is_clear = len(keys) == len(found) and sum(e.key in keys for e in early) > len(early) / 2
        return found if is_clear else {}

    def log(self, keys: dict[Pair, Key], moves: list[Any], starts: list[int]) -> Log:
        """`starts` has, by step, where its episode starts."""
        pairs = {key: pair for pair, key in keys.items()}
        one_action = dict(keys.keys())  # By state. Any will do to find its row.
        rows = {s: self._never_stored(keys[s, a], a, moves) for s, a in one_action.items()}
        changes = [each for each in self.changes if each.key in pairs]
        for change in reversed(changes):
            s, a = pairs[change.key]
            rows[s][a] = change.old
        log = [(0, s, list(row)) for s, row in rows.items()]
        for change in changes:
            s, a = pairs[change.key]
            if rows[s][a] != change.old and not math.isnan(rows[s][a]):  # It has started afresh.
                return [each for each in log if each[0] <= starts[change.step]]
            rows[s][a] = change.new
            log.append((change.step + 1, s, list(rows[s])))
        return log

    def _never_stored(self, key: Key, a: int, moves: list[Any]) -> list[float]:
        """The row as it is now, if the address ends in the action."""
        *start, last = self._addresses[key]
        *rest, action = last if isinstance(last, tuple) and last else [last]
        names = next((n for n in (moves, range(len(moves))) if leaves(n[a]) == leaves(action)), ())
        ends = [(*rest, name) if isinstance(last, tuple) else name for name in names]
        row = [tables.value_at(self._indexed, [*start, end], self.is_of_lists) for end in ends]
        return row or [tables.UNSET] * len(moves)


class Addresses:
    """All such tables of one recording."""

    def __init__(self, agent: str) -> None:
        self._agent, self._tables = agent, list[Addressed]()

    def of(self, name: str, it: Any) -> Addressed | None:
        identity = tables.identity(it)
        alike = [each for each in self._tables if tables.identity(each.it) == identity]
        if self._agent != "double-q":  # There one name stands for either table.
            alike += [each for each in self._tables if each.name == name]
        if not alike and len(self._tables) < MOST_ADDRESSED:
            alike = [Addressed(name, -1 - len(self._tables), it)]
            self._tables += alike
        return alike[0] if alike else None

    def settle(self, step: int) -> None:
        for table in self._tables:
            table.settle(step)

    def logs(
        self, steps: list[dict[str, Any]], states: list[Any], moves: list[Any]
    ) -> Iterator[tuple[Addressed, Log]]:
        starts = [i - step["t"] for i, step in enumerate(steps)]
        occasions = starts if self._agent.startswith("mc") else list(range(len(steps)))
        widths = {"td0": [[None]], "mc-prediction": [[None], moves]}.get(self._agent, [moves])
        for table in (each for each in self._tables if each.changes):
            for columns in widths:
                pairs = [(step["s"], step["a"] if columns is moves else 0) for step in steps]
                plain = [leaves([states[s], columns[a]], math.inf) for s, a in pairs]
                if keys := table.keys_of(occasions, pairs, plain):
                    table.is_plain &= set(keys.values()) <= set(plain)
                    yield table, table.log(keys, columns, starts)
                    break


def holds_no_values(name: str) -> bool:
    """Whether it is surely not Q or V."""
    others = (SUMS, COUNTS, NO_VALUES, "(?i)reward|episode")
    return any(re.search(pattern, name) for pattern in others)


def means_of(
    logs: list[tuple[Addressed, Log]], files: set[str], values: set[str]
) -> Iterator[tuple[Addressed, Log]]:
    """For code that keeps its returns, or their sum and count, and divides only at the very end.
    We do not see it do so, but its source must. `values` names the tables that may be Q or V."""
    names = {table.name for table, _ in logs}
    pairs = {pair for file in files for pair in source.quotients(file) if {*pair} <= names}
    if values - {name for pair in pairs for name in pair}:
        return
    divisors = " ".join(map(source.divisors, files))
    rows = {table.name: {(i, s): row for i, s, row in log} for table, log in logs}
    counts = [name for name in rows if re.search(COUNTS, name) and name.split(".")[-1] in divisors]
    for table, log in logs:
        sums, own = rows[table.name], [count for total, count in pairs if total == table.name]
        is_a_sum = re.search(SUMS, table.name) and not re.search(COUNTS, table.name)
        if table.is_of_lists:
            yield from [(table, log)] * ("len" in divisors and "reward" not in table.name.lower())
            continue
        found = (rows[name] for name in own + counts * bool(is_a_sum))
        if counted := next((each for each in found if each.keys() == sums.keys()), None):
            yield table, [(*at, list(map(_ratio, sums[at], counted[at]))) for at in sums]


def _ratio(total: float, count: float) -> float:
    return total / count if count > 0 else tables.UNSET
