"""Every algorithm, by name. The first three have the keys 1, 2 and 3."""

from agents.algorithm import Algorithm
from agents.dyna_q import DYNA_Q
from agents.expected_sarsa import EXPECTED_SARSA
from agents.mc_prediction import MC_PREDICTION
from agents.monte_carlo import MONTE_CARLO
from agents.n_step_sarsa import N_STEP_SARSA
from agents.q_learning import Q_LEARNING
from agents.sarsa import SARSA
from agents.sarsa_lambda import SARSA_LAMBDA
from agents.td0 import TD0
from envs.inputs import InputError

ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        MONTE_CARLO,
        SARSA,
        Q_LEARNING,
        EXPECTED_SARSA,
        N_STEP_SARSA,
        SARSA_LAMBDA,
        DYNA_Q,
        TD0,
        MC_PREDICTION,
    )
}
MAIN_THREE = tuple(ALGORITHMS.values())[:3]


def algorithm_named(name: str) -> Algorithm:
    try:
        return ALGORITHMS[name.strip().lower()]
    except KeyError:
        raise InputError(f"no agent {name!r}: the agents are {', '.join(ALGORITHMS)}") from None
