"""`schedscope serve`, which is also what runs when no command is named."""

from typing import Annotated

import typer

from ..api import server
from .flags import PluginFlag


def serve(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SOURCE]", help="A log, a sample's name or a .toml scenario."),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8050,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    lab: Annotated[str | None, typer.Option(help="The lab that reads SOURCE.")] = None,
    plugin: PluginFlag = None,
) -> None:
    """Open the dashboard."""
    server.serve(source, host=host, port=port, browser=browser, lab=lab)
