"""Grading: the engine works out each paper again, and replays each game."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...core.errors import InputError
from ...core.progress import Progress
from .answers import Answers, Damaged, find_answers
from .assignment import IN_FILE_NAME, Assignment
from .papers import Paper, make_papers
from .questions import ChoicePart, Part


class Problem(NamedTuple):
    kind: str  # missing, damaged, duplicate, foreign, unreadable or changed
    student: str
    file: str
    text: str

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}: {', '.join(filter(None, self[1:3]))}. {self.text}"


@dataclass(frozen=True)
class Grading:
    table: pd.DataFrame  # a row for every student
    problems: list[Problem]


def grade(assignment: Assignment, place: Path, progress: Progress) -> Grading:
    problems, handed_in, damaged = [], defaultdict(list), defaultdict(list)
    ids = {assignment.paper_id(student) for student in assignment.students}
    for name, found in find_answers(place):
        if isinstance(found, Damaged):
            if owner := _owner(name, found, ids):
                damaged[owner].append((name, found))
            else:
                problems.append(Problem("damaged", "", name, found.why))
        elif found.assignment != assignment.id:
            problems.append(
                Problem("foreign", found.student[:200], name, "It is for other homework.")
            )
        elif found.paper not in ids:
            text = "Its paper is that of no student on the list."
            problems.append(Problem("foreign", found.student[:200], name, text))
        else:
            handed_in[found.paper].append((name, found))
    rows = []
    for paper in make_papers(assignment, progress).papers:
        paper_id = assignment.paper_id(paper.student)
        row, own = _row(paper, handed_in[paper_id], damaged[paper_id])
        rows.append(row)
        problems += own
    return Grading(pd.DataFrame(rows), problems)


def _owner(name: str, file: Damaged, ids: Collection[str]) -> str | None:
    """The paper that a damaged file still states, or else the only one that its name points to."""
    if file.paper in ids:
        return file.paper
    endings = re.findall(rf"[-_]([0-9a-f]{{{IN_FILE_NAME}}})(?![0-9a-z])", name)
    named = [paper for paper in ids if paper[:IN_FILE_NAME] in endings]
    return named[0] if len(named) == 1 else None


def _in_words(part: Part, entry: str) -> str:
    """A choice's number means nothing without the student's own order."""
    choices = part.choices if isinstance(part, ChoicePart) else []
    words = {str(number): text for number, text in enumerate(choices, 1)}
    return " ".join(words.get(entry, entry).split())


def _row(
    paper: Paper, files: list[tuple[str, Answers]], damaged: list[tuple[str, Damaged]]
) -> tuple[dict[str, Any], list[Problem]]:
    who, entries = str(paper.student), dict.fromkeys(paper.parts, "")
    problems = [Problem("damaged", who, name, file.why) for name, file in damaged]
    marks, name, saved = dict.fromkeys(paper.parts, 0), "", ""
    if files:
        # A platform's download gives every file the same date, so the files' own are used.
        (name, last), *others = sorted(files, key=lambda file: file[1].saved, reverse=True)
        saved = last.saved.isoformat(timespec="seconds")
        for other, found in others:
            same = "the same answers" if found.answers == last.answers else "other answers"
            text = f"It has {same}, and '{name}' was graded, as the last saved."
            problems.append(Problem("duplicate", who, other, text))
        for label, part in paper.parts.items():
            try:
                entry = entries[label] = last.answers.get(label, "").strip()
                marks[label] = int(bool(entry) and part.is_right(entry))
            except InputError as error:
                problems.append(Problem("unreadable", who, name, f"In {label}: {error}"))
        if paper.changed:
            text = (
                "This version of SchedScope draws other questions than were set. Check the marks."
            )
            problems.append(Problem("changed", who, name, text))
    elif damaged:
        name = damaged[0][0]
    else:
        problems.append(Problem("missing", who, "", "No answer file could be read."))
    notes = [
        f"{p.kind.capitalize()}{f' ({p.file})' * (p.file != name)}: {p.text}"
        for p in problems
        if p.file
    ]
    row = {
        "student": paper.student.name,
        "id": paper.student.id,
        "status": "graded" if files else "damaged" if damaged else "missing",
        **{f"q{label}": mark for label, mark in marks.items()},
        "total": sum(marks.values()),
        "out_of": len(marks),
        "file": name,
        "saved": saved,
        "notes": " ".join(notes),
        **{f"answer_{at}": _in_words(part, entries[at]) for at, part in paper.parts.items()},
    }
    return row, problems
