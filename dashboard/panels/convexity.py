"""The run in boxes and scattered, side by side: shared links against waits."""

from dash import dcc, html
from plotly.graph_objects import Figure

from ...engine.batch.lab import LAB
from ...engine.batch.results.traffic.convexity import Contrast, contrast, contrast_in_words
from ...engine.batch.results.traffic.sharing import TRAFFIC_METRICS
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.studies.reporting import nothing_ran, spelled, undone, worth_showing
from ..components.cards import (
    figure_card,
    figure_grid,
    metric_name,
    sentences,
    table_card,
)
from ..figures.convexity import NAMES, convexity_figures
from ..services import link_to
from .base import Panel
from .related import related_run

COMPARED = ("mean_wait", "p95_wait", "utilization", "fragmentation_loss", *TRAFFIC_METRICS)
METHOD = (
    "The same jobs are scheduled twice. Each node of a job then talks to every other, and to the "
    "job's I/O nodes, along the first axis, then the second, and so on."
)
NO_SLOWING = (
    "Sharing slows no job here. Set a communication share under More settings, and the tab "
    "Break-even says from what share boxes pay."
)


def _contrast(run: Run, progress: Progress) -> Contrast:
    return contrast(run, lambda scenario: related_run(run, scenario, progress))


def _rows(pair: Contrast) -> dict[str, list[str]]:
    names = [name for name in COMPARED if "io_count" in pair.boxes.jobs or "_io_" not in name]
    shown = worth_showing(LAB.name, *(run.metrics for run in pair))
    names += [name for name, metric in shown.items() if metric.setback]
    return {name: [spelled(run, name) for run in pair] for name in names}


def _words(pair: Contrast) -> list[str]:
    sides = {"in boxes": pair.boxes.metrics, "scattered": pair.scattered.metrics}
    if idle := [name for name, metrics in sides.items() if nothing_ran(metrics)]:
        return [f"No job ran {' or '.join(idle)}, so there is nothing to compare."]
    behind, ahead = sorted(sides, key=lambda name: -sides[name]["mean_wait"])
    price = undone(sides[ahead], sides[behind])
    caveat = [f"The waits are not like for like: {ahead}, the run {price}."] if price else []
    return [*contrast_in_words(pair), *caveat]


def _is_measured(run: Run) -> bool:
    """Only a run that asks for its traffic makes a report wait for a second simulation."""
    return "shared_links" in run.series


def reported(run: Run) -> tuple[list[str], list[list[list[str]]]]:
    if not _is_measured(run):
        return [], []
    pair = _contrast(run, Progress())
    rows = [[LAB.metrics[name].label, *values] for name, values in _rows(pair).items()]
    return _words(pair), [[["Placement", *NAMES], *rows]]


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    return convexity_figures(_contrast(run, progress)) if _is_measured(run) else {}


def _content(run: Run, progress: Progress) -> html.Div:
    pair = _contrast(run, progress)
    rows = [(metric_name(LAB.metrics[name]), *values) for name, values in _rows(pair).items()]
    links = [
        dcc.Link(f"Replay {words}", link_to(each.scenario), refresh=True, className="button")
        for each, words in zip(pair, ("in boxes", "scattered"), strict=True)
    ]
    slows = "slowed" in run.jobs
    words = [
        html.H2("What convexity buys, and what it costs"),
        sentences([*_words(pair), METHOD, *[NO_SLOWING] * (not slows)]),
        html.Div(links, className="row"),
    ]
    table = table_card(("Placement", *NAMES), rows, id="convexity")
    (name, over_time), *by_size = convexity_figures(pair).items()
    return html.Div(
        [
            html.Div([html.Div(words, className="card prose"), table], className="columns"),
            figure_grid(dict(by_size)),
            figure_card(name, over_time),
        ],
        className="panel",
    )


CONVEXITY = Panel(
    "convexity",
    "Boxes or scattered",
    _figures,
    content=_content,
    applies=lambda run: run.facts["topology"] in ("mesh", "torus") and run.metrics["jobs"] > 0,
    places_figures=True,
)
