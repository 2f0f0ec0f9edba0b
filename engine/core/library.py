"""The user's own inputs, stored by content hash so that links to them stay true."""

import hashlib
import json
import re
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from . import ownership
from .errors import InputError
from .home import cannot_write, data_folder, data_path, replacing, scratch_folder, write_file
from .scenario import Value

FORMAT_VERSION = 1
SITE = "site"  # in place of a lab: a site is no lab's input by itself
RECOVERED = "recovered"  # the name of an entry whose label is damaged
REFERENCE = re.compile(r"(?P<name>[^/\\]*)@(?P<digest>[0-9a-f]{16})")


@dataclass(frozen=True)
class Entry:
    digest: str
    name: str
    lab: str
    added: str
    credit: str = ""
    preset: dict[str, Value] = field(default_factory=dict)  # the options it is read with
    owner: str = ownership.HOST

    @property
    def reference(self) -> str:
        """What a scenario holds. The hash finds the file; the name is for people."""
        return f"{self.name}@{self.digest}"

    @property
    def path(self) -> Path:
        return data_path("library") / f"{self.digest}.data"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def add(
    path: Path, name: str, lab: str, credit: str = "", preset: dict[str, Value] | None = None
) -> Entry:
    """Copy a file in. Content that is already there keeps its name, and is mended if damaged."""
    digest = digest_of(path)
    added = datetime.now(UTC).isoformat(timespec="seconds")
    if (known := find(digest)) is None:
        entry = Entry(digest, _clean(name), lab, added, owner=ownership.acting.get())
    elif not known.added:  # its label was damaged, and may have been renamed since
        name = _clean(name) if known.name == RECOVERED else known.name
        entry = replace(known, name=name, lab=lab, added=added)
    else:
        entry = replace(known, owner=ownership.after_adding_again(known.owner))
    if preset is not None and preset != entry.preset:
        ownership.require_own(entry.owner, f"'{entry.name}'")
        entry = replace(entry, preset=preset)
    entry = replace(entry, credit=credit or entry.credit)
    if known and digest_of(known.path) == digest:
        return entry if entry == known else _save(entry)
    data_folder("library")
    # The data's arrival is what lists an entry, so it comes last.
    with replacing(entry.path, durable=True) as scratch:
        shutil.copyfile(path, scratch)
        return _save(entry)


def add_content(content: bytes, name: str, lab: str) -> Entry:
    with scratch_folder() as folder:
        (path := folder / "content").write_bytes(content)
        return add(path, name, lab)


def find(digest: str) -> Entry | None:
    if not re.fullmatch("[0-9a-f]{16}", digest):
        return None
    folder = data_path("library")
    try:
        if not (folder / f"{digest}.data").is_file():
            return None
        record = json.loads((folder / f"{digest}.json").read_bytes())
        return _labels().validate_python({**record, "digest": digest})
    except OSError:
        return None
    except (ValueError, TypeError):
        # The data outlives a damaged label; adding it again writes a new one.
        return Entry(digest, RECOVERED, "batch", "")


@cache
def _labels() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)


def entries(lab: str | None = None) -> list[Entry]:
    """Newest first. Sites are listed only when asked for."""
    found = (find(path.stem) for path in _label_files())
    wanted = [
        entry for entry in found if entry and (entry.lab == lab if lab else entry.lab != SITE)
    ]
    return sorted(wanted, key=lambda entry: (entry.added, entry.name), reverse=True)


def titles(listed: list[Entry]) -> dict[str, str]:
    """By reference. A name that repeats comes with when it was added, as finely as it takes."""
    found = {entry.reference: entry.name for entry in listed}
    for detail in ("%d %b %H:%M", "%d %b %H:%M:%S", ""):
        times = Counter(found.values())
        for entry in listed:
            if times[found[entry.reference]] > 1:
                found[entry.reference] = (
                    f"{entry.name} · {_when(entry, detail) or entry.digest[:4]}"
                )
    return found


def _when(entry: Entry, form: str) -> str:
    try:
        return datetime.fromisoformat(entry.added).astimezone().strftime(form).lstrip("0")
    except ValueError:  # its label was damaged
        return ""


def _label_files() -> list[Path]:
    try:
        return list(data_path("library").glob("?" * 16 + ".json"))
    except OSError:
        return []


def clear_empty_labels() -> None:
    """A kill in the middle of adding or deleting leaves a label with no data."""
    for label in _label_files():
        with suppress(OSError):
            if not label.with_suffix(".data").exists():
                label.unlink()


def rename(digest: str, name: str) -> Entry:
    return _save(replace(_own(digest), name=_clean(name)))


def read_with(digest: str, preset: dict[str, Value]) -> Entry:
    """Set the options that it opens with, for everyone."""
    return _save(replace(_own(digest), preset=preset))


def delete(digest: str) -> None:
    path = _own(digest).path
    try:
        path.unlink(missing_ok=True)
        path.with_suffix(".json").unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from None


def _own(digest: str) -> Entry:
    entry = find(digest)
    if entry is None:
        raise InputError("That file is no longer in the library. Reload the page.")
    ownership.require_own(entry.owner, f"'{entry.name}'")
    return entry


def _clean(name: str) -> str:
    cleaned = re.sub(r"[/\\\x00-\x1f]", "_", name).strip()[:120]
    if not cleaned:
        raise InputError("A name cannot be empty. Type one.")
    return cleaned


def _save(entry: Entry) -> Entry:
    record = {"version": FORMAT_VERSION, **asdict(entry)}
    if entry.owner == ownership.HOST:
        del record["owner"]
    write_file(entry.path.with_suffix(".json"), json.dumps(record, indent=2), durable=True)
    return entry
