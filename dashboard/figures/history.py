"""What a log says happened: use, waits, GPUs, requests and lost work."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...engine.core.units import capitalised, count, duration, number, percent, plural
from ...engine.studies.history.history import History
from ...engine.studies.history.record import LOST
from ...engine.studies.history.words import noun
from .theme import BAD, COLOURS, DASHES, MUTED, faded, hatching, new_figure, text, time_unit
from .times import calendar_ticks
from .workload import request_accuracy

# Partitions stand beside another grouping, so they have colours of their own.
PARTITION_COLOURS = ("#8855cc", "#bbaa22", "#44bb99", "#aa4466", "#77aadd", "#996633", MUTED)
TYPE_COLOURS = ("#558833", "#cc77bb", "#4466aa", "#ddaa77", "#227788", "#bb5566", MUTED)
PATTERNS = ("", "/", ".", "\\", "x", "-", "")
PARTS = {"queued": (1, ""), "queued again": (0.7, "x"), "held": (0.4, "/")}  # opacity and pattern
LONGEST_NAME = 24
LEGEND = {"yref": "container", "y": 0, "traceorder": "normal"}  # below, where it has room to wrap


def history_figures(history: History) -> dict[str, go.Figure]:
    figures, units = {}, capitalised(f"{history.unit}s")
    for by, breakdown in history.breakdowns.items():
        use = _stacked(history, breakdown.use, _colours(by), f"Use by {noun(by)}", units)
        figures[f"use-by-{by}"] = _with_machine(use, history)
        if history.totals["mean_wait"]:
            figures[f"waits-by-{by}"] = _waits_over_time(history, by)
    waited = history.record.jobs[["wait", "queued_again", "held"]].any(axis=None)
    for by in history.breakdowns if waited else ():
        figures[f"mean-wait-by-{by}"] = _mean_waits(history.breakdowns[by].top, by)
    if not history.gpu_types.empty:
        figures["gpus"] = _stacked(history, history.gpu_types, TYPE_COLOURS, "GPUs by type", "GPUs")
    elif "gpu_hours" in history.totals:
        by, gpus = history.by, history.breakdowns[history.by].gpus
        figures["gpus"] = _stacked(history, gpus, _colours(by), f"GPUs by {noun(by)}", "GPUs")
    if len(lost := history.outcomes[history.outcomes.index.isin(LOST.values())]):
        figures["lost-work"] = _lost(lost, history.unit)
    if "request_used" in history.totals:
        figures["requests"] = request_accuracy(history.record.jobs["request_used"].dropna())
    return figures


def _colours(by: str) -> tuple[str, ...]:
    return PARTITION_COLOURS if by == "partition" else COLOURS


def _label(name: object) -> str:
    """A long name keeps both ends, since either may be what tells it from the others."""
    whole, half = str(name), LONGEST_NAME // 2
    return text(whole if len(whole) <= LONGEST_NAME else f"{whole[:half]}…{whole[1 - half :]}")


def _over_time(history: History, title: str, y: str, series: int) -> go.Figure:
    """The axis counts seconds and is labelled with dates, so a clock change makes no overlap."""
    begin, end = history.record.span
    x, ticks, labels = calendar_ticks(history.calendar, begin, end)
    figure = new_figure(title, x, y, showlegend=True, legend=LEGEND, margin_t=48)
    figure.update_layout(height=390 if series > 4 else 340)
    figure.update_xaxes(range=[begin, end], tickvals=ticks, ticktext=labels, ticks="outside")
    return figure.update_yaxes(rangemode="tozero")


def _stacked(
    history: History, levels: pd.DataFrame, colours: tuple[str, ...], title: str, units: str
) -> go.Figure:
    """A bar is as wide as its period, so one that is cut short still has its true height."""
    edges, (low, high) = history.edges, history.record.covered
    figure = _over_time(
        history, f"{title}, per {history.period}", f"{units} in use, mean", levels.shape[1]
    )
    periods = history.calendar.names(edges[:-1], history.period)
    for index, (name, level) in enumerate(levels.items()):
        if level.any():
            figure.add_bar(
                name=_label(name),
                x=(edges[:-1] + edges[1:]) / 2,
                y=level,
                width=np.diff(edges),
                marker_color=colours[index % len(colours)],
                marker_line_width=0,
                marker_pattern=hatching(PATTERNS[index % len(PATTERNS)], 0.3) | {"size": 5},
                customdata=periods,
                hovertemplate=f"{text(name)}: %{{y:,.1f}}<br>%{{customdata}}<extra></extra>",
            )
    for begin, end in ((edges[0], min(low, edges[-1])), (max(low, high), edges[-1])):
        if begin < end:
            words = "may lack jobs" * bool(end - begin > 0.22 * (edges[-1] - edges[0]))
            note = {"text": words, "textposition": "top center", "font": {"color": MUTED}}
            figure.add_vrect(begin, end, fillcolor=faded(MUTED, 0.16), line_width=0, label=note)
    return figure.update_layout(barmode="stack")


def _with_machine(figure: go.Figure, history: History) -> go.Figure:
    size, _, known = history.machine
    if size > 3 * history.totals["peak_in_use"]:
        return figure  # the line would flatten a small selection
    (begin, end), (low, high) = history.record.span, history.record.covered
    figure.update_yaxes(autorangeoptions_include=[1.2 * size])
    return figure.add_hline(
        size,
        line={"color": MUTED, "dash": "dot", "width": 1.5},
        annotation={"text": f"{'machine' if known else 'peak use'}: {count(size)}"},
        annotation_position="top right" if low - begin > end - high else "top left",
    )


def _waits_over_time(history: History, by: str) -> go.Figure:
    waits, edges = history.breakdowns[by].wait, history.edges
    seconds, unit = time_unit(waits.max().max())
    title = f"Waits by {noun(by)}, per {history.period} of submission"
    figure = _over_time(history, title, f"Mean time queued ({unit})", waits.shape[1])
    periods = history.calendar.names(edges[:-1], history.period)
    for index, (name, wait) in enumerate(waits.items()):
        figure.add_scatter(
            name=_label(name),
            x=(edges[:-1] + edges[1:]) / 2,
            y=wait / seconds,
            mode="lines+markers",
            line={"color": _colours(by)[index], "dash": DASHES[index % len(DASHES)], "width": 1.5},
            marker_size=4,
            hovertext=[
                f"{text(name)}: {duration(mean)}<br>{period}" if mean >= 0 else ""
                for mean, period in zip(wait, periods, strict=True)
            ],
            hoverinfo="text",
        )
    return figure


def _mean_waits(top: pd.DataFrame, by: str) -> go.Figure:
    names = dict(zip(("mean_wait", "mean_wait_with_requeues", "mean_held"), PARTS, strict=True))
    parts = top.filter(list(names)).rename(columns=names).fillna(0)
    if "queued again" in parts:
        parts["queued again"] -= parts["queued"]
    seconds, unit = time_unit(parts.sum(axis="columns").max())
    title = f"Time queued{' and time held' * ('held' in parts)}, by {noun(by)}"
    figure = new_figure(title, f"Mean for a job ({unit})", barmode="stack")
    for part, means in parts.items():
        colours, (opacity, pattern) = _colours(by)[: len(top)], PARTS[str(part)]
        figure.add_bar(
            x=means / seconds,
            orientation="h",
            marker_color=[faded(colour, opacity) for colour in colours],
            marker_pattern=hatching(pattern, 0.6),
            hovertext=[f"{duration(mean)} {part}" for mean in means],
            hoverinfo="text",
            showlegend=False,
        )
        if parts.shape[1] > 1:  # a key in grey, since the colours are the groups'
            key = {"color": faded(MUTED, opacity)}
            figure.add_bar(
                name=part,
                x=[None],
                marker={**key, "pattern": figure.data[-1].marker.pattern},
                orientation="h",
            )
    return _with_rows(figure, top.index).update_layout(legend_traceorder="normal")


def _lost(lost: pd.DataFrame, unit: str) -> go.Figure:
    figure = new_figure("Failed and lost work", capitalised(f"{unit}-hours"), margin_t=48)
    figure.add_bar(
        x=lost["hours"],
        orientation="h",
        marker_color=faded(BAD, 0.75),
        text=[
            f"{percent(share)}, {plural(attempts, 'attempt')}"
            for share, attempts in zip(lost["share"], lost["attempts"], strict=True)
        ],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{number(hours)} {unit}-hours" for hours in lost["hours"]],
        hoverinfo="text",
    )
    return _with_rows(figure, lost.index).update_xaxes(range=[0, 1.5 * lost["hours"].max() or 1])


def _with_rows(figure: go.Figure, names: pd.Index) -> go.Figure:
    """Rows are numbered, because a name may look like a number or a date."""
    return figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=[_label(name) for name in names],
        range=[max(len(names), 3) - 0.5, -0.5],
        showgrid=False,
    )
