"""Exact values, by dynamic programming (chapter 4).

A policy here is an array of action probabilities, a row for each state. At γ = 1 a policy may
never end and have no finite value; such values are NaN.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from envs.arrays import Bools, Floats
from envs.world import World, spread

# The search for the best policy discounts a hair, so that every policy it tries has a value.
NEARLY_ONE = 1 - 1e-10
# Past this many expected steps the linear system is too ill-conditioned to trust.
PRACTICALLY_ENDLESS = 1e9
WARM_UP_SWEEPS = 3_000
MAX_IMPROVEMENTS = 200


class Values(NamedTuple):
    v: Floats
    q: Floats
    start: float  # Averaged over the starts.
    ends: bool  # Whether an episode is sure to end.


def backup(world: World, v: Floats, gamma: float) -> Floats:
    """The Bellman backup: Q(s,a) = Σ p · (r + γ·V(s′)), with no V after the end."""
    dynamics = world.dynamics
    ahead = np.where(dynamics.terminated, 0.0, v[dynamics.next_state])
    terms = dynamics.probability * (dynamics.reward + gamma * ahead)
    return np.add.reduceat(terms, dynamics.first[:-1]).reshape(world.n_states, world.n_actions)


def soften(greedy: Floats, epsilon: float) -> Floats:
    """The ε-greedy version of a policy."""
    n_actions: int = greedy.shape[1]
    return epsilon / n_actions + (1 - epsilon) * greedy


def ranked(q: Floats) -> Floats:
    """Action values ready to compare: one with no finite value is never the best."""
    return np.where(np.isnan(q), -np.inf, q)


def first_best(q: Floats) -> Floats:
    """The policy that always takes the lowest-numbered best action."""
    policy: Floats = np.eye(q.shape[1])[q.argmax(axis=1)]
    return policy


def random_policy(world: World) -> Floats:
    return np.full((world.n_states, world.n_actions), 1 / world.n_actions)


def expectation(policy: Floats, q: Floats) -> Floats:
    """V(s) = Σ π(a|s)·Q(s,a). An action never taken counts for nothing, even if NaN."""
    v: Floats = np.where(policy > 0, policy * q, 0.0).sum(axis=1)
    return v


def best_state_values(q: Floats, epsilon: float) -> Floats:
    """V under the policy that is ε-greedy on `q`."""
    v: Floats = (1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1)
    return v


def visited(world: World, policy: Floats) -> Bools:
    return world.reached(policy.ravel()[world.pair_of_row] > 0)


def evaluate(world: World, policy: Floats, gamma: float) -> Values:
    """Solve the Bellman equations of a policy, as one linear system."""
    dynamics, n_states = world.dynamics, world.n_states
    chance = policy.ravel()[world.pair_of_row] * dynamics.probability
    going_on = (chance > 0) & ~dynamics.terminated
    sources, targets = world.state_of_row[going_on], dynamics.next_state[going_on]

    def leading_to(marked: Bools) -> Bools:
        return spread(marked, targets, sources)

    def total(of_rows: Floats | Bools) -> Floats:
        return np.bincount(world.state_of_row, chance * of_rows, n_states).astype(np.float64)

    trapped = ~leading_to(total(dynamics.terminated) > 0)
    # Undiscounted, a trap has a value only if it pays nothing; that value is 0.
    paying_trap = trapped & leading_to(total(dynamics.reward != 0) > 0)
    solvable = world.reachable & ~trapped if gamma == 1 else world.reachable

    matrix = np.eye(n_states)
    kept = solvable[sources]
    np.subtract.at(matrix, (sources[kept], targets[kept]), gamma * chance[going_on][kept])
    per_step = np.column_stack([total(dynamics.reward), np.ones(n_states)])
    try:
        v, steps = np.linalg.solve(matrix, per_step * solvable[:, None]).T
    except np.linalg.LinAlgError:  # The chance of ending is lost in rounding.
        v, steps = np.full((2, n_states), np.nan)
    if gamma == 1:
        too_long = solvable & ~((steps > 0.5) & (steps < PRACTICALLY_ENDLESS))
        v[leading_to(paying_trap | too_long)] = np.nan

    start = float(v[dynamics.starts] @ dynamics.start_probability)
    ends = not leading_to(trapped)[dynamics.starts].any()
    return Values(v, backup(world, v, gamma), start, ends)


@lru_cache(maxsize=16)
def best_values(world: World, gamma: float, epsilon: float = 0.0) -> Values:
    """The values of the best ε-greedy policy, which at ε = 0 are the optimal values."""
    return evaluate(world, soften(best_policy(world, gamma, epsilon), epsilon), gamma)


@lru_cache(maxsize=16)
def best_policy(world: World, gamma: float, epsilon: float) -> Floats:
    """What the best ε-greedy policy does when it does not explore.

    Its values do not tell that: at γ = 1, going round in circles can tie with getting on.
    Value iteration gets close cheaply, and policy iteration then makes it exact.
    """
    discount = min(gamma, NEARLY_ONE)
    q = np.zeros((world.n_states, world.n_actions))
    for _ in range(WARM_UP_SWEEPS):
        previous, q = q, backup(world, best_state_values(q, epsilon), discount)
        if np.abs(q - previous)[world.reachable].max() < 1e-12:
            break
    greedy = first_best(q)
    for _ in range(MAX_IMPROVEMENTS):
        q = evaluate(world, soften(greedy, epsilon), discount).q
        held = expectation(greedy, q)
        improvable = world.reachable & (q.max(axis=1) > held + 1e-12 * np.abs(held) + 1e-14)
        if not improvable.any():
            break
        greedy[improvable] = first_best(q)[improvable]
    return greedy


@lru_cache(maxsize=16)
def named_policy(world: World, name: str, gamma: float) -> Floats:
    """`random`, or `optimal`, which shares evenly among the optimal actions."""
    if name == "random":
        return random_policy(world)
    q = ranked(best_values(world, gamma).q)
    optimal = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    policy: Floats = optimal / optimal.sum(axis=1, keepdims=True)
    return policy


@lru_cache(maxsize=16)
def named_values(world: World, name: str, gamma: float) -> Values:
    return evaluate(world, named_policy(world, name, gamma), gamma)
