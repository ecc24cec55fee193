"""The process in which their code runs. It leaves its findings in a folder, as JSON."""

import faulthandler
import json
import os
import sys
import traceback
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any

from agents.coursework.check.runner import REPORT, STACK
from agents.coursework.check.suites import suites_for
from agents.coursework.check.trials import CannotJudge
from agents.registry import ALGORITHMS


def _load(path: Path, name: str) -> Any:
    # As if they had run the file themselves: its neighbours come first, even one called agents.py.
    for loaded in [each for each in sys.modules if each.split(".")[0] in ("agents", "envs")]:
        del sys.modules[loaded]
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    module = sys.modules["submission"] = ModuleType("submission")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    if name not in vars(module):
        own = [
            key
            for key, value in vars(module).items()
            if getattr(value, "__module__", "") == "submission"
        ]
        raise CannotJudge(f"the file has no {name!r}; it defines {', '.join(own) or 'nothing'}")
    return vars(module)[name]


def _at_their_line(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__} at line {error.lineno}: {error.msg}"
    what = str(error) if isinstance(error, CannotJudge) else f"{type(error).__name__}: {error}"
    what = "it calls exit()" if isinstance(error, SystemExit) else what[:300]
    if isinstance(error, ModuleNotFoundError):
        what += " (install it in tdlab's own environment)"
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return f"{what}, at line {frames[-1].lineno}: {frames[-1].line}" if frames else what


def main() -> None:
    folder, file, name, agent, seed, seconds = sys.argv[1:]
    path = Path(file)
    with Path(folder, STACK).open("w") as stack:
        faulthandler.dump_traceback_later(float(seconds), file=stack, exit=True)
        try:
            suites = suites_for(_load(path, name), ALGORITHMS[agent], int(seed))
            report: dict[str, Any] = {"suites": list(map(asdict, suites))}
        except BaseException as error:  # Whatever their code does, exit() included, is a finding.
            report = {"trouble": _at_their_line(error, path)}
    Path(folder, REPORT).write_text(json.dumps(report))
    os._exit(0)  # Threads or exit handlers of theirs must not hold us up.
