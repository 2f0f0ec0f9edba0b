"""`schedscope serve`, which is also what runs when no command is named."""

from pathlib import Path
from typing import Annotated

import typer

from ..api import server
from ..engine.core.errors import InputError
from ..engine.traces.store import is_question
from .flags import PluginFlag, flag


def serve(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SOURCE]", help="A log, a sample's name or a .toml scenario."),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8050,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    lab: Annotated[str | None, typer.Option(help="The lab that reads SOURCE.")] = None,
    lesson: Annotated[
        list[Path] | None,
        flag("FILE.toml", "A lesson for the Learn page. May be repeated."),
    ] = None,
    run_limit: Annotated[
        str | None, flag("TIME", "End any run that takes longer, such as 90s or 5min.")
    ] = None,
    plugin: PluginFlag = None,
) -> None:
    """Open the dashboard."""
    try:
        server.serve(
            source,
            host=host,
            port=port,
            browser=browser,
            lab=lab,
            lessons=lesson or (),
            run_limit=run_limit,
        )
    except InputError as error:
        if not is_question(error):
            raise
        # This command has no reading options to answer with.
        raise InputError(
            f"{error}\nTo choose, start SchedScope with no file and drop this one on the page."
        ) from None
