"""The ways, right and wrong, in which Monte Carlo code turns an episode into updates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Pair = tuple[int, int]
# Each way of doing a part, with the mistake that it is, if any, and how it is written.
RETURNS = {
    "ahead": ("", "r + γ·G, from the end"),
    "forward": ("forward-return", "r + γ·G, from the start"),
    "so far": ("forward-return", "G + γᵗ·r, from the start"),
    "whole, forward": ("forward-return", "r + γ·G over the whole episode, from the start"),
    "rest": ("forward-return", "r + γ·G, from this step on, so that the first counts least"),
    "rest, discounted": ("forward-return", "γ·(r + G), from this step on"),
    "state's": ("visit-by-state", "the return from the first visit to s, whatever the action"),
    "reward": ("wrong-formula", "r"),
    "last": ("wrong-formula", "the episode's last reward"),
    "last, discounted": ("wrong-formula", "the episode's last reward, discounted"),
    "whole": ("wrong-formula", "the whole episode's return"),
    "from 0": ("wrong-formula", "Σ γᵗ·r, with t counted from the episode's start"),
    "all discounted": ("wrong-formula", "γ·(r + G), from the end"),
    "each discounted": ("wrong-formula", "G + γ·r, from the end"),
    "but the last": ("skipped-last-update", "r + γ·G, from the step before the last"),
    "counted only": ("wrong-formula", "r + γ·G, leaving out the steps of repeat visits"),
    "partial": ("wrong-formula", "each partial sum of the return, as if it were a return"),
}
ENDS_ONLY = ("last", "last, discounted", "whole")  # These can be right where only the end pays.
VISITS = {"first": "", "every": "", "every, oldest first": ""}
VISITS |= {"last": "last-visit", "state's first": "visit-by-state"}
# Values that are worked out afresh: from the latest return, as when `=` stands for `+=`; and from a
# sum of first visits over a count of them all.
LATEST, DILUTED = "G/n", "Σ G/visits"
COUNTS = {
    "n": "",
    "(n + 1)": "mean-off-by-one",
    "1": "wrong-count",
    "n(s)": "wrong-count",
    "episodes": "wrong-count",
    "visits": "wrong-count",
    "all updates": "wrong-count",
    LATEST: "wrong-count",
    DILUTED: "wrong-count",
}
FALLING = "falling"  # A step size that is whatever their numbers imply.


class Reading(NamedTuple):
    returns: str | tuple[float, ...]  # Or a weight for each reward that follows.
    visits: str
    size: str | float  # A count to divide by, a constant α, "α" for their variable, or FALLING.
    gamma: float
    own_rewards: bool = False

    @property
    def _return(self) -> tuple[str, str]:
        if isinstance(self.returns, str):
            return RETURNS[self.returns]
        terms = (f"{round(w, 4):g}·r{n}" for w, n in zip(self.returns, "₁₂₃₄", strict=False))
        return "wrong-formula", " + ".join([*terms, "…"])

    def kinds(self) -> list[str]:
        found = self._return[0], VISITS[self.visits], COUNTS.get(str(self.size), "")
        return list(dict.fromkeys(filter(None, found)))

    def formula(self, entry: str) -> str:
        error = f"(G - {entry})"
        step = f"{error}/{self.size}" if self.size in COUNTS else f"α·{error}"
        value = self.size if self.size in (LATEST, DILUTED) else f"{entry} + {step}"
        return f"{entry} ← {value}, at {self.visits} visit; G = {self._return[1]}"

    def times(self, pairs: Sequence[Pair]) -> list[int]:
        """The steps of an episode that are learned from, in the order that they are."""
        how, pairs = self.visits, pairs[: -1 if self.returns == "but the last" else None]
        keys: list[object] = [pair[0] if how == "state's first" else pair for pair in pairs]
        times = range(len(keys)) if "oldest" in how else reversed(range(len(keys)))
        if "every" in how:
            return list(times)
        return [t for t in times if keys[t] not in (keys[t + 1 :] if how == "last" else keys[:t])]

    def targets(self, rewards: Sequence[float], pairs: Sequence[Pair]) -> list[float]:
        """G, for each step."""
        how, gamma, count = self.returns, self.gamma, len(rewards)
        if not isinstance(how, str):
            return [sum(map(float.__mul__, how, rewards[t:])) for t in range(count)]
        if how in ("ahead", "state's", "all discounted", "counted only") or "forward" in how:
            return self._by_recursion(how, rewards, pairs)
        if how == "but the last":
            return [*self._by_recursion("ahead", rewards[:-1], pairs), 0.0]
        powers = gamma ** np.arange(count)
        shrunk = powers * rewards
        sums = {
            "so far": shrunk.cumsum,
            "from 0": lambda: shrunk[::-1].cumsum()[::-1],
            "each discounted": lambda: gamma * np.cumsum(rewards[::-1])[::-1],
            "rest": lambda: (powers * rewards[::-1]).cumsum()[::-1],
            "rest, discounted": lambda: gamma * (powers * rewards[::-1]).cumsum()[::-1],
            "reward": lambda: rewards,
            "last": lambda: [rewards[-1]] * count,
            "last, discounted": lambda: powers[::-1] * rewards[-1],
            "whole": lambda: [shrunk.sum()] * count,
            "partial": lambda: [
                (powers[: count - t] * rewards[t:]).cumsum().mean() for t in range(count)
            ],
        }
        return list(map(float, sums[how]()))  # type: ignore[operator]

    def _by_recursion(
        self, how: str, rewards: Sequence[float], pairs: Sequence[Pair]
    ) -> list[float]:
        times = range(len(rewards))
        counted = self.times(pairs) if how == "counted only" else times
        found, g, gamma = [0.0] * len(rewards), 0.0, self.gamma
        for t in times if "forward" in how else reversed(times):
            if t in counted:
                g = gamma * (rewards[t] + g) if how == "all discounted" else rewards[t] + gamma * g
            found[t] = g
        if how == "state's":
            states = [s for s, _ in pairs]
            return [found[states.index(s)] for s in states]
        return [g] * len(found) if how == "whole, forward" else found
