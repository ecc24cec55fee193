"""Saving a lab as JSON and opening it again. A file holds inputs, and replay does the rest."""

import hashlib
import json
import os
from collections.abc import Generator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from agents.registry import algorithm_named
from agents.settings import Settings, require_an_end
from agents.training.lab import Lab
from agents.training.run import Run
from agents.training.script import Script
from envs.catalog import rebuild_world
from envs.files import read_text, write_atomically
from envs.inputs import MAX_COUNT, MAX_FILE_BYTES, InputError, refuse_above, whole_number
from envs.world import World

KIND = "tdlab run"
FORMAT = 1


def save(lab: Lab, path: Path, overwrite: bool = False) -> None:
    """Write the file whole or not at all. Raises FileExistsError rather than overwrite unasked."""
    document = {
        "kind": KIND,
        "format": FORMAT,
        "world": lab.world.definition,
        "chosen": lab.chosen,
        "agent": lab.algorithm.name,
        "runs": [_run_as_data(run) for run in lab.runs.values()],
    }
    data = json.dumps(document).encode() + b"\n"
    refuse_above(MAX_FILE_BYTES, len(data), "bytes")
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(path)
    write_atomically(path, data)


def _run_as_data(run: Run) -> dict[str, Any]:
    return {
        "agent": run.algorithm.name,
        "settings": [[step, asdict(settings)] for step, settings in run.script.settings.items()],
        "driven": list(run.script.actions.items()),
        "step": run.position.step,
        "updates_shown": run.shown,
        "checksum": checksum(run),
    }


def checksum(run: Run) -> str:
    digest = hashlib.sha256(run.learner.q.astype("<f8").tobytes())
    digest.update(run.trainer.visits.astype("<i8").tobytes())
    return digest.hexdigest()


class SavedLab:
    """A file that has been read and checked, but not yet replayed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        document = _read_document(path)
        try:
            world = rebuild_world(document["world"])
            Settings().with_(document["chosen"])
            self._goals = [_read_run(world, data) for data in document["runs"]]
            runs = {run.algorithm: run for run, *_ in self._goals}
            current = runs[algorithm_named(document["agent"])]
            self._lab = Lab(world, current.algorithm, document["chosen"])
            self._lab.runs = runs
        except InputError as error:
            raise InputError(f"{path} is damaged: {error}") from error
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{path} is damaged: a part is missing or malformed") from error

    def replay(self) -> Generator[float, None, Lab]:
        """Bring each run to its saved moment, yielding the share done."""
        total, done = sum(step for _, step, _, _ in self._goals), 0
        for run, step, shown, saved_checksum in self._goals:
            for _ in run.travel(step=step):
                yield (done + run.position.step) / total
            done += step
            if checksum(run) != saved_checksum:
                raise InputError(
                    f"{self.path}: replaying {run.algorithm.title} does not give the saved "
                    "tables; the file or the rules have been changed"
                )
            run.show(shown)
        return self._lab


def _read_document(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        problem = "is damaged: it is not whole JSON" if KIND in text else "is not a saved tdlab run"
        raise InputError(f"{path} {problem}") from error
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InputError(f"{path} is not a saved tdlab run")
    version = whole_number(document.get("format"), f"{path} is damaged: its format", 1, MAX_COUNT)
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version} and this tdlab reads up to {FORMAT}: upgrade tdlab"
        )
    return document


def _read_run(world: World, data: Mapping[str, Any]) -> tuple[Run, int, int, str]:
    def count(value: object, what: str = "a step") -> int:
        return whole_number(value, what, 0, MAX_COUNT)

    settings = {count(step): Settings().with_(values) for step, values in data["settings"]}
    for each in settings.values():
        require_an_end(world, each.gamma)
    actions = {
        count(step): whole_number(action, "an action", 0, world.n_actions - 1)
        for step, action in data["driven"]
    }
    if 0 not in settings:
        raise InputError("the settings at step 0 are missing")
    run = Run(world, algorithm_named(data["agent"]), Script(settings, actions))
    return run, count(data["step"]), count(data["updates_shown"], "updates_shown"), data["checksum"]
