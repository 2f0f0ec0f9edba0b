"""A class list, as a learning platform exports it or as someone types it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...core.errors import InputError
from ...core.notices import Notice
from ...core.stored import Table as Stored
from ...core.units import count, listing, plural
from ...tables import Content, Table, key, read_table
from ...tables.names import clean, is_blank
from ...tables.rows import sheets, split_line

MOST_STUDENTS = 5000

_NAMES = ("name", "full name", "student name", "student", "students", "names", "participant")
_FIRST = ("first name", "given name", "given names", "forename", "vorname", "prénom", "nombre")
_LAST = ("last name", "surname", "family name", "nachname", "nom", "apellidos")
_IDS = (
    *("student id", "student number", "student no", "id number", "id", "matrikelnummer"),
    *("username", "user name", "user id", "login", "email", "email address"),
)
_HEADINGS = {key(name) for name in (*_NAMES, *_FIRST, *_LAST, *_IDS)}
_NOBODY = "Points Possible"  # the first row of a Canvas gradebook


class Student(Stored):
    name: str
    id: str = ""

    @property
    def identity(self) -> str:
        """With an id, the spelling of the name can be corrected."""
        return f"id {self.id.casefold()}" if self.id else f"name {self.name.casefold()}"

    def __str__(self) -> str:
        return self.name if self.id in ("", self.name) else f"{self.name} ({self.id})"


def read_students(content: Content) -> tuple[list[Student], list[Notice]]:
    if content.kind in ("json", "xml"):
        raise InputError(f"'{content.name}' is no class list. Give a table, or one name a line.")
    lines = _rows(content)
    at = next((at for at, cells in enumerate(lines[:20]) if _has_heading(cells)), -1)
    if content.kind == "parquet" or (at >= 0 and sum(map(bool, lines[at])) > 1):
        known = (*_NAMES, *_FIRST, *_LAST, *_IDS)
        table = read_table(content, known, most=(MOST_STUDENTS, "students"))
        rows = list(_by_heading(table))
        notices = [*table.intake().changes(), *map(Notice, table.notices)]
    else:
        rows, notices = [*map(_by_look, lines[at + 1 :])], [*map(Notice, content.notices)]
        if rows and at < 0:
            text = f"The list has no heading such as Name, so '{rows[0][0]}' is a student."
            notices.append(Notice(text))
        elif at > 0:
            notices.append(Notice(f"Skipped {plural(at, 'line')} above the list's heading."))
    students, told = enrol(rows)
    return students, notices + told


def _rows(content: Content) -> list[list[str]]:
    """Among bare names, a table's reader could take one for a heading, a unit or a total."""
    if content.kind == "xlsx":
        each = ([cells for _, cells in rows if any(cells)] for _, rows in sheets(content))
        return next(filter(None, each), [])
    lines = [line for line in content.text.splitlines() if not line.startswith(("#", "sep="))]
    mark = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    return [split_line(line, mark) for line in lines if re.search(r"[^\s,;|\"-]", line)]


def _has_heading(cells: list[str]) -> bool:
    return any(key(cell) in _HEADINGS for cell in cells)


def _by_look(cells: list[str]) -> tuple[str, str]:
    cells = [cell for cell in map(clean, cells) if cell]
    ids = [cell for cell in cells if re.fullmatch(r"\S+@\S+|[A-Za-z]{0,3}\d{4,}\w?", cell)]
    names = [cell for cell in cells if cell not in ids and not cell.isdigit()]
    return ", ".join(names or cells[:1]), next(iter(ids), "")


def _by_heading(table: Table) -> Iterator[tuple[str, str]]:
    whole, first, last = (table.find(*aliases) for aliases in (_NAMES, _FIRST, _LAST))
    parts = [first, last or whole] if first else [whole, last]
    names = [table.texts(column) for column in parts if column]
    ids = [table.texts(column) for column in filter(None, map(table.find, _IDS))]
    empty = []
    for row in range(len(table)):
        name = " ".join(cells[row] for cells in names).strip()
        id = next((cells[row] for cells in ids if not is_blank(cells[row])), "")
        if not (name or id) or name == _NOBODY:
            empty.append(row)
        else:
            yield name or id, id
    table.skip(empty, "no student")


def enrol(rows: Iterable[tuple[str, str]]) -> tuple[list[Student], list[Notice]]:
    """From names and ids. Namesakes with no id are numbered in the order of the list."""
    students: dict[str, Student] = {}
    seen: Counter[str] = Counter()
    repeated, numbered = [], []
    for row in rows:
        name, id = (" ".join(re.sub(r"[\x00-\x1f\x7f]", " ", clean(t)).split())[:200] for t in row)
        student = first = Student(name=name, id=id)
        if not name:
            continue
        if id and (other := students.get(student.identity)):
            if other.name.casefold() != name.casefold():
                raise InputError(f"{other.name} and {name} have the same id, {id}. Correct one.")
            repeated.append(str(student))
            continue
        while student.identity in students:
            seen[first.identity] += 1
            student = Student(name=f"{name} ({seen[first.identity] + 1})")
        if student is not first:
            numbered.append(student.name)
        students[student.identity] = student
    if not 0 < len(students) <= MOST_STUDENTS:
        raise InputError(
            f"The list has {count(len(students))} students. Give 1 to {count(MOST_STUDENTS)}."
        )
    notices = []
    if repeated:
        notices.append(Notice(f"Listed twice, and given one file: {listing(repeated, 10)}."))
    if numbered:
        text = f"Namesakes were numbered: {listing(numbered, 10)}. A column of ids is safer."
        notices.append(Notice(text))
    return list(students.values()), notices
