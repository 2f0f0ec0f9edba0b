"""Results that outlast the program, as bytes under a run's key. Whatever goes wrong is a miss."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from cachelib import FileSystemCache

from .home import data_folder, data_path

LIFETIME = 30 * 86400
BLOCK = 4096  # the least that a file takes on a disk

log = logging.getLogger(__name__)


class Backend(Protocol):
    rest: float  # seconds for which it is left alone after a failure

    def get(self, key: str) -> Any: ...

    def set(self, key: str, value: bytes) -> Any: ...

    def forget(self, digest: str) -> None: ...


class Files:
    """A file for each entry, in a folder for its inputs. Any of them may be deleted at any time.

    Unlike a database, these need no locks, which home folders on a network often lack.
    """

    rest = 0.0

    def __init__(self, name: str, capacity: int) -> None:
        self._name, self._capacity = name, capacity
        self._allowance = 0  # bytes that may be written before the folder is measured again

    def _folder(self, key: str) -> Path:
        return data_path(self._name) / key.partition("/")[0]

    def get(self, key: str) -> Any:
        # cachelib would make a folder that is missing, and try a forbidden one for 10 s.
        if os.access(folder := self._folder(key), os.R_OK | os.X_OK):
            with suppress(Exception):  # one damaged file says nothing of the others
                return _cache(folder).get(key)
        return None

    def set(self, key: str, value: bytes) -> None:
        root, folder = data_folder(self._name), self._folder(key)
        if not _cache(folder).set(key, value):
            for unfinished in folder.glob("*.__wz_cache"):
                unfinished.unlink(missing_ok=True)
            raise OSError(f"{root} is full or read-only")
        self._allowance -= max(len(value), BLOCK)
        if self._allowance < 0:
            self._allowance = self._capacity // 20
            _trim(root, self._capacity - self._allowance)

    def forget(self, digest: str) -> None:
        for path in data_path(self._name).glob("*"):
            if path.is_file():  # an earlier version's, which may be about any input
                path.unlink(missing_ok=True)
            elif digest in path.name:
                shutil.rmtree(path)


def _cache(folder: Path) -> FileSystemCache:
    """Its own threshold counts files, whatever their size."""
    return FileSystemCache(str(folder), threshold=0, default_timeout=LIFETIME)


def _trim(root: Path, capacity: int) -> None:
    """Delete the oldest entries that do not fit, and those that have expired."""
    found = []
    for path in root.rglob("*"):
        with suppress(OSError):
            if path.is_file():
                found.append((path.stat(), path))
    for status, path in sorted(found, key=lambda each: -each[0].st_mtime):
        capacity -= max(status.st_size, BLOCK)
        if capacity < 0 or status.st_mtime < time.time() - LIFETIME:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # if that was its last


class Store:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._failed: dict[str, float] = {}  # "read" or "written" -> when

    def get(self, key: str) -> bytes | None:
        stored = self._try("read", lambda: self._backend.get(key))
        if not isinstance(stored, bytes):
            return None
        checksum, content = stored[:32], stored[32:]
        return content if checksum == _checksum(key, content) else None

    def put(self, key: str, content: bytes) -> None:
        if not self._rests("read"):
            self._try("written", lambda: self._backend.set(key, _checksum(key, content) + content))

    def forget(self, digest: str) -> None:
        """Delete every result that came from the input with this digest."""
        self._try("cleared", lambda: self._backend.forget(digest))

    def _rests(self, what: str) -> bool:
        return what in self._failed and time.monotonic() - self._failed[what] < self._backend.rest

    def _try(self, what: str, action: Callable[[], Any]) -> Any:
        if self._rests(what):
            return None
        try:
            found = action()
        except Exception as error:
            if what not in self._failed:
                log.warning("The cache cannot be %s, so runs are repeated: %s", what, error)
            self._failed[what] = time.monotonic()
            return None
        self._failed.pop(what, None)
        return found


def _checksum(key: str, content: bytes) -> bytes:
    """The checksum covers the key too, so an intact entry under the wrong key is a miss."""
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.digest()
