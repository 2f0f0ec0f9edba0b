"""The buffer lab's part of the page."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from ...engine.buffer.metrics import CURVES
from ...engine.buffer.outlook import QUANTILES
from ...engine.buffer.words import options_of
from ...engine.core.amounts import handiest
from ...engine.core.run import Run
from ...engine.core.units import number
from ..figures.fan import telling_forecast
from ..figures.timeline import timeline_figure
from ..packing import pack_table
from ..panels.buffer import BACKTEST, CAPACITY, MEMORY, PLAN, POLICIES
from ..panels.findings import FINDINGS
from ..panels.sums import SUMS
from .base import Detail, LabView, Window

_FAN_SCALE = 10_000  # as in assets/player/buffer/history.js; whole numbers pack smaller
_ROW_HEIGHT = 0.08


class BufferView(LabView):
    scene = "buffer"
    panels = (FINDINGS, MEMORY, BACKTEST, CAPACITY, POLICIES, PLAN, SUMS)
    details = (
        Detail("Planned", "submit", "clock"),
        Detail("Starts", "start", "clock"),
        Detail("Freed", "end", "clock"),
        Detail("Amount", "amount", "number"),
        Detail("Lost", "lost", "number"),
        Detail("Deferred", "deferred", "duration"),
    )
    job_columns = ("observed", "island")
    kept_groups = ("Forecast",)

    def details_of(self, run: Run) -> tuple[Detail, ...]:
        return tuple(
            each._replace(unit=run.facts["unit"]) if each.unit == "number" else each
            for each in self.details
        )

    def opening_step(self, run: Run) -> int:
        kinds = np.array([reason.kind for reason in run.reasons])[run.events["reason"]]
        return int(np.flatnonzero(kinds == "forecast")[telling_forecast(run)])

    def timeline(self, run: Run) -> Figure:
        """A few rows need little height, so the curves get the rest."""
        # Fill and risk keep their whole scale, so that two runs can be compared by eye.
        figure = timeline_figure(run, whole_shares=True)
        floor = max(figure.layout.yaxis.domain[0] - 0.1, 1 - _ROW_HEIGHT * run.resources.count)
        stretch = floor / figure.layout.yaxis.domain[0]
        figure.for_each_yaxis(lambda axis: axis.update(domain=_stretched(axis.domain, stretch)))
        figure.for_each_annotation(lambda label: label.update(y=label.y * stretch))
        units = {"inflow": run.facts["flow_unit"], "lost": run.facts["unit"]}
        for name, unit in units.items():
            label, highest = CURVES[name].label, run.series[name].max()
            own, each, step = unit.partition(" ")
            top, shown = handiest(highest, own)
            figure.update_annotations(
                {"text": f"{label}<br>({shown}{each}{step})", "align": "left"}, {"text": label}
            )
            figure.update_annotations(
                {"text": f"0–{number(top)}"}, {"text": f"0–{number(highest)}"}
            )
        return figure

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        tables, options = run.tables, options_of(run)
        levels = tables["levels"] if run.facts["tanks"] > 1 else tables["levels"][["time", "fill"]]
        fan = (tables["fan"][list(QUANTILES)] * _FAN_SCALE).round().astype(int)
        return {
            **{name: run.facts[name] for name in ("capacity", "tanks", "horizon", "step", "unit")},
            "threshold": options.threshold,
            "blocks": options.when_full == "block",
            "last": float(run.jobs["observed"].iloc[-1]),
            "leads": (np.unique(tables["fan"]["lead"]) * run.facts["step"]).tolist(),
            "levels": pack_table(levels),
            "fan": pack_table(fan),
            "forecasts": pack_table(tables["forecasts"]),
            **{
                name: pack_table(tables[name][["start", "end"]]) for name in ("spells", "deferrals")
            },
        }


def _stretched(domain: tuple[float, float], stretch: float) -> list[float]:
    return [edge if edge == 1 else edge * stretch for edge in domain]


VIEW = BufferView()
