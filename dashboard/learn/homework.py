"""The files of a piece of homework: one for each student, and the lecturer's record and key."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator

import pandas as pd
from pathvalidate import sanitize_filename

from ...engine.core.export import to_csv
from ...engine.core.notices import Notice
from ...engine.teaching.homework.assignment import FILE_NAME, IN_FILE_NAME
from ...engine.teaching.homework.papers import Papers
from ...engine.teaching.homework.students import Student
from ..packing import to_json
from ..report.standalone import TEMPLATES, framing, own_styles, packed

STUDENTS = "students"
ANSWERS = "answers"
KEY = "key.csv"
_SHEETS = ("1-base", "1-cards", "2-layout", "3-commentary", "4-learn", "4-learn-game")
_READ_ME = f"""Give each student their own file from {STUDENTS}/, and keep the rest to yourself.
Put the answer files that they hand in into {ANSWERS}/, and run this here:

    schedscope grade . {ANSWERS} --csv grades.csv
"""


def file_stem(student: Student, paper_id: str) -> str:
    """The ending keeps apart names that a file system would not, whoever else is in the class."""
    words = "-".join(re.findall(r"[^\s!-/:-@\[-`{-~]+", str(student)))
    printable = "".join(filter(str.isprintable, words))
    return f"{sanitize_filename(printable, max_len=100) or 'student'}-{paper_id[:IN_FILE_NAME]}"


def spreadsheet(table: pd.DataFrame) -> bytes:
    """Excel garbles accented names unless a mark tells it that they are UTF-8."""
    text = to_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def files(made: Papers) -> Iterator[tuple[str, bytes]]:
    """The record comes first: no student's file may exist that could not be graded."""
    assignment, template = made.assignment, TEMPLATES.get_template("homework.html")
    yield FILE_NAME, assignment.to_toml().encode()
    yield KEY, spreadsheet(made.key())
    frame = framing([f"{name}.css" for name in _SHEETS], "homework/paper.js")
    frame["styles"] += own_styles("homework.css")
    for paper in made.papers:
        student, paper_id = paper.student, assignment.paper_id(paper.student)
        stem = file_stem(student, paper_id)
        owner = {"assignment": assignment.id, "paper": paper_id, "student": str(student)}
        owner["file"] = f"{stem}.answers.json"
        data = to_json({"title": made.title, "owner": owner, "questions": paper.questions})
        page = template.render(**frame, title=made.title, student=student, data=packed(data))
        yield f"{STUDENTS}/{stem}.html", page.encode()


def archive(made: Papers, notices: Iterable[Notice]) -> bytes:
    notes = "".join(f"\nNote: {notice.in_a_line()}" for notice in notices)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, each in [*files(made), ("README.txt", (_READ_ME + notes).encode())]:
            zipped.writestr(name, each)
        zipped.mkdir(ANSWERS)
    return content.getvalue()
