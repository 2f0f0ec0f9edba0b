"""A sweep's curves, its paired differences and its heatmap."""

import math
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from ...engine.core.units import count, plural, show
from ...engine.studies.reporting import LONGEST_WAIT, SLOWDOWNS
from ...engine.studies.sweep.findings import signed
from ...engine.studies.sweep.plan import Plan, Setting
from ...engine.studies.sweep.summary import BASELINE, Baseline, Line, summarise
from ...engine.studies.sweep.sweep import Sweep
from .points import Linker, Scale, hovering, number_axis, points_figure, series_style
from .theme import BAD, COLOURS, GOOD, MUTED, faded, text

MOST_SERIES = 12
MOST_DIFFERENCES = 24
MOST_LABELLED = 12  # columns of a heatmap whose cells still hold their figures
HEIGHT = 390
VERDICTS = {
    "better": (GOOD, "circle"),
    "worse": (BAD, "square"),
    "lower": (COLOURS[0], "circle"),
    "higher": (COLOURS[1], "square"),
}


def sweep_figures(
    sweep: Sweep, metric: str, baseline: Baseline, link: Linker = None
) -> dict[str, go.Figure]:
    chart = _Chart(sweep, metric, baseline, link)
    figures = {"curves": chart.curves()}
    if metric in SLOWDOWNS:
        figures["longest-wait"] = _Chart(sweep, LONGEST_WAIT, baseline, link, worst=True).curves()
    if any(line.verdict != BASELINE and line.difference.count > 1 for line in chart.lines):
        figures["differences"] = chart.differences()
    if len(sweep.plan.values) > 1 or sweep.plan.windows > 1:
        figures["heatmap"] = chart.heatmap()
    return figures


def _across(plan: Plan) -> str:
    """The option along the horizontal axis: the number with most values, if there is one."""
    return max(plan.values, key=lambda name: (plan.is_numeric(name), len(plan.values[name])))


class _Chart:
    def __init__(
        self, sweep: Sweep, metric: str, baseline: Baseline, link: Linker, worst: bool = False
    ) -> None:
        """The `worst` of the windows' longest waits stands in for their mean, as in the table."""
        self.plan, self.baseline, self.link = sweep.plan, baseline, link
        self.about = sweep.plan.lab.metrics[metric]
        self.lines, self.values = summarise(sweep, metric, baseline), sweep.values(metric)
        self.over = "greatest" if worst else "mean"
        if worst:
            pairs = zip(self.lines, sweep.longest_waits().values(), strict=True)
            self.lines = [replace(n, value=replace(n.value, mean=most)) for n, most in pairs]
        self.rows = {line.setting: row for row, line in enumerate(self.lines)}
        self.option = _across(self.plan)
        self.place = list(self.plan.values).index(self.option)
        self.axis_title = text(self.plan.axis_title(self.option))
        self.series: dict[Setting, list[Line]] = {}
        for line in self.lines:
            others = line.setting[: self.place] + line.setting[self.place + 1 :]
            self.series.setdefault(others, []).append(line)

    def _name(self, others: Setting) -> str:
        names = [name for name in self.plan.values if name != self.option]
        pairs = zip(names, others, strict=True)
        return text(", ".join(f"{name}={self.plan.show(name, value)}" for name, value in pairs))

    def _ticks(self) -> list[str]:
        return [text(self.plan.show(self.option, v)) for v in self.plan.values[self.option]]

    def _means(self, lines: list[Line]) -> dict[str, object]:
        plan, noun = self.plan, self.plan.repeat_noun
        opens = "its first seed" if noun == "seed" else "the whole selection"
        labels = [
            (
                plan.label(line.setting),
                f"{self.about.label}: {show(line.value.mean, self.about.unit)}",
                f"{self.over.title()} of {plural(line.value.count, noun)}" * (plan.windows > 1),
                f"Click to open {opens if plan.windows > 1 else 'this run'}" * bool(self.link),
            )
            for line in lines
        ]
        return hovering(labels, (plan.whole.get(line.setting) for line in lines), self.link)

    def _windows(self, line: Line) -> dict[str, object]:
        plan, row = self.plan, self.rows[line.setting]
        cells = plan.cells[row * plan.windows : (row + 1) * plan.windows]
        labels = [
            (
                f"{plan.label(line.setting)}, {plan.repeat_name(cell.window)}",
                f"{self.about.label}: {show(value, self.about.unit)}",
                "Click to open this run" * bool(self.link),
            )
            for cell, value in zip(cells, self.values[row], strict=True)
        ]
        return hovering(labels, (cell.scenario for cell in cells), self.link)

    @property
    def _repeats(self) -> str:
        """Those that have finished, which in a cancelled sweep are not all."""
        done = sorted({line.value.count for line in self.lines} - {0}) or [0]
        every = plural(self.plan.windows, self.plan.repeat_noun)
        if done == [self.plan.windows]:
            return every
        return f"{' to '.join(map(count, dict.fromkeys((done[0], done[-1]))))} of {every}"

    def curves(self) -> go.Figure:
        plan, shown = self.plan, list(self.series.items())[:MOST_SERIES]
        scale = Scale.fitting(self.about.unit, (line.value.mean for line in self.lines))
        title = self.about.label
        if plan.windows > 1:
            title += f", {self.over} of {self._repeats}"
        if len(shown) < len(self.series):
            title += f" (the first {len(shown)} of {len(self.series):,} series)"
        figure = points_figure(title, self.axis_title, scale.title(self.about.label), height=HEIGHT)
        numeric = plan.is_numeric(self.option)
        x = [*plan.numbers(self.option).values()] or [0.0] * len(plan.values[self.option])
        for index, (others, lines) in enumerate(shown):
            style = series_style(index)
            if numeric:
                lines = [lines[place] for place in np.argsort(x)]
            trace = {"name": self._name(others), **self._means(lines)}
            y = scale(line.value.mean for line in lines)
            if numeric:
                figure.add_scatter(
                    x=sorted(x), y=y, mode="lines+markers", cliponaxis=False, **style, **trace
                )
            else:
                figure.add_bar(
                    y=y,
                    marker_color=style["marker"]["color"],
                    text=[text(show(line.value.mean, self.about.unit)) for line in lines],
                    textposition="outside",
                    cliponaxis=False,
                    **trace,
                )
        ticks = {"tickvals": list(range(len(x))), "ticktext": self._ticks(), "showgrid": False}
        return figure.update_layout(
            xaxis=number_axis(x) if numeric else ticks,
            yaxis_rangemode="tozero",
            showlegend=len(self.series) > 1,
            bargap=0.35,
        )

    def differences(self) -> go.Figure:
        rivals = [n for n in self.lines if n.verdict != BASELINE and n.difference.count > 1]
        largest = sorted(rivals, key=lambda line: -abs(line.difference.mean))[:MOST_DIFFERENCES]
        shown = sorted(largest, key=lambda line: self.rows[line.setting])
        unit, noun = self.about.unit, self.plan.repeat_noun
        scale = Scale.fitting(
            unit, (n for k in shown for n in (k.difference.low, k.difference.high))
        )
        title = f"Against {self.baseline[0]}={self.plan.show(*self.baseline)}, {noun} by {noun}"
        if len(shown) < len(rivals):
            title += f" (the largest {len(shown)} of {len(rivals):,})"
        figure = points_figure(
            title,
            scale.title("Difference, with its 95% interval"),
            height=max(HEIGHT, 150 + 24 * len(shown)),
        )
        for y, line in enumerate(shown):
            gaps = self.values[self.rows[line.setting]] - self.values[self.rows[line.against]]
            figure.add_scatter(
                x=scale(gaps),
                y=[y + 0.22] * len(gaps),
                mode="markers",
                marker={"color": faded(MUTED, 0.55), "size": 6},
                name=f"one {noun}",
                showlegend=y == 0,
                **self._windows(line),
            )
        for verdict in dict.fromkeys(line.verdict for line in shown):
            places = [y for y, line in enumerate(shown) if line.verdict == verdict]
            gap = [shown[y].difference for y in places]
            colour, symbol = VERDICTS.get(verdict, (MUTED, "diamond-open"))
            labels = [
                (
                    self.plan.label(shown[y].setting),
                    f"{signed(each.mean, unit)}: {verdict}",
                    f"{signed(each.low, unit)} to {signed(each.high, unit)}",
                )
                for y, each in zip(places, gap, strict=True)
            ]
            figure.add_scatter(
                x=scale(each.mean for each in gap),
                y=places,
                error_x={"array": scale(e.high - e.mean for e in gap), "color": colour, "width": 4},
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 10},
                name=verdict,
                **hovering(labels, (self.plan.whole[shown[y].setting] for y in places), self.link),
            )
        figure.add_vline(0, line={"color": MUTED, "width": 1})
        return figure.update_yaxes(
            tickvals=list(range(len(shown))),
            ticktext=[text(self.plan.label(line.setting)) for line in shown],
            range=[len(shown) - 0.4, -0.6],
        )

    def heatmap(self) -> go.Figure:
        """The other options down the side, or with no others, the windows."""
        plan, ticks = self.plan, self._ticks()
        if len(plan.values) > 1:
            names = [self._name(others) for others in self.series]
            z = np.array([[line.value.mean for line in row] for row in self.series.values()])
            points = [self._means(row) for row in self.series.values()]
            hover, links = ([each[key] for each in points] for key in ("hovertext", "customdata"))
        else:
            names = [plan.repeat_name(n + 1) for n in range(plan.windows)]
            z, points = self.values.T, [self._windows(line) for line in self.lines]
            hover, links = (
                np.array([each[key] for each in points], object).T.tolist()
                for key in ("hovertext", "customdata")
            )
        scale = Scale.fitting(self.about.unit, z.flat)
        labelled = len(ticks) <= MOST_LABELLED and len(names) <= 2 * MOST_LABELLED
        figure = points_figure(
            self.about.label,
            self.axis_title,
            height=max(280, min(720, 130 + 26 * len(names))),
        )
        figure.add_heatmap(
            z=[scale(row) for row in z],
            text=[[text(show(v, self.about.unit)) for v in row] for row in z] if labelled else None,
            texttemplate="%{text}" if labelled else None,
            colorscale="YlGnBu",
            colorbar={"title_text": text(scale.unit), "thickness": 12, "outlinewidth": 0},
            xgap=2 * labelled,
            ygap=2 * labelled,
            hovertext=hover,
            hoverinfo="text",
            customdata=links if self.link else None,
        )
        return figure.update_layout(
            xaxis=_some_ticks(ticks), yaxis=_some_ticks(names) | {"autorange": "reversed"}
        )


def _some_ticks(labels: list[str]) -> dict[str, object]:
    step = math.ceil(len(labels) / (2 * MOST_LABELLED))
    places = list(range(0, len(labels), step))
    return {"tickvals": places, "ticktext": labels[::step], "showgrid": False}
