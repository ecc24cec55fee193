"""A reading is one account of what their code does, right or wrong, that can be put to the test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm
from agents.coursework.check.trials import N_ACTIONS, N_STATES, SPARE, TERMINAL, Seen, Trial
from agents.learner import NONE, Learner, Parameters, Rule, Transition, observe
from agents.monte_carlo import backward_pass
from agents.update import Update, update
from envs.arrays import Bools, Floats

TOLERANCE = 2e-4  # Well above float32's rounding, and well below any mistake.
MOST_BRANCHES = 500


class Branch(NamedTuple):
    q: Floats
    log: list[tuple[int, Update]]  # Each update, with the index of the step that made it.


@dataclass(frozen=True)
class Reading:
    algorithm: Algorithm
    params: Parameters
    epsilon: float = 0.0
    fill: float = 0.0  # The value of an entry that their dict does not hold yet.
    rule: Rule | None = None  # In place of the algorithm's own.
    takes: Callable[[Seen], Seen] | None = None  # How it misreads a transition.
    skips_cut_step: bool = False
    any_next_action: bool = False  # The a′ in the target may be any, not just the one taken.
    counts_from: int = 0  # The samples that a mean starts out with.
    # Monte Carlo's choices:
    oldest_first: bool = False
    keeps_last_visit: bool = False
    visits_by_state: bool = False

    def table(self, rows: list[list[float]]) -> Floats:
        table = np.array(rows, np.float64)
        return np.where(np.isnan(table), self.fill, table)

    def outcomes(self, trial: Trial, pruned: bool = False) -> list[Branch] | None:
        """Each table that it could lead to: several, where a′ went unseen. None if too many.

        If `pruned`, a branch is dropped once it has left an entry at another value than theirs.
        """
        rng = np.random.default_rng(0)
        learner = self.algorithm.new_learner(N_STATES, N_ACTIONS, 0, len(trial.steps), rng)
        learner.updates[:] = self.counts_from
        rule = self.rule or (
            self._monte_carlo if self.algorithm.waits_for_end else self.algorithm.learn
        )
        branches, final, t = [Branch(self.table(trial.initial), [])], self.table(trial.final), 0
        last_visits = {step[:2]: index for index, step in enumerate(trial.steps)}
        for index, seen in enumerate(trial.steps):
            if seen.truncated and self.skips_cut_step:
                continue
            counts, grown = learner.updates.copy(), {}
            for branch in branches:
                for step in self._transitions(seen, t):
                    log: list[Update] = []
                    learner = learner._replace(q=branch.q.copy(), updates=counts.copy(), log=log)
                    observe(rule, learner, step, self.params)
                    records = branch.log + [(index, each) for each in log]
                    grown[learner.q.tobytes()] = Branch(learner.q, records)
            branches, entry = list(grown.values()), seen[:2]
            if pruned and self.any_next_action and last_visits[entry] == index:
                branches = [each for each in branches if not differences(each.q, final)[entry]]
            if len(branches) > MOST_BRANCHES:
                return None
            t = 0 if seen.terminated or seen.truncated else t + 1
        return branches

    def explains(self, trial: Trial) -> bool | None:
        """None if it cannot be told."""
        outcomes, final = self.outcomes(trial, pruned=True), self.table(trial.final)
        return (
            None
            if outcomes is None
            else any(not differences(each.q, final).any() for each in outcomes)
        )

    def _transitions(self, seen: Seen, t: int) -> Iterator[Transition]:
        seen = self.takes(seen) if self.takes else seen
        is_open = self.algorithm.needs_next_action and (self.any_next_action or seen.a_next == NONE)
        for a_next in range(N_ACTIONS) if is_open and not seen.terminated else [seen.a_next]:
            yield Transition(*seen._replace(a_next=a_next), t, self.epsilon)

    def _monte_carlo(self, learner: Learner, step: Transition, params: Parameters) -> None:
        """Our rule's returns, applied to whichever visits this reading counts, in its order."""
        if not (step.terminated or step.truncated):
            return
        visits: list[Update] = []
        scratch = learner._replace(q=learner.q.copy(), updates=learner.updates.copy(), log=visits)
        backward_pass(scratch, step.t, params, by_action=True)
        if not params.every_visit:
            ordered = visits[::-1] if self.keeps_last_visit else visits
            counted = {(each.s, 0 if self.visits_by_state else each.a): each for each in ordered}
            visits = [each for each in visits if each in counted.values()]
        for each in visits[::-1] if self.oldest_first else visits:
            update(learner, each.s, each.a, each.parts, params.alpha, each.t)


def differences(ours: Floats, theirs: Floats) -> Bools:
    apart: Bools = ~(np.abs(ours - theirs) <= TOLERANCE * (1 + np.abs(ours)))
    apart[SPARE] = False
    apart[TERMINAL] &= theirs[TERMINAL] != 0  # To zero it is one way of not bootstrapping from it.
    return apart
