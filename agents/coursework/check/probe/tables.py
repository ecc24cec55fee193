"""Reading a row of anything that may be their table, without changing it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from .source import is_their_class, is_theirs

Key = tuple[Any, ...]
UNSET, LONGEST_STATE = math.nan, 12
_NUMBERS = (float, int, np.number)


def row_of(table: Any, state: Any, n_states: int, moves: list[Any]) -> list[float] | None:
    """One value for V, or one for each action, NaN where unset. None if it has no such row."""
    n_actions = len(moves)
    try:
        row = _row(table, state, n_states, moves)
        if type(row) is list and len(row) == n_actions:
            return [v if type(v) is float and v == v else number(v) for v in row]
        if isinstance(row, _NUMBERS):
            return [number(row)]
        if isinstance(row, Mapping):
            keys = moves if all(isinstance(k, Real) or k in moves for k in row) else list(row)
            return [number(_entry(row, a)) for a in keys][:n_actions]
        if len(row) == n_actions:
            return [number(value) for value in row]
    except (TypeError, LookupError, ValueError, AttributeError):
        pass
    return None


def number(value: Any) -> float:
    if value is None:
        return UNSET
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, _NUMBERS):
        raise TypeError
    return math.inf if value != value else float(value)


def value_at(table: Any, address: list[Any], is_list: bool = False) -> float:
    """Of a list, the mean. NaN where there is no number."""
    try:
        for index in address:
            table = _entry(table, index) if isinstance(table, Mapping) else table[index]
        if is_list:
            return number(sum(table) / len(table))
        return number(table.item() if getattr(table, "ndim", 1) == 0 else table)
    except Exception:  # It is not there yet, in whatever way their kind of table says so.
        return UNSET


def leaves(value: Any, longest: float = LONGEST_STATE) -> Key:
    """The plain parts of what could be a state or an action, however they are nested."""
    if isinstance(value, (np.ndarray, np.generic)) and value.size <= longest:
        value = value.tolist()
    if isinstance(value, (int, float, str, bytes)):
        return (value,)
    if isinstance(value, (tuple, list)) and len(value) <= longest:
        return tuple(leaf for part in value for leaf in leaves(part, longest))
    if isinstance(value, Enum):
        return (value.name,)
    if is_their_object(value) and all(isinstance(v, Real) for v in vars(value).values()):
        return leaves(list(vars(value).values()), longest)
    return ()


def _row(table: Any, state: Any, n_states: int, moves: list[Any]) -> Any:
    if hasattr(table, "iloc"):
        return table.loc[state if state in table.index else str(state)].tolist()
    if isinstance(table, Mapping):
        first = next(iter(table), None)
        key = str(state) if isinstance(first, str) else state
        kind = tuple if isinstance(state, tuple) else Real
        if isinstance(first, tuple) and len(first) == 2 and isinstance(first[0], kind):
            return [_entry(table, (state, a)) for a in moves]
        if isinstance(first, tuple) and isinstance(state, tuple) and len(first) == len(state) + 1:
            return [_entry(table, (*state, a)) for a in moves]
        return None if first is None else _entry(table, key)
    if isinstance(state, tuple):
        for part in state:
            table = table[part if part % 1 else int(part)]  # A fraction is no index.
        return table
    if isinstance(table, np.ndarray):
        if table.ndim == 2 and table.shape[0] == len(moves) != table.shape[1] >= max(n_states, 2):
            return table[:, state].tolist()
        if table.ndim > 2 or (table.ndim == 2 and table.size == n_states):
            return table.reshape(n_states, -1)[state].squeeze().tolist()
        return table[state].tolist()
    return table[state]


_defaults: dict[Any, Any] = {}


def _entry(table: Mapping[Any, Any], key: Any) -> Any:
    if key in table:
        return table[key]
    if (factory := getattr(table, "default_factory", None)) is None:
        return None
    if factory not in _defaults:
        one, other = factory(), factory()
        _defaults[factory] = one if np.array_equal(one, other) else None
    return _defaults[factory]


def within(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, Any]]:
    """Whatever could be a table: this, the halves of a pair, or an attribute of their object."""
    if isinstance(value, (np.ndarray, Mapping, list, tuple)) or "iloc" in dir(type(value)):
        is_stack = isinstance(value, np.ndarray) and value.ndim == 3
        if (is_stack or isinstance(value, (list, tuple))) and len(value) == 2:
            for half in range(2):
                if isinstance(value[half], (np.ndarray, Mapping)):
                    yield f"{name}[{half}]", value[half]
        yield name, value
    elif depth and is_their_object(value):
        for attribute, inner in list(vars(value).items()):
            yield from within(f"{name}.{attribute}", inner, depth - 1)


def is_their_object(value: Any) -> bool:
    code = getattr(type(value).__init__, "__code__", None)
    is_own = is_theirs(code.co_filename) if code else is_their_class(type(value))
    return is_own and hasattr(value, "__dict__")


def has_zero_row(table: Any) -> bool:
    """Among others that are not, as where terminal states have been seen to."""
    with suppress(TypeError, ValueError):
        rows = np.array(list(table.values()) if isinstance(table, Mapping) else table, float)
        are_zero = (rows == 0).all(axis=tuple(range(1, rows.ndim)))
        return bool(are_zero.any() and not are_zero.all())
    return False


def identity(table: Any) -> Any:
    """Two views of the same numbers are one table."""
    return (table.ctypes.data, table.shape) if isinstance(table, np.ndarray) else id(table)
