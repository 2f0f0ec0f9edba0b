"""Starting the dashboard from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..engine.core.quantities import Range, read
from ..engine.sharing import open_scenario
from .frames import Input, source_of


def serve(
    source: Input | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8050,
    browser: bool = True,
    lab: str | None = None,
    lessons: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    run_limit: float | str | None = None,
    **options: Any,
) -> None:
    """Serve the dashboard until interrupted, with any plug-ins registered so far.

    It opens on `source` with `options`, which are those of `simulate`. `lessons` are files
    for the Learn page, which are checked first. A run that lasts longer than `run_limit`, in
    seconds or as "5min", is ended.
    """
    from ..dashboard.lessons.shelf import Shelf
    from ..dashboard.server import run_server

    seconds = None
    if run_limit is not None:
        seconds = read(str(run_limit), "duration", "The limit", Range(0, above=True), "run_limit")
    opening = None if source is None else open_scenario(source_of(source), lab, options)
    files = [lessons] if isinstance(lessons, str | os.PathLike) else lessons
    shelf = Shelf([Path(each) for each in files])
    shelf.check()
    run_server(opening, host, port, browser, shelf, seconds)
