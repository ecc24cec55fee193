"""The agent-world loop, the only one there is. Like the rules, it runs interpreted or compiled."""

from math import sqrt
from typing import NamedTuple

from numpy.random import Generator

from agents.learner import NONE, Learner, Parameters, Rule, Transition, V, observe
from agents.policy import DRIVEN, GREEDY, choose, decayed
from envs.arrays import Floats, Ints
from envs.world import FELL, Dynamics, sample_outcome, sample_start

# The columns of a tally, which has a row for each finished episode.
RETURN, STEPS, FALLS, ERROR = MEASURES = range(4)


class Task(NamedTuple):
    """The world, how the agent acts in it, and what its values are held against."""

    dynamics: Dynamics
    world_rng: Generator
    max_steps: int
    guide: Floats  # Actions are ε-greedy on this: the learner's own table, or a fixed policy.
    schedule: tuple[float, float, int]
    needs_next_action: bool
    visits: Ints  # How often each action has been taken in each state.
    scored_states: Ints  # In prediction, the states whose error is measured,
    exact_values: Floats  # and their true values.


class Position(NamedTuple):
    step: int  # Transitions so far.
    episode: int  # Episodes finished.
    t: int  # Transitions in this episode.
    s: int
    a: int  # The action already chosen for the next step, or NONE at an episode's start.
    how: int  # How it was chosen.
    episode_return: float
    episode_falls: int


class Move(NamedTuple):
    """What happened in one step, for whoever is watching."""

    transition: Transition
    outcome_row: int
    how: int
    how_next: int
    episode_return: float


def advance(
    rule: Rule,
    task: Task,
    learner: Learner,
    params: Parameters,
    position: Position,
    last_step: int,
    tally: Floats,
    driven_action: int,
    journal: list[Move] | None = None,
) -> Position:
    """Act and learn until `last_step`, or until every row of `tally` holds an episode.

    `driven_action`, unless NONE, takes the place of the policy's a′.
    """
    step, episode, t, s, a, how, episode_return, falls = position
    dynamics, finished = task.dynamics, 0
    epsilon = decayed(*task.schedule, episode)
    while step < last_step and finished < len(tally):
        if a == NONE:
            a, how = choose(task.guide, s, epsilon, learner.rng)
        row = sample_outcome(dynamics, s, a, task.world_rng)
        r, s_next = float(dynamics.reward[row]), int(dynamics.next_state[row])
        # Told this, the compiler leaves out Python's handling of negative indices.
        assert s >= 0 and a >= 0 and t >= 0 and row >= 0 and s_next >= 0
        terminated = bool(dynamics.terminated[row])
        truncated = not terminated and t + 1 >= task.max_steps
        task.visits[s, a] += 1
        episode_return += r
        falls += 1 if int(dynamics.events[row]) & FELL else 0

        a_next, how_next = NONE, GREEDY
        if driven_action != NONE and not (terminated or truncated):
            a_next, how_next = driven_action, DRIVEN
        elif task.needs_next_action and not terminated:
            a_next, how_next = choose(task.guide, s_next, epsilon, learner.rng)
        transition = Transition(s, a, r, s_next, a_next, terminated, truncated, t, epsilon)
        observe(rule, learner, transition, params)
        if a_next == NONE and not terminated:
            # Chosen after the update, which matters when s′ is s.
            a_next, how_next = choose(task.guide, s_next, epsilon, learner.rng)

        if journal is not None:
            whole = transition._replace(a_next=a_next)
            journal.append(Move(whole, row, how, how_next, episode_return))
        step, t, s, a, how = step + 1, t + 1, s_next, a_next, how_next
        if terminated or truncated:
            tally[finished, RETURN], tally[finished, STEPS] = episode_return, t
            tally[finished, FALLS] = falls
            tally[finished, ERROR] = rms_error(learner.q, task.scored_states, task.exact_values)
            finished, episode = finished + 1, episode + 1
            epsilon = decayed(*task.schedule, episode)
            s, a = sample_start(dynamics, task.world_rng), NONE
            t, episode_return, falls = 0, 0.0, 0
    return Position(step, episode, t, s, a, how, episode_return, falls)


def rms_error(table: Floats, states: Ints, exact_values: Floats) -> float:
    squares = 0.0
    for index in range(len(states)):
        error = table[states[index], V] - exact_values[index]
        squares += error * error
    return sqrt(squares / len(states)) if len(states) else 0.0
