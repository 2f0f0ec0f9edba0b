"""A lesson as its author wrote it. docs/lessons.md describes the file."""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from ..core.errors import InputError
from ..core.stored import Table, read_toml, validated
from .rounds import ROUNDS

FORMAT_VERSION = 2
MOST_RUNS = 8

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]
RoundNumber = Annotated[int, Field(ge=1, le=len(ROUNDS))]
Pick = Callable[[list[str]], str]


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


class Also(Table):
    """A number that homework asks for as well."""

    question: Line
    number: Line
    tolerance: Line | None = None


class Step(Table):
    text: Prose = ""
    jobs: list[Line] = Field(default=[], max_length=20)
    ask: Moment
    question: Line
    choices: list[Choice] = Field(default=[], min_length=2, max_length=6)
    number: Line | None = None  # in place of choices: a formula, with its unit
    tolerance: Line | None = None
    show: Moment
    explanation: Prose = Field(min_length=1)
    checks: list[Line] = Field(default=[], max_length=20)  # what the explanation claims
    # What the question takes for granted. Without it, homework keeps to the checks.
    given: list[Line] | None = Field(default=None, max_length=20)
    also: Also | bool = True  # true leaves it to homework to choose one
    homework: bool = True

    @field_validator("also", mode="before")
    @classmethod
    def _read_also(cls, value: Any) -> Any:
        """Of a union's members, pydantic would blame each."""
        return value if isinstance(value, bool) else validated(Also, value, "its table")

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if bool(self.choices) == bool(self.number):
            raise InputError("It needs either 'choices' or a 'number'. Give one of them.")
        if self.tolerance and not self.number:
            raise InputError("Only a 'number' has a tolerance. Remove it.")
        return self


class Homework(Table):
    times: bool = True  # whether times are varied, besides what [vary] lists
    inputs: bool = True  # whether students are shown them
    draws: int = Field(default=150, ge=1, le=10_000)  # of each question, for the whole class
    rounds: list[RoundNumber] = Field(default=[])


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
    # What `$name` stands for. Names that go together share a key, as in "a b" = ["1 2", "3 6"].
    vary: dict[Line, Annotated[list[Line], Field(min_length=1)]] = Field(default={}, max_length=50)
    homework: Homework = Homework()

    @model_validator(mode="after")
    def _check_vary(self) -> Self:
        used = re.findall(
            r"\$(\w+)", repr([self.inputs, self.scenario, self.runs]).replace("\\", " ")
        )
        for key, values in self.vary.items():
            names = key.split()
            if unused := [name for name in names if name not in used]:
                raise InputError(
                    f"[vary] has '{unused[0]}', but no input or option has ${unused[0]}. Add it."
                )
            if names[1:] and any(len(value.split()) != len(names) for value in values):
                raise InputError(
                    f"In [vary], each value of '{key}' needs {len(names)} words. Correct it."
                )
        return self

    def values(self, pick: Pick = itemgetter(0)) -> dict[str, str]:
        """The lesson itself has the first of each."""
        found: dict[str, str] = {}
        for key, values in self.vary.items():
            names = key.split()
            found.update(zip(names, pick(values).split(maxsplit=len(names) - 1), strict=True))
        return found

    def filled(self, pick: Pick = itemgetter(0)) -> Self:
        """With a value in place of each `$name`."""
        values = self.values(pick)

        def fill(item: Any) -> Any:
            if isinstance(item, dict):
                return {key: fill(value) for key, value in item.items()}
            if isinstance(item, list):
                return [*map(fill, item)]
            if isinstance(item, str):
                return re.sub(r"\$(\w+)", lambda found: values.get(found[1], found[0]), item)
            return item

        parts = {name: fill(getattr(self, name)) for name in ("inputs", "scenario", "runs")}
        return self.model_copy(update=parts | {"vary": {}})


def read_lesson(content: bytes) -> Lesson:
    values = read_toml(content, "lesson", FORMAT_VERSION)
    if "source" in values and "steps" not in values:
        raise InputError("This is a scenario, not a lesson. Open it under Share and export.")
    return validated(Lesson, values, "the lesson")
