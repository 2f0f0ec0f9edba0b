"""The folder for stored data, and how files are written."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from .errors import InputError


def data_folder(name: str) -> Path:
    """A folder under SCHEDSCOPE_HOME that only this user can read."""
    home = os.environ.get("SCHEDSCOPE_HOME") or platformdirs.user_data_dir("schedscope", False)
    folder = Path(home) / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create {folder}: {error.strerror}. Set SCHEDSCOPE_HOME to a writable folder."
        ) from None
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    scratch = path.resolve().parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            yield path  # a pipe or a device is written through, never replaced
        else:
            yield scratch
            scratch.replace(path.resolve())
    except OSError as error:
        cause = error.strerror or str(error)
        raise InputError(f"Cannot write {path}: {cause}. Choose another place.") from None
    finally:
        if scratch.is_file():
            scratch.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
