"""Judging an agent that updates one entry after each step."""

import re
from contextlib import suppress
from itertools import combinations

import numpy as np

from agents.core.transition import NONE
from agents.coursework.check import fitting, formulas, settings
from agents.coursework.check.ends import Ends
from agents.coursework.check.fitting import Fit, gives, weights_of
from agents.coursework.check.formulas import RIGHT_AHEAD, RULE, Ahead, Sample, in_full
from agents.coursework.check.history import History, is_near
from agents.coursework.check.sampling import Updates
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

SOME_ACTIONS = "its maximum leaves some actions out; allow them all for the check"
FIRST_STEP = (
    "An episode's first step is not credited to the state that it was taken from. Set s to what "
    "`reset` returns, and learn from that step too."
)
PAST_THE_END = (
    "It goes on stepping after the episode has ended, and credits those steps to the last state. "
    "Leave the loop once `terminated` is true."
)
STEPS_TWICE = (
    "It calls `step` twice for each update, so every other step is lost. Call it once, and keep "
    "what it returns."
)


def one_step_verdict(history: History, agent: str, like: Verdict | None = None) -> Verdict:
    """`like` is the verdict on the same code in the checking world, where less can hide."""
    plain = OneStep(history, agent, like)
    if verdict := plain.verdict():
        return verdict
    for name in (
        name for name in history.variables if re.search(r"(?i)rew|^r(_|$)|_r$|shap", name)
    ):
        verdict = OneStep(history, agent, like, name).verdict()
        # With nothing ahead left in the formula, that variable is their whole target.
        if verdict and (verdict.verdict == "pass" or "s′" in (verdict.their_formula or "s′")):
            if not _is_a_running_total(history, name):
                return verdict._replace(notes=[*verdict.notes, f"It learns from `{name}`, not r."])
            total = fault("wrong-formula", f"It learns from the running total `{name}`, not r.")
            return plain.blamed(total)
    for name in history.named("alpha"):
        if (steady := OneStep(history, agent, like)).hold_steady(name):
            plain.gammas += steady.fitted_gammas()
            with suppress(CannotJudge):
                return plain.verdict() or steady.wrong_shape() or steady.unexplained()
    return plain.unexplained()


def _is_a_running_total(history: History, name: str) -> bool:
    paid = np.array([step.r for step in history.steps[1:]])
    return bool(np.isclose(np.diff(history.values_of(name)), paid)[paid != 0].mean() > 0.5)


class OneStep:
    def __init__(
        self, history: History, agent: str, like: Verdict | None, reward: str = ""
    ) -> None:
        self.history, self.agent, self.like = history, agent, like
        self.seen = Updates(history, reward)
        self.x, self.plain = self.seen.x, self.seen.is_plain
        self._varying = ""
        self.faults: list[Fault] = []
        self.notes: list[str] = []
        self.shape, self.ahead_text = RULE, RIGHT_AHEAD[agent]
        self.alphas = list(dict.fromkeys([*history.declared("alpha"), *history.fractions()]))
        self.gammas = list(dict.fromkeys([*history.declared("gamma"), *history.fractions(), 1.0]))
        self.epsilons = [each[self.seen.indices] for each in history.series("epsilon")]
        if given := history.recording["given"].get("epsilon"):
            self.epsilons.append(np.full(len(self.plain), given))
        self.right = formulas.right_ahead(agent, self.x)

    def verdict(self) -> Verdict | None:
        """None if no formula gives their numbers."""
        if like := self.like:
            self.faults = list(like.faults)
            return self._reviewed(Fit(like.alpha, or_undiscounted(like.gamma), like.alpha_name))
        x = self.x.where(self.plain)
        if self.seen.is_stale():
            return self.blamed(fault("stale-state"))
        if self.seen.loses_first_steps():
            return self.blamed(fault("stale-state", FIRST_STEP))
        if self.history.recording.get("loses_last_steps"):
            return self.blamed(fault("skipped-last-update"))
        if self.seen.steps_twice():
            return self.blamed(fault("stale-state", STEPS_TWICE))
        if self.seen.runs_past_the_end():
            return self.blamed(fault("stale-state", PAST_THE_END))
        if self.seen.is_whole():
            self.shape = f"int({RULE})"
            return self.blamed(fault("integer-table"))
        self.seen.require_one_each()
        if (self.x.new == self.x.old).all():
            raise CannotJudge("it never changes the entry just visited; update (s, a) itself")
        if (x.new == x.old).all():
            self.shape = "old"
            return self.blamed(
                fault("wrong-formula", "It learns only from an episode's last step.")
            )
        if found := self._right_fit(x) or self._wrong_ahead(x):
            fit, ahead = found
            self.seen.require_some(ahead)
            for each, symbol, stand_in in settings.misused(self.history, fit.alpha, fit.gamma):
                self.faults.append(each)
                self.shape = self.shape.replace(symbol, stand_in)
            self.notes += ["Its step size changes as it goes."] * (fit.alpha is None)
            Ends(self.seen, fit, ahead).review(self.faults, self.notes)
            if self.shape != RULE:
                return self._reviewed(self._declared(fit))
            return self._reviewed(fit)
        return self.wrong_shape()

    def hold_steady(self, name: str) -> bool:
        """Go on as if this step size of theirs had kept its first value. False if it did."""
        sizes, x = self.seen.values_of(name), self.x
        is_varying = bool(np.ptp(sizes) > 0 and sizes.min() > 1e-3)
        if is_varying:
            self._varying, self.alphas = name, [float(sizes[0])]
            self.x = x._replace(new=x.old + (x.new - x.old) * sizes[0] / sizes)
        return is_varying

    def fitted_gammas(self) -> list[float]:
        """For a γ that none of their variables shows."""
        x = self.x.where(self.plain)
        aheads = [self.right, *(each.values for each in self._aheads())]
        fits = (fitting.constant(x, ahead[self.plain], [], []) for ahead in aheads)
        return [fit.gamma for fit in fits if fit][:1]

    def _declared(self, fit: Fit) -> Fit:
        alphas, gammas = self.history.declared("alpha"), self.history.declared("gamma")
        alpha = fit.alpha and next(iter(alphas), fit.alpha)
        return fit._replace(alpha=alpha, gamma=next(iter(gammas), fit.gamma))

    def blamed(self, mistake: Fault) -> Verdict:
        self.faults.append(mistake)
        return self._reviewed(self._declared(Fit(next(iter(self.alphas), 0.1), self.gammas[0])))

    def _fit(self, x: Sample, ahead: Floats) -> Fit | None:
        values, entries = ahead[self.plain], self.seen.entries[self.plain]
        own = {name: self.seen.values_of(name)[self.plain] for name in self.history.named("alpha")}
        return (
            fitting.constant(x, values, self.alphas, self.gammas)
            or fitting.varying(x, values, self.gammas, own)
            or fitting.falling(x, values, self.gammas, own, entries)
        )

    def _right_fit(self, x: Sample) -> tuple[Fit, Floats] | None:
        if self.agent != "expected-sarsa":
            return (fit, self.right) if (fit := self._fit(x, self.right)) else None
        best, mean = self.x.there.max(1), self.x.there.mean(1)
        for epsilon in self.epsilons:
            self.right = (best + np.nan_to_num(epsilon) * (mean - best))[:, None]
            if fit := self._fit(x, self.right):
                return fit, self.right
        if not (fit := fitting.expectation(x, self.alphas, self.gammas)):
            return None
        own = np.nan_to_num(fitting.implied_epsilon(self.x, fit.alpha, fit.gamma)[0]).clip(0, 1)
        usual, theirs = np.median(own[self.plain]), (best + own * (mean - best))[:, None]
        if is_near(usual, 1):
            greed = (x.a == x.here.argmax(1)).mean() - 1 / x.here.shape[1]
            if greed < 0.25 or not self.epsilons or np.nanmax(self.epsilons) > 0.99:
                raise CannotJudge("its target is the plain mean, which is right only while ε is 1")
            self.faults.append(fault("expectation-weights"))
            self.ahead_text = "mean Q(s′,·)"
        elif any(is_near(1 - usual, e[0]) and e[0] < 0.5 for e in self.epsilons):
            self.faults.append(fault("expectation-weights"))
            self.ahead_text = "(1 - ε)·mean Q(s′,·) + ε·max Q(s′,·)"
        else:
            self.right = theirs
        return fit, theirs

    def _aheads(self) -> list[Ahead]:
        return list(formulas.wrong_aheads(self.agent, self.x, self.epsilons))

    def _wrong_ahead(self, x: Sample) -> tuple[Fit, Floats] | None:
        fits = [(fit, each) for each in self._aheads() if (fit := self._fit(x, each.values))]
        if not fits:
            return None
        # A sum passes for a mean with another γ, so theirs decides.
        fit, ahead = max(fits, key=lambda e: any(is_near(e[0].gamma, own) for own in self.gammas))
        if ahead.kind == "resampled-action" and self.history.recording.get("draws_own"):
            raise CannotJudge("it draws a′ itself; check the file that holds its loop")
        is_drawn = self.agent == "q-learning" and ahead.kind == "sampled-target"
        if is_drawn and fitting.is_best_of_some(x, fit, self.seen.s_next[self.plain]):
            raise CannotJudge(SOME_ACTIONS)
        if ahead.text == formulas.FROM_ZERO and self._is_never_negative():
            self.notes.append(f"{ahead.message} That holds only while no reward is.")
            self.right = ahead.values
        else:
            self.faults.append(fault(ahead.kind, ahead.message))
            self.ahead_text = ahead.text
        return fit, ahead.values

    def _is_never_negative(self) -> bool:
        """Whether no value is, for Q-learning in a world that their file makes."""
        recording = self.history.recording
        is_theirs = recording["makes_its_own"] and recording["is_own"]
        may_lose = recording.get("may_lose", True) or (self.history.initial < 0).any()
        return bool(self.agent == "q-learning" and is_theirs and not may_lose)

    def _weights(self, x: Sample, ahead: Floats) -> Floats | None:
        """On old, r and ahead. Where a′ may be any action, they can only be tried in turn."""
        tried = [fitting.regression(x, ahead)]
        if ahead.shape[1] > 1 and not np.isnan(ahead).any():
            tried += [each[0] for each in formulas.edited(self.alphas[:1], self.gammas[:1])]
        return next((w for w in tried if w is not None and gives(x, ahead, w).all()), None)

    def wrong_shape(self) -> Verdict | None:
        x = self.x.where(self.plain)
        for ahead in [Ahead(self.ahead_text, self.right, ""), *self._aheads()]:
            values = ahead.values[self.plain]
            weights = self._weights(x, values)
            if weights is None:
                continue
            weights = weights.round(9)
            guesses = (
                [*self.alphas, abs(weights[1])],
                [*self.gammas, abs(weights[2] / weights[1]) or 1.0],
            )
            self.shape, alpha, gamma = formulas.written_out(weights, *guesses)
            if self.shape.endswith("·ahead") and self.shape[0] not in "o(αr" and 0 < weights[0] < 1:
                raise CannotJudge("it seems to scale its rewards; leave them as they come")
            self.ahead_text = ahead.text
            self.faults += [fault(ahead.kind, ahead.message)] if ahead.kind else []
            is_negated = weights[1] < 0 and weights[2] < 0
            self.faults.append(
                fault("wrong-formula", "The target is subtracted." * bool(is_negated))
            )
            return self._reviewed(Fit(alpha, gamma))
        return None

    def _wrong_mix(self, x: Sample) -> Verdict | None:
        """A weighted sum of two values where the rule has one. Ties may go their own way."""
        ranked = np.sort(x.there, 1)
        x = x.where(ranked[:, -1] > ranked[:, max(ranked.shape[1] - 2, 0)])
        terms = formulas.terms(self.agent, x) if len(x.r) > 60 else {}
        for names in combinations(terms, 2):
            weights = fitting.regression(x, *(terms[name] for name in names))
            if weights is None or np.isclose(weights[2:], 0, atol=1e-6).any():
                continue
            ahead = weights[2] * terms[names[0]] + weights[3] * terms[names[1]]
            if gives(x, ahead, (*weights[:2], 1)).all():
                self.shape = formulas.in_numbers(weights, ["old", "r", *names])
                is_of_weights = self.agent == "expected-sarsa" and all(
                    "s′" in name for name in names
                )
                return self.blamed(
                    fault("expectation-weights" if is_of_weights else "wrong-formula")
                )
        return None

    def _must_favour_the_best(self, x: Sample, fit: Fit) -> bool:
        """Its policy need not, if that is given, or lags in a table, or has illegal actions."""
        names = (table["name"] for table in self.history.recording["tables"])
        pairs = {(step.s, step.a) for step in self.history.steps if step.r}
        return not (
            fitting.is_a_fixed_mean(x, fit, self.seen.s_next[self.plain])
            or any(re.search(r"(?i)polic|\bpi\b", name) for name in names)
            or len(pairs) < len({s for s, _ in pairs}) * self.history.width
        )

    def unexplained(self) -> Verdict:
        x, history = self.x.where(self.plain), self.history
        if verdict := self._wrong_mix(x):
            return verdict
        if (x.new == x.new.round(4)).all() or (x.new == x.new.astype("f2")).all():
            raise CannotJudge("it rounds its values; leave them unrounded for the check")
        ends, right = self.x.where(self.seen.ended & self.seen.is_fair), self.right[self.plain]
        # With no bootstrap term, an update shows the step size. If even that is off, it is no
        # variant of the rule.
        sizes = (ends.new - ends.old) / (ends.r - ends.old)
        declared = self.alphas if self._varying else history.declared("alpha")
        alphas = [a for a in declared if np.allclose(sizes, a, atol=1e-3)]
        is_steady = all(np.nanmin(each) == np.nanmax(each) for each in history.series("gamma"))
        gammas = history.declared("gamma") * is_steady
        if alphas and gammas and len(sizes) > 9 and not history.recording.get("fifth"):
            fit = Fit(alphas[0], gammas[0])
            moves = (
                self.seen.entries[self.plain] * len(history.initial[0])
                + self.seen.s_next[self.plain]
            )
            if fitting.is_off_by_move(x, right, fit, moves):
                self.notes.append("It adds rewards of its own.")
                return self._reviewed(fit)
            if gives(x, x.other, weights_of(fit.alpha, fit.gamma)).all():
                raise CannotJudge(SOME_ACTIONS)
            # Where there is nothing ahead yet, an update shows whether r is the one that we paid.
            is_right, is_bare = gives(x, right, weights_of(fit.alpha, fit.gamma)), ~x.there.any(1)
            if self.agent == "expected-sarsa":
                low = x.there.mean(1) if self._must_favour_the_best(x, fit) else x.there.min(1)
                is_right = fitting.looks_between(x, fit, low, x.there.max(1))
            if is_right.mean() < 0.8 and is_bare.any() and is_right[is_bare].all():
                is_of_weights = self.agent == "expected-sarsa"
                return self.blamed(fault("expectation-weights" if is_of_weights else "unexplained"))
        raise CannotJudge(
            f"`{self.history.name}` follows neither the rule nor a small edit of it; hold α "
            "constant, and learn from each reward as it comes"
        )

    def _reviewed(self, fit: Fit) -> Verdict:
        x, seen, history = self.seen.x, self.seen, self.history
        fit = Fit(None, fit.gamma, self._varying) if self._varying else fit
        if self.agent == "expected-sarsa" and self.like:
            self._right_fit(x.where(self.plain))
        options = np.where(seen.ended[:, None], 0, self.right)
        implied = np.nan_to_num(fitting.step_sizes(x, options, fit.gamma)[0]).clip(0, 1)
        known = fit.alpha or seen.values_of(fit.alpha_name)
        sizes = np.where(np.isnan(known), implied, known)
        old, r = x.old[:, None], x.r[:, None]
        misses = abs(old + sizes[:, None] * (r + fit.gamma * options - old) - x.new[:, None])
        nearest = np.nan_to_num(misses, nan=np.inf).argmin(1)
        if self.agent == "q-learning" and (self.faults or (self.like and self.like.faults)):
            nearest = x.there.argmax(1)  # The book's own, and not a near tie that suits theirs.
        updates, cases, room = [], [], fitting.slack(x)
        for k, i in enumerate(seen.indices.tolist()):
            step, ahead = history.steps[i], float(options[k, nearest[k]])
            was, new, reward, size = (float(each[k]) for each in (x.old, x.new, x.r, sizes))
            target = reward + fit.gamma * ahead
            right = was + size * (target - was)
            is_off = abs(right - new) > 2 * room[k]
            is_wrong = bool(self.faults and is_off and seen.is_fair[k])
            is_wrong &= not (step.truncated and new == was)
            a, book = step.a if history.width > 1 else NONE, (fit.gamma, ahead, target, size, right)
            update = (i, step.t, step.s, a, was, new, reward, *book, is_wrong)
            updates.append(ReviewedUpdate(*update, *history.places[i]))
            cases += [Case([step], updates[-1], x.there[k].tolist())] * is_wrong
        right_text = in_full(RULE, RIGHT_AHEAD[self.agent], self.agent)
        their_text = in_full(self.shape, self.ahead_text, self.agent)
        return Verdict(
            "fail" if self.faults else "pass", self.notes, self.faults, next(iter(cases), None),
            history.places[cases[0].update.step] if cases else history.place, history.name,
            fit.alpha, fit.gamma, their_text if their_text != right_text else None, right_text,
            updates, fit.alpha_name,
        )  # fmt: skip
