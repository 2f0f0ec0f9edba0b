"""`schedscope metrics`."""

from textwrap import fill
from typing import Annotated

import typer

from ..engine.labs import MODULES, get_lab
from .output import say

UNITS = {"duration": "seconds", "percent": "0 to 1"}  # as `--json` and CSV files give them


def metrics(
    lab: Annotated[
        str | None,
        typer.Argument(metavar="[LAB]", help=f"One of: {', '.join(MODULES)}. Default: all."),
    ] = None,
) -> None:
    """Define each metric, under the name that it has in --json, sweeps and goals."""
    for each in map(get_lab, [lab] if lab else MODULES):
        say(f"{each.title} lab\n")
        for name, metric in each.metrics.items():
            remarks = (
                metric.label,
                UNITS.get(metric.unit),
                metric.better and f"{metric.better} is better",
                metric.needs and f"needs --{metric.needs.replace('_', '-')}",
            )
            say(f"{name}: {'; '.join(filter(None, remarks))}")
            say(fill(metric.help, 80, initial_indent="    ", subsequent_indent="    "))
        say()
