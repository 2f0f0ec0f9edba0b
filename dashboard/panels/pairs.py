"""For an observing plan: buffer size against cluster size, the cheapest pair, and its brief."""

from dash import ALL, Dash, Input, State, dcc, html

from ...engine.buffer.words import is_planned
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import capitalised
from ...engine.studies.telescope import advice
from ...engine.studies.telescope.briefing import brief_of
from ...engine.studies.telescope.pairs import LAYOUTS, Pair, Pairs
from ..components.cards import download_button, figure_card, plain_table, prose_card
from ..downloads import api_address
from ..figures.pairs import pair_figures
from ..place import Place
from ..services import link_to
from .base import Panel

_FILES = {"brief.html": "Brief", "brief.pptx": "PowerPoint", "pairs.csv": "Pairs (CSV)"}
_HINT = "Click a point to open it as a run. Prices are under More settings."


def _content(run: Run, progress: Progress) -> html.Div:
    pairs = Pairs(run, progress)
    brief = brief_of(pairs)

    def link(pair: Pair) -> str:
        return link_to(pairs.scenario(pair), Place(tab=PAIRS.name))

    def cell(pair: Pair) -> list[object]:
        cost = f", {advice.price(pairs, pairs.cost(pair))}" * pairs.priced
        opener = html.A(advice.show(pair.capacity), href=link(pair))
        return [opener, cost + " (cannot keep up)" * (not pair.keeps_up)]

    buttons = [
        download_button(label, api_address(run, f"pairs/{file}")) for file, label in _FILES.items()
    ]
    if pairs.cheapest:
        buttons.insert(0, html.A("Open this pair", href=link(pairs.cheapest), className="button"))
    figures = [
        figure_card(name, figure, {"pairs": name})
        for name, figure in pair_figures(pairs, link).items()
    ]
    sizes = range(1, pairs.tried[-1].islands + 1)
    rows = ([n, *(cell(pairs.at(n, layout)) for layout in LAYOUTS)] for n in sizes)
    table = plain_table(("Islands", *map(capitalised, LAYOUTS)), rows)
    address = api_address(run, "pairs/body.html")
    title = html.Summary("The whole brief", id="pairs-brief-title")
    return html.Div(
        [
            prose_card(brief.headline, brief.reasons, html.Div(buttons, className="row")),
            html.Div(figures, className="figures"),
            html.P(_HINT, className="hint"),
            html.Details([html.Summary("Every pair"), table], className="card fold"),
            html.Details([title, html.Div(id="pairs-brief")], className="card fold", key=address),
            dcc.Store(id="pairs-brief-address", data=address),
        ],
        className="panel",
    )


def _register(app: Dash) -> None:
    app.clientside_callback(
        "(all) => all.forEach((click) => click && location.assign(click.points[0].customdata))",
        Input({"pairs": ALL}, "clickData"),
        prevent_initial_call=True,
    )
    # The server has escaped all the text in a brief.
    app.clientside_callback(
        """async (clicks, address) => {
            const sheet = document.getElementById("pairs-brief");
            if (!clicks || sheet.firstElementChild) return;
            const reply = await fetch(address);
            sheet[reply.ok ? "innerHTML" : "textContent"] = await reply.text();
        }""",
        Input("pairs-brief-title", "n_clicks"),
        State("pairs-brief-address", "data"),
        prevent_initial_call=True,
    )


# It sizes many clusters, so it is left out of a run's report.
PAIRS = Panel(
    "pairs", "Buffer and cluster", content=_content, applies=is_planned, register=_register
)
