"""SARSA on the cliff, four ways: `python -m tests.benchmarks.throughput` (JAX, if installed)."""

import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from time import perf_counter

import gymnasium
import numpy as np

from agents.sarsa import SARSA
from agents.settings import Settings
from agents.training.compiled import compiled_loop
from agents.training.experiment import Bench, Experiment
from agents.training.results import Arm
from tests.helpers import world_named

EPISODES, ALPHA, EPSILON, STEP_LIMIT = 500, 0.5, 0.1, 1000


def best_rate(count_steps, repeats=5):
    def rate():
        started = perf_counter()
        return count_steps() / (perf_counter() - started)

    return max(rate() for _ in range(repeats))


def tutorial():
    env, rng, q = gymnasium.make("CliffWalking-v1"), np.random.default_rng(0), np.zeros((48, 4))

    def choose(s):
        chances = np.full(4, EPSILON / 4)
        chances[np.argmax(q[s])] += 1 - EPSILON
        return rng.choice(4, p=chances)

    steps = 0
    for _ in range(EPISODES):
        s, _ = env.reset()
        a, done = choose(s), False
        while not done:
            s_next, r, done, _, _ = env.step(a)
            a_next = choose(s_next)
            q[s, a] += ALPHA * (r + q[s_next, a_next] * (not done) - q[s, a])
            s, a, steps = s_next, a_next, steps + 1
    return steps


def jax_rate(runs, steps=12_000):
    """The same job, a table and a curve, for about as many steps as 500 episodes take.

    Drawing all its random numbers in advance, and runs of equal length, both favour it.
    """
    import jax
    import jax.numpy as jnp

    dynamics = world_named("cliff").dynamics
    columns = (dynamics.next_state, dynamics.reward, dynamics.terminated)
    following, reward, ends = (jnp.array(column.reshape(48, 4)) for column in columns)

    def choose(values, draw):
        best = values == values.max()
        chances = EPSILON / 4 + (1 - EPSILON) * best / best.sum()
        return jnp.minimum((draw > jnp.cumsum(chances)).sum(), 3)

    def step(carry, draw):
        q, returns, episode, s, a, t = carry
        done = ends[s, a]
        over = done | (t + 1 >= STEP_LIMIT)
        s_next = jnp.where(over, 36, following[s, a])
        values = q[s_next]
        a_next = choose(values, draw)
        error = reward[s, a] + jnp.where(done, 0, values[a_next]) - q[s, a]
        q, returns = q.at[s, a].add(ALPHA * error), returns.at[episode].add(reward[s, a])
        return (q, returns, episode + over, s_next, a_next, jnp.where(over, 0, t + 1)), None

    @jax.jit
    @jax.vmap
    def train(key):
        start = (jnp.zeros((48, 4)), jnp.zeros(EPISODES), *map(jnp.array, (0, 36, 0, 0)))
        return jax.lax.scan(step, start, jax.random.uniform(key, (steps,)))[0][:2]

    keys = jax.random.split(jax.random.key(0), runs)
    assert -30 < train(keys)[0][:, 36].max(axis=1).mean() < -15, "the JAX version must really learn"
    return best_rate(lambda: len(jax.block_until_ready(train(keys))[0]) * steps, repeats=3)


def ours(episodes):
    """On one core and on two. They take turns, so that a busy spell of the machine hits both."""

    def steps(jobs):
        arms = [Arm(SARSA, Settings())]
        experiment = Experiment(world_named("cliff"), arms, 1_000_000 // episodes, episodes)
        return experiment.run(Bench(jobs))[0].steps

    return np.max([[best_rate(partial(steps, jobs), 1) for jobs in (1, 2)] for _ in range(15)], 0)


def jax_on_one_core(bits):
    """In a process of its own, since JAX sizes its thread pool once, on import."""
    code = f"from {__spec__.name} import jax_rate; print(max(map(jax_rate, (100, 1000))))"
    core = {min(os.sched_getaffinity(0))}
    command, precision = [sys.executable, "-c", code], {"JAX_ENABLE_X64": str(bits == 64)}
    return float(
        subprocess.check_output(
            command, env=os.environ | precision, preexec_fn=lambda: os.sched_setaffinity(0, core)
        )
    )


def main():
    started = perf_counter()
    compiled_loop(SARSA, world_named("cliff"))
    print(f"importing Numba, then compiling or loading: {perf_counter() - started:.1f} s")
    others = {"tutorial": best_rate(tutorial, 3)}
    if find_spec("jax"):
        others |= {f"JAX float{bits}": jax_on_one_core(bits) for bits in (32, 64)}
    for name, rate in others.items():
        print(f"{name}: {rate / 1e6:.3f} M steps/s")
    for episodes in (EPISODES, 10 * EPISODES):
        one, two = ours(episodes)
        ratios = ", ".join(f"{one / rate:.2f}× {name}" for name, rate in others.items())
        print(f"tdlab, runs of {episodes} episodes: {one / 1e6:.1f} M steps/s = {ratios}")
        print(f"  two cores: {two / 1e6:.1f} M steps/s = {two / one:.2f}× one")


if __name__ == "__main__":
    main()
