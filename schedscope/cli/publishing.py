"""The flags that write a figure or a table for a paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..engine.core.errors import InputError
from ..engine.core.home import write_file
from .flags import flag
from .output import tell, warn

if TYPE_CHECKING:
    from ..dashboard.publishing.exhibit import Exhibit

Exports = Annotated[
    list[Path] | None,
    flag("OUT.pdf|svg|tex", "Write a figure or a LaTeX table for a paper. May be repeated."),
]
Wide = Annotated[bool, typer.Option("--wide", help="Make --export two columns wide.")]
NoCaption = Annotated[
    bool, typer.Option("--no-caption", help="Print --export's caption instead of drawing it.")
]


def checked_exports(paths: Sequence[Path] | None, shaped: bool) -> Sequence[Path]:
    """Call it before the work. `shaped` says that a flag was given which only they use."""
    if not paths:
        if shaped:
            raise InputError("A flag for a figure was given, but no figure. Add --export OUT.pdf.")
        return ()
    from ..dashboard.publishing.files import suffix_of

    for path in paths:
        suffix_of(path)
    return paths


def write_exports(exhibit: "Exhibit", paths: Sequence[Path], wide: bool, no_caption: bool) -> None:
    from ..dashboard.publishing.files import publish, suffix_of

    for path in paths:
        made = publish(exhibit, suffix_of(path), wide, not no_caption)
        write_file(path, made.content)
        tell(f"{path.name}: {notice}" for notice in made.notices)
        if no_caption and suffix_of(path) != ".tex":
            warn(f"Caption of {path.name}: {made.caption}")
