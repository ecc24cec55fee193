"""The verdict: which recording and which table are meant, and what they show."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from agents.coursework.check import acting
from agents.coursework.check.doubts import NOT_SETTLED, doubt_about
from agents.coursework.check.formulas import RIGHT_AHEAD, RULE, in_full
from agents.coursework.check.history import History
from agents.coursework.check.one_step import one_step_verdict
from agents.coursework.check.returns import MonteCarloJudge
from agents.coursework.check.runner import Job, record
from agents.coursework.check.verdict import CannotJudge, Case, Fault, Place, Verdict, fault, where

OLD_API = (
    "It is written for the old Gym, and would crash on Gymnasium, where `reset` returns "
    "(state, info) and `step` five values."
)
NO_TRAINING = (
    "no table was seen to change between the steps of an environment. Train on one from "
    "`gym.make` or a class with `reset` and `step`, take `env` as a parameter, or give a class "
    "`update(s, a, r, s_next)`"
)
OVERHEARD = (
    "Its steps were read from its own variables, which show less of how an episode starts and ends "
    "than a world with `reset` and `step` does."
)
LIFTED = (
    "It could not be run as it stands, so its training was run in a stand-in world. How its own "
    "world moves and ends was not checked."
)
ACTS_FOR_IT = "Its choice of actions could not be run, so a mistake there would not show."
HALF_MIGRATED = "In Gymnasium, reset() returns (state, info)"
BARE = f"It also crashes. {HALF_MIGRATED}, and it takes that pair for the state."
BINNED = "It was run among a few observations that lie far apart. Its bins were not checked."
BINS = r"(?i)cart.?pole|mountain.?car|discreti[sz]|discrete_state|bucket|digitize|space\.high"
ONLY_RETURNS = (
    "No table of values changes as it trains, so the mean of what `{}` adds up was judged, and "
    "not the line that works it out."
)
Recording = dict[str, Any]


def check(job: Job) -> Verdict:
    try:
        return examine(job)[0]
    except CannotJudge as reason:
        return _unknown(str(reason))


def examine(job: Job) -> tuple[Verdict, Recording | None]:
    """The ways to record their code, from the one that shows the most to the least."""
    due = monotonic() + job.seconds

    def tried(**way: Any) -> tuple[Verdict, Recording | None]:
        if (left := due - monotonic()) > 2:
            with suppress(CannotJudge):
                return judge(record(job._replace(seconds=left, **way)), job._replace(**way))
        return _unknown(NO_TRAINING), None

    watched, recording = judge(record(job), job)
    if watched.verdict != "unknown":
        return watched, recording
    if HALF_MIGRATED in watched.notes[0]:
        bare = tried(is_bare=True)  # It cannot pass while it crashes, but there may be more to say.
        return bare if bare[0].verdict == "fail" else (watched, recording)
    if not job.agent.startswith("mc"):
        overheard = tried(listens=True, steps=2000)
        if overheard[0].verdict != "unknown":
            return overheard
        if overheard[1] and not recording:
            watched = _unknown(NOT_SETTLED, overheard[0].place)
    text = Path(job.file).read_text(encoding="utf-8", errors="replace")
    if re.search(BINS, text) and (binned := tried(bins=True))[0].verdict != "unknown":
        return binned
    wanted = _what_lifting_can_settle(watched, recording)
    lifted = tried(lifts=True) if wanted else (watched, recording)
    return lifted if lifted[0].verdict in wanted else (watched, recording)


def _what_lifting_can_settle(watched: Verdict, recording: Recording | None) -> set[str]:
    """It shows less than watching does, so it cannot overrule a table that was seen."""
    if not (recording and watched.place):
        return {"pass", "fail"}
    if recording.get("doubt"):
        return {"fail"}
    # We may have called it wrongly, or have taken a warm-up for a part of its episodes.
    may_mislead = recording["driven"] or len({step["site"] for step in recording["steps"]}) > 1
    return {"pass"} if may_mislead else set()


def _unknown(reason: str, place: Place | None = None) -> Verdict:
    return Verdict(
        "unknown",
        [f"It cannot be judged: {reason.rstrip('.')}{'.' * (reason[-1] != '?')}"],
        place=place,
    )


def judge(report: dict[str, Any], job: Job) -> tuple[Verdict, Recording | None]:
    recordings = report["recordings"]
    if not recordings:
        return _why_nothing_trained(report, job), None
    for recording in (each for each in recordings if each.get("is_for_gamma")):
        verdict = judge_recording(recording, job.agent)
        if "missing-discount" in (each.kind for each in verdict.faults):
            return verdict, recording
    recordings = [each for each in recordings if not each.get("is_for_gamma")]
    recordings = _past_guessing(recordings, job.agent)
    if not job.name:
        named = [each for each in recordings if job.agent in each["rules"]]
        recordings = named or [each for each in recordings if not each["rules"]] or recordings
    found = [(judge_recording(each, job.agent), each) for each in recordings[:8]]
    found = [each for each in found if each[0].verdict != "unknown"] or found[:1]
    if job.name and not job.lifts:
        # Our settings show more than theirs may, so a fault under either counts.
        return max(found[::-1], key=lambda each: each[0].verdict == "fail")
    verdict, recording = min(found, key=lambda each: each[0].verdict == "fail")
    if len({each.place for each, _ in found}) > 1:
        note = (
            "Several things train here, and this is the nearest to the rule. FILE:NAME picks one."
        )
        verdict = verdict._replace(notes=[*verdict.notes, note])
    return verdict, recording


def _past_guessing(recordings: list[Recording], agent: str) -> list[Recording]:
    """A mistake that is the same whatever we pass for a parameter is not of our making."""
    sure = [each | {"guessed": None} for each in recordings if each.get("guessed")]
    verdicts = (judge_recording(each, agent) for each in sure)
    findings = {(v.verdict, v.their_formula, *(f.kind for f in v.faults)) for v in verdicts}
    if len(sure) > 1 and len(findings) == 1:
        return [each for each in recordings if not each.get("guessed")] + sure[:1]
    return recordings


def histories(recording: Recording, agent: str) -> Iterator[History]:
    """The likeliest table comes first."""
    width = 1 if agent in ("td0", "mc-prediction") else recording["n_actions"]
    if agent == "mc-prediction" and all(len(t["log"][-1][2]) > 1 for t in recording["tables"]):
        width = recording["n_actions"]  # It predicts action values.
    tables = [each for each in recording["tables"] if len(each["log"][-1][2]) == width]

    def rank(table: dict[str, Any]) -> tuple[bool, bool, int]:
        is_named = re.search(r"(?i)(^|[._])[qv]|value", table["name"])
        return not table.get("is_mean"), not is_named, -len(table["log"])

    for group in combinations(sorted(tables, key=rank)[:4], 2 if agent == "double-q" else 1):
        yield History(recording, group, width)


def judge_table(history: History, agent: str, like: Verdict | None = None) -> Verdict:
    # A wrong formula may overflow, and fitting divides by whatever it finds.
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        if agent.startswith("mc"):
            return MonteCarloJudge(history, like).verdict()
        return one_step_verdict(history, agent, like)


def judge_recording(recording: Recording, agent: str) -> Verdict:
    found = []
    for history in histories(recording, agent):
        try:
            verdict = judge_table(history, agent)
        except CannotJudge as reason:
            verdict = _unknown(str(reason), history.place)
        except (ArithmeticError, LookupError, ValueError):  # It must not cost a class its verdicts.
            verdict = _unknown(f"no formula could be fitted to `{history.name}`", history.place)
        if verdict.verdict == "pass":
            return _with_acting(verdict, history)
        found += [(verdict, history)] * history.looks_like_values()
    if not found and agent == "double-q" and (single := _as_one_table(recording)):
        return single
    if not found:
        wanted = {"double-q": "pair of tables Q", "td0": "table V", "mc-prediction": "table V"}
        return _unknown(f"no {wanted.get(agent, 'table Q')} was seen to change; is it {agent}?")
    verdict, history = found[0]
    if verdict.verdict == "unknown":
        return verdict
    return _with_acting(verdict, history)


def _as_one_table(recording: Recording) -> Verdict | None:
    verdict = judge_recording(recording, "q-learning")
    if verdict.verdict != "pass":
        return None
    mistake = fault("wrong-formula", "There is just one table, so this is plain Q-learning.")
    right = in_full(RULE, RIGHT_AHEAD["double-q"], "double-q")
    return verdict._replace(
        verdict="fail", faults=[mistake], their_formula=verdict.right_formula, right_formula=right
    )


def _with_acting(verdict: Verdict, history: History) -> Verdict:
    faults: list[Fault] = []
    notes: list[str] = []
    if not {each.kind for each in verdict.faults} & {"stale-state", "integer-table"}:
        with np.errstate(all="ignore"):
            faults, notes = acting.review(history)
    if doubt := doubt_about(verdict._replace(faults=[*verdict.faults, *faults]), history):
        return _unknown(doubt, verdict.place)
    if faults and not verdict.faults and (choice := history.recording.get("choice")):
        verdict = verdict._replace(place=Place(**choice))
    notes = [*verdict.notes, *notes, *[OLD_API] * history.recording["old_api"]]
    notes += [ONLY_RETURNS.format(history.name)] * history.is_mean
    ways = {"listens": OVERHEARD, "lifts": LIFTED, "bins": BINNED, "is_bare": BARE}
    notes += [note for way, note in ways.items() if history.recording["way"][way]]
    if history.width > 1 and history.recording.get("acts_for_it"):
        notes.append(ACTS_FOR_IT)
    if loop := history.recording.get("unrun"):
        notes.append(f"Its loop, `{loop}`, could not be run, so a mistake there would not show.")
    if trouble := history.recording.get("trouble"):
        notes.append(f"After {len(history.steps)} steps it stopped: {trouble}.")
    faults, names = [*verdict.faults, *faults], history.recording["states"]
    if (case := verdict.case) and history.recording["n_states"]:  # By their own numbers.
        steps = [step._replace(s=names[step.s], s_next=names[step.s_next]) for step in case.steps]
        update = case.update._replace(s=names[case.update.s])
        verdict = verdict._replace(case=Case(steps, update, case.row))
    return verdict._replace(verdict="fail" if faults else "pass", faults=faults, notes=notes)


def _why_nothing_trained(report: dict[str, Any], job: Job) -> Verdict:
    reason, place = NO_TRAINING, None
    if report["troubles"]:
        # An error in training says more than one in a plot, or in a guess of ours.
        trouble = max(report["troubles"], key=lambda each: (each["stepped"], bool(each["place"])))
        reason = trouble["what"].rstrip(".")
        if trouble["place"]:
            place = Place(**trouble["place"])
            reason += f", at {where(place, job.file)}: {place.source}"
        text = Path(job.file).read_text(encoding="utf-8", errors="replace")
        is_misindexed = re.match(
            "IndexError|TypeError.*(unhashable|tuple)|ValueError.*got 2", reason
        )
        takes_five = re.search(r"(\w+ *, *){4}\w+ *= *[\w.]+\.step|gymnasium", text)
        if (
            is_misindexed
            and takes_five
            and re.search(r"(?m)^[\s\"]*\w+ *= *[\w.]+\.reset\(\)(?!\[)", text)
        ):
            reason += f". {HALF_MIGRATED}"
        elif not trouble["stepped"] and not reason.startswith(("Syntax", "the file ")):
            reason += f". So {NO_TRAINING}"
    if missing := ", ".join(dict.fromkeys(report["missing"])):
        reason += f". It imports {missing}, which is missing; --python can use your environment"
    return _unknown(reason, place)
