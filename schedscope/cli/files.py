"""The files that a command is asked to write."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..engine.core.errors import InputError


def check_outputs(inputs: Iterable[str | None], *outputs: Path | None) -> None:
    """Call it before the work, which may take hours. An input that is no file is passed over."""
    sources, taken = list(filter(None, inputs)), set()
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            fault = "it is a folder" if path.is_dir() else "its folder does not exist"
            raise InputError(f"Cannot write {path}: {fault}. Choose another place.")
        if path.exists() and not path.is_file():
            continue  # a pipe or a device loses nothing
        if any(_is_same(path, source) for source in sources):
            raise InputError(f"'{path}' is the input, and would be lost. Choose another name.")
        if (place := os.path.realpath(path)) in taken:
            raise InputError(f"'{path}' is named for two outputs. Give each a name of its own.")
        taken.add(place)


def _is_same(output: Path, source: str) -> bool:
    with suppress(OSError, ValueError, RuntimeError):
        return output.samefile(Path(source).expanduser())
    return False
