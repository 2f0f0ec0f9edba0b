"""Choosing the reader for a file by what it holds.

A file first becomes a Table: through one of the `_LOGS`, as JSON, or as any other table does. Its
format, known by then or from the columns, has a `Dialect` that says what those columns mean.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...core.memory import collector_paused
from ...core.progress import Progress
from ...tables import Content, Table, member, parse_json, parse_number, read_table
from ...tables.reading import MAX_ROWS
from ...tables.table import SHORT_ROW
from ..draft import MAX_JOBS, Draft, too_many_jobs
from ..fields import KNOWN_NAMES, match_columns
from ..formats import FORMATS
from ..options import Reading
from ..trace import Trace
from . import batsim, bjobs, gridengine, htcondor, jobcomp, lsf, pbs, qstat, slurm, swf
from .columns import draft_of, read_columns
from .dialects import FDATA, FLUX, Dialect
from .nextflow import NEXTFLOW
from .pipes import mend_pipes
from .records import CUT_SHORT, LISTED_AGAIN, table_of
from .sacct_json import sacct_json_table
from .unsupported import unsupported

_DIALECTS = {
    "jobcomp": jobcomp.JOBCOMP,
    "pbs": pbs.PBS,
    "qstat": qstat.QSTAT,
    "lsf": lsf.LSF,
    "bjobs": bjobs.BJOBS,
    "sge": gridengine.GRID_ENGINE,
    "flux": FLUX,
    "htcondor": htcondor.HTCONDOR,
    "nextflow": NEXTFLOW,
    "fdata": FDATA,
    "batsim": batsim.WORKLOAD,
    "batsim-output": batsim.OUTPUT,
    **dict.fromkeys(("sacct", "sacct-json", "xdmod"), Dialect(slurm.ADVICE)),
    "table": Dialect(
        "A job table needs a row a job, with a submit time, a runtime and a size.",
        units={},
        numbers_jobs=False,
    ),
}


class _Log(NamedTuple):
    """Text that is no table."""

    format: str
    sign: Callable[[str], Any]  # given the first lines
    read: Callable[[Content, Progress], Table]
    mark: str  # occurs once a job


_LOGS = (
    _Log("pbs", pbs.is_pbs, pbs.pbs_table, ";E;"),
    _Log("jobcomp", jobcomp.SIGN.search, jobcomp.jobcomp_table, " UserId="),
    _Log("qstat", qstat.SIGN.search, qstat.text_table, "Job Id:"),
    _Log("lsf", lsf.SIGN.search, lsf.acct_table, '"JOB_FINISH"'),
    _Log("bjobs", bjobs.WIDE_SIGN.search, bjobs.wide_table, "\n"),
    _Log("sge", gridengine.SIGN.search, gridengine.accounting_table, "\n"),
    _Log("sge", gridengine.QACCT_SIGN.search, gridengine.qacct_table, "jobnumber"),
    _Log("htcondor", htcondor.SIGN.search, htcondor.long_table, "\nProcId ="),
)
_ONLY_JSON = ("sacct-json", "batsim")
_NEVER_JSON = ("swf", "gwf", "sacct", "xdmod", "pbs", "lsf")
_HEADER_NAMES = [
    *KNOWN_NAMES,
    *(name for dialect in _DIALECTS.values() for name in " ".join(dialect.signs).split()),
]
_SUBMIT_KEY = re.compile(  # once a job
    r'"(sub(mit(_?time)?|mission(_?time)?|time)|t_submit|QDate|ctime|adt)"\s*:', re.I
)


@dataclass(frozen=True)
class Found:
    """A file's format and, for all but SWF and GWF, its rows."""

    format: str
    table: Table | None = None
    processors: int | None = None

    @property
    def dialect(self) -> Dialect:
        return _DIALECTS[self.format]


@collector_paused()
def read_trace(content: Content, reading: Reading, progress: Progress) -> Trace:
    found = detect(content, reading, progress)
    table = found.table
    if table is None:
        for name in ("columns", "units", "size_by"):
            if getattr(reading, name) not in (None, "cpus"):
                raise InputError(
                    f"'{content.name}' is in {FORMATS[found.format]}, which fixes its columns and "
                    f"units, and counts processors. Leave out the {name.replace('_', '-')} option.",
                    name,
                )
        draft = swf.read_swf(content, found.format, progress)
        draft.zone = reading.timezone or draft.zone
    elif found.format in ("sacct", "sacct-json", "xdmod"):
        draft = slurm.read_sacct(table, found.format, reading)
    else:
        draft = draft_of(table, found.format, found.dialect.advice)
        if len(table) or (found.format == "table" and len(table.columns) == 1):
            _skip_cut_row(content, table, draft)
            _read_dialect(table, draft, found.dialect, reading)
        draft.processors = found.processors
    if content.kind == "json" and (draft.skipped or not draft.kept.all()):
        draft.notices.append("For JSON, a line number is the job's place in the list.")
    return draft.finish()


def _read_dialect(table: Table, draft: Draft, dialect: Dialect, reading: Reading) -> None:
    columns = match_columns(table, reading.columns, dialect.names)
    if dialect.numbers_jobs and "job_id" in columns:
        draft.skip(LISTED_AGAIN, slurm.listed_again(table, draft, columns))
    if "size" not in columns and {dialect.size_by, f"requested_{dialect.size_by}"} & set(columns):
        reading = reading._replace(size_by=reading.size_by or dialect.size_by)
    read_columns(table, draft, reading, dict(dialect.units), dialect.names)


def _skip_cut_row(content: Content, table: Table, draft: Draft) -> None:
    """A short last row with no line end was cut, maybe inside a number."""
    short = table.adjusted.get(SHORT_ROW, [])
    if len(short) == 1 and short[0] == content.text.count("\n") + 1:
        draft.skip(CUT_SHORT, table.lines == short[0])


def detect(content: Content, reading: Reading, progress: Progress) -> Found:
    if content.kind == "xml":
        raise InputError(
            f"'{content.name}' is XML, not a job log. Export the jobs as CSV or JSON, or use the "
            "scheduler's accounting file."
        )
    if reading.format in (_NEVER_JSON if content.kind == "json" else _ONLY_JSON):
        raise InputError(
            f"'{content.name}' is not in the format chosen ({FORMATS[str(reading.format)]}). "
            "Let the format be found from the file.",
            "format",
        )
    if content.kind == "json":
        found = _json_jobs(content, reading.format)
    else:
        found = _log(content, reading.format, progress) or _table(content, reading, progress)
    if found.table is not None and found.dialect.names:
        _prepare(found.table, found.dialect)
    return found


def _prepare(table: Table, dialect: Dialect) -> None:
    if dialect.prepare:
        dialect.prepare(table)
    # Readers make a column for all that a format can say. Most sites leave some of them empty.
    columns = match_columns(table, None, dialect.names)
    for field in columns.keys() - {"submit", "start", "end", "runtime", "requested", "queue"}:
        if len(table) and not table.texts(columns[field]).any():
            del table.columns[columns[field]]


def _log(content: Content, format: str | None, progress: Progress) -> Found | None:
    head = content.text[: 2**18]
    logs = [log for log in _LOGS if format in (None, log.format) and content.kind == "text"]
    log = next((log for log in logs if log.sign(head)), None)
    if format and logs and not _DIALECTS[format].signs:  # it cannot be a table instead
        log = log or logs[0]
    if log is None:
        if not format and (other := unsupported(content.head(20))):
            what, wanted = other
            raise InputError(f"'{content.name}' is {what}. {_DIALECTS[wanted].advice}")
        return None
    if content.text.count(log.mark) > MAX_JOBS or _has_over(content, MAX_ROWS):
        raise too_many_jobs(content.name)
    return Found(log.format, log.read(content, progress))


def _table(content: Content, reading: Reading, progress: Progress) -> Found:
    format = reading.format
    if format is None and content.kind == "text" and not reading.columns:
        format = swf.looks_like(content)
    # Slurm's steps take several lines a job; elsewhere a line is a job.
    titled = format not in ("swf", "gwf")
    if _has_over(content, MAX_ROWS if "JobID" in content.text[:4096] else MAX_JOBS + titled):
        raise too_many_jobs(content.name)
    if format in ("swf", "gwf") and content.kind == "text":
        return Found(format)
    header = slurm.xdmod_header(content) if format in (None, "xdmod", "sacct") else None
    table = read_table(
        content,
        () if header else _HEADER_NAMES,
        header=header,
        free_text=mend_pipes,
        strict=False,
        progress=progress,
    )
    if header:
        return Found("xdmod", table)
    format = format or _format_of(table.header) or ("sacct" if slurm.is_sacct(table) else None)
    if not table.has_header and not reading.columns and _is_swf_in_cells(table):
        names = {position: name for name, position in swf.POSITIONS.items()}
        table.columns = {name: table.texts(table.header[at]) for at, name in names.items()}
        table.note("With no header and 18 columns of numbers, the table was read as SWF.")
    tabular = format == "sacct" or (format in _DIALECTS and _DIALECTS[format].signs)
    return Found(str(format) if tabular else "table", table)


def _format_of(header: Collection[str]) -> str | None:
    return next((format for format, dialect in _DIALECTS.items() if dialect.fits(header)), None)


def _has_over(content: Content, rows: int) -> bool:
    """Counted without parsing, so that a file over the limit is refused at once."""
    if content.estimated_lines() < rows / 4:
        return False  # if later lines are far shorter, the reader's own count stops it
    text = content.text
    lines = text.count("\n") + (not text.endswith("\n"))
    if not rows < lines <= rows + 1000:
        return lines > rows
    remarks = text.startswith((";", "#")) + len(re.findall(r"\n(?=[;#\n])", text))
    return lines - remarks > rows


def _is_swf_in_cells(table: Table) -> bool:
    firsts = [cells[0] for cells in table.columns.values() if len(cells)]
    return len(firsts) == 18 and all(parse_number(cell.replace(",", ".")) >= -1 for cell in firsts)


def _json_jobs(content: Content, format: str | None) -> Found:
    submit = _SUBMIT_KEY.search(content.text, 0, 2**20)
    if submit and content.text.count(submit[0]) > MAX_JOBS:
        raise too_many_jobs(content.name)
    document = parse_json(content)
    parts = document if isinstance(document, list) else [document]
    if format == "qstat" or (format is None and any(map(qstat.is_qstat, parts[:1]))):
        return Found("qstat", qstat.json_table(content, parts))
    jobs = _listed_jobs(content, document, parts)
    if format == "batsim" or (format is None and batsim.is_workload(document)):
        table = batsim.workload_table(content.name, document, jobs)
        return Found("batsim", table, batsim.stated_size(document))
    timed = any(isinstance(member(job, "time"), dict) for job in jobs[:100])
    if format == "sacct-json" or (
        format is None and (timed or (not jobs and member(document, "meta")))
    ):
        return Found("sacct-json", sacct_json_table(content.name, jobs))
    records = [job if isinstance(job, dict) else {} for job in jobs]
    format = format or _format_of({name for job in records[:100] for name in job}) or "table"
    return Found(format, table_of(content.name, map(_DIALECTS[format].record, records)))


def _listed_jobs(content: Content, document: Any, parts: list[Any]) -> list[Any]:
    def listed(part: Any) -> list[Any] | None:
        if isinstance(part, list):  # one of several exports in a row
            return part
        found = (member(part, name) for name in ("jobs", "data", "records"))
        return next((jobs for jobs in found if isinstance(jobs, list)), None)

    if isinstance(document, dict) and _format_of(document):  # JSON lines, with only one
        return parts
    if parts and all(listed(part) is not None for part in parts[:1000]):
        lists = ((part, listed(part)) for part in parts)
        return [job for part, jobs in lists for job in ([part] if jobs is None else jobs)]
    if isinstance(document, list):
        return document
    raise InputError(
        f"'{content.name}' is JSON with no list of jobs. Give a scheduler's export, such as "
        "that of sacct --json, or a list of objects with a submit time, a runtime and a size."
    )
