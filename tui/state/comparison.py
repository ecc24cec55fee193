"""What the compare screen shows: an experiment that starts afresh whenever a setting changes."""

from collections.abc import Sequence
from typing import Any

from agents.registry import ALGORITHMS, MAIN_THREE
from agents.training.experiment import Experiment
from agents.training.figure import Figure, comparison_figure, sweep_figure
from agents.training.lab import Lab
from agents.training.measures import measures_of
from agents.training.results import Arm
from tui.state.background import Background

LADDERS: dict[str, Sequence[float]] = {
    "alpha": (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1.0),
    "epsilon": (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
    "runs": (10, 30, 100, 300, 1_000, 3_000, 10_000),
    "episodes": (50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000),
}
MOST_AGENTS = 4


def _climbed(ladder: str, value: Any, by: int) -> Any:
    """The next rung up or down from a value, which need not be on the ladder."""
    level = 0 if value == "mean" else value
    beyond = [rung for rung in LADDERS[ladder][::by] if (rung - level) * by > 0]
    return beyond[0] if beyond else value


class Comparison:
    def __init__(self, lab: Lab) -> None:
        self.world, current = lab.world, lab.algorithm
        usual = ALGORITHMS.values() if current.predicts else MAIN_THREE
        wanted = dict.fromkeys([current, *lab.runs, *usual])
        alike = [each for each in wanted if each.predicts == current.predicts][:MOST_AGENTS]
        self.arms = [
            Arm(each, lab.settings_of(each)) for each in ALGORITHMS.values() if each in alike
        ]
        self.measures = measures_of(self.world, current)
        self.sweeps: list[str | None] = (
            [None, "alpha"] if current.predicts else [None, "alpha", "epsilon"]
        )
        self.sizes = {"runs": 100, "episodes": 100 if current.predicts else 500}
        self.smoothed = not current.predicts
        self.log: bool | None = None  # Until the user chooses, whichever suits the curves.
        self.target: int | None = None  # The one arm that the arrows change, if not all.
        self._start()

    @property
    def measure(self) -> int:
        return self.measures[0]

    @property
    def sweep(self) -> str | None:
        return self.sweeps[0]

    def figure(self) -> Figure:
        results, count = self.experiment.results, len(self.arms)
        if self.sweep:
            return sweep_figure(results[count:], self.measure, self.sweep, self.log)
        return comparison_figure(results[:count], self.measure, self.smoothed, self.log)

    def adjust(self, setting: str, by: int) -> None:
        for index, (algorithm, settings) in enumerate(self.arms):
            if self.target in (None, index):
                new = _climbed(setting, getattr(settings, setting), by)
                self.arms[index] = Arm(algorithm, settings.with_({setting: new}))
        self._restart()

    def resize(self, size: str, by: int) -> None:
        self.sizes[size] = _climbed(size, self.sizes[size], by)
        self._restart()

    def next_target(self) -> None:
        targets = [None, *range(len(self.arms)), None]
        self.target = targets[targets.index(self.target) + 1]

    def next_measure(self) -> None:
        self.measures.append(self.measures.pop(0))

    def next_sweep(self) -> None:
        self.sweeps.append(self.sweeps.pop(0))
        self.log = None
        self._restart()

    def _restart(self) -> None:
        self.task.stop()
        self._start()

    def _start(self) -> None:
        """The agents' own settings come first among the arms, and those of a sweep after them."""
        swept = [
            Arm(algorithm, settings.with_({self.sweep: value}))
            for algorithm, settings in self.arms
            if self.sweep
            for value in LADDERS[self.sweep]
        ]
        arms, sizes = self.arms + swept, self.sizes
        self.experiment = Experiment(self.world, arms, sizes["runs"], sizes["episodes"])
        self.task = Background(self.experiment.run)
