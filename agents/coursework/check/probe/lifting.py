"""Lifting their training loop out of surroundings that cannot be run.

The lines that work out s′, r and done are rewritten to ask the understudy, and a line that has no
part in learning may fail. The lines that learn are left as they are.
"""

from __future__ import annotations

import ast
import re
from typing import Any

from .roles import (
    RESTARTS,
    STEP_ROLES,
    Learning,
    Loop,
    Scope,
    bindings,
    bound_in,
    name_of,
    role_of,
)

UNDERSTUDY = "__understudy__"  # Written as $ below.
ENDS = r"(?i)termin|goal|done|over$|finish|absorb|(^|_|is|\.)(end|final|win)|hole|cliff"
PAYS = r"(?i)^(get_?)?rewards?(_?(f\w*|table|matrix|map|grid))?$|^R$"
PLAYS = r"(?i)episode|traject|play|rollout"
FOR_SHOW = r"(?i)^_?(eval|test|plot|show|render|print|display|draw|visuali[sz]e|sleep|animat)"
KEPT_AS_THEY_ARE = (ast.FunctionDef, ast.ClassDef, ast.Global, ast.Nonlocal, ast.ImportFrom)


def lifted(statement: ast.stmt, learning: Learning) -> Any:
    for node in list(ast.walk(statement)):
        if isinstance(node, ast.ClassDef):
            node.decorator_list.insert(0, _code("$.lenient", node).value)
        elif isinstance(node, ast.FunctionDef):
            scope = Scope(node, learning)
            if scope.steps or node.name == "__init__" or learning.is_in(node):
                body = map(_Lifter(scope, learning, node.name == "__init__").statement, node.body)
                node.body = [*[_code("$.turn()", node)] * bool(scope.steps), *body]
    return _Lifter(Scope(statement, learning), learning).statement(statement)


def takes_its_own_steps(function: Any) -> bool:
    """Whether it has been lifted, and asks the understudy for them."""
    return {UNDERSTUDY, "step"} <= set(getattr(getattr(function, "__code__", None), "co_names", ()))


def _code(text: str, like: Any) -> Any:
    """A statement, placed on the first line of what it stands for."""
    (made,) = ast.parse(text.replace("$.", f"{UNDERSTUDY}.")).body
    for node in ast.walk(made):
        vars(node).update(
            lineno=like.lineno, end_lineno=like.lineno, col_offset=0, end_col_offset=0
        )
    return made


class _Lifter(ast.NodeTransformer):
    """As a transformer, it replaces each expression that asks their world something."""

    def __init__(self, scope: Scope, learning: Learning, sets_up: bool = False) -> None:
        self._scope, self._learning, self._sets_up = scope, learning, sets_up
        self._replaced: dict[ast.AST, str | None] = {}

    def statement(self, node: Any) -> Any:
        if isinstance(node, KEPT_AS_THEY_ARE):
            return node
        takes_steps = self._scope.has_step(node)
        is_needed = takes_steps or (self._learning.is_in(node) and not self._sets_up)
        if (
            isinstance(node, ast.Expr)
            and re.search(FOR_SHOW, name_of(node.value))
            and not is_needed
        ):
            return _code("pass", node)
        attempt = _code("try: pass\nexcept $.FAILURES: pass", node)
        attempt.body, attempt.handlers[0].body = [node], self._after_failing(node)
        if self._scope.steps:
            self._ask_our_world(node)
        elif self._learning.is_mc and (parts := self._parts_of_an_episode(node)):
            node.value = _code(f"$.episode({parts})", node).value
        if isinstance(node, ast.For) and takes_steps:
            node.iter = _code(f"$.rounds(lambda: {ast.unparse(node.iter)})", node).value
        elif isinstance(node, (ast.If, ast.While)) and is_needed:
            test = f"$.tried(lambda: {ast.unparse(node.test)}, {isinstance(node, ast.While)})"
            node.test = _code(test, node).value
        for part in ("body", "orelse"):
            if hasattr(node, part) and (is_needed or self._scope.steps):
                setattr(node, part, list(map(self.statement, getattr(node, part))))
        if isinstance(node, Loop) and takes_steps:
            node.body.insert(0, _code("$.turn()", node))
        return node if is_needed else attempt

    def _parts_of_an_episode(self, node: ast.stmt) -> list[str]:
        """What a line takes from a function of another file, as in `episode = play(policy)`."""
        for targets, value in bindings(node):
            parts = [role_of(re.sub("s$|_list$", "", name_of(each))) for each in targets]
            is_whole = parts == [""] and re.fullmatch("(?i)episode|traj\\w*", name_of(targets[0]))
            is_elsewhere = isinstance(value, ast.Call) and re.search(PLAYS, name_of(value))
            if is_elsewhere and name_of(value) not in self._learning.names:
                return parts if is_whole or {"s", "r"} <= set(parts) <= {*"sar"} else []
        return []

    def _after_failing(self, node: Any) -> list[ast.stmt]:
        """Nothing that it was to set may keep an older value."""
        touched = {
            name_of(e.value)
            for e in ast.walk(node)
            if isinstance(e, ast.Subscript) and isinstance(e.ctx, ast.Store)
        }
        lines = [f"$.failed({not touched.isdisjoint(self._learning.tables)})"]
        states = self._scope.mentioned(getattr(node, "value", None) or ast.Pass(), "s")
        for target in bound_in(node):
            name, text = name_of(target), ast.unparse(target)
            # A line that only puts a state in another form is taken to leave it as it is.
            is_recast = states and self._scope.role(target)[:1] == "s"
            value = ast.unparse(states[0]) if is_recast else f"$.stand_in({name!r})"
            lines += [f"{text} = {value}"] * (text in (name, f"self.{name}"))
        return [_code(line, node) for line in lines]

    def _ask_our_world(self, node: Any) -> None:
        self._replaced = {value: self._answer(targets, value) for targets, value in bindings(node)}
        for targets, value in bindings(node):
            if value in self._scope.steps and value is node.value and targets[1:]:
                node.targets = [ast.copy_location(ast.Tuple(targets, ast.Store()), node)]  # Flat.
        if isinstance(node, (ast.If, ast.While)):
            node.test = self.visit(node.test)
            self._replace_a_test_that_ends(node)
        elif not hasattr(node, "body"):
            self.visit(node)

    def _answer(self, targets: list[ast.expr], value: ast.expr) -> str | None:
        """In place of what is assigned to these. None if it is none of the world's business."""
        scope, text = self._scope, ast.unparse(value)
        roles, is_within = list(map(scope.role, targets)), value in scope.within
        unpacked = "[0]" * (len(targets) == 1)
        if value in scope.steps:
            action = [*map(ast.unparse, scope.mentioned(value, "a")), *scope.actions, "None"][0]
            action = "$.stand_in('action')" if "a" in roles else action
            return f"$.step(lambda: {action}, {roles}, {scope.is_endless}){unpacked}"
        if roles in (["a"], ["a_next"]) and isinstance(value, (ast.Call, ast.Attribute)):
            return f"$.action({text})"
        is_ahead = is_within or any(value.lineno < loop.lineno for loop in scope.episodes)
        if roles[0][:1] == "s" and is_ahead and not scope.mentioned(value, "s"):
            restarts = not is_within or bool(re.search(RESTARTS, text))
            rest = [f"$.stand_in({name_of(each)!r})" for each in targets[1:]]
            return f"[$.state({restarts}), {', '.join(rest)}]{unpacked}"
        # A reward that is worked out from Q is a target.
        is_own = isinstance(value, (ast.Name, ast.BoolOp)) or "random" in text
        is_own |= self._reads_q(value)
        is_own |= isinstance(value, ast.Constant) and "r" not in roles
        if is_within and set(roles) <= set(STEP_ROLES[1:]) and not is_own:
            return f"$.outcome({roles}){unpacked}"
        return None

    def _replace_a_test_that_ends(self, node: Any) -> None:
        """Any test of the state that leaves the episode's loop asks whether it is terminal."""
        scope, text = self._scope, ast.unparse(node.test)
        states = scope.mentioned(node.test, "s")
        if not states or node not in scope.within or UNDERSTUDY in text or self._reads_q(node.test):
            return
        if node in scope.episodes:
            node.test = self._is_end(node, states, is_negated=True)
        elif any(isinstance(e, ast.Break) or self._raises_the_flag(e) for e in node.body):
            node.test = self._is_end(node, states)
        elif self._reads_q(node):
            node.test = _code(f"$.doubted({text})", node).value

    def _reads_q(self, node: ast.AST) -> bool:
        return not self._learning.tables.keys().isdisjoint(map(name_of, ast.walk(node)))

    def _raises_the_flag(self, node: ast.stmt) -> bool:
        return any(
            self._scope.role(targets[0]) == "terminated" and ast.unparse(value) == "True"
            for targets, value in bindings(node)
        )

    def _is_end(self, node: ast.AST, states: list[ast.AST], is_negated: bool = False) -> Any:
        state = ast.unparse(states[0]) if states else ""
        return _code(f"{'not ' * is_negated}$.is_end({state})", node).value

    def visit(self, node: ast.AST) -> Any:
        if answer := self._replaced.get(node):
            return _code(answer, node).value
        is_look_up = isinstance(node, ast.Call) or isinstance(getattr(node, "slice", 0), ast.AST)
        if is_look_up and node in self._scope.within and self._scope.mentioned(node, "s"):
            owner = node
            while isinstance(owner, ast.Subscript):
                owner = owner.value
            if re.search(PAYS, name_of(owner)) and isinstance(
                getattr(node, "ctx", ast.Load()), ast.Load
            ):
                return _code("$.outcome(['r'])[0]", node).value
        return super().visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        if re.search(ENDS, name_of(node)) and not self._learning.is_in(node):
            return self._is_end(node, self._scope.mentioned(node, "s"))
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        is_flag = role_of(node.attr) == "terminated" and not self._scope.role(node)
        return self._is_end(node, []) if is_flag else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        is_same = isinstance(node.ops[0], (ast.Eq, ast.In, ast.Is))
        is_other = isinstance(node.ops[0], (ast.NotEq, ast.NotIn, ast.IsNot))
        other = node.comparators[0]
        is_literal = isinstance(other, (ast.Constant, ast.Tuple, ast.List))
        is_an_end = is_literal or re.search(ENDS, ast.unparse(other))
        if self._scope.role(node.left)[:1] == "s" and is_an_end and (is_same or is_other):
            return self._is_end(node, [node.left], is_other)
        return self.generic_visit(node)
