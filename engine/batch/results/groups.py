"""The group that stands out in a run, if any does."""

import pandas as pd

from ...core.run import Run
from ...core.units import duration, percent, plural
from ...traces.groups import UNSTATED, Grouping, groups_of, waits_of, work_of

FEWEST_JOBS = 5  # on either side, for a difference in waits to be worth a sentence


def group_findings(run: Run) -> list[str]:
    ran = run.jobs[run.jobs["end"].notna()]
    groups = {by: names[ran.index] for by, names in groups_of(run).items()}
    return [*_slowest(waits_of(ran), groups), *_largest(work_of(ran), groups)]


def _slowest(waits: pd.Series, groups: dict[Grouping, pd.Series]) -> list[str]:
    """Of those that wait twice as long as the rest, the one that explains most of the spread."""
    found = []
    for by, names in groups.items():
        own = waits.groupby(names).agg(["size", "sum", "mean"]).drop(UNSTATED, errors="ignore")
        others = len(waits) - own["size"]
        own["rest"] = (waits.sum() - own["sum"]).clip(lower=0) / others
        own["spread"] = (own["mean"] - own["rest"]) ** 2 * own["size"] * others
        enough = (own["size"] >= FEWEST_JOBS) & (others >= FEWEST_JOBS)
        slow = own[enough & (own["mean"] >= 2 * own["rest"] + 60)]
        for name, group in slow.nlargest(1, "spread").iterrows():
            sentence = (
                f"The {plural(group['size'], 'job')} of {by.called(name)} waited "
                f"{duration(group['mean'])} on average, against {duration(group['rest'])} for "
                "the rest."
            )
            found.append((group["spread"], sentence))
    return [max(found)[1]] if found else []


def _largest(work: pd.Series, groups: dict[Grouping, pd.Series]) -> list[str]:
    """An account, else a user, that has a third of the work and over twice an equal share."""
    for by in sorted(groups):
        if by.column in ("account", "user") and work.any():
            shares = work.groupby(groups[by]).sum() / work.sum()
            name = shares.idxmax()
            if name != UNSTATED and shares[name] > max(1 / 3, 2 / len(shares)):
                return [
                    f"{by.label} {name} has {percent(shares[name])} of the work, in "
                    f"{percent((groups[by] == name).mean())} of the jobs."
                ]
    return []
