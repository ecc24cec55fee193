"""Holding the α and γ that their numbers follow to the ones that their code declares."""

from agents.coursework.check.history import History, is_near
from agents.coursework.check.verdict import Fault, fault


def misused(history: History, alpha: float | None, gamma: float) -> list[tuple[Fault, str, str]]:
    """Each fault, with the symbol that it concerns and what stands in its place."""
    found = []
    alphas, gammas = history.declared("alpha"), history.declared("gamma")
    if gammas and not any(is_near(gamma, each) for each in gammas):
        if is_near(gamma, 1):
            found.append((fault("missing-discount"), "γ·", ""))
        elif alpha and is_near(gamma, alpha):
            found.append((fault("wrong-formula", "It discounts by α, in place of γ."), "γ", "α"))
        elif "gamma" in history.recording["given"] or any(is_near(gamma, a) for a in alphas):
            message = f"It discounts by {gamma:.4g}, though γ is {gammas[0]:.4g}."
            found.append((fault("wrong-formula", message), "γ", f"{gamma:.4g}"))
    ever = any((abs(each - (alpha or 0)) < 1e-4).any() for each in history.series("alpha"))
    if alpha and alphas and not ever and not any(is_near(alpha, each) for each in alphas):
        others = {
            "(1 - α)": [1 - each for each in alphas],
            "γ": gammas,
            "ε": history.declared("epsilon"),
            "decay": history.declared("epsilon_decay"),
            "1": [1.0],
        }
        for symbol, values in others.items():
            if any(is_near(alpha, each) for each in values):
                message = f"It steps by {symbol} = {alpha:.4g}, though α is {alphas[0]:.4g}."
                return [*found, (fault("wrong-formula", message), "α", symbol)]
    return found
