"""Saving, opening and changing world, and asking before anything unsaved is lost."""

from collections.abc import Callable
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from agents.training.lab import Lab
from agents.training.saved import SavedLab, save
from envs.catalog import BUILT_IN, load_world
from envs.inputs import InputError
from tui.screens.dialogs import Choice, Confirm, Picker, Prompt
from tui.state import jobs

if TYPE_CHECKING:
    from tui.screens.stepper import StepperScreen

Act = Callable[[], object]
SUFFIX = ".tdlab"
FROM_GYMNASIUM = ("gym:FrozenLake-v1", "gym:Taxi-v4")


def typed_path(text: str) -> Path:
    if not text or not text.isprintable():
        raise InputError("type the name of a file")
    return Path(expanduser(text.strip("'\"")))  # noqa: PTH111 (Path's raises for an unknown user)


def unless_unsaved(screen: "StepperScreen", title: str, act: Act, also: str = "") -> None:
    if screen.desk.has_unsaved_learning:
        question = f"{title}, and lose the learning so far? To keep it, press Esc and then s."
        screen.app.push_screen(Confirm(title, question, act, also))
    else:
        act()


def save_as(screen: "StepperScreen") -> None:
    desk = screen.desk

    def announce(path: Path) -> None:
        with screen.changing():
            desk.note_saved(path)
            desk.playback.notice = f"Saved. Reopen it with o, or with: tdlab {path}"

    def replace(path: Path) -> None:
        try:
            save(desk.lab, path, overwrite=True)
            announce(path)
        except InputError as error:
            with screen.changing():
                desk.playback.notice = f"Not saved: {error}"

    def prepare(text: str) -> Act:
        path = typed_path(text)
        try:
            save(desk.lab, path)
        except FileExistsError:
            confirm = Confirm("Save", f"{path} exists. Replace it?", partial(replace, path))
            return partial(screen.app.push_screen, confirm)
        return partial(announce, path)

    with screen.changing(stop=True):
        name = str(desk.path or f"run{SUFFIX}")
    screen.app.push_screen(
        Prompt("Save", "Save every agent's run, with its past, as:", prepare, name)
    )


def open_saved(screen: "StepperScreen") -> None:
    def prepare(text: str) -> Act:
        saved = SavedLab(typed_path(text))
        start = partial(screen.start, f"Opening {saved.path}", jobs.open_lab(screen.desk, saved))
        return partial(unless_unsaved, screen, "Open it", start)

    here = sorted(path.name for path in Path().glob(f"*{SUFFIX}"))
    question = f"The file to open. Here: {', '.join(here[:8])}" if here else "The file to open:"
    name = str(screen.desk.path or next(iter(here), ""))
    screen.app.push_screen(Prompt("Open", question, prepare, name))


def pick_world(screen: "StepperScreen") -> None:
    def enter(lab: Lab) -> None:
        with screen.changing() as desk:
            desk.use(lab)

    def prepare(source: str) -> Act:
        lab = screen.desk.lab
        fresh = Lab(load_world(source), lab.algorithm, lab.chosen)
        return partial(unless_unsaved, screen, "Change world", partial(enter, fresh))

    def ask() -> None:
        question = "A world file, or gym:ID for a Gymnasium environment:"
        screen.app.push_screen(
            Prompt("World", question, lambda text: prepare(str(typed_path(text))))
        )

    def choose(source: str) -> None:
        prepare(source)()

    choices = [Choice(name, "", partial(choose, name)) for name in (*BUILT_IN, *FROM_GYMNASIUM)]
    screen.app.push_screen(
        Picker("World", [*choices, Choice("another…", "a file, or gym:ID", ask)])
    )
