"""From the name of an input to its file: a sample, a library entry or a path."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import resources
from pathlib import Path

from . import library
from .errors import InputError
from .scenario import Value
from .units import size_in_bytes

MAX_BYTES = 10**9
FRAME, FRAME_FOLDER = "DataFrame.parquet", "schedscope-frames-"


@dataclass(frozen=True)
class Sample:
    """A built-in input. One without a file is generated from the scenario's options."""

    title: str
    file: str | None = None
    preset: Mapping[str, Value] = field(default_factory=dict)  # what the page opens it with


@dataclass(frozen=True)
class Source:
    name: str
    digest: str  # of the content; for a generated sample, its name
    path: Path | None


@dataclass(frozen=True)
class Inputs:
    """What one option that names a file may name."""

    samples: Mapping[str, Sample]
    lab: str  # as the library labels its entries
    option: str = "source"

    def locate(self, name: str) -> Source:
        return locate(name, self.samples, self.lab == library.SITE)

    def require_shared(self, name: str, option: str | None = None) -> None:
        require_shared(name, self.samples, option or self.option)

    def shared(self, name: str) -> str:
        """A name for the input that a link may hold. A file is copied into the library."""
        found = self.locate(name)
        if name in self.samples or found.path is None:
            return name
        return library.add(found.path, found.name, self.lab).reference

    def quoted(self, name: str, pseudonyms: bool) -> str:
        """A name for the input that says nothing of where it is kept. It holds in that folder."""
        if name in self.samples or library.REFERENCE.fullmatch(name):
            return name
        bare = Path(os.path.abspath(name)).name  # noqa: PTH100  # a link keeps its own name
        return f"./{bare}" if bare in self.samples else bare

    def content(self, name: str) -> bytes:
        path = self.locate(name).path
        assert path, "only a sample has no file"
        return path.read_bytes()

    def is_at(self, path: Path) -> bool:
        return os.path.isfile(path)  # noqa: PTH113  # unlike Path's, it bears a name that is too long

    def beside(self, name: str, folder: Path) -> str:
        """What a name means in a file that is kept in that folder."""
        there = name not in self.samples and (name.startswith(".") or self.is_at(folder / name))
        return str(folder / name) if there else name

    def paths(self, name: str) -> list[str]:
        """What an output must not overwrite."""
        return [name]


def sample_path(sample: Sample) -> Path:
    return Path(
        str(resources.files(__name__.partition(".")[0] + ".sample_traces") / str(sample.file))
    )


def locate(source: str, samples: Mapping[str, Sample], site: bool = False) -> Source:
    """Find an input. Text from a link or a page must pass `require_shared` first."""
    if source in samples:
        if samples[source].file is None:
            return Source(source, source, None)
        return _file(source, sample_path(samples[source]))
    if reference := library.REFERENCE.fullmatch(source):
        entry = library.find(reference["digest"])
        if entry is None:
            raise InputError(
                f"This scenario needs the file '{reference['name']}' (its SHA-256 starts with "
                f"{reference['digest']}), which is not in this library. Upload or fetch that "
                "file, then open the scenario again.",
                "source",
            )
        if entry.lab == library.SITE and not site:
            raise InputError(
                f"'{entry.name}' is a site. Choose it as the site of a job log.", "source"
            )
        return _stored(entry)
    try:
        path = Path(source).expanduser()
        if path.is_file():
            return _file(path.name, path)
        if path.exists():
            what = "a folder" if path.is_dir() else "a pipe or a device"
            raise InputError(f"'{source}' is {what}. Name a file.", "source")
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read '{source}': {cause}. Check the path.", "source") from None
    for entry in library.entries(library.SITE if site else None):
        if entry.name == source:
            return _stored(entry)
    raise InputError(
        f"'{source}' is not a file, a sample or a name in the library. Check the path, or "
        f"choose a sample: {', '.join(samples)}.",
        "source",
    )


def require_shared(source: str, samples: Mapping[str, Sample], option: str = "source") -> None:
    """Refuse what `locate` would look up as a path, without revealing whether it exists."""
    if source not in samples and not library.REFERENCE.fullmatch(source):
        name = source.replace("\\", "/").rpartition("/")[2][:120]
        raise InputError(
            f"This scenario needs the file '{name}'. A page opens only samples and files in the "
            "library, so upload that file and choose it.",
            option,
        )


def is_frame(source: str) -> bool:
    """Whether this is the temporary file that stands for a DataFrame."""
    path = Path(source)
    return path.name == FRAME and path.parent.parent.name.startswith(FRAME_FOLDER)


def display_name(source: str) -> str:
    reference = library.REFERENCE.fullmatch(source)
    return reference["name"] if reference else Path(source).name or source


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"'{name}' holds more than the limit of {size_in_bytes(MAX_BYTES)}. "
            "Export a shorter period or fewer columns."
        )


def _stored(entry: library.Entry) -> Source:
    """Results are kept under the hash, so content that no longer has it must not be run."""
    with suppress(OSError):
        if (found := _file(entry.name, entry.path)).digest == entry.digest:
            return found
    raise InputError(
        f"The library's copy of '{entry.name}' is damaged or cannot be read. Upload that file "
        "again, which mends it.",
        "source",
    )


def _file(name: str, path: Path) -> Source:
    status = path.stat()
    check_size(status.st_size, name)  # before the hash, which reads all of it
    return Source(name, _digest(path.resolve(), status.st_size, status.st_mtime_ns), path)


@lru_cache(maxsize=256)
def _digest(path: Path, size: int, modified: int) -> str:
    return library.digest_of(path)
