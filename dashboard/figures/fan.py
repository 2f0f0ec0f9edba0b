"""One forecast of the buffer as a still figure, for notebooks and reports."""

import numpy as np
import plotly.graph_objects as go

from ...engine.core.run import Run
from ...engine.core.units import clock, percent
from .theme import BAD, BLUE, MUTED, ORANGE, faded, new_figure, time_unit


def telling_forecast(run: Run) -> int:
    """The row of one with the first overflow in sight; else of the riskiest, or the fullest."""
    forecasts = run.tables["forecasts"]
    ahead = run.metrics["first_overflow"] - forecasts["time"]
    in_sight = ahead.between(0, 0.75 * run.facts["horizon"])
    telling = next(
        (each for each in (in_sight, forecasts["risk"]) if each.any()), forecasts["fill"]
    )
    return int(telling.idxmax())


def fan_figure(run: Run, row: int) -> go.Figure:
    facts, levels, made = run.facts, run.tables["levels"], run.tables["forecasts"].iloc[row]
    fan, now = run.tables["fan"].query(f"forecast == {row}"), made["time"]
    seconds, unit = time_unit(now + facts["horizon"])
    title = f"The forecast at {clock(now)}: {percent(made['risk'])} risk of overflow"
    figure = new_figure(
        title, f"Time ({unit})", f"Held ({facts['unit']})", legend_traceorder="normal"
    )
    x = np.append(now, now + fan["lead"] * facts["step"]) / seconds

    def edge(name: str) -> dict[str, object]:
        return {
            "x": x,
            "y": np.append(made["fill"], fan[name]) * facts["capacity"],
            "mode": "lines",
        }

    for share, opacity in ((95, 0.2), (50, 0.36)):
        figure.add_scatter(**edge(f"low{share}"), name=f"{share}%", line_width=0, showlegend=False)
        fill = {"fill": "tonexty", "fillcolor": faded(ORANGE, opacity)}
        figure.add_scatter(**edge(f"high{share}"), name=f"{share}%", line_width=0, **fill)
    figure.add_scatter(**edge("median"), name="Median", line_color=ORANGE)
    last = min(now + facts["horizon"], run.jobs["observed"].iloc[-1])
    for name, span, line in (
        ("So far", (now - 2 * facts["horizon"], now), {"color": BLUE}),
        ("What happened", (now, last), {"color": MUTED, "dash": "dot"}),
    ):
        part = levels[levels["time"].between(*span)]
        held = part["fill"] * facts["capacity"]
        figure.add_scatter(name=name, x=part["time"] / seconds, y=held, mode="lines", line=line)
    return figure.add_hline(y=facts["capacity"], line={"color": BAD, "width": 1})
