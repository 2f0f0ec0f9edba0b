"""Changes to single jobs, written as `17:size=64,requested=2h;18:drop`.

They are part of the scenario, so a link carries them and the file stays as it was.
"""

import math
import re
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from ..core.errors import InputError, unknown
from ..core.quantities import Range, read
from ..core.ranges import spell_members
from .draft import MAX_SECONDS, MAX_SIZE
from .io_needs import IO_FIELDS, io_count, io_pins, with_io_columns
from .trace import DETAILS, Trace, completed

EDITABLE = ("submit", "runtime", "size", "requested", "user", *IO_FIELDS)
_RECORDED = ("submit", "runtime", "size")  # with one changed, it is not the job that was recorded
_QUANTITIES = {
    "submit": ("clock", Range(0, MAX_SECONDS)),
    "runtime": ("duration", Range(0, MAX_SECONDS)),
    "requested": ("duration", Range(0, MAX_SECONDS, above=True)),
    "size": ("", Range(1, MAX_SIZE)),
}
Change = dict[str, float | str]
Edits = dict[str, Change | None]  # job id -> its new values, or None to drop it


def edited_value(field: str, text: str, job: str, unit: str = "count") -> float | str:
    """What a person typed for a field. A size counts in `unit`."""
    if field == "user":
        return text.strip()
    if field == "io_count":
        return text.strip() and str(io_count(text.strip(), job, "edits"))
    if field == "io_pins":
        return spell_members(io_pins(text, job, "edits"))
    if field == "requested" and not text.strip():
        return math.nan
    kind, within = _QUANTITIES[field]
    return read(text, kind or unit, f"Job {job}: {field}", within, "edits")


def parse_edits(text: str | None) -> Edits:
    edits: Edits = {}
    for item in filter(str.strip, (text or "").split(";")):
        name, colon, changes = item.partition(":")
        job = unquote(name.strip())
        if not job or not colon:
            raise InputError(f"Cannot read the edit '{item[:80]}'. Write 17:size=64.", "edits")
        if changes.strip() == "drop":
            edits[job] = None
            continue
        change = edits[job] = edits.get(job) or {}
        for pair in re.split(r",(?!\d)", changes):
            field, _, value = (part.strip() for part in pair.partition("="))
            if field not in EDITABLE:
                raise unknown("editable field", field, EDITABLE, "edits")
            change[field] = edited_value(field, unquote(value), job)
    return edits


def spell_edits(edits: Edits) -> str:
    def spell(value: float | str) -> str:
        if isinstance(value, str):
            return quote(value, safe="")
        return "" if math.isnan(value) else f"{value:.15g}"

    return ";".join(
        f"{spell(job)}:"
        + (",".join(f"{k}={spell(v)}" for k, v in (change or {}).items()) or "drop")
        for job, change in edits.items()
    )


def changing(edits: Edits, *fields: str) -> list[str]:
    """The jobs in which any of these fields is changed."""
    return [job for job, change in edits.items() if {*fields} & {*(change or ())}]


def outdated(edits: Edits, whole: Trace) -> list[str]:
    """Edits of rows that an earlier release replayed as jobs: later attempts, and non-starters."""
    joined, unstarted = (
        set(() if rows is None else rows["job_id"]) for rows in (whole.parts, whole.unstarted)
    )
    logged = set(whole.jobs["job_id"][whole.jobs["job_id"].isin(list(edits))])
    return [
        job
        for job, change in edits.items()
        if job not in logged
        and (job.rpartition("#")[0] in joined or (job in unstarted and not _is_whole(change)))
    ]


def _is_whole(change: Change | None) -> bool:
    return {*_RECORDED} <= {*(change or ())}


def apply_edits(jobs: pd.DataFrame, edits: Edits, whole: Trace) -> pd.DataFrame:
    """Edit the selected `jobs`. An id that the `whole` log lacks is a new job."""
    ignored, ids = outdated(edits, whole), whole.jobs["job_id"]
    edits = {job: change for job, change in edits.items() if job not in ignored}
    logged = set(ids[ids.isin(list(edits))])
    if any(field in IO_FIELDS for change in edits.values() for field in change or ()):
        jobs = with_io_columns(jobs)
    table = jobs.set_index("job_id")
    added = []
    for job, change in edits.items():
        if job not in logged:
            if change is None or not _is_whole(change):
                raise InputError(
                    f"The log has no job '{job}' to edit. Remove that edit, or add the job by "
                    "giving its submit, runtime and size.",
                    "edits",
                )
            blank = {name: value for name, value in DETAILS.items() if name in jobs}
            added.append({"job_id": job, "user": "", **blank, **change})
        elif change and job in table.index:
            if "submit" in change:
                held = table.loc[job, "eligible"] - table.loc[job, "submit"]
                table.loc[job, "eligible"] = change["submit"] + held
            for field, value in change.items():
                table.loc[job, field] = value
    table.loc[table.index.intersection(changing(edits, *_RECORDED)), "recorded_start"] = np.nan
    dropped = [job for job, change in edits.items() if change is None]
    edited = table.drop(dropped, errors="ignore").reset_index()
    if added:
        edited = pd.concat([edited, completed(pd.DataFrame(added))]).astype(jobs.dtypes.to_dict())
    if edited.empty:
        raise InputError("The edits drop every job. Keep at least one.", "edits")
    return edited.sort_values("submit", kind="stable", ignore_index=True)
