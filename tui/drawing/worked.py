"""Worked answers: each update's arithmetic, and the table that it all comes to."""

from collections.abc import Sequence

from agents.coursework.estimates import Estimates
from agents.coursework.experience import Experience
from agents.coursework.replay import Replay
from agents.learner import NONE
from agents.settings import FIELDS, Settings
from agents.update import PLANNED, SKIPPED, TRACED, Update
from tui.drawing.document import Section
from tui.drawing.equations import equations
from tui.drawing.numbers import brief
from tui.drawing.text import Line, Span, line, muted, plain_text


def worked(value: float) -> str:
    """Enough digits to check an answer by."""
    return brief(value, 7)


def settings_used(replay: Replay) -> list[str]:
    algorithm = replay.algorithm
    names = ["alpha", "gamma", "epsilon", *algorithm.extra_settings, "seed", "initial_value"]
    unused = {"epsilon": not algorithm.uses_epsilon, "seed": not algorithm.plans}
    return [name for name in names if not unused.get(name)]


def settings_sentence(settings: Settings, names: Sequence[str]) -> str:
    fields = (FIELDS[name] for name in names)
    return ", ".join(f"{field.label} = {field.text(settings)}" for field in fields) + "."


def updates_section(replay: Replay) -> Section:
    algorithm, names, given = replay.algorithm, replay.names, replay.experience.steps
    entry = algorithm.formula.entry

    def row(source: int, update: Update) -> list[Line]:
        target, error, change = (
            line(each.numbers, " = ", each.result)
            for each in equations(algorithm, update, number=worked)
        )
        action = "" if algorithm.predicts else f", {names.actions[update.a]}"
        if update.kind == TRACED:  # Its δ was worked out from another entry's value.
            target, error = line(muted(f"trace {worked(update.trace)}")), line(muted("the same"))
        elif update.kind == SKIPPED:
            change = line(muted("skipped: not the first visit"))
        label = f"{entry[0]}({names.states[update.s]}{action})"
        when = "planned" if update.kind == PLANNED else str(given[source].row)
        return [line(muted(when)), line(label), target, error, change]

    rows = [
        # An update belongs to the row where its entry was visited, which may be an earlier one.
        row(index if update.t == NONE else index - step.transition.t + update.t, update)
        for index, step in enumerate(replay.steps)
        for update in step.updates
    ]
    made = next(each for step in replay.steps for each in step.updates if each.kind != SKIPPED)
    formulas = (
        plain_text(line(each.name, f" {each.sign} ", each.formula))
        for each in equations(algorithm, made)
    )
    sentences = [settings_sentence(replay.settings, settings_used(replay)), *replay.notes]
    return Section(algorithm.title, sentences, ["row", "entry", *formulas], rows, "><<<<")


def final_section(replays: Sequence[Replay]) -> Section:
    """One learner's table as it is; several learners' in a column each."""
    experience = replays[0].experience
    states, actions = experience.names

    def value(replay: Replay, s: int, a: int) -> Line:
        return line(Span(worked(replay.q[s, 0 if replay.algorithm.predicts else a]), "bold"))

    if all(replay.algorithm.predicts for replay in replays):
        header = ["state", *(f"V by {replay.algorithm.title}" for replay in replays)]
        rows = [
            [line(states[s]), *(value(each, s, 0) for each in replays)]
            for s in experience.valued_states
        ]
        return Section("Final values", [], header, rows, "<" + ">" * len(replays))
    if len(replays) == 1:
        rows = [
            [line(states[s]), *(value(replays[0], s, a) for a in range(len(actions)))]
            for s in experience.valued_states
        ]
        return Section("Final Q", [], ["state", *actions], rows, "<" + ">" * len(actions))
    titles = [
        replay.algorithm.title + (" (V)" if replay.algorithm.predicts else "") for replay in replays
    ]
    rows = [
        [line(states[s]), line(action), *(value(replay, s, a) for replay in replays)]
        for s in experience.valued_states
        for a, action in enumerate(actions)
    ]
    return Section("Final Q", [], ["state", "action", *titles], rows, "<<" + ">" * len(replays))


def batch_section(experience: Experience, settings: Settings, estimates: Estimates) -> Section:
    rows = [
        [
            line(experience.names.states[s]),
            *(line(Span(worked(round(v[s], 10)), "bold")) for v in estimates),
        ]
        for s in experience.valued_states
    ]
    sentences = [
        settings_sentence(settings, ["gamma", "visits", "initial_value"]),
        *experience.notes,
    ]
    header = ["state", "batch TD(0)", "batch Monte Carlo", "certainty equivalence"]
    return Section("Values once the batch has settled", sentences, header, rows, "<>>>")
