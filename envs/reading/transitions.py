"""A world written as a table, with a row for each outcome."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from envs.inputs import MAX_OUTCOMES, InputError, refuse_above
from envs.keys import COMMON_KEYS, known_keys
from envs.reading import slips
from envs.reading.cells import (
    NOTHING,
    NumberReader,
    Row,
    names_in,
    read_chance,
    read_flag,
    tidy,
    without_zero_decimals,
)
from envs.reading.listed import END, Listed, listed_world
from envs.reading.table import ACTION, DONE, NEXT_STATE, REWARD, STATE, Columns, Table, find_table
from envs.table import require_whole
from envs.world import World

KEYS = ("transitions", "start", "terminal", *COMMON_KEYS)
ONLY_ACTION = "go"  # Of a Markov reward process.
TRANSITIONS = Columns(
    {
        "state": (*STATE, "from", "fromstate", "currentstate"),
        "action": ACTION,
        "next_state": (*NEXT_STATE, "next", "to", "tostate"),
        "probability": ("p", "pr", "prob", "chance", "t", "ts,a,s'", "ps'|s,a", "ps',r|s,a"),
        "reward": (*REWARD, "rewards", "rs,a,s'", "rs,a", "rs"),
        "reward_sd": ("sd", "std", "rewardstd", "sigma", "σ"),
        "done": (*DONE, "end", "ends"),
    },
    ["state", "next_state", "reward"],
)


def transitions_world(definition: Mapping[str, Any]) -> World:
    keys = known_keys(definition, KEYS, "")
    text = keys["transitions"]
    table = find_table(text, TRANSITIONS) if isinstance(text, str) else None
    if table is None:
        raise InputError(
            "the table has no header: write state,action,next_state,probability,reward"
        )
    slips.require_all_read(table, keys)
    if not (rows := list(_outcomes(table))):
        raise InputError("the table has no rows below its header")
    acting = dict.fromkeys(row.state for row in rows)
    named = acting | dict.fromkeys(row.next_state or END for row in rows)
    terminal = {_find(name, named, "terminal") for name in _names(keys.get("terminal", []), named)}
    rows = [_arriving(row, acting, terminal) for row in rows]
    starts = _starts(keys.get("start", rows[0].state), named)
    for name in starts.keys() - acting.keys():
        raise InputError(f"the start {name!r} has no rows")
    slips.require_none(rows, starts, terminal)
    agent = {} if "action" in table.places else {"agent": "td0"}
    return listed_world(rows, starts, agent | keys)


def _looks_like_a_comment(row: Row) -> bool:
    return bool(re.match(r"#(?!\w)" if row.cells[1:] else "#", row.cells[0]))


def _outcomes(table: Table) -> Iterator[Listed]:
    amounts = (table.cell(row, each) for row in table.rows() for each in ("reward", "reward_sd"))
    rewards = NumberReader(amounts, table.separator)
    rows = (row for row in table.rows() if not _looks_like_a_comment(row))
    reached = {table.cell(row, "next_state") for row in islice(rows, MAX_OUTCOMES)}
    for count, row in enumerate(table.rows(), start=1):
        refuse_above(MAX_OUTCOMES, count, "rows")
        if _looks_like_a_comment(row) and row.cells[0] not in reached:  # A state may be called #.
            continue
        try:
            yield _outcome(table, row, rewards)
        except InputError as error:
            raise InputError(f"row {row.number}: {error}") from error


def _outcome(table: Table, row: Row, rewards: NumberReader) -> Listed:
    if any(row.cells[len(table.header.cells) :]):
        raise InputError("it has more cells than the header; put quotes round any with a comma")
    state, action, next_state, probability, reward, sd, done = (
        table.cell(row, column) for column in TRANSITIONS.spellings
    )
    action = action if "action" in table.places else ONLY_ACTION
    if not (state and action):
        raise InputError(f"the {'action' if state else 'state'} is empty")
    chance = read_chance(probability or "1")
    if not 0 <= chance <= 1:
        raise InputError(f"{probability!r} is not a probability from 0 to 1, such as 1/4 or 25%")
    noise = 0.0 if sd.lower() in {"", *NOTHING} else rewards.read(sd, "reward_sd")
    if noise < 0:
        raise InputError(f"reward_sd must be 0 or more, not {sd!r}")
    ends = read_flag(done, "done")
    return Listed(state, action, next_state, chance, rewards.read(reward), ends, noise, row.number)


def _arriving(row: Listed, acting: Mapping[str, None], terminal: set[str]) -> Listed:
    """With its next state as the other rows call it, and ending if that is an end."""
    name = row.next_state or ""
    if name not in acting and name not in terminal:
        if name.lower() in NOTHING or not name:
            return row._replace(next_state=None, ends=True)
        if without_zero_decimals(name) in acting:
            name = without_zero_decimals(name)
    return row._replace(next_state=name, ends=row.ends or name in terminal)


def _names(value: object, states: Mapping[str, None]) -> list[object]:
    if isinstance(value, str) and value not in states:
        return [*names_in(value)]
    return value if isinstance(value, list) else [value]


def _find(value: object, states: Mapping[str, None], key: str) -> str:
    """TOML's 1 may be the table's +1, and (1, 2) its (1,2)."""

    def plain(text: str) -> str:
        return text.replace(" ", "").replace("−", "-").removeprefix("+").casefold()

    if (name := tidy(str(value))) in states:
        return name
    alike = [state for state in states if plain(state) == plain(name)]
    if len(alike) != 1:
        raise InputError(f"{key} names {name!r}, which is in no row{slips.hint(name, states)}")
    return alike[0]


def _starts(value: object, states: Mapping[str, None]) -> dict[str, float]:
    """One state, several that are equally likely, or a chance for each."""
    if isinstance(value, Mapping):
        given = [(name, read_chance(str(chance))) for name, chance in value.items()]
    else:
        names = _names(value, states)
        given = [(name, 1 / len(names)) for name in names]
    starts = {_find(name, states, "start"): chance for name, chance in given}
    if len(starts) < len(given):
        raise InputError("start names a state twice")
    if not all(0 <= chance <= 1 for chance in starts.values()):
        raise InputError(f"the chances in start must be from 0 to 1, not {value!r}")
    require_whole(list(starts.values()), "the start")
    return starts
