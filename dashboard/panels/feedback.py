"""The tabs under the feedback lab's replay."""

from functools import lru_cache

from dash import html
from plotly.graph_objects import Figure

from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import count, duration, show
from ...engine.feedback import scenario
from ...engine.feedback.metrics import IDLE_CAUSES, METRICS
from ...engine.labs import execute
from ..components.cards import plain_table
from ..figures import feedback as figures
from ..views.base import Panel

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
    return html.Div(plain_table(header, rows), className="card")


def _adapting(run: Run, progress: Progress) -> dict[str, Figure]:
    return {"measured-times": figures.belief_figure(run), "batches": figures.batch_figure(run)}


@lru_cache(maxsize=1)  # the figure and the table ask in turn
def _by_mode(run: Run) -> dict[str, dict[str, float]]:
    found = {}
    for mode in scenario.MODES:
        other = run.scenario.replace(mode=mode)
        try:
            found[mode] = (run if other == run.scenario else execute(other)).metrics
        except InputError:  # a slower mode can pass the limit on keep-alives
            found[mode] = dict.fromkeys(METRICS, float("nan"))
    return found


def _mode_table(run: Run, progress: Progress) -> html.Div:
    modes = _by_mode(run)
    rows = [
        (METRICS[name].label, *(show(each[name], METRICS[name].unit) for each in modes.values()))
        for name in _COMPARED
    ]
    return html.Div(plain_table(("Metric", *modes), rows), className="card")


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
    lambda run, _: {"modes": figures.modes_figure(_by_mode(run))},
    content=_mode_table,
    applies=lambda run: len(run.jobs) <= MOST_COMPARED and not run.metrics["unfinished"],
)
