"""Judging how actions are chosen. It is a fault only where chance cannot explain it."""

from typing import Any

import numpy as np

from agents.coursework.check.history import History
from agents.coursework.check.verdict import Fault, fault

FIRST_TIE = "It takes the first of tied actions. That is allowed, but it explores lopsidedly."
BEYOND_CHANCE = 6  # In standard deviations.


def _excess(hits: Any, chances: Any) -> float:
    """By how many standard deviations there are more hits than these chances would give."""
    return float((hits.sum() - chances.sum()) / np.sqrt((chances * (1 - chances)).sum() + 1))


def _short_draw(history: History) -> list[Fault]:
    """Seen in the draw itself, since at a low ε a missing action could be put down to chance."""
    # What is drawn before a first step may be SARSA's a′ for the last.
    steps = [step for step in history.raw if step["t"] and not step["forced"]]
    draws = [(step["a"], *drawn) for step in steps for drawn in step["drawn"]]
    if len(draws) < 6 or len({each[2:] for each in draws}) > 1 or any(a != n for a, n, *_ in draws):
        return []
    *_, low, high, line = draws[0]
    missed = [a for a in range(history.width) if a not in range(low, high)]
    if high - low == 1:
        text = f"Only action {low} is tried at random: line {line} can draw nothing else."
    elif len(missed) == 1:
        text = f"Action {missed[0]} is never tried at random: line {line} draws from {low} to "
        text += f"{high - 1}."
    else:  # It means to leave them out.
        return []
    return [fault("never-explored", f"{text} Draw from all {history.width} actions.")]


def review(history: History) -> tuple[list[Fault], list[str]]:
    steps, raw, n = history.steps, history.raw, history.width
    # After a self-loop, the action may have been chosen before the row last changed.
    kept = [
        i
        for span in history.episodes()
        for i in span
        if not raw[i]["forced"] and not (i and steps[i - 1].s == steps[i].s)
    ]
    if n < 2 or len(kept) < 50 or history.recording.get("acts_for_it"):
        return [], []
    if short := _short_draw(history):
        return short, []
    rows = np.nan_to_num(history.rows[kept].mean(1))
    s, a, t = np.array([(steps[i].s, steps[i].a, steps[i].t) for i in kept]).T
    best, worst = rows == rows.max(1, keepdims=True), rows == rows.min(1, keepdims=True)
    took_best, took_worst = best[np.arange(len(a)), a], worst[np.arange(len(a)), a]
    faults, notes = [], []
    level = np.ptp(np.nan_to_num(history.rows.mean(1)), axis=1) == 0
    firsts = np.array([steps[i].a == 0 for i in np.flatnonzero(level) if not raw[i]["forced"]])
    if _excess(firsts, np.full(len(firsts), 1 / n)) > 3.5:
        notes.append(FIRST_TIE)
    # How often it takes each action in that state, whatever the values then are.
    habits = np.array([np.bincount(a[s == each], minlength=n) for each in range(s.max() + 1)])
    habit = (habits / habits.sum(1, keepdims=True))[s]
    follows_values = _excess(took_worst, (habit * worst).sum(1)) > 3
    is_worst = _excess(took_worst, worst.mean(1)) > BEYOND_CHANCE and took_worst.mean() > 0.5
    if is_worst and follows_values and _excess(took_best, best.mean(1)) < -BEYOND_CHANCE:
        return [fault("worst-action")], []
    before = np.nan_to_num(history.rows[np.array(kept) - 1].mean(1))
    best_before = before == before.max(1, keepdims=True)
    took_former, is_apart = (
        best_before[np.arange(len(a)), a],
        (t > 0) & ~(best & best_before).any(1),
    )
    former, own = took_former[is_apart].sum(), took_best[is_apart].sum()
    goes_by_former = _excess(took_former[t > 0], (habit * best_before).sum(1)[t > 0]) > 3
    if goes_by_former and former - own > BEYOND_CHANCE * np.sqrt(former + own + 1):
        return [fault("wrong-row")], []
    epsilons = history.series("epsilon")
    if not epsilons and (given := history.recording["given"].get("epsilon")):
        epsilons = [np.full(len(steps), given)]
    if not epsilons or np.isnan(history.rows[kept]).mean() > 0.2:
        return [], notes
    whole = np.min(epsilons, 0)
    seen = np.flatnonzero(~np.isnan(whole))
    if not len(seen):
        return [], notes
    e, share = np.interp(kept, seen, whole[seen]).clip(0, 1), 1 - best.mean(1)
    strays, falls = ~took_best, e[-1] < e[0]
    if falls and (np.diff(whole)[[step.t > 0 for step in steps[1:]]] < 0).mean() > 0.1:
        notes.append("Its ε falls at each step, not each episode, so exploring may end too soon.")
    is_inverted = (
        abs(_excess(strays, e * share)) > 2 * BEYOND_CHANCE
        and abs(strays.mean() - ((1 - e) * share).mean()) < 0.08
        and _excess(took_best, 1 - share) > 2.5
    )
    # A schedule of their own could explore as often by chance, so their test must show it too.
    is_shown = is_inverted and history.recording.get("greedy_below")
    if is_shown and (falls or e.max() < 0.5):
        faults.append(fault("inverted-epsilon"))
    elif is_shown:
        notes.append("Its ε seems to be the chance of acting greedily; the book's is of exploring.")
    for action in range(n) if n > 2 and len(set(a[strays])) > 1 else ():
        missed = (strays & ~best[:, action]).sum() * np.log1p(-1 / (n - 1))
        if not (strays & (a == action)).any() and missed < -13:
            message = f"Action {action} is never tried at random. Draw from all {n} actions."
            faults.append(fault("never-explored", message))
    is_one_step = any(history.moved[i] for i in kept if not steps[i].terminated)
    if is_one_step and len(set(a[t > 0])) == 1 and strays[t > 0].sum() > 100 and e.min() > 0.02:
        message = f"After an episode's first step it always takes action {a[t > 0][0]}."
        faults = [fault("never-explored", f"{message} Choose each one ε-greedily, by Q at s′.")]
    if not strays[t > 0].any() and (e * share)[t > 0].sum() > 20:
        if strays.sum() >= 8 and len(seen) > len(steps) / 2:
            message = "It is greedy after each episode's first step, whatever ε is."
            faults.append(fault("never-explored", message))
        else:
            notes.append("It was not seen to explore, though its ε is above 0.")
    return faults, notes
