"""The child process: it runs their file, and leaves its recordings in a folder, as JSON."""

from __future__ import annotations

import builtins
import faulthandler
import gc
import json
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from . import command_line, draws, files, guard, imports, making, old_gym, source
from .session import Session


def _seed(seed: int) -> None:
    """Code that asks for a fresh seed gets the next of ours, so that its verdict is repeatable."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    fresh = random.Random(seed)

    def seeded(real: Callable[[Any], Any], *given: Any, **named: Any) -> Any:
        own = next(iter([*given, *named.values()]), None)
        return real(fresh.randrange(2**32) if own is None else own)

    for module, name in ((np.random, "default_rng"), (np.random, "seed"), (random, "seed")):
        vars(module)[name] = partial(seeded, vars(module)[name])

    class RandomState(np.random.RandomState):
        def __init__(self, seed: Any = None) -> None:
            seeded(super().__init__, seed)

    vars(np.random)["RandomState"] = RandomState


def _find_their_modules(path: Path, module: ModuleType) -> None:
    """A file in a project imports from its own folder, from the project's, or from its package."""
    imports.look_in(list(path.parents)[:4])
    packages = list(takewhile(lambda folder: (folder / "__init__.py").exists(), path.parents))[:3]
    module.__package__ = ".".join(folder.name for folder in reversed(packages)) or None


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    job = json.loads((folder / "job.json").read_bytes())
    faulthandler.dump_traceback_later(job["seconds"], file=(folder / "stack").open("w"), exit=True)
    session = Session(job)
    sys.dont_write_bytecode = True  # From here on, it would be beside their files.
    sys.argv, sys.modules["__main__"] = [job["file"]], session.module
    _find_their_modules(session.path, session.module)
    _seed(job["seed"])
    text = session.path.read_text(encoding="utf-8", errors="replace")
    is_real = job["real"] or job["listens"]
    cuts = not job["agent"].startswith("mc")
    making.intercept({**job, "real": is_real, "cuts": cuts, **files.habits(text)})
    old_gym.restore()
    draws.note_draws()
    command_line.fill_in(job["agent"])
    imports.forgive(source.is_theirs, {"pandas": old_gym.restore_pandas})
    imports.stand_in_for_classes(text)
    builtins.input = lambda prompt="": "1"  # It does for "press Enter", a number, or a menu.
    guard.protect(folder)
    gc.freeze()  # The collector need not go through Gymnasium again and again.
    run = session.run_lifted if job["lifts"] else session.run
    try:
        run()
    except Exception as error:
        session.trouble(error)
    report = {"recordings": session.recordings, "troubles": session.troubles}
    (folder / "report.json").write_text(json.dumps({**report, "missing": imports.missing}))
    os._exit(0)  # Threads or exit handlers of theirs must not hold us up.
