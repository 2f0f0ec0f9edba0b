"""From a scenario's source to the jobs it replays."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.intake import Intake
from ..core.progress import Progress
from ..core.sources import locate
from .options import TraceOptions
from .samples import SAMPLES
from .trace import Trace


def load_trace(options: TraceOptions, progress: Progress | None = None) -> Trace:
    """Read the source and apply the selection."""
    path = locate(options.source, SAMPLES).path
    assert path is not None
    raw = pd.read_csv(path, sep=r"\s+", comment=";", header=None, encoding="latin-1")
    size = raw[4].where(raw[4] > 0, raw[7])
    keep = (raw[1] >= 0) & (raw[3] >= 0) & (size > 0)
    jobs = pd.DataFrame(
        {
            "job_id": raw[0].astype(str),
            "submit": raw[1].astype(float),
            "runtime": raw[3].astype(float),
            "size": size.astype(int),
            "requested": raw[8].where(raw[8] > 0, np.nan).astype(float),
            "user": raw[11].astype(str),
            "name": raw[13].astype(str),
            "partition": raw[15].astype(str),
            "queue": raw[14].astype(str),
            "recorded_start": raw[1] + raw[2].where(raw[2] >= 0),
        }
    )[keep].sort_values("submit", kind="stable", ignore_index=True)
    intake = Intake(len(raw), len(jobs), {"no submit time, runtime or size": int((~keep).sum())})
    jobs = jobs.iloc[: options.first]
    origin = jobs["submit"].iloc[0]
    jobs = jobs.assign(
        submit=(jobs["submit"] - origin) / options.load,
        recorded_start=jobs["recorded_start"] - origin,
    )
    return Trace(jobs, replace(intake, selected=len(jobs)))
