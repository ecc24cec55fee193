"""Apply an agent to transitions from a file, and show the arithmetic. The file is a table with
the columns state, action, reward and next_state, or episodes such as A,0,B,1, one a line."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from agents.coursework.cells import read_rows
from agents.coursework.estimates import batch_estimates
from agents.coursework.experience import Experience
from agents.coursework.replay import Replay, replay_settings
from agents.coursework.transitions import read_experience
from agents.settings import FIELDS, Settings
from agents.update import SKIPPED
from envs.arrays import Floats
from envs.inputs import InputError
from tui.commands import options as shared
from tui.commands.output import print_json, print_lines
from tui.commands.trace import update_as_data
from tui.drawing.document import Section, as_latex, as_markdown, as_text
from tui.drawing.worked import batch_section, final_section, settings_used, updates_section

# Given data has its own actions and its own ends, so these have no say in it.
UNUSED = ("epsilon_final", "decay_episodes", "max_steps", "policy")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--agent", help="(default: sarsa, or td0 if the file has no actions)")
    who.add_argument("--agents", metavar="A,B", help="several, side by side")
    parser.add_argument("--batch", action="store_true", help="present the data until V settles")
    parser.add_argument(
        "--actions", default="", metavar="A,B", help="those that the file omits too"
    )
    parser.add_argument("--exact-names", action="store_true", help="a and A are two names")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--format", choices=("text", "markdown", "latex", "json"), default="text")
    how.add_argument(
        "--json", dest="format", action="store_const", const="json", help="print for a program"
    )
    how.add_argument("--step", action="store_true", help="open it in the stepper")
    parser.add_argument("--light", action="store_true", help="step in the light theme")
    shared.add_settings(parser, [name for name in FIELDS if name not in UNUSED])


def run(options: Namespace) -> int | None:
    chosen = shared.chosen_settings(options)
    actions = [name for row in read_rows(options.actions, ",") for name in row.cells]
    experience = read_experience(options.file, actions, options.exact_names)
    usual = "sarsa" if experience.names.actions and not options.batch else "td0"
    algorithms = shared.chosen_agents(options.agents or options.agent or usual)
    if options.batch:
        if options.step or not all(algorithm.predicts for algorithm in algorithms):
            raise InputError("--batch prints state values: it takes no --step and no control agent")
        _print_batch(experience, Settings().with_(chosen), options.format)
        return None
    replays = [Replay(experience, each, replay_settings(each, chosen)) for each in algorithms]
    if options.step:
        from tui.app import launch
        from tui.screens.replay import ReplayScreen

        return launch(ReplayScreen(options.file.name, replays), options.light)
    if options.format == "json":
        results = list(map(_as_data, replays))
        print_json({"results": results} if options.agents or results[1:] else results[0])
    else:
        _print([*map(updates_section, replays), final_section(replays)], options.format)
    return None


def _print(sections: Sequence[Section], style: str) -> None:
    if style == "text":
        print_lines(as_text(sections))
    else:
        print(*(as_markdown if style == "markdown" else as_latex)(sections), sep="\n", end="")


def _by_state(experience: Experience, values: Floats) -> dict[str, float]:
    return {experience.names.states[s]: values[s] for s in experience.valued_states}


def _print_batch(experience: Experience, settings: Settings, style: str) -> None:
    estimates = batch_estimates(experience, settings)
    if style != "json":
        _print([batch_section(experience, settings, estimates)], style)
        return
    methods = ("td0", "mc-prediction", "certainty-equivalence")
    results = [
        {"agent": method, "v": _by_state(experience, v)}
        for method, v in zip(methods, estimates, strict=True)
    ]
    print_json(
        {
            "gamma": settings.gamma,
            "visits": settings.visits,
            "results": results,
            "notes": experience.notes,
        }
    )


def _as_data(replay: Replay) -> dict[str, object]:
    algorithm, experience, (states, actions) = replay.algorithm, replay.experience, replay.names
    updates = [
        update_as_data(algorithm, update)
        | {"s": states[update.s], "a": None if algorithm.predicts else actions[update.a]}
        for step in replay.steps
        for update in step.updates
        if update.kind != SKIPPED
    ]
    table: dict[str, object] = {"v": _by_state(experience, replay.q[:, 0])}
    if not algorithm.predicts:
        table = {
            "q": {
                states[s]: dict(zip(actions, replay.q[s], strict=True))
                for s in experience.valued_states
            }
        }
    used = {
        FIELDS[name].option.replace("-", "_"): getattr(replay.settings, name)
        for name in settings_used(replay)
    }
    return {"agent": algorithm.name, **used, "updates": updates, **table, "notes": replay.notes}
