"""Applying a rule to given transitions, exactly as they were given."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from agents.algorithm import Algorithm
from agents.coursework.experience import Experience
from agents.learner import NONE, Learner, Transition, observe
from agents.settings import Settings
from agents.training.stepper import RECENT, Stepper
from agents.training.trainer import Step
from agents.update import Update, redo, undo
from envs.inputs import InputError, refuse_above

MAX_UPDATES = 2_000_000  # Each keeps its record.


def replay_settings(algorithm: Algorithm, chosen: Mapping[str, Any]) -> Settings:
    """The defaults of an exercise on paper: γ = 1, and α = 0.5 or, for Monte Carlo, the mean."""
    return Settings(alpha="mean" if algorithm.waits_for_end else 0.5).with_(chosen)


def require_learnable(experience: Experience, algorithm: Algorithm) -> None:
    names, title = experience.names, algorithm.title
    if not (names.actions or algorithm.predicts):
        raise InputError(f"{title} needs actions, and the file has none: use td0 or mc-prediction")
    for step, following in zip_longest(experience.steps, experience.steps[1:]):
        if step.terminated:
            continue
        s_next = names.states[step.s_next]
        if algorithm.needs_next_action and step.a_next == NONE:
            raise InputError(
                f"row {step.row}: {title} needs a′, but no action is taken next from {s_next!r}: "
                "give next_action, or mark the row done"
            )
        if (
            algorithm.needs_unbroken_episodes
            and following
            and not step.truncated
            and following.s != step.s_next
        ):
            raise InputError(
                f"row {following.row}: {title} needs whole episodes, but this row does not go on "
                f"from {s_next!r}: mark where episodes end, with done or episode"
            )


def learned_steps(
    experience: Experience, algorithm: Algorithm, settings: Settings, learner: Learner
) -> Iterator[Step]:
    """Hand each transition to the rule, and give the record of what it did."""
    params, episode, t, earned = settings.parameters, 0, 0, 0.0
    for number, given in enumerate(experience.steps, start=1):
        transition = Transition(*given[1:], t, settings.epsilon_in(episode))
        log: list[Update] = []
        observe(algorithm.learn, learner._replace(log=log), transition, params)
        t, earned = t + 1, earned + given.r
        step = Step(number, episode + 1, transition, log, settings, earned)
        yield step
        if step.ends_episode:
            episode, t, earned = episode + 1, 0, 0.0


def learner_for(experience: Experience, algorithm: Algorithm, settings: Settings) -> Learner:
    states, actions = experience.names
    rng = np.random.default_rng(settings.seed)
    return algorithm.new_learner(
        len(states), len(actions), settings.initial_value, len(experience.steps), rng
    )


class Replay(Stepper):
    """All the learning is done at the start. Moving about then applies or undoes its records."""

    def __init__(self, experience: Experience, algorithm: Algorithm, settings: Settings) -> None:
        super().__init__(algorithm, experience.names)
        require_learnable(experience, algorithm)
        self.experience, self.settings = experience, settings
        self._learner = learner_for(experience, algorithm, settings)
        self.steps: list[Step] = []
        updates = 0
        for step in learned_steps(experience, algorithm, settings, self._learner):
            self.steps.append(step)
            updates += len(step.updates)
            refuse_above(MAX_UPDATES, updates, "updates")
        self.recent.extend(self.steps[-RECENT:])

    @property
    def learner(self) -> Learner:
        return self._learner

    @property
    def number(self) -> int:
        """How many transitions have been learned from."""
        return self.last.number if self.last else 0

    @property
    def notes(self) -> list[str]:
        """What the reader passed over, and where the data stops short."""
        cut = [str(step.row) for step in self.experience.steps if step.truncated]
        if not cut:
            return self.experience.notes
        rows = ", ".join(cut[:5]) + (" and more" if len(cut) > 5 else "")
        waits = self.algorithm.waits_for_end
        effect = "G is only the return so far" if waits else "the target still bootstraps"
        return [
            *self.experience.notes,
            f"An episode stops short of an end at row {rows}: there {effect}.",
        ]

    def forward(self) -> None:
        if self.pending or self.number < len(self.steps):
            super().forward()

    def step(self) -> Step:
        self.seek(self.number + 1)
        return self.recent[-1]

    def seek(self, step: int) -> None:
        now, q = self.number, self._learner.q
        redo(q, (update for ahead in self.steps[now:step] for update in ahead.updates))
        undo(q, (update for past in self.steps[step:now] for update in past.updates))
        self.recent.clear()
        self.recent.extend(self.steps[max(step - RECENT, 0) : step])
        self.pending = 0
        if self.last:
            states, actions, rewards = self._learner.episode
            for t, past in enumerate(self.steps[step - self.last.transition.t - 1 : step]):
                states[t], actions[t], rewards[t] = past.transition[:3]
