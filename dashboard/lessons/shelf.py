"""Where lessons come from: the package, the command line, and uploads."""

import hashlib
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from ...engine.core import ownership
from ...engine.core.errors import InputError, unknown
from ...engine.core.home import data_folder, data_path, write_file
from ...engine.core.stored import located, read_file
from ...engine.teaching.lesson import read_lesson
from ...engine.teaching.rehearsal import rehearse

# In the order of a course.
BUILT_IN = (
    "fcfs-blocking",
    "backfilling",
    "over-asking",
    "fair-share",
    "stranded-cores",
    "draining",
    "fragmentation",
    "placement",
    "optical-links",
    "moulding",
    "prediction",
    "critical-path",
    "long-memory",
    "convex-io",
    "look-ahead",
)
_UPLOADED = re.compile("my-[0-9a-f]{12}")


def name_of(path: Path) -> str:
    """What a lesson's file is called in an address."""
    return _plain(path.stem)


def _plain(words: str) -> str:
    return re.sub("[^a-z0-9]+", "-", words.lower()).strip("-") or "lesson"


def _upload_name(title: str) -> str:
    return f"my-{hashlib.sha256(title.encode()).hexdigest()[:12]}"


class Shelf:
    """`files` are read afresh each time, so that their author can edit and reload."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.files = {name_of(path): path.absolute() for path in files}
        if len(self.files) < len({path.absolute() for path in files}):
            raise InputError("Two lessons have the same file name. Rename one.", "lesson")

    def check(self) -> None:
        """Raise InputError unless the engine bears out each of the files."""
        for path in self.files.values():
            content = read_file(path)
            with located(path.name), rehearse(read_lesson(content)):
                pass

    def uploaded(self) -> list[str]:
        names = sorted(path.stem for path in data_path("lessons").glob("*.toml"))
        return list(filter(_UPLOADED.fullmatch, names))

    def names(self) -> list[str]:
        """Uploads are in the order of their titles."""
        uploads = sorted(self.uploaded(), key=lambda name: self._title(name).casefold())
        return list(dict.fromkeys([*self.files, *uploads, *BUILT_IN]))

    def _title(self, name: str) -> str:
        try:
            return read_lesson(self.content(name)).title
        except InputError:  # its card says why
            return name

    def file_name(self, name: str) -> str:
        """What a download is called, less its suffix. An upload's own name is only a hash."""
        return _plain(self._title(name)[:80]) if name in self.uploaded() else name

    def content(self, name: str) -> bytes:
        if name not in (*self.files, *self.uploaded(), *BUILT_IN):
            raise unknown("lesson", name, self.names())
        if name in self.files:
            return read_file(self.files[name])
        if name in BUILT_IN:
            return (resources.files(__package__) / f"{name}.toml").read_bytes()
        return read_file(data_path("lessons") / f"{name}.toml")

    def owner(self, name: str) -> str:
        """Of an upload. It is kept beside the file, which stays as its author wrote it."""
        try:
            return (data_path("lessons") / f"{name}.owner").read_text(errors="replace")
        except OSError:
            return ownership.HOST

    def displaced_by(self, content: bytes) -> str | None:
        """The title of the other lesson that `add` would replace with this one."""
        title = read_lesson(content).title
        name = _upload_name(title)
        differs = name in self.uploaded() and content != self.content(name)
        return title if differs and ownership.may_change(self.owner(name)) else None

    def add(self, content: bytes) -> str:
        """Keep an upload. It takes the place of one's own earlier one with its title."""
        title = read_lesson(content).title
        name = _upload_name(title)
        owner = ownership.acting.get()
        if name in self.uploaded():
            if content != self.content(name):
                ownership.require_own(
                    self.owner(name), f"a lesson called '{title}'", "Give yours another title."
                )
            owner = ownership.after_adding_again(self.owner(name))
        write_file(data_folder("lessons") / f"{name}.owner", owner, durable=True)
        write_file(data_folder("lessons") / f"{name}.toml", content, durable=True)
        return name

    def remove(self, name: str) -> None:
        if name not in self.uploaded():
            raise InputError("Only an uploaded lesson can be removed. Reload the page.")
        ownership.require_own(self.owner(name), "this lesson")
        for suffix in ("toml", "owner"):
            (data_path("lessons") / f"{name}.{suffix}").unlink(missing_ok=True)
