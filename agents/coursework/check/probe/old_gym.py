"""What code written for the old Gym, NumPy and pandas counts on, and is gone from them."""

from __future__ import annotations

import importlib
import inspect
import sys
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from .imports import gym_module

gym = gym_module()


class DiscreteEnv(gym.Env):  # type: ignore[name-defined,misc]
    """The base of many courses' own worlds: P[s][a] lists (chance, s′, reward, done)."""

    def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
        self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
        self.observation_space, self.action_space = map(gym.spaces.Discrete, (nS, nA))

    def reset(self, **_: Any) -> int:
        self.s = int(np.random.choice(self.nS, p=self.isd))
        return self.s

    def step(self, action: int) -> tuple[Any, ...]:
        outcomes = self.P[self.s][action]
        drawn = np.random.choice(len(outcomes), p=[each[0] for each in outcomes])
        chance, self.s, reward, done = outcomes[drawn]
        return self.s, reward, done, {"prob": chance}


class _Draw(np.ndarray):
    """One random number in an array, which `int` used to take."""

    def __int__(self) -> int:
        return int(self.item())


def _drawn_by(draw: Any, *given: Any, **named: Any) -> Any:
    drawn = draw(*given, **named)
    return drawn.view(_Draw) if getattr(drawn, "shape", ()) == (1,) else drawn


def _passed_on(wrapper: Any, name: str) -> Any:
    if name.startswith("_") or name == "env":
        raise AttributeError(name)
    return getattr(wrapper.env, name)


def restore() -> None:
    real_sum = np.sum

    def total(values: Any, *given: Any, **named: Any) -> Any:
        return sum(values) if inspect.isgenerator(values) else real_sum(values, *given, **named)

    for name in ("randint", "choice"):
        vars(np.random)[name] = partial(_drawn_by, getattr(np.random, name))
    vars(np).update(int=int, float=float, object=object, str=str, float_=np.float64, sum=total)
    vars(np).update(Inf=np.inf, PINF=np.inf, infty=np.inf, NINF=-np.inf, NaN=np.nan)
    vars(np).update(product=np.prod, bool8=np.bool_, asscalar=np.ndarray.item)
    vars(gym.logger).setdefault("set_level", lambda level: None)
    gym.Wrapper.__getattr__ = _passed_on
    toy_text = importlib.import_module(f"{gym.__name__}.envs.toy_text")
    discrete: Any = SimpleNamespace(DiscreteEnv=DiscreteEnv)
    vars(toy_text)["discrete"] = sys.modules[f"{toy_text.__name__}.discrete"] = discrete


def restore_pandas(pandas: Any) -> None:
    def append(frame: Any, more: Any, ignore_index: bool = False) -> Any:
        if not isinstance(more, pandas.DataFrame):
            more = pandas.DataFrame([more])
            more.index = more.index.astype(object)  # A few numbers in a row are no range.
            more = more.astype(float) if (frame.dtypes == "float64").all() else more
        return pandas.concat([frame, more], ignore_index=ignore_index)

    if not hasattr(pandas.DataFrame, "append"):
        pandas.DataFrame.append = append
    pandas.DataFrame.ix = pandas.DataFrame.loc
