"""The child process: it runs their file, and leaves its recordings in a folder, as JSON."""

from __future__ import annotations

import ast
import builtins
import faulthandler
import inspect
import json
import os
import random
import sys
import traceback
from collections.abc import Callable
from functools import partial
from itertools import count, islice, product, takewhile
from pathlib import Path
from time import monotonic
from types import ModuleType
from typing import Any

import numpy as np

from . import draws, guard, imports, making, old_gym, source
from .arguments import BLIND, MOST_TRIALS, Caller, is_required, parameters_of
from .blank import Blank
from .conventions import SETTINGS, CannotRun, meaning_of, rule_named
from .driving import drive, may_train, methods_of
from .listening import Listener
from .observer import Enough, Idle
from .watch import Watch
from .world import Recorder

FEW_STEPS = 100  # Where the file itself takes no more, its function is called too.
# To try in turn. Much code has Taxi's six actions written in, or reads a map or a hand of cards.
WORLDS: list[Callable[[], Recorder]] = [
    Recorder,
    lambda: Recorder(Blank(range(6))),
    lambda: Recorder(Blank(is_grid=True)),
    partial(making.make, "FrozenLake-v1"),
    partial(making.make, "Blackjack-v1"),
]


class Session:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.path, self.agent = job, Path(job["file"]), job["agent"]
        self.recordings: list[dict[str, Any]] = []
        self.troubles: list[dict[str, Any]] = []
        self._due = monotonic() + job["seconds"] * 0.6  # For starting another trial.
        self.module = ModuleType("__main__")
        self.module.__file__ = str(self.path)

    def attempt(self, run: Callable[[], Any], focus: str = "", label: str = "") -> bool:
        """Whether a table was seen to change. `label` names what we call, if it is we who do."""
        watch = (Listener if self.job["listens"] else Watch)(
            self.job | {"agent": self.agent}, focus
        )
        watch.facts["owner"] = label.split(".") if label else []
        sys.settrace(watch.trace)
        try:
            run()
        except Enough:
            pass
        except BaseException as error:  # Whatever their code does, exit() included, is a finding.
            sys.settrace(None)
            watch.facts["trouble"] = self.trouble(error, "n_states" in watch.facts)
        finally:
            sys.settrace(None)
        recording = watch.recording()
        if not recording["tables"] or ("trouble" in watch.facts and len(watch.steps) < 20):
            return False
        # A loop called `q_learning` may well be handed a SARSA agent.
        rules = [
            set(map(rule_named, recording[key])) - {None} for key in ("words", "updaters", "owner")
        ]
        self.recordings.append(
            {**recording, "driven": bool(label), "rules": [*max(rules, key=bool)]}
        )
        return True

    def trouble(self, error: BaseException, stepped: bool = False) -> str:
        what = str(error) if isinstance(error, CannotRun) else f"{type(error).__name__}: {error}"
        what = "it calls exit()" if isinstance(error, SystemExit) else what[:300]
        what = "it runs on and on without a step" if isinstance(error, Idle) else what
        frames = traceback.extract_tb(error.__traceback__)
        places = [(f.filename, f.lineno) for f in frames if source.is_theirs(f.filename)]
        if isinstance(error, SyntaxError):
            what, places = f"SyntaxError: {error.msg}", [(error.filename or "", error.lineno)]
        place = source.place(places[-1][0], places[-1][1] or 0) if places else None
        self.troubles.append({"what": what, "place": place, "stepped": stepped})
        return what

    def run_file(self) -> None:
        """Statement by statement, so that a plot or a test that fails does not stop the rest."""
        for name, text in source.pieces(self.path):
            try:
                statements = list(source.statements(text, name))
            except SyntaxError as error:
                self.trouble(error)
                continue
            for statement in statements:
                self.attempt(partial(self._execute, statement, name), self.job["name"])

    def _execute(self, statement: ast.stmt, file: str) -> None:
        exec(compile(ast.Module([statement], []), file, "exec"), vars(self.module))

    def drive(self, name: str) -> bool:
        owner, _, method = name.partition(".")
        target = vars(self.module)[owner]
        methods = (
            [method] if method or not isinstance(target, type) else methods_of(target, self.agent)
        )
        for each, world in product(methods, self._worlds_for(target)):
            run = partial(self._try, partial(drive, target=target, method=each), f"{owner}.{each}")
            if run(world, SETTINGS):
                alpha = parameters_of(target).get("alpha")
                if self.agent.startswith("mc") and alpha and alpha.default is None:
                    # Without α it often takes the mean: a second path, with its own mistakes.
                    run(world, {key: SETTINGS[key] for key in ("gamma", "epsilon")})
                return True
        return False

    def _worlds_for(self, target: Any) -> list[Callable[[], Recorder]]:
        """Their own first, if it asks for one."""
        takes = parameters_of(target)
        usual = takes["actions"].default if "actions" in takes else None
        code = getattr(source.code_of(target), "__code__", None)
        written = source.actions_in(code.co_filename) if code else []
        moves = list(range(usual)) if type(usual) is int else written
        sized = [lambda: Recorder(Blank(moves))] if moves else []
        kinds = [each for each in vars(self.module).values() if making.is_a_world(each)]
        own: list[Callable[[], Recorder]] = [lambda: Recorder.made[0]] * bool(Recorder.made)
        own = own or [partial(self._made_from, each) for each in kinds[::-1][:2]]
        is_first = "env" in takes or (kinds and not {"states", "actions"} & set(takes))
        return [*own, *sized, *WORLDS] if is_first else [*sized, *WORLDS, *own]

    def _made_from(self, cls: type) -> Recorder:
        return Recorder(Caller(Recorder(), self.agent, {}, {})(cls))

    def _try(
        self,
        run: Callable[[Caller], Any],
        label: str,
        world: Callable[[], Recorder],
        settings: dict[str, float],
    ) -> bool:
        """With other arguments in turn, for as long as it raises an error."""
        callers: list[Caller] = []

        def attempt(picks: dict[str, int]) -> None:
            env = world()
            env.is_handed = True
            callers.append(Caller(env, self.agent, settings, picks))
            run(callers[-1])

        queue: list[dict[str, int]] = [{}]
        for picks in islice(queue, MOST_TRIALS):
            troubles = len(self.troubles)
            if monotonic() < self._due and self.attempt(partial(attempt, picks), label=label):
                # What they do whatever is guessed is not the fault of a guess.
                guessed = callers[-1].guessed
                for pick in range(len(BLIND)) if guessed else ():
                    if (other := picks | dict.fromkeys(guessed, pick)) != dict.fromkeys(
                        guessed, 0
                    ) | picks:
                        self.attempt(partial(attempt, other), label=label)
                return True
            if callers and len(self.troubles) > troubles:
                queue += [each for each in callers[-1].others() if each not in queue]
        return False

    def defined(self) -> list[str]:
        return [
            name
            for name, value in vars(self.module).items()
            if (inspect.isfunction(value) or isinstance(value, type))
            and value.__module__ == "__main__"
        ]

    def _try_another_gamma(self) -> None:
        """At γ = 1 nothing shows whether γ is used at all."""
        for recording in self.recordings[:1]:
            numbers = (by["numbers"] for step in recording["steps"] for by in step["by"].values())
            gammas = {v for k, v in next(numbers, {}).items() if meaning_of(k) == "gamma"}
            for name in [each for each in recording["owner"] if each in self.defined()][-1:]:
                is_set = "gamma" in parameters_of(vars(self.module)[name])
                if gammas == {1} and is_set and not self.job["real"] and self.drive(name):
                    self.recordings[-1]["is_for_gamma"] = True

    def run(self) -> None:
        self.run_file()
        name, defined = self.job["name"], self.defined()
        if name and name.partition(".")[0] not in vars(self.module):
            raise CannotRun(
                f"the file has no {name!r}; it defines {', '.join(defined) or 'nothing'}"
            )
        if self.job["listens"]:
            self._call_what_needs_nothing([name] if name else defined)
        elif name:
            if not (self.job["real"] and self.recordings):
                self.drive(name)
        elif any(
            self._is_meant(e["rules"]) and len(e["steps"]) > FEW_STEPS for e in self.recordings
        ):
            self._try_another_gamma()
        else:
            able = [each for each in defined if may_train(vars(self.module)[each], self.agent)]
            rules = {each: [*filter(None, [rule_named(each)])] for each in able}
            meant = sorted(
                filter(lambda n: self._is_meant(rules[n]), able), key=lambda n: not rules[n]
            )
            if not [each for each in meant[:6] if self.drive(each)] and meant and rules[meant[0]]:
                # Else some other algorithm would be judged in its place.
                self.recordings = [
                    each for each in self.recordings if self._is_meant(each["rules"])
                ]
            elif not self.recordings and len(able) == 1 and not meant:
                self.drive(able[0])

    def _call_what_needs_nothing(self, names: list[str]) -> None:
        for name in (each for each in names if rule_named(each) == self.agent):
            target = vars(self.module).get(name)
            if self.recordings or not inspect.isfunction(target):
                continue
            if not any(map(is_required, parameters_of(target).values())):
                self.attempt(target, label=name)

    def _is_meant(self, rules: list[str]) -> bool:
        """Going by the algorithms that its names speak of."""
        return not rules or self.agent in rules or (self.agent, rules) == ("mc-prediction", ["mc"])


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    streams, real = ([seed, number] for number in count()), np.random.default_rng
    vars(np.random)["default_rng"] = lambda seed=None: real(next(streams) if seed is None else seed)


def _find_their_modules(path: Path, module: ModuleType) -> None:
    """A file in a project imports from its own folder, from the project's, or from its package."""
    imports.look_in(list(path.parents)[:4])
    packages = list(takewhile(lambda folder: (folder / "__init__.py").exists(), path.parents))[:3]
    module.__package__ = ".".join(folder.name for folder in reversed(packages)) or None


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    job = json.loads((folder / "job.json").read_bytes())
    faulthandler.dump_traceback_later(job["seconds"], file=(folder / "stack").open("w"), exit=True)
    session = Session(job)
    sys.argv, sys.modules["__main__"] = [job["file"]], session.module
    _find_their_modules(session.path, session.module)
    _seed(job["seed"])
    is_real = job["real"] or job["listens"]
    cuts = not job["agent"].startswith("mc")
    making.intercept({**job, "real": is_real, "cuts": cuts, **source.habits(session.path)})
    old_gym.restore()
    draws.note_draws()
    imports.forgive(source.is_theirs, {"pandas": old_gym.restore_pandas})
    builtins.input = lambda prompt="": "1"  # It does for "press Enter", a number, or a menu.
    guard.protect(folder)
    try:
        session.run()
    except Exception as error:
        session.trouble(error)
    report = {"recordings": session.recordings, "troubles": session.troubles}
    (folder / "report.json").write_text(json.dumps({**report, "missing": imports.missing}))
    os._exit(0)  # Threads or exit handlers of theirs must not hold us up.
