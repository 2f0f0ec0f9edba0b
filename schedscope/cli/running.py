"""What the commands that make many runs have in common."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..engine.core.progress import Progress
from ..engine.core.units import plural
from ..engine.studies.sweep.runner import Runner
from .flags import flag, quantity
from .output import progress_bar, warn

INTERRUPTED = 130

Workers = Annotated[int | None, quantity("count", "Local processes. Default: one a core.")]
Scheduler = Annotated[str | None, flag("ADDRESS", "Run on this Dask scheduler's workers.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Repeat the runs that were finished before.")]
Out = Annotated[Path | None, flag("RESULTS.csv", "Write a row for each run.")]


@contextmanager
def resumable(runner: Runner, done: Callable[[], str]) -> Iterator[Progress]:
    """When it is interrupted, it says how much is `done`, and exits."""
    if threading.current_thread() is threading.main_thread():
        # A batch system ends a job with SIGTERM, which should leave no worker behind either.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with runner, progress_bar() as progress:
            yield progress
    except KeyboardInterrupt:
        warn(f"Stopped after {done()}. Repeat the command to resume.")
        raise typer.Exit(INTERRUPTED) from None
    if runner.reused:
        warn(f"Reused {plural(runner.reused, 'finished run')}; --fresh runs them again.")
