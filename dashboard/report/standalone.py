"""One HTML file that holds its own styles, scripts and data."""

import base64
import gzip
import re
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from ..assets import ASSETS, player_modules
from ..figures.theme import title_of

_HERE = resources.files(__package__)
_IMPORT = re.compile(r'(?:from|import) "schedscope/(.+?)"')


def standalone(template: str, data: str, **values: Any) -> str:
    """A template of this folder, with the styles, the player and some JSON `data` inside it."""
    sheets = sorted(path.name for path in ASSETS.iterdir() if path.name.endswith(".css"))
    frame = framing(sheets)
    frame["styles"] += own_styles("report.css")
    return TEMPLATES.get_template(template).render(
        **values, **frame, data=packed(data), plotly=_plotly()
    )


def own_styles(name: str) -> str:
    """A sheet of this folder, which no page of the dashboard loads."""
    return (_HERE / name).read_text("utf-8")


def framing(sheets: Iterable[str], script: str | None = None) -> dict[str, Any]:
    """What template.html needs, with the whole player or only what one `script` of it imports."""
    offline = (name for name in player_modules() if not name.startswith("dash/"))
    modules = {name: (ASSETS / "player" / name).read_text("utf-8") for name in offline}
    needed = [script] if script else list(modules)
    for name in needed:
        needed += sorted(set(_IMPORT.findall(modules[name])).difference(needed))
    imports = {f"schedscope/{name}": _address(modules[name], "text/javascript") for name in needed}
    return {
        "theme": (ASSETS / "early" / "theme.js").read_text("utf-8"),
        "styles": "\n".join((ASSETS / name).read_text("utf-8") for name in sheets),
        "imports": {"imports": imports},
    }


def packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


@cache
def _plotly() -> str:
    """Packed, since it is most of a report's size."""
    return packed(get_plotlyjs())


def _address(text: str, kind: str) -> str:
    """A page that is opened from disk can import or offer no other kind."""
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"


TEMPLATES = jinja2.Environment(
    loader=jinja2.FunctionLoader(lambda name: (_HERE / name).read_text("utf-8")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(address=_address, title_of=title_of)
