"""A plan's figures for programs."""

from typing import Any

import pandas as pd

from ..brief import Brief
from ..sweep.summary import estimate, gap
from .costs import Yearly
from .horizon import spread
from .results import Results
from .study import Study

_VERDICTS = {-1: "lower", 0: "tie", 1: "higher"}


def _finished(study: Study) -> Results:
    results = study.results()
    assert results, "only a study with ranges is exported"
    return results


def runs_table(study: Study) -> pd.DataFrame:
    """A row for each option and workload."""
    results = _finished(study)
    return pd.DataFrame(
        {"option": candidate.name, "workload": at + 1}
        | outcome.metrics
        | {f"yearly_{name}": results.yearly(name)[row, at] for name in Yearly._fields}
        | {"error": outcome.error}
        for row, candidate in enumerate(study.candidates)
        for at, outcome in enumerate(results.outcomes[row])
    )


def _paired(values: Any, row: int) -> dict[str, Any]:
    effect = gap(values[row], values[0])
    each = effect.difference
    return {
        "mean": estimate(values[row]).mean,
        **{"difference": each.mean, "low": each.low, "high": each.high},
        "verdict": "baseline" if not row else _VERDICTS[effect.sign] if each.count else "",
    }


def options_table(study: Study) -> pd.DataFrame:
    """A row an option: its measure, the paired difference with its interval, and its costs."""
    results, horizons = _finished(study), study.horizons()
    rows = []
    for row, candidate in enumerate(study.candidates):
        years = spread(horizons[row]) if horizons else ()
        rows.append(
            {"option": candidate.name, "price": candidate.price}
            | _paired(results.values(study.plan.measure), row)
            | {f"yearly_{name}": results.yearly(name)[row].mean() for name in Yearly._fields}
            | dict(zip(("years_earliest", "years", "years_latest"), years, strict=False))
            | {"error": results.error(row)}
        )
    return pd.DataFrame(rows)


def groups_table(study: Study) -> pd.DataFrame:
    """A row for each option and group: its mean time queued, paired like the measure."""
    results = _finished(study)
    return pd.DataFrame(
        {"option": candidate.name, "by": column, "group": name, "jobs": jobs} | _paired(waits, row)
        for column in results.outcomes[0][0].queued
        for name, jobs in results.groups(column).items()
        for waits in [results.queued(column, name)]
        for row, candidate in enumerate(study.candidates)
    )


def recommended(study: Study) -> str | None:
    chosen = study.decision(_finished(study)).chosen
    return None if chosen is None else study.candidates[chosen].name


def as_object(study: Study, brief: Brief) -> dict[str, Any]:
    results = _finished(study)
    return {
        "answer": study.decision(results).answer.name.lower(),
        "recommended": recommended(study),
        **brief.words(),
        **{"measure": study.plan.measure, "workloads": results.workloads},
        "options": options_table(study).to_dict("records"),
        "groups": groups_table(study).to_dict("records"),
    }
