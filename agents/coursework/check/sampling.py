"""A one-step agent's updates as columns, and what shows before any formula is tried."""

from typing import Any

import numpy as np

from agents.coursework.check.formulas import Sample
from agents.coursework.check.history import History
from agents.coursework.check.verdict import CannotJudge
from envs.arrays import Floats

FEWEST = 12


class Updates:
    def __init__(self, history: History, reward: str = "") -> None:
        """`reward` is a variable of theirs to take for r."""
        self.history, self._reward = history, reward
        kept = [i for span in history.episodes() for i in span if not history.raw[i]["is_idle"]]
        # A call of `step` that never leads to an update is a warm-up, as for exploring starts.
        sites = {history.raw[i]["site"] for i in kept if history.moved[i]}
        is_real, raw = history.recording["is_real"], history.raw
        kept = [i for i in kept if raw[i]["site"] in sites or is_real]
        if not kept:
            raise CannotJudge(f"`{history.name}` does not change as it steps")
        self.indices, steps = np.array(kept), [history.steps[i] for i in kept]
        live = {step.s for step in steps}
        # Setting a terminal row to 0 is no update.
        self.moved = [{k: v for k, v in history.moved[i].items() if k[1] in live} for i in kept]
        pairs = [(step.s, history.column(step)) for step in steps]
        self.strays = [
            [key for key in moved if key[1:] != pair]
            for moved, pair in zip(self.moved, pairs, strict=True)
        ]
        halves = np.array([next(iter(moved), (0,))[0] for moved in self.moved])
        here, there = history.rows[kept, halves], history.next_rows[kept, halves]
        other = history.next_rows[kept, -1 - halves]
        s, a = np.array(pairs).T
        old = here[np.arange(len(kept)), a]
        new = [
            moved.get((half, *pair), (was, was))[1]
            for moved, half, pair, was in zip(self.moved, halves, pairs, old, strict=True)
        ]
        self.entries = (s * history.width + a) * 2 + halves
        self.s_next = np.array([step.s_next for step in steps])
        self.ended = np.array([step.terminated for step in steps])
        self.was_cut = np.array([history.raw[i]["truncated"] for i in kept])
        self.is_probe = np.array([history.raw[i]["is_probe"] for i in kept])
        columns = (old, np.array(new), self._rewards(), here, there, other)
        values = (np.where(np.isnan(column), 0, column) for column in columns)
        self.x = Sample._make([*values, a, np.array([step.a_next for step in steps])])
        # An entry that is not set yet may stand for any default, though 0 is the usual one.
        is_unset = np.isnan(old) | (np.isnan(there + other).any(1) & ~self.ended)
        if (~is_unset & ~self.ended).sum() < 3 * FEWEST:
            is_unset = np.isnan(old)
        is_alone = np.array([not each for each in self.strays])
        is_finite = abs(self.x.new) + abs(self.x.old) + abs(self.x.there).max(1) < 1e9
        self.is_fair = (~is_unset & ~self.is_probe & is_finite) | history.recording["is_real"]
        goes_on = np.array([not step.truncated for step in steps])
        self.is_plain = self.is_fair & is_alone & goes_on & ~self.ended & ~self.was_cut

    def _rewards(self) -> Any:
        """Code may reshape some rewards, such as -1 for a wall. It then learns from those."""
        paid = np.array([self.history.steps[i].r for i in self.indices])
        if self._reward:
            return self.values_of(self._reward)
        if self.history.recording["way"]["listens"]:  # Those were their own already.
            return paid
        for series in self.history.series("r"):
            own = np.where(np.isnan(series[self.indices]), paid, series[self.indices])
            is_same = np.isclose(own, paid)
            if is_same.mean() > 0.3 or len(set(own)) < 5:
                return own
        return paid

    def values_of(self, name: str) -> Floats:
        """A variable of theirs, at each update."""
        return self.history.values_of(name).take(self.indices)

    def is_stale(self) -> bool:
        """Whether single updates land on the right action in a state that it has since left."""
        steps, stale, late, others = self.history.steps, 0, 0, 0
        for i, strays, moved in zip(self.indices, self.strays, self.moved, strict=True):
            if not strays or self.history.raw[i]["is_probe"]:
                continue
            step, (_, s, a) = steps[i], strays[0]
            earlier = {each.s for each in steps[max(i - step.t, 0) : i]}
            late += (s, a) == (steps[i - 1].s, self.history.column(steps[i - 1]))
            is_stale = len(moved) == 1 and a == self.history.column(step) and s in earlier
            stale, others = stale + is_stale, others + (not is_stale)
        return stale >= FEWEST and not others and late < stale

    def loses_first_steps(self) -> bool:
        """Whether each episode's first step alone goes to no entry, or to a wrong one."""
        is_first = np.array([not self.history.steps[i].t for i in self.indices])
        is_lost, counts = self.x.new == self.x.old, self.is_fair & ~self.ended & ~self.was_cut
        firsts, rest = is_lost[counts & is_first], is_lost[counts & ~is_first]
        return len(firsts) > FEWEST and firsts.mean() > 0.7 and rest.mean() < 0.02

    def steps_twice(self) -> bool:
        """Whether two calls of `step` take turns, and only one is ever followed by an update."""
        history = self.history
        learning = {
            step["site"] for step, moved in zip(history.raw, history.moved, strict=True) if moved
        }
        sites = [history.raw[i]["site"] in learning for span in history.episodes() for i in span]
        is_one_world = len({step.get("world") for step in history.raw[:6]}) == 1
        return is_one_world and len(sites) > 10 * FEWEST and bool(np.diff(sites).mean() > 0.95)

    def runs_past_the_end(self) -> bool:
        """Whether steps that are taken from a terminal state change the values of live ones."""
        history, live = self.history, {self.history.steps[i].s for i in self.indices}
        after = (
            moved
            for step, moved in zip(history.raw, history.moved, strict=True)
            if step["is_idle"] and step["s"] not in live
        )
        return sum(any(s in live for _, s, _ in moved) for moved in after) > 3 * FEWEST

    def is_whole(self) -> bool:
        new, r = self.x.new[self.is_fair], self.x.r[self.is_fair]
        return bool(len(set(new)) > 2 and (new == new.round()).all() and (r != r.round()).any())

    def require_one_each(self) -> None:
        if sum(map(bool, self.strays)) > 0.1 * len(self.strays):
            raise CannotJudge(
                "it changes entries other than the one just visited, as traces, planning and "
                "delayed updates do; update (s, a) alone, before the next step"
            )
        if self.is_plain.sum() < FEWEST:
            raise CannotJudge("it makes too few updates to tell; let it run more episodes")

    def require_some(self, ahead: Floats) -> None:
        if not np.nan_to_num(ahead[self.is_plain]).any():
            raise CannotJudge("it only ever looks ahead at 0; learn from each reward as it comes")
