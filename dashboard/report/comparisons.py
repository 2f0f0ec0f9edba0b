"""The report of a comparison."""

from collections.abc import Sequence

import pandas as pd

from ...engine.core.export import to_csv
from ...engine.core.run import Run
from ...engine.labs import execute, get_lab
from ...engine.studies import compare
from ...engine.studies.compare import letter
from ...engine.studies.configuration import configurations
from ...engine.studies.divergence import first_difference
from ...engine.studies.reporting import inapplicable, notices
from ...engine.studies.trust import Obtain, basis_of, check_rows, in_words, table_of, trusts_of
from ..figures.comparison import comparison_figures
from ..moments import Slide
from ..place import Place
from .page import Report, Table, render
from .runs import how_to_repeat
from .slides import headlines_of, small_print_of, tiles_of


def comparison_tables(runs: Sequence[Run], other: int = 1) -> dict[str, pd.DataFrame]:
    changes = compare.job_changes(runs[0], runs[other])
    tables = {"metrics.csv": compare.metric_table(runs).reset_index(), "job-changes.csv": changes}
    for column in compare.grouped_by(changes):
        tables[f"by-{column}.csv"] = compare.changes_by(changes, column).reset_index()
    return tables


def comparison_report(
    runs: Sequence[Run],
    title: str | None = None,
    notes: str = "",
    other: int = 1,
    slides: Sequence[Slide] = (),
    place: Place | None = None,
    obtain: Obtain = execute,
) -> str:
    """The baseline replays beside run `other`, by default at their first difference."""
    lab, labels = get_lab(runs[0].scenario.lab), compare.labels(runs)
    rows = [
        [
            metric.label,
            *(f"{value} {change}".strip() for value, change, _ in cells),
        ]
        for metric, cells in compare.metric_rows(runs, inapplicable(*runs))
    ]
    trusts, letters = trusts_of(runs, obtain), [letter(index) for index in range(len(runs))]
    rows += check_rows(runs, trusts)
    files = {name: to_csv(table) for name, table in comparison_tables(runs, other).items()}
    place = place or Place()
    if place.step is None and place.time is None:
        divergence = first_difference(runs[0], runs[other])
        place = place.model_copy(update={"step": divergence and divergence.steps})
    return render(
        Report(
            title=title or f"{lab.title}: a comparison of {len(runs)} runs",
            subtitle=" · ".join(labels),
            notes=notes,
            notices=notices(runs, letters),
            tiles=dict(tiles_of(runs, trusts)) if len(runs) == 2 else {},
            headlines=headlines_of(runs, labels, trusts) if len(runs) > 2 else (),
            trust=in_words(trusts, letters),
            trust_table=table_of(trusts),
            findings=compare.all_findings(runs, trusts),
            configuration=configurations([run.scenario for run in runs], letters),
            replays={labels[index]: runs[index] for index in (0, other)},
            place=place,
            slides=slides,
            figures=comparison_figures(runs, other, basis_of(trusts[0], trusts[other])),
            tables=[Table(["Metric", *labels], rows, files)],
            assumptions=small_print_of(runs, letters),
            scenarios=[
                f"# {letter(index)}\n{code}"
                for index, run in enumerate(runs)
                for code in how_to_repeat(run.scenario)
            ],
        )
    )
