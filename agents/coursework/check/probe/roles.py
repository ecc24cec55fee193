"""The parts that their variables and lines play in training, read from their source."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from .addresses import COUNTS, SUMS, holds_no_values
from .conventions import STEPS, is_for_values, meaning_of, words_of
from .stores import Store, store_of

NOUNS = {
    "s": "s|st|state|obs|observation|pos|position|loc|location|cell",
    "a": "a|at|act|action|move|direction",
    "r": "r|rt|reward|rew",
    "terminated": "d|done|terminal|terminated?|termination|end|ended|over|finish(ed)?|stop",
    "truncated": "truncated|trunc",
}
LATER = "next|new|nxt|n|prime|p|2|tp|dash|final|after"
OTHER_WORDS = (
    "cur|curr|current|prev|previous|last|old|this|now|idx|index|id|key|t|0|1|agent|player|im|"
    "immediate|step|is|game|chosen|selected|to|take|taken|flag|vec|vector|tuple"
)
STEP_ROLES = ("s_next", "r", "terminated", "truncated")
RESTARTS = r"(?i)reset|start|init"
Loop = (ast.For, ast.While)


@cache
def role_of(name: str) -> str:
    """s, a, r, s_next, a_next, terminated or truncated. Empty for any other name."""
    if (meaning := meaning_of(name)) in (*NOUNS, "s_next", "a_next"):
        return meaning or ""
    words = words_of(name).split("_")
    rest = "_".join(w for w in words if not re.fullmatch(f"{LATER}|{OTHER_WORDS}", w))
    role = next((role for role, nouns in NOUNS.items() if re.fullmatch(nouns, rest)), "")
    return f"{role}_next" if role in ("s", "a") and _is_later(name) else role


def _is_later(name: str) -> bool:
    return name.endswith("_") or any(re.fullmatch(LATER, w) for w in words_of(name).split("_"))


def name_of(node: ast.AST) -> str:
    """The last part of `name`, `owner.name` or a call of either."""
    node = getattr(node, "func", node)
    return getattr(node, "id", getattr(node, "attr", ""))


def bindings(node: Any) -> Iterator[tuple[list[ast.expr], ast.expr]]:
    """Each value in an assignment, with the one or more targets that take it."""
    if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
        targets = [node.targets[0] if isinstance(node, ast.Assign) else node.target]
        while len(targets) == 1 and isinstance(targets[0], (ast.Tuple, ast.List)):
            targets = targets[0].elts
        if targets[1:] and isinstance(node.value, ast.Tuple):
            yield from zip(([each] for each in targets), node.value.elts)  # noqa: B905
        else:
            yield targets, node.value


def bound_in(node: ast.AST) -> list[ast.expr]:
    found = (each for each in ast.walk(node) if isinstance(each, (ast.Name, ast.Attribute)))
    return [each for each in found if isinstance(getattr(each, "ctx", None), ast.Store)]


class Learning:
    """Where their file changes its values: by a store, or by a call that leads to one."""

    def __init__(self, tree: ast.AST, agent: str) -> None:
        self.is_mc = agent.startswith("mc")
        self.has_actions = agent not in ("td0", "mc-prediction")
        functions = [each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)]
        self.names = {each.name for each in functions} | set(map(name_of, bound_in(tree)))
        self.stores = {node: store for node in ast.walk(tree) if (store := self._store(node))}
        # By the last part of its name, whether a table has the action first.
        self.tables = {e.name.rpartition(".")[2]: e.is_action_first for e in self.stores.values()}
        self._learners: set[str] = set()
        while more := {each.name for each in functions if self.is_in(each)} - self._learners:
            self._learners |= more

    def _store(self, node: ast.AST) -> Store | None:
        store = store_of(node)
        if not (store and store.parts) or isinstance(
            store.value, (ast.Constant, ast.Dict, ast.List)
        ):
            return None
        is_step = store.reads_itself or store.value is None
        is_unnamed = is_step and "*" in ast.unparse(node) and not holds_no_values(store.name)
        keeps_returns = self.is_mc and is_step and re.search(f"{SUMS}|{COUNTS[4:]}", store.name)
        return store if is_for_values(store.name) or is_unnamed or keeps_returns else None

    def _leads_to_one(self, node: ast.AST) -> bool:
        name = name_of(node) if isinstance(node, ast.Call) else ""
        is_elsewhere = name not in self.names and re.search("(?i)update|learn", name)
        return name in self._learners or bool(is_elsewhere and getattr(node, "args", ())[1:])

    def is_in(self, node: ast.AST) -> bool:
        return any(each in self.stores or self._leads_to_one(each) for each in ast.walk(node))

    def is_fed_by(self, loop: ast.AST) -> bool:
        """Monte Carlo only keeps each step, and learns later."""
        keeps = re.search(r"\.(append|add|store|remember)\w*\(|\+= \[", ast.unparse(loop))
        return bool(self.is_mc and keeps) or self.is_in(loop)


class Scope:
    """One function of theirs, or one statement at the top of their file."""

    def __init__(self, tree: ast.AST, learning: Learning) -> None:
        nodes = list(ast.walk(tree))
        parameters = [ast.Name(each.arg) for each in getattr(getattr(tree, "args", 0), "args", ())]
        self._roles = {ast.unparse(e): role_of(name_of(e)) for e in [*bound_in(tree), *parameters]}
        self._infer_roles(nodes, learning)
        self.actions = [
            n for role in ("a", "a_next") for n in self._roles if self._roles[n] == role
        ]
        given = set(map(self.role, parameters))
        is_told = "r" in given and len(given) > 2
        found = (
            value
            for node in nodes
            for targets, value in bindings(node)
            if not is_told and self._is_a_step(targets, value)
        )
        self.steps = set(found)
        loops = {
            e for e in nodes if isinstance(e, Loop) and self.has_step(e) and learning.is_fed_by(e)
        }
        # Of loops within one another, the innermost is an episode's.
        self.episodes: list[Any] = [each for each in loops if loops & set(ast.walk(each)) == {each}]
        is_one_step = (
            isinstance(tree, ast.FunctionDef) and learning.is_in(tree) and not learning.is_mc
        )
        self.within = {n for each in self.episodes or [tree] * is_one_step for n in ast.walk(each)}
        self.steps &= self.within
        is_ended = any(
            isinstance(e, (ast.While, ast.Break, ast.Return)) or self.role(e) == "terminated"
            for e in self.within
        )
        self.is_endless = not (self.episodes and is_ended)

    def _infer_roles(self, nodes: list[ast.AST], learning: Learning) -> None:
        """By any names, Q[here, b] is for s and a, and `here = there` moves on to s′."""
        for store in (learning.stores[each] for each in nodes if each in learning.stores):
            if len(store.indices) == 1 + learning.has_actions and not learning.is_mc:
                for name, role in zip(store.indices[:: -1 if store.is_action_first else 1], "sa"):  # noqa: B905
                    self._roles.update({name: role} if self._roles.get(name) == "" else {})
        for (target, *_), value in (each for node in nodes for each in bindings(node)):
            here, there = ast.unparse(target), ast.unparse(value)
            if self._roles.get(there) in ("", "s") and self._roles.get(here) in ("", "s"):
                is_kept = re.search("(?i)old|prev|last|init|start", here + there)
                is_named = self._roles[here] or (_is_later(there) and not is_for_values(here))
                if is_named and not is_kept and not re.search("(?i)eps|polic|alpha", here):
                    self._roles.update({here: "s", there: "s_next"})

    def role(self, node: ast.AST) -> str:
        is_variable = isinstance(node, (ast.Name, ast.Attribute))
        return self._roles.get(ast.unparse(node), "") if is_variable else ""

    def mentioned(self, node: ast.AST, kind: str) -> list[ast.AST]:
        """Its variables for states, if `kind` is s, or for actions."""
        return [each for each in ast.walk(node) if self.role(each)[:1] == kind]

    def _is_a_step(self, targets: list[ast.expr], value: ast.expr) -> bool:
        roles = list(map(self.role, targets))
        if isinstance(value, (ast.Constant, ast.Name)) or {"a", "a_next"} & set(roles):
            return isinstance(value, ast.Call) and {"a", "r", "s_next"} <= set(roles)
        if self.mentioned(value, "a"):
            is_called_so = re.search(STEPS, words_of(name_of(value)))
            return bool(is_called_so or {"s", "s_next", "r"} & set(roles))
        is_new = "s_next" not in map(self.role, self.mentioned(value, "s"))
        return "s_next" in roles and is_new and not re.search(RESTARTS, ast.unparse(value))

    def has_step(self, node: ast.AST) -> bool:
        return not self.steps.isdisjoint(ast.walk(node))
