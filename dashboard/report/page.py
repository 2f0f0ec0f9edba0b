"""A report is one HTML file that holds its own styles, scripts and data."""

import base64
import gzip
import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import jinja2
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from ...engine.core.run import Run
from ..replay import pack_replay, to_json, window_starts
from ..views import get_view

MOST_WINDOWS = 5  # of a long run's replay, to keep the file small enough to send

_ASSETS = resources.files(__name__.partition(".")[0] + ".assets")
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
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    assumptions: Sequence[str] = ()
    scenarios: Sequence[str] = ()  # TOML, commands, or whatever else repeats the work


def render(report: Report) -> str:
    runs = [_carried(label, run) for label, run in report.replays.items()]
    limits = [notice for run in runs for notice in run.pop("notices") if notice]
    figures = list(report.figures.values())
    data = to_json(
        {"figures": figures, "runs": runs, "place": report.place, "selection": report.selection}
    )
    sheets = [path for path in _ASSETS.iterdir() if path.name.endswith(".css")]
    sheets = [*sorted(sheets, key=lambda path: path.name), _HERE / "report.css"]

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["csv_address"] = lambda text: _address("text/csv", text.encode())
    return environment.from_string((_HERE / "template.html").read_text("utf-8")).render(
        report=report,
        assumptions=list(dict.fromkeys([*report.assumptions, *limits])),
        data=base64.b64encode(gzip.compress(data.encode(), 5, mtime=0)).decode(),
        theme=(_ASSETS / "early" / "theme.js").read_text("utf-8"),
        styles="\n".join(sheet.read_text("utf-8") for sheet in sheets),
        plotly=get_plotlyjs(),
        imports={"imports": dict(_modules(_ASSETS / "player", "schedscope/"))},
    )


def framed(page: str, height: int = 900) -> str:
    """A report for a notebook cell, in a frame of its own."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts allow-downloads" '
        f'title="SchedScope report" style="width: 100%; height: {height}px; border: 0"></iframe>'
    )


def _carried(label: str, run: Run) -> dict[str, Any]:
    starts = window_starts(run).tolist()
    why = get_view(run.scenario.lab).why_offline(run)
    notices = [why.pop("notice", "")]
    if len(starts) > MOST_WINDOWS:
        notices.append(
            f"This file replays the first {starts[MOST_WINDOWS]:,} of the run's "
            f"{len(run.events):,} steps. Its figures cover the whole run."
        )
    windows = [pack_replay(run, step) for step in starts[:MOST_WINDOWS]]
    return {"label": label, "windows": windows, "why": why, "notices": notices}


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"


def _modules(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    """The player's modules as data addresses, so that a page opened from disk can import them."""
    for path in folder.iterdir():
        if path.is_dir() and path.name != "dash":
            yield from _modules(path, f"{prefix}{path.name}/")
        elif path.name.endswith(".js"):
            yield prefix + path.name, _address("text/javascript", path.read_bytes())
