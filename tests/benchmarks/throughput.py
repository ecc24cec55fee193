"""SARSA on the cliff, three ways: `python -m tests.benchmarks.throughput` (JAX, if installed).

The contenders take turns, and each figure is the median over the rounds, of a rate or of a ratio
within one round. A machine's busy spells then hit them all alike.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from multiprocessing import get_context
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
ROUNDS = 21


def rate(count_steps, *arguments):
    started = perf_counter()
    return count_steps(*arguments) / (perf_counter() - started)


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


def ours(episodes, jobs):
    arms = [Arm(SARSA, Settings())]
    experiment = Experiment(world_named("cliff"), arms, 1_000_000 // episodes, episodes)
    return experiment.run(Bench(jobs))[0].steps


def keep_to_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def jax_rate(bits):
    from tests.benchmarks.jax_sarsa import prepared

    return max(rate(prepared(runs, bits)) for runs in (100, 1000))


def main():
    started = perf_counter()
    compiled_loop(SARSA, world_named("cliff"))
    print(f"importing Numba, then compiling or loading: {perf_counter() - started:.1f} s")
    # JAX gets a process of its own, since it sizes its thread pool once, on import.
    with ProcessPoolExecutor(1, get_context("spawn"), keep_to_one_core) as apart:
        others = {"tutorial": partial(rate, tutorial)}
        for bits in (64, 32) if find_spec("jax") else ():
            others[f"JAX float{bits}"] = lambda bits=bits: apart.submit(jax_rate, bits).result()
        lengths = (EPISODES, 10 * EPISODES)
        tdlab = {(n, jobs): partial(rate, ours, n, jobs) for n in lengths for jobs in (1, 2)}
        contenders = others | tdlab
        rounds = [[measure() for measure in contenders.values()] for _ in range(ROUNDS)]
    rates = dict(zip(contenders, np.array(rounds).T, strict=True))
    for name in others:
        print(f"{name}: {np.median(rates[name]) / 1e6:.3f} M steps/s")
    for episodes in lengths:
        one, two = rates[episodes, 1], rates[episodes, 2]
        ratios = ", ".join(f"{np.median(one / rates[name]):.2f}× {name}" for name in others)
        print(
            f"tdlab, runs of {episodes} episodes: {np.median(one) / 1e6:.1f} M steps/s = {ratios}"
        )
        print(f"  two cores: {np.median(two / one):.2f}× one")


if __name__ == "__main__":
    main()
