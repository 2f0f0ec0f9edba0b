"""One HTML file that holds its own styles, scripts and data."""

import base64
import gzip
from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from ..assets import ASSETS
from ..figures.theme import title_of

_HERE = resources.files(__package__)


def standalone(template: str, data: str, **values: Any) -> str:
    """A template of this folder, with the styles, the player and some JSON `data` inside it."""
    sheets = [path for path in ASSETS.iterdir() if path.name.endswith(".css")]
    sheets = [*sorted(sheets, key=lambda path: path.name), _HERE / "report.css"]
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (_HERE / name).read_text("utf-8")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["address"] = lambda text, kind: _address(kind, text.encode())
    environment.filters["title_of"] = title_of
    return environment.get_template(template).render(
        **values,
        data=_packed(data),
        theme=(ASSETS / "early" / "theme.js").read_text("utf-8"),
        styles="\n".join(sheet.read_text("utf-8") for sheet in sheets),
        plotly=_plotly(),
        imports={"imports": dict(_modules(ASSETS / "player", "schedscope/"))},
    )


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


@cache
def _plotly() -> str:
    """Packed, since it is most of a report's size."""
    return _packed(get_plotlyjs())


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"


def _modules(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    """The player's modules as data addresses, so that a page opened from disk can import them."""
    for path in folder.iterdir():
        if path.is_dir() and path.name != "dash":
            yield from _modules(path, f"{prefix}{path.name}/")
        elif path.name.endswith(".js"):
            yield prefix + path.name, _address("text/javascript", path.read_bytes())
