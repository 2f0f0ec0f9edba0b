"""A lesson as assets/player/learn/lesson.js takes it, on the page and in a file to hand out."""

from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...engine.core.errors import InputError
from ...engine.core.ownership import may_change
from ...engine.labs import execute, get_lab
from ...engine.teaching.lesson import Lesson, read_lesson
from ...engine.teaching.rehearsal import Simulate, rehearse
from ..lessons.shelf import Shelf
from ..packing import to_json
from ..report.carrying import carried
from ..report.standalone import standalone


def lesson_file(source: str) -> Path | None:
    """The path that a command was given, or None if that is a lesson's name."""
    path = Path(source)
    return path if source not in Shelf().names() and (path.suffix or path.name != source) else None


def bundle(content: bytes, simulate: Simulate = execute) -> str:
    """The lesson's words and its runs, as JSON. Raises InputError unless its answers hold."""
    lesson = read_lesson(content)
    with rehearse(lesson, simulate) as ready:
        cues = [cue for step in ready.steps for cue in (step.ask, step.show)]
        shown = {name for cue in cues for name in cue.runs}
        runs = {
            name: {"label": ready.labels[name], **carried(run)}
            for name, run in ready.runs.items()
            if name in shown
        }
        # Not the runs' warnings, which could give an answer away.
        for name, each in runs.items():
            each["notices"] += (notice.plain() for notice in ready.runs[name].input.changes())
    words = {"title": lesson.title, "takeaway": ready.takeaway}
    return to_json({**words, "steps": list(map(asdict, ready.steps)), "runs": runs})


def handout(name: str, content: bytes, bundled: str) -> str:
    """One HTML file that plays the lesson with no server."""
    title = read_lesson(content).title
    return standalone("lesson.html", bundled, title=title, name=name, source=content.decode())


def contents(shelf: Shelf) -> list[dict[str, Any]]:
    """A card for each lesson. One that cannot be read says why."""
    cards, uploaded = [], shelf.uploaded()
    for name in shelf.names():
        card: dict[str, Any] = {"name": name, "removable": False}
        if name in uploaded:
            card["removable"] = may_change(shelf.owner(name))
        card["own"] = name in uploaded or name in shelf.files
        try:
            lesson = read_lesson(shelf.content(name))
            card |= {"title": lesson.title, "summary": lesson.summary, "version": _version(lesson)}
            card["about"] = {"lab": get_lab(lesson.lab).title, "steps": len(lesson.steps)}
        except InputError as error:
            card |= {"title": name, "summary": str(error), "version": "", "about": None}
        cards.append(card)
    return cards


def _version(lesson: Lesson) -> str:
    """It changes with the questions, so that answers to old ones are forgotten."""
    asked = [
        (step.question, step.number or [(choice.text, choice.right) for choice in step.choices])
        for step in lesson.steps
    ]
    return sha256(repr(asked).encode()).hexdigest()[:12]
