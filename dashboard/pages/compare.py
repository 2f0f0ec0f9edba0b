"""Two runs on one clock, and up to six in the table and the figures."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import parse_qs

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from flask import Response, abort, request

from ...engine import sharing
from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.run import Run, common_dates
from ...engine.core.units import Dates, clock
from ...engine.studies import compare
from ...engine.studies.compare import letter
from ...engine.studies.configuration import configurations
from ...engine.studies.divergence import first_difference
from ...engine.studies.networks import beside_runs, network_caveats
from ...engine.studies.reporting import inapplicable, notices
from ...engine.studies.trust import basis_of, check_rows, in_words, table_of
from ...engine.traces.recorded import is_record
from ...engine.traces.trust.verdict import Trust
from ..comparing import Comparing, link_to_runs
from ..components.cards import download_button, figure_grid, finding_list, metric_name, plain_table
from ..components.form_values import FORM, read_form
from ..components.headline import headline
from ..components.navigation import add_page
from ..components.notices import notice_list
from ..components.partitions import by_partition
from ..components.screen import first_screen, with_sidebar
from ..components.sites import configuration_card
from ..components.task import long_callback
from ..components.trust import trust_card, trust_line
from ..downloads import download, download_csv, report_words
from ..figures.comparison import comparison_figures
from ..place import Place, settings_in
from ..publishing.comparisons import comparison_exhibit
from ..publishing.downloads import PAPER_FILES, paper_file, paper_links
from ..report.comparisons import comparison_report, comparison_tables
from ..routes import with_slides
from ..services import link_to, services, ticket_of, trusts_at_hand, while_connected
from ..views import get_view
from ..workbench import form, share

WITH_RECORD = "Compare with the record"
BELOW = "Below: the table, the curves, and who gains and loses."


def _example() -> Comparing:
    tour = sharing.from_query("batch", {})
    return Comparing((tour.replace(policy="fcfs"), tour))


def _about(comparing: Comparing, dates: Dates | None = None) -> str:
    name = letter(comparing.other)
    if comparing.branch is None:
        return f"These controls change {name}. A is the baseline."
    return f"{name} follows A until {clock(comparing.branch, dates)}, then these controls."


def layout(**query: Any) -> html.Div:
    try:
        comparing, problem = Comparing.parse(query) if settings_in({}, query) else _example(), ""
    except InputError as error:
        comparing = _example()
        problem = f"This link cannot be opened, so an example is shown instead. {error}"
    editing = comparing.editing
    only = None if comparing.branch is None else get_view(editing.lab).branchable

    jump = html.Button(
        "First difference",
        id="first-difference",
        title="Go to the first decision in which the runs differ",
        disabled=True,  # until the player has the runs
    )
    recorded = html.A(
        WITH_RECORD,
        id="add-recorded",
        className="button",
        title="Put the schedule that the log records beside this one, as the baseline",
        hidden=True,
    )
    networks = html.A(
        "All networks",
        id="all-networks",
        className="button",
        title="Run this log on every network, each of about this size, in place of these runs",
        hidden=True,
    )
    screen = first_screen(
        "Compare",
        "compare",
        [networks, recorded, jump],
        problem,
        html.P(BELOW, id="below", className="hint below"),
    )
    sidebar = [
        html.P(_about(comparing), id="editing", className="sidebar-note"),
        form.form(editing, only),
        share.share_dialog(html.Div(id="compare-files"), share.report_form()),
    ]
    main = html.Main([screen, html.Div(id="comparison", className="page")])
    stores = dcc.Store(id="comparing", data=comparing.query), dcc.Store(id="compared")
    return with_sidebar(sidebar, main, *stores, share.linked_place(query))


def _runs(comparing: Comparing, progress: Progress) -> list[Run]:
    return [services().cache.run(scenario, progress) for scenario in comparing.scenarios]


def _compare(
    progress: Progress, values: list[Any], ids: list[dict[str, str]], lab: str, query: str
) -> list[Any]:
    comparing = Comparing.parse(parse_qs(query)).edited(read_form(values, ids, lab))
    runs, other = _runs(comparing, progress), comparing.other
    comparing = replace(comparing, scenarios=tuple(run.scenario for run in runs))
    pair, labels = (runs[0], runs[other]), compare.labels(runs)
    progress.report(1, "Comparing")
    divergence = first_difference(*pair)
    trusts, letters = trusts_at_hand(runs, progress), [*map(letter, range(len(runs)))]
    basis = basis_of(trusts[0], trusts[other])
    caveats = network_caveats(runs, letters)
    findings = finding_list(caveats + compare.findings(*pair, ("A", letter(other)), basis))
    results = [
        html.Div([html.H2("Findings"), findings], id="findings", className="card prose"),
        *configuration_card(configurations(list(comparing.scenarios), letters)),
        *trust_card(in_words(trusts, letters), table_of(trusts)),
        html.Div(_table(comparing, runs, trusts), id="compare-table", className="card"),
        figure_grid(comparison_figures(runs, other, basis)),
    ]
    for_player = {
        "query": comparing.query,
        "lanes": [{**ticket_of(runs[i]), "label": labels[i]} for i in (0, other)],
        "difference": divergence and divergence.steps,
    }

    def address(name: str) -> str:
        return f"/api/comparison/{name}?{comparing.query}"

    tables = [download_button(name, address(name)) for name in comparison_tables(runs, other)]
    files = [html.H3("Tables"), html.Div(tables, className="row"), *paper_links(address)]
    can_add, on_networks = _lacks_record(runs, other), _on_networks(runs, other)
    return [
        for_player,
        headline(runs[other], runs[0].metrics, "in A", trusts[other]),
        [
            *trust_line(runs[other], trusts[other], letter(other)),
            *notice_list(notices(pair, ("A", letter(other)))),
        ],
        comparing.with_recorded().link if can_add else "/compare",
        not can_add,
        "Put the record in A's place"
        if len({*comparing.scenarios}) == compare.MOST_RUNS
        else WITH_RECORD,
        results,
        files,
        address("report.html"),
        by_partition(*pair, basis, f"Mean wait in {letter(other)}:", "in A") or BELOW,
        _about(comparing, common_dates(pair)),
        on_networks or "/compare",
        not on_networks,
    ]


def _on_networks(runs: Sequence[Run], other: int) -> str:
    """The link to the form's run on every network, unless it has none or they are on show."""
    with suppress(InputError):
        if (scenarios := beside_runs(runs, other)) != [run.scenario for run in runs]:
            return link_to_runs(*scenarios)
    return ""


def _lacks_record(runs: Sequence[Run], other: int) -> bool:
    """Whether the log has a recorded schedule that is not among the runs."""
    starts = runs[other].jobs.get("recorded_start")
    shown = any(map(is_record, runs))
    return starts is not None and bool(starts.notna().any()) and not shown


def _table(comparing: Comparing, runs: Sequence[Run], trusts: Sequence[Trust | None]) -> html.Table:
    def link(words: str, to: Comparing) -> html.A:
        return html.A(words, href=to.link)

    def heading(index: int, label: str) -> list[Any]:
        links = [html.A("Open", href=link_to(runs[index].scenario))]
        if index and index != comparing.other:
            links.append(link("Replay", replace(comparing, other=index)))
        if index:
            links.append(link("Make baseline", comparing.based_on(index)))
        if index and len(runs) > 2:
            links.append(link("Remove", comparing.without(index)))
        return [html.Div(label, className="run-name"), html.Div(links, className="links")]

    corner = link("Add a run", comparing.with_copy()) if len(runs) < compare.MOST_RUNS else ""
    rows: list[list[Any]] = [
        [
            metric_name(metric),
            *(
                [html.Span(change, className=f"change {verdict}"), value]
                for value, change, verdict in cells
            ),
        ]
        for metric, cells in compare.metric_rows(runs, inapplicable(*runs))
    ]
    rows += check_rows(runs, trusts)
    return plain_table(
        [corner, *(heading(*each) for each in enumerate(compare.labels(runs)))], rows
    )


def _file(name: str) -> Response:
    comparing = Comparing.parse(request.args.to_dict(flat=False))
    runs = _runs(comparing, while_connected())
    if name == "report.html":
        runs, slides = with_slides(runs)
        place, _ = Place.from_link(request.form)
        obtain = partial(services().cache.run, progress=while_connected())
        page = comparison_report(runs, *report_words(), comparing.other, slides, place, obtain)
        return download(page, name, "text/html")
    if name in PAPER_FILES:
        return paper_file(comparison_exhibit(runs), name)
    tables = comparison_tables(runs, comparing.other)
    return download_csv(tables[name], name) if name in tables else abort(404)


def register(app: Dash) -> None:
    add_page("compare", layout)
    app.server.add_url_rule("/api/comparison/<name>", "compare", _file, methods=["GET", "POST"])
    outputs = [
        Output("compared", "data"),
        Output("headline", "children", allow_duplicate=True),
        Output("warnings", "children", allow_duplicate=True),
        Output("add-recorded", "href"),
        Output("add-recorded", "hidden"),
        Output("add-recorded", "children"),
        Output("comparison", "children"),
        Output("compare-files", "children"),
        Output("report-form", "action", allow_duplicate=True),
        Output("below", "children"),
        Output("editing", "children"),
        Output("all-networks", "href"),
        Output("all-networks", "hidden"),
    ]
    long_callback(app, "compare", outputs, [*FORM, State("comparing", "data")], _compare)
    app.clientside_callback(
        ClientsideFunction("schedscope", "showComparison"),
        Input("compared", "data"),
        share.LINKED,
        prevent_initial_call=True,
    )
