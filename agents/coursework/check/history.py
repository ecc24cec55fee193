"""One table's part in a recording: its values around each step, and the numbers beside its line."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.core.transition import NONE, Transition
from agents.coursework.check.probe.conventions import meaning_of
from agents.coursework.check.verdict import Place
from envs.arrays import Floats

CLOSE = 2e-5  # Of the numbers that go into an update. It leaves room for float32.


def is_near(one: Any, other: Any) -> bool:
    return bool(abs(one - other) < 1e-4)


class History:
    def __init__(self, recording: dict[str, Any], tables: Sequence[dict[str, Any]], width: int):
        """Of one table, or of Double Q-learning's two. The last step is left out: nothing shows
        what came of it."""
        self.recording, self.width = recording, width
        self.name = " and ".join(sorted(table["name"] for table in tables))
        # Whether it is no table of theirs, but the mean of the returns that they keep.
        self.is_mean = any(table.get("is_mean") for table in tables)
        self.is_zeroed = any(table["zeroed"] for table in tables)  # Some rows, and not others.
        self.raw: list[dict[str, Any]] = recording["steps"][:-1]
        self.steps = [self._transition(i) for i in range(len(self.raw))]
        shape = (len(tables), len(recording["states"]), width)
        self.initial = np.full(shape, np.nan)
        self.changes: list[list[tuple[int, int, Floats]]] = [[] for _ in range(len(self.raw) + 2)]
        for half, table in enumerate(tables):
            for i, s, row in table["log"]:
                if len(row) == width:
                    self.changes[i].append((half, s, np.array(row)))
        keys = [*(str(table["number"]) for table in tables), "0"]
        lines: list[dict[str, Any]] = [
            next((step["by"][k] for k in keys if k in step["by"]), {}) for step in self.raw
        ]
        self.numbers: list[dict[str, float]] = [line.get("numbers", {}) for line in lines]
        self.variables = sorted({name for numbers in self.numbers[:60] for name in numbers})
        known = [recording["places"].get(f"{by.get('file')}:{by.get('line')}") for by in lines]
        places = [Place(**each) if each else None for each in known]
        usual = Counter(filter(None, places)).most_common(1)
        self.place = usual[0][0] if usual else Place("")
        self.places = [place or self.place for place in places]
        self._replay()

    def _transition(self, i: int) -> Transition:
        step, later = self.recording["steps"][i : i + 2]
        goes_on, ended = bool(later["t"]), step["terminated"]
        a_next = later["a"] if goes_on and not ended else NONE
        move = (step["s"], step["a"], step["r"], step["s_next"], a_next)
        return Transition(*move, ended, not (ended or goes_on), step["t"], i + 1)

    def _replay(self) -> None:
        """`rows[i]` and `next_rows[i]` are at s and s′ before step i was learned from, by half;
        `moved[i]` has the old and new value of each (half, s, a) that then changed."""
        now = self.initial.copy()
        rows, next_rows = [], []
        self.moved: list[dict[tuple[int, int, int], tuple[float, float]]] = []
        met = {step.s for step in self.steps[:1]}
        for i, step in enumerate([*self.steps, None]):
            moved = {}
            for half, s, row in self.changes[i]:
                old = now[half, s]
                if np.isnan(old).all() and (i == 0 or s not in met):
                    self.initial[half, s] = row
                else:
                    for a in np.flatnonzero(np.nan_to_num(old) != np.nan_to_num(row)).tolist():
                        moved[half, s, a] = (float(old[a]), float(row[a]))
                now[half, s] = row
            self.moved += [moved] * bool(i)
            if step:
                met.add(step.s)
                rows.append(now[:, step.s].copy())
                next_rows.append(now[:, step.s_next].copy())
        self.rows, self.next_rows = np.array(rows), np.array(next_rows)

    def column(self, step: Transition) -> int:
        return step.a if self.width > 1 else 0

    def episodes(self) -> list[range]:
        """Those that it learned from. The others are for evaluation."""
        starts = [i for i, step in enumerate(self.steps) if not step.t or not i]
        spans = map(range, starts, [*starts[1:], len(self.steps)])
        return [span for span in spans if any(map(self._learned, span))]

    def _learned(self, i: int) -> bool:
        """With real rewards, a right update often changes nothing."""
        if self.moved[i] or not self.recording["is_real"]:
            return bool(self.moved[i])
        step = self.steps[i]
        old = np.nan_to_num(self.rows[i, 0, self.column(step)])
        return (step.terminated or step.truncated) and bool(step.r == old)

    def named(self, meaning: str) -> list[str]:
        """Their variables whose names have this meaning."""
        names = (name for name in self.variables if name not in ("y", "self.y"))
        return [name for name in names if meaning_of(name.removeprefix("self.")) == meaning]

    def series(self, meaning: str) -> list[Floats]:
        """Each of those by step, with NaN where it is unseen."""
        return list(map(self.values_of, self.named(meaning)))

    def values_of(self, name: str) -> Floats:
        return np.array([numbers.get(name, np.nan) for numbers in self.numbers])

    def declared(self, meaning: str) -> list[float]:
        """What we set it to, and what their variables of that name hold at first."""
        own = [float(each[~np.isnan(each)][0]) for each in self.series(meaning)]
        given = self.recording["given"].get(meaning)
        return list(dict.fromkeys([given] * (given is not None) + own))

    def fractions(self) -> list[float]:
        """The constants between 0 and 1 that their update could be using."""
        seen = [numbers for numbers in self.numbers if numbers] or [{}]
        same = [value for name, value in seen[0].items() if seen[len(seen) // 2].get(name) == value]
        return list(dict.fromkeys(value for value in same if 0 < value <= 1))[:12]

    def looks_like_values(self) -> bool:
        if self.is_mean:
            return True
        names = [name.rpartition(".")[2] for name in self.name.split(" and ")]
        others = r"(?i)sum|return|count|total|visit|trace|elig|polic|prob|reward|^(pi|n|c|e)(_|$)"
        news = [new - np.nan_to_num(old) for each in self.moved for old, new in each.values()]
        return not any(re.search(others, name) for name in names) and not set(news) <= {1.0}
