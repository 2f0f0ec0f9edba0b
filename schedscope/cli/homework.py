"""`schedscope homework` and `schedscope grade`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..api.homework import set_homework
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.core.units import count, plural
from ..engine.teaching.homework import grading
from ..engine.teaching.homework.assignment import FILE_NAME, read_assignment
from .files import check_outputs
from .flags import PluginFlag, flag
from .output import printable, progress_bar, say, tell, warn


def homework(
    lesson: Annotated[str, typer.Argument(help="A lesson's name, or its .toml file.")],
    students: Annotated[Path, typer.Argument(help="The class: CSV, Excel, or one name a line.")],
    folder: Annotated[Path, typer.Argument(help="Where to write. Name it again to add students.")],
    seed: Annotated[
        str | None, flag("SECRET", "Fixes the variants. By default, a new one.")
    ] = None,
    round: Annotated[
        list[int] | None, flag("N", "Add a round of the game. May be repeated.")
    ] = None,
    plugin: PluginFlag = None,
) -> None:
    """Write each student a variant of a lesson, which works offline and holds no answers."""
    from ..dashboard.learn.homework import KEY, STUDENTS

    with progress_bar() as progress:
        made = set_homework(lesson, students, folder, seed, round or (), progress)
    tell(made.notices)
    marks = plural(made.key["part"].nunique(), "mark")
    say(f"Wrote {plural(len(made.files), 'file')} to hand out in {folder / STUDENTS}, of {marks}.")
    say(f"Keep to yourself {folder / KEY}, and {folder / FILE_NAME}, which grading needs.")


def grade(
    folder: Annotated[Path, typer.Argument(help="Where 'schedscope homework' wrote.")],
    answers: Annotated[Path, typer.Argument(help="A folder or a zip of answer files.")],
    csv: Annotated[
        Path | None, flag("OUT.csv", "Write the marks here, and not to the screen.")
    ] = None,
    plugin: PluginFlag = None,
) -> None:
    """Grade answer files by the engine. Faulty and missing ones are reported, and stop nothing."""
    from ..dashboard.learn.homework import KEY, spreadsheet

    check_outputs(map(str, (folder, folder / FILE_NAME, folder / KEY, answers)), csv)
    with progress_bar() as progress:
        done = grading.grade(read_assignment(folder), answers, progress)
    if csv:
        write_file(csv, spreadsheet(done.table))
    else:
        sys.stdout.write(printable(to_csv(done.table)))
    for problem in done.problems:
        warn(str(problem))
    graded = count((done.table["status"] == "graded").sum())
    warn(f"Graded {graded} of {plural(len(done.table), 'student')}.")
