"""Jobs as SWF, and as the CSV that Batsim writes and evalys reads.

Both take a job table: a Trace's, or a run's, which adds `start`, `end`, `nodes` and `killed`.
Neither format knows of holds, so a job is submitted when it became eligible.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.export import to_csv
from ..core.ranges import ranges_by_job
from ..core.run import Kind, Run
from . import states
from .groups import GROUPINGS, UNSTATED
from .load import processors_of, trace_of
from .segments import parts_of
from .trace import AS_READ, COPY_OF, LOGGED_START, Trace

_TITLED = ("queue", "partition")  # SWF's header can name these
_FAILED, _COMPLETED, _CANCELLED = 0, 1, 5  # SWF's statuses
_STATUS = {
    states.COMPLETED: _COMPLETED,
    states.CANCELLED: _CANCELLED,
    **dict.fromkeys((states.FAILED, states.TIMEOUT, states.OUT_OF_MEMORY), _FAILED),
    **dict.fromkeys(states.INTERRUPTED, _FAILED),
}


def jobs_csv(trace: Trace) -> str:
    """The five columns that a replay needs, as read."""
    return to_csv(trace.jobs[AS_READ])


def full_csv(trace: Trace) -> str:
    """So that nothing is lost when it is read back: every column, a row for each part of a job
    that was requeued or resized, and the jobs that never started."""
    rows = trace.jobs
    if trace.parts is not None:
        parts = parts_of(rows, trace.parts).rename(columns={"start": "recorded_start"})
        own = parts.set_index("job").drop(columns="attempt")
        shared = rows.drop(columns=own.columns, errors="ignore")
        rows = pd.concat([rows.drop(own.index), own.join(shared)])[rows.columns]
        rows = rows.sort_index(kind="stable")
    if trace.unstarted is not None and len(trace.unstarted):
        rows = pd.concat([rows, trace.unstarted])
    rows = rows.drop(columns=[COPY_OF, LOGGED_START], errors="ignore")
    rows = _titled(rows.reset_index(drop=True), trace)
    origin = -rows["submit"].min() if trace.origin is None else trace.origin
    for name in rows.columns.intersection(["submit", "eligible", "recorded_start", "end"]):
        # As text, since a date with microseconds has more digits than a number is given.
        times = (rows[name] + origin).map("{:.6f}".format, na_action="ignore")
        rows[name] = times.astype("str").str.rstrip("0").str.rstrip(".")
    return to_csv(rows.rename(columns={"size": f"size ({trace.unit}s)"}))


def _titled(jobs: pd.DataFrame, trace: Trace) -> pd.DataFrame:
    names = {column: GROUPINGS[column].names(jobs, trace.titles) for column in trace.titles}
    return jobs.assign(**{column: each.replace(UNSTATED, "") for column, each in names.items()})


def _as_they_ended(run: Run) -> pd.DataFrame:
    """These formats give a job one start, so a requeued job has that of its last attempt."""
    jobs, killed = run.jobs, run.jobs.get("cut", 0) > 0
    if (segments := run.tables.get("segments")) is not None:
        last = segments.drop_duplicates("job", keep="last").set_index("job").sort_index()
        lost = last["outcome"] == "lost"
        runtime = jobs["runtime"].mask(lost, last["end"] - last["start"])
        jobs, killed = jobs.assign(start=last["start"], runtime=runtime), killed | lost
    return jobs.assign(killed=killed & jobs["start"].notna())


def run_swf(run: Run) -> str:
    jobs = _as_they_ended(run)
    if (segments := run.tables.get("segments")) is not None:
        # A recorded attempt that was suspended or resized is written whole, at its mean size.
        last = segments[segments["attempt"] == segments.groupby("job")["attempt"].transform("max")]
        pieces = last[last["job"].duplicated(keep=False)]
        whole = pieces.groupby("job").agg({"start": "first", "runtime": "sum"})
        work = (pieces["runtime"] * pieces["size"]).groupby(pieces["job"]).sum()
        jobs.update(whole.assign(size=np.ceil((work / whole["runtime"]).round(9))))
    return to_swf(jobs, trace_of(run), processors_of(run))


def run_evalys(run: Run) -> str:
    held = run.intervals[run.intervals["job"] >= 0]
    last = held["died"] == run.jobs["end_step"].to_numpy()[held["job"]]
    worked = held[last & held["kind"].isin((Kind.WORK, Kind.LOST))].assign(kind=int(Kind.WORK))
    nodes = ranges_by_job(replace(run, intervals=worked))
    # evalys counts the resources that it draws, which may be cabinets.
    return to_evalys(_as_they_ended(run).assign(nodes=nodes, size=run.jobs["vertices"]))


def _moments(jobs: pd.DataFrame, start: pd.Series, end: pd.Series) -> list[pd.Series]:
    """Submit, start and end in whole microseconds. Readers add wait and runtime to the first, and
    where their floating-point sum would overlap another job, this one gives up a microsecond."""
    submit, start, end = (time.round(6) for time in (jobs["eligible"], start, end))
    start = (start + 1e-6 * (submit + (start - submit).round(6) < start)).round(6)
    summed = submit + (start - submit).round(6) + (end - start).round(6)
    return [submit, start, np.maximum(start, (end - 1e-6 * (summed > end)).round(6))]


def to_swf(jobs: pd.DataFrame, trace: Trace, processors: int | None = None) -> str:
    """Waits are the simulated ones if `jobs` has starts, else the recorded ones.

    SWF holds only numbers, so text ids and names are numbered in order of appearance. Its header
    names the queues and partitions, and its group is the account if the log has accounts.
    """
    simulated = "start" in jobs
    jobs = jobs.sort_values("eligible", kind="stable", ignore_index=True)
    logged = trace.jobs.set_index("job_id").loc[jobs["job_id"]].reset_index()
    group = "account" if (logged["account"] != "").any() or "group" not in logged else "group"
    start = jobs["start"] if simulated else _last_starts(logged, trace)
    submit, began, end = _moments(jobs, start, start + jobs["runtime"])
    status = logged["state"].map(_STATUS) if "state" in logged else pd.Series(np.nan, jobs.index)
    if simulated:
        status = status.fillna(_COMPLETED).mask(jobs.get("killed", start.isna()), _FAILED)
        status = status.mask(start.isna(), _CANCELLED)
    numbers = {name: _numbered(logged[name]) for name in ("user", group, "name", *_TITLED)}
    fields = pd.DataFrame(-1, index=jobs.index, columns=range(1, 19))
    for position, values in {
        1: _numbered(jobs["job_id"]),
        2: submit,
        3: (began - submit).round(6),
        4: (end - began).round(6).fillna(np.nan if simulated else jobs["runtime"]),
        5: jobs["size"],
        8: logged["size"],
        9: logged["requested"],
        11: status,
        **dict(enumerate(numbers.values(), 12)),
    }.items():
        fields[position] = np.asarray(values)
    header = {
        "Version": "2.2",
        "Conversion": "SchedScope",
        "Note": f"wait times are {'simulated' if simulated else 'as recorded'}",
        "Acknowledge": " ".join(trace.credit.rpartition("provided by ")[2].rstrip(".").split()),
        "MaxJobs": len(jobs),
        "MaxRecords": len(jobs),
        "UnixStartTime": trace.origin and round(trace.origin),
        "TimeZoneString": trace.origin and trace.zone,
        "MaxProcs": processors or trace.processors,
    }
    rows: str = fields.to_csv(
        sep=" ", header=False, index=False, na_rep="-1", float_format="%.15g", lineterminator="\n"
    )
    lines = [f"; {name}: {value}\n" for name, value in header.items() if value]
    for column in _TITLED:
        for number, name in dict(zip(numbers[column], logged[column], strict=True)).items():
            title = re.sub(r"[^\w.-]+", "_", trace.titles.get(column, {}).get(name) or name)
            if title not in ("", str(number)):
                lines.append(f"; {column.title()}: {number} {title}\n")
    return "".join(lines) + rows


def _last_starts(jobs: pd.DataFrame, trace: Trace) -> pd.Series:
    """A requeued job's recorded start is that of its first attempt, and its runtime of its last."""
    if trace.parts is None:
        return jobs["recorded_start"]
    attempts = parts_of(jobs, trace.parts).drop_duplicates(["job", "attempt"])
    return (
        attempts.groupby("job")["start"].last().reindex(jobs.index).fillna(jobs["recorded_start"])
    )


def _numbered(names: pd.Series) -> pd.Series:
    if names.str.fullmatch(r"(0|[1-9][0-9]{0,14})?").all():
        return names.replace("", "-1")
    codes = pd.factorize(names.replace("", None))[0]
    return pd.Series(np.where(codes < 0, -1, codes + 1))


def to_evalys(jobs: pd.DataFrame) -> str:
    """A run's jobs. Rejected ones are left out, because evalys cannot draw a job with no start."""
    ran = jobs[jobs["start"].notna()]
    submit, start, end = _moments(ran, ran["start"], ran["end"])
    runtime, turnaround = end - start, end - submit
    table = pd.DataFrame(
        {
            "job_id": ran["job_id"],
            "workload_name": "schedscope",
            "submission_time": submit,
            "requested_number_of_resources": ran["size"],
            "requested_time": ran["requested"].fillna(-1),
            "success": np.where(ran.get("killed", False), 0, 1),
            "starting_time": start,
            "execution_time": runtime,
            "finish_time": end,
            "waiting_time": start - submit,
            "turnaround_time": turnaround,
            "stretch": turnaround / runtime.where(runtime > 0),
            "allocated_resources": ran["nodes"],
        }
    )
    return to_csv(table.round(6))
