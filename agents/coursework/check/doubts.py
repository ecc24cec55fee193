"""What keeps a verdict from being given, though the numbers point to one."""

import re

import numpy as np

from agents.coursework.check.history import History
from agents.coursework.check.one_step import FIRST_STEP
from agents.coursework.check.verdict import Verdict

NOT_SETTLED = (
    "its own variables do not settle it. It needs a world whose `reset()` gives a state, and whose "
    "`step(action)` gives s′, r and done"
)
ENDLESS = 1500  # In steps without an end.


def doubt_about(verdict: Verdict, history: History) -> str | None:
    kinds = {each.kind for each in verdict.faults}
    if "worst-action" in kinds and "cost" in str(history.variables).lower():
        return "it seems to minimise costs; negate them, and maximise"
    if kinds & {"greedy-target", "sampled-target"} and history.recording["may_be_another"]:
        return "it holds several algorithms, and this may be another; FILE:NAME picks one"
    if history.is_mean and kinds & {"unexplained", "wrong-count", "mean-off-by-one"}:
        return "its values are worked out only at the end; update them after each episode"
    if kinds and (name := history.recording.get("guessed")):
        return f"it is not known what {name!r} is; give it a default"
    if kinds and history.recording["driven"] and (verdict.alpha or 0) > 1:
        return "we may have passed a size for its step size; call that `alpha`"
    if history.recording["way"]["listens"]:
        is_sure = _is_no_quirk_of_its_world(verdict, history) if kinds else _shows_ends(history)
        return None if is_sure else NOT_SETTLED
    formula = verdict.their_formula or "r"
    if kinds and history.recording["way"]["lifts"] and _may_suit_its_world(kinds, formula):
        return "that may be right in its own world, which could not be run"
    if history.recording["way"]["lifts"] and FIRST_STEP in (e.message for e in verdict.faults):
        return "its first state may only be in another form than the stand-in world's"
    untried = sum("never tried" in each.message for each in verdict.faults)
    if untried and history.recording.get("asks_for_actions"):
        return "some actions may be illegal in its world; allow them all for the check"
    is_never_taken = len({step.a for step in history.steps}) < history.width
    if (untried > 1 or (untried and is_never_taken)) and not history.recording["source"]:
        return "it seems to be for a world with fewer actions; take their number from `env`"
    return history.recording.get("doubt") if kinds else None


def _shows_ends(history: History) -> bool:
    """Where steps are known only by their updates, a last one with no update leaves no trace."""
    ends = sum(step.terminated for step in history.steps)
    cuts = sum(step.truncated for step in history.steps)
    return ends >= max(3, cuts / 10) or (not ends + cuts and len(history.steps) > ENDLESS)


def _is_no_quirk_of_its_world(verdict: Verdict, history: History) -> bool:
    kinds, formula = {each.kind for each in verdict.faults}, verdict.their_formula or "r"
    cuts = sum(step.truncated for step in history.steps)
    is_rare = sum(each.is_wrong for each in verdict.updates) <= cuts
    sizes = {each.step: each.step_size for each in verdict.updates}
    is_own_size = verdict.alpha or any(
        np.isclose(own[list(sizes)], list(sizes.values())).mean() > 0.5
        for own in history.series("alpha")
    )
    quirks = (
        "never-explored" in kinds,  # Some actions may be illegal.
        _may_suit_its_world(kinds, formula),
        "resampled-action" in kinds and is_rare,  # A time limit may have cut in unseen.
        not is_own_size,  # A step size that varies can hide that something else was taken for r.
    )
    return not any(quirks)


def _may_suit_its_world(kinds: set[str], formula: str) -> bool:
    quirks = (
        "worst-action" in kinds,  # Its rewards may be costs.
        "- γ·" in formula,  # The next move may be an opponent's.
        "unexplained" in kinds or not re.search(r"\br\b", formula),  # r may be something else.
    )
    return any(quirks)
