"""What shows that Monte Carlo code is wrong, though no reading gives all its numbers."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from agents.coursework.check.episodes import Episodes, SeenEpisode
from agents.coursework.check.readings import (
    ENDS_ONLY,
    FALLING,
    RETURNS,
    Pair,
    Reading,
)
from agents.coursework.check.verdict import (
    Fault,
    fault,
)
from envs.arrays import Floats

MOVES_AWAY = (
    "Some values move away from their returns, or past them, whatever the step size. Work through "
    "the case by hand."
)
CREDITS_NEXT = (
    "Each return goes to the state that its step led to. Keep the state that the step was taken "
    "from."
)
OF_ANOTHER_STEP = (
    "Some entries get the return of another step of their episode. Add up the rewards from the "
    "step at which that very entry occurs."
)
LEFT_OUT = (
    "Some entries are not updated at all in an episode that visits them. Pass over step t only if "
    "its entry occurs before t in that same episode."
)


def fault_of_other_states(seen: Episodes) -> Fault | None:
    """Right code may keep the terminal state, but it then has the first state too."""
    told = []
    for span in seen.spans:
        reached = {seen.history.steps[i].s_next for i in span}
        moved = {s for _, s, _ in seen.history.moved[span[-1]]}
        told += [moved == reached] * (seen.history.steps[span[0]].s not in reached)
    is_sure = len(told) > 12 and sum(told) > 0.9 * len(told)
    return fault("stale-state", CREDITS_NEXT) if is_sure else None


def fault_of_values(seen: Episodes) -> Fault | None:
    if all(new % 1 == 0 for each in seen.history.moved for _, new in each.values()):
        return fault("integer-table")
    return _fault_of_first_returns(seen) or _fault_of_any_step_size(seen)


def _fault_of_first_returns(seen: Episodes) -> Fault | None:
    """A first update shows G, whatever is wrong with the visits or the mean."""
    firsts = list(_first_updates(seen))
    if len(firsts) < 4:
        return None
    old, new = np.array([(e.before[e.pairs[t]], e.after[e.pairs[t]]) for e, t in firsts]).T
    for size, gamma in product(seen.right_sizes, seen.gammas):
        shown, fits = old + (new - old) / (size if isinstance(size, float) else 1), []
        for how in RETURNS:
            targets = Reading(how, "first", size, gamma).targets
            if np.allclose([targets(e.rewards[1], e.pairs)[t] for e, t in firsts], shown):
                fits.append(how)
        if fits and not {"ahead", *ENDS_ONLY} & set(fits):
            kind, formula = RETURNS[fits[0]]
            return fault(kind, f"Its return is {formula}. Make it {RETURNS['ahead'][1]}.")
        returns = Reading("ahead", "first", size, gamma).targets
        matches = (
            (np.isclose(returns(each.rewards[1], each.pairs), g), t)
            for (each, t), g in zip(firsts, shown, strict=True)
        )
        if not fits and sum(at.any() and not at[t] for at, t in matches) > 2:
            return fault("wrong-formula", OF_ANOTHER_STEP)
    return None


def _implied_sizes(seen: Episodes, gamma: float) -> tuple[Floats, Floats]:
    """The step size that each update implies: at an episode's last step, and before it."""
    made = seen.lone_updates(Reading("ahead", "every", FALLING, gamma, True))
    made = [each for each in made if not seen.history.raw[each.step]["is_probe"]]
    is_last = np.array([seen.history.steps[each.step].t == each.t for each in made], bool)
    sizes = np.array([each.step_size for each in made])
    return sizes[is_last], sizes[~is_last]


def _first_updates(seen: Episodes) -> Iterator[tuple[SeenEpisode, int]]:
    """Each entry's very first, by its episode and step, if that episode meets it just once."""
    learned: set[Pair] = set()
    for each in seen.all:
        moved = {pair for pair in each.pairs if each.before[pair] != each.after[pair]}
        firsts = (pair for pair in moved - learned if each.pairs.count(pair) == 1)
        yield from ((each, each.pairs.index(pair)) for pair in firsts)
        learned |= moved


def _fault_of_any_step_size(seen: Episodes) -> Fault | None:
    def are_off(sizes: Floats) -> Any:
        return abs(sizes - 0.5) > 0.5001

    implied = [_implied_sizes(seen, gamma) for gamma in seen.gammas]
    # That last steps go the right way shows that the rewards are the ones that we paid.
    is_as_paid = len(implied[0][0]) > 12 and not are_off(implied[0][0]).any()
    if is_as_paid and all(are_off(earlier).mean() > 0.1 for _, earlier in implied):
        return fault("unexplained", MOVES_AWAY)
    is_weighted = any(re.search("(?i)^w$|weight|ratio|rho", n) for n in seen.history.variables)
    made = seen.lone_updates(Reading("ahead", "every", FALLING, seen.gammas[0], True))
    learned = {(each.s, each.a) for each in made if each.new != each.old}
    left_out = [each for each in made if each.new == each.old and (each.s, each.a) in learned]
    is_one_loop = len({seen.history.raw[i]["site"] for span in seen.spans for i in span}) == 1
    # Some code learns from each episode's start alone, which is slow but sound.
    has_later = any(each.t and each.new != each.old for each in made)
    is_sound = any(not are_off(sizes).any() for sizes in map(np.concatenate, implied))
    if len(left_out) > 2 and is_sound and is_one_loop and has_later and not is_weighted:
        return fault("wrong-formula", LEFT_OUT)
    return None
