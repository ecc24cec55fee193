"""Their source: whose a line is, and what it says."""

from __future__ import annotations

import ast
import dis
import linecache
import re
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .conventions import is_gamma, likely_meaning, meaning_of, rule_named

_IS_LESS = {ast.Lt: True, ast.LtE: True, ast.Gt: False, ast.GtE: False}
_BOOK_ORDER = ("s", "a", "r", "s_next", "terminated")
CELL = "#cell"  # Each cell of a notebook is compiled as if from the file PATH#cellN.
_OURS = (
    str(Path(__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<",
)


@cache
def is_theirs(file: str) -> bool:
    return not file.startswith(_OURS) and not re.search(r"site-packages|\.pyx$", file)


def code_of(target: Any) -> Any:
    """The function of theirs that calling this would run, or None."""
    function = getattr(target, "__init__") if isinstance(target, type) else target  # noqa: B009
    return function if hasattr(function, "__code__") else None


def file_of(target: Any) -> str:
    """Where that function is written. Empty if there is none, which reads as an empty file."""
    function = code_of(target)
    return function.__code__.co_filename if function else ""


def is_their_class(cls: Any) -> bool:
    module = sys.modules.get(cls.__module__)
    return is_theirs(getattr(module, "__file__", None) or "<")


def place(file: str, line: int) -> dict[str, Any]:
    path, _, cell = file.partition(CELL)
    assignments = (lines_of(n) for n in nodes(file) if isinstance(n, (ast.Assign, ast.AugAssign)))
    lines = next((each for each in assignments if each[0] == line), [line])
    text = " ".join(linecache.getline(file, each).strip(" \t\n\\") for each in lines)
    return {"file": path, "line": line, "cell": int(cell) if cell else None, "source": text}


class Outline(NamedTuple):
    # By line that sets a reward: all its lines, the name, and whether a call gives it.
    rewards: dict[int, tuple[range, str, bool]]
    keeps: set[int]  # The lines that add to a list.
    unpacked: dict[int, int]  # By line, into how many names the result of `step` is taken.
    names: dict[int, list[str]]  # By line, the one or more that take a single value.
    goal_tests: set[int]  # The lines that pick a target by whether r has some value.
    pairs: set[int]  # The lines that take what `reset` gives as a state and its info.
    choices: dict[int, bool]  # By line that compares with ε, whether it is greedy below ε.


@cache
def nodes(file: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
    except SyntaxError:
        return []


@cache
def outline(file: str) -> Outline:
    found = Outline({}, set(), {}, {}, set(), set(), {})
    for node in nodes(file):
        if isinstance(node, ast.Subscript) and _calls(node.value, "reset"):
            found.pairs.update([node.lineno] * (ast.unparse(node.slice) == "0"))
        if isinstance(node, (ast.If, ast.IfExp)) and re.match(
            r"(r|rew\w*) ==", ast.unparse(node.test)
        ):
            is_target = re.search(r"(?i)(gamma|discount\w*) \*|max\(", ast.unparse(node))
            found.goal_tests.update([node.lineno] * bool(is_target))
        added = node.right if isinstance(node, ast.BinOp) else getattr(node, "value", None)
        is_sum = isinstance(node, (ast.BinOp, ast.AugAssign)) and isinstance(added, ast.List)
        if is_sum or _calls(node, "append"):
            found.keeps.add(lines_of(node)[0])
        if isinstance(node, (ast.If, ast.IfExp)) and (is_below := _below(node.test)) is not None:
            body = node.body if isinstance(node, ast.If) else [node.body]
            text = "".join(map(ast.unparse, body))
            is_greedy = bool(re.search("(?i)max|best|greedy|exploit", text))
            found.choices[node.lineno] = is_greedy == is_below
        if not isinstance(node, (ast.Assign, ast.AugAssign)):
            continue
        target: ast.expr = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if not isinstance(node.value, ast.Tuple):
            found.names[node.lineno] = list(map(ast.unparse, getattr(target, "elts", [target])))
        if isinstance(target, (ast.Tuple, ast.List)) and _calls(node.value, "step"):
            if len(target.elts) in (3, 4, 5) and "*" not in ast.unparse(target):
                found.unpacked[node.lineno] = len(target.elts)
        elif isinstance(target, (ast.Tuple, ast.List)) and _calls(node.value, "reset"):
            found.pairs.update([node.lineno] * (len(target.elts) == 2))
        for each in getattr(target, "elts", [target]):
            if isinstance(each, ast.Name) and meaning_of(each.id) == "r":
                found.rewards[node.lineno] = (
                    lines_of(node),
                    each.id,
                    isinstance(node.value, ast.Call),
                )
    return found


@cache
def counted_lines(file: str) -> set[int]:
    """Those whose innermost loop is a `for` that nothing ends early."""
    found: set[int] = set()
    for loop in (each for each in nodes(file) if isinstance(each, (ast.For, ast.While))):
        may_end = any(isinstance(e, (ast.While, ast.Break, ast.Return)) for e in ast.walk(loop))
        (found.difference_update if may_end else found.update)(lines_of(loop))
    return found


def lines_of(node: Any) -> range:
    return range(node.lineno, node.end_lineno + 1)


def _all_nodes(file: str) -> list[ast.AST]:
    """For a cell, those of its whole notebook."""
    path, is_cell, _ = file.partition(CELL)
    cells = [each for each in list(linecache.cache) if each.startswith(path + CELL)]
    return [node for each in (cells if is_cell else [file]) for node in nodes(each)]


def divisors(file: str) -> str:
    """All that it divides by, as text. A mean divides by a `len`."""
    found = []
    for node in _all_nodes(file):
        if isinstance(node, (ast.BinOp, ast.AugAssign)) and isinstance(node.op, ast.Div):
            found.append(ast.unparse(node.right if isinstance(node, ast.BinOp) else node.value))
        elif isinstance(node, ast.Call) and re.search(
            "mean|average|divide", ast.unparse(node.func)
        ):
            found.append(f"len {ast.unparse(node)}")
    return " ".join(found)


def quotients(file: str) -> set[tuple[str, str]]:
    """The names of two tables, or of their entries, where it divides one by the other."""
    found = (e for e in _all_nodes(file) if isinstance(e, ast.BinOp) and type(e.op) is ast.Div)
    return {(_table_in(each.left), _table_in(each.right)) for each in found}


def _table_in(node: ast.expr) -> str:
    return _table_in(node.value) if isinstance(node, ast.Subscript) else ast.unparse(node)


def words_in(file: str) -> list[str]:
    """Its names, and its texts that are short enough to be one."""
    keys = ("id", "attr", "name", "arg", "value")
    found = (getattr(node, key, None) for node in _all_nodes(file) for key in keys)
    return [each for each in dict.fromkeys(e for e in found if type(e) is str) if len(each) < 25]


@cache
def has_several_rules(file: str) -> bool:
    """Whether it names two algorithms, switches between two, or discounts on two lines."""
    words = words_in(file)
    products = (n for n in _all_nodes(file) if isinstance(n, ast.BinOp) and type(n.op) is ast.Mult)
    lines = {
        node.lineno
        for node in products
        if any(is_gamma(ast.unparse(e).rpartition(".")[2]) for e in (node.left, node.right))
    }
    is_switched = any(re.match("(?i)(is_)?(on|off).?policy", each) for each in words)
    return is_switched or len(lines) > 1 or len(set(map(rule_named, words)) - {None}) > 1


@cache
def unread_gammas(file: str) -> list[str]:
    """Those that are set and never read, in a file or a whole notebook that has no other."""
    every = _all_nodes(file)
    names = [each for each in every if isinstance(each, ast.Name) and is_gamma(each.id)]
    held = (getattr(each, "attr", getattr(each, "value", "")) for each in every)
    is_read = any(isinstance(each.ctx, ast.Load) for each in names)
    is_held = any(isinstance(each, str) and is_gamma(each) for each in held)
    return [] if is_read or is_held else [each.id for each in names]


def _below(test: ast.expr) -> bool | None:
    """Whether this tests that something is below ε, or above it. None if it does neither."""
    if isinstance(test, ast.BoolOp):
        return next((each for each in map(_below, test.values) if each is not None), None)
    if not isinstance(test, ast.Compare) or type(test.ops[0]) not in _IS_LESS:
        return None
    left, right = (ast.unparse(side) for side in (test.left, test.comparators[0]))
    for own, other, is_left in ((left, right, True), (right, left, False)):
        is_drawn = not re.search(r"(?i)eps|min|^[\d.]+$", other.replace("steps", ""))
        name, is_rest = re.subn(r"^1(\.0)? - ", "", own)  # Above 1 - ε is as likely as below ε.
        if meaning_of(name.removeprefix("self.")) == "epsilon" and is_drawn:
            return _IS_LESS[type(test.ops[0])] ^ is_left ^ bool(is_rest)
    return None


def _calls(node: ast.AST, method: str) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == method


def _comparisons(file: str, name: str) -> list[ast.Compare]:
    """Of a variable or an attribute of this name."""
    found = (node for node in nodes(file) if isinstance(node, ast.Compare))
    return [node for node in found if ast.unparse(node.left).rpartition(".")[2] == name]


def values_compared(file: str, name: str, kind: type) -> list[Any]:
    parts = (part for node in _comparisons(file, name) for part in ast.walk(node.comparators[0]))
    return [e.value for e in parts if isinstance(e, ast.Constant) and type(e.value) is kind]


def is_a_switch(file: str, name: str) -> bool:
    return any(type(node.ops[0]) not in _IS_LESS for node in _comparisons(file, name))


def actions_in(file: str) -> list[Any]:
    """Those that the file writes out or counts, as in `self.n_actions = 6`."""
    for node in nodes(file):
        name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
        if isinstance(node, ast.Assign) and likely_meaning(name.rpartition(".")[2]) == "actions":
            with suppress(ValueError, TypeError):
                text = ast.unparse(node.value)
                found = ast.literal_eval(re.sub(r"^(list\(|np\.a)?range\((\d+)\)+$", r"\2", text))
                if 1 < len(found := list(range(found) if isinstance(found, int) else found)) < 30:
                    return found
    return []


def attributes_used(file: str, name: str) -> set[str]:
    """Of the variable or the attribute of this name."""
    return {
        node.attr
        for node in nodes(file)
        if isinstance(node, ast.Attribute) and ast.unparse(node.value).removeprefix("self.") == name
    }


def names_unpacked(function: Any) -> list[str]:
    """What the parts of a step mean, going by how this function takes one apart."""
    code = function.__code__
    lines = range(code.co_firstlineno, max(line or 0 for _, line in dis.findlinestarts(code)) + 1)
    for node in nodes(code.co_filename):
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store) and node.lineno in lines:
            texts = map(ast.unparse, node.elts)
            names = [meaning_of(text.rstrip("s")) or meaning_of(text) for text in texts]
            if "r" in names and len(names) < 6:  # Those with no name are where the book has them.
                return [name or _BOOK_ORDER[place] for place, name in enumerate(names)]
    return []


def caller_in(frame: Any) -> tuple[str, int] | None:
    """The line of theirs that is calling. None where that is us, or a wrapper of Gymnasium's."""
    while frame and not is_theirs(frame.f_code.co_filename):
        if "gym" in frame.f_code.co_filename or frame.f_code.co_filename.startswith(_OURS[0]):
            return None
        frame = frame.f_back
    return frame and (frame.f_code.co_filename, frame.f_lineno)


def names_at(file: str, line: int) -> list[str]:
    return outline(file).names.get(line, [])


@cache
def step_width(file: str, line: int) -> int:
    """How many values this line, or the nearest that steps, expects. The old Gym gave four."""
    unpacked = outline(file).unpacked
    if not unpacked:
        text = "".join(linecache.getlines(file))
        is_new = re.search(r"gymnasium|truncated|\[:?[34]\]", text) or outline(file).pairs
        is_old = re.search(r"(?m)^import gym\s*$", text) or (".reset()" in text and not is_new)
        return 4 if is_old else 5
    return unpacked[min(unpacked, key=lambda each: (each < line, abs(each - line)))]
