"""What a person does in the job table, each as a change of scenario."""

from collections.abc import Iterable

import pandas as pd

from ..core.errors import InputError, unknown
from ..core.quantities import is_date
from ..core.sources import display_name
from .edits import EDITABLE, Edits, edited_value, parse_edits, spell_edits
from .export import full_csv
from .load import load_trace, load_whole, quotable
from .options import TraceOptions
from .selection import Options, time_in
from .store import store_text
from .trace import AS_READ

MOST_EDITS_TEXT = 8000  # they travel in the page's address


def editable_jobs(options: TraceOptions) -> pd.DataFrame:
    """The jobs that are replayed, with submit times on the log's own clock, as edits give them."""
    trace = load_trace(options)
    return trace.jobs.assign(
        submit=(trace.first_submit + trace.jobs["submit"] * options.load).round(6)
    )


def _require_logged(options: TraceOptions) -> None:
    if options.invents_jobs:
        raise InputError(
            "The jobs of a resampled or grown workload are copies. Clear Resample and Demand to "
            "edit the log's own, or save these as a log."
        )


def with_cells(options: Options, cells: Iterable[tuple[str, str, object]]) -> Options:
    """Each cell is a job's id, a field and what was typed."""
    _require_logged(options)
    edits, whole = parse_edits(options.edits), load_whole(options)
    for job, field, typed in cells:
        if field not in EDITABLE:
            raise unknown("editable field", field, EDITABLE)
        text = "" if typed is None else str(typed)
        if field == "submit" and is_date(text):
            text = repr(time_in(whole, text, options, "edits"))
        value = edited_value(field, text, job, options.size_noun(whole))
        edits[job] = (edits.get(job) or {}) | {field: value}
    return _with(options, edits)


def with_new_job(options: Options) -> Options:
    """A copy of the last job, submitted with it."""
    _require_logged(options)
    edits, last = parse_edits(options.edits), editable_jobs(options).iloc[-1]
    taken = {*load_whole(options).jobs["job_id"], *edits}
    number = 1 + max((int(job) for job in taken if job.isdecimal() and len(job) < 16), default=0)
    edits[str(number)] = {field: float(last[field]) for field in AS_READ[1:]}
    return _with(options, edits)


def without(options: Options, jobs: list[str]) -> Options:
    _require_logged(options)
    if not jobs:
        raise InputError("Tick the jobs to drop first.")
    edits, logged = parse_edits(options.edits), set(load_whole(options).jobs["job_id"])
    kept = {job: change for job, change in edits.items() if job not in jobs}
    return _with(options, kept | dict.fromkeys(job for job in jobs if job in logged))


def with_pseudonyms(options: Options, wanted: bool) -> Options:
    return quotable(options.replace(pseudonyms=wanted))


def saved(options: Options, processors: int) -> Options:
    """The same jobs, as a log of their own in the library."""
    name = f"{display_name(options.source).removesuffix(' (edited)')[:100]} (edited)"
    trace = load_trace(options)
    zone = None if trace.zone == "UTC" else trace.zone
    return _on_log(options, full_csv(trace), name, processors).replace(timezone=zone)


def fresh(options: Options, processors: int) -> Options:
    """A workload of one job, to build on."""
    text = "job_id,submit,runtime,size,requested\n1,0,600,1,900\n"
    return _on_log(options, text, "Typed workload", processors)


def _on_log(options: Options, text: str, name: str, processors: int) -> Options:
    cleared = dict.fromkeys(TraceOptions.model_fields.keys() - {"seed"})
    changed = options.replace(**cleared | {"source": store_text(text, name).reference})
    # The default machine would now follow the new log.
    if getattr(options, "machine", "") is None and options.applies("machine"):
        return changed.replace(machine=processors // getattr(options, "cabinet", 1))
    return changed


def _with(options: Options, edits: Edits) -> Options:
    text = spell_edits(edits)
    if len(text) > MOST_EDITS_TEXT:
        raise InputError("That is more edits than a link can hold. Save them as a log first.")
    return options.replace(edits=text)
