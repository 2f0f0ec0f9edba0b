"""Disks that misbehave, even for root and without mounting anything."""

import builtins
import errno
import io
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

_CHANGING = ("mkdir", "rmdir", "replace", "rename", "unlink", "remove", "chmod")


@contextmanager
def watching(watch):
    """Call `watch(path, changes)` before each use of a file by name. It may raise."""

    def wrap(module, name, changes):
        real = getattr(module, name)

        def watched(path=".", *more, **named):
            if isinstance(path, str | os.PathLike):
                watch(os.fspath(path), changes(*more, **named))
            return real(path, *more, **named)

        patch.setattr(module, name, watched)

    with pytest.MonkeyPatch.context() as patch:
        for module in (builtins, io):
            wrap(module, "open", lambda mode="r", *_, **__: bool(set(mode) & set("wax+")))
        wrap(os, "open", lambda flags, *_, **__: bool(flags & (os.O_WRONLY | os.O_RDWR)))
        for name in (*_CHANGING, "stat", "lstat", "listdir", "scandir"):
            wrap(os, name, lambda *_, changes=name in _CHANGING, **__: changes)
        yield


def read_only(folder):
    def refuse(path, changes):
        if changes and Path(path).is_relative_to(folder):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)

    return watching(refuse)


@contextmanager
def full_disk(room=100):
    """The system itself fails each write that would take a file past `room` bytes."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def kills_during(action, folder, into):
    """Copies of `folder` as a kill would leave it, before each change that `action` makes."""
    copies = []

    def copy(path, changes):
        if changes and Path(path).is_relative_to(folder):
            copies.append(shutil.copytree(folder, into / f"killed-{len(copies)}"))

    with watching(copy):
        action()
    return copies


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
