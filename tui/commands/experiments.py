"""What `compare` and `study` share: waiting for the work, and saving its charts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from agents.training.experiment import Bench
from agents.training.figure import Figure
from envs.files import write_atomically
from envs.inputs import InputError
from tui.commands import options as shared
from tui.commands.output import progress
from tui.drawing.figures import scale_of, series_of
from tui.drawing.palette import LIGHT
from tui.drawing.text import printable
from tui.state.task import Outcome, Task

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


def wait_for(work: Callable[[Bench], Outcome], options: Namespace, label: str) -> Outcome:
    bench = Bench() if options.jobs is None else Bench(shared.count(options.jobs, "jobs", 1, 1024))
    task = Task(work, bench)
    try:
        with progress(label) as report:
            while (outcome := task.outcome(wait_seconds=0.1)) is None:
                report(bench.share_done)
            return outcome
    finally:
        task.stop()


def save_plot(path: Path, title: str, figures: Sequence[Figure]) -> None:
    import matplotlib.figure

    page = matplotlib.figure.Figure(figsize=(2 + 5.5 * len(figures), 4.5), layout="constrained")
    page.suptitle(printable(title), parse_math=False)
    for axes, figure in zip(page.subplots(1, len(figures), squeeze=False)[0], figures, strict=True):
        series = series_of(figure)
        for each, trace in zip(series, figure.traces, strict=True):
            colour, low, high = (
                LIGHT.colours[each.colour],
                each.y - trace.stderr,
                each.y + trace.stderr,
            )
            axes.plot(
                each.x, each.y, "o-" if len(each.x) < 20 else "-", color=colour, label=each.label
            )
            axes.fill_between(each.x, low, high, color=colour, alpha=0.2, linewidth=0)
        scale = scale_of(figure)
        if scale.is_log:
            axes.set_yscale("asinh", linear_width=scale.knee)
            axes.set_yticks(ticks := sorted(scale.ticks(8)), [f"{tick:g}" for tick in ticks])
            axes.minorticks_off()
        elif scale.low < scale.high:
            margin = (scale.high - scale.low) / 20
            axes.set_ylim(scale.low - margin, scale.high + margin)
        axes.set(xlabel=figure.x_name, title=figure.title)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    image = BytesIO()
    page.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, image.getvalue())
