import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.sarsa import SARSA
from agents.training.lab import Lab
from agents.training.saved import SavedLab, save
from envs.inputs import InputError
from tests.helpers import finish, state_of, world_named


@pytest.fixture
def lab():
    lab = Lab(world_named("cliff"), SARSA, {"seed": 3})
    lab.run.seek(40)
    lab.run.drive(1)
    return lab


@pytest.fixture
def path(lab, tmp_path):
    save(lab, tmp_path / "run.tdlab")
    return tmp_path / "run.tdlab"


def opened(path):
    return finish(SavedLab(path).replay())


def test_a_saved_run_has_its_whole_past(lab, path):
    again = opened(path).run
    for run in (lab.run, again):
        run.seek(7)
    assert state_of(again) == state_of(lab.run)


def test_nothing_is_overwritten_unasked(lab, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(FileExistsError):
        save(lab, tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_failed_write_leaves_the_old_file_and_no_litter(lab, path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    lab.run.step()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save(lab, path, overwrite=True)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "not a saved tdlab run"),
        (lambda text: '{"cells": []}', "not a saved tdlab run"),
        (lambda text: "[" * 100_000, "not a saved tdlab run"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2.*upgrade"),
        (lambda text: text.replace('"alpha": 0.5', '"alpha": 7'), "damaged: alpha"),
        (lambda text: text.replace('"alpha": 0.5', '"alpha": 0.4'), "does not give the saved"),
        (lambda text: text + " " * 10**7, "limit of 10 MB"),
    ],
)
def test_a_bad_file_gets_a_clear_message(path, spoil, message):
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=message):
        opened(path)


def places_in(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


@settings(max_examples=300)
@given(data=st.data())
def test_damage_anywhere_gives_a_message_or_the_same_tables(lab, path, data):
    document = json.loads(path.read_text())
    node, key = data.draw(st.sampled_from(list(places_in(document))))
    junk = data.draw(st.sampled_from(["gone", None, True, -1, 2, 0.5, float("nan"), "x", [], {}]))
    if junk == "gone":
        del node[key]
    else:
        node[key] = junk
    damaged = path.with_name("damaged")
    damaged.write_text(json.dumps(document))
    try:
        assert opened(damaged).run.q.tobytes() == lab.run.q.tobytes()
    except InputError as error:
        assert "damaged" in str(error) and "\n" not in str(error)


def test_format_1_opens_whole():
    """The file was saved by version 0.1.0. Opening it checks each agent's tables by checksum."""
    lab = opened(Path(__file__).with_name("format-1.tdlab"))
    assert (lab.algorithm.name, lab.run.pending > 0, len(lab.runs)) == ("mc", True, 9)
    for run in lab.runs.values():
        assert run.position.step > 500 and len(run.script.settings) == 3 and run.script.actions


def test_format_1_opens_with_a_world_from_gymnasium():
    lab = opened(Path(__file__).with_name("format-1-table.tdlab"))
    assert (lab.world.name, lab.run.position.step) == ("FrozenLake-v1", 800)
