"""Saving and opening, and asking before anything unsaved is lost."""

from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from agents.training.saved import SavedLab, save
from envs.inputs import InputError
from tui.screens.dialogs import Act, Confirm, Prompt
from tui.state import jobs

if TYPE_CHECKING:
    from tui.screens.stepper import StepperScreen

SUFFIX = ".tdlab"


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
        return partial(unless_unsaved, screen, "Open it", partial(start, saved))

    def start(saved: SavedLab) -> None:
        with screen.changing(stop=True) as desk:
            desk.playback.start(None, f"Opening {saved.path}", jobs.open_lab(desk, saved))

    here = sorted(path.name for path in Path().glob(f"*{SUFFIX}"))
    question = f"The file to open. Here: {', '.join(here[:8])}" if here else "The file to open:"
    name = str(screen.desk.path or next(iter(here), ""))
    screen.app.push_screen(Prompt("Open", question, prepare, name))
