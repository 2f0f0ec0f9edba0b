"""An exhibit as a file, whose suffix says of which kind."""

from pathlib import Path
from typing import NamedTuple

from ...engine.core.errors import InputError
from .exhibit import Exhibit
from .latex import latex_table

MIMETYPES = {".pdf": "application/pdf", ".svg": "image/svg+xml", ".tex": "application/x-tex"}


class Published(NamedTuple):
    content: bytes
    caption: str
    notices: list[str]


def suffix_of(path: Path) -> str:
    if path.suffix.lower() not in MIMETYPES:
        raise InputError(
            f"Cannot tell what to write to '{path.name}'. End its name in .pdf or .svg for a "
            "figure, or in .tex for a table."
        )
    return path.suffix.lower()


def publish(exhibit: Exhibit, suffix: str, wide: bool = False, caption: bool = True) -> Published:
    """A figure is one column wide unless it is `wide`. A table always has its caption."""
    if suffix == ".tex":
        return Published(*latex_table(exhibit, wide))
    from .drawing import draw  # Matplotlib is slow to import

    return Published(*draw(exhibit, suffix[1:], wide, caption))
