"""A step in words: the tuple, what befell the agent, and what the others would have done."""

from agents.algorithm import Algorithm
from agents.learner import NONE
from agents.policy import DRIVEN, EXPLORED, GREEDY
from agents.training.stepper import Stepper
from agents.training.trainer import Step
from envs.layout import DIRECTIONS
from envs.world import AT_GOAL, BLOCKED, BLOWN, FELL, SLIPPED, Names
from tui.drawing.numbers import brief, counted, precise
from tui.drawing.text import Line, Span, first_that_fits, joined, line, muted

HOW = {GREEDY: "greedy", EXPLORED: "explored", DRIVEN: "driven"}
MISHAPS = {SLIPPED: "Slipped.", BLOWN: "Blown by wind.", BLOCKED: "Blocked."}


def arrow(names: Names, a: int) -> str:
    """An action in brief: its arrow, if it is a direction."""
    name = names.actions[a]
    return DIRECTIONS[name].arrow if name in DIRECTIONS else name


def action_name(names: Names, a: int) -> str:
    name = names.actions[a]
    return f"{DIRECTIONS[name].arrow} {name}" if name in DIRECTIONS else name


def entry_name(stepper: Stepper, s: int, a: int) -> str:
    state = stepper.names.states[s]
    return state if stepper.algorithm.predicts else f"{state} {arrow(stepper.names, a)}"


def term(symbol: str, value: str, colour: str) -> Line:
    return [Span(f"{symbol} ", colour), Span(value, "bold")]


def tuple_line(stepper: Stepper, last: Step, width: int, a_next_known: bool = True) -> Line:
    names, step = stepper.names, last.transition

    def action(symbol: str, a: int, how: int | None, colour: str, in_full: bool) -> Line:
        if a == NONE:
            return term(symbol, "none", colour)
        spans = term(symbol, action_name(names, a) if in_full else arrow(names, a), colour)
        if how is None or (how == GREEDY and stepper.algorithm.predicts):
            return spans
        return [*spans, Span(f" ({HOW[how]})", "muted" if how == GREEDY else "bold alert")]

    def spelled(gap: str, in_full: bool) -> Line:
        a_next = action("a′", step.a_next, last.how_next, "ahead", in_full)
        parts = [
            term("s", names.states[step.s], "old"),
            action("a", step.a, last.how, "old", in_full) if names.actions else [],
            term("r", brief(step.r), "reward"),
            term("s′", "end" if step.s_next == NONE else names.states[step.s_next], "ahead"),
            (a_next if a_next_known else term("a′", "?", "ahead")) if names.actions else [],
        ]
        return joined(gap, filter(None, parts))

    return first_that_fits(width, spelled("   ", True), spelled("  ", True), spelled("  ", False))


def what_happened(stepper: Stepper, last: Step) -> Line:
    """Anything out of the ordinary and, if it matters, what became of the bootstrap term."""
    step, waits = last.transition, stepper.algorithm.waits_for_end
    events = last.outcome.events if last.outcome else 0
    if not (last.ends_episode or events & FELL):
        mishaps = "".join(f"{words} " for flag, words in MISHAPS.items() if events & flag)
        return [Span(mishaps, "alert")] if mishaps else []
    cause = "Slipped. " if events & SLIPPED else "Blown. " if events & BLOWN else ""
    if step.terminated:
        news = "Reached the goal." if events & AT_GOAL else "The episode ended."
        effect = "G′ starts at 0." if waits else "the bootstrap term is 0."
        effect = f"Nothing follows, so {effect}"
    elif step.truncated:
        news = "Cut at the step limit." if last.outcome else "The episode was cut short."
        effect = (
            "G is only the return so far." if waits else "s′ has a future, so it still bootstraps."
        )
    else:
        news = "Fell!" if cause else "Fell off the cliff!"
        effect = "the episode goes on." if waits else "not an end, so it still bootstraps."
        effect = f"Back to the start; {effect}"
    news = cause + ("Fell! " if last.ends_episode and events & FELL else "") + news
    return line(Span(news, "bold new" if events & AT_GOAL else "bold alert"), f" {effect}")


def what_comes_next(stepper: Stepper, last: Step) -> Line:
    step, algorithm = last.transition, stepper.algorithm
    if step.a_next == NONE or last.ends_episode:
        return []
    unused = (
        "" if algorithm.needs_next_action or algorithm.waits_for_end else "not in the target, but "
    )
    a_next = Span(f"({stepper.names.actions[step.a_next]})", "ahead")
    return line(
        muted("This "), Span("a′ ", "ahead"), a_next,
        muted(f" is {unused}the next step's "), Span("a", "old"), muted("."),
    )  # fmt: skip


def what_rivals_would_do(stepper: Stepper, last: Step, rivals: list[Algorithm]) -> Line:
    views = []
    for rival in rivals:
        if update := stepper.update_by(rival):
            views.append(line(muted(f"{rival.title} would aim at "), precise(update.target)))
        elif rival.waits_for_end:
            plan = "start its pass" if last.ends_episode else "wait"
            views.append(line(muted(f"{rival.title} would {plan}")))
    return line(muted("On this table "), joined("; ", views), muted(".")) if views else []


def return_so_far(stepper: Stepper, last: Step) -> Line:
    steps = counted(last.transition.t + 1, "step")
    so_far = "" if last.ends_episode else " so far"
    return line(f"Return{so_far} ", Span(precise(stepper.return_so_far()), "bold"), f" in {steps}.")
