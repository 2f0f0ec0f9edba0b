"""The workflow lab's figures."""

import numpy as np
import plotly.graph_objects as go

from ...engine.core.run import Run
from ...engine.core.units import capitalised, duration, number, percent
from .bounds import BOUND, mark, with_bound
from .graph_layout import by_group, by_task, is_readable
from .theme import COLOURS, JOB_COLOURS, MUTED, faded, new_figure, text, time_unit
from .timeline import timeline_figure

CRITICAL = COLOURS[1]
MOST_LABELS = 16
LINE_LETTERS = 70  # across the graph; longer names are left to the legend and the hover


def processor_labels(run: Run) -> list[str]:
    """Each name with its speed and island, where those differ."""
    speeds, islands = run.facts["speeds"], run.facts["islands"]
    return [
        text(name[:12])
        + (f" ×{number(speed) if speed < 1e4 else f'{speed:.3g}'}" if len(set(speeds)) > 1 else "")
        + (f", island {island + 1}" if islands[-1] else "")
        for name, speed, island in zip(run.resources.names, speeds, islands, strict=True)
    ]


def workflow_timeline(run: Run) -> go.Figure:
    figure = timeline_figure(run)
    rows = range(0, run.resources.count, -(-run.resources.count // MOST_LABELS))
    labels = processor_labels(run)
    figure.layout.yaxis.update(tickvals=list(rows), ticktext=[labels[row] for row in rows])
    noun = f"{capitalised(run.resources.noun)}s"  # the labels stand in its place
    figure.layout.annotations = [note for note in figure.layout.annotations if note.text != noun]
    return with_bound(figure, run)


def graph_figure(run: Run) -> go.Figure:
    separate = is_readable(run)
    node_of, nodes, links = by_task(run) if separate else by_group(run)
    x, y = nodes["column"].to_numpy(), (nodes["row"] - (nodes["rows"] - 1) / 2).to_numpy()
    figure = new_figure("Tasks and their critical path" if separate else "Groups of tasks")
    for critical in False, True:
        ends = links.loc[links["critical"] == critical, ["source", "target"]].to_numpy()
        across, down = (np.insert(at[ends].astype(float), 2, np.nan, 1).ravel() for at in (x, y))
        line = {"color": CRITICAL if critical else faded(MUTED, 0.5), "width": 1 + 2 * critical}
        figure.add_scatter(
            x=across, y=down, mode="lines", line=line, name="Critical path", showlegend=critical
        )
    figure.update_traces(hoverinfo="skip")

    counts = nodes["tasks"].map(lambda tasks: f" ×{tasks:,}" if tasks > 1 else "")
    names = nodes["label"].map(text) + counts
    fits = nodes["label"].str.len().max() * (x.max() + 1) <= LINE_LETTERS
    kind_of, kinds = run.jobs["group"].factorize()
    kind_of = kind_of[np.unique(node_of, return_index=True)[1]]
    for kind in np.unique(kind_of):
        own = kind_of == kind
        colour = JOB_COLOURS[kind % len(JOB_COLOURS)]
        figure.add_scatter(
            x=x[own],
            y=y[own],
            mode="markers+text",
            name=text(kinds[kind][:24]),
            text=(names if fits else counts)[own].tolist(),
            hovertext=names[own].tolist(),
            hoverinfo="text",
            textposition="top center",
            textfont_size=10,
            marker={"size": 13 + 4 * np.log(nodes["tasks"][own]), "color": colour, "opacity": 1},
            showlegend=1 < len(kinds) <= len(JOB_COLOURS),
        )
    figure.update_xaxes(visible=False, range=[-0.5, x.max() + 0.5])
    figure.update_yaxes(visible=False, range=[y.max() + 0.5, y.min() - 0.8])
    return figure.update_layout(
        height=max(340, 120 + 24 * int(nodes["rows"].max())),
        margin={"l": 24, "t": 52},
        legend={"y": 0, "yanchor": "top", "itemsizing": "constant"},
    )


def utilisation_figure(run: Run) -> go.Figure:
    jobs, count = run.jobs, run.resources.count
    busy = np.bincount(jobs["processor"], jobs["end"] - jobs["start"], count)
    shares = busy / (run.metrics["makespan"] or 1)
    figure = new_figure("How busy each processor is", "Processor", "Share of the makespan")
    labels = [percent(share) for share in shares] if count <= 16 else None
    figure.add_bar(x=processor_labels(run), y=shares, text=labels, name="")
    return figure.update_yaxes(range=[0, 1], tickformat=".0%").update_xaxes(type="category")


def convergence_figure(run: Run, genetic: bool) -> go.Figure:
    stages = run.tables["convergence"]
    if not genetic:
        stages = stages.drop_duplicates("tried", keep="last")
    seconds, unit = time_unit(stages["best"].max())
    x_title = "Generation" if genetic else "Plans tried"
    figure = new_figure("How the search converged", x_title, f"Makespan ({unit})")
    x, best = stages["tried"], stages["best"] / seconds
    figure.add_scatter(x=x, y=best, name="Leading plan", mode="lines", line_shape="hv")
    if genetic:
        mean = stages["other"] / seconds
        figure.add_scatter(x=x, y=mean, name="Average plan", line={"color": MUTED, "width": 1})
    bound = [run.metrics["lower_bound"] / seconds] * 2
    line = {"color": BOUND, "dash": "dash"}
    return figure.add_scatter(x=[0, x.max()], y=bound, name="Lower bound", mode="lines", line=line)


def spread_figure(run: Run) -> go.Figure:
    makespans = run.tables["executions"]["makespan"]
    seconds, unit = time_unit(makespans.max())
    figure = new_figure("Makespans with noisy task times", f"Makespan ({unit})", "Executions")
    counts, edges = np.histogram(makespans / seconds, min(40, 5 + len(makespans) // 10))
    figure.add_bar(x=(edges[:-1] + edges[1:]) / 2, y=counts, name="", opacity=0.75)
    planned, late = run.metrics["makespan"], run.metrics["executed_p95"]
    mark(figure, planned / seconds, f"Planned: {duration(planned)}", BOUND, "right")
    mark(figure, late / seconds, f"95%: {duration(late)}", CRITICAL, "left")
    return figure.update_layout(bargap=0.06)
