"""Grading: the engine works out each paper again, and replays each game."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...core.errors import InputError
from ...core.progress import Progress
from .answers import Answers, find_answers
from .assignment import Assignment
from .papers import Paper, make_papers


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
    problems, handed_in = [], defaultdict(list)
    ids = {assignment.paper_id(student) for student in assignment.students}
    for name, found in find_answers(place):
        if isinstance(found, InputError):
            problems.append(Problem("damaged", "", name, str(found)))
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
        row, own = _row(paper, handed_in[assignment.paper_id(paper.student)])
        rows.append(row)
        problems += own
    return Grading(pd.DataFrame(rows), problems)


def _row(paper: Paper, files: list[tuple[str, Answers]]) -> tuple[dict[str, Any], list[Problem]]:
    who, problems = str(paper.student), []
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
                entry = last.answers.get(label, "").strip()
                marks[label] = int(bool(entry) and part.is_right(entry))
            except InputError as error:
                problems.append(Problem("unreadable", who, name, f"In {label}: {error}"))
        if paper.changed:
            text = (
                "This version of SchedScope draws other questions than were set. Check the marks."
            )
            problems.append(Problem("changed", who, name, text))
    else:
        problems.append(Problem("missing", who, "", "No answer file could be read."))
    row = {
        "student": paper.student.name,
        "id": paper.student.id,
        "status": "graded" if files else "missing",
        **{f"q{label}": mark for label, mark in marks.items()},
        "total": sum(marks.values()),
        "out_of": len(marks),
        "file": name,
        "saved": saved,
        "notes": " ".join(f"{p.kind.capitalize()}: {p.text}" for p in problems if files),
    }
    return row, problems
