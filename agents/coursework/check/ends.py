"""What a one-step agent does on an episode's last step, once its other updates are understood."""

from typing import Any

import numpy as np

from agents.coursework.check.fitting import Fit, gives, implied_targets, weights_of
from agents.coursework.check.sampling import Updates
from agents.coursework.check.verdict import CannotJudge, Fault, fault
from envs.arrays import Floats

IGNORES_ENDS = (
    "It ignores `terminated`. That is right only while terminal values stay 0, and wrong where a "
    "last observation is also a live state, as in Blackjack."
)
KEEPS_OLD = "At an episode's end it adds α·r, and does not subtract the old value."
OVERWRITES = "At an episode's end it sets the value to {}. Move it toward r, by a step of α."
LEAVES_OUT_R = "At an episode's end it leaves out r, the only reward that its world pays."


class Ends:
    def __init__(self, seen: Updates, fit: Fit, ahead: Floats) -> None:
        self.seen, self.fit, self.history, x = seen, fit, seen.history, seen.x
        # Where it varies, only a variable of theirs can say what the step size then was.
        self.alpha: Any = fit.alpha or seen.values_of(fit.alpha_name)
        weights = weights_of(self.alpha, fit.gamma)
        # By step: whether the target is r alone, whether it looks ahead, and whether nothing moves.
        self.stops = gives(x, 0 * x.there, weights)
        self.goes_on = gives(x, ahead, weights) | (seen.ended & gives(x, x.there, weights))
        self.is_still = x.new == x.old
        # The ends at which its target is not r.
        self.odd = seen.ended & seen.is_fair & ~self.stops
        self.is_unset = np.isnan(self.history.next_rows[seen.indices]).all((1, 2))
        self.targets = implied_targets(x, self.alpha)[self.odd]
        # Whether it was we who chose its world.
        self.is_ours = self.history.recording["driven"] and self.history.recording["is_handed"]

    def review(self, faults: list[Fault], notes: list[str]) -> None:
        """Adds to what has been found so far."""
        seen = self.seen
        shown = self.odd & ~self.is_unset  # A dict may get its terminal row only in the update.
        looks_past = shown.sum() > 2 and self.goes_on[shown].all()
        if looks_past and self._is_in_another_world():
            notes.append(IGNORES_ENDS)
        elif mistake := self._fault(looks_past):
            faults.append(mistake)
        elif (seen.ended & seen.is_probe & self.goes_on & ~self.stops).any():
            notes.append(IGNORES_ENDS)
        elif self.odd.any() and self.fit.alpha and not faults:
            # A reward of their own for the end, such as -1 for a hole, takes few values.
            distinct = min(map(_distinct, (self.targets, self.targets - seen.x.r[self.odd])))
            if distinct > 2 or self.history.recording["way"]["listens"]:
                raise CannotJudge("at the end of an episode its target is not r; make it so")
            notes.append("It puts a reward of its own at the end of an episode.")
        self._review_time_limits(faults, notes)

    def _is_in_another_world(self) -> bool:
        """Their file may make Blackjack for another algorithm, and never hand it to this one."""
        recording, live = self.history.recording, [step.s for step in self.history.steps]
        is_gyms = recording["source"] or not recording["is_own"]
        return bool(self.is_ours and is_gyms and np.isin(self.seen.s_next[self.odd], live).all())

    def _fault(self, looks_past: bool) -> Fault | None:
        x, count = self.seen.x, self.odd.sum()
        if count > 2 and self.is_still[self.seen.ended & self.seen.is_fair].all():
            return fault("skipped-last-update")
        # What looks ahead at s adds something at an end too, though the terminal value is 0.
        adds_a_seen_value = looks_past and x.there[self.odd].any()
        if self._is_no_terminal_value() and (adds_a_seen_value or self._adds_an_unseen_value()):
            return fault("terminal-bootstrap")
        if count > 5 and gives(x, 0 * x.there, (1, self.alpha, 0))[self.odd].all():
            return fault("wrong-formula", KEEPS_OLD)
        # At a hole alone, any of these may come to the same as the rule.
        is_always = count > 5 and count == (self.seen.ended & self.seen.is_fair).sum()
        for name, value in (("0", 0), ("r", x.r)):
            if is_always and (x.new == value)[self.odd].all():
                return fault("wrong-formula", OVERWRITES.format(name))
        # Where other steps pay too, a 0 for the last may be a reward of their own.
        is_all_it_pays = all(map(self.history.recording.get, ("pays_at_end", "is_end_paid")))
        if is_always and is_all_it_pays and (abs(self.targets) < 1e-4).all():
            return fault("wrong-formula", LEAVES_OUT_R)
        return None

    def _is_no_terminal_value(self) -> bool:
        """Code that sets some rows to 0 has its own idea of where episodes end, and a level row
        there may stand for a last reward. Only in its own world is a random one surely missed."""
        recording = self.history.recording
        is_theirs = recording["is_own"] and (recording["makes_its_own"] or not self.is_ours)
        is_missed = is_theirs and np.ptp(self.seen.x.there[self.odd], axis=1).all()
        return bool(recording["sure_end"] and (is_missed or not self.history.is_zeroed))

    def _adds_an_unseen_value(self) -> bool:
        """Where it numbers states its own way, the terminal row is out of sight."""
        is_unseen = self.is_unset[self.odd].all()
        if not (is_unseen and self.odd.sum() > 5 and np.nan_to_num(self.history.initial).any()):
            return False
        ahead = (self.targets - self.seen.x.r[self.odd]) / self.fit.gamma
        # It must be such a value as the table started with, and not a bonus.
        low, high = np.nanmin(self.history.initial), np.nanmax(self.history.initial)
        is_such = abs(ahead - (low + high) / 2) < 0.6 * (high - low) + 1e-3
        return _distinct(ahead) <= self.history.width and bool(is_such.all())

    def _review_time_limits(self, faults: list[Fault], notes: list[str]) -> None:
        cuts = self.seen.was_cut & self.seen.is_fair & ~self.goes_on
        if cuts.any() and self.is_still[cuts].all() and not faults:
            notes.append("It makes no update on the step at which a time limit cuts in.")
        elif cuts.sum() > 1 and self.stops[cuts].all():
            mistake = fault("truncation-as-termination")
            recording = self.history.recording
            if self.is_ours and recording["is_for_any_world"] and not recording["makes_its_own"]:
                faults.append(mistake)
            else:  # In the world that it is meant for, the limit may never be reached.
                notes.append(mistake.message)


def _distinct(values: Floats) -> int:
    return len(set(values.round(2)))
