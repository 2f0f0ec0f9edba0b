"""HiGHS sometimes prints a debugging line from C, which would spoil `--json`."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_lock = threading.Lock()
_originals: list[int] = []  # one for each solve under way; the first is the real standard output


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Threads may overlap: the last to leave puts standard output back."""
    with _lock:
        try:
            _originals.append(os.dup(1))
        except OSError:
            _originals.append(-1)  # a windowed program has none
        with suppress(OSError):
            os.dup2(2, 1)
    try:
        yield
    finally:
        with _lock, suppress(OSError):
            kept = _originals.pop()
            if not _originals:
                os.dup2(kept, 1)
            os.close(kept)
