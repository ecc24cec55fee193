"""One go at their file: running it, and calling whatever in it is meant to train."""

from __future__ import annotations

import ast
import inspect
import sys
import traceback
from collections.abc import Callable
from functools import partial
from itertools import islice, product
from pathlib import Path
from time import monotonic
from types import ModuleType
from typing import Any

from . import files, source
from .arguments import MOST_TRIALS, USUAL, Caller
from .blank import FORMS
from .candidates import World, worlds_for
from .conventions import SETTINGS, CannotRun, meaning_of, rule_named
from .driving import drive, may_train, methods_of
from .lifting import UNDERSTUDY, lifted
from .listening import Listener
from .observer import Enough, Idle
from .parameters import parameters_of
from .roles import Learning
from .understudy import Understudy
from .watch import Watch
from .world import Recorder

FEW_STEPS = 100  # Where the file itself takes no more, its function is called too.


class Session:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.path, self.agent = job, Path(job["file"]), job["agent"]
        self.recordings: list[dict[str, Any]] = []
        self.troubles: list[dict[str, Any]] = []
        self._due = monotonic() + job["seconds"] * 0.6  # For starting another trial.
        self._made: list[Recorder] = []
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
        named = max(rules, key=bool)
        sources = {by["file"] for step in watch.steps[:50] for by in step["by"].values()}
        is_picked = self.agent in named or ((self.job["name"] or label) and not named)
        may_be_another = not is_picked and any(map(source.has_several_rules, sources))
        recording.update(driven=bool(label), rules=[*named], may_be_another=may_be_another)
        # A function that takes `env`, or a class like our library's, cannot choose its world.
        recording["is_for_any_world"] = label.partition(".")[2] in ("", "update_Q")
        self.recordings.append(recording)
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

    def statements(self) -> list[tuple[ast.stmt, str]]:
        """Each with the name of its file or cell."""
        found = []
        for name, text in files.pieces(self.path):
            text = files.without_old_prints(text, name) if self.job["lifts"] else text
            try:
                found += [(each, name) for each in files.statements(text, name)]
            except SyntaxError as error:
                self.trouble(error)
        return found

    def run_file(self, statements: list[tuple[ast.stmt, str]]) -> None:
        """Statement by statement, so that a plot or a test that fails does not stop the rest."""
        for statement, file in statements:
            self.attempt(partial(self._execute, statement, file), self.job["name"])
        self._made = list(Recorder.made)

    def _execute(self, statement: ast.stmt, file: str) -> None:
        try:
            exec(compile(ast.Module([statement], []), file, "exec"), vars(self.module))
        except Exception:
            # A setting that was to come from the command line gets one of ours.
            for name in map(ast.unparse, getattr(statement, "targets", ())):
                if (meaning := meaning_of(name)) in (*SETTINGS, "episodes") and name != "y":
                    vars(self.module).setdefault(name, USUAL[meaning][0])
            raise

    def drive(self, name: str) -> bool:
        owner, _, method = name.partition(".")
        target = vars(self.module)[owner]
        methods = (
            [method] if method or not isinstance(target, type) else methods_of(target, self.agent)
        )
        for each, world in product(methods, worlds_for(target, vars(self.module), self._made)):
            run = partial(self._try, partial(drive, target=target, method=each), f"{owner}.{each}")
            before = len(self.recordings)
            if run(world, SETTINGS):
                tried = methods[: methods.index(each)]
                loops = (n for n in tried if "step" in getattr(target, n).__code__.co_names)
                unrun = next(loops, None)
                for recording in self.recordings[before:]:
                    recording["unrun"] = unrun
                alpha = parameters_of(target).get("alpha")
                if self.agent.startswith("mc") and alpha and alpha.default is None:
                    # Without α it often takes the mean: a second path, with its own mistakes.
                    run(world, {key: SETTINGS[key] for key in ("gamma", "epsilon")})
                return True
        return False

    def _try(
        self,
        run: Callable[[Caller], Any],
        label: str,
        world: World,
        settings: dict[str, float],
    ) -> bool:
        """With other arguments in turn, for as long as it raises an error."""
        callers: list[Caller] = []

        def attempt(picks: dict[str, int]) -> None:
            callers.append(Caller(world(), self.agent, settings, picks))
            run(callers[-1])

        queue: list[dict[str, int]] = [{}]
        for picks in islice(queue, MOST_TRIALS):
            troubles = len(self.troubles)
            if monotonic() < self._due and self.attempt(partial(attempt, picks), label=label):
                for other in callers[-1].other_guesses():  # What none of them changes is theirs.
                    self.attempt(partial(attempt, other), label=label)
                return True
            if callers and len(self.troubles) > troubles:
                queue += [each for each in callers[-1].others() if each not in queue]
        return False

    def defined(self, is_imported: bool = False) -> list[str]:
        """Its functions and classes, or those that it takes from other files of theirs."""
        return [
            name
            for name, value in vars(self.module).items()
            if (inspect.isfunction(value) or isinstance(value, type))
            and (value.__module__ != "__main__") == is_imported
            and source.is_their_class(value)
        ]

    def _try_another_gamma(self) -> None:
        """At γ = 1 nothing shows whether γ is used at all."""
        for recording in self.recordings[:1]:
            numbers = (by["numbers"] for step in recording["steps"] for by in step["by"].values())
            gammas = {v for k, v in next(numbers, {}).items() if meaning_of(k) == "gamma"}
            for name in [each for each in recording["owner"] if each in self.defined()][-1:]:
                is_set = "gamma" in parameters_of(vars(self.module)[name])
                if gammas == {1} and is_set and self.drive(name):
                    self.recordings[-1]["is_for_gamma"] = True

    def run(self) -> None:
        self.run_file(self.statements())
        self._call_what_has_not_trained()

    def run_lifted(self) -> None:
        """With states in each form, since nothing says which their code is written for."""
        found = []
        for form in FORMS:
            Recorder.options.update(form=form, is_grid=form == "cells")
            understudy = self._lift(form, [])
            if understudy.is_rehearsal:
                understudy = self._lift(form, sorted(understudy.moves_taken, key=str))
            found += self.recordings[:3] * (not understudy.is_rehearsal)
        self.recordings = found

    def _lift(self, form: str, moves: list[Any]) -> Understudy:
        statements, self.recordings = self.statements(), []
        learning = Learning(ast.Module([each for each, _ in statements], []), self.agent)
        understudy = vars(self.module)[UNDERSTUDY] = Understudy(self.agent, learning, form, moves)
        self.run_file([(lifted(each, learning), file) for each, file in statements])
        self._call_what_has_not_trained()
        return understudy

    def _call_what_has_not_trained(self) -> None:
        is_once = self.job["real"] or self.job["listens"] or self.job["lifts"]
        meant = [each for each in self.recordings if self._is_meant(each["rules"])]
        if self.job["name"]:
            name = self._in_full(self.job["name"])
            if not (is_once and self.recordings):
                self.drive(name)
        elif any(len(each["steps"]) > FEW_STEPS for each in meant):
            if not is_once:
                self._try_another_gamma()
        else:
            if self._names_the_agent():  # Else some other algorithm may be judged in its place.
                self.recordings = meant
            self._drive_what_is_meant(self._able(self.defined()))
            if not self.recordings and not self.job["listens"]:  # Its world may need a screen.
                imported = self._able(self.defined(is_imported=True))
                self._drive_what_is_meant([n for n in imported if rule_named(n) == self.agent])

    def _in_full(self, name: str) -> str:
        """A method may be named without its class."""
        scope, defined = vars(self.module), self.defined()
        if name.partition(".")[0] in scope:
            return name
        if len(owners := [each for each in defined if hasattr(scope[each], name)]) == 1:
            return f"{owners[0]}.{name}"
        raise CannotRun(f"the file has no {name!r}; it defines {', '.join(defined) or 'nothing'}")

    def _names_the_agent(self) -> bool:
        """Whether a function, a class or a method of the file is called after it."""
        names = (n for each in self.defined() for n in (each, *vars(vars(self.module)[each])))
        return self.agent in map(rule_named, names)

    def _able(self, names: list[str]) -> list[str]:
        return [each for each in names if may_train(vars(self.module)[each], self.agent)]

    def _drive_what_is_meant(self, able: list[str]) -> None:
        rules = {each: [*filter(None, [rule_named(each)])] for each in able}
        meant = sorted(filter(lambda n: self._is_meant(rules[n]), able), key=lambda n: not rules[n])
        for name in meant[:6] or able * (len(able) == 1 and not self.recordings):
            self.drive(name)

    def _is_meant(self, rules: list[str]) -> bool:
        """Going by the algorithms that its names speak of."""
        return not rules or self.agent in rules or (self.agent, rules) == ("mc-prediction", ["mc"])
