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
    value: ast.expr | None  # What is assigned. None for `+=` and `append`.
    appends: bool
    is_action_first: bool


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
        return node.func.value if node.func.attr == "append" else None
    return None


@cache
def stores_in(file: str) -> dict[int, Store]:
    """By line."""
    found = {}
    for node in source.nodes(file):
        target = base = _target(node)
        indices: list[ast.expr] = []
        while isinstance(base, ast.Subscript):
            indices[:0], base = [base.slice], base.value
        if not (indices and base and target):
            continue
        name = re.sub(r"\.(i?loc|i?at)$", "", ast.unparse(base))
        if re.fullmatch(r"[\w.]+", name):
            parts = [part for index in indices for part in getattr(index, "elts", [index])]
            lines = source.lines_of(node)
            found[lines[0]] = Store(
                lines, name, _compiled(ast.Name(name)), _compiled(ast.Tuple([base, *indices])),
                _compiled(ast.Tuple(parts)), _compiled(target),
                node.value if isinstance(node, ast.Assign) else None, isinstance(node, ast.Call),
                bool(parts and re.search(r"(?i)^a$|act", ast.unparse(parts[0]))),
            )  # fmt: skip
    return found
