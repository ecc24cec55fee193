"""Making their code's randomness repeatable, without touching their code."""

import random
from itertools import count
from typing import Any

import numpy as np

_real_default_rng = np.random.default_rng


def seed_everything(seed: int) -> None:
    """So that a verdict holds from run to run, and random initial values come out alike twice."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    streams = ([seed, number] for number in count())

    def default_rng(seed: Any = None) -> np.random.Generator:
        return _real_default_rng(next(streams) if seed is None else seed)

    np.random.default_rng = default_rng
