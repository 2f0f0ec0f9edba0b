"""The log's jobs from before a run's first. They are not simulated, but fair share remembers."""

import math
import re

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...core.units import plural
from ...sites.model import Site
from ...traces.segments import recorded_segments
from ...traces.trace import Trace
from ..allocators.shared.usage import billed, billing_weights, decayed
from ..model.requests import CPU, GPU, MEMORY, TYPED
from .events import Clock
from .members import associations_of, qos_of


class Earlier:
    def __init__(self, whole: Trace, first_submit: float, warm_up: float = 0) -> None:
        self._unit, self._warm_up = whole.size_detail, warm_up
        self.jobs = jobs = whole.jobs[whole.jobs["submit"] < first_submit]
        # A job whose start was not recorded is taken not to have waited.
        started = jobs.assign(recorded_start=jobs["recorded_start"].fillna(jobs["eligible"]))
        ran = recorded_segments(started, whole.parts)
        self._ran = ran.assign(start=ran["start"] - first_submit, end=ran["end"] - first_submit)

    def notices(self) -> list[str]:
        if self._warm_up or not (left := self._ran["job"][self._ran["end"] > 0].nunique()):
            return []
        return [
            f"The machine starts empty, without {plural(left, 'earlier job')} that the log shows "
            "still running or waiting. So the first waits may be too short."
        ]

    def usage(self, versions: list[tuple[float, Site]], clock: Clock) -> tuple[Floats, list[str]]:
        """By association, when the run begins: the site's, and what these jobs used after that."""
        site = versions[0][1]
        usage, half_life = np.zeros(len(site.associations)), site.priority.half_life
        if not any(version.priority.fairshare for _, version in versions):
            return usage, []
        at = None if site.usage_at is None else clock.at(site.usage_at)
        if at is None or at > self._warm_up:
            at = -math.inf
        else:
            at = min(at, 0)
            usage += [each.usage if each.user else 0.0 for each in site.associations]
            usage *= math.exp2(at / (half_life or math.inf))

        ran = self._ran.assign(
            start=self._ran["start"].clip(at), end=self._ran["end"].clip(None, 0)
        )
        ran = ran[ran["end"] > ran["start"]]
        if ran.empty:
            none = (
                "Fair share starts from no usage, as the site has none from before the first job."
            )
            return usage, [none] * math.isinf(at)
        associations, rates = self._bills(site, ran)
        start, end = ran["start"].to_numpy(), ran["end"].to_numpy()
        used = decayed(
            decayed(0 * rates, rates, end - start, half_life), 0 * rates, -end, half_life
        )
        recorded = f"what the log records of {plural(ran['job'].nunique(), 'earlier job')}"
        return usage + np.bincount(associations, used, len(usage)), [
            f"Fair share starts from {recorded}, as the site has no usage from before the run."
            if math.isinf(at)
            else f"Fair share starts from the site's usage and {recorded}."
        ]

    def _bills(self, site: Site, ran: pd.DataFrame) -> tuple[Ints, Floats]:
        """Each segment's association, and the rate at which that was billed."""
        jobs, types = self.jobs.iloc[ran["job"]], site.gpu_types
        partitions = pd.Index([each.name for each in site.partitions]).get_indexer(
            jobs["partition"]
        )
        partitions = np.where(partitions < 0, site.default_partition, partitions)
        weights = np.array([billing_weights(each, types) for each in site.partitions])
        amounts = self._amounts(site, ran, jobs, partitions)
        rates = billed(site.priority, weights[partitions], amounts)

        associations = associations_of(site, jobs, partitions)
        factors = np.array([*(each.usage_factor for each in site.qos), 1.0])  # last, if unknown
        return associations, rates * factors[qos_of(site, jobs, associations)]

    def _amounts(
        self, site: Site, ran: pd.DataFrame, jobs: pd.DataFrame, partitions: Ints
    ) -> Floats:
        """What each segment held, in the order of `billing_weights`."""
        unit = self._unit
        held = ran.reindex(columns=["cpus", "memory", "gpus", "nodes"]).assign(
            **{unit: ran["size"]}
        )
        nodes, types = held["nodes"].fillna(1), site.gpu_types
        # Where the log counts only nodes, they were whole.
        sizes = [
            [site.each_node[n].kind.cpus for n in site.indices(p.nodes)] for p in site.partitions
        ]
        whole = np.array([min(each, default=1) for each in sizes])[partitions]
        amounts = np.zeros((len(ran), TYPED + len(types) + 1))
        amounts[:, CPU] = held["cpus"].fillna(nodes * (whole if unit == "nodes" else 1))
        amounts[:, [MEMORY, GPU]], amounts[:, -1] = held[["memory", "gpus"]].fillna(0), nodes
        for at, name in enumerate(types if "gpu_types" in jobs else ()):
            counts = jobs["gpu_types"].str.extract(rf"(?i)(?:^|,){re.escape(name)}:(\d+)")[0]
            amounts[:, TYPED + at] = counts.astype(float).fillna(0)
        return amounts
