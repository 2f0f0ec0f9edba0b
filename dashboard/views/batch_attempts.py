"""Each attempt of the jobs in a run that has several, for `valueAt` in assets/player/replay.js."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...engine.batch.model.reasons import GOES_ON, WASTED
from ...engine.core.run import Run

_AS_THEY_ARE = (
    *("job", "start", "end", "planned_end", "size", "runtime", "estimate", "limit"),
    *("shape", "origin", "vertices", "io_used"),
    *("submit_step", "taken_step", "start_step", "end_step", "asked_size"),
    *("slowed", "slowed_by"),
)
_STOPPED = (*WASTED, *GOES_ON.values())


def attempts_of(run: Run, rows: NDArray[Any]) -> pd.DataFrame | None:
    """A job's attempts come in order. Each column stands in for the job's own of that name."""
    if (segments := run.tables.get("segments")) is None:
        return None
    segments = segments[segments["job"].isin(rows)]
    number, total = segments["attempt"], segments.groupby("job")["attempt"].transform("max")
    table = segments.filter(_AS_THEY_ARE).assign(
        segment=segments.index,
        attempt=(number.astype(str) + " of " + total.astype(str)).where(total > 1, ""),
        requeued=segments["eligible"].where(segments["job"].duplicated()),
        stopped=segments["end"].where(segments["outcome"].isin(_STOPPED)),
    )
    if "links_shared" in run.jobs:  # the engine keeps only the last attempt's count
        shared = run.jobs["links_shared"].to_numpy()[segments["job"]]
        table["links_shared"] = np.where(segments["job"].duplicated(keep="last"), np.nan, shared)
    if "site" in run.facts:  # there a lone attempt says no more than its job does
        table = table[table["job"].duplicated(keep=False) | table["stopped"].notna()]
    return table
