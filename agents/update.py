"""The one place where a value changes, and the record that it leaves."""

from collections.abc import Iterable
from typing import NamedTuple

from agents.learner import MEAN, NONE, Learner, Transition
from envs.arrays import Floats

# Why an entry was updated, or why not.
DIRECT, SKIPPED, TRACED, PLANNED = range(4)


class Target(NamedTuple):
    """reward + discount × ahead: the shape of every target in the book."""

    reward: float
    discount: float
    ahead: float  # The value of what follows: an estimate, or the rest of the return.
    s: int  # The state and action that `ahead` was read from, or NONE.
    a: int


class Update(NamedTuple):
    s: int
    a: int
    old: float
    parts: Target
    target: float
    error: float
    step_size: float
    new: float
    kind: int
    t: int  # When in the episode this entry was visited, or NONE.
    trace: float  # The share of the error that this entry takes.


def bootstrap(step: Transition, gamma: float, ahead: float, a_next: int) -> Target:
    """r + γ × a value at s′; just r if s′ is terminal. A step limit does not make it so.

    After a terminal step s′ and a′ may be NONE, so `ahead` is then some stray entry, and unused.
    """
    if step.terminated:
        return Target(step.r, gamma, 0.0, NONE, NONE)
    return Target(step.r, gamma, ahead, step.s_next, a_next)


def value_of(target: Target) -> float:
    return target.reward + target.discount * target.ahead


def error_of(learner: Learner, s: int, a: int, target: Target) -> float:
    old: float = learner.q[s, a]
    return value_of(target) - old


def update(
    learner: Learner, s: int, a: int, target: Target, alpha: float, t: int, kind: int = DIRECT
) -> None:
    """Q(s,a) ← Q(s,a) + α × (target - Q(s,a))"""
    nudge(learner, s, a, target, error_of(learner, s, a, target), alpha, 1.0, t, kind)


def nudge(
    learner: Learner,
    s: int,
    a: int,
    target: Target,
    error: float,
    alpha: float,
    trace: float,
    t: int,
    kind: int,
) -> None:
    """Q(s,a) ← Q(s,a) + α × trace × error. A skipped visit is recorded and changes nothing."""
    old = learner.q[s, a]
    step_size, new = 0.0, old
    if kind != SKIPPED:
        learner.updates[s, a] += 1
        step_size = trace * (1 / learner.updates[s, a] if alpha == MEAN else alpha)
        new = old + step_size * error
        learner.q[s, a] = new
    record(learner.log, s, a, old, target, error, step_size, new, kind, t, trace)


def record(
    log: list[Update] | None,
    s: int,
    a: int,
    old: float,
    target: Target,
    error: float,
    step_size: float,
    new: float,
    kind: int,
    t: int,
    trace: float,
) -> None:
    # Numba drops this branch when `log` is None, but only if `log` is an argument.
    if log is not None:
        log.append(
            Update(s, a, old, target, value_of(target), error, step_size, new, kind, t, trace)
        )


def redo(q: Floats, updates: Iterable[Update]) -> None:
    """Bring a table to where these updates, given oldest first, left it."""
    for change in updates:
        q[change.s, change.a] = change.new


def undo(q: Floats, updates: Iterable[Update]) -> None:
    """Put a table back as it was before these updates, given oldest first."""
    for change in reversed(list(updates)):
        q[change.s, change.a] = change.old


def undone(q: Floats, updates: Iterable[Update]) -> Floats:
    before = q.copy()
    undo(before, updates)
    return before
