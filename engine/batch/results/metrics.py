"""The figures of a batch run. Each one's help is its definition."""

import numpy as np

from ...core.lab import Metric
from ...core.run import Run
from ...traces.groups import counted_from, queued_of, waits_of
from ..model.reasons import GOES_ON, WASTED

SLOWDOWN_FLOOR = 10.0  # seconds; keeps very short jobs from dominating the mean

METRICS = {
    "mean_wait": Metric(
        "Mean wait",
        "duration",
        "Time queued: from when a job is eligible until it first begins to compute.",
        "lower",
        True,
    ),
    "mean_queued": Metric(
        "Mean time queued",
        "duration",
        "A job's time in the queue over all its attempts. The wait is only that before the first.",
        "lower",
        True,
        unless_as="mean_wait",
    ),
    "p95_wait": Metric(
        "95th-percentile wait", "duration", "19 jobs in 20 waited no longer.", "lower", True
    ),
    "utilization": Metric(
        "Utilisation",
        "percent",
        "Processor time spent computing, without lost work, from the first start to the last end "
        "(OU).",
        "higher",
        True,
    ),
    "mean_bounded_slowdown": Metric(
        "Slowdown",
        "number",
        "Mean of max(1, (wait + runtime) / max(runtime, 10 s)), known as bounded slowdown.",
        "lower",
        True,
    ),
    "max_wait": Metric("Longest wait", "duration", "The longest wait of any job.", "lower", True),
    "backfilled": Metric(
        "Backfilled", "count", "Jobs that started ahead of the head of the queue.", None, True
    ),
    "fragmentation_loss": Metric(
        "Lost to fragmentation",
        "percent",
        "The machine's time left idle while the head of the queue had room but no placement.",
        "lower",
        True,
    ),
    "mean_held": Metric(
        "Mean time held",
        "duration",
        "From submission until a job is eligible. It is no part of the wait.",
        setback=True,
    ),
    "jobs": Metric("Jobs", "count", "Jobs that ran."),
    "rejected": Metric("Rejected", "count", "Jobs that the machine could never hold.", "lower"),
    "killed": Metric(
        "Killed",
        "count",
        "Jobs cut off at their time limits, or lost to failures.",
        "lower",
        setback=True,
    ),
    "lost_work": Metric(
        "Lost work",
        "percent",
        "Processor time that was thrown away, or that killed and lost jobs never got, as a share "
        "of all work.",
        "lower",
        setback=True,
    ),
    "split": Metric(
        "Split", "count", "Jobs that the walltime cap cut into pieces.", "lower", setback=True
    ),
    "checkpoint_time": Metric(
        "Checkpoint time",
        "percent",
        "Processor time that split jobs spent on checkpoints, as a share of all that jobs ran. It "
        "counts neither as runtime nor as lost work.",
        "lower",
        setback=True,
    ),
    "network_time": Metric(
        "Lost to the network",
        "percent",
        "Processor time that longer routes and shared links added, as a share of all use.",
        "lower",
        setback=True,
    ),
    "requeued": Metric(
        "Requeued by failures", "count", "Times that a failure made a job start again.", "lower"
    ),
    "preempted": Metric(
        "Preempted",
        "count",
        "Times that a job gave way to another, and was requeued.",
        "lower",
        needs="site",
    ),
    "gpu_utilization": Metric(
        "GPU utilisation",
        "percent",
        "The share of GPU time that jobs held.",
        "higher",
        needs="site",
    ),
    "stranded": Metric(
        "Stranded by memory",
        "percent",
        "CPU time left idle on busy nodes that lack the median job's memory for each such CPU.",
        "lower",
        needs="site",
    ),
    "down_time": Metric(
        "Down time",
        "percent",
        "The machine's time spent in maintenance or under repair.",
        "lower",
        setback=True,
    ),
    "off_time": Metric(
        "Powered down", "percent", "The machine's time spent switched off.", setback=True
    ),
    "makespan": Metric(
        "Makespan", "duration", "From the first submission to the last end.", "lower"
    ),
    "mean_queue_length": Metric(
        "Mean queue length", "number", "Jobs waiting, averaged over time.", "lower"
    ),
    "mean_response": Metric("Mean response", "duration", "A job's wait plus its runtime.", "lower"),
    "weighted_response": Metric(
        "Weighted response",
        "duration",
        "The mean of wait plus runtime, weighted by each job's processor time (ART).",
        "lower",
    ),
    "weighted_slowdown": Metric(
        "Weighted wait / runtime",
        "number",
        "Mean wait over mean runtime, both weighted by processor time. With no waits it is 0 (AS).",
        "lower",
    ),
    "fso_jobs": Metric("Jobs with optical links", "count", "Jobs that needed optical links."),
    "fso_links": Metric("Optical links", "count", "Optical links aimed over the whole run."),
    "moulded": Metric("Moulded", "count", "Jobs that ran at another size than they asked for."),
    "prediction_accuracy": Metric(
        "Estimate accuracy",
        "percent",
        "Mean of the smaller over the larger of a job's first estimate and its runtime.",
        "higher",
    ),
    "underestimated": Metric(
        "Underestimated", "percent", "Jobs that outlived their first estimate.", "lower"
    ),
}

CURVES = {
    "utilization": Metric("Utilisation", "percent", "The share of the machine that jobs hold."),
    "queue_length": Metric("Queue", "job", "Jobs that are waiting to start."),
    "held": Metric("Held", "job", "Jobs that are submitted, but not yet eligible to start."),
    "fragmentation": Metric(
        "Fragmentation", "percent", "Idle while the head has enough, but no placement."
    ),
    "fso_links": Metric("Optical links", "count", "Optical links in use."),
    "down": Metric("Down", "percent", "The share of the machine in maintenance or under repair."),
    "off": Metric("Off", "percent", "The share of the machine that is powered down."),
    "gpu_utilization": Metric("GPUs", "percent", "The share of GPUs that jobs hold."),
    "stranded": Metric("Stranded", "percent", "CPUs that are idle for want of memory."),
}


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom else 0.0


def _integral(run: Run, curve: str) -> float:
    if curve not in run.series:
        return 0.0
    times = run.series["time"]
    if counted_from(run):  # a job of the warm-up may outlast all others
        times = times.clip(upper=run.jobs["end"].max())
    return float((run.series[curve].to_numpy()[:-1] * np.diff(times)).sum())


def _network_time(run: Run) -> float:
    if "slowed" not in (rows := run.tables.get("segments", run.jobs)):
        return 0.0
    size = rows["size"].where(rows["end"].notna())
    return _ratio((size * rows["slowed"]).sum(), (size * (rows["end"] - rows["start"])).sum())


def measure(run: Run, processors: float) -> dict[str, float]:
    ran = run.jobs["end"].notna().to_numpy()
    count = int(ran.sum())
    submit, eligible, start, end, runtime, size, estimate, links, asked = (
        run.jobs[name].to_numpy()[ran]
        for name in (
            *("submit", "eligible", "start", "end", "runtime", "size", "estimate", "link_count"),
            "asked_size",
        )
    )
    # A job waits until its first start. Its result is delayed until its last.
    wait = delay = start - eligible
    work, failed = size * runtime, np.zeros(count, bool)
    queued, wasted, requeued, computing = wait.sum(), 0.0, 0, runtime
    split, saving = 0, 0.0
    slowed = np.asarray(run.jobs.get("slowed", np.zeros(len(ran))))[ran]
    if (segments := run.tables.get("segments")) is not None:
        outcome, stints = segments["outcome"], segments["end"] - segments["start"]
        wasted = (segments["size"] * stints)[outcome.isin(WASTED)].sum()
        failed = np.isin(np.flatnonzero(ran), segments["job"][outcome == "lost"])
        requeued, queued = (
            int((outcome == "requeued").sum()),
            waits_of(segments).sum(),
        )
        # Attempts that the log records are the job's own work, and the holds after them no delay.
        # So are a split job's pieces, but for their checkpoints.
        logged, by_job = outcome.isin(GOES_ON.values()), segments.groupby("job")
        checkpoint, cuts = segments.get("checkpoint", 0.0), outcome == "split"
        split = segments["job"][cuts].nunique()
        saving = _ratio(
            (checkpoint * segments["size"])[cuts].sum(), (stints * segments["size"]).sum()
        )
        useful = stints - checkpoint
        until_back = by_job["eligible"].shift(-1) - segments["start"] - checkpoint
        own, own_work, own_time = (
            np.bincount(segments["job"], each.where(logged, 0).fillna(0))[ran]
            for each in (useful, useful * segments["size"], until_back)
        )
        delay = by_job["start"].max().to_numpy()[ran] - eligible - own_time
        computing = runtime + own
        if "slowed" in segments:
            earlier = segments["slowed"].where(logged & segments["end"].notna(), 0)
            slowed = slowed + np.bincount(segments["job"], earlier)[ran]
        # What a lost job had still to do is lost too.
        wasted += (segments["size"] * (segments["runtime"] - stints))[outcome == "lost"].sum()
        if "work" in run.jobs:  # and so are the attempts that it had still to make
            whole, done = run.jobs["work"].to_numpy()[ran], ~outcome.isin(("requeued", "preempted"))
            asked_work = (segments["asked_size"] * (segments["asked_runtime"] - checkpoint))[done]
            wasted += (whole - np.bincount(segments["job"][done], asked_work)[ran])[failed].sum()
        work = np.where(failed, 0.0, work) + own_work
    cut = np.asarray(run.jobs.get("cut", np.zeros(len(ran))))[ran] * asked
    last = float(end.max(initial=counted_from(run)))
    makespan, busy_span = last - counted_from(run), last - start.min(initial=last)
    # Time lost to the network is a delay too. As runtime, it would make a slowed job look better.
    response, unslowed = delay + computing, computing - slowed
    slowdown = np.maximum(1, response / np.maximum(unslowed, SLOWDOWN_FLOOR))[~failed]
    weight = work * np.divide(unslowed, computing, np.ones(count), where=computing > 0)
    larger = np.maximum(estimate, runtime)
    accuracy = np.divide(np.minimum(estimate, runtime), larger, np.ones(count), where=larger > 0)
    on_site = {}
    if "site" in run.facts:
        on_site["preempted"] = float((run.tables["segments"]["outcome"] == "preempted").sum())
        on_site |= {
            name: _ratio(_integral(run, name), makespan) for name in ("gpu_utilization", "stranded")
        }
    return {
        "jobs": count,
        "rejected": int((~ran & (run.jobs["end_step"].to_numpy() >= 0)).sum()),
        "killed": int((failed | (cut > 0)).sum()),
        "lost_work": _ratio(wasted + cut.sum(), work.sum() + wasted + cut.sum()),
        "split": split,
        "checkpoint_time": saving,
        "network_time": _network_time(run),
        "requeued": requeued,
        "down_time": _ratio(_integral(run, "down"), makespan),
        "off_time": _ratio(_integral(run, "off"), makespan),
        "makespan": makespan,
        "utilization": _ratio(work.sum(), processors * busy_span),
        "mean_wait": _ratio(wait.sum(), count),
        "mean_queued": _ratio(queued_of(run).to_numpy()[ran].sum(), count),
        "mean_held": _ratio((eligible - submit).sum(), count),
        "p95_wait": float(np.percentile(wait, 95)) if count else 0.0,
        "max_wait": float(wait.max(initial=0.0)),
        "mean_queue_length": _ratio(queued, makespan),
        "mean_response": _ratio(response[~failed].sum(), len(slowdown)),
        "weighted_response": _ratio((weight * response).sum(), weight.sum()),
        "weighted_slowdown": _ratio((weight * (delay + slowed)).sum(), (weight * unslowed).sum()),
        "mean_bounded_slowdown": _ratio(slowdown.sum(), len(slowdown)),
        "backfilled": int(run.jobs["backfilled"].sum()),
        "fso_jobs": int(np.count_nonzero(links)),
        "fso_links": int(links.sum()),
        "fragmentation_loss": _ratio(_integral(run, "fragmentation"), makespan),
        "moulded": int((size != asked).sum()),
        "prediction_accuracy": _ratio(accuracy.sum(), count),
        "underestimated": _ratio((estimate < runtime).sum(), count),
        **on_site,
    }
