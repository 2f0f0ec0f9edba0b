"""How good the runtime estimates were, and what other predictors would have changed."""

from typing import cast

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component
from plotly.graph_objects import Figure

from ...engine.batch.predictors import PREDICTORS
from ...engine.batch.results.metrics import METRICS
from ...engine.batch.scenario import BatchScenario
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import count, percent, plural, show
from ...engine.studies.reporting import KILLED, LOST_WORK
from ...engine.traces.groups import counted
from ..components.cards import metric_name, table_card
from ..figures import prediction
from ..services import link_to
from .base import Panel
from .related import related_run

HEIGHT = 280  # pixels; two rows and the top of the table fit on one screen
FEW_JOBS = 1000  # up to this, every predictor is run for comparison
MANY_JOBS = 50_000  # beyond this, none is: each would take as long as the run itself
COMPARED = (
    *("prediction_accuracy", "underestimated", "backfilled"),
    *("mean_wait", "mean_bounded_slowdown", "max_wait"),
)


def _phases(run: Run) -> list[BatchScenario]:
    return [settings for _, settings in cast(BatchScenario, run.scenario).phases()]


def _ran(run: Run) -> pd.DataFrame:
    """The jobs that ran, with the requests of moulded ones scaled as their estimates were."""
    jobs = run.jobs[run.jobs["end"].notna() & counted(run)]
    slack = jobs["requested"] / jobs["predicted"]
    moulded = (jobs["size"] != jobs["asked_size"]) & (jobs["predicted"] > 0)
    return jobs.assign(requested=jobs["requested"].mask(moulded, jobs["estimate"] * slack))


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    jobs = _ran(run)
    scatter, last = prediction.predicted_against_actual(jobs), _phases(run)[-1]
    figures = {"predicted-against-actual": scatter}
    if last.predictor == "cluster" and len(categories := run.tables["categories"]):
        figures["runtime-categories"] = prediction.categories_and_bounds(categories, last.margin)
    figures["prediction-errors"] = prediction.error_sizes(jobs)
    figures["backfilled-jobs"] = prediction.backfilled_and_outlived(jobs, run.dates)
    for figure in figures.values():
        figure.update_layout(height=HEIGHT)
    if "runtime-categories" not in figures:
        scatter.update_layout(height=2 * HEIGHT + 12)  # and the gap between two cards
    return figures


def _sentences(run: Run, progress: Progress) -> list[str]:
    metrics, phases = run.metrics, _phases(run)
    names = ", then ".join(dict.fromkeys(settings.predictor for settings in phases))
    found = [
        f"With the {names} predictor, estimates were {percent(metrics['prediction_accuracy'])} "
        f"accurate, {percent(metrics['underestimated'])} of jobs were underestimated, and "
        f"{count(metrics['backfilled'])} of {plural(metrics['jobs'], 'job')} backfilled."
    ]
    if metrics["underestimated"]:
        found.append(
            "A job that outlives its estimate runs on, and is then planned with its request. "
            "That can put off a reservation, so watch the longest wait as well as the mean."
        )
    if phases[-1].predictor == "cluster" and run.tables["categories"].empty:
        found.append(
            "Too few jobs finished before the last one arrived to fit categories, so the requests "
            "were used. Replay more jobs."
        )
    return found


def _alternatives(run: Run, progress: Progress) -> Component:
    """The same scenario under other predictors, each a link to its run."""
    scenario = cast(BatchScenario, run.scenario)
    if scenario.branch:
        return html.Div()
    names = [name for name in PREDICTORS.choices() if name not in PREDICTORS.plugged]
    if len(run.jobs) > FEW_JOBS:
        names = ["requested", "oracle"]
    # Where jobs are killed or work is lost, a predictor also changes how much.
    setbacks = (KILLED, LOST_WORK) if run.metrics[LOST_WORK] else ()
    compared, rows = [*COMPARED, *setbacks], []
    for name in dict.fromkeys([*names, scenario.predictor]):
        other = scenario.replace(predictor=name)
        label: Component = dcc.Link(name, f"{link_to(other)}&tab=prediction", refresh=True)
        if name == scenario.predictor:
            label, metrics = html.Strong(f"{name} (this run)"), run.metrics
        elif len(run.jobs) > MANY_JOBS:
            rows.append([label, "open it to run it", *[""] * (len(compared) - 1)])
            continue
        else:
            metrics = related_run(run, other, progress).metrics
        rows.append([label, *(show(metrics[key], METRICS[key].unit) for key in compared)])
    header = [metric_name(METRICS[key]) for key in compared]
    return table_card(["Predictor", *header], rows, id="predictors")


def _applies(run: Run) -> bool:
    """A site plans by time limits, and takes no predictor."""
    estimates = "site" not in run.facts and any(each.uses_estimates for each in _phases(run))
    return run.metrics["jobs"] > 0 and estimates


PREDICTION = Panel(
    "prediction",
    "Prediction",
    _figures,
    _sentences,
    _alternatives,
    applies=_applies,
)
