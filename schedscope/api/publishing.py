"""Figures and tables for papers, from Python."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.core.home import write_file
from .runs import FilePath

if TYPE_CHECKING:
    from ..dashboard.publishing.exhibit import Exhibit


def export(exhibit: "Exhibit", path: FilePath, wide: bool, caption: bool) -> str:
    from ..dashboard.publishing.files import publish, suffix_of

    made = publish(exhibit, suffix_of(Path(path)), wide, caption)
    write_file(Path(path), made.content)
    for notice in made.notices:
        warnings.warn(notice, stacklevel=3)
    return made.caption
