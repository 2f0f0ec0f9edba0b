"""Starting the dashboard from Python."""

import os
from typing import Any

from ..engine.sharing import open_scenario


def serve(
    source: str | os.PathLike[str] | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8050,
    browser: bool = True,
    lab: str | None = None,
    **options: Any,
) -> None:
    """Serve the dashboard until interrupted, with any plug-ins registered so far.

    It opens on `source` with `options`, which are those of `simulate`.
    """
    from ..dashboard.server import run_server

    opening = None if source is None else open_scenario(os.fspath(source), lab, options)
    run_server(opening, host, port, browser)
