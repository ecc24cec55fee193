"""A Monte Carlo agent's episodes, and what a reading of its rule would make of them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agents.core.transition import NONE, ends_episode
from agents.coursework.check.history import CLOSE, History
from agents.coursework.check.readings import (
    DILUTED,
    FALLING,
    LATEST,
    Pair,
    Reading,
)
from agents.coursework.check.verdict import (
    CannotJudge,
    ReviewedUpdate,
)


class SeenEpisode(NamedTuple):
    last: int  # The index of its last step.
    pairs: list[Pair]
    rewards: tuple[list[float], list[float]]  # As they were paid, and as their code kept them.
    before: dict[Pair, float]  # Their values.
    after: dict[Pair, float]


def _episode(history: History, span: range) -> SeenEpisode:
    pairs = [(history.steps[i].s, history.column(history.steps[i])) for i in span]
    paid = [history.raw[i]["r"] for i in span]
    kept = [history.raw[i].get("kept", r) for i, r in zip(span, paid, strict=True)]
    values = np.nan_to_num([history.rows[i, 0, a] for i, (_, a) in zip(span, pairs, strict=True)])
    before = dict(zip(pairs, values.tolist(), strict=True))
    after = before | {key[1:]: new for key, (_, new) in history.moved[span[-1]].items()}
    return SeenEpisode(span[-1], pairs, (paid, kept), before, after)


class Episodes:
    def __init__(self, history: History) -> None:
        self.history, steps = history, history.steps
        ended = (span for span in history.episodes() if ends_episode(steps[span[-1]]))
        # The very last show how ties are broken, from a start that their code may not expect.
        self.spans = [span for span in ended if steps[span[0]].r or history.recording["is_real"]]
        self.all = [_episode(history, span) for span in self.spans]
        self.own_alpha = next(iter(history.series("alpha")), None)
        self.gammas = list(dict.fromkeys([*history.declared("gamma"), 1.0, *history.fractions()]))
        alphas = dict.fromkeys(history.declared("alpha") + history.fractions())
        self.right_sizes: list[str | float] = ["n", *(each for each in alphas if each < 1)]
        self.right_sizes += ["α"] * (self.own_alpha is not None)
        is_reshaped = any(each.rewards[0] != each.rewards[1] for each in self.all)
        self.whose_rewards = [False, True][: 1 + is_reshaped]

    def updates(self, reading: Reading) -> Iterator[ReviewedUpdate]:
        """What this reading makes of each episode, from their table as it stood before it."""
        history, counts = self.history, Counter[object]()
        for number, (last, pairs, both, before, theirs) in enumerate(self.all, start=1):
            rewards, now, times = both[reading.own_rewards], dict(before), reading.times(pairs)
            returns, final = reading.targets(rewards, pairs), {pairs[t]: t for t in times}
            counts.update(("visits", pair) for pair in pairs)
            for t in times + [pairs.index(pair) for pair in now if pair not in final]:
                pair, old, size = pairs[t], now[pairs[t]], reading.size
                samples = (t in times) * (len(pairs) - t if reading.returns == "partial" else 1)
                counts.update([pair, pair[0], "all"] * samples)
                if size == FALLING:
                    size = (theirs[pair] - old) / (returns[t] - old or np.inf)
                elif size == "α" and self.own_alpha is not None:
                    size = float(self.own_alpha[last])
                elif size in (LATEST, DILUTED):
                    visits = counts["visits", pair]
                    diluted = (old * (visits - pairs.count(pair)) + returns[t]) / visits
                    value = diluted if size == DILUTED else returns[t] / max(counts[pair], 1)
                    size = (value - old) / (returns[t] - old or np.inf)
                elif isinstance(size, str):
                    n = {"n": counts[pair], "(n + 1)": counts[pair] + 1, "1": 1, "episodes": number}
                    n |= {"n(s)": counts[pair[0]], "all updates": counts["all"]}
                    size = samples / max((n | {"visits": counts["visits", pair]})[size], 1)
                size = size if samples else 0.0
                right = now[pair] = old + size * (returns[t] - old)
                new = theirs[pair] if final.get(pair, t) == t else right  # Only the last is seen.
                added = min(1, 4 * abs(size)) * (1 + abs(old) + abs(returns[t]))
                is_wrong = not abs(new - right) <= CLOSE * (added + abs(old) / 10) + 1e-12
                ahead, a = [*returns, 0.0][t + 1], pair[1] if history.width > 1 else NONE
                book = (rewards[t], reading.gamma, ahead, returns[t], size, right, is_wrong)
                yield ReviewedUpdate(last, t, pair[0], a, old, new, *book, *history.places[last])

    def fit(self, reading: Reading) -> bool:
        return not any(update.is_wrong for update in self.updates(reading))

    def lone_updates(self, reading: Reading) -> list[ReviewedUpdate]:
        """Of entries that an episode updates just once, so that the whole change is seen."""
        made = [each for each in self.updates(reading) if each.step_size or reading.size == FALLING]
        times = Counter((each.step, each.s, each.a) for each in made)
        return [each for each in made if times[each.step, each.s, each.a] == 1]

    def require_whole(self) -> None:
        if any(self.history.moved[i] for span in self.spans for i in span[:-1]):
            raise CannotJudge("it changes its table during an episode, which Monte Carlo cannot")
        if len(self.all) < 6:
            raise CannotJudge("it learns from too few episodes to tell; update after each one")
