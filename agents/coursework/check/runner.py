"""Running their code in a child process, where it cannot take the checker down with it."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.algorithm import Algorithm
from agents.coursework.check.trials import CannotJudge, Seen, Suite, Trial

REPORT, STACK = "report.json", "stack.txt"  # The files that the child leaves.
START_UP_SECONDS = 10  # The child keeps the time limit itself; this is for when it cannot.
_HOME = Path(__file__).resolve().parents[3]
_BOOTSTRAP = (
    f"import sys; sys.path.insert(0, {str(_HOME)!r}); "
    "from agents.coursework.check.child import main; sys.path.append(sys.path.pop(0)); main()"
)


def run_trials(
    path: Path, name: str, algorithm: Algorithm, seed: int, seconds: float
) -> list[Suite]:
    if not path.is_file():
        raise CannotJudge(f"there is no file {path}")
    path = path.resolve()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        arguments = map(str, (folder, path, name, algorithm.name, seed, seconds))
        status = None
        with suppress(subprocess.TimeoutExpired):
            status = subprocess.run(
                [sys.executable, "-B", "-P", "-c", _BOOTSTRAP, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=path.parent,
                env=os.environ | {"MPLBACKEND": "Agg"},  # A plot must not wait in a window.
                timeout=seconds + START_UP_SECONDS,
                check=False,
            ).returncode
        if not Path(folder, REPORT).exists():
            raise CannotJudge(_why_it_stopped(Path(folder, STACK), path, status, seconds))
        report = json.loads(Path(folder, REPORT).read_text())
    if "trouble" in report:
        raise CannotJudge(report["trouble"])
    for suite in report["suites"]:
        suite["trials"] = [
            Trial(trial["initial"], [Seen(*step) for step in trial["steps"]], trial["final"])
            for trial in suite["trials"]
        ]
    return [Suite(**suite) for suite in report["suites"]]


def _why_it_stopped(stack_file: Path, path: Path, status: int | None, seconds: float) -> str:
    stack = stack_file.read_text(errors="replace") if stack_file.exists() else ""
    if status is not None and not stack:
        return f"its process ended abruptly, with status {status}"
    line = re.search(rf'{re.escape(path.name)}", line (\d+)', stack)
    where = f", at line {line[1]}" if line else ""
    return f"it was still running after {seconds:g} s{where}; --time-limit allows more"
