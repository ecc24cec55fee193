"""The usual ways in which people name their parameters and keep their tables."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.coursework.check.trials import N_ACTIONS, N_STATES, CannotJudge, Table

SPELLINGS = {
    "env": "environment gymenv",
    "episodes": "numepisodes nepisodes nbepisodes numberofepisodes numofepisodes maxepisodes "
    "totalepisodes trainepisodes ntrainingepisodes episodecount episodenum numepisode nepisode "
    "numeps neps niter niterations iterations numiterations epochs nepochs",
    "alpha": "learningrate lr stepsize eta learnrate α",
    "gamma": "discount discountfactor discountrate γ y",
    "epsilon": "eps explorationrate explorerate ε",
    "first_epsilon": "maxepsilon epsilonstart epsstart startepsilon initialepsilon epsilonmax",
    "final_epsilon": "minepsilon epsilonmin epsmin epsilonend epsend",
    "epsilon_decay": "decay decayrate epsdecay",
    "steps": "numsteps nsteps totalsteps timesteps totaltimesteps",
    "table": "q qtable",
    "seed": "randomseed",
    "rng": "generator",
    "max_steps": "maxstepsperepisode maxt maxepisodesteps maxepisodelength",
    "states": "statespace nstates numstates ns observationspace statesize",
    "actions": "actionspace nactions numactions na actionsize",
    "s": "state obs observation prevstate",
    "a": "action prevaction",
    "r": "reward",
    "s_next": "nextstate s2 s1 sp sprime newstate nextobs nexts statenext state2",
    "a_next": "nextaction a2 a1 ap aprime newaction nexta actionnext action2",
    "terminated": "done terminal isdone isterminal",
    "truncated": "",
}
_MEANINGS = {
    spelling: meaning
    for meaning, spellings in SPELLINGS.items()
    for spelling in (meaning.replace("_", ""), *spellings.split())
}


def meaning_of(name: str) -> str | None:
    if name in ("s_", "state_", "a_", "action_"):  # The underscore stands for a prime.
        return f"{name[0]}_next"
    return _MEANINGS.get(name.lower().replace("_", ""))


class Signature:
    """Calls their code with whatever it asks for, by what its parameters mean."""

    def __init__(self, target: Callable[..., Any], leading: tuple[str, ...] = ()) -> None:
        """`leading` says what the first parameters mean, unless their names say otherwise."""
        listed = inspect.signature(target).parameters.values()
        named = [
            each for each in listed if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        self.parameters: dict[str, inspect.Parameter] = {}
        for place, parameter in enumerate(named):
            by_place = leading[place] if place < len(leading) else None
            meaning = meaning_of(parameter.name) or by_place
            is_new = meaning and meaning not in self.parameters
            self.parameters[meaning if meaning and is_new else f"?{parameter.name}"] = parameter

    def __contains__(self, meaning: object) -> bool:
        return meaning in self.parameters

    def is_required(self, meaning: str) -> bool:
        return meaning in self and self.parameters[meaning].default is inspect.Parameter.empty

    def call(
        self, target: Callable[..., Any], wanted: Mapping[str, Any], **if_required: Any
    ) -> Any:
        positional, keywords = [], {}
        for meaning, parameter in self.parameters.items():
            if meaning in wanted:
                value = wanted[meaning]
            elif not self.is_required(meaning):
                value = parameter.default
            elif meaning in if_required:
                value = if_required[meaning]
            else:
                raise CannotJudge(
                    f"its parameter {parameter.name!r} is not one that is known; give it a default"
                )
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[parameter.name] = value
            else:
                positional.append(value)
        return target(*positional, **keywords)


def _entry(q: Any, s: int, a: int) -> float:
    """Looked up without adding to a defaultdict."""
    if isinstance(q, Mapping):
        if (s, a) in q:
            return float(q[s, a])
        if s not in q or (isinstance(q[s], Mapping) and a not in q[s]):
            return math.nan
    value = float(q[s][a])
    return math.inf if math.isnan(value) else value


def read_table(q: Any) -> Table | None:
    """Their table as rows of numbers, or None if this is no table by state and action."""
    try:
        return [[_entry(q, s, a) for a in range(N_ACTIONS)] for s in range(N_STATES)]
    except (TypeError, LookupError, ValueError):
        return None


def write_table(q: Any, values: Table) -> None:
    by_pair = isinstance(q, Mapping) and any(isinstance(key, tuple) for key in q)
    if make_entry := getattr(q, "default_factory", None):
        by_pair = np.isscalar(make_entry())
    for (s, a), value in np.ndenumerate(values):
        if by_pair:
            q[s, a] = float(value)
        else:
            q[s][a] = float(value)
