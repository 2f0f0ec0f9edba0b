"""The buffer lab's part of the page."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ...engine.buffer import plan_words
from ...engine.buffer.metrics import CURVES
from ...engine.buffer.outlook import QUANTILES
from ...engine.buffer.words import amount, is_planned, options_of
from ...engine.core.amounts import handiest
from ...engine.core.run import Run
from ...engine.core.units import count, number
from ..figures.fan import telling_forecast
from ..figures.timeline import timeline_figure
from ..packing import pack_table
from ..panels.buffer import BACKTEST, CAPACITY, MEMORY, PLAN, POLICIES
from ..panels.findings import FINDINGS
from ..panels.observations import EXPORTS, OBSERVATIONS
from ..panels.pairs import PAIRS
from ..panels.sums import SUMS
from .base import Detail, LabView, Window

_FAN_SCALE = 10_000  # as in assets/player/buffer/history.js; whole numbers pack smaller
_ROW_HEIGHT = 0.08
_MOST_LISTED = 5
_MOST_ROWS_NAMED = 8


class BufferView(LabView):
    scene = "buffer"
    panels = (FINDINGS, OBSERVATIONS, MEMORY, BACKTEST, CAPACITY, PAIRS, POLICIES, PLAN, SUMS)
    details = (
        Detail("Planned", "submit", "clock"),
        Detail("Starts", "start", "clock"),
        Detail("Freed", "end", "clock"),
        Detail("Amount", "amount", "number"),
        Detail("Lost", "lost", "number"),
        Detail("Deferred", "deferred", "duration"),
    )
    job_columns = ("observed", "island")
    kept_groups = ("Forecast", "Risk")

    def details_of(self, run: Run) -> tuple[Detail, ...]:
        return tuple(
            each._replace(unit=run.facts["unit"]) if each.unit == "number" else each
            for each in self.details
            if each.column != "deferred" or not is_planned(run)
        )

    def opening_step(self, run: Run) -> int:
        if is_planned(run):
            return int(run.steps_of("peak")[0])
        return int(run.steps_of("forecast")[telling_forecast(run)])

    def exports(self, run: Run) -> dict[str, str]:
        return EXPORTS if is_planned(run) else {}

    def timeline(self, run: Run) -> Figure:
        """A few rows need little height, so the curves get the rest."""
        # Fill and risk keep their whole scale, so that two runs can be compared by eye.
        figure = timeline_figure(run, whole_shares=True)
        floor = max(_least_floor(run, figure), 1 - _ROW_HEIGHT * run.resources.count)
        stretch = floor / figure.layout.yaxis.domain[0]
        figure.for_each_yaxis(lambda axis: axis.update(domain=_stretched(axis.domain, stretch)))
        figure.for_each_annotation(lambda label: label.update(y=label.y * stretch))
        if run.resources.count <= _MOST_ROWS_NAMED:  # or the last name may go, in a low window
            figure.layout.yaxis.ticklabeloverflow = "allow"
        units = {"inflow": run.facts["flow_unit"], "lost": run.facts["unit"]}
        for name, unit in units.items():
            label, highest = CURVES[name].label, run.series[name].max()
            own, each, step = unit.partition(" ")
            top, shown = handiest(highest, own)
            # A plan's curves are too low for two lines.
            lead = f"{label.split()[0]} " if is_planned(run) else f"{label}<br>"
            figure.update_annotations(
                {"text": f"{lead}({shown}{each}{step})", "align": "left"}, {"text": label}
            )
            figure.update_annotations(
                {"text": f"0–{number(top)}"}, {"text": f"0–{number(highest)}"}
            )
        return figure

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        tables, options = run.tables, options_of(run)
        levels = tables["levels"] if run.facts["tanks"] > 1 else tables["levels"][["time", "fill"]]
        return {
            **{name: run.facts[name] for name in ("capacity", "tanks", "step", "unit")},
            "threshold": options.threshold,
            "blocks": options.when_full == "block",
            "last": float(run.jobs["observed"].max()),
            "levels": pack_table(levels),
            **{
                name: pack_table(tables[name][["start", "end"]]) for name in ("spells", "deferrals")
            },
            **(_of_plan(run) if is_planned(run) else _of_series(run)),
        }


def _of_series(run: Run) -> dict[str, Any]:
    fan = run.tables["fan"]
    return {
        "horizon": run.facts["horizon"],
        "leads": (np.unique(fan["lead"]) * run.facts["step"]).tolist(),
        "fan": pack_table((fan[list(QUANTILES)] * _FAN_SCALE).round().astype(int)),
        "forecasts": pack_table(run.tables["forecasts"]),
    }


def _of_plan(run: Run) -> dict[str, Any]:
    """See `Plan` in assets/player/buffer/history.js."""
    metrics, capacity, demand = run.metrics, run.facts["capacity"], run.tables["demand"]
    held = plan_words.held_at_peak(run)
    listed = [
        {
            "row": row,
            "name": run.jobs["job_id"][row],
            "amount": amount(run, run.jobs["at_peak"][row]),
        }
        for row in held[:_MOST_LISTED]
    ]
    plan = {
        "demand": pack_table(demand.assign(needed=demand["needed"] / capacity)),
        "pours": pack_table(run.tables["pours"][["job", "start", "end", "stored"]]),
        "peak": metrics["plan_peak"] / capacity,
        "time": metrics["peak_time"],
        "step": int(run.steps_of("peak")[0]),
        "held": listed,
        "more": f"and {count(len(held) - len(listed))} more" * (len(held) > len(listed)),
        "enough": metrics["safe_capacity" if options_of(run).uncertain else "plan_peak"] <= capacity
        and not plan_words.overload(run),
        **plan_words.answer(run),
    }
    nothing = pack_table(pd.DataFrame({"time": [], "risk": []}))
    return {"horizon": 0, "leads": [], "fan": {}, "forecasts": nothing, "plan": plan}


def _least_floor(run: Run, figure: Figure) -> float:
    """A plan has few curves and may have many rows, which must not squeeze their labels."""
    usual: float = figure.layout.yaxis.domain[0]
    return 1.6 * usual if is_planned(run) else usual - 0.1


def _stretched(domain: tuple[float, float], stretch: float) -> list[float]:
    return [edge if edge == 1 else edge * stretch for edge in domain]


VIEW = BufferView()
