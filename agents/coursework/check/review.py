"""Their run in their own world, with the book's update beside each of theirs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.core.transition import Transition, ends_episode
from agents.coursework.check.history import History
from agents.coursework.check.judge import examine, histories, judge_table
from agents.coursework.check.runner import Job, file_and_name, record
from agents.coursework.check.verdict import CannotJudge, Fault, Verdict, or_undiscounted
from agents.coursework.check.verdict import ReviewedUpdate as ReviewedUpdate
from envs.arrays import Floats
from envs.inputs import InputError
from envs.world import Names

OF_LAST_STEPS = ("terminal-bootstrap", "skipped-last-update", "truncation-as-termination")


class Reviewed(NamedTuple):
    names: Names
    layout_source: str | None  # The Gymnasium id, if they made one. States keep its numbers.
    initial: Floats  # States by actions, or one column for V.
    transitions: list[Transition]
    alpha: float | None  # None where it is not constant, as in a mean.
    gamma: float
    updates: list[ReviewedUpdate]
    verdict: Verdict  # It has `verdict`, `notes`, and `faults` with a `kind` and a `message`.


def faults_at(step: Transition, faults: Sequence[Fault]) -> Sequence[Fault]:
    """Those that could make this step's update wrong, the likeliest first."""
    of_ends = [each for each in faults if each.kind in OF_LAST_STEPS]
    others = [each for each in faults if each not in of_ends]
    return of_ends + others if ends_episode(step) else others or faults


def _looks_ahead(history: History) -> bool:
    """Whether, between the steps that it learns from, it often makes others from another line."""
    learning = {step["site"] for step in history.raw if step["by"]}
    turns = np.diff([step["site"] in learning for step in history.raw])
    return bool(turns.sum() > len(turns) / 10)


def record_for_debugging(
    target: str, agent: str, steps: int, python: str | None = None
) -> Reviewed:
    """It is checked first: real rewards are too often 0 to show α, γ or a mistake."""
    job = Job(*file_and_name(target), agent, python=python)
    try:
        verdict, checked = examine(job)
        if verdict.verdict == "unknown" or not checked:
            raise InputError(f"{target}: {verdict.notes[0]}")
        job = job._replace(**checked["way"])
        runs = record(job._replace(steps=steps + 1, real=True, seconds=30 + steps / 200))
        same = [each for each in runs["recordings"] if set(each["owner"]) & set(checked["owner"])]
        same.sort(key=lambda each: each["owner"] != checked["owner"])
        tables = (table for each in same or runs["recordings"] for table in histories(each, agent))
        history = next((table for table in tables if table.name == verdict.table), None)
        if not history:
            raise CannotJudge(f"its table does not change in {steps} steps; record more")
        if not agent.startswith("mc") and _looks_ahead(history):
            raise CannotJudge("it also calls its world to look ahead, and those calls are no steps")
        if not history.recording["driven"] and checked["driven"]:  # Their α and γ, then, not ours.
            alpha = verdict.alpha and next(iter(history.declared("alpha")), verdict.alpha)
            gamma = next(iter(history.declared("gamma")), verdict.gamma)
            verdict = verdict._replace(alpha=alpha, gamma=gamma)
        reviewed = judge_table(history, agent, like=verdict)
    except CannotJudge as reason:
        raise InputError(f"{target} cannot be recorded: {reason}") from None
    recording, met = history.recording, history.recording["states"]
    count = recording["n_states"]
    numbers, names = (met, range(count)) if count else (list(range(len(met))), met)
    initial = np.zeros((len(names), history.width))
    known = np.nan_to_num(history.initial.mean(0))
    if (known == known[0]).all():  # Then the states that it never met surely start alike.
        initial[:] = known[0]
    initial[numbers] = known
    return Reviewed(
        Names(list(map(str, names)), recording["actions"]),
        recording["source"],
        initial,
        [step._replace(s=numbers[step.s], s_next=numbers[step.s_next]) for step in history.steps],
        reviewed.alpha,
        or_undiscounted(reviewed.gamma),
        [update._replace(s=numbers[update.s]) for update in reviewed.updates],
        verdict,
    )
