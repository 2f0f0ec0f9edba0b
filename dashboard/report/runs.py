"""The report of one run."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from ...engine import sharing
from ...engine.core.export import to_csv
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.scenario import Scenario
from ...engine.labs import execute, get_lab
from ...engine.studies.configuration import configuration
from ...engine.studies.reporting import inapplicable, measured, notices, spelled
from ...engine.studies.trust import Obtain, trust_in
from ...engine.studies.what_if import effect_in_words
from ..moments import Slide
from ..place import Place
from ..views import figures_of, get_view
from .page import Report, Table, render
from .slides import small_print, tiles_of

MOST_JOBS_LISTED = 60_000
ON_A_SITE = "A job log, replayed on a Slurm site."


def how_to_repeat(scenario: Scenario) -> list[str]:
    return [sharing.to_toml(scenario).strip(), sharing.to_command(scenario)]


def metrics_csv(run: Run) -> str:
    return to_csv(pd.DataFrame(measured(run.metrics).items(), columns=["metric", "value"]))


def run_report(
    run: Run,
    title: str | None = None,
    notes: str = "",
    slides: Sequence[Slide] = (),
    place: Place | None = None,
    obtain: Obtain = execute,
    progress: Progress | None = None,
) -> str:
    progress = progress or Progress()
    obtain = cache(obtain)
    lab, trust = get_lab(run.scenario.lab), trust_in(run, obtain)
    shown = {
        metric: spelled(run, name)
        for name, metric in lab.metrics.items()
        if name in run.metrics and name not in inapplicable(run)
    }
    files = {"metrics.csv": metrics_csv(run)}
    if len(run.jobs) <= MOST_JOBS_LISTED:
        files["jobs.csv"] = to_csv(lab.job_table(run))
    progress.report(0.1, "Drawing the figures")
    figures = figures_of(run)
    del figures["timeline"]  # the replay shows it
    progress.report(0.4, "Working out the findings")
    findings, tables = get_view(lab.name).reported(run)
    progress.report(0.6, "Packing the replay")
    return render(
        Report(
            title=title or sharing.title_of(run.scenario),
            subtitle=f"A SchedScope report. {ON_A_SITE if 'site' in run.facts else lab.summary}",
            notes=notes,
            notices=notices([run], faults=None),
            tiles=dict(tiles_of([run], [trust])),
            trust=trust.sentences() if trust else (),
            trust_table=trust.table() if trust else (),
            findings=[*effect_in_words(run, obtain, trust), *lab.findings(run), *findings],
            configuration=configuration(run.scenario),
            replays={"": run},
            place=place or Place(),
            slides=slides,
            figures=figures,
            tables=[
                Table(("Metric", "Value"), [(m.label, v) for m, v in shown.items()], files),
                *(Table(header, rows) for header, *rows in tables),
            ],
            assumptions=small_print(run),
            scenarios=how_to_repeat(run.scenario),
        )
    )
