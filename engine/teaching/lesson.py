"""A lesson as its author wrote it. docs/lessons.md describes the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from ..core.errors import InputError, unknown
from ..core.stored import read_toml

FORMAT_VERSION = 1
MOST_RUNS = 8

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Moment(_Table):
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


class Choice(_Table):
    text: Line
    when: Line | None = None  # the condition under which it is true
    right: bool = False


class Step(_Table):
    text: Prose = ""
    jobs: list[Line] = Field(default=[], max_length=20)
    ask: Moment
    question: Line
    choices: list[Choice] = Field(min_length=2, max_length=6)
    show: Moment
    explanation: Prose = Field(min_length=1)
    checks: list[Line] = Field(default=[], max_length=20)  # what the prose claims besides


class Lesson(_Table):
    title: Line
    summary: Line
    lab: Line = "batch"
    takeaway: Prose = ""
    inputs: dict[str, str] = Field(default={}, max_length=MOST_RUNS)  # file name -> content
    scenario: dict[str, Any] = {}
    runs: dict[str, dict[str, Any]] = Field(min_length=1, max_length=MOST_RUNS)
    columns: dict[Line, Line] = Field(default={}, max_length=6)  # heading -> "column:unit"
    steps: list[Step] = Field(min_length=1, max_length=30)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where in the lesson an error lies."""
    try:
        yield
    except InputError as error:
        text = str(error)
        inner = text.startswith("In ")
        raise InputError(f"In {place}, {text[3:]}" if inner else f"In {place}: {text}") from None


def read_lesson(content: bytes) -> Lesson:
    values = read_toml(content, "lesson", FORMAT_VERSION)
    if "source" in values and "steps" not in values:
        raise InputError("This is a scenario, not a lesson. Open it under Share and export.")
    try:
        return Lesson.model_validate(values)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better clue.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise _reworded(first["type"], first["loc"], first["msg"]) from None


def _reworded(kind: str, path: tuple[int | str, ...], message: str) -> InputError:
    places: list[str] = []
    table: Any = Lesson
    for part in path[:-1] if kind in ("missing", "extra_forbidden") else path:
        if isinstance(part, int):
            places[-1] = f"{places[-1].removesuffix('s')} {part + 1}"
            continue
        places.append(part[:40])
        if part in getattr(table, "model_fields", ()):
            annotation = table.model_fields[part].annotation
            table = (*get_args(annotation), annotation)[0]
    if kind == "extra_forbidden":
        text = str(unknown("key", str(path[-1]), table.model_fields))
    elif kind == "missing" and isinstance(path[-1], str):
        text = f"The key '{path[-1]}' is missing. Add it."
    else:
        rule = message.replace("a valid dictionary", "a table").split(" or instance of")[0]
        rule = rule.replace(" after validation", "").replace("Field required", "It needs two items")
        text = f"{rule.replace('Input should', 'It should')}. Correct it."
    return InputError(f"In {', '.join(places) or 'the lesson'}: {text}")
