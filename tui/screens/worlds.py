"""Picking another world."""

from functools import partial
from typing import TYPE_CHECKING

from agents.training.lab import Lab
from envs.catalog import BUILT_IN, load_world
from tui.screens.dialogs import Act, Choice, Picker, Prompt
from tui.screens.files import typed_path, unless_unsaved

if TYPE_CHECKING:
    from tui.screens.stepper import StepperScreen

FROM_GYMNASIUM = ("gym:FrozenLake-v1", "gym:Taxi-v4")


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
