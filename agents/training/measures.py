"""Which of an episode's measures shows learning best."""

from agents.algorithm import Algorithm
from agents.training.loop import ERROR, RETURN, STEPS
from envs.world import World


def main_measure(world: World, algorithm: Algorithm) -> int:
    if algorithm.predicts:
        return ERROR
    return STEPS if world.always_pays_the_same else RETURN
