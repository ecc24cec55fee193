"""A terminal debugger for temporal-difference learning. With no command, it opens the app."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import mkdtemp

from agents.training.lab import Lab
from agents.training.saved import SavedLab, save
from envs.inputs import InputError
from tui.commands import options as shared
from tui.commands.output import progress
from tui.state.desk import Desk


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a saved run to open")
    shared.add_agent(parser)
    shared.add_world(parser)
    parser.add_argument("--light", action="store_true", help="use the light theme")
    shared.add_settings(parser)


def run(options: Namespace) -> int:
    desk = Desk(_saved_lab(options) if options.file else shared.chosen_lab(options))
    desk.note_saved(options.file)
    # Textual takes a while to import, which --help and mistakes should not wait for.
    from tui.app import launch
    from tui.screens.stepper import StepperScreen

    status = launch(StepperScreen(desk), options.light)
    if status and desk.has_unsaved_learning:  # The app has crashed, but the runs are sound.
        rescued = Path(mkdtemp(prefix="tdlab-"), "rescued.tdlab")
        save(desk.lab, rescued)
        print(f"tdlab: your runs were saved in {rescued}", file=sys.stderr)
    return status


def _saved_lab(options: Namespace) -> Lab:
    if not options.file.suffix and not options.file.exists():
        raise InputError(f"no command or file {str(options.file)!r}; see tdlab --help")
    if options.agent or options.world or shared.chosen_settings(options):
        raise InputError(
            "a saved run brings its own world, agents and settings: give just the file"
        )
    replay = SavedLab(options.file).replay()
    with progress("Opening") as report:
        while True:
            try:
                report(next(replay))
            except StopIteration as finished:
                lab: Lab = finished.value
                return lab
