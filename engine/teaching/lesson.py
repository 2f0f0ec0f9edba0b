"""A lesson as its author wrote it. docs/lessons.md describes the file."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from ..core.errors import InputError
from ..core.stored import Table, read_toml, validated

FORMAT_VERSION = 1
MOST_RUNS = 8

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]


class Moment(Table):
    """Where the replay stands: the `nth` event of a kind, of a job, not before a time."""

    run: Line | None = None
    beside: Line | None = None  # another run, on the same clock
    event: Line | None = None
    job: Line | None = None
    since: Line | None = None
    nth: int = 1  # negative counts from the end
    settle: bool = False  # go on to the last event of that instant
    select: Line | None = None
    veil: bool = False  # hide what comes after an answer, as a question always does
    picture: bool = True  # without it, the timelines take the whole stage
    zoom: tuple[Line, Line] | None = None


class Choice(Table):
    text: Line
    when: Line | None = None  # the condition under which it is true
    right: bool = False


class Step(Table):
    text: Prose = ""
    jobs: list[Line] = Field(default=[], max_length=20)
    ask: Moment
    question: Line
    choices: list[Choice] = Field(min_length=2, max_length=6)
    show: Moment
    explanation: Prose = Field(min_length=1)
    checks: list[Line] = Field(default=[], max_length=20)  # what the prose claims besides


class Lesson(Table):
    title: Line
    summary: Line
    lab: Line = "batch"
    takeaway: Prose = ""
    colour: Line | None = None  # the grouping that colours jobs, such as account
    inputs: dict[str, str] = Field(default={}, max_length=MOST_RUNS)  # file name -> content
    scenario: dict[str, Any] = Field(default={})
    runs: dict[str, dict[str, Any]] = Field(min_length=1, max_length=MOST_RUNS)
    columns: dict[Line, Line] = Field(default={}, max_length=6)  # heading -> "column:unit"
    steps: list[Step] = Field(min_length=1, max_length=30)


def read_lesson(content: bytes) -> Lesson:
    values = read_toml(content, "lesson", FORMAT_VERSION)
    if "source" in values and "steps" not in values:
        raise InputError("This is a scenario, not a lesson. Open it under Share and export.")
    return validated(Lesson, values, "the lesson")
