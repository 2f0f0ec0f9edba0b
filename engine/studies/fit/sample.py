"""Stretches of a log's earlier part, and how far a site's waits in them are from the record.

These are no scenarios, so the sweep's Runner cannot run them: a stretch opens with the jobs that
were really running, and knows nothing that happened after the cut.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...batch.model import reasons
from ...batch.preparation import Workload, prepare
from ...batch.scenario import BatchScenario
from ...batch.simulation import Simulation
from ...core.arrays import Floats
from ...core.progress import Progress
from ...sites.fitting.draft import Choice, Draft
from ...sites.model import Site
from ...sites.stored import to_toml
from ...traces.trace import LATENCY
from ...traces.trust.judging import TOLERANCE

STRETCHES, JOBS = 3, 1200  # in each
LONG = 10_000  # jobs
LEAD_IN = 0.25  # of a stretch's jobs, which let a queue form
LARGE = 1000  # nodes, beyond which stretches are half as long
ROUNDS = 500  # of the engine, between two looks at whether the work was cancelled


class Match(NamedTuple):
    error: float  # 0 if perfect. It adds the gaps in the mean wait, in groups' and in jobs'.
    ratio: float  # of the simulated mean wait to the recorded one


class Stretch:
    def __init__(self, scenario: BatchScenario, draft: Draft, first: int, last: int) -> None:
        """The jobs from the row `first` to before `last`, after a lead-in of earlier ones."""
        trace, begin = draft.seen.trace, max(0, first - int(LEAD_IN * (last - first)))
        jobs, self._draft = trace.jobs.iloc[:last], draft
        since, until = float(jobs["submit"].iat[begin]), float(jobs["submit"].iat[-1])
        self._length = draft.cut - since
        done = (since - jobs["recorded_start"]).clip(lower=0)
        jobs = jobs.assign(
            **(jobs[["submit", "eligible", "recorded_start"]] - since).clip(lower=0),
            runtime=jobs["runtime"] - done,
            requested=(jobs["requested"] - done).clip(lower=1),
        )[(jobs.index >= begin) | ((done > 0) & (done < jobs["runtime"]))]
        self.scored, jobs = jobs.index >= first, jobs.reset_index(drop=True)
        if (others := trace.unstarted) is not None:
            others = others[others["submit"].between(since, until)]
            others = others.assign(**(others[["submit", "eligible", "end"]] - since))
        origin = None if trace.origin is None else trace.origin + since
        self._trace = replace(trace, jobs=jobs, unstarted=others, origin=origin)
        self._scenario = scenario.replace(
            since=f"{trace.first_submit + since - 1e-4:.4f}s" if begin else scenario.since,
            first=None,
        )
        self._workloads: dict[Path, Workload] = {}
        self.jobs = jobs[self.scored]
        self.recorded = self._waits(jobs["recorded_start"].to_numpy())

    def _waits(self, starts: Floats) -> Floats:
        """Up to the cut, on both sides alike."""
        eligible = self._trace.jobs["eligible"].to_numpy()
        return np.asarray((np.fmin(starts, self._length) - eligible).clip(min=0)[self.scored])

    def simulated(self, file: Path, choice: Choice, progress: Progress) -> Floats:
        """On the site in that file, with the choice's priorities and scheduler."""
        scenario = self._scenario.replace(site=str(file))
        if file not in self._workloads:
            self._workloads[file] = prepare(scenario, self._trace)
        workload = self._workloads[file]
        assert workload.site
        priority, scheduling = self._draft.rules(choice)
        changes = {"priority": priority, "scheduling": scheduling}
        site: Site = workload.site.versions[0][1].model_copy(update=changes)
        setup = replace(workload.site, versions=[(0.0, site)])
        engine = Simulation(scenario, replace(workload, site=setup)).engine
        while engine.advance(self._length, ROUNDS):
            progress.report(progress.fraction, progress.text)
        starts = np.full(len(self.scored), np.nan)
        for time, why, job in engine.state.journal.past():
            if why in reasons.TAKES and np.isnan(starts[job]):
                starts[job] = time
        return self._waits(starts)


class Sample:
    """All of a short earlier part, or else stretches that are spread over it and end with it.

    A `long` sample is one stretch, in which a queue that keeps growing has time to show.
    """

    def __init__(
        self, scenario: BatchScenario, draft: Draft, folder: Path, long: bool = False
    ) -> None:
        self._scenario, self._draft, self._folder = scenario, draft, folder
        count = len(draft.seen.trace.jobs)
        self.large = len(draft.machine.each_node) > LARGE
        stretches, each = (1, LONG) if long else (STRETCHES, JOBS)
        each //= 1 + self.large
        spans = [(0, count)]
        if count > stretches * each:
            ends = (count * (at + 1) // stretches for at in range(stretches))
            spans = [(end - each, end) for end in ends]
        self.size = sum(last - first for first, last in spans)
        self.whole = self.size == count
        self._stretches = [Stretch(scenario, draft, *span) for span in spans]
        self._recorded = np.concatenate([each.recorded for each in self._stretches])
        jobs = pd.concat([each.jobs for each in self._stretches])
        labels = [
            jobs["partition"] + "/" + jobs["queue"] + "/" + jobs["qos"],
            jobs["account"] + "/" + jobs["user"],
            np.ceil(np.log2(jobs["size"].clip(lower=1)) / 2),
        ]
        self._groupings = [pd.factorize(each)[0] for each in labels]
        self._files: dict[Choice, Path] = {}

    def longer(self) -> "Sample":
        return Sample(self._scenario, self._draft, self._folder, long=True)

    def match(self, choice: Choice, progress: Progress) -> Match:
        # Preparing jobs takes long, and weights do not bear on it.
        alike = Choice(choice.exceptions, 1, 1, 1, 1, choice.shares)
        if alike not in self._files:
            self._files[alike] = self._folder / f"site-{choice.exceptions}-{choice.shares}.toml"
            self._files[alike].write_bytes(to_toml(self._draft.site(alike)).encode())
        waits = [each.simulated(self._files[alike], choice, progress) for each in self._stretches]
        simulated, recorded = np.concatenate(waits) + LATENCY, self._recorded + LATENCY
        gaps, scale = simulated - recorded, (simulated.sum() + recorded.sum()) / 2
        groups = [abs(np.bincount(codes, gaps)).sum() / scale for codes in self._groupings]
        jobs = abs(np.log(simulated / recorded)).mean()
        ratio = float(simulated.sum() / recorded.sum())
        whole = max(0, abs(np.log(ratio)) - TOLERANCE)
        return Match(float(2 * whole + np.mean(groups) + jobs / 2), ratio)
