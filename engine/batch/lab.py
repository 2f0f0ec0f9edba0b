"""The batch lab, as the rest of the program sees it."""

import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd

from ..core.lab import Explanation, Lab
from ..core.notices import Notice
from ..core.progress import Progress
from ..core.run import Run, Verdict
from ..core.sources import Inputs
from ..sites.load import SITES, load_site
from ..traces.groups import counted, held_of, waits_of
from ..traces.load import load_trace, quotable
from ..traces.samples import SAMPLES
from ..traces.selection import time_in
from ..traces.trust.judging import judge
from ..traces.windows import windows
from .audit import audit
from .audit.site import audit_site
from .branches import is_dated, without_dates
from .model import reasons
from .model.causes import Wait
from .model.segments import by_segment, jobs_of_segments
from .preparation import prepare
from .results import summary
from .results.attempts import places_of
from .results.cap import cap_columns
from .results.edited import branch_notices, edit_notices
from .results.explaining import history_of, moment_of, story, waits_by_cause
from .results.metrics import CURVES, METRICS
from .results.record import record
from .results.traffic.sharing import JOB_COLUMNS, TRAFFIC_CURVES, TRAFFIC_METRICS, with_traffic
from .results.traffic.slowing import SLOWING_COLUMNS, SLOWING_METRICS
from .results.waits.explain import not_queued
from .results.waits.obstacles import Obstacles
from .scenario import BatchScenario
from .simulation import Simulation

_causes: WeakKeyDictionary[Run, pd.DataFrame] = WeakKeyDictionary()


def causes_of(run: Run, progress: Progress | None = None) -> pd.DataFrame:
    """Each job's wait by cause, worked out when first asked for."""
    if run not in _causes:
        _causes[run] = waits_by_cause(history_of(run), progress=progress)
    return _causes[run]


class BatchLab(Lab[BatchScenario]):
    name = "batch"
    title = "Batch"
    command = "run"
    summary = "Replay a job log on a flat machine, a mesh or a torus with optical links."
    samples = SAMPLES
    metrics = METRICS | TRAFFIC_METRICS | SLOWING_METRICS
    curves = CURVES | TRAFFIC_CURVES
    scenario_type = BatchScenario

    def read(
        self, values: Mapping[str, Any], build: Callable[[Mapping[str, Any]], BatchScenario]
    ) -> BatchScenario:
        """A branch may be given a date, which becomes a time into the run."""
        if not is_dated(text := str(values.get("branch"))):
            return build(values)
        base = build({**values, "branch": None})
        return base.replace(branch=without_dates(text, partial(self.moment, base)))

    def moment(self, scenario: BatchScenario, text: str) -> float:
        """Of a branch, from a time or a date."""
        return time_in(load_trace(scenario), text, scenario, "branch", scenario.load)

    def inputs(self, option: str) -> Inputs:
        return SITES if option == "site" else super().inputs(option)

    def simulate(self, scenario: BatchScenario, progress: Progress) -> Run:
        progress.report(0.0, "Reading the log")
        trace = load_trace(scenario, progress)
        workload = prepare(scenario, trace)
        began = time.perf_counter()
        simulation = Simulation(quotable(scenario), workload)
        simulation.run(progress)
        run = record(simulation)
        run.simulate_seconds = time.perf_counter() - began
        if trace.titles:
            run.facts["titles"] = trace.titles
        if trace.dates:
            run.facts["dates"] = trace.dates._asdict()
        if edited := edit_notices(scenario, trace, workload):
            run.facts["changes"] = [notice.plain() for notice in edited]
        if trust := judge(run, trace, workload.site.fit if workload.site else None):
            run.facts["trust"] = trust.plain()
        return with_traffic(run, progress) if scenario.traffic and scenario.network.boxed else run

    def audit(self, run: Run) -> list[str]:
        return list(self.verdict(run).violations)

    def verdict(self, run: Run) -> Verdict:
        history, scenario = cache(lambda: history_of(run)), self.scenario_of(run)
        if scenario.on_site:
            return audit_site(run, scenario, lambda step, n: moment_of(history(), step).queue(n))

        def waits(step: int, most: int) -> list[Wait]:
            obstacles = Obstacles(history(), step)
            return list(map(obstacles.of, obstacles.queue[:most]))

        return audit(run, scenario, waits)

    def warnings(self, run: Run) -> list[str]:
        return summary.warnings(run)

    def changes(self, run: Run) -> list[Notice]:
        return [*super().changes(run), *branch_notices(run, self.scenario_of(run))]

    def unused(self, scenario: BatchScenario) -> list[str]:
        """An option may wait for a branch. Those of a network have notes of their own."""
        phases = [settings for _, settings in scenario.phases()]
        return [
            name
            for name in super().unused(scenario)
            if name not in ("fso", "io_nodes", "io_at", "io_share", "traffic")
            and not any(each.applies(name) for each in phases)
        ]

    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        if at is None:
            return story(history_of(run), job)
        if at < run.jobs["submit" if "site" in run.facts else "eligible"].iat[job]:
            return not_queued(run, run.jobs.iloc[job], at)
        return moment_of(history_of(run), max(0, run.step_at(at)), at).explain(job)

    def check(self, scenario: BatchScenario) -> None:
        load_trace(scenario)
        if scenario.site:
            load_site(scenario.site)

    def prepare_findings(self, run: Run, progress: Progress) -> None:
        causes_of(run, progress)

    def findings(self, run: Run) -> list[str]:
        return summary.findings(run, self.scenario_of(run), causes_of(run))

    def assumptions(self, run: Run) -> list[str]:
        return summary.assumptions(run, self.scenario_of(run))

    def job_table(self, run: Run) -> pd.DataFrame:
        jobs, segments = run.jobs, by_segment(run)
        links: list[list[str]] = [[] for _ in range(len(segments.jobs))]
        if "links" in run.tables:
            for row, a, b in segments.tables["links"].to_numpy().tolist():
                links[row].append(f"{min(a, b)}:{max(a, b)}")
        places = pd.DataFrame({"nodes": places_of(segments), "fso_links": map(" ".join, links)})
        last_places = places.groupby(jobs_of_segments(segments)).last()
        last_reason = pd.Series(run.events["reason"].to_numpy()[jobs["end_step"]])
        first = "job_id submit runtime size requested start end estimate backfilled"
        table = pd.concat(
            [
                jobs[first.split()],
                last_places.assign(wait=waits_of(jobs)),
                causes_of(run).add_prefix("wait_"),
                jobs[["user", "name", "asked_size"]].assign(
                    rejected=last_reason.map(reasons.REJECTIONS).fillna(""),
                    eligible=jobs["eligible"],
                    attempts=jobs.get("attempts", (jobs["taken_step"] >= 0).astype(int)),
                    outcome=last_reason.map(reasons.OUTCOMES).where(jobs["end"].notna(), ""),
                    held=held_of(jobs),
                    **jobs[["account", "partition", "qos", "queue"]],
                ),
                jobs.filter(["io_count", "io_pins", "io_used", "logged_submit", *JOB_COLUMNS]),
                jobs.filter(SLOWING_COLUMNS),
            ],
            axis=1,
        ).assign(**cap_columns(run, self.scenario_of(run)))
        if "counted_from" in run.facts:
            table["warm_up"] = ~counted(run)
        return table.iloc[jobs["row"].argsort()] if "row" in jobs else table

    def repeats(self, scenario: BatchScenario, count: int) -> list[BatchScenario]:
        return windows(scenario, count)


LAB = BatchLab()
