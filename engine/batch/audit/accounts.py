"""Every job ran on the right number of nodes, in full unless stopped, or was rightly rejected."""

import math
from collections.abc import Iterator

import numpy as np

from ...core.run import Kind, Run
from ..scenario import BatchScenario
from ..topology.pod import Pod
from .cap import SLACK
from .pod import slice_sizes


def uncounted(run: Run) -> Iterator[str]:
    jobs, intake = run.jobs, run.input
    expected = intake.jobs if intake.selected is None else intake.selected
    if len(jobs) != expected:
        yield f"The input has {expected} jobs, but the run lists {len(jobs)}."
    if intake.rows != intake.jobs + sum(intake.skipped.values()):
        yield "The rows of the input do not equal its jobs plus the rows skipped."


def unaccounted(run: Run, scenario: BatchScenario) -> Iterator[str]:
    """The rows of this run are segments."""
    jobs = run.jobs
    stopped = jobs["outcome"].isin(("requeued", "lost")).to_numpy() if "outcome" in jobs else False
    submit, eligible, taken, start, end, runtime = (
        jobs[name].to_numpy() for name in ("submit", "eligible", "taken", "start", "end", "runtime")
    )
    ran = ~np.isnan(end)
    needs = np.ceil(jobs["size"].to_numpy() / scenario.cabinet)
    most = run.resources.count
    if isinstance(network := scenario.network, Pod):
        needs = slice_sizes(needs, most, network.switched)
    if scenario.guest_dims and scenario.network.boxed:
        most = math.prod(sorted(scenario.sides)[-scenario.guest_dims :])

    def held(kind: Kind, since: np.ndarray, until: np.ndarray) -> np.ndarray:
        """Nodes held for exactly that span. Any held for another span spoil the count."""
        rows = run.intervals["kind"].to_numpy() == kind
        job, lo, hi, begins, ends = (
            run.intervals[name].to_numpy()[rows] for name in ("job", "lo", "hi", "start", "end")
        )
        exact = (begins == since[job]) & (ends == until[job])
        return np.bincount(job, np.where(exact, hi - lo, np.nan), len(jobs))

    needs_io = np.asarray(jobs.get("io_count", 0)) > 0  # those rejections have their own check
    aiming = held(Kind.SETUP, taken, start)
    resized = jobs["size"].to_numpy() != jobs["asked_size"].to_numpy()
    # Moving an end rounds it. `slowing` checks what a job is said to have lost.
    slack, slowed = (SLACK, jobs["slowed"].fillna(0)) if scenario.communicates else (0, 0)
    late, changed = end - (start + runtime), abs(runtime - slowed - jobs["asked_runtime"]) > slack
    moulded = np.zeros(len(jobs), bool)
    moulded[run.events["job"].to_numpy()[run.steps_of("mould")]] = True
    for broken, complaint in (
        (~ran & ~needs_io & (needs <= most), "never ran, though the machine can hold it"),
        (ran & ~((submit <= taken) & (taken <= start)), "started before it was submitted"),
        (ran & (taken < eligible), "started before it was eligible"),
        (
            ran & np.where(stopped, late > slack, ~(abs(late) <= slack)),
            "did not run for its runtime",
        ),
        (held(Kind.WORK, start, end) != needs * ran, "did not hold exactly its nodes as it ran"),
        ((start > taken) & (aiming != needs), "did not hold its nodes while its links were aimed"),
        (
            ~moulded & (resized | changed),
            "changed its size or runtime without being moulded",
        ),
    ):
        for name in jobs["job_id"].array[np.flatnonzero(broken)]:
            yield f"Job {name} {complaint}."
