"""A report of headings, sentences and tables, as text, Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tui.drawing.text import Line, Span, columns, muted, plain_text, printable

ROWS_A_PAGE = 45


class Section(NamedTuple):
    title: str
    sentences: list[str]
    header: list[str]
    rows: list[list[Line]]
    alignment: str  # A < or a > for each column.


def as_text(sections: Iterable[Section]) -> Iterator[Line]:
    for index, section in enumerate(sections):
        if index:
            yield []
        yield [Span(section.title, "bold")]
        yield from ([muted(sentence)] for sentence in section.sentences)
        header = [[muted(name)] for name in section.header]
        yield from columns([header, *section.rows], section.alignment)


# Whatever could start markup, a link or an emoji.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|~$&#!@^{}_]|:(?=\S)|(?<=www)\.")


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(lambda match: "\\" + match[0], printable(text))


def as_markdown(sections: Iterable[Section]) -> Iterator[str]:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    for section in sections:
        yield f"## {_markdown(section.title)}\n"
        yield from (f"{_markdown(sentence)}\n" for sentence in section.sentences)
        yield row(map(_markdown, section.header))
        yield row("--:" if side == ">" else ":--" for side in section.alignment)
        yield from (row(_markdown(plain_text(cell)) for cell in cells) for cells in section.rows)
        yield ""


_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    # In braces, so that a row that starts with one is not read as an argument of the last \\.
    | {char: f"{{{char}}}" for char in "[]*`'"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"|": r"\textbar{}", "<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}"}
    | {"α": r"$\alpha$", "γ": r"$\gamma$", "δ": r"$\delta$", "ε": r"$\varepsilon$", "-": "$-$"}
    | {"λ": r"$\lambda$", "π": r"$\pi$", "Σ": r"$\Sigma$", "′": "$'$", "×": r"$\times$"}
    | {"·": r"$\cdot$", "←": r"$\leftarrow$", "→": r"$\rightarrow$", "ⁿ": "$^n$", "ᵏ": "$^k$"}
    | {"₀": "$_0$"}
)


def _latex(text: str) -> str:
    # A hyphen is a minus sign unless it joins two words.
    return re.sub(r"(?<=\w)\$-\$(?=\w)", "-", printable(text).translate(_LATEX))


def as_latex(sections: Iterable[Section]) -> Iterator[str]:
    """A fragment for a document's body. It needs no package."""

    def row(cells: Iterable[str]) -> str:
        return " & ".join(map(_latex, cells)) + r" \\"

    for section in sections:
        yield rf"\subsection*{{{_latex(section.title)}}}"
        yield from (f"{_latex(sentence)}\n" for sentence in section.sentences)
        shape = section.alignment.replace("<", "l").replace(">", "r")
        # A tabular cannot break across pages, so a long table is set as several.
        for first in range(0, len(section.rows), ROWS_A_PAGE):
            yield r"{\footnotesize\setlength{\tabcolsep}{3pt}\noindent"
            yield rf"\begin{{tabular}}{{{shape}}}"
            yield row(section.header) + r" \hline"
            yield from (
                row(map(plain_text, cells)) for cells in section.rows[first : first + ROWS_A_PAGE]
            )
            yield "\\end{tabular}}\n"
