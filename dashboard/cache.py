"""Finished runs: the last few in memory, and more in Flask-Caching's files or in Redis."""

import logging
import os
import pickle
import threading
import zlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

from flask import Flask
from flask_caching import Cache

from ..engine.core.errors import InputError
from ..engine.core.home import data_folder
from ..engine.core.progress import Progress
from ..engine.core.run import Run
from ..engine.core.scenario import Scenario
from ..engine.fingerprint import run_key
from ..engine.labs import execute

RUNS_IN_MEMORY = 12
STEPS_IN_MEMORY = 4_000_000
BYTES_ON_DISK = 1_000_000_000
LIFETIME = 30 * 86400

log = logging.getLogger(__name__)


class RunCache:
    def __init__(self, server: Flask) -> None:
        self._folder: Path | None = None
        config: dict[str, object] = {"CACHE_DEFAULT_TIMEOUT": LIFETIME}
        if url := os.environ.get("SCHEDSCOPE_REDIS_URL"):
            config |= {"CACHE_TYPE": "RedisCache", "CACHE_REDIS_URL": url}
            config |= {"CACHE_KEY_PREFIX": "schedscope:"}
        else:
            self._folder = data_folder("cache")
            # The library would bound the number of files; `_trim` bounds their size instead.
            config |= {"CACHE_TYPE": "FileSystemCache", "CACHE_DIR": str(self._folder)}
            config |= {"CACHE_THRESHOLD": 0}
        try:
            self._stored = Cache(server, config=config, with_jinja2_ext=False)
        except (RuntimeError, ImportError, ValueError) as error:
            raise InputError(
                f"Cannot use SCHEDSCOPE_REDIS_URL: {error}. It needs a redis:// address and the "
                "redis extra: pip install '.[redis]'."
            ) from None
        self._recent: OrderedDict[str, Run] = OrderedDict()
        self._lock = threading.Lock()

    def run(self, scenario: Scenario, progress: Progress | None = None) -> Run:
        """The run of a scenario, simulated now unless stored. It is shared: never change it."""
        key = run_key(scenario)
        with self._lock:
            run = self._recent.get(key)
        run = run or self._read(key, scenario)
        if run is None:
            run = execute(scenario, progress)
            key = run_key(run.scenario)  # a stopped search is another scenario
            self._write(key, run)
        with self._lock:
            self._recent[key] = run
            self._recent.move_to_end(key)
            while len(self._recent) > 1 and (
                len(self._recent) > RUNS_IN_MEMORY
                or sum(len(kept.events) for kept in self._recent.values()) > STEPS_IN_MEMORY
            ):
                self._recent.popitem(last=False)
        return run

    def clear(self) -> None:
        with self._lock:
            self._recent.clear()
        try:
            self._stored.clear()
        except Exception as error:
            log.warning("The cache could not be cleared: %s", error)

    def _read(self, key: str, scenario: Scenario) -> Run | None:
        try:
            checksum, content = self._stored.get(key)
            if zlib.crc32(content) == checksum:
                return Run.from_plain(pickle.loads(content), type(scenario))
        except Exception:  # absent, damaged or unreachable: all are a miss
            log.debug("Cache miss for %s", key, exc_info=True)
        return None

    def _write(self, key: str, run: Run) -> None:
        content = pickle.dumps(run.to_plain())
        try:
            if self._folder:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._stored.set(key, (zlib.crc32(content), content))
        except Exception as error:  # the result is still good
            log.warning("A run could not be cached: %s", error)
        if self._folder:
            _trim(self._folder)


def _trim(folder: Path) -> None:
    """Delete the oldest entries beyond the size limit."""
    with suppress(OSError):
        files = sorted(
            ((path.stat(), path) for path in folder.iterdir()), key=lambda f: -f[0].st_mtime
        )
        total = 0
        for status, path in files:
            total += status.st_size
            if total > BYTES_ON_DISK:
                path.unlink()
