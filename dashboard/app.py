"""The application factory."""

from importlib import import_module
from typing import Any

import dash
from dash import Dash, html

from ..engine.core.scenario import Scenario
from ..engine.studies.sweep.local import Shared
from ..engine.workers.pool import Pool
from . import guards, pages, routes, visitors
from .assets import ASSETS, asset_address, import_map, keep_if_dated, plotly_address
from .cache import RunCache
from .components.navigation import masthead
from .lessons.shelf import Shelf
from .services import Services, while_connected
from .tasks import Tasks

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>
{%metas%}
<title>{%title%}</title>
{%css%}
</head>
<body>
{%app_entry%}
<footer>{%config%}{%scripts%}{%renderer%}</footer>
</body>
</html>
"""


class _App(Dash):
    def interpolate_index(self, *parts: Any, **named: Any) -> str:
        named["css"] = (
            f'<link rel="icon" href="{asset_address("logo.svg")}">\n'
            f'<script type="importmap">{import_map()}</script>\n'
            f'<script src="{asset_address("early/theme.js")}"></script>\n{named["css"]}'
        )
        named["app_entry"] = masthead() + named["app_entry"]
        named["scripts"] = f'<script src="{plotly_address()}"></script>\n{named["scripts"]}'
        return str(super().interpolate_index(*parts, **named))  # type: ignore[no-untyped-call]


def create_app(
    opening: Scenario | None = None,
    host: str = "127.0.0.1",
    pool: Pool | None = None,
    shelf: Shelf | None = None,
    token: str | None = None,
) -> Dash:
    """`opening` is what its lab's page shows when the address names no scenario.

    Without a `pool` of workers, runs are worked out in this process. Beyond loopback, whoever
    shows the `token` is the host.
    """
    app = _App(
        __name__,
        title="SchedScope",
        update_title="",
        index_string=INDEX,
        assets_folder=str(ASSETS),
        assets_path_ignore=["player", "early"],
        use_pages=True,
        pages_folder="",
        include_pages_meta=False,
        suppress_callback_exceptions=True,
        add_log_handler=False,
    )
    pool = pool or Pool(0)
    tasks, shelf = Tasks(app.server), shelf or Shelf()
    cache = RunCache(pool, while_connected)
    Services(pool, cache, Shared(pool), tasks, opening, shelf).attach(app.server)
    guards.install(app.server, host)
    app.server.after_request(keep_if_dated)
    if not guards.is_loopback(host):
        visitors.install(app.server, token or visitors.new_token())
    app.server.register_blueprint(routes.blueprint)
    for name in pages.MODULES:
        import_module(f".{name}", pages.__name__).register(app)
    dash.register_page("not_found_404", path="/not-found", layout=_not_found, name="")
    app.layout = html.Div(dash.page_container, className="app")
    return app


def _not_found(**_: object) -> html.Main:
    return html.Main(
        [html.H1("There is no such page"), html.A("Open the batch lab", href="/")],
        className="empty",
    )
