"""The time limit by which a site admits each job."""

import math

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.frames import distinct_rows
from ...core.units import plural
from ...sites.model import Site
from ..model.requests import count_jobs

YEAR = 365 * 86400.0  # what Slurm plans with for a job that has no limit


def asked_times(
    versions: list[tuple[float, Site]], entries: pd.DataFrame, requested: pd.Series, stated: bool
) -> tuple[pd.Series, list[str]]:
    """If limits are `stated`, a job with none has none. Otherwise it has its partition's usual."""
    times = [
        [(each.max_time or YEAR) if stated else each.default_time or each.max_time for each in own]
        for own in (site.partitions for _, site in versions)
    ]
    in_force = np.searchsorted([since for since, _ in versions[1:]], entries["submit"], "right")
    limits = requested.fillna(pd.Series(np.array(times, float)[in_force, entries["partition"]]))
    if not (stated and (unlimited := count_jobs(entries, requested.isna()))):
        return limits, []
    return limits, [
        f"The log gives no time limit for {plural(unlimited, 'job')}. As in Slurm, they ask for "
        "the most that their partition allows, or else a year."
    ]


def excused(
    stated: Site, versions: list[tuple[float, Site]], entries: pd.DataFrame, ran: pd.Series
) -> tuple[pd.Series, list[str]]:
    """A job that `ran` with a longer limit than the site allows counts as within any limit."""
    over = ran & (entries["limit"] > _longest(stated, entries))
    if not over.any():
        return entries["limit"], []
    allowed = np.minimum.reduce([_longest(site, entries) for _, site in versions])
    jobs = plural(count_jobs(entries, over), "job")
    return entries["limit"].mask(over, np.minimum(entries["limit"], allowed)), [
        f"The log has {jobs} that ran with a longer time limit than "
        "the site allows, as when an administrator extends one. Those are let in, in what-ifs too."
    ]


def _longest(site: Site, entries: pd.DataFrame) -> Floats:
    def longest(at: int, qos: int, member: int) -> float:
        partition = site.partitions[at]
        owners = (*site.ranked_qos(at, qos), *site.lineage(site.associations[member]))
        walls = [each.max_wall for each in owners if site.scheduling.enforce_limits]
        limits = (partition.max_time, next((wall for wall in walls if wall is not None), None))
        return min((limit for limit in limits if limit is not None), default=math.inf)

    kinds, distinct = distinct_rows(entries[["partition", "qos", "association"]])
    return np.asarray(np.take([longest(*key) for key in distinct], kinds))
