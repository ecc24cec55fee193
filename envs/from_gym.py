"""Any Gymnasium environment that exposes its transition table, as a World."""

import warnings
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Discrete

from envs.grid_file import STANDARD_TILES
from envs.inputs import MAX_ACTIONS, MAX_EPISODE_STEPS, MAX_STATES, InputError, refuse_above
from envs.layout import CLIFF, COMPASS, FLOOR, GOAL, START, Tile, cell_names
from envs.table import table_world
from envs.to_gym import WorldEnv
from envs.world import World

USE_THE_LIBRARY = "train on it from Python, with FiniteSarsaModel and its kin (docs/library.md)"


def gym_world(env_id: str) -> World:
    try:
        with warnings.catch_warnings(action="ignore"):
            made = gymnasium.make(env_id)
    except Exception as error:  # Making an environment runs its author's code.
        raise InputError(f"gym:{env_id}: {' '.join(str(error).split())}") from error
    env: Any = made.unwrapped
    if isinstance(env, WorldEnv):
        return env.world
    spaces = env.observation_space, env.action_space
    if not (hasattr(env, "P") and all(isinstance(space, Discrete) for space in spaces)):
        raise InputError(f"gym:{env_id} has no transition table to step through; {USE_THE_LIBRARY}")
    if not hasattr(env, "initial_state_distrib"):
        raise InputError(f"gym:{env_id} has no initial_state_distrib; {USE_THE_LIBRARY}")
    refuse_above(MAX_STATES, spaces[0].n, "states")
    refuse_above(MAX_ACTIONS, spaces[1].n, "actions")
    limit = made.spec and made.spec.max_episode_steps
    try:
        definition = {"name": env_id, "max_steps": limit and min(limit, MAX_EPISODE_STEPS)}
        return table_world(definition | _table(env) | _looks(env))
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"gym:{env_id} has a malformed transition table: {error}") from error


def _table(env: Any) -> dict[str, Any]:
    states, actions = (
        range(space.start, space.start + space.n)
        for space in (env.observation_space, env.action_space)
    )

    def rows(s: int, a: int) -> list[list[object]]:
        return [
            [float(chance), states.index(int(s_next)), float(reward), bool(ends)]
            for chance, s_next, reward, ends in env.P[s][a]
        ]

    return {
        "states": list(map(str, states)),
        "actions": list(map(str, actions)),
        "starts": [
            [s, float(chance)] for s, chance in enumerate(env.initial_state_distrib) if chance
        ],
        "table": [[rows(s, a) for a in actions] for s in states],
    }


def _looks(env: Any) -> dict[str, Any]:
    """Names, and a map where there is one, for the environments that come with Gymnasium."""
    standard = {tile.symbol: tile for tile in STANDARD_TILES}
    if isinstance(env, FrozenLakeEnv):
        kinds = standard | {
            "F": standard[FLOOR],
            "H": Tile("H", 0.0, True),
            GOAL: Tile(GOAL, 1.0, True),
        }
        tiles = [kinds[symbol] for symbol in np.ravel(env.desc).astype(str)]
        return _grid(tiles, env.ncol, ["left", "down", "right", "up"])
    if isinstance(env, CliffWalkingEnv):
        symbols = np.where(env._cliff.ravel(), CLIFF, FLOOR)
        symbols[env.start_state_index], symbols[-1] = START, GOAL
        actions = [direction.name for direction in COMPASS[:4]]
        return _grid([standard[symbol] for symbol in symbols], env.shape[1], actions)
    if isinstance(env, TaxiEnv):
        return {
            "states": [_taxi_state(s, *env.decode(s)) for s in range(len(env.P))],
            "actions": ["south", "north", "east", "west", "pickup", "dropoff"],
        }
    return {}


def _grid(tiles: list[Tile], width: int, actions: list[str]) -> dict[str, Any]:
    return {
        "tiles": tiles,
        "width": width,
        "actions": actions,
        "states": cell_names(len(tiles), width),
    }


def _taxi_state(s: int, row: int, column: int, passenger: int, destination: int) -> str:
    """The number, the taxi's cell, and the fare: from a stand or from the taxi (T), to a stand."""
    return f"{s}:({row},{column}){'RGYBT'[passenger]}→{'RGYB'[destination]}"
