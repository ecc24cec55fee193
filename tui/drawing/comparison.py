"""The compare screen: a card for each agent, above their curves."""

from agents.training.figure import comparison_figure, sweep_figure
from agents.training.loop import FALLS
from agents.training.measures import TITLES
from agents.training.results import Result, late_episodes
from tui.drawing.curves import livery
from tui.drawing.figures import draw_figure, route_map, route_shares, with_error
from tui.drawing.numbers import counted
from tui.drawing.status import named_settings, settings_parts
from tui.drawing.text import (
    Line,
    Span,
    apart,
    beside,
    first_that_fits,
    heading,
    indented,
    line,
    muted,
    to_height,
    wrapped,
)
from tui.state.comparison import Comparison


def progress_label(running: bool, share: float) -> Line:
    if not running:
        return line(Span("done ", "bold new"))
    return line(Span(f"running {share:.0%} " if share else "warming up… ", "bold old"))


def comparison_frame(comparison: Comparison, running: bool, width: int, height: int) -> list[Line]:
    results = list(comparison.experiment.results)
    own, swept = results[: len(comparison.arms)], results[len(comparison.arms) :]
    runs, episodes = comparison.sizes.values()
    title = line(
        Span(f" {comparison.world.name}", "bold accent"),
        f"  {counted(runs, 'run')} of {counted(episodes, 'episode')}",
        muted(f"  last {late_episodes(episodes)} ± std. error"),
    )
    share = width // len(own)
    cards: list[Line] = []
    for index, result in enumerate(own):
        cards = beside(
            cards, index * share, _card(comparison, index, result, share - 1, height // 3)
        )
    if comparison.sweep:
        figure = sweep_figure(swept, comparison.measure, comparison.sweep)._replace(
            log=comparison.log
        )
    else:
        figure = comparison_figure(own, comparison.measure, comparison.smoothed, comparison.log)
    top = [apart(title, progress_label(running, comparison.task.bench.share_done), width), *cards]
    return top + draw_figure(figure, width, height - len(top))


def _card(
    comparison: Comparison, index: int, result: Result, width: int, map_room: int
) -> list[Line]:
    algorithm, settings = result.arm
    colour, measure, layout = livery(algorithm).colour, comparison.measure, comparison.world.layout
    name = Span(algorithm.title, f"bold {colour}")
    if comparison.target == index:
        name = Span(f"[{algorithm.title}]", f"bold paper on {colour}")
    # The other settings are shown wherever they differ, so that nothing unfair goes unseen.
    unequal = [
        name
        for name in ("max_steps", "initial_value", "decay_episodes", "seed")
        if len({getattr(arm.settings, name) for arm in comparison.arms}) > 1
    ]
    parts = settings_parts(algorithm, settings) + named_settings(settings, unequal)
    body = wrapped(parts, width - 1)
    body += [[]] * ((2 if width < 36 else 1) - len(body))  # So that the cards line up.
    if not algorithm.predicts:
        if layout and layout.height <= map_room and layout.width < width:
            body += to_height(_usual_route(comparison, result, colour, width), layout.height)
        body.append(
            first_that_fits(width - 1, *(route_shares(result, most) for most in (4, 3, 2, 1)))
        )
    for which in dict.fromkeys([measure, FALLS] if comparison.world.has_falls else [measure]):
        label, value = (
            muted(f"{TITLES[which]} "),
            with_error(result.late, which) if result.runs else "…",
        )
        body.append(first_that_fits(width - 1, line(label, value), line(label, value.split()[0])))
    return [heading([name], width), *indented(body)]


def _usual_route(comparison: Comparison, result: Result, colour: str, width: int) -> list[Line]:
    layout = comparison.world.layout
    if not (layout and result.routes):
        return []
    ((route, _),) = result.commonest_routes(1)
    return route_map(layout, route, colour, min((width - 1) // layout.width, 3))
