"""Setting and grading homework from Python."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..engine.core.errors import InputError
from ..engine.core.home import cannot_write, write_file
from ..engine.core.progress import Progress
from ..engine.core.stored import read_file
from ..engine.tables import read_content
from ..engine.teaching.homework import grading
from ..engine.teaching.homework.assignment import FILE_NAME, assign, read_assignment
from ..engine.teaching.homework.papers import make_papers
from ..engine.teaching.homework.students import enrol, read_students

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Homework:
    """`files` has each student's file, by name. `key` has a row for each student and part."""

    folder: Path
    files: dict[str, Path]
    key: pd.DataFrame
    notices: list[str]


@dataclass(frozen=True)
class Grades:
    """`table` has a row a student, and `problems` one for each file or answer at fault."""

    table: pd.DataFrame
    problems: pd.DataFrame

    def to_csv(self, path: FilePath) -> None:
        """Unlike the table's own, it is safe to open in a spreadsheet."""
        from ..dashboard.learn.homework import spreadsheet

        write_file(Path(path), spreadsheet(self.table))


def homework(
    lesson: FilePath,
    students: FilePath | Iterable[str],
    folder: FilePath,
    *,
    seed: str | int | None = None,
    rounds: Sequence[int] = (),
) -> Homework:
    """Write a variant of a lesson for each student, with a key and a record to grade by.

    `lesson` is a name or a file, and `students` a class list's file or the names. `rounds` of the
    game follow the questions. Without a `seed`, a secret one is made. If the folder has this
    homework already, new students are added to it.
    """
    return set_homework(lesson, students, Path(folder), seed, rounds, Progress())


def set_homework(
    lesson: FilePath,
    students: FilePath | Iterable[str],
    folder: Path,
    seed: str | int | None,
    rounds: Sequence[int],
    progress: Progress,
) -> Homework:
    from ..dashboard.learn.bundles import lesson_file
    from ..dashboard.learn.homework import ANSWERS, KEY, STUDENTS, files
    from ..dashboard.lessons.shelf import Shelf

    path = lesson_file(os.fspath(lesson))
    content = read_file(path) if path else Shelf().content(os.fspath(lesson))
    if not isinstance(students, str | os.PathLike):
        enrolled, notices = enrol((str(name), "") for name in students)
    elif Path(students).is_file():
        enrolled, notices = read_students(read_content(Path(students)))
    else:
        raise InputError(f"There is no file '{students}'. Give the path of a class list.")
    earlier = read_assignment(folder) if (folder / FILE_NAME).exists() else None
    if folder.is_file() or (not earlier and (folder / KEY).exists()):
        taken = folder if folder.is_file() else folder / KEY
        raise InputError(f"'{taken}' is in the way. Choose another folder.")
    secret = None if seed is None else str(seed)
    assignment, more = assign(content, enrolled, secret, rounds, earlier)
    made = make_papers(assignment, progress)
    try:
        for inner in (STUDENTS, ANSWERS):
            (folder / inner).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    written = []
    for name, each in files(made):
        write_file(folder / name, each, durable=name == FILE_NAME)
        written += [folder / name] * name.startswith(STUDENTS)
    names = [str(paper.student) for paper in made.papers]
    said = [notice.in_a_line() for notice in (*notices, *more, *made.notices)]
    return Homework(folder, dict(zip(names, written, strict=True)), made.key(), said)


def grade(folder: FilePath, answers: FilePath) -> Grades:
    """Grade the answer files in a folder or a zip, for the homework that was set in `folder`."""
    done = grading.grade(read_assignment(Path(folder)), Path(answers), Progress())
    return Grades(done.table, pd.DataFrame(done.problems, columns=grading.Problem._fields))
