"""The one-step rules, and the small edits of them that their numbers may follow."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from envs.arrays import Floats

RIGHT_AHEAD = {
    "sarsa": "Q(s′,a′)",
    "q-learning": "max Q(s′,·)",
    "expected-sarsa": "Σ π(·|s′)·Q(s′,·)",
    "double-q": "Q₂(s′, argmax Q₁(s′,·))",
    "td0": "V(s′)",
}
FROM_ZERO = "max(0, Q(s′,·))"
RULE = "old + α·(r + γ·ahead - old)"


class Sample(NamedTuple):
    """A column for each thing that an update could read, with a row for each step."""

    old: Floats
    new: Floats
    r: Floats
    here: Floats  # Their values at s.
    there: Floats  # At s′.
    other: Floats  # At s′ in the other table of two.
    a: Any
    a_next: Any

    def where(self, mask: Any) -> "Sample":
        return Sample(*(column[mask] for column in self))


class Ahead(NamedTuple):
    text: str
    values: Floats  # A column for each value that it may take; NaN for none.
    kind: str = "wrong-formula"
    message: str = ""


def _at(rows: Floats, actions: Any) -> Floats:
    return np.take_along_axis(rows, actions[:, None], 1)


def _near_best(rows: Floats) -> Any:
    """Some code counts values within 1% or so as tied."""
    return np.isclose(rows, rows.max(1, keepdims=True), rtol=0.011)


def right_ahead(agent: str, x: Sample) -> Floats:
    if agent == "sarsa":  # Where the episode was cut, any a′ may have been drawn.
        taken = (np.arange(x.there.shape[1]) == x.a_next[:, None]) | (x.a_next[:, None] < 0)
        return np.where(taken, x.there, np.nan)
    return np.where(_near_best(x.there), x.other, np.nan)


def wrong_aheads(agent: str, x: Sample, epsilons: list[Floats]) -> Iterator[Ahead]:
    """The most telling come first, and those that would pass for any a′ last."""
    there, n = x.there, x.there.shape[1]
    if agent == "td0":
        yield Ahead("V(s)", x.here, message="It looks ahead at s, not at s′.")
        return
    best, mean = there.max(1, keepdims=True), there.mean(1, keepdims=True)
    if agent == "double-q":
        message = "One table both picks a′ and values it. Pick with one, and value with the other."
        yield Ahead("max Q₁(s′,·)", best, message=message)
        yield Ahead("max Q₂(s′,·)", x.other.max(1, keepdims=True), message=message)
        message = "The tables' parts are swapped. The one that is updated picks a′."
        picked = np.where(_near_best(x.other), there, np.nan)
        yield Ahead("Q₁(s′, argmax Q₂(s′,·))", picked, message=message)
    elif agent != "q-learning":
        yield Ahead("max Q(s′,·)", best, "greedy-target")
    if agent in ("q-learning", "expected-sarsa"):
        yield Ahead("Q(s′,a′)", right_ahead("sarsa", x), "sampled-target")
    for text, values, message in (
        ("Q(s′,a)", _at(there, x.a), "It looks ahead at the action just taken."),
        (FROM_ZERO, best.clip(0), "The maximum starts at 0, so it is never negative."),
        (
            "argmax Q(s′,·)",
            there.argmax(1)[:, None],
            "It adds the best action's number, by argmax.",
        ),
        ("min Q(s′,·)", there.min(1, keepdims=True), "It looks ahead at the lowest value."),
        ("max Q(s,·)", x.here.max(1, keepdims=True), "It looks ahead at s, not at s′."),
        ("Q(s,a′)", _at(x.here, x.a_next), "It looks ahead at s, not at s′."),
        ("Q(s′, argmax Q(s,·))", _at(there, x.here.argmax(1)), "It picks a′ by the values at s."),
        ("Σ Q(s′,·)", n * mean, "It adds up the values at s′."),
    ):
        is_weights = agent == "expected-sarsa" and "argmax Q(s," in text
        yield Ahead(text, values, "expectation-weights" if is_weights else "wrong-formula", message)
    if agent != "expected-sarsa":
        yield Ahead("mean Q(s′,·)", mean, message="It looks ahead at the mean of the values at s′.")
    for each in epsilons if agent == "expected-sarsa" else ():
        e, ties = each[:, None], (there == best).sum(1, keepdims=True)
        for text, values in {
            "ε·Σ Q(s′,·) + (1 - ε)·max Q(s′,·)": e * n * mean + (1 - e) * best,
            "ε·Σ others + (1 - ε)·max Q(s′,·)": e * (n * mean - best) + (1 - e) * best,
            "ε·mean Q(s′,·) + (1 - ε)·Σ best": e * mean + (1 - e) * best * ties,
            "ε/|A|·Σ others + (1 - ε)·max Q(s′,·)": e * (mean - best / n) + (1 - e) * best,
            "Σ π(·|s)·Q(s′,·)": e * mean + (1 - e) * _at(there, x.here.argmax(1)),
            "ε·mean Q(s′,·) + (1 - ε)·Q(s′,a′)": e * mean + (1 - e) * there,
        }.items():
            yield Ahead(text, values, "expectation-weights")
        here = e * x.here.mean(1, keepdims=True) + (1 - e) * x.here.max(1, keepdims=True)
        yield Ahead("Σ π(·|s)·Q(s,·)", here, message="It looks ahead at s, not at s′.")
    if agent != "double-q":
        kind = "resampled-action" if agent == "sarsa" else "sampled-target"
        yield Ahead("Q(s′, another draw)", there, kind)


def terms(agent: str, x: Sample) -> dict[str, Floats]:
    """What a formula that is no small edit of the rule may still be a sum of."""
    if agent == "td0":
        return {}
    found = {"Q(s′,a′)": _at(x.there, x.a_next), "Q(s′,a)": _at(x.there, x.a)}
    for state, rows in (("s′", x.there), ("s", x.here)):
        for way in (np.max, np.mean, np.min):
            found[f"{way.__name__} Q({state},·)"] = way(rows, 1)[:, None]
    return found | {"Q(s,a′)": _at(x.here, x.a_next)}


def in_numbers(weights: Floats, names: list[str]) -> str:
    """Without the terms that weigh nothing."""
    used = [(w, name) for w, name in zip(weights.round(6), names, strict=True) if w]
    return " + ".join(f"{w:.4g}·{name}" for w, name in used).replace("+ -", "- ")


def _edits() -> Iterator[str]:
    """Of the rule, those with the fewest changes first."""
    parts = (
        ("old + ", "", "2·old + ", "old - ", "(1 - α)·old + ", "(1 - α)·old - ", "α·old + "),
        ("α·", "", "(1 - α)·", "γ·"),
        ("(r + γ·ahead - old)", "(r + γ·ahead)", "(r + γ·ahead + old)", "(r - γ·ahead - old)",
         "(r + γ·(ahead - old))", "r + γ·ahead - old", "(r + γ·ahead) - old", "r + γ·ahead",
         "r + γ·(ahead - old)", "(γ·ahead - old)", "(r - old)", "(-r + γ·ahead - old)",
         "(γ·(r + ahead) - old)", "(r + ahead - old)", "(r + ahead)", "(r + ahead - γ·old)"),
    )  # fmt: skip
    yield "(1 - α)·old - α·(r + γ·ahead)"  # One edit of the rule's other form.
    for picks in sorted(product(*map(enumerate, parts)), key=lambda p: sum(i > 0 for i, _ in p)):
        yield "".join(text for _, text in picks)


def edited(alphas: list[float], gammas: list[float]) -> Iterator[tuple[Floats, str, float, float]]:
    """Each edit's weights on old, r and ahead; then its text, α and γ."""
    units = dict(zip(("old", "r", "ahead"), np.eye(3), strict=True))
    for text in _edits():
        code = compile(text.replace("·", "*"), "<formula>", "eval")
        for alpha, gamma in product(alphas, gammas):
            yield eval(code, {"α": alpha, "γ": gamma, **units}), text, alpha, gamma


def written_out(weights: Floats, alphas: list[float], gammas: list[float]) -> tuple[Any, ...]:
    """The formula with these weights on old, r and ahead; and the α and γ that give them."""
    for own, *found in edited(alphas, gammas):
        if np.allclose(own, weights, atol=1e-4):
            return tuple(found)
    text = "{:.4g}·old + {:.4g}·r + {:.4g}·ahead".format(*weights.round(6)).replace("+ -", "- ")
    return text, alphas[0], gammas[0]


def in_full(shape: str, ahead: str, agent: str) -> str:
    entry = {"td0": "V(s)", "double-q": "Q₁(s,a)"}.get(agent, "Q(s,a)")
    ahead = f"[{ahead}]" if " + " in ahead else ahead
    return f"{entry} ← {shape.replace('old', entry).replace('ahead', ahead)}"


CHECKABLE = ("sarsa", "q-learning", "expected-sarsa", "double-q", "mc", "td0", "mc-prediction")
