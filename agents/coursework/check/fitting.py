"""Finding the α, γ and ε with which a formula gives their numbers."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from agents.coursework.check.formulas import Sample
from agents.coursework.check.history import CLOSE
from envs.arrays import Floats


class Fit(NamedTuple):
    alpha: float | None  # None for a step size that varies.
    gamma: float
    alpha_name: str = ""  # The variable of theirs that it then follows, if there is one.


def slack(x: Sample) -> Floats:
    size: Floats = 1 + abs(x.old) + abs(x.new) + abs(x.r) + abs(x.there).max(1)
    # A small α shrinks a mistake too, so the room is for what is added, and then for storing it.
    step = min(1.0, 4 * np.nan_to_num(abs(x.new - x.old) / size).max(initial=0))
    return CLOSE * (step * size + (abs(x.old) + abs(x.new)) / 10) / 4 + 1e-12


def gives(x: Sample, ahead: Floats, weights: Any) -> Any:
    """By step, whether these weights on old, r and some value of `ahead` give their new value."""
    rest = x.new - weights[0] * x.old - weights[1] * x.r
    return (abs(rest[:, None] - np.reshape(weights[2], (-1, 1)) * ahead) <= slack(x)[:, None]).any(
        1
    )


def weights_of(alpha: Any, gamma: float) -> tuple[Any, Any, Any]:
    return 1 - alpha, alpha, alpha * gamma


def regression(x: Sample, *aheads: Floats) -> Floats | None:
    """The weights on old, r and each of `aheads`, from the steps at which those are certain."""
    sure = np.all([np.nanmax(each, 1) == np.nanmin(each, 1) for each in aheads], 0)
    columns = np.column_stack([x.old, x.r, *(np.nanmax(each, 1) for each in aheads), x.new])
    columns = (columns / slack(x)[:, None])[sure][:150]
    if len(columns) < 6 or not np.isfinite(columns).all():
        return None
    return np.linalg.lstsq(columns[:, :-1], columns[:, -1], rcond=None)[0].astype(float)


def _tidy(value: float) -> float:
    return float(round(value, 4) if abs(round(value, 4) - value) < 1e-6 else value)


def _fitted(weights: Floats | None) -> list[Fit]:
    if weights is None or not 1e-6 < weights[1] < 1.00001:
        return []
    gamma = _tidy(weights[2:].sum() / weights[1])
    # A γ of 0 that nobody declared is a term left out.
    return [Fit(_tidy(weights[1]), gamma)] * (1e-3 < gamma <= 1)


def _pairs(alphas: list[float], gammas: list[float]) -> list[Fit]:
    return [Fit(*pair) for pair in product(alphas, gammas)]


def constant(x: Sample, ahead: Floats, alphas: list[float], gammas: list[float]) -> Fit | None:
    fits = _pairs(alphas, gammas) + _fitted(regression(x, ahead))  # Their own numbers are exact.
    return next(
        (fit for fit in fits if gives(x, ahead, weights_of(fit.alpha, fit.gamma)).all()), None
    )


def step_sizes(x: Sample, ahead: Floats, gamma: float) -> tuple[Floats, Floats]:
    """The α that each update implies, and how far off that may be."""
    error = x.r + gamma * np.nanmax(ahead, 1) - x.old
    is_sure = np.nanmax(ahead, 1) == np.nanmin(ahead, 1)
    return (x.new - x.old) / error, np.where(is_sure, slack(x) / abs(error), np.inf)


def never_rises(values: Floats, doubts: Floats, groups: Any) -> bool:
    """Whether they lie from 0 to 1, and fall or stay within each group."""
    sure = doubts < 0.01
    values, doubts, groups = values[sure], doubts[sure], groups[sure]
    if len(values) < 12 or (values < -doubts).any() or (values > 1 + doubts).any():
        return False
    members = [groups == group for group in np.unique(groups)]
    return len(values) - len(members) > 8 and all(
        (np.diff(values[own]) <= doubts[own][1:] + doubts[own][:-1]).all() for own in members
    )


def falling(
    x: Sample, ahead: Floats, gammas: list[float], alphas: dict[str, Floats], entries: Any
) -> Fit | None:
    """Random rewards would scatter the step sizes that a wrong formula implies."""
    for gamma in gammas:
        sizes, doubts = step_sizes(x, ahead, gamma)
        if never_rises(sizes, doubts, entries) and np.nanmedian(sizes) > 1e-5:
            names = (name for name in alphas if np.nanmedian(abs(alphas[name] - sizes)) < 1e-5)
            return Fit(None, gamma, next(names, ""))
    return None


def varying(x: Sample, ahead: Floats, gammas: list[float], alphas: dict[str, Floats]) -> Fit | None:
    """With a variable of theirs for the step size, however it goes."""
    fits = (
        Fit(None, gamma, name)
        for name, gamma in product(alphas, gammas)
        if gives(x, ahead, weights_of(alphas[name], gamma)).all()
    )
    return next(fits, None)


def implied_epsilon(x: Sample, alpha: Any, gamma: float) -> tuple[Floats, Floats]:
    best, scale = x.there.max(1), alpha * gamma
    spread = scale * (best - x.there.mean(1))
    lost = (1 - alpha) * x.old + alpha * x.r + scale * best - x.new
    return lost / spread, slack(x) / spread


def expectation(x: Sample, alphas: list[float], gammas: list[float]) -> Fit | None:
    """For an ε-greedy mean with any ε that stays or falls, and is not always 0."""
    found = regression(x, x.there.max(1, keepdims=True), x.there.mean(1, keepdims=True))
    for fit in _fitted(found) + _pairs(alphas, gammas):
        epsilons, doubts = implied_epsilon(x, fit.alpha, fit.gamma)
        if never_rises(epsilons, doubts, np.zeros(len(doubts))) and (epsilons > doubts).sum() > 3:
            return fit
    return None


def implied_targets(x: Sample, alpha: Any) -> Floats:
    """What each update aimed at, if this was its step size."""
    targets: Floats = x.old + (x.new - x.old) / alpha
    return targets


def _implied_ahead(x: Sample, fit: Fit) -> Floats:
    return (implied_targets(x, fit.alpha or np.nan) - x.r) / fit.gamma


def looks_between(x: Sample, fit: Fit, low: Floats, high: Floats) -> Any:
    """By step, whether the value that it looks ahead at lies between these."""
    used, scale = _implied_ahead(x, fit), (fit.alpha or np.nan) * fit.gamma
    return abs(used - used.clip(low, high)) <= slack(x) / scale


def is_a_fixed_mean(x: Sample, fit: Fit, s_next: Any) -> bool:
    """Whether each s′ has weights of its own that never change, as a given policy's do."""
    used = _implied_ahead(x, fit)
    for own in (s_next == state for state in np.unique(s_next)):
        weights = np.linalg.lstsq(x.there[own], used[own], rcond=None)[0]
        if not np.allclose(x.there[own] @ weights, used[own], atol=1e-3):
            return False
    return True


def is_best_of_some(x: Sample, fit: Fit, s_next: Any) -> bool:
    """Whether it takes the maximum over a fixed few actions at each s′, such as the legal ones."""
    if not fit.alpha:
        return False
    used = _implied_ahead(x, fit)
    doubt = slack(x) / (fit.alpha * fit.gamma)
    for own in (s_next == state for state in np.unique(s_next)):
        is_legal = (x.there[own] <= (used + doubt)[own, None]).all(0)
        if (np.where(is_legal, x.there[own], -np.inf).max(1) < (used - doubt)[own]).any():
            return False
    return True


def is_off_by_move(x: Sample, ahead: Floats, fit: Fit, moves: Any) -> bool:
    """Whether its targets are off by a few fixed amounts, or by one for each move."""
    alpha = fit.alpha or np.nan
    extras = implied_targets(x, alpha) - x.r - fit.gamma * np.nanmax(ahead, 1)
    spreads = [np.ptp(extras[moves == move]) for move in np.unique(moves)]
    is_fixed = len(moves) > 2 * len(spreads) and max(spreads) < 4 * slack(x).max() / alpha
    return bool(is_fixed or len(set(extras.round(2))) < min(5, len(moves) / 10))
