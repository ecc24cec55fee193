"""Reading their script or notebook into the statements to run."""

from __future__ import annotations

import ast
import json
import linecache
import re
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

from .conventions import CannotRun
from .source import CELL


def pieces(path: Path) -> list[tuple[str, str | bytes]]:
    """The file, or each code cell without its shell and magic lines, by the name it runs under."""
    if path.suffix.lower() != ".ipynb":
        return [(str(path), path.read_bytes())]
    found: list[tuple[str, str | bytes]] = []
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (ValueError, LookupError, TypeError):
        raise CannotRun("the file is no whole notebook; save it again from Jupyter") from None
    for number, cell in enumerate(cells, start=1):
        text = "".join(cell.get("source", ""))
        if added := re.match(r"\s*%%add_to (\w+).*", text):  # How jdc goes on with a class.
            text = f"class {added[1]}({added[1]}):" + text[added.end() :].replace("\n", "\n ")
        if cell["cell_type"] != "code" or re.match(
            r"\s*%%(?!time|capture|\w*writefile .*\.py)", text
        ):
            continue
        if indent := re.match(r"[\r\n]*([ \t]+)[^\s#]", text):  # IPython takes it off.
            text = re.sub(f"(?m)^{indent[1]}", "", text)
        text = re.sub(r"(?m)^([ \t]*)%time[ \t]+", r"\1", text)
        text = re.sub(r"(?m)^([ \t]*)(\w+ *= *!|!(?!=)|%+[a-z]|pip |\?).*", r"\1pass", text)
        name = f"{path}{CELL}{number}"
        found.append((name, _remembered(text, name)))
    return found


def without_old_prints(text: str | bytes, name: str) -> str:
    """Python 2's are most of what keeps it from being run."""
    text = text if isinstance(text, str) else decode_source(text)
    text = re.sub(r"(?m)^([ \t]*|.*: *)print( +[^ (=].*)?$", r"\1pass", text)
    return _remembered(text.replace("xrange(", "range("), name)


def _remembered(text: str, name: str) -> str:
    """So that its lines are found under this name."""
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    return text


def statements(text: str | bytes, name: str) -> Iterator[ast.stmt]:
    """Those at the top level, and those under `if __name__ == "__main__"`."""
    for statement in ast.parse(text, name).body:
        if (
            isinstance(statement, ast.If)
            and ast.unparse(statement.test) == "__name__ == '__main__'"
        ):
            yield from statement.body
        else:
            yield statement


def habits(text: str) -> dict[str, bool]:
    """What their text takes for granted of a world."""
    cells = r"observation_space(\[|\.spaces|\.nvec)|(state|obs)\w*\[1\]"
    whole = r"array\(\w+(, *dtype *= *|\)\.astype\()(np\.)?int"
    signs = {"is_grid": cells, "pays_whole": whole, "makes_its_own": r"gym\w*\.make\("}
    signs["plays_cards"] = r"(?i)black.?jack|usable.?ace|dealer"
    return {habit: bool(re.search(sign, text)) for habit, sign in signs.items()}
