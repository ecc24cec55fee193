"""Take the README's screenshot from the running app: `make screenshot`."""

import asyncio
import re
from pathlib import Path

from agents.registry import MAIN_THREE
from agents.sarsa import SARSA
from agents.training.conditions import an_exploration, run_until
from agents.training.lab import Lab
from envs.catalog import load_world
from tui.app import TdlabApp
from tui.screens.stepper import StepperScreen
from tui.state.desk import Desk


async def take() -> str:
    lab = Lab(load_world("cliff"), SARSA, {})
    for algorithm in MAIN_THREE:
        lab.switch(algorithm)
        list(lab.run.travel(episode=300))
    lab.switch(SARSA)
    lab.run.seek(lab.run.position.step + 6)
    list(run_until(lab.run, an_exploration(lab.run)))
    lab.run.back()  # To the step whose a′ is that exploration.
    lab.run.furthest = lab.run.position.step
    app = TdlabApp(StepperScreen(Desk(lab)))
    async with app.run_test(size=(140, 42)) as pilot:
        await pilot.pause(0.5)
        # Without its web fonts the picture needs no network.
        svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
        return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    Path(__file__).with_suffix(".svg").write_text(asyncio.run(take()), encoding="utf-8")
