"""The update panel: this moment's tuple, its arithmetic and what it means."""

import textwrap
from functools import partial

from agents.algorithm import Algorithm, Scene
from agents.learner import NONE
from agents.policy import DRIVEN
from agents.registry import ALGORITHMS
from agents.training.stepper import Stepper
from agents.training.trainer import Step
from agents.update import SKIPPED, Update
from tui.drawing import story
from tui.drawing.equations import aligned, equations
from tui.drawing.numbers import brief, counted, precise
from tui.drawing.text import (
    Line,
    Span,
    first_that_fits,
    heading,
    indented,
    joined,
    line,
    muted,
    to_height,
)

PANEL_HEIGHT = 7


def awaits_driver(stepper: Stepper) -> bool:
    """Whether, with the user driving, the last update depends on an action yet to be picked."""
    last = stepper.last
    return bool(last and stepper.algorithm.needs_next_action and not last.ends_episode)


def update_panel(stepper: Stepper, width: int, driving: bool = False) -> list[Line]:
    algorithm, last, inner = stepper.algorithm, stepper.last, width - 1
    title = line(Span(algorithm.title, "bold accent"), f" {algorithm.idea}")
    if last is None:
        body = _welcome(stepper, inner)
    elif stepper.in_pass and (focus := stepper.focus):
        kind = "backward" if algorithm.waits_for_end else "closing"
        title = line(title[0], f" {kind} pass: update {stepper.shown:,} of {len(last.updates):,}")
        body = _pass_update(stepper, last, focus, inner)
    elif driving and awaits_driver(stepper):
        body = _waiting_for_driver(stepper, last, inner)
    else:
        body = _transition(stepper, last, inner, driving)
    return to_height([heading(title, width), *indented(body)], PANEL_HEIGHT)


def _welcome(stepper: Stepper, width: int) -> list[Line]:
    text = textwrap.wrap(stepper.algorithm.explanation, min(width - 1, 90))
    invitation = line("Press ", Span("n", "bold accent"), " to take the first step.")
    return [*to_height([line(muted(row)) for row in text], 5), invitation]


def _transition(stepper: Stepper, last: Step, width: int, driving: bool) -> list[Line]:
    # With the user driving, a′ is still to be picked, and so is whatever depends on it.
    a_next_known = not driving or last.ends_episode
    rivals = [ALGORITHMS[name] for name in stepper.algorithm.rivals]
    rivals = [rival for rival in rivals if a_next_known or not rival.needs_next_action]
    if stepper.focus:
        arithmetic = aligned(equations(stepper.algorithm, stepper.focus), width)
    else:
        arithmetic = _no_update(stepper, last, rivals, width)
    news = story.what_happened(stepper, last)
    if not driving:
        news = first_that_fits(width, line(news, story.what_comes_next(stepper, last)), news)
    return [
        story.tuple_line(stepper, last, width, a_next_known),
        *to_height(arithmetic, 3),
        news,
        _remark(stepper, last) or story.what_rivals_would_do(stepper, last, rivals),
    ]


def _no_update(stepper: Stepper, last: Step, rivals: list[Algorithm], width: int) -> list[Line]:
    """The algorithm is waiting: show the return, and the TD error that it passes up."""
    if stepper.pending:
        plan = line(
            " ", Span("n", "bold accent"), f" walks its {counted(stepper.pending, 'update')}; ",
            Span("e", "bold accent"), " skips ahead.",
        )  # fmt: skip
    else:
        plan = line(" ", Span("Waiting", "bold"), ": no value changes yet.")
    lines = [line(story.return_so_far(stepper, last), plan)]
    for rival in rivals:
        if update := stepper.update_by(rival):
            target, error, _ = equations(rival, update)
            ignored = [target._replace(remark="not used"), error._replace(remark="ignored")]
            return lines + aligned(ignored, width)
    return lines


def _pass_update(stepper: Stepper, last: Step, update: Update, width: int) -> list[Line]:
    names, episode = stepper.names, stepper.learner.episode
    a = int(episode.actions[update.t])
    visit = [
        story.term("s", names.states[update.s], "old"),
        story.term("a", story.action_name(names, a), "old") if a != NONE else [],
        story.term("r", brief(episode.rewards[update.t]), "reward"),
        line(muted(f"step {update.t + 1:,} of the episode's {last.transition.t + 1:,}")),
    ]
    if update.kind == SKIPPED:
        note = "A repeat visit is skipped: only the first counts. G still takes in its reward."
    else:
        note = "G′ is the return from the next step on." if stepper.algorithm.waits_for_end else ""
    return [
        joined("   ", filter(None, visit)),
        *aligned(equations(stepper.algorithm, update), width),
        story.what_happened(stepper, last),
        _remark(stepper, last) or line(muted(note)),
    ]


def _waiting_for_driver(stepper: Stepper, last: Step, width: int) -> list[Line]:
    algorithm, focus = stepper.algorithm, stepper.focus
    waiting = Span(f"{algorithm.title}'s update waits for the a′ that you pick.", "bold accent")
    arithmetic = aligned(equations(algorithm, focus, known=False), width) if focus else []
    news = story.what_happened(stepper, last)
    return [
        story.tuple_line(stepper, last, width, a_next_known=False),
        *to_height(arithmetic, 3),
        line(news[0]._replace(text=news[0].text.strip() + " "), waiting) if news else [waiting],
        _finished_by_driver(stepper, last),
    ]


def _finished_by_driver(stepper: Stepper, last: Step) -> Line:
    if last.how != DRIVEN or last.transition.t == 0:
        return []
    if len(stepper.recent) < 2 or not stepper.recent[-2].updates:
        return []
    update = stepper.recent[-2].updates[0]
    change = equations(stepper.algorithm, update)[2]
    return line(
        muted(f"Your {story.arrow(stepper.names, last.transition.a)} finished "),
        Span(story.entry_name(stepper, update.s, update.a), "old"),
        muted(f": target {precise(update.target)}, "),
        change.numbers, " = ", change.result,
    )  # fmt: skip


def _remark(stepper: Stepper, last: Step) -> Line:
    if stepper.algorithm.remark is None:
        return []
    params, name = last.settings.parameters, partial(story.entry_name, stepper)
    scene = Scene(
        last.transition, params, stepper.learner.episode, last.updates, stepper.focus, name
    )
    return line(stepper.algorithm.remark(scene))
