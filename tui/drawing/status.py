"""The two lines at the top: who is learning, how far it has come, and under which settings."""

from collections.abc import Iterable

from agents.algorithm import Algorithm
from agents.registry import MAIN_THREE
from agents.settings import FIELDS, Settings
from tui.drawing.numbers import brief
from tui.drawing.text import Line, Span, apart, first_that_fits, fit, joined, line, muted, width_of
from tui.state.desk import Desk


def labelled(label: str, value: str) -> Line:
    return line(muted(f"{label} "), value)


def settings_parts(
    algorithm: Algorithm, settings: Settings, epsilon: float | None = None
) -> list[Line]:
    """The settings that matter most. Give `epsilon` to show where a decay has got to."""
    alpha = "mean" if settings.alpha == "mean" else brief(settings.alpha, 4)
    parts = [labelled("α", alpha), labelled("γ", brief(settings.gamma, 6))]
    if algorithm.predicts:
        parts.append(labelled("policy", settings.policy))
    else:
        first, final, _ = settings.schedule
        now = first if epsilon is None else epsilon
        parts.append(labelled("ε", brief(now, 3) + (f"→{brief(final, 3)}" if now != final else "")))
    return parts + named_settings(settings, algorithm.extra_settings)


def named_settings(settings: Settings, names: Iterable[str]) -> list[Line]:
    return [labelled(FIELDS[name].label, FIELDS[name].text(settings)) for name in names]


def settings_summary(
    algorithm: Algorithm, settings: Settings, epsilon: float | None = None
) -> Line:
    return joined("  ", settings_parts(algorithm, settings, epsilon))


def status_lines(desk: Desk, width: int) -> list[Line]:
    run, last = desk.run, desk.run.last
    state = (
        Span("playing", "bold new") if desk.playback.is_busy(run) else Span("paused", "bold old")
    )
    ahead = f" of {run.furthest:,}" if run.position.step < run.furthest else ""
    progress = line(
        labelled("episode", f"{last.episode if last else 1:,}"), "  ",
        labelled("step", f"{run.position.step:,}"), muted(ahead), "  ", state, " ",
    )  # fmt: skip
    room = width - width_of(progress) - 1
    tabs = first_that_fits(room, _tabs(run.algorithm, True), _tabs(run.algorithm, False))
    return [apart(tabs, progress, width), _notice(desk, width) or _details(desk, width)]


def _tabs(current: Algorithm, in_full: bool) -> Line:
    keys = {algorithm: str(key) for key, algorithm in enumerate(MAIN_THREE, start=1)}
    tabs: Line = []
    for algorithm, key in (keys | {current: keys.get(current, "a")}).items():
        if algorithm is current:
            tabs.append(Span(f"[{key} {algorithm.title}]", "bold paper on accent", "pick_agent"))
        else:
            name = algorithm.title if in_full else algorithm.mark
            tabs.append(Span(f" {key} {name} ", "muted", f"agent({algorithm.name!r})"))
    return line(" ", tabs)


def _notice(desk: Desk, width: int) -> Line:
    text = desk.playback.progress(desk.run) or desk.playback.notice
    if not text:
        return []
    return [Span(span.text, "bold paper on old") for span in fit(line(f" {text}"), width)]


def _details(desk: Desk, width: int) -> Line:
    run, last = desk.run, desk.run.last
    epsilon = run.settings.epsilon_in(last.episode - 1 if last else 0)
    summary = settings_summary(run.algorithm, run.settings, epsilon)
    settings = line(" ", summary, "  ", labelled("seed", str(run.settings.seed)))
    score = labelled("return", brief(round(last.episode_return, 4), 8) if last else "0")
    falls = [labelled("falls", f"{run.falls:,}")] if run.world.has_falls else []
    speed = line(muted(desk.playback.speed_label + " "))
    room = width - width_of(settings) - 1
    figures = first_that_fits(
        room, joined("  ", [score, *falls, speed]), joined("  ", [score, speed]), speed
    )
    return apart(settings, figures, width)
