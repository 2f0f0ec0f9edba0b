"""An exhibit as a LaTeX table, which needs only the booktabs package."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import product

import numpy as np

from .exhibit import COLUMN, PAGE_WIDTH, Exhibit, Quantity

LETTER, GUTTER = 4.2 / 72, 8 / 72  # inches: an average letter at 8 pt, and between two columns
MOST_LINES = 50  # of one float, which cannot break across pages
HEADING = 9  # letters that a line of any heading may have
Cell = list[str]  # its lines
# Blanks as wide as a digit, a decimal point and a ±.
PAD, POINT, NO_SIGN = "\N{FIGURE SPACE}", "\N{PUNCTUATION SPACE}", "\N{THREE-PER-EM SPACE}"
_SPELLED = {
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{letter: "{" + letter + "}" for letter in "[]*"},  # `\\` would take them for its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
    "’": "'",
    "–": "--",
    "…": r"\dots{}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "σ": r"$\sigma$",
    PAD: r"\phantom{0}",
    POINT: r"\phantom{.}",
    NO_SIGN: r"\phantom{ $\pm$ }",
}
# Without further packages pdfLaTeX knows the Latin letters, but for those that need T1 fonts.
_FOREIGN = re.compile(r"[^\n -~À-ž]|[ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]")
_NEEDS_FONT = (
    "pdfLaTeX may lack some of this table's letters. If so, use LuaLaTeX or XeLaTeX with a font "
    "that has them."
)


def escaped(text: str) -> str:
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text))
    # TeX would join two hyphens into a dash.
    return "{}".join(
        part.translate(str.maketrans(_SPELLED)) for part in re.split("(?<=-)(?=-)", plain)
    )


def _decimals(quantity: Quantity) -> int:
    """Three digits of the largest figure, and up to two more to give two of the smallest.

    Where there is an interval, it says how many digits mean anything.
    """
    values, margins = np.abs(quantity.values), quantity.margins
    sizes = np.where(margins > 0, margins, values)
    if np.all((sizes := sizes[sizes > 0]) % 1 == 0) and not np.any(values % 1 > 0):
        return 0
    large, small = (math.floor(math.log10(n)) for n in (np.nanmax([*values, *sizes]), sizes.min()))
    return max(0, 2 - large, min(1 - small, 4 - large))


def _figures(quantity: Quantity) -> list[str]:
    """As in `12.5 ± 3.1`, padded so that the decimal points line up."""
    decimals, sign = _decimals(quantity), "+" * quantity.signed
    margins = ["" if np.isnan(each) else f"{each:.{decimals}f}" for each in quantity.margins]
    longest = max(map(len, margins))
    blank = NO_SIGN + POINT * bool(decimals) + PAD * (longest - bool(decimals)) if longest else ""
    return [
        ("–" if np.isnan(value) else f"{value:{sign if value else ''}.{decimals}f}").replace(
            "-", "−"
        )
        + (f" ± {margin.rjust(longest, PAD)}" if margin else blank)
        for value, margin in zip(quantity.values, margins, strict=True)
    ]


def _column(heading: str, cells: Sequence[str], letters: int) -> list[Cell]:
    """The heading is as narrow as its words and the cells allow."""
    body = [textwrap.wrap(cell, letters) if len(cell) > letters else [cell] for cell in cells]
    longest_word = min(letters, max(map(len, heading.split())))
    return [textwrap.wrap(heading, max(_letters(body), longest_word, HEADING)), *body]


def _letters(cells: Sequence[Cell]) -> int:
    return max(len(line) for cell in cells for line in cell)


def _width(columns: Sequence[Sequence[Cell]]) -> float:
    return sum(LETTER * _letters(column) + GUTTER for column in columns) - GUTTER


def _row(cells: Sequence[Cell], sides: str, level: str) -> str:
    def stacked(cell: Cell, side: str) -> str:
        lines = r"\\".join(map(escaped, cell))
        return (
            rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"
            if cell[1:]
            else lines
        )

    return " & ".join(map(stacked, cells, sides)) + r" \\"


def latex_table(exhibit: Exhibit, wide: bool) -> tuple[bytes, str, list[str]]:
    """The file, its caption and any notices. It takes both columns if it is `wide`, or must."""
    settings = zip(*product(*(factor.values for factor in exhibit.factors)), strict=True)
    names = list(zip((factor.title for factor in exhibit.factors), settings, strict=True))
    numbers = [(each.title, _figures(each)) for each in exhibit.quantities]
    right = [_column(*each, 40) for each in (*numbers, *exhibit.remarks.items())]
    for letters in range(60, 11, -4):
        columns = [*(_column(*each, letters) for each in names), *right]
        if _width(columns) <= PAGE_WIDTH:
            break
    sides = "l" * len(names) + "r" * len(right)
    header, *rows = zip(*columns, strict=True)
    parts: list[list[str]] = []
    filled = MOST_LINES
    for row in rows:
        if (filled := filled + (height := max(map(len, row)))) > MOST_LINES:
            parts, filled = [*parts, []], height
        parts[-1].append(_row(row, sides, "t"))

    caption = exhibit.caption("Figures after ±")
    kind = "table*" if wide or _width(columns) > COLUMN else "table"
    lines = []
    for index, part in enumerate(parts):
        continued = f"{exhibit.subject} Part {index + 1} of {len(parts)}."
        lines += [
            rf"\begin{{{kind}}}[tp]",
            r"\setlength{\belowcaptionskip}{4pt}",
            rf"\caption{{{escaped(continued if index else caption)}}}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}",
            *(r"\toprule", _row(header, sides, "b"), r"\midrule", *part, r"\bottomrule"),
            r"\end{tabular}",
            rf"\end{{{kind}}}",
        ]
    notices = [_NEEDS_FONT] * bool(_FOREIGN.search("".join(lines)))
    if _width(columns) > PAGE_WIDTH:
        notices.append("The table may be wider than a page. Show fewer metrics or options.")
    said = [r"Made by SchedScope. It needs \usepackage{booktabs}.", *notices, *exhibit.commands]
    comments = [f"% {line}" for text in said for line in text.splitlines()]
    return "\n".join([*comments, *lines, ""]).encode(errors="replace"), caption, notices
