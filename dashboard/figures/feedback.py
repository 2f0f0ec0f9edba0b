"""Where the processors' time went, what the scheduler believed, and the modes side by side."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ...engine.core.run import Run
from ...engine.core.units import duration
from ...engine.feedback.fleet import State
from ...engine.feedback.metrics import IDLE_CAUSES
from ...engine.feedback.record import Post
from .theme import BAD, COLOURS, GREEN, JOB_COLOURS, MUTED, ORANGE, hatching, new_figure, time_unit
from .timeline import overview

MOST_LINES = 6
MOST_BARS = 32
_USES = {
    "useful": ("Working", JOB_COLOURS[0], ""),
    "wasted": ("Lost or done twice", BAD, "x"),
    **{
        cause: (f"Idle, {IDLE_CAUSES[cause]}", colour, shape)
        for cause, colour, shape in (
            ("in_flight", COLOURS[3], ""),
            ("scheduler", ORANGE, "/"),
            ("no_tasks", GREEN, "."),
        )
    },
    "away": ("Down, paused or not there", MUTED, "\\"),
}


def time_figure(run: Run) -> go.Figure:
    budget = run.tables["processors"].set_index("name")[list(_USES)]
    if len(budget) > MOST_BARS:
        budget = budget.mean().to_frame("Mean").T
    seconds, unit = time_unit(run.facts["until"])
    figure = new_figure("Where the time went", "Processor", f"Time ({unit})", barmode="stack")
    for use, (label, colour, shape) in _USES.items():
        if budget[use].any():
            figure.add_bar(
                name=label,
                x=list(budget.index),
                y=(budget[use] / seconds).tolist(),
                marker={"color": colour, "pattern": hatching(shape, 0.4)},
                hovertext=[f"{label}: {duration(time)}" for time in budget[use]],
                hoverinfo="text",
            )
    return figure.update_layout(showlegend=True, legend_traceorder="normal", margin_t=88)


def belief_figure(run: Run) -> go.Figure:
    """A dotted line breaks where its processor is away, and a solid one where it is given up."""
    figure = _over_time(run, "Measured time a task, and the truth (dotted)", "Seconds a task")
    beliefs, spells = run.tables["beliefs"], run.tables["spells"]
    known = beliefs["time"].where(beliefs["live"] & (beliefs["time"] > 0))
    true = spells["pace"].where(spells["state"] == State.UP) * run.jobs["work"].mean()
    told = pd.Series(run.events["time"].to_numpy()[beliefs["step"].to_numpy(int)])
    for row in _followed(run):
        own = (spells["processor"] == row) & (spells["start"] <= run.facts["until"])
        _line(figure, run, row, spells["start"][own], true[own], "dot")
        own = beliefs["processor"] == row
        _line(figure, run, row, told[own], known[own])
    return figure


def batch_figure(run: Run) -> go.Figure:
    figure, messages = _over_time(run, "Batch sizes", "Tasks"), run.tables["messages"]
    for row in _followed(run):
        sent = messages[(messages["kind"] == Post.BATCH) & (messages["processor"] == row)]
        _line(figure, run, row, sent["sent"], sent["tasks"])
    return figure


def _followed(run: Run) -> list[int]:
    """A few processors, and first those to which something happens."""
    turns = run.tables["spells"].groupby("processor").size()
    return sorted(turns.sort_values(ascending=False, kind="stable").index[:MOST_LINES])


def _over_time(run: Run, title: str, y: str) -> go.Figure:
    if run.resources.count > MOST_LINES:
        title += f", for {MOST_LINES} processors"
    unit = time_unit(run.facts["until"])[1]
    return new_figure(title, f"Time ({unit})", y, showlegend=True, yaxis_rangemode="tozero")


def _line(
    figure: go.Figure, run: Run, row: int, times: pd.Series, values: pd.Series, dash: str = "solid"
) -> None:
    if times.empty:
        return
    until = max(run.facts["until"], times.iloc[-1])
    x, y = [*times, until], [*values, values.iloc[-1]]
    if len(x) > 2000:
        x, y = map(list, overview(pd.Series(x).to_numpy(), pd.Series(y).fillna(0).to_numpy()))
    # Plotly leaves out the step that leads up to a break, so each step gets both its ends.
    figure.add_scatter(
        name=run.resources.names[row],
        x=[time / time_unit(run.facts["until"])[0] for time in x for _ in "ab"][1:],
        y=[value for value in y for _ in "ab"][:-1],
        mode="lines",
        line={"dash": dash, "color": COLOURS[_followed(run).index(row)]},
        legendgroup=str(row),
        showlegend=dash == "solid",
    )


def modes_figure(metrics: Mapping[str, Mapping[str, float]]) -> go.Figure:
    """From each mode's metrics."""
    spans = pd.Series({mode: figures["makespan"] for mode, figures in metrics.items()}).dropna()
    seconds, unit = time_unit(spans.max())
    figure = new_figure("Makespan by mode", "Mode", f"Makespan ({unit})", margin_t=48)
    figure.add_bar(
        x=list(spans.index),
        y=(spans / seconds).tolist(),
        text=[duration(span) for span in spans],
        hoverinfo="x+text",
        insidetextanchor="middle",
    )
    if len(spans):
        bound = metrics[spans.index[0]]["lower_bound"] / seconds
        line = {"dash": "dash", "color": ORANGE, "width": 2}
        figure.add_scatter(
            name="Lower bound", x=list(spans.index), y=[bound] * len(spans), line=line
        )
        figure.update_layout(margin_t=72, showlegend=True).data[0].showlegend = False
    return figure
