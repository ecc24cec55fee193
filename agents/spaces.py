"""The states or actions of a library model: any hashable values, numbered for the table."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from math import prod
from numbers import Integral
from typing import Any

from envs.arrays import Floats
from envs.inputs import InputError, refuse_above

MAX_ENTRIES = 10_000_000


class Space:
    def __init__(self, space: Any, kind: str) -> None:
        self.kind, self.values = kind, _values(space, kind)
        self._numbers = {value: number for number, value in enumerate(self.values)}
        if not self.values or len(self._numbers) < len(self.values):
            raise InputError(f"the {kind} space must hold at least one value, and none twice")
        self.is_plain_count = self.values == list(range(len(self.values)))

    def __len__(self) -> int:
        return len(self.values)

    def number(self, value: Hashable) -> int:
        try:
            return self._numbers[value]
        except (KeyError, TypeError):
            raise KeyError(f"{value!r} is not in the {self.kind} space") from None


def _values(space: Any, kind: str) -> list[Any]:
    """Gymnasium's spaces are known by their attributes, which spares importing it."""
    if isinstance(getattr(space, "spaces", None), tuple):
        parts = [_values(part, kind) for part in space.spaces]
        refuse_above(MAX_ENTRIES, prod(map(len, parts)), f"{kind}s")
        return list(product(*parts))
    if isinstance(space, Integral) or (hasattr(space, "n") and hasattr(space, "start")):
        first, count = (
            (0, int(space)) if isinstance(space, Integral) else (int(space.start), int(space.n))
        )
        refuse_above(MAX_ENTRIES, count, f"{kind}s")
        return list(range(first, first + count))
    with suppress(TypeError):
        values = list(space)
        hash(tuple(values))
        return values
    raise InputError(
        f"the {kind} space must be a count, a list of hashable values, a Discrete or a Tuple, "
        f"not {repr(space)[:60]}"
    )


class Named(Mapping[Any, Any]):
    """An array that is read and written by the values of a space, one space for each axis."""

    def __init__(self, array: Floats, *spaces: Space) -> None:
        self._array, self._space, self._inner = array, spaces[0], spaces[1:]

    def __getitem__(self, value: Hashable) -> Any:
        return by_name(self._array[self._space.number(value)], *self._inner)

    def __setitem__(self, value: Hashable, new: Any) -> None:
        self._array[self._space.number(value)] = new

    def __iter__(self) -> Iterator[Any]:
        return iter(self._space.values)

    def __len__(self) -> int:
        return len(self._space)

    def __repr__(self) -> str:
        return repr(dict(self))


def by_name(array: Floats, *spaces: Space) -> Any:
    """The array itself where plain indices do, so that NumPy's functions work on it."""
    return array if all(space.is_plain_count for space in spaces) else Named(array, *spaces)
