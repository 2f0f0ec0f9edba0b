"""Answer files, as assets/player/homework/work.js saves them and a learning platform returns them.

A file is known by what it holds, whatever it is called and wherever it lies.
"""

import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Annotated, NamedTuple

from pydantic import AwareDatetime, StringConstraints

from ...core.errors import InputError
from ...core.stored import Table, check_version, validated

FORMAT = "schedscope-answers"
FORMAT_VERSION = 1
MOST_BYTES = 200_000
MOST_ZIPPED = 50_000_000  # bytes of an archive within an archive
_CLUTTER = ("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini")

Text = Annotated[str, StringConstraints(max_length=10_000)]


class Answers(Table):
    assignment: Text
    paper: Text
    student: Text  # only for people to read
    saved: AwareDatetime
    answers: dict[Text, Text]


class Damaged(NamedTuple):
    why: str
    paper: str = ""  # if that much can still be read


Found = Iterator[tuple[str, Answers | Damaged]]


def read_answers(content: bytes) -> Answers:
    if content.lstrip()[:15].lower().startswith((b"<!doctype html", b"<html")):
        raise InputError("It is a web page. The student must hand in what Save answers writes.")
    if not content.strip():
        raise InputError("It is empty.")
    try:
        values = json.loads(content)
        json.dumps(values, ensure_ascii=False).encode()  # half a character could not be reported
    except (ValueError, RecursionError):
        ours = FORMAT.encode() in content.replace(b"\0", b"")
        raise InputError(
            "It is cut short or garbled." if ours else "It is no answer file."
        ) from None
    if not isinstance(values, dict) or values.pop("format", None) != FORMAT:
        raise InputError("It is no answer file.")
    check_version(values.pop("version", None), "answer file", FORMAT_VERSION)
    return validated(Answers, values, "the file")


def find_answers(place: Path) -> Found:
    """Every file in a folder or a zip archive, at any depth, or why it cannot be read."""
    if not place.exists():
        raise InputError(f"There is no '{place}'. Give the folder, or the zip, of answer files.")
    if not place.is_dir():
        yield from _within(place.name, partial(io.FileIO, place))
        return
    shut: list[OSError] = []
    for folder, inner, names in os.walk(place, onerror=shut.append):
        inner.sort()
        for path in (Path(folder, name) for name in sorted(names)):
            name = path.relative_to(place).as_posix()
            if path.is_file():
                yield from _within(name, partial(io.FileIO, path))
            else:
                yield name, Damaged("It is not a file that can be read.")
    for error in shut:
        yield str(error.filename), Damaged(f"It cannot be opened: {error.strerror}.")


def _within(name: str, opened: Callable[[], IO[bytes]], depth: int = 0) -> Found:
    if any(part in _CLUTTER or part.startswith("._") for part in name.split("/")):
        return
    name, content = name.encode(errors="replace").decode(), b""
    try:
        with opened() as file:
            content = file.read(MOST_BYTES)
            if not content.startswith(b"PK\x03\x04") or depth > 2:
                yield name, read_answers(content)
                return
            whole = io.BytesIO(content + file.read(MOST_ZIPPED)) if depth else file
            with zipfile.ZipFile(whole) as archive:
                if {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
                    raise InputError("It is an office document, and no answer file.")
                for member in archive.infolist():
                    if not member.is_dir():
                        inner = partial(archive.open, member)
                        yield from _within(f"{name}/{member.filename}", inner, depth + 1)
    except InputError as error:
        paper = re.search(rb'"paper"\s*:\s*"(\w+)', content.replace(b"\0", b""))  # UTF-16 too
        yield name, Damaged(str(error), paper[1].decode() if paper else "")
    except Exception as error:  # zipfile lets its decompressors' errors through, of every type
        yield name, Damaged(f"It cannot be opened: {getattr(error, 'strerror', None) or error}.")
