"""The tabs under the feedback lab's replay."""

import math

from dash import html
from plotly.graph_objects import Figure

from ...engine.core.errors import InputError
from ...engine.core.notices import Notice
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import count, duration, show
from ...engine.feedback import scenario
from ...engine.feedback.metrics import IDLE_CAUSES, METRICS
from ..components.cards import table_card
from ..components.notices import notice_list
from ..figures import feedback as figures
from .base import Panel
from .related import related_run

MOST_COMPARED = 20_000  # tasks: the other modes are two more runs
_COMPARED = ("makespan", "efficiency", "idle_time", "resequencing_delay", "messages", "reassigned")


def _processor_table(run: Run, progress: Progress) -> html.Div:
    rows = [
        (
            each["name"],
            duration(each["pace"]),
            duration(each["latency"]),
            count(each["tasks"]),
            count(each["batches"]),
            duration(sum(each[cause] for cause in IDLE_CAUSES)),
        )
        for each in run.tables["processors"].to_dict("records")
    ]
    header = ("Processor", "Time for size 1", "Latency", "Tasks", "Batches", "Idle")
    return table_card(header, rows)


def _adapting(run: Run, progress: Progress) -> dict[str, Figure]:
    return {"measured-times": figures.belief_figure(run), "batches": figures.batch_figure(run)}


def _by_mode(run: Run, progress: Progress) -> dict[str, dict[str, float]]:
    found = {}
    for mode in scenario.MODES:
        other = run.scenario.replace(mode=mode)
        try:
            found[mode] = related_run(run, other, progress).metrics
        except InputError:  # a slower mode can pass the limit on keep-alives
            found[mode] = dict.fromkeys(METRICS, float("nan"))
    return found


def _mode_table(run: Run, progress: Progress) -> html.Div:
    modes = _by_mode(run, progress)
    rows = [
        (METRICS[name].label, *(show(each[name], METRICS[name].unit) for each in modes.values()))
        for name in _COMPARED
    ]
    refused = [
        Notice(f"The mode {mode} is left out: it would pass the limit on keep-alives.")
        for mode, metrics in modes.items()
        if all(map(math.isnan, metrics.values()))
    ]
    return html.Div(
        [*notice_list(refused), table_card(("Metric", *modes), rows)], className="panel"
    )


TIME = Panel(
    "time",
    "Where the time went",
    lambda run, _: {"time": figures.time_figure(run)},
    content=_processor_table,
)
FEEDBACK = Panel("feedback", "What the scheduler learns", _adapting)
MODES = Panel(
    "modes",
    "The three modes",
    lambda run, progress: {"modes": figures.modes_figure(_by_mode(run, progress))},
    content=_mode_table,
    applies=lambda run: len(run.jobs) <= MOST_COMPARED and not run.metrics["unfinished"],
)
