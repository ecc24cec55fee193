"""Judging a Monte Carlo agent, which updates when an episode is over."""

from itertools import product

import numpy as np

from agents.coursework.check import settings, symptoms
from agents.coursework.check.episodes import Episodes
from agents.coursework.check.fitting import never_rises
from agents.coursework.check.history import CLOSE, History, is_near
from agents.coursework.check.readings import (
    COUNTS,
    ENDS_ONLY,
    FALLING,
    RETURNS,
    VISITS,
    Reading,
)
from agents.coursework.check.verdict import (
    CannotJudge,
    Case,
    Fault,
    Verdict,
    fault,
    or_undiscounted,
)

ONLY_THE_END = "It takes the last reward for the return, which holds while no other step pays."


class MonteCarloJudge:
    def __init__(self, history: History, like: Verdict | None = None) -> None:
        self.history, self.like, self.seen = history, like, Episodes(history)

    def _listed(self) -> Reading | None:
        sizes = [*self.seen.right_sizes, *(count for count in COUNTS if count != "n")]
        parts = product(RETURNS, VISITS, sizes, self.seen.gammas, self.seen.whose_rewards)
        readings = sorted(map(Reading._make, parts), key=lambda reading: len(reading.kinds()))
        most = 0 if self.like else 2
        gamma = self.like.gamma if self.like else None
        able = (
            each for each in readings if len(each.kinds()) <= most and gamma in (None, each.gamma)
        )
        return next(filter(self.seen.fit, able), None)

    def _with_falling_steps(self) -> Reading | None:
        """Random rewards would scatter the step sizes that a wrong return implies."""
        # Every-visit goes last, since its repeat visits cannot be held to anything.
        ways = ("first", "last", "every")
        for visits, gamma, own in product(ways, self.seen.gammas, self.seen.whose_rewards):
            reading = Reading("ahead", visits, FALLING, gamma, own)
            made = self.seen.lone_updates(reading)
            if any(each.new == each.old or each.target == each.old for each in made):
                continue
            sizes = np.array([each.step_size for each in made])
            doubts = np.array([CLOSE * (1 + abs(u.old)) / abs(u.target - u.old) for u in made])
            entries = np.array([each.s * self.history.width + each.a for each in made])
            is_sound = never_rises(sizes, doubts, entries) and self._stays_among(reading)
            if is_sound and self.seen.fit(reading):
                return reading
        return None

    def _stays_among(self, reading: Reading) -> bool:
        """Steps of any size leave an entry between its old value and its returns."""
        for each in self.seen.all:
            returns = reading.targets(each.rewards[reading.own_rewards], each.pairs)
            for pair, old in each.before.items():
                own = [old, *(g for g, at in zip(returns, each.pairs, strict=True) if at == pair)]
                if not min(own) - 1e-4 <= each.after[pair] <= max(own) + 1e-4:
                    return False
        return True

    def _with_fitted_weights(self) -> Reading | None:
        """Whatever weight their G gives to each of the rewards that follow."""
        longest = max(len(each.pairs) for each in self.seen.all)
        rewards = {each.last: each.rewards[1] + [0.0] * longest for each in self.seen.all}
        for visits, size in product(("first", "every"), self.seen.right_sizes):
            reading = Reading("ahead", visits, size, self.seen.gammas[0], True)
            made = self.seen.lone_updates(reading)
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
                # The weights come from lone visits, and the others must follow them too.
                if self.seen.fit(reading := reading._replace(gamma=ratio)):
                    return reading
        return None

    def _theirs(self) -> tuple[Reading, list[Fault], bool]:
        """The reading to hold them to, their faults, and whether their numbers follow it."""
        if like := self.like:
            visits = "every" if "every" in (like.right_formula or "") else "first"
            varying = FALLING if self.seen.own_alpha is None else "α"
            size = like.alpha or (varying if "α·" in (like.right_formula or "") else "n")
            if theirs := self._listed():
                return theirs, [], True
            return (
                Reading("ahead", visits, size, or_undiscounted(like.gamma)),
                list(like.faults),
                False,
            )
        self.seen.require_whole()
        alphas = self.history.declared("alpha")
        usual = Reading("ahead", "first", alphas[0] if alphas else "n", self.seen.gammas[0])
        if mistake := symptoms.fault_of_other_states(self.seen):
            return usual, [mistake], False
        if theirs := self._listed() or self._with_falling_steps() or self._with_fitted_weights():
            return theirs, [fault(kind) for kind in theirs.kinds()], True
        if mistake := symptoms.fault_of_values(self.seen):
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
        updates = [
            u._replace(is_wrong=u.is_wrong and bool(faults)) for u in self.seen.updates(right)
        ]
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
