"""Dealing each student a paper: a sound draw of every question."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ...core.notices import Notice
from ...core.progress import Progress
from ...core.stored import located
from ...core.units import listing, plural
from ..lesson import read_lesson
from ..rounds import ROUNDS
from .assignment import Assignment, Entry
from .chance import Chance
from .inputs import with_samples
from .questions import ChoicePart, Part, Question, Unsound
from .rounds import RoundVariants
from .variants import Runs, Variants

LOOKS = 4  # draws that are tried for a choice picked by lot, so that rare answers come up more


@dataclass(frozen=True)
class Paper:
    student: Entry
    questions: list[dict[str, Any]]  # all that the student's file holds of them
    parts: dict[str, Part]  # by label, such as 2b
    changed: bool  # whether these are not the questions that were handed out


@dataclass(frozen=True)
class Papers:
    assignment: Assignment  # with every student's draws
    title: str
    papers: list[Paper]
    notices: list[Notice]

    def key(self) -> pd.DataFrame:
        rows = [
            (paper.student.name, paper.student.id, label, part.question, part.answer(), choice)
            for paper in self.papers
            for label, part in paper.parts.items()
            for choice in [part.entry() if isinstance(part, ChoicePart) else ""]
        ]
        return pd.DataFrame(rows, columns=["student", "id", "part", "question", "answer", "choice"])


class _Deck:
    """A question's draws. However large the class, each is worked out at most once."""

    def __init__(self, place: str, variants: Variants | RoundVariants, size: int) -> None:
        self.place, self._variants, self._size = place, variants, size
        self._drawn: dict[int, Question | None] = {}
        self._faults: Counter[str] = Counter()

    def draw(self, number: int) -> Question | None:
        if number not in self._drawn:
            try:
                self._drawn[number] = self._variants.draw(number)
            except Unsound as fault:
                self._drawn[number] = None
                self._faults[str(fault)] += 1
        return self._drawn[number]

    def deal(self, chance: Chance, seen: set[str], progress: Progress) -> int:
        """A draw that shares no run with those `seen` in the student's other questions."""
        wanted, first = chance.pick(range(self._variants.kinds)), None
        spares = range(self._size, 2 * self._size)  # so that a small deck does not fail by chance
        for tried, number in enumerate([*chance.shuffled(range(self._size)), *spares], 1):
            progress.report(progress.fraction, progress.text)
            question = self.draw(number)
            if question and seen.isdisjoint(question.outcomes):
                if question.kind == wanted:
                    return number
                first = number if first is None else first
            if first is not None and tried >= min(LOOKS, self._size):
                break
        if first is None:
            cause = "it had the same numbers as an earlier question"
            if not any(self._drawn.values()):
                cause = self._faults.most_common(1)[0][0]
            raise InputError(
                f"In {self.place}: It cannot be varied. Of {2 * self._size} draws none would "
                f"do, most often because {cause}. List values to draw from under [vary], or leave "
                "the step out with homework = false."
            )
        return first


def make_papers(assignment: Assignment, progress: Progress) -> Papers:
    lesson = with_samples(read_lesson(assignment.lesson.encode()))
    with Runs(lesson) as runs:
        decks, notices, size = [], [], lesson.homework.draws
        for number, step in enumerate(lesson.steps, 1):
            if step.homework:
                with located(f"step {number}"):
                    variants = Variants(lesson, step, assignment.seed, runs)
                decks.append(_Deck(f"step {number}", variants, size))
                notes = dict.fromkeys(variants.quotes.notes)
                notices += [Notice(f"Step {number} {note}.") for note in notes]
        for number in assignment.rounds:
            played = RoundVariants(ROUNDS[number - 1], assignment.seed)
            decks.append(_Deck(f"round {number}", played, size))
        if not decks:
            raise InputError("Every step has homework = false. Leave one in, or add a round.")
        papers = []
        for done, student in enumerate(assignment.students):
            progress.report(done / len(assignment.students), "Working out the questions")
            papers.append(_paper(student, decks, assignment.seed, progress))
    dealt = assignment.model_copy(update={"students": [paper.student for paper in papers]})
    return Papers(dealt, lesson.title, papers, [*notices, *_likenesses(papers)])


def _paper(student: Entry, decks: Sequence[_Deck], seed: str, progress: Progress) -> Paper:
    draws, seen, questions = list(student.draws[: len(decks)]), set[str](), []
    parts: dict[str, Part] = {}
    for index, deck in enumerate(decks):
        if index == len(draws):
            draws.append(deck.deal(Chance(seed, "deal", student.identity, index), seen, progress))
        if not (question := deck.draw(draws[index])):
            raise InputError(
                f"{student}'s question {index + 1} no longer works out. Use the version of "
                "SchedScope, and the plug-ins, that the homework was set with."
            )
        seen |= question.outcomes
        order, shown = Chance(seed, "order", student.identity, index), []
        for letter, part in zip(ascii_lowercase, question.parts, strict=False):
            label = f"{index + 1}{letter * (len(question.parts) > 1)}"
            parts[label] = part.shuffled(order) if isinstance(part, ChoicePart) else part
            shown.append({"label": label, **parts[label].shown()})
        questions.append({**question.setting, "parts": shown})
    # Not the pictures or the options' labels, which a later release may word or draw otherwise.
    asked = [
        [each.get(name) for name in ("text", "table", "inputs", "parts")] for each in questions
    ]
    checksum = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:12]
    entry = student.model_copy(update={"draws": draws, "checksum": student.checksum or checksum})
    return Paper(entry, questions, parts, entry.checksum != checksum)


def _likenesses(papers: Sequence[Paper]) -> Iterator[Notice]:
    """What a student could copy from another."""
    alike = [
        label
        for label in (papers[0].parts if len(papers) >= 5 else ())
        if len({paper.parts[label].answer() for paper in papers}) == 1
    ]
    if alike:
        yield Notice(
            f"Every student has the same answer to {listing(alike)}. Choices are shuffled. To "
            "vary the answer too, list values under [vary], or ask for a number."
        )
    settings = Counter(
        json.dumps([each | {"parts": each["parts"][0].get("round")} for each in paper.questions])
        for paper in papers
    )
    if twins := sum(count for count in settings.values() if count > 1):
        yield Notice(
            f"{plural(twins, 'student')} have the same numbers as another throughout. Add "
            "questions, values under [vary], or draws under [homework]."
        )
