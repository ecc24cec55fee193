"""Our worlds as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Discrete

from envs.catalog import load_world
from envs.world import sample_outcome, sample_start


class WorldEnv(gymnasium.Env[int, int]):
    """Like Gymnasium's own toy-text environments, it exposes `P` and `initial_state_distrib`."""

    def __init__(self, world: str, render_mode: None = None) -> None:
        self.world = loaded = load_world(world)
        self.observation_space: Any = Discrete(loaded.n_states)
        self.action_space: Any = Discrete(loaded.n_actions)
        self.P = {
            s: {a: [row[:4] for row in loaded.outcomes(s, a)] for a in range(loaded.n_actions)}
            for s in range(loaded.n_states)
        }
        self.initial_state_distrib = np.zeros(loaded.n_states)
        self.initial_state_distrib[loaded.dynamics.starts] = loaded.dynamics.start_probability
        self.s: int | None = None

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s = sample_start(self.world.dynamics, self.np_random)
        return self.s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self.s is None:
            raise ResetNeeded("call reset before step")
        if not 0 <= action < self.world.n_actions:
            raise InvalidAction(f"{action!r} is not in {self.action_space}")
        row = sample_outcome(self.world.dynamics, self.s, int(action), self.np_random)
        chance, self.s, reward, terminated, *_ = self.world.outcome(row)
        return self.s, reward, terminated, False, {"prob": chance}
