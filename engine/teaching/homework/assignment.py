"""The lecturer's record of a piece of homework, from which every paper can be made again."""

import hashlib
import secrets
from collections.abc import Sequence
from pathlib import Path

import tomli_w
from pydantic import Field

from ...core.errors import InputError
from ...core.notices import Notice
from ...core.stored import Table, read_toml, validated
from ...core.units import listing, plural
from ..lesson import RoundNumber, read_lesson
from .chance import token
from .students import Student

FORMAT_VERSION = 1
FILE_NAME = "assignment.toml"
IN_FILE_NAME = 6  # characters of a paper's id, which end the names of its files
_WARNING = "# Keep this from the students: it holds the answers. 'schedscope grade' needs it.\n"


class Entry(Student):
    draws: list[int] = Field(default=[])  # one for each question
    checksum: str = ""  # of the questions that were handed out


class Assignment(Table):
    seed: str = Field(min_length=1)
    rounds: list[RoundNumber]
    lesson: str
    students: list[Entry]

    @property
    def id(self) -> str:
        return token(self.seed, hashlib.sha256(self.lesson.encode()).hexdigest(), self.rounds)

    def paper_id(self, student: Student) -> str:
        """An answer file is known by this, so editing the name in it changes nothing."""
        return token(self.seed, self.id, student.identity)

    def to_toml(self) -> str:
        values = {"version": FORMAT_VERSION, **self.model_dump()}
        return _WARNING + tomli_w.dumps(values, multiline_strings=True)


def read_assignment(path: Path) -> Assignment:
    """`path` is the file, or the folder that holds it."""
    path = path / FILE_NAME if path.is_dir() else path
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read '{path}': {error.strerror}. Give the folder that the homework was "
            "written to."
        ) from None
    values = read_toml(content, "homework record", FORMAT_VERSION, most=5_000_000)
    return validated(Assignment, values, path.name)


def assign(
    content: bytes,
    students: Sequence[Student],
    seed: str | None = None,
    rounds: Sequence[int] = (),
    earlier: Assignment | None = None,
) -> tuple[Assignment, list[Notice]]:
    """With an `earlier` one, its students keep their papers and the others are added.

    A seed or rounds that are not given are then its own.
    """
    asked = list(dict.fromkeys([*read_lesson(content).homework.rounds, *rounds]))
    rounds = earlier.rounds if earlier and (not rounds or {*asked} == {*earlier.rounds}) else asked
    values = {
        "seed": seed or (earlier.seed if earlier else secrets.token_hex(16)),
        "rounds": rounds,
        "lesson": content.decode("utf-8-sig").replace("\r\n", "\n"),
        "students": [student.model_dump() for student in students],
    }
    made = validated(Assignment, values, "the homework")
    if not earlier:
        return made, []
    for what in ("lesson", "seed"):
        if getattr(made, what) != getattr(earlier, what):
            raise InputError(
                f"The earlier homework's {FILE_NAME} has another {what}, and could no longer be "
                f"graded. Use the same {what}, or set new homework apart from it."
            )
    if made.rounds != earlier.rounds:
        raise InputError(
            f"The earlier homework has {_rounds(earlier)}, and this would have {_rounds(made)}. "
            "Give no round to keep it as it was, or set new homework apart from it."
        )
    known = {entry.identity: entry for entry in earlier.students}
    entries = [
        known.pop(new.identity, new).model_copy(update={"name": new.name}) for new in made.students
    ]
    added = len(entries) + len(known) - len(earlier.students)
    notices = [Notice(f"{plural(added, 'student')} added. The others' questions are as they were.")]
    if known:
        gone = listing([*map(str, known.values())], 10)
        notices.append(Notice(f"No longer on the list, but still graded: {gone}."))
    return made.model_copy(update={"students": [*entries, *known.values()]}), notices


def _rounds(assignment: Assignment) -> str:
    return listing([f"round {number}" for number in assignment.rounds]) or "no round"
