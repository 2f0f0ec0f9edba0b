"""`schedscope site`."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import TextWrapper
from typing import Annotated

import typer

from ..engine.core.home import write_file
from ..engine.core.units import listing
from ..engine.sites import summary
from ..engine.sites.gather import COMMAND
from ..engine.sites.load import SITES, load_site
from ..engine.sites.model import Site
from ..engine.sites.stored import to_toml
from .files import check_outputs
from .flags import JsonFlag, flag
from .output import print_json, say, say_paragraph


def site(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SITE",
            help="A folder or zip of Slurm's files and outputs, a slurm.conf, a site TOML, or the "
            "sample busy-site.",
        ),
    ],
    out: Annotated[Path | None, flag("SITE.toml", "Write the site, to keep or to edit.")] = None,
    as_json: JsonFlag = False,
) -> None:
    found, ignored = load_site(source), SITES.files(source).ignored
    check_outputs(SITES.paths(source), out)
    if out:
        write_file(out, to_toml(found))
    if as_json:
        values = found.model_dump(mode="json")
        print_json({**values, "totals": summary.totals(found), "ignored_files": ignored})
        return
    describe(found, ignored)


def describe(found: Site, ignored: Sequence[str] = ()) -> None:
    sections = summary.summary(found) | summary.remarks(found)
    sections["Not read"] = [listing(ignored, 12)] if ignored else []
    item = TextWrapper(100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
    say(summary.headline(found))
    for heading, lines in sections.items():
        if lines:
            say_paragraph([heading, *map(item.fill, lines)])


# \b keeps the help from rewrapping the command.
site.__doc__ = f"""\
Show a cluster's nodes and rules as they are read, what was assumed, and what is not modelled.

To gather them into site.zip, paste this into bash on a login node:

\b
{COMMAND}
"""
