"""Putting their code through the trials, as a function that trains or as a class that updates."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from agents.algorithm import Algorithm
from agents.coursework.check.conventions import Signature, meaning_of, read_table, write_table
from agents.coursework.check.recorder import Recorder
from agents.coursework.check.trials import (
    ALPHA,
    GAMMA,
    N_ACTIONS,
    N_STATES,
    ONE_STEP,
    SPARE,
    TERMINAL,
    CannotJudge,
    Course,
    Seen,
    Suite,
    Table,
    Trial,
    courses,
    epsilon_for,
)

# Plenty, since progress reports often divide by a tenth or a hundredth of it.
EPISODES_ASKED = 100
TIE_TRIALS = 16
FIRST_TIE = (
    "It always takes the first of tied actions. That is allowed, but it explores lopsidedly."
)
NO_GAMMA = "it takes no gamma, and faults can hide unless γ is set below 1"
_real_default_rng = np.random.default_rng


def _seed_everything(seed: int) -> None:
    """So that a table of random initial values comes out the same in two calls."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    streams = ([seed, number] for number in count())

    def default_rng(seed: Any = None) -> np.random.Generator:
        return _real_default_rng(next(streams) if seed is None else seed)

    np.random.default_rng = default_rng


def suites_for(target: Any, algorithm: Algorithm, seed: int) -> list[Suite]:
    if not callable(target):
        raise CannotJudge("it is neither a function nor a class")
    shape = (ClassShape if isinstance(target, type) else FunctionShape)(target, algorithm)
    suites = [shape.suite(ALPHA, seed)]
    # Left without α, Monte Carlo code often takes the mean: a second path, with its own mistakes.
    if (
        algorithm.waits_for_end
        and "alpha" in shape.signature
        and not shape.signature.is_required("alpha")
    ):
        suites.append(shape.suite(None, seed))
    return suites


def _settings(algorithm: Algorithm, alpha: float | None) -> dict[str, float]:
    return {"gamma": GAMMA, "epsilon": epsilon_for(algorithm)} | ({"alpha": alpha} if alpha else {})


class FunctionShape:
    def __init__(self, function: Callable[..., Any], algorithm: Algorithm) -> None:
        self.function, self.algorithm = function, algorithm
        self.signature = Signature(function, leading=("env",))
        if "gamma" not in self.signature:
            raise CannotJudge(NO_GAMMA)

    def train(
        self, episodes: Sequence[Course], seed: int, settings: dict[str, float]
    ) -> tuple[Recorder, Table]:
        _seed_everything(seed)
        env = Recorder(episodes, seed)
        returned = self.signature.call(
            self.function,
            {"env": env, "episodes": EPISODES_ASKED, "seed": seed, **settings},
            rng=_real_default_rng(seed),
            max_steps=1000,
            states=N_STATES,
            actions=N_ACTIONS,
        )
        if not env.episodes:
            raise CannotJudge("it never steps the environment that it is given")
        parts = returned if isinstance(returned, tuple) else [returned]
        # A policy may have the shape of a table too, but Q comes first.
        table = next(filter(None, map(read_table, parts)), None)
        if table is None or np.isnan(table[SPARE]).all():
            raise CannotJudge("it does not return Q: an array or a dict, by state and then action")
        return env, table

    def suite(self, alpha: float | None, seed: int) -> Suite:
        settings, taken = _settings(self.algorithm, alpha), self.signature
        suite = Suite(
            alpha if "alpha" in taken else None,
            settings["epsilon"] if "epsilon" in taken else None,
            [],
        )
        seeds = count(seed * 1000)

        def untrained(seed: int) -> Table:
            return self.train([], seed, settings)[1]

        at_first = untrained(seed)
        is_fixed = _alike(at_first, untrained(seed + 1))
        for episodes, trial_seed in zip(courses(self.algorithm, seed), seeds, strict=False):
            env, final = self.train(episodes, trial_seed, settings)
            suite.trials.append(
                Trial(at_first if is_fixed else untrained(trial_seed), env.steps, final)
            )
            suite.extra_episodes |= env.episodes > EPISODES_ASKED + 1
            if env.ignored_a_cut and not suite.notes:
                suite.notes.append(
                    "It goes on stepping after `truncated`, so a time limit has no effect."
                )
        if not _alike(at_first, untrained(seed)):
            raise CannotJudge(
                "its table starts differently each time: make Q afresh, with fixed values"
            )
        if is_fixed and self._takes_first_tie(seeds, settings):
            suite.notes.append(FIRST_TIE)
        return suite

    def _takes_first_tie(self, seeds: Iterator[int], settings: dict[str, float]) -> bool:
        greedy = settings | {"epsilon": 0.01}
        steps = (self.train([ONE_STEP], next(seeds), greedy)[0].steps[0] for _ in range(TIE_TRIALS))
        return sum(step.a == 0 for step in steps) >= TIE_TRIALS - 3


def _alike(one: Table, other: Table) -> bool:
    return np.array_equal(np.delete(one, SPARE, 0), np.delete(other, SPARE, 0), equal_nan=True)


class ClassShape:
    def __init__(self, cls: type, algorithm: Algorithm) -> None:
        self.cls, self.algorithm = cls, algorithm
        self.signature = Signature(cls, leading=("states", "actions"))
        if not hasattr(cls, "update_Q"):
            raise CannotJudge("the class has no update_Q method")

    def build(self, settings: dict[str, float]) -> tuple[Any, set[str]]:
        """A new model, and which of the settings it took: as arguments, else as attributes."""

        def with_spaces(states: Any, actions: Any) -> Any:
            wanted = {"states": states, "actions": actions, "env": Recorder([], 0), **settings}
            if not self.signature.parameters:  # It passes *args on to the class above it.
                return self.cls(states, actions)
            return self.signature.call(self.cls, wanted, seed=0, rng=_real_default_rng(0))

        try:
            model = with_spaces(N_STATES, N_ACTIONS)
        except TypeError:
            model = with_spaces(list(range(N_STATES)), list(range(N_ACTIONS)))
        taken = {meaning for meaning in settings if meaning in self.signature}
        for name in dir(model):
            if (meaning := meaning_of(name)) in settings.keys() - taken and name[0] != "_":
                setattr(model, name, settings[meaning])
                taken.add(meaning)
        if "gamma" not in taken:
            raise CannotJudge(NO_GAMMA)
        return model, taken

    def suite(self, alpha: float | None, seed: int) -> Suite:
        settings, rng = _settings(self.algorithm, alpha), random.Random(seed)
        _seed_everything(seed)
        model, taken = self.build(settings)
        update = Signature(model.update_Q, leading=("x",))
        knows_ends = "terminated" in update or self.algorithm.waits_for_end
        suite = Suite(
            alpha if "alpha" in taken else None,
            settings["epsilon"] if "epsilon" in taken else None,
            [],
        )
        if not knows_ends:
            suite.notes.append(
                "update_Q takes no `terminated`, so a terminal state's value must stay 0."
            )
        with suppress(Exception):  # `b` is optional, and only ever earns a note.
            if not np.ptp(_table_of(model)[0]) and model.b(0, 0) > model.b(1, 0):
                suite.notes.append(FIRST_TIE)
        for episodes in courses(self.algorithm, seed):
            model, _ = self.build(settings)
            if not self.algorithm.waits_for_end:
                self._preset(model, rng, knows_ends)
            initial, steps = _table_of(model), []
            for course in episodes:
                seen = _acted_out(course, rng)
                self._teach(model, update, seen)
                steps += seen
            if knows_ends or not np.nan_to_num(initial[TERMINAL]).any():
                suite.trials.append(Trial(initial, steps, _table_of(model)))
            else:
                raise CannotJudge(
                    "update_Q takes no `terminated`, and Q cannot be set to 0 at the end"
                )
        return suite

    @staticmethod
    def _preset(model: Any, rng: random.Random, terminal_too: bool) -> None:
        """Distinct values, so that one update shows which of them it used."""
        values: Table = [[*rng.sample(range(1, 13), N_ACTIONS)] for _ in range(N_STATES)]
        values[0] = [value - 20 for value in values[0]]
        if not terminal_too:
            values[TERMINAL] = [0] * N_ACTIONS
        # A table that will not be written to is checked from the values that it starts with.
        with suppress(TypeError, LookupError, ValueError):
            write_table(model.Q, values)

    def _teach(self, model: Any, update: Signature, steps: list[Seen]) -> None:
        if self.algorithm.waits_for_end:
            model.update_Q([step[:3] for step in steps])
            return
        for step in steps:
            try:
                # Without a′ first, where it can be done without: a fifth place may mean `done`.
                length = 5 if self.algorithm.needs_next_action else 4
                update.call(model.update_Q, step._asdict() | {"x": step[:length]})
            except (ValueError, IndexError):
                update.call(model.update_Q, step._asdict() | {"x": step[:5]})


def _table_of(model: Any) -> Table:
    table = read_table(getattr(model, "Q", None))
    if table is None:
        raise CannotJudge("its Q cannot be read as Q[state][action]")
    return table


def _acted_out(course: Course, rng: random.Random) -> list[Seen]:
    states, last = course.states, len(course.rewards) - 1
    actions = rng.choices(range(rng.choice((2, N_ACTIONS))), k=len(states))
    return [
        Seen(
            states[t],
            actions[t],
            r,
            states[t + 1],
            actions[t + 1],
            t == last and not course.is_cut,
            t == last and course.is_cut,
        )
        for t, r in enumerate(course.rewards)
    ]
