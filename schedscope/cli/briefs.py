"""A brief in the terminal, and its files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from ..engine.core.home import write_file
from ..engine.sharing import to_command
from ..engine.studies.brief import Brief, Cell
from .flags import flag
from .output import print_table, say

Report = Annotated[Path | None, flag("OUT.html", "Write the two-page brief.")]
Slides = Annotated[Path | None, flag("OUT.pptx", "Write it as PowerPoint slides.")]


def write_brief(brief: Brief, report: Path | None, slides: Path | None) -> None:
    if report:
        from ..dashboard.report.brief import brief_report

        write_file(report, brief_report(brief))
    if slides:
        from ..dashboard.report.powerpoint import brief_slides

        write_file(slides, brief_slides(brief))


def print_brief(brief: Brief) -> None:
    say("\n".join([brief.question, brief.basis, "", brief.headline, *brief.reasons]))
    if brief.would_change:
        say("\n".join(["", "What would change this", *brief.would_change]))
    for section in brief.sections:
        say("\n".join(["", section.title, *section.sentences]))
        if table := section.table:
            rows = (line for row in table.rows for line in _lines(row))
            print_table([*_lines(table.header), *rows])
            if table.caption:
                say(table.caption)
    say("\n".join(["", *brief.assumptions, "", "To watch:", *map(to_command, brief.replays)]))


def _lines(cells: tuple[Cell, ...]) -> Iterator[list[str]]:
    yield [cell.text for cell in cells]
    if any(cell.detail for cell in cells):
        yield [f"  {cell.detail}" for cell in cells]
