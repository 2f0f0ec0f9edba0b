"""The mean wait in each partition of a site, for each setting of a sweep."""

import pandas as pd

from ...core.units import show
from ..compare import MOST_PARTITIONS, PartitionWait
from .summary import Baseline, choose_baseline
from .sweep import Sweep


def partition_rows(sweep: Sweep, baseline: Baseline | None = None) -> list[list[str]]:
    """A header and a row a setting, or nothing. A change is over the windows that both finished."""
    plan = sweep.plan
    waits = pd.DataFrame(
        [each.partitions if each and not each.error else {} for each in sweep.outcomes]
    )
    if len(waits.columns) < 2:
        return []
    option, value = baseline or choose_baseline(plan)
    place, names = list(plan.values).index(option), list(waits)[:MOST_PARTITIONS]
    windows = waits[names].to_numpy(float).reshape(-1, plan.windows, len(names))
    tables = {
        setting: pd.DataFrame(each, columns=names)
        for setting, each in zip(plan.settings, windows, strict=True)
    }

    def cell(name: str, own: pd.DataFrame, rival: pd.DataFrame) -> str:
        both = own[name].notna() & rival[name].notna()
        change = PartitionWait(name, rival[name][both].mean(), own[name][both].mean()).change
        return f"{show(own[name].mean(), 'duration')} {change}".strip()

    against = f"Mean wait, against {option}={plan.show(option, value)}"
    return [[against, *names]] + [
        [plan.label(setting), *(cell(name, own, rival) for name in names)]
        for setting, own in tables.items()
        for rival in [tables[(*setting[:place], value, *setting[place + 1 :])]]
    ]
