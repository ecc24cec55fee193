"""Filling in what their script would have been told on its command line."""

from __future__ import annotations

import argparse
from typing import Any

from .arguments import USUAL
from .conventions import likely_meaning, rule_named


def fill_in(agent: str) -> None:
    """What it insists on gets a usual value, and a choice of algorithm gets the one to check."""
    parse = argparse.ArgumentParser.parse_known_args

    def parse_known_args(parser: argparse.ArgumentParser, *given: Any, **named: Any) -> Any:
        for option in parser._actions:
            choices, meaning = list(option.choices or ()), likely_meaning(option.dest) or ""
            values = [each for each in choices if rule_named(str(each)) == agent]
            values.sort(key=lambda each: (each != option.default, len(str(each))))
            is_safe = meaning.startswith("env") or len(choices) < 2  # Others may pick another rule.
            if option.required and is_safe:
                values += choices or USUAL.get(meaning, [])
            if values:
                option.required, option.default = False, values[0]
        return parse(parser, *given, **named)

    argparse.ArgumentParser.parse_known_args = parse_known_args  # type: ignore[assignment,method-assign]
