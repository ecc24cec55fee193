"""What a check finds, and the mistakes that it can name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from agents.core.transition import Transition

MESSAGES = {
    "greedy-target": "The target uses the best next action, as Q-learning does. Use the a′ that is "
    "taken in SARSA, and the ε-greedy mean in Expected SARSA.",
    "sampled-target": "The target uses the value of a sampled a′, as SARSA does. Use all the "
    "values at s′: their maximum in Q-learning, their ε-greedy mean in Expected SARSA.",
    "resampled-action": "The a′ in the update is not the action taken next. Draw a′ once, and take "
    "that very action on the next step.",
    "missing-discount": "γ is left out, which goes unseen at γ = 1. Multiply what follows the "
    "reward by γ.",
    "terminal-bootstrap": "It bootstraps from a terminal state whose value is not 0. When "
    "`terminated` is true, make the target just r.",
    "truncation-as-termination": "It drops the bootstrap term when a time limit cuts the episode, "
    "though s′ still has a future. Drop it on `terminated` only, not on `truncated`.",
    "expectation-weights": "The weights of the actions are not the ε-greedy policy's at s′. Give "
    "each ε/|A|, and share 1 - ε among the best on top of that.",
    "last-visit": "A backward loop with a set of pairs seen keeps each pair's last visit, not its "
    "first. Update at step t only if the pair does not occur before t.",
    "visit-by-state": "A first visit is judged by the state alone, so other actions there are "
    "missed. Judge it by the pair (s, a).",
    "mean-off-by-one": "The mean counts the initial value as a sample. Divide by the number of "
    "returns so far, so that the first return sets the value.",
    "skipped-last-update": "It makes no update on the step that ends the episode, so the last "
    "reward is never learned. Update before leaving the loop.",
    "stale-state": "It updates a state other than the one that the step was taken from. Set s to "
    "s′ after every `step`, and learn from each one.",
    "integer-table": "Its values are cut to whole numbers. Make the table of floats.",
    "forward-return": "The return sums past rewards. Go through the episode backward, so that it "
    "sums those that follow.",
    "wrong-count": "The value is not the mean of its returns. Divide by the number of returns "
    "that this very entry has had.",
    "worst-action": "It prefers the action with the lowest value. Take the argmax.",
    "wrong-row": "It picks the next action by the values at s. Pick it by those at s′.",
    "inverted-epsilon": "It explores with chance 1 - ε. Explore when the random number is below ε.",
    "never-explored": "It does not explore as ε says.",
    "wrong-formula": "Its numbers follow another formula.",
    "unexplained": "No small edit of the rule gives this value. Work through the case by hand.",
}


class CannotJudge(Exception):
    """The message says why."""


class Fault(NamedTuple):
    kind: str
    message: str


def fault(kind: str, message: str = "") -> Fault:
    return Fault(kind, message or MESSAGES[kind])


class Place(NamedTuple):
    file: str
    line: int | None = None
    cell: int | None = None  # In a notebook, from 1.
    source: str = ""


def or_undiscounted(gamma: float | None) -> float:
    """A γ that was not found is taken as 1. One of 0 was found."""
    return 1.0 if gamma is None else gamma


class ReviewedUpdate(NamedTuple):
    step: int  # The index of the transition after which it was seen.
    t: int  # The place in the episode of the pair that it is for.
    s: int
    a: int  # NONE for V.
    old: float
    new: float  # Theirs. It equals `old` where they wrongly made no update.
    reward: float  # From here to `right_new`: the book's, on their table as it then stood.
    discount: float
    ahead: float
    target: float  # reward + discount * ahead
    step_size: float
    right_new: float
    is_wrong: bool
    file: str
    line: int | None
    cell: int | None
    source: str  # The text of their line.

    @property
    def error(self) -> float:
        return self.target - self.old


class Case(NamedTuple):
    """The first update that goes wrong, and the experience that it is made from."""

    steps: list[Transition]
    update: ReviewedUpdate
    row: list[float]  # Their values at s′.


class Verdict(NamedTuple):
    verdict: Literal["pass", "fail", "unknown"]
    notes: Sequence[str] = ()
    faults: Sequence[Fault] = ()
    case: Case | None = None
    place: Place | None = None  # Of their update, or of their error.
    table: str | None = None
    alpha: float | None = None  # None where it is not constant.
    gamma: float | None = None
    their_formula: str | None = None
    right_formula: str | None = None
    updates: Sequence[ReviewedUpdate] = ()
    alpha_name: str = ""  # The variable of theirs that holds an α that varies.


def where(place: Place, file: str) -> str:
    """Such as "line 3", "cell 2, line 3" or "agent.py, line 3"."""
    name = Path(place.file).name
    parts = [name] * (name != Path(file).name) + [f"cell {place.cell}"] * bool(place.cell)
    return ", ".join([*parts, f"line {place.line}"])
