"""Run someone's own agent on small recorded episodes, and compare its updates with the book's.
NAME is a function that trains on a Gymnasium environment and returns Q, or a class with Q and
update_Q. The code runs with your rights: check only what you would be willing to run yourself.
Exit status: 0 pass, 1 fail, 2 unknown."""

import os
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from agents.coursework.check.judge import CHECKABLE, Case, Verdict, check
from agents.coursework.check.trials import Seen
from agents.learner import MEAN, NONE
from agents.registry import ALGORITHMS
from envs.inputs import InputError, number, typed_value
from tui.commands import options as shared
from tui.commands.output import page_width, print_json, print_lines, progress
from tui.drawing.equations import aligned, equations
from tui.drawing.numbers import counted
from tui.drawing.text import Line, Span, columns, line, muted
from tui.drawing.worked import worked

STYLES = {"pass": "bold new", "fail": "bold alert", "unknown": "bold old"}
STEPS_SHOWN, UPDATES_SHOWN = 8, 3


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="FILE:NAME", help="several give a row each")
    parser.add_argument("--as", dest="agent", required=True, type=str.lower, choices=CHECKABLE)
    parser.add_argument(
        "--time-limit", default="30", metavar="S", help="seconds each (default: 30)"
    )
    shared.add_json(parser)
    shared.add_settings(parser, ["seed"])


def run(options: Namespace) -> int:
    seconds = number(typed_value(options.time_limit), "time-limit", 0.1, 3600)
    seed = shared.chosen_settings(options).get("seed", 0)
    places = list(map(_file_and_name, options.targets))
    verdicts: list[Verdict] = []
    judged = partial(check, algorithm=ALGORITHMS[options.agent], seed=seed, seconds=seconds)
    with ThreadPoolExecutor(os.cpu_count()) as pool, progress("Checking") as report:
        for verdict in pool.map(judged, *zip(*places, strict=True)):
            verdicts.append(verdict)
            report(len(verdicts) / len(places))
    checked = list(zip(options.targets, verdicts, strict=True))
    if options.json:
        for target, verdict in checked:
            print_json(_as_data(target, verdict))
    elif len(checked) == 1:
        print_lines(_in_full(*checked[0]))
    else:
        print_lines(columns([_in_brief(*each) for each in checked], "<<<"))
    found = {verdict.verdict for verdict in verdicts}
    return 1 if "fail" in found else 2 if "unknown" in found else 0


def _file_and_name(target: str) -> tuple[Path, str]:
    file, _, name = target.rpartition(":")
    if not (file and name.isidentifier()):
        raise InputError(f"{target!r} is not FILE:NAME, such as homework.py:sarsa")
    return Path(file), name


def _as_data(target: str, verdict: Verdict) -> dict[str, object]:
    case = verdict.case
    return {
        "target": target,
        "verdict": verdict.verdict,
        "faults": [fault._asdict() for fault in verdict.faults],
        "notes": verdict.notes,
        "case": case
        and {
            "transitions": [
                step._asdict() | {"a_next": None if step.a_next == NONE else step.a_next}
                for step in case.steps
            ],
            "s": case.s,
            "a": case.a,
            "right": case.right,
            "theirs": case.theirs if abs(case.theirs) < float("inf") else None,
        },
    }


def _in_brief(target: str, verdict: Verdict) -> list[Line]:
    detail = ", ".join(fault.kind for fault in verdict.faults) or " ".join(verdict.notes)
    return [line(target), [Span(verdict.verdict, STYLES[verdict.verdict])], line(detail)]


def _paragraph(text: str, style: str = "") -> list[Line]:
    return [[Span(row, style)] for row in textwrap.wrap(text, page_width() - 1)]


def _in_full(target: str, verdict: Verdict) -> Iterator[Line]:
    kinds = ", ".join(fault.kind for fault in verdict.faults)
    summary = "every update agrees with the rule" if verdict.verdict == "pass" else kinds
    yield line(
        f"{target}: ",
        Span(verdict.verdict, STYLES[verdict.verdict]),
        (f", {summary}" if summary else ""),
    )
    if verdict.case:
        yield from [[], *_case(verdict.case), []]
    for fault in verdict.faults:
        yield from _paragraph(f"{fault.kind}: {fault.message}")
    for note in verdict.notes:
        yield from _paragraph(note, "" if verdict.verdict == "unknown" else "muted")


def _case(case: Case) -> Iterator[Line]:
    algorithm, params = case.reading.algorithm, case.reading.params
    alpha = "mean" if params.alpha == MEAN else worked(params.alpha)
    settings = f"α = {alpha}, γ = {worked(params.gamma)}"
    settings += f", ε = {worked(case.reading.epsilon)}" if algorithm.uses_epsilon else ""
    hidden = f" (the last {STEPS_SHOWN} are shown)" if len(case.steps) > STEPS_SHOWN else ""
    yield line(f"With {settings}, after {counted(len(case.steps), 'transition')}{hidden}:")
    header = [line(muted(name)) for name in ("  s", "a", "r", "s′", "a′", "")]
    yield from columns([header, *map(_transition, case.steps[-STEPS_SHOWN:])], ">>>>><")
    entry = f"Q({case.s},{case.a})"
    yield []
    if not case.updates:
        yield line(f"{algorithm.title} leaves {entry} alone.")
    for place, update in list(enumerate(case.updates, start=1))[-UPDATES_SHOWN:]:
        which = f", update {place} of {len(case.updates)}" if len(case.updates) > 1 else ""
        yield line(f"{algorithm.title} on {entry}{which}:")
        yield from (
            line("  ", row) for row in aligned(equations(algorithm, update, number=worked), 0)
        )
    yield line(
        f"{entry} should be ", Span(worked(case.right), "bold new"),
        "; the code gives ", Span(worked(case.theirs), "bold alert"), ".",
    )  # fmt: skip


def _transition(step: Seen) -> list[Line]:
    a_next = "" if step.a_next == NONE or step.terminated else step.a_next
    ending = "terminated" if step.terminated else "truncated" if step.truncated else ""
    return [
        line(str(cell)) for cell in (step.s, step.a, worked(step.r), step.s_next, a_next, ending)
    ]
