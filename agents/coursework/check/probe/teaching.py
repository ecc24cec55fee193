"""The loop for code that has none: it is handed each step, or each episode, in its own form."""

from __future__ import annotations

import inspect
import random
import re
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from . import source
from .arguments import Caller
from .conventions import SETTINGS, is_for_values, meaning_of
from .lifting import takes_its_own_steps
from .observer import Observer
from .parameters import is_required, parameters_of
from .world import Recorder

CHOOSES = r"(choose|select|get|pick|take|sample|next)_?(action|move)$|^(act|choose|decide|policy)$"
CHOOSES += r"|^(get_|choose_)?e(ps|psilon)?_?greedy|^action$"
STARTS = r"(^|_)(start|begin|reset|first|new_episode)"
ENDS = r"(^|_)(end|finish|done)|update|learn|improve"
PACKED = r"^\?(x|.*(traj|trans|exper|sars|hist|percept|memory|sample))|^episode$|^rewards$"
PACKED += r"|^\?episode_(data|steps|list|buffer)$"
Step = dict[str, Any]


def is_taught(learn: Any) -> bool:
    """Whether it is handed its experience."""
    takes = parameters_of(learn)
    is_packed = "episodes" not in takes and any(re.search(PACKED, each) for each in takes)
    return ("r" in takes or is_packed) and not takes_its_own_steps(learn)


def acts_and_learns(method: Any) -> bool:
    """As in `act(state, reward, done)`."""
    takes = parameters_of(method)
    return bool(re.search(CHOOSES, method.__name__)) and "r" in takes and "a" not in takes


def memory_of(model: Any, learn: Any) -> str:
    """The list that its caller is to fill with an episode, if that is how it learns."""
    used = learn.__code__.co_names
    lists = (name for name in used if isinstance(getattr(model, name, None), list))
    found = next((name for name in lists if re.search("memory|episode$|traj", name)), "")
    return found * ("step" not in used and not parameters_of(learn))


class Teacher:
    def __init__(self, call: Caller, model: Any, learn: Any) -> None:
        self.call, self.model, self.learn, self.env = call, model, learn, call.env
        self.takes, self.facts = parameters_of(learn), Observer.current.facts
        self.order = source.names_unpacked(learn)  # Within a step that comes as one tuple.
        self.told = set(self.takes if "r" in self.takes else self.order)
        # Some are told of the end by a word in place of s′, as in `if s_ != "terminal"`.
        file, name = learn.__code__.co_filename, getattr(self.takes.get("s_next"), "name", "")
        self.end_words = source.values_compared(file, name, str)
        self.rng = random.Random(Recorder.rng.random())
        self.env.cuts &= "truncated" in self.told

    def methods(self, pattern: str) -> list[Any]:
        found = inspect.getmembers(self.model, inspect.ismethod)
        return [each for name, each in found if name[0] != "_" and re.search(pattern, name.lower())]

    def teach(self) -> NoReturn:
        starts = [each for each in self.methods(STARTS) if parameters_of(each)]
        if self.model and acts_and_learns(self.learn):
            self._follow(None)
        if (
            starts
            and "r" in self.told
            and not {"s", "s_next"} <= self.told
            and "a" not in self.told
        ):
            self._follow(starts[0])
        self._lead()

    def _follow(self, start: Any) -> NoReturn:
        """It keeps s and a itself, and answers each state with an action, as in RL-Glue."""
        ends = [each for each in self.methods(r"(^|_)end") if "r" in parameters_of(each)]
        while True:
            s, ended = self.env.reset()[0], False
            a = self.call(start, ("s",), s=s) if start else self._first_action(s)
            while not ended:
                s, r, ended, _, _ = self.env.step(a)
                step = {"s": s, "s_next": s, "r": r, "terminated": ended, "truncated": False}
                a = self.call(ends[0], r=r, s=s) if ended and ends else self._hand_over(step)

    def _first_action(self, s: Any) -> Any:
        for method in [each for each in self.methods(STARTS) if not parameters_of(each)][:1]:
            method()
        return self._hand_over({"s": s, "s_next": s, "r": 0.0, "terminated": False})

    def _lead(self) -> NoReturn:
        env, choosers = self.env, self.methods(CHOOSES)
        # A SARSA that is not told a′ draws its own, so its choices must be followed.
        may_force = self.call.agent != "sarsa" or "a_next" in self.told or not self.told
        # One that is not told a remembers what it chose, and where. The state it is told is s′.
        is_brief = self.told <= {"s", "r", "s_next", "terminated", "truncated"}
        remembers = "r" in self.takes and is_brief and self.call.agent != "td0"
        may_force &= not remembers
        keeps_one = any(meaning_of(name) in ("a", "a_next") for name in dir(self.model))
        self.facts["draws_own"] = not may_force and (keeps_one or not choosers)

        def choose(s: Any) -> tuple[Any, bool]:
            with suppress(Exception):  # It is always asked, since that may be what makes the row.
                if (a := self.call(choosers[0], ("s",), s=s)) not in env.moves:
                    self.facts["doubt"] = "it has actions of its own; take their number"
                elif not (may_force and self.rng.random() < 0.25):
                    return a, False
            return self.rng.choice(env.moves), True

        # Choosing may leave something behind for the update, so the order must be the usual one.
        chooses_first = may_force and (self.call.agent == "sarsa" or "a_next" in self.told)
        is_stepwise = "r" in self.takes or not self.call.agent.startswith("mc")
        while True:
            for method in self._openers():
                method()
            s, episode, is_over = env.reset()[0], [], False
            chosen = choose(s)
            while not is_over:
                a, env.forced = chosen
                s_next, r, ended, cut, _ = env.step(a)
                chosen = choose(s_next) if chooses_first else chosen
                step = {"s": s, "a": a, "r": r, "s_next": s_next, "a_next": chosen[0]}
                episode.append({**step, "terminated": ended, "truncated": cut})
                if is_stepwise:
                    is_told_once = remembers and "s_next" not in self.told
                    given = self._learn_from(episode[-1] | ({"s": s_next} if is_told_once else {}))
                    if self.call.agent == "sarsa" and not may_force and given in env.moves:
                        s, chosen, is_over = s_next, (given, False), ended or cut
                        continue
                chosen = chosen if chooses_first else choose(s_next)
                s, is_over = s_next, ended or cut
            if not is_stepwise:
                self._hand_over_whole(episode)
            elif self.call.agent.startswith("mc"):
                self._close_episode()

    def _openers(self) -> list[Any]:
        """Monte Carlo may count on its caller to have it empty its lists. None may touch Q."""
        lists = set(self.learn.__code__.co_names if self.call.agent.startswith("mc") else ())
        return [
            each
            for each in self.methods(STARTS)
            if not parameters_of(each)
            and (used := set(each.__code__.co_names)) & lists
            and not any(map(is_for_values, used))
        ][:1]

    def _hand_over(self, step: Step) -> Any:
        if step["terminated"] and self.end_words:
            step = step | {"s_next": self.end_words[0]}
        if "r" in self.takes:
            leading = ("s",) if self.call.agent == "td0" or "a" not in step else ("s", "a")
            return self.call(self.learn, leading if self.model else (), **step)
        whole = ["s", "a", "r", "s_next", *["a_next"] * (self.call.agent == "sarsa")]
        self.facts["fifth"] = not self.order  # A fifth place may mean `done`.
        packed = next(each for each in self.takes if re.search(PACKED, each) or not self.order)
        return self.call(
            self.learn, (), **step | {packed: tuple(map(step.get, self.order or whole))}
        )

    def _learn_from(self, step: Step) -> Any:
        value, watch = self._hand_over(step), Observer.current
        if value is not None and "a_next" not in self.told:  # It may be the a′ to take.
            self.facts["draws_own"] = True
        if isinstance(value, float) and not watch.steps[-1]["by"] and hasattr(self.model, "Q"):
            # It seems to give the new value back, for its caller to store.
            self.facts["doubt"] = "its method changes no table; store the new value there"
            watch.note(0, self.learn.__code__.co_filename, self.learn.__code__.co_firstlineno, {})
            self.model.Q[step["s"]][step["a"]] = value
        return (
            value
            if isinstance(value, (int, np.integer, str)) and not isinstance(value, bool)
            else None
        )

    def _hand_over_whole(self, episode: list[Step]) -> None:
        states, actions, rewards = ([step[key] for step in episode] for key in "sar")
        if "rewards" in self.takes:
            self.call(
                self.learn, ("states", "actions"), states=states, actions=actions, rewards=rewards
            )
            return
        steps = [tuple(map(step.get, self.order or "sar")) for step in episode]
        if not self.takes:
            setattr(self.model, memory_of(self.model, self.learn), steps)
            self.call(self.learn)
        else:
            packed = next(each for each in self.takes if re.search(PACKED, each) or not self.order)
            self.call(self.learn, (), **{packed: steps})

    def _close_episode(self) -> None:
        """Monte Carlo often stores each step with one method, and learns from them with another."""
        for method in self.methods(r"(^|_)(end|finish)" if "terminated" in self.told else ENDS):
            takes = parameters_of(method).items()
            if all(
                meaning in ("episode", *SETTINGS) or not is_required(each)
                for meaning, each in takes
            ):
                self.call(method)
                return
