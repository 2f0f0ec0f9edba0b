"""A job log, as every reader returns it."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.intake import Intake
from ..core.units import Dates
from .commands import Commands
from .segments import recorded_segments, usage

# Equal cells share one Python string, which the engine then takes without a copy.
TEXT = pd.StringDtype("python", na_value=np.nan)

AS_READ = ["job_id", "submit", "runtime", "size", "requested"]
LABELS = ("user", "name", "partition", "queue", "account", "qos")
# A log has these columns only if its file does. Each is given with its value for "not stated".
DETAILS: dict[str, str | float | bool] = {
    **dict.fromkeys(("state", "group", "gpu_types", "features", "reservation", "node_list"), ""),
    **dict.fromkeys(("array", "array_task", "dependencies", "io_count", "io_pins"), ""),
    "requested_gpu_types": "",
    **dict.fromkeys(("nodes", "cpus", "memory", "gpus", "throttle"), math.nan),
    **{f"requested_{kind}": math.nan for kind in ("nodes", "cpus", "memory", "gpus")},
    "exclusive": False,
    "suspended": 0.0,
}
# In a resampled or grown workload: the log's id for each job, and its start if the log has one.
COPY_OF, LOGGED_START = "copy_of", "logged_start"
LATENCY = 60.0  # a real job may wait this long for a pass of the scheduler, on an empty machine too


@dataclass(frozen=True, eq=False)
class Trace:
    """Jobs in order of submission, in seconds from the first.

    Every log has `job_id` (unique text), `submit`, `eligible`, `runtime`, `size`, `requested` (as
    submitted, NaN if missing), the LABELS (text, empty if missing) and `recorded_start` (NaN if
    missing). Under a load factor, `eligible` and `recorded_start` keep their distance from
    `submit`. docs/logs.md describes the DETAILS.

    A job that was requeued has the times of its first attempt, and all else of its last.
    """

    jobs: pd.DataFrame
    intake: Intake
    processors: int | None = None  # the machine's size, if the file states it
    origin: float | None = None  # time 0 in seconds since 1970, if the file has dates
    zone: str = "UTC"  # in which a person would read those dates
    zone_assumed: bool = False  # the dates gave no zone, so `origin` may be hours out
    credit: str = ""
    titles: dict[str, dict[str, str]] = field(default_factory=dict)  # queue -> "1" -> "express"
    whole: "Trace | None" = None  # the file's trace, if this one is a selection from it
    parts: pd.DataFrame | None = None  # of the jobs that were requeued or resized: see `attempts`
    unstarted: pd.DataFrame | None = None  # like `jobs`, with an `end`, and maybe `tasks`, `held`
    unit: str = "processor"  # what a size counts: also "node", "CPU" or "GPU"
    usual_peak: int | None = None  # the most in use but for a few moments, if those are doubted
    commands: Commands | None = None  # of a whole log's jobs
    load: float = 1  # how many times as fast as in the file the jobs arrive
    first_submit: float = 0.0  # time 0, on the clock of the whole log
    counted_from: float = 0.0  # the jobs before it are a warm-up

    @property
    def dates(self) -> Dates | None:
        """Under a load factor, jobs do not arrive on their dates."""
        return None if self.origin is None or self.load != 1 else Dates(self.origin, self.zone)

    @property
    def size_detail(self) -> str:
        """Which of the DETAILS a size counts."""
        return {"node": "nodes", "GPU": "gpus"}.get(self.unit, "cpus")

    @cached_property
    def segments(self) -> pd.DataFrame:
        """What really ran, and when: see `recorded_segments`."""
        return recorded_segments(self.jobs, self.parts)

    @cached_property
    def recorded_peak(self) -> int | None:
        """The most processors that the log shows in use at once."""
        ran = self.segments
        return int(usage(ran["start"], ran["end"], ran["size"])[1].max()) if len(ran) else None


def cancelled_at_export(trace: Trace) -> pd.DataFrame | None:
    """The jobs that never started. Any that still waited when the log was exported end then."""
    jobs, others = trace.jobs, trace.unstarted
    if others is None:
        return None
    last = np.fmax(jobs["recorded_start"] + jobs["runtime"], jobs["eligible"]).max()
    waiting = others["end"].isna() & ~others.get("held", pd.Series(False, others.index))
    return others.assign(end=others["end"].mask(waiting, last))


def really_ran(jobs: pd.DataFrame) -> pd.Series:
    """Whether the log shows each job's start, or that of the job that it copies."""
    return jobs.get(LOGGED_START, jobs["recorded_start"]).notna()


def completed(jobs: pd.DataFrame) -> pd.DataFrame:
    """Jobs made by hand, with the columns that every log has."""
    blank = pd.array([""] * len(jobs), TEXT)
    usual = {"eligible": jobs["submit"], "requested": math.nan, "recorded_start": math.nan}
    usual |= dict.fromkeys(LABELS, blank)
    return jobs.assign(**{name: value for name, value in usual.items() if name not in jobs})
