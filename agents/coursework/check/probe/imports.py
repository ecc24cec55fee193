"""Finding what their code imports, and standing in for what training does not need."""

from __future__ import annotations

import builtins
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

# Slow to import, or they open a window, start processes or reach the network.
NEVER_NEEDED = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython", "tkinter"}
NEVER_NEEDED |= {"pygame", "wandb", "tqdm", "progressbar", "turtle", "pyvirtualdisplay"}
NEVER_NEEDED |= {"multiprocessing", "joblib"}
WORLD_CLASS = r"(?=[A-Z])\w*(Env(ironment)?|[wW]orld|Maze|Walk(ing)?|MDP)\d?"
missing: list[str] = []


class Anything:
    """Whatever is asked of it, it does nothing. Given something to loop over, it passes that on."""

    make_world: ClassVar[Callable[[str], Any]]

    def __init__(self, items: Any = None) -> None:
        self._items = items

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if re.fullmatch(WORLD_CLASS, name):
            return _WorldClass(name)
        return (lambda *ends, **_: Anything(range(*ends))) if name == "trange" else Anything()

    def __call__(self, *given: Any, **named: Any) -> Any:
        first = given[0] if given else named.get("iterable")
        if callable(first) or hasattr(type(first), "step"):  # As a decorator, or a world's wrapper.
            return first
        return Anything(first if hasattr(first, "__iter__") else None)

    def __iter__(self) -> Iterator[Any]:
        return iter([Anything(), Anything()] if self._items is None else self._items)

    def __getitem__(self, key: Any) -> Anything:
        return Anything()

    def __setitem__(self, key: Any, value: Any) -> None:
        return None

    def __iadd__(self, other: Any) -> Anything:
        return self

    def __enter__(self) -> Anything:
        return self

    def __exit__(self, *_: Any) -> None:
        return None

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()


class _WorldClass(Anything):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def __call__(self, *_: Any, **__: Any) -> Any:
        return Anything.make_world(self._name)


def stand_in_for_classes(text: str) -> None:
    """As built-ins, they count only where no import of theirs, such as `*`, has brought them."""
    for name in re.findall(rf"\b({WORLD_CLASS})\(", text):
        vars(builtins).setdefault(name[0], _WorldClass(name[0]))


def gym_module() -> Any:
    for name in ("gymnasium", "gym"):
        try:
            return importlib.import_module(name)
        except ImportError:
            continue
    raise ImportError("that Python has neither gymnasium nor gym")


def look_in(folders: list[Path]) -> None:
    """Their file's own folder comes first, as in Python. Those above it hide no library."""
    paths = list(map(str, folders))
    sys.path[:] = [paths[0], *sys.path, *paths[1:]]

    def before_tdlab(name: str, *_: Any) -> Any:
        return PathFinder.find_spec(name, paths) if name in ("agents", "envs") else None

    def in_any_case(name: str, *_: Any) -> Any:
        """Written on a system that ignores case, `import grid` may mean Grid.py."""
        alike = [each for each in folders[0].glob("*.py") if each.stem.lower() == name]
        return spec_from_file_location(name, alike[0]) if alike else None

    sys.meta_path.insert(0, SimpleNamespace(find_spec=before_tdlab))
    sys.meta_path.append(SimpleNamespace(find_spec=in_any_case))


def forgive(is_theirs: Callable[[str], bool], mends: dict[str, Callable[[Any], None]]) -> None:
    """For their own imports only: a library must still learn that an optional one is absent.
    `mends` are for libraries that are too slow to import unless they ask for them."""
    real_import, gym = builtins.__import__, gym_module().__name__

    def forgiving(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level or not is_theirs(sys._getframe(1).f_code.co_filename):
            return real_import(name, globals, locals, fromlist, level)
        top, dot, rest = name.partition(".")
        try:
            if top not in NEVER_NEEDED:
                wanted = gym + dot + rest if top in ("gym", "gymnasium") else name
                module = real_import(wanted, globals, locals, fromlist)
                if top in mends:
                    mends.pop(top)(sys.modules[top])
                # Any folder called `lib` or `utils` on the path passes for a package.
                is_folder = getattr(module, "__file__", True) is None
                if not is_folder or all(hasattr(module, each) for each in fromlist or ()):
                    return module
                missing.append(name)
        except ImportError:
            missing.append(name)
        stand_in = Anything()
        vars(stand_in)["__all__"] = ["tqdm", "trange"] if top == "tqdm" else []
        return stand_in

    builtins.__import__ = forgiving
