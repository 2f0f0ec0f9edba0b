"""Putting job logs into the library."""

from pathlib import Path

from ..core import library
from ..core.errors import InputError
from ..core.home import scratch_folder
from ..core.sources import Source
from .load import read_source
from .options import Reading, TraceOptions


def is_question(error: InputError) -> bool:
    """Whether a reading option could settle it."""
    return error.option in Reading._fields


def take_in(path: Path, name: str) -> tuple[library.Entry, bool]:
    """Store a log, and say whether it reads without questions. What is no log is refused."""
    digest = library.digest_of(path)
    known = library.find(digest)
    preset = {k: v for k, v in (known.preset if known else {}).items() if k in Reading._fields}
    try:
        read_source(
            Source(name, digest, path), TraceOptions.parse(preset | {"source": "-"}).reading
        )
    except InputError as error:
        if not is_question(error):
            raise
        return library.add(path, name, "batch"), False
    return library.add(path, name, "batch"), True


def store_text(text: str, name: str) -> library.Entry:
    with scratch_folder() as folder:
        path = folder / "log"
        path.write_bytes(text.encode())
        return take_in(path, name)[0]
