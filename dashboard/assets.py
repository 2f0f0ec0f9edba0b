"""Where the styles and scripts are installed, and addresses under which a browser may keep them."""

import json
from importlib import resources
from pathlib import Path

from flask import Response, request

ASSETS = resources.files(__name__.partition(".")[0] + ".assets")
PLOTLY = resources.files("plotly") / "package_data" / "plotly.min.js"


def _dated(address: str, file: object) -> str:
    """With the time of the file's last change, as Dash writes those of the style sheets."""
    return f"{address}?m={Path(str(file)).stat().st_mtime}"


def asset_address(name: str) -> str:
    return _dated(f"/assets/{name}", ASSETS / name)


def plotly_address() -> str:
    return _dated("/vendor/plotly.js", PLOTLY)


def player_modules() -> list[str]:
    player = Path(str(ASSETS / "player"))
    return sorted(path.relative_to(player).as_posix() for path in player.rglob("*.js"))


def import_map() -> str:
    modules = {f"schedscope/{name}": asset_address(f"player/{name}") for name in player_modules()}
    return json.dumps({"imports": modules})


def keep_if_dated(response: Response) -> Response:
    """Otherwise each page would ask about a hundred files again."""
    dated = request.path.startswith(("/assets/", "/vendor/")) and "m" in request.args
    if dated and response.status_code in (200, 304):
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
    return response
