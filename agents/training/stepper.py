"""Moving through experience one moment at a time, be it a live run or given data."""

from abc import ABC, abstractmethod
from collections import deque

import numpy as np

from agents.algorithm import Algorithm
from agents.learner import NONE, Learner
from agents.training.trainer import Step
from agents.update import Update, redo, undo, undone
from envs.arrays import Floats
from envs.world import Names

RECENT = 10  # How many steps keep their full record.


class Stepper(ABC):
    """A moment is a step, or one update in the pass that some algorithms make at an episode's end.

    The learner makes a whole pass at once. Walking it replays the records onto a copy of the
    table, so what is shown is what was computed.
    """

    def __init__(self, algorithm: Algorithm, names: Names) -> None:
        self.algorithm, self.names = algorithm, names
        self.recent: deque[Step] = deque(maxlen=RECENT)
        self.pending = 0  # How many of the last step's updates are still to be shown.
        self._q_so_far = np.zeros((0, 0))

    @property
    @abstractmethod
    def learner(self) -> Learner: ...

    @abstractmethod
    def step(self) -> Step:
        """Take one transition, with all its updates."""

    @abstractmethod
    def seek(self, step: int) -> None:
        """Go to just after a step, with all its updates."""

    @property
    def last(self) -> Step | None:
        return self.recent[-1] if self.recent else None

    @property
    def q(self) -> Floats:
        """The table at this moment."""
        return self._q_so_far if self.pending else self.learner.q

    @property
    def shown(self) -> int:
        """How many of the last step's updates have been shown."""
        return len(self.last.updates) - self.pending if self.last else 0

    @property
    def in_pass(self) -> bool:
        last, algorithm = self.last, self.algorithm
        if not (last and last.ends_episode and algorithm.ends_in_a_pass):
            return False
        return algorithm.waits_for_end or len(last.updates) > 1

    @property
    def focus(self) -> Update | None:
        """The update that this moment is about."""
        if not (self.last and self.shown):
            return None
        return self.last.updates[self.shown - 1 if self.in_pass else 0]

    def forward(self) -> None:
        if self.pending:
            self.show(self.shown + 1)
        else:
            self.step()
            self.show(0)

    def back(self) -> None:
        if self.in_pass and self.shown:
            self.show(self.shown - 1)
        elif self.last:
            self.seek(self.last.number - 1)

    def show(self, count: int) -> None:
        """In a pass, go to the moment after its first `count` updates."""
        if not (self.last and self.in_pass):
            return
        updates, shown = self.last.updates, self.shown
        if not self.pending:
            self._q_so_far = self.learner.q.copy()
        redo(self._q_so_far, updates[shown:count])
        undo(self._q_so_far, updates[count:shown])
        self.pending = max(len(updates) - count, 0)

    def finish_pass(self) -> None:
        self.show(self.shown + self.pending)

    def q_before_last_step(self) -> Floats:
        return undone(self.learner.q, self.last.updates if self.last else [])

    def return_so_far(self) -> float:
        """The discounted return from the episode's start to the last step."""
        if not self.last:
            return 0.0
        rewards = self.learner.episode.rewards[: self.last.transition.t + 1]
        return float((rewards * self.last.settings.gamma ** np.arange(len(rewards))).sum())

    def update_by(self, rival: Algorithm) -> Update | None:
        """What a one-step algorithm would have made of the last transition, on the same table."""
        if not self.last or rival.waits_for_end:
            return None
        transition = self.last.transition
        if rival.needs_next_action and transition.a_next == NONE and not transition.terminated:
            return None
        log: list[Update] = []
        scratch = self.learner._replace(
            q=self.q_before_last_step(), updates=np.zeros_like(self.learner.updates), log=log
        )
        rival.learn(scratch, transition, self.last.settings.parameters)
        return log[0]
