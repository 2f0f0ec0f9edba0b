"""A question as one student has it. What the student sees is kept apart from what is right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from ...core.errors import InputError
from ...core.quantities import spell
from ..figures import Figure
from .chance import Chance


class Part(Protocol):
    """Each is worth a mark."""

    @property
    def question(self) -> str: ...

    def shown(self) -> dict[str, Any]:
        """All that the student's file holds of it."""

    def answer(self) -> str:
        """In words, for the key."""

    def entry(self) -> str:
        """What an answer file would hold for a right answer."""

    def is_right(self, entry: str) -> bool:
        """Raises InputError if it cannot be read."""


@dataclass(frozen=True)
class ChoicePart:
    question: str
    choices: list[str]
    right: int

    def shown(self) -> dict[str, Any]:
        return {"question": self.question, "choices": self.choices}

    def answer(self) -> str:
        return self.choices[self.right]

    def entry(self) -> str:
        return str(self.right + 1)

    def is_right(self, entry: str) -> bool:
        if entry not in (str(index + 1) for index in range(len(self.choices))):
            raise InputError(f"There is no choice '{entry[:20]}'.")
        return entry == self.entry()

    def shuffled(self, chance: Chance) -> "ChoicePart":
        order = chance.shuffled(range(len(self.choices)))
        choices = [self.choices[index] for index in order]
        return replace(self, choices=choices, right=order.index(self.right))


@dataclass(frozen=True)
class NumberPart:
    question: str
    figure: Figure

    def shown(self) -> dict[str, Any]:
        asked = {"unit": self.figure.unit, "tolerance": self.figure.tolerance}
        return {"question": self.question, "number": asked}

    def answer(self) -> str:
        """Not rounded, since a dispute turns on how far off an answer is."""
        return spell(float(f"{self.figure.value:.10g}"), self.figure.unit)

    def entry(self) -> str:
        return self.answer()

    def is_right(self, entry: str) -> bool:
        return self.figure.accepts(entry)


@dataclass(frozen=True)
class Question:
    setting: dict[str, Any]  # the student sees all of it
    parts: Sequence[Part]
    outcomes: frozenset[str]  # a digest of each run behind it
    kind: int = 0  # which of the lesson's choices is right


class Unsound(Exception):
    """A draw that makes no fair question. Its text says why."""
