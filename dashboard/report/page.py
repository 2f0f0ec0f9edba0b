"""A report is one HTML file that holds its own styles, scripts and data."""

import base64
import gzip
import html
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import jinja2
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from ...engine.core.run import Run
from ..assets import ASSETS
from ..moments import Slide
from ..packing import to_json
from ..replay import pack_replay, window_starts
from ..views import get_view
from .slides import provenance, tiles_of

MOST_WINDOWS = 5  # of a long run's replay, to keep the file small enough to send

_HERE = resources.files(__package__)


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
    warnings: Sequence[str] = ()
    tiles: Mapping[str, str] = field(default_factory=dict)
    findings: Sequence[str] = ()
    replays: Mapping[str, Run] = field(default_factory=dict)  # label -> run; two share a clock
    place: Mapping[str, float] | None = None  # the `step` or `time` at which the replay opens
    selection: str | None = None  # the id of the job that is selected then
    slides: Sequence[Slide] = ()  # moments, which follow the replay in the same player
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    assumptions: Sequence[str] = ()
    scenarios: Sequence[str] = ()  # TOML, commands, or whatever else repeats the work


def render(report: Report) -> str:
    runs, moments = _replays(report)
    limits = [notice for run in runs for notice in run.pop("notices") if notice]
    assumed, commands = provenance(report.slides, first=1 + bool(report.replays))
    data = to_json({"figures": list(report.figures.values()), "runs": runs, "moments": moments})
    return standalone(
        "template.html",
        data,
        title=report.title,
        report=report,
        assumptions=list(dict.fromkeys([*report.assumptions, *assumed, *limits])),
        scenarios=[*report.scenarios, *commands],
        captions=[moment["caption"] for moment in moments],
    )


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
    return environment.get_template(template).render(
        **values,
        data=base64.b64encode(gzip.compress(data.encode(), 5, mtime=0)).decode(),
        theme=(ASSETS / "early" / "theme.js").read_text("utf-8"),
        styles="\n".join(sheet.read_text("utf-8") for sheet in sheets),
        plotly=get_plotlyjs(),
        imports={"imports": dict(_modules(ASSETS / "player", "schedscope/"))},
    )


def framed(page: str, height: int = 900) -> str:
    """A report for a notebook cell, in a frame of its own."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts allow-downloads" '
        f'title="SchedScope report" style="width: 100%; height: {height}px; border: 0"></iframe>'
    )


def _replays(report: Report) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Each run once, and the moments that show them. The report's own replay is the first."""
    shown = [(slide.moment.plain(), slide.labels, slide.runs) for slide in report.slides]
    if report.replays:
        own = {"caption": report.title, "job": report.selection, **(report.place or {})}
        shown.insert(0, (own, list(report.replays), list(report.replays.values())))
    distinct = {id(run): run for *_, runs in shown for run in runs}
    places: dict[int, list[Mapping[str, Any]]] = {key: [] for key in distinct}
    moments = []
    for moment, labels, runs in shown:
        for run in runs:
            places[id(run)].append(moment)
        indexes = [list(distinct).index(id(run)) for run in runs]
        moments.append({**moment, "lanes": indexes, "labels": labels, "tiles": tiles_of(runs)})
    return [carried(run, places[key]) for key, run in distinct.items()], moments


def carried(run: Run, places: Sequence[Mapping[str, Any]] = ()) -> dict[str, Any]:
    """The windows that hold `places`, and as many of the first as there is room for."""
    view, starts = get_view(run.scenario.lab), window_starts(run).tolist()
    steps = [
        run.step_at(place["time"]) if "time" in place else place.get("step", view.opening_step(run))
        for place in places
    ]
    chosen = {starts[max(0, bisect_right(starts, step) - 1)] for step in steps}
    others = [start for start in starts if start not in chosen]
    chosen.update(others[: max(0, MOST_WINDOWS - len(chosen))])
    why = view.why_offline(run)
    notices = [why.pop("notice", "")]
    if len(chosen) < len(starts):
        notices.append(
            f"This file replays {len(chosen)} of the run's {len(starts)} parts: the first, and "
            "those it opens at. Its figures cover the whole run."
        )
    windows = [pack_replay(run, step, overview=step == min(chosen)) for step in sorted(chosen)]
    return {"windows": windows, "why": why, "notices": notices}


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"


def _modules(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    """The player's modules as data addresses, so that a page opened from disk can import them."""
    for path in folder.iterdir():
        if path.is_dir() and path.name != "dash":
            yield from _modules(path, f"{prefix}{path.name}/")
        elif path.name.endswith(".js"):
            yield prefix + path.name, _address("text/javascript", path.read_bytes())
