"""The statements of theirs that store into a table, as code that can be asked where."""

from __future__ import annotations

import ast
import re
from functools import cache
from typing import Any, NamedTuple

from . import source


class Store(NamedTuple):
    """`table[…] = …`, `table[…] += …` or `table[…].append(…)`."""

    lines: range
    name: str
    table: Any  # Code that gives the table;
    address: Any  # what is indexed (the table, or its `.loc`), then each index; None for a slice;
    parts: Any  # those indices, with `[s, a]` taken apart;
    entry: Any  # and what stands there.
    indices: list[str]  # The text of those parts.
    value: ast.expr | None  # What is assigned. None for `+=` and `append`.
    appends: bool
    is_action_first: bool
    reads_itself: bool


def _compiled(node: ast.expr) -> Any:
    try:
        return compile(ast.unparse(node), "<store>", "eval")
    except SyntaxError:  # A slice is no entry.
        return None


def _target(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Assign):
        return node.targets[0]
    if isinstance(node, ast.AugAssign):
        return node.target
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        owner = node.func.value
        if isinstance(owner, ast.Call) and getattr(owner.func, "attr", "") == "setdefault":
            owner = ast.Subscript(getattr(owner.func, "value"), owner.args[0])  # noqa: B009
        return owner if node.func.attr == "append" else None
    return None


def store_of(node: ast.AST) -> Store | None:
    target = base = _target(node)
    indices: list[ast.expr] = []
    while isinstance(base, ast.Subscript):
        indices[:0], base = [base.slice], base.value
    if not (indices and base and target):
        return None
    name = re.sub(r"\.(i?loc|i?at)$", "", ast.unparse(base))
    if not re.fullmatch(r"[\w.]+", name):
        return None
    parts = [part for index in indices for part in getattr(index, "elts", [index])]
    adds_a_list = isinstance(node, ast.AugAssign) and isinstance(node.value, ast.List)
    return Store(
        source.lines_of(node),
        name,
        table=_compiled(ast.Name(name)),
        address=_compiled(ast.Tuple([base, *indices])),
        parts=_compiled(ast.Tuple(parts)),
        entry=_compiled(target),
        indices=list(map(ast.unparse, parts)),
        value=node.value if isinstance(node, ast.Assign) else None,
        appends=adds_a_list or isinstance(node, ast.Call),
        is_action_first=bool(parts and re.search(r"(?i)^a$|act", ast.unparse(parts[0]))),
        reads_itself=ast.unparse(node).count(ast.unparse(target)) > 1,
    )


@cache
def stores_in(file: str) -> dict[int, Store]:
    """By line."""
    return {store.lines[0]: store for store in map(store_of, source.nodes(file)) if store}
