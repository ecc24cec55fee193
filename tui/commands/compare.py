"""Run several agents over many seeds. Run i is `tdlab trace --seed (seed + i)`.
Give --alpha or --epsilon a list, such as 0.1,0.5, to sweep it."""

import csv
import io
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path

from agents.registry import MAIN_THREE
from agents.settings import FIELDS, settings_for
from agents.training.experiment import Experiment
from agents.training.figure import Figure, comparison_figure, sweep_figure
from agents.training.loop import ERROR, FALLS, RETURN, STEPS
from agents.training.measures import TITLES, main_measure
from agents.training.results import Arm, Result, late_episodes
from envs.files import write_atomically
from envs.inputs import InputError
from envs.world import World
from tui.commands import experiments
from tui.commands import options as shared
from tui.commands.output import page_width, print_json, print_lines
from tui.commands.plot import save_plot
from tui.drawing.curves import livery
from tui.drawing.figures import draw_figure, has_routes, route_shares, with_error
from tui.drawing.numbers import counted
from tui.drawing.status import settings_summary
from tui.drawing.text import Line, Span, columns, line, muted

SWEPT = ("alpha", "epsilon")
MEASURE_NAMES = {"return": RETURN, "steps": STEPS, "falls": FALLS, "error": ERROR}


def add_options(parser: ArgumentParser) -> None:
    usual = ",".join(algorithm.name for algorithm in MAIN_THREE)
    parser.add_argument("--agents", "--agent", default=usual, help=f"(default: {usual})")
    shared.add_world(parser)
    parser.add_argument("--runs", default="100", metavar="N", help="(default: 100)")
    parser.add_argument("--episodes", default="500", metavar="N", help="(default: 500)")
    parser.add_argument("--measure", choices=MEASURE_NAMES, help="what the chart shows")
    parser.add_argument("--raw", action="store_true", help="chart each episode, not a moving mean")
    parser.add_argument(
        "--log", action=BooleanOptionalAction, help="a log scale, which shows the start too"
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write the curves as a table")
    experiments.add_options(parser)
    shared.add_settings(parser)


def run(options: Namespace) -> None:
    world = shared.chosen_world(options)
    arms = _arms(world, options)
    runs, episodes = shared.count(options.runs, "runs"), shared.count(options.episodes, "episodes")
    measure = MEASURE_NAMES.get(options.measure, main_measure(world, arms[0].algorithm))
    if not all(arm.algorithm.predicts for arm in arms) and measure == ERROR:
        if options.measure:
            raise InputError("only the prediction agents have an error to measure")
        measure = RETURN
    experiment = Experiment(world, arms, runs, episodes)
    experiments.check_outputs(options.plot, options.csv)
    results = experiments.wait_for(experiment.run, options, "Comparing")
    figure = _figure(results, measure, options)
    if options.csv:
        write_atomically(options.csv, _as_csv(results).encode())
    if options.plot:
        save_plot(options.plot, world.name, [figure])
    if options.json:
        print_json({"runs": runs, "episodes": episodes, "results": list(map(_as_data, results))})
    else:
        size = f": {counted(runs, 'run')} of {counted(episodes, 'episode')}"
        print_lines([line(Span(world.name, "bold"), size, muted(", ± one standard error")), []])
        print_lines([*_summary(world, results, measure, episodes), []])
        print_lines(draw_figure(figure, page_width(), 18))


def _arms(world: World, options: Namespace) -> list[Arm]:
    chosen = shared.chosen_settings(options, but=SWEPT)
    lists = {
        name: list(dict.fromkeys(map(FIELDS[name].parse, text.split(","))))
        for name in SWEPT
        if (text := getattr(options, name)) is not None
    }
    return [
        Arm(
            algorithm,
            settings_for(world, algorithm, chosen | dict(zip(lists, values, strict=True))),
        )
        for algorithm in shared.chosen_agents(options.agents)
        for values in product(*lists.values())
    ]


def _figure(results: Sequence[Result], measure: int, options: Namespace) -> Figure:
    """Curves; but a long sweep of one setting reads better as a line against that setting."""
    swept = [name for name in SWEPT if "," in (getattr(options, name) or "")]
    if (
        len(swept) == 1
        and len(results) > 6
        and all(r.arm.settings.alpha != "mean" for r in results)
    ):
        return sweep_figure(results, measure, swept[0], options.log)
    return comparison_figure(results, measure, not options.raw, options.log)


def _summary(world: World, results: Sequence[Result], measure: int, episodes: int) -> list[Line]:
    with_routes = any(has_routes(world, result.arm.algorithm) for result in results)
    header = ["", "", TITLES[measure], f"last {late_episodes(episodes)}"]
    header += ["falls/run"] if world.has_falls else []
    header.append("final route" if with_routes else "")
    rows = [[line(muted(name)) for name in header]]
    for result in results:
        algorithm, settings = result.arm
        falls = line(f"{result.overall.mean[FALLS] * episodes:,.0f}")
        rows.append(
            [
                line(Span(algorithm.title, livery(algorithm).colour)),
                settings_summary(algorithm, settings),
                line(with_error(result.overall, measure)),
                line(Span(with_error(result.late, measure), "bold")),
                *([falls] if world.has_falls else []),
                route_shares(result, 3) if with_routes else [],
            ]
        )
    return columns(rows, "<<>>><" if world.has_falls else "<<>><")


def _curves(result: Result) -> dict[str, list[float]]:
    mean, stderr = result.raw.mean.T.tolist(), result.raw.stderr.T.tolist()
    curves = {"mean_return": mean[RETURN], "stderr": stderr[RETURN]}
    curves |= {"mean_steps": mean[STEPS], "mean_falls": mean[FALLS]}
    if result.arm.algorithm.predicts:
        curves |= {"rms_error": mean[ERROR], "rms_error_stderr": stderr[ERROR]}
    return curves


def _as_data(result: Result) -> dict[str, object]:
    algorithm, settings = result.arm
    return {
        "agent": algorithm.name,
        "alpha": settings.alpha,
        "epsilon": settings.epsilon,
        "settings": asdict(settings),
        "steps": result.steps,
        **_curves(result),
        "routes": dict(result.routes.most_common()),
    }


def _as_csv(results: Sequence[Result]) -> str:
    def rows() -> Iterator[dict[str, object]]:
        for result in results:
            (algorithm, settings), curves = result.arm, _curves(result)
            arm = {"agent": algorithm.name, "alpha": settings.alpha, "epsilon": settings.epsilon}
            for episode, values in enumerate(zip(*curves.values(), strict=True), start=1):
                yield arm | {"episode": episode} | dict(zip(curves, values, strict=True))

    widest = max(results, key=lambda result: result.arm.algorithm.predicts)
    text = io.StringIO()
    writer = csv.DictWriter(text, ["agent", "alpha", "epsilon", "episode", *_curves(widest)])
    writer.writeheader()
    writer.writerows(rows())
    return text.getvalue()
