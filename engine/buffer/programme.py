"""An observing plan on the hardware: its rows after any edits, each with its pipeline's time."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import pandas as pd

from ..core.errors import InputError, blaming
from ..core.intake import Intake
from ..core.sources import Source, locate
from ..core.units import Dates
from ..tables.options import blaming_options_of
from .measures import MEASURES
from .pipelines import Pipeline, pipeline_of
from .plan_edits import edited
from .plan_files import find_workflow, folder_of, namesakes
from .plan_table import Written, read_plan
from .samples import SAMPLES
from .scenario import BufferScenario

MEASURE = MEASURES["TB/s"]  # of every plan, so that editing a rate never changes the units
LONGEST_PIPELINE = 1e10  # seconds; beyond it, the clock could not tell short times apart


@dataclass(frozen=True, eq=False)
class Programme:
    """`rows` are in order of start, in seconds and PB/s. A pipeline's `runtime` is its `work`
    over the `speed` that an island reaches on it, and `pipeline` is its number, or -1."""

    rows: pd.DataFrame
    pipelines: tuple[Pipeline, ...]
    dates: Dates | None
    intake: Intake

    @property
    def span(self) -> float:
        """From the first start until observing ends."""
        return float((self.rows["start"] + self.rows["duration"]).max() - self.rows["start"].min())


def written_plan(scenario: BufferScenario) -> tuple[pd.DataFrame, Written]:
    """The rows as edited, in the file's units, and the file itself."""
    with blaming_options_of(scenario):
        source = locate(scenario.source, SAMPLES)
        written = read_plan(source, scenario.unit, scenario.decimal, scenario.date_order)
    rows = edited(written, scenario.edits)
    return rows.sort_values("start", kind="stable", ignore_index=True), written


def workflows_of(scenario: BufferScenario, rows: pd.DataFrame) -> dict[str, Source]:
    found, folder = {}, folder_of(scenario.source)
    for name in filter(None, rows["workflow"].unique()):
        with _blaming(rows[rows["workflow"] == name].iloc[0]):
            found[name] = find_workflow(name, folder)
    return found


def load_programme(scenario: BufferScenario) -> Programme:
    rows, written = written_plan(scenario)
    if not rows["rate"].any():
        blamed = "edits" if written.rows["rate"].any() else "source"
        raise InputError("Every rate in the plan is 0, so it needs no buffer. Give some.", blamed)
    rows["speed"], rows["pipeline"] = float(sum(scenario.processor_speeds)), -1
    pipelines, notices = list[Pipeline](), list(written.intake.notices)
    for name, source in workflows_of(scenario, rows).items():
        own = rows["workflow"] == name
        with _blaming(rows[own].iloc[0]):
            pipeline = pipeline_of(source, scenario)
        rows.loc[own, "work"] = rows["work"].fillna(pipeline.work)
        rows.loc[own, "speed"] = pipeline.work / (pipeline.plan.makespan or 1e-30)
        rows.loc[own, "pipeline"] = len(pipelines)
        pipelines.append(pipeline)
        notices += pipeline.notices
        if len(same := namesakes(name)) > 1 and same[0].path == source.path:
            notices.append(f"Several uploads are called '{name}'. The newest was used.")
    earliest = 0.0 if written.origin is None else float(rows["start"].min())
    rows["start"] = (rows["start"] - earliest).round(6)
    rows["rate"] *= MEASURE.per_step(1.0)
    rows["runtime"] = rows["work"] / rows["speed"]
    if (slowest := rows.loc[rows["runtime"].idxmax()])["runtime"] > LONGEST_PIPELINE:
        raise InputError(
            f"The pipeline of '{slowest['name'][:80]}' would take over 300 years. Give it less "
            "work, or the islands more speed.",
            "speeds",
        )
    dates = None if written.origin is None else Dates(written.origin + earliest, "UTC")
    intake = replace(written.intake, notices=tuple(notices), selected=len(rows))
    return Programme(rows, tuple(pipelines), dates, intake)


def _blaming(row: pd.Series) -> AbstractContextManager[None]:
    if "workflow" in row["edited"].split():
        return blaming("edits")
    return blaming("source", f"Line {row['line']} of the plan: ")
