"""What `compare` and `study` share: their options, and waiting for the work."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from agents.training.experiment import Bench
from envs.inputs import InputError
from tui.commands import options as shared
from tui.commands.output import progress
from tui.state.background import Background, Product

PLOT_FORMATS = (".png", ".svg", ".pdf")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="FILE", help="save the chart: PNG, SVG or PDF")
    parser.add_argument("--jobs", metavar="N", help="how many cores to use (default: all)")
    shared.add_json(parser)


def check_outputs(plot: Path | None, *others: Path | None) -> None:
    """Refuse now what would otherwise fail after the wait."""
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"--plot needs a name that ends in one of {', '.join(PLOT_FORMATS)}")
    if plot and not find_spec("matplotlib"):
        raise InputError('--plot needs matplotlib: in tdlab\'s folder, run pip install ".[plot]"')
    for path in filter(None, (plot, *others)):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"cannot write {path}: name a file in a folder that exists")


def wait_for(work: Callable[[Bench], Product], options: Namespace, label: str) -> Product:
    bench = Bench() if options.jobs is None else Bench(shared.count(options.jobs, "jobs", 1, 1024))
    task = Background(work, bench)
    try:
        with progress(label) as report:
            while (outcome := task.outcome(wait_seconds=0.1)) is None:
                report(bench.share_done)
            return outcome
    finally:
        task.stop()
