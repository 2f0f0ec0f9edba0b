"""The buffer lab's figures: the inflow's memory, the backtest, capacity and the two policies."""

import numpy as np
import plotly.graph_objects as go

from ...engine.buffer.sensitivity import Sensitivity
from ...engine.buffer.words import amount, is_planned, options_of
from ...engine.core.quantities import spell
from ...engine.core.run import Run
from ...engine.core.units import duration, percent, show
from ...engine.workflow.listing import TITLES
from .theme import (
    BAD,
    BLUE,
    GREEN,
    JOB_COLOURS,
    MUTED,
    ORANGE,
    faded,
    new_figure,
    text,
    time_unit,
)
from .timeline import overview

POLICY_NAMES = {"admit-all": "Admit everything", "forecast-aware": "Forecast-aware"}
_POLICY_LINES = {"admit-all": {"color": BLUE}, "forecast-aware": {"color": ORANGE, "dash": "dash"}}
_MOST_POINTS = 3000
_MOST_WORKFLOWS = 4


def inflow_figure(run: Run) -> go.Figure:
    facts, values = run.facts, run.tables["inflow"]["amount"].to_numpy()
    times = (np.arange(len(values)) - facts["history"]) * facts["step"]
    seconds, unit = time_unit(times[-1] - times[0])
    x, y = overview(times / seconds, values / facts["scale"])
    figure = new_figure("The inflow", f"Observing time ({unit})", facts["flow_unit"])
    for name, colour, part in (("History", MUTED, x <= 0), ("Inflow", BLUE, x >= 0)):
        if part.sum() > 1:
            line = {"color": colour, "width": 1}
            figure.add_scatter(name=name, x=x[part], y=y[part], mode="lines", line=line)
    drain = [facts["throughput"] / facts["scale"]] * 2
    line = {"color": ORANGE, "width": 2}
    return figure.add_scatter(name="Drain", x=[0, x[-1]], y=drain, mode="lines", line=line)


def rescaled_range_figure(run: Run) -> go.Figure:
    """Each estimate of H is a slope, drawn through the middle of the points."""
    points = run.tables["rescaled_range"]
    blocks, ratios = points["block"].to_numpy(), points["ratio"].to_numpy()
    figure = new_figure("Rescaled range", "Block length (steps)", "Mean R/S")
    centre, ends = np.exp(np.log([blocks, ratios]).mean(axis=1)), blocks[[0, -1]]
    for name, hurst, line in (
        ("R/S", run.metrics["hurst_rs"], {"color": BLUE}),
        ("Whittle", run.metrics["hurst"], {"color": ORANGE, "dash": "dash"}),
        ("No memory", 0.5, {"color": MUTED, "dash": "dot"}),
    ):
        heights = centre[1] * (ends / centre[0]) ** hurst
        figure.add_scatter(
            name=f"{name}: H = {hurst:.2f}", x=ends, y=heights, mode="lines", line=line
        )
    marker = {"color": BLUE, "size": 10}
    figure.add_scatter(
        name="R/S", x=blocks, y=ratios, mode="markers", marker=marker, showlegend=False
    )
    figure.update_xaxes(type="log", tickvals=blocks, tickformat=",d")
    return figure.update_yaxes(type="log", tickvals=[2**power for power in range(18)])


def backtest_figure(run: Run) -> go.Figure:
    facts, trials = run.facts, run.tables["backtest"]
    times = (trials["seen"] - facts["history"]) * facts["step"]
    seconds, unit = time_unit(times.max())
    figure = new_figure(
        f"Inflow over the next {duration(facts['horizon'])}",
        f"Forecast made at ({unit} of observing)",
        facts["unit"],
        hovermode="x unified",
    )
    x, model, margin = times / seconds, trials["model"], trials["model_margin"]
    edge = {"x": x, "mode": "lines", "line_width": 0, "hoverinfo": "skip"}
    figure.add_scatter(y=model - margin, showlegend=False, **edge)
    figure.add_scatter(
        y=model + margin, name="95% band", fill="tonexty", fillcolor=faded(ORANGE, 0.2), **edge
    )
    for name, column, line in (
        ("Forecast", "model", {"color": ORANGE, "width": 1.5}),
        ("Mean so far", "mean", {"color": MUTED, "dash": "dot"}),
        ("What came", "actual", {"color": BLUE}),
    ):
        figure.add_scatter(name=name, x=x, y=trials[column], mode="lines", line=line)
    return figure.update_layout(legend_traceorder="normal", yaxis_hoverformat=".4~g")


def _ranking(title: str, x: str, labels: list[str], values: list[float], unit: str) -> go.Figure:
    """Bars of which the first is this lab's forecast."""
    figure = new_figure(
        title,
        x,
        yaxis={"autorange": "reversed", "ticklabelstandoff": 6},
        xaxis_range=[0, 1.15 * max(values)],
        margin_t=48,
        height=240,
    )
    return figure.add_bar(
        x=values,
        y=labels,
        orientation="h",
        marker_color=[ORANGE] + [MUTED] * (len(values) - 1),
        text=[show(value, unit) for value in values],
        textposition="outside",
        hoverinfo="skip",
    )


def errors_figure(run: Run) -> go.Figure:
    labels, errors = (run.tables["scores"][name].tolist() for name in ("label", "error"))
    axis = f"RMS error ({run.facts['unit']})"
    return _ranking("Against naive forecasts", axis, labels, errors, run.facts["unit"])


def coverage_figure(run: Run) -> go.Figure:
    scores = run.tables["scores"]
    labels, held = [scores["label"][0], "Independent steps"], scores["coverage"][:2].tolist()
    figure = _ranking("Outcomes inside the 95% band", "Share of forecasts", labels, held, "percent")
    figure.add_vline(x=0.95, line={"color": GREEN, "dash": "dot"}, layer="below")
    return figure.update_xaxes(
        range=[0, 1.15], tickformat=".0%", tickvals=[0, 0.25, 0.5, 0.75, 0.95]
    )


def sizing_figure(run: Run) -> go.Figure:
    facts, metrics, target = run.facts, run.metrics, options_of(run).risk
    curve, floor = run.tables["sizing"], 1 / facts["samples"]
    curve = curve[curve["risk"] > 0]
    figure = new_figure(
        f"Risk of overflow in {duration(facts['period'])}, by capacity",
        f"Capacity ({facts['unit']})",
        "Risk",
        height=380,
        xaxis={"rangemode": "tozero", "hoverformat": ".4~g"},
    )
    line = {"color": BLUE, "width": 2.5}
    figure.add_scatter(
        name="Risk", x=curve["capacity"], y=curve["risk"], mode="lines", line=line, showlegend=False
    )
    safe, low = metrics["safe_capacity"], facts["capacity_interval"][0]
    figure.add_scatter(
        name=f"Needed for {spell(target, 'percent')}: {amount(run, safe)}",
        x=[safe],
        y=[target],
        mode="markers",
        marker={"color": GREEN, "size": 13, "symbol": "diamond"},
        error_x={"array": [0], "arrayminus": [safe - low], "color": GREEN},
    )
    if risk := metrics["overflow_risk"]:
        figure.add_scatter(
            name=f"This buffer, {amount(run, facts['capacity'])}: {percent(risk)}",
            x=[facts["capacity"]],
            y=[risk],
            mode="markers",
            marker={"color": BAD if risk > target else BLUE, "size": 13},
        )
    figure.add_hline(y=target, line={"color": GREEN, "dash": "dot", "width": 1})
    ticks = [0.0001, 0.001, 0.01, 0.1, 1]
    reach = [np.log10(floor) - 0.1, 0.1]
    figure.update_yaxes(type="log", range=reach, tickvals=ticks, tickformat=".2~%")
    return figure.update_layout(showlegend=True)


def sensitivity_figure(run: Run, found: Sensitivity) -> go.Figure:
    (low, high), capacity = found.interval, run.facts["capacity"]
    figure = new_figure(
        f"Capacity for a risk of {spell(options_of(run).risk, 'percent')}, by H",
        "Hurst exponent H",
        f"Best estimate ({run.facts['unit']})",
        height=380,
        xaxis_hoverformat=".2f",
        yaxis={"rangemode": "tozero", "hoverformat": ".4~g"},
    )
    figure.add_vrect(
        x0=low,
        x1=high,
        name="95% interval",
        showlegend=True,
        fillcolor=faded(ORANGE, 0.2),
        line_width=0,
        layer="below",
    )
    hursts, needed = list(found.needed), list(found.needed.values())
    line = {"color": BLUE, "width": 2.5}
    figure.add_scatter(
        name="Needed", x=hursts, y=needed, mode="lines+markers", line=line, showlegend=False
    )
    figure.add_scatter(
        name=f"H = {found.used:.2f}",
        x=[found.used],
        y=[found.needed[found.used]],
        mode="markers",
        marker={"color": ORANGE, "size": 13, "symbol": "diamond"},
    )
    if capacity < 2 * max(needed):  # a far larger one would flatten the curve
        line = {"color": MUTED, "dash": "dot"}
        ends = [hursts[0], hursts[-1]]
        figure.add_scatter(name="This buffer", x=ends, y=[capacity] * 2, mode="lines", line=line)
    return figure


def policies_figure(run: Run) -> go.Figure:
    own = options_of(run).policy
    seconds, unit = time_unit(run.metrics["makespan"])
    figure = new_figure("The same inflow under each policy", f"Time ({unit})", "Fill")
    for policy in run.tables["policies"]["policy"]:
        levels = run.tables["levels" if policy == own else "other_policy"]
        group = np.arange(len(levels)) // -(-len(levels) // _MOST_POINTS)
        peaks = levels.loc[levels["fill"].groupby(group).idxmax()]
        figure.add_scatter(
            name=POLICY_NAMES[policy],
            x=peaks["time"] / seconds,
            y=peaks["fill"],
            mode="lines",
            line=_POLICY_LINES[policy],
        )
    figure.add_hline(y=1, line={"color": BAD, "width": 1})
    return figure.update_yaxes(tickformat=".0%", range=[0, 1.04])


def workflow_figures(run: Run) -> dict[str, go.Figure]:
    """For a plan, its first few workflows, each as the first observation with it runs it."""
    firsts = {0: 0}
    if is_planned(run):
        used = run.tables["plan"].query("pipeline >= 0 and work > 0")["pipeline"].drop_duplicates()
        firsts = dict(used.head(_MOST_WORKFLOWS).items())
    return {
        "workflow" + f"-{place + 1}" * bool(place): plan_figure(run, *each)
        for place, each in enumerate(firsts.items())
    }


def plan_figure(run: Run, job: int = 0, workflow: int = 0) -> go.Figure:
    """An observation's workflow on its island."""
    tasks, first = run.tables["tasks"], run.jobs.iloc[job]
    tasks = tasks[tasks["workflow"] == workflow]
    took = first["end"] - first["processing"]
    seconds, unit = time_unit(took)
    scale, options = took / tasks["end"].max() / seconds, options_of(run)
    speeds = options.processor_speeds
    figure = new_figure(
        f"Observation {text(first['job_id'])}'s workflow, planned by {TITLES[options.algorithm]}",
        f"Time on its island ({unit})",
        barmode="overlay",
        yaxis={
            "range": [len(speeds) - 0.5, -0.5],
            "tickvals": list(range(len(speeds))),
            "ticktext": [f"P{n}, speed {speed:g} " for n, speed in enumerate(speeds, 1)],
            "showgrid": False,
        },
    )
    for index, (group, rows) in enumerate(tasks.groupby("group", sort=False)):
        figure.add_bar(
            name=text(group),
            base=rows["start"] * scale,
            x=(rows["end"] - rows["start"]) * scale,
            y=rows["processor"],
            orientation="h",
            width=0.7,
            marker_color=JOB_COLOURS[index % len(JOB_COLOURS)],
            marker_line={"color": "white", "width": 1 if len(tasks) <= 200 else 0},
            hovertext=[text(task) for task in rows["task"]],
            hoverinfo="text",
        )
    return figure.update_layout(showlegend=len(figure.data) <= len(JOB_COLOURS))
