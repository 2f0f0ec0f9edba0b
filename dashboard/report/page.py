"""What a report holds, and how it becomes a page."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from plotly.graph_objects import Figure

from ...engine.core.notices import Notice
from ...engine.core.run import Run
from ...engine.studies.reporting import MOST_FINDINGS
from ...engine.studies.trust import trusts_of
from ..moments import Slide
from ..packing import to_json
from ..place import Place
from ..views import get_view
from .carrying import Visit, carried
from .slides import heading_of, provenance
from .standalone import standalone


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    files: Mapping[str, str] = field(default_factory=dict)  # name -> CSV, offered beneath it


@dataclass(frozen=True)
class Report:
    """All of its text is escaped when it is rendered."""

    title: str
    subtitle: str = ""
    notes: str = ""
    notices: Sequence[Notice] = ()
    tiles: Mapping[str, str] = field(default_factory=dict)
    headlines: Sequence[Sequence[str]] = ()  # in their place for many runs: a header, then rows
    trust: Sequence[str] = ()  # how close a simulation comes to its log's record
    trust_table: Sequence[Sequence[str]] = ()  # a header, then a row a partition
    findings: Sequence[str] = ()  # the weightiest first, since only a few open the report
    configuration: Sequence[str] = ()  # the lines of Slurm's that a what-if corresponds to
    replays: Mapping[str, Run] = field(default_factory=dict)  # label -> run; two share a clock
    place: Place = field(default_factory=Place)  # where the replay opens
    slides: Sequence[Slide] = ()  # moments, which follow the replay in the same player
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    assumptions: Sequence[str] = ()
    scenarios: Sequence[str] = ()  # TOML, commands, or whatever else repeats the work


def render(report: Report) -> str:
    runs, moments = _replays(report)
    limits = [notice["text"] for run in runs for notice in run.pop("notices")]
    said = {*report.assumptions, *report.trust}
    assumed, commands = provenance(report.slides, 1 + bool(report.replays), said)
    data = to_json({"figures": list(report.figures.values()), "runs": runs, "moments": moments})
    return standalone(
        "template.html",
        data,
        title=report.title,
        report=report,
        opening=report.findings[:MOST_FINDINGS],
        further=report.findings[MOST_FINDINGS:],
        assumptions=list(dict.fromkeys([*report.assumptions, *assumed, *limits])),
        scenarios=[*report.scenarios, *commands],
        captions=[moment["caption"] for moment in moments],
    )


def framed(page: str, height: int = 900) -> str:
    """A report for a notebook cell, in a frame of its own."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts allow-downloads" '
        f'title="SchedScope report" style="width: 100%; height: {height}px; border: 0"></iframe>'
    )


def _replays(report: Report) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Each run once, and the moments that show them. The report's own replay is the first."""
    shown: list[tuple[Place, Sequence[Run], dict[str, Any]]] = [
        (slide.moment, slide.runs, heading_of(slide.runs, slide.labels, slide.trusts))
        for slide in report.slides
    ]
    if report.replays:
        replayed = list(report.replays.values())
        heading = heading_of(replayed, list(report.replays), trusts_of(replayed, None))
        shown.insert(0, (report.place, replayed, heading | {"caption": report.title}))
    distinct = {id(run): run for _, runs, _ in shown for run in runs}
    visits: dict[int, list[Visit]] = {key: [] for key in distinct}
    moments = []
    for place, runs, heading in shown:
        opening = get_view(runs[0].scenario.lab).opening_step(runs[0])
        for run, step in zip(runs, place.steps_in(runs, opening), strict=True):
            visits[id(run)].append(Visit(step, place.job))
        indexes = [list(distinct).index(id(run)) for run in runs]
        moments.append({**place.plain(), "lanes": indexes, **heading})
    return [carried(run, visits[key]) for key, run in distinct.items()], moments
