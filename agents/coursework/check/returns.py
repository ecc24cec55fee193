"""Judging a Monte Carlo agent, which updates when an episode is over."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from agents.core.transition import NONE, ends_episode
from agents.coursework.check import settings
from agents.coursework.check.fitting import never_rises
from agents.coursework.check.history import CLOSE, History, is_near
from agents.coursework.check.readings import (
    COUNTS,
    ENDS_ONLY,
    FALLING,
    LATEST,
    RETURNS,
    VISITS,
    Pair,
    Reading,
)
from agents.coursework.check.verdict import (
    CannotJudge,
    Case,
    Fault,
    ReviewedUpdate,
    Verdict,
    fault,
    or_undiscounted,
)
from envs.arrays import Floats

ONLY_THE_END = "It takes the last reward for the return, which holds while no other step pays."
MOVES_AWAY = (
    "Some values move away from their returns, or past them, whatever the step size. Work through "
    "the case by hand."
)
CREDITS_NEXT = (
    "Each return goes to the state that its step led to. Keep the state that the step was taken "
    "from."
)
LEFT_OUT = (
    "Some entries are not updated at all in an episode that visits them. Pass over step t only if "
    "its entry occurs before t in that same episode."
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


class MonteCarloJudge:
    def __init__(self, history: History, like: Verdict | None = None) -> None:
        self.history, self.like, steps = history, like, history.steps
        ended = (span for span in history.episodes() if ends_episode(steps[span[-1]]))
        # The very last show how ties are broken, from a start that their code may not expect.
        self.spans = [span for span in ended if steps[span[0]].r or history.recording["is_real"]]
        self.episodes = [_episode(history, span) for span in self.spans]
        self.own_alpha = next(iter(history.series("alpha")), None)
        self.gammas = list(dict.fromkeys([*history.declared("gamma"), 1.0, *history.fractions()]))
        alphas = dict.fromkeys(history.declared("alpha") + history.fractions())
        self.right_sizes: list[str | float] = ["n", *(each for each in alphas if each < 1)]
        self.right_sizes += ["α"] * (self.own_alpha is not None)
        is_reshaped = any(each.rewards[0] != each.rewards[1] for each in self.episodes)
        self.whose_rewards = [False, True][: 1 + is_reshaped]

    def updates(self, reading: Reading) -> Iterator[ReviewedUpdate]:
        """What this reading makes of each episode, from their table as it stood before it."""
        history, counts = self.history, Counter[object]()
        for number, (last, pairs, both, before, theirs) in enumerate(self.episodes, start=1):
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
                elif size == LATEST:
                    size = (returns[t] / max(counts[pair], 1) - old) / (returns[t] - old or np.inf)
                elif isinstance(size, str):
                    n = {"n": counts[pair], "(n + 1)": counts[pair] + 1, "1": 1, "episodes": number}
                    n |= {"n(s)": counts[pair[0]], "all updates": counts["all"]}
                    size = samples / max((n | {"visits": counts["visits", pair]})[size], 1)
                size = size if samples else 0.0
                right = now[pair] = old + size * (returns[t] - old)
                new = theirs[pair] if final.get(pair, t) == t else right  # Only the last is seen.
                is_wrong = not abs(new - right) <= CLOSE * (1 + abs(old) + abs(returns[t]))
                ahead, a = [*returns, 0.0][t + 1], pair[1] if history.width > 1 else NONE
                book = (rewards[t], reading.gamma, ahead, returns[t], size, right, is_wrong)
                yield ReviewedUpdate(last, t, pair[0], a, old, new, *book, *history.places[last])

    def _fits(self, reading: Reading) -> bool:
        return not any(update.is_wrong for update in self.updates(reading))

    def _lone_updates(self, reading: Reading) -> list[ReviewedUpdate]:
        """Of entries that an episode updates just once, so that the whole change is seen."""
        made = [each for each in self.updates(reading) if each.step_size or reading.size == FALLING]
        times = Counter((each.step, each.s, each.a) for each in made)
        return [each for each in made if times[each.step, each.s, each.a] == 1]

    def _listed(self) -> Reading | None:
        sizes = [*self.right_sizes, *(count for count in COUNTS if count != "n")]
        parts = product(RETURNS, VISITS, sizes, self.gammas, self.whose_rewards)
        readings = sorted(map(Reading._make, parts), key=lambda reading: len(reading.kinds()))
        most = 0 if self.like else 2
        gamma = self.like.gamma if self.like else None
        able = (
            each for each in readings if len(each.kinds()) <= most and gamma in (None, each.gamma)
        )
        return next(filter(self._fits, able), None)

    def _with_falling_steps(self) -> Reading | None:
        """Random rewards would scatter the step sizes that a wrong return implies."""
        # Every-visit goes last, since its repeat visits cannot be held to anything.
        ways = ("first", "last", "every")
        for visits, gamma, own in product(ways, self.gammas, self.whose_rewards):
            reading = Reading("ahead", visits, FALLING, gamma, own)
            made = self._lone_updates(reading)
            if any(each.new == each.old or each.target == each.old for each in made):
                continue
            sizes = np.array([each.step_size for each in made])
            doubts = np.array([CLOSE * (1 + abs(u.old)) / abs(u.target - u.old) for u in made])
            entries = np.array([each.s * self.history.width + each.a for each in made])
            if never_rises(sizes, doubts, entries) and self._fits(reading):
                return reading
        return None

    def _with_fitted_weights(self) -> Reading | None:
        """Whatever weight their G gives to each of the rewards that follow."""
        longest = max(len(each.pairs) for each in self.episodes)
        rewards = {each.last: each.rewards[1] + [0.0] * longest for each in self.episodes}
        for visits, size in product(("first", "every"), self.right_sizes):
            reading = Reading("ahead", visits, size, self.gammas[0], True)
            made = self._lone_updates(reading)
            following = np.array([rewards[u.step][u.t : u.t + longest] for u in made])
            implied = np.array([u.old + (u.new - u.old) / u.step_size for u in made])
            if len(made) < 2 * longest + 10 or longest < 4 or not np.isfinite(implied).all():
                continue
            weights = np.linalg.lstsq(following, implied, rcond=None)[0]
            if np.allclose(following @ weights, implied, atol=2e-3):
                ratio = round(float(weights[1] / (weights[0] or np.inf)), 5)
                if (
                    not np.allclose(weights[:4], weights[0] * ratio ** np.arange(4), atol=1e-3)
                    or not ratio
                ):
                    return reading._replace(returns=tuple(weights.tolist()))
                if not is_near(weights[0], 1):
                    raise CannotJudge("it seems to scale its rewards; leave them as they come")
                return reading._replace(gamma=ratio)
        return None

    def _implied_sizes(self, gamma: float) -> tuple[Floats, Floats]:
        """The step size that each update implies: at an episode's last step, and before it."""
        made = self._lone_updates(Reading("ahead", "every", FALLING, gamma, True))
        made = [each for each in made if not self.history.raw[each.step]["is_probe"]]
        is_last = np.array([self.history.steps[each.step].t == each.t for each in made], bool)
        sizes = np.array([each.step_size for each in made])
        return sizes[is_last], sizes[~is_last]

    def _credits_next_states(self) -> bool:
        """Right code may keep the terminal state, but it then has the first state too."""
        told = []
        for span in self.spans:
            steps = [self.history.steps[i] for i in span]
            reached, moved = (
                {e.s_next for e in steps},
                {s for _, s, _ in self.history.moved[span[-1]]},
            )
            told += [moved == reached] * (steps[0].s not in reached)
        return len(told) > 12 and sum(told) > 0.9 * len(told)

    def _first_updates(self) -> Iterator[tuple[SeenEpisode, int]]:
        """Each entry's very first, by its episode and step, if that episode meets it just once."""
        learned: set[Pair] = set()
        for each in self.episodes:
            moved = {pair for pair in each.pairs if each.before[pair] != each.after[pair]}
            firsts = (pair for pair in moved - learned if each.pairs.count(pair) == 1)
            yield from ((each, each.pairs.index(pair)) for pair in firsts)
            learned |= moved

    def _fault_of_first_returns(self) -> Fault | None:
        """A first update shows G, whatever is wrong with the visits or the mean."""
        firsts = [
            (e, t, e.before[e.pairs[t]], e.after[e.pairs[t]]) for e, t in self._first_updates()
        ]
        for size, gamma in product(self.right_sizes, self.gammas) if len(firsts) > 3 else ():
            step = size if isinstance(size, float) else 1.0
            shown = [old + (new - old) / step for _, _, old, new in firsts]
            ways = {how: Reading(how, "first", size, gamma) for how in RETURNS}
            fits = [
                how
                for how, way in ways.items()
                if np.allclose(
                    [way.targets(e.rewards[1], e.pairs)[t] for e, t, *_ in firsts], shown
                )
            ]
            if fits and not {"ahead", *ENDS_ONLY} & set(fits):
                kind, formula = RETURNS[fits[0]]
                return fault(kind, f"Its return is {formula}. Make it {RETURNS['ahead'][1]}.")
        return None

    def _fault_of_any_step_size(self) -> Fault | None:
        def are_off(sizes: Floats) -> Any:
            return abs(sizes - 0.5) > 0.5001

        implied = list(map(self._implied_sizes, self.gammas))
        # That last steps go the right way shows that the rewards are the ones that we paid.
        is_as_paid = len(implied[0][0]) > 12 and not are_off(implied[0][0]).any()
        if is_as_paid and all(are_off(earlier).mean() > 0.1 for _, earlier in implied):
            return fault("unexplained", MOVES_AWAY)
        is_weighted = any(re.search("(?i)^w$|weight|ratio|rho", n) for n in self.history.variables)
        made = self._lone_updates(Reading("ahead", "every", FALLING, self.gammas[0], True))
        learned = {(each.s, each.a) for each in made if each.new != each.old}
        left_out = [each for each in made if each.new == each.old and (each.s, each.a) in learned]
        is_one_loop = len({self.history.raw[i]["site"] for span in self.spans for i in span}) == 1
        # Some code learns from each episode's start alone, which is slow but sound.
        has_later = any(each.t and each.new != each.old for each in made)
        is_sound = any(not are_off(sizes).any() for sizes in map(np.concatenate, implied))
        if len(left_out) > 2 and is_sound and is_one_loop and has_later and not is_weighted:
            return fault("wrong-formula", LEFT_OUT)
        return None

    def _theirs(self) -> tuple[Reading, list[Fault], bool]:
        """The reading to hold them to, their faults, and whether their numbers follow it."""
        if like := self.like:
            visits = "every" if "every" in (like.right_formula or "") else "first"
            varying = FALLING if self.own_alpha is None else "α"
            size = like.alpha or (varying if "α·" in (like.right_formula or "") else "n")
            if theirs := self._listed():
                return theirs, [], True
            return (
                Reading("ahead", visits, size, or_undiscounted(like.gamma)),
                list(like.faults),
                False,
            )
        self._require_whole_episodes()
        alphas = self.history.declared("alpha")
        usual = Reading("ahead", "first", alphas[0] if alphas else "n", self.gammas[0])
        if self._credits_next_states():
            return usual, [fault("stale-state", CREDITS_NEXT)], False
        if theirs := self._listed() or self._with_falling_steps() or self._with_fitted_weights():
            return theirs, [fault(kind) for kind in theirs.kinds()], True
        if all(new % 1 == 0 for each in self.history.moved for _, new in each.values()):
            return usual, [fault("integer-table")], False
        if mistake := self._fault_of_first_returns() or self._fault_of_any_step_size():
            return usual, [mistake], False
        raise CannotJudge(
            f"`{self.history.name}` follows neither the mean of the returns, nor a step toward "
            "them, nor a small edit of those"
        )

    def _is_right_in_its_world(self, theirs: Reading) -> bool:
        if theirs.returns not in ENDS_ONLY:
            return False
        gammas = self.history.declared("gamma") or [1.0]
        if theirs.returns != "last, discounted" and 1 not in gammas:
            return False
        if not self.history.recording["is_own"]:
            raise CannotJudge(
                "its return is right only where just the last step pays; make its world"
            )
        return bool(self.history.recording["pays_at_end"])

    def verdict(self) -> Verdict:
        history, (theirs, faults, is_followed) = self.history, self._theirs()
        entry, notes = "Q(s,a)" if history.width > 1 else "V(s)", []
        text, gamma = theirs.formula(entry) if is_followed else None, theirs.gamma
        if self._is_right_in_its_world(theirs):
            faults, notes = faults[1:], [ONLY_THE_END]
        if theirs.size == "1":
            replaces = fault("wrong-count", "Each return replaces the last. Take their mean.")
            faults = [replaces if each.kind == replaces.kind else each for each in faults]
        for each, symbol, stand_in in settings.misused(history, None, gamma):
            faults, gamma = [*faults, each], history.declared("gamma")[0]
            text = text and text.replace(symbol, stand_in)
        if (
            theirs.returns == "last"
            and faults
            and any(each < 1 for each in history.declared("gamma"))
        ):
            faults = [fault("missing-discount"), *faults]
        visits = "first" if VISITS[theirs.visits] else theirs.visits
        size = "n" if theirs.size in COUNTS else theirs.size
        right = Reading("ahead", visits, size, gamma, theirs.own_rewards)
        updates = [u._replace(is_wrong=u.is_wrong and bool(faults)) for u in self.updates(right)]
        case = None
        if wrong := next((update for update in updates if update.is_wrong), None):
            start = wrong.step - history.steps[wrong.step].t
            case = Case(history.steps[start : wrong.step + 1], wrong, [])
        alpha = size if isinstance(size, float) else None
        by = f"a constant α of {alpha:.4g}" if alpha else "the mean" if size == "n" else "its own α"
        which = f"{visits.split(',')[0]}-visit " * history.recording["repeats"]
        notes += [] if faults else [f"It is {which}Monte Carlo, by {by}."]
        return Verdict(
            "fail" if faults else "pass", notes, faults, case, history.place, history.name, alpha,
            gamma, text if faults else None, right.formula(entry), updates,
        )  # fmt: skip

    def _require_whole_episodes(self) -> None:
        if any(self.history.moved[i] for span in self.spans for i in span[:-1]):
            raise CannotJudge("it changes its table during an episode, which Monte Carlo cannot")
        if len(self.episodes) < 6:
            raise CannotJudge("it learns from too few episodes to tell; update after each one")
