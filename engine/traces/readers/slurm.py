"""What Slurm's sacct prints: parsable, aligned, as JSON, or in Open XDMoD's layout."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.arrays import Flags
from ...tables import Content, Table, key, parse_number
from ...tables.names import is_blank
from ...tables.table import SHORT_ROW
from ..attempts import NO_REAL_ID
from ..commands import Commands
from ..draft import NEVER_STARTED, Draft
from ..fields import match_columns
from ..options import Reading
from ..states import REQUEUED, RESIZED
from .cells import each_of
from .columns import draft_of, read_columns
from .details import count_waiting_tasks
from .records import CUT_SHORT, LISTED_AGAIN
from .submit_line import read_submit_lines
from .tres import spread_tres

# Free text comes last, where a pipe in it can shift no number.
SACCT_COMMAND = (
    "SLURM_TIME_FORMAT=%s sacct -a -X -D -P -S now-30days -E now "
    "-o JobID,JobIDRaw,User,Group,Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,"
    "TimelimitRaw,NNodes,NCPUS,ReqTRES,AllocTRES,NodeList,State,Reservation,Constraints,"
    "SubmitLine,JobName > jobs.txt"
)
ADVICE = (
    f"This makes a good export (-a takes all users, -S goes back before today): {SACCT_COMMAND}"
)

_XDMOD = (
    "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End "
    "Elapsed ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit "
    "NodeList JobName"
)
_OWN_NAMES = re.compile(
    r"JobIDRaw|Elapsed(Raw)?|Timelimit(Raw)?|NNodes|NCPUS|(Alloc|Req)(CPUS|Nodes|TRES)|ExitCode"
    r"|id_job|tres_(alloc|req)",
    re.IGNORECASE,
)
# The tasks of an array that still wait, or a component of a job: 7_[2-9%4], 7+1.
_COMPOUND = re.compile(r"(\d+)(?:_\[([\d,:-]*)(?:%(\d{1,9}))?.*|\+(\d{1,3}))")
_STORED_STATES = {  # in Slurm's database
    **dict(
        enumerate(
            ["PENDING", "RUNNING", "SUSPENDED", "COMPLETED", "CANCELLED", "FAILED", "TIMEOUT"]
        )
    ),
    **dict(enumerate(["NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE", "OOM"], 7)),
    **{1024: "REQUEUED", 8192: "RESIZING"},
}


def is_sacct(table: Table) -> bool:
    own = sum(bool(_OWN_NAMES.fullmatch(name)) for name in table.header)
    return own >= (1 if table.separator in ("|", "fixed") or "JobID" in table.columns else 3)


def xdmod_header(content: Content) -> list[str] | None:
    """The columns of a headerless export, known by where the exit code is. Some lack the QOS."""
    names = _XDMOD.split()
    for line in content.head(20):
        if re.search(r"(?i)\bjob.?id", line):
            break
        cells = [cell.strip('" ') for cell in line.split(max("|;\t,", key=line[:120].count))]
        for header in (names, [name for name in names if name != "QOS"]):
            at = header.index("ExitCode")
            if len(cells) >= len(header) and re.fullmatch(r"\d+:\d+", cells[at]):
                return header
    return None


def read_sacct(table: Table, format: str, reading: Reading) -> Draft:
    draft = draft_of(table, format, ADVICE)
    if not len(table):
        return draft
    short = table.adjusted.get(SHORT_ROW, [])
    draft.skip(CUT_SHORT, np.isin(table.lines, short))
    draft.skip("job step", _steps(table))
    units = _from_database(table) if table.find("id_job") else {}
    spread_tres(table)
    columns = match_columns(table, reading.columns)
    if "job_id" in columns:
        draft.skip(LISTED_AGAIN, listed_again(table, draft, columns))
    if hosts := table.find("NodeList"):
        draft.skip(NEVER_STARTED, table.cells(hosts).matching(r"^\s*None( assigned|[ a-z]*\+)"))
    if table.separator == "fixed":
        _mend_cut_times(table, columns)
    for name in ("runtime", "requested"):
        column = columns.get(name, "")
        if key(column) == column.lower() in ("elapsed", "timelimit") and any(
            ":" in cell for cell in table.cells(column)[:1000]
        ):
            units[name] = 1.0  # so that 30:00 is half an hour
    read_columns(table, draft, reading, units)
    components = _read_arrays(table, draft)
    if lines := table.find("SubmitLine"):
        draft.commands = Commands(table.cells(lines), components)
        read_submit_lines(table, draft, draft.commands)
    _notice_oddities(table, draft)
    if format != "xdmod":
        _notice_hidden_attempts(table, draft)
    return draft


def _from_database(table: Table) -> dict[str, float]:
    """Slurm's own job table has numbers for states and flags in its memory. Returns its units."""
    if (state := table.find("state")) and (cells := table.texts(state))[0].isdecimal():
        names = {str(number): name for number, name in _STORED_STATES.items()}
        table.columns = {n: c for n, c in table.columns.items() if n != state}
        table.columns["job state"] = each_of(cells, lambda cell: names.get(cell, cell))
    if (memory := table.find("mem_req")) and table.find("tres_req"):
        del table.columns[memory]
    return {"requested": 60.0} if table.find("timelimit") else {}


def _mend_cut_times(table: Table, columns: dict[str, str]) -> None:
    """From ten days on, a time is cut to fit, as in `14-00:00:+`. An end tells it exactly."""
    for name in columns.keys() & {"runtime", "requested"}:
        if (cut := table.cells(columns[name]).matching(r"^\s*\d+-[\d:]*\+\s*$")).any():
            cells = table.texts(columns[name]).copy()
            halves = (cell[:-1].split("-") for cell in cells[cut])
            cells[cut] = [f"{days}-{time}{'00:00:00'[len(time) :]}" for days, time in halves]
            if name == "runtime" and {"start", "end"} <= columns.keys():
                cells[cut & table.cells(columns["end"]).matching(r"\d")] = ""
            table.columns[columns[name]] = cells


def listed_again(table: Table, draft: Draft, columns: dict[str, str]) -> Flags:
    """Of two overlapping exports, the later one knows how the job ended."""
    ids, rows = table.cells(columns["job_id"]), np.flatnonzero(draft.kept)
    numbers = ids.split[0][rows]  # far quicker to compare, where ids are whole
    keys = ids.coded[0][rows] if np.isnan(numbers).any() else numbers
    rows = rows[pd.Index(keys).duplicated(keep=False)]
    rows = rows[~pd.Series(ids[rows], dtype=str).str.contains(NO_REAL_ID).to_numpy(bool)]
    same = [name for name in ("job_id", "submit", "start") if name in columns]
    cells = pd.DataFrame({name: table.cells(columns[name])[rows] for name in same}, dtype=object)
    again = cells.duplicated(keep="last")
    if "start" in cells:
        waited = cells["start"].isin(["Unknown", "None", "0", ""])
        again |= waited & cells.duplicated(same[:-1], keep="last")
    repeats = np.zeros(len(table), bool)
    repeats[rows] = again
    return repeats


def _read_arrays(table: Table, draft: Draft) -> NDArray[np.intp]:
    """Set what JobID says of arrays. Returns each row's number within its heterogeneous job."""
    components = np.zeros(len(table), np.intp)
    column = table.find("JobID")
    if column and "array" not in draft.texts and len(table.cells(column).split[1]):
        ids = table.cells(column)
        array, task = (np.full(len(table), "", object) for _ in range(2))
        throttle = draft["throttle"].copy()
        single = ids.matching(r"^\s*\d+_\d+\s*$")
        array[single], task[single] = (half[:] for half in ids.only(single).partition("_"))
        rows = np.flatnonzero(ids.matching("[+[]"))
        for row, id in zip(rows.tolist(), ids[rows], strict=True):
            found = _COMPOUND.fullmatch(id)
            if found and found[4]:
                components[row] = int(found[4])
            elif found:
                array[row], task[row] = found[1], found[2]
                if found[3]:
                    throttle[row] = int(found[3])
            elif cut := re.fullmatch(r"(\d+)_\d*\+", id):
                array[row] = cut[1]
        draft.texts |= {"array": array, "array_task": task}
        draft.values["throttle"] = throttle
    count_waiting_tasks(draft)
    return components


def _steps(table: Table) -> Flags:
    steps = np.zeros(len(table), bool)
    ids = [name for name in (table.find("JobID"), table.find("JobIDRaw")) if name]
    for whole, cells in (table.cells(name).split for name in ids):
        other, dotted = np.isnan(whole), cells.matching(r"^\s*[\d_+]+\.")
        if dotted.any() and not (other.all() and cells.matching(r"\.0\s*$").all()):
            steps[other] |= dotted & ~cells.matching(r"^\s*[\d_+]+\.\d+[eE]")
    # An id may be absent, cut before its dot, or rounded by a spreadsheet. Only jobs have owners.
    owners = [name for name in map(table.find, ("User", "Partition")) if name]
    owners = owners or [name for name in map(table.find, ("Timelimit", "TimelimitRaw")) if name]
    blanks = [table.each(name, is_blank, bool) for name in owners]
    unowned = np.all(blanks, axis=0) if owners else _named_steps(table)
    if unowned.any() and not unowned.all():
        cells = pd.Series(table.texts(ids[0]) if ids else np.full(len(table), "+"), dtype=object)
        steps |= unowned & (cells.str.endswith("+") | cells.duplicated()).to_numpy(bool)
    return steps


def _named_steps(table: Table) -> Flags:
    """Steps start as they are submitted. A job's first are `batch` or `extern`, so any other row
    that does not come just before one of those is a step too, if its id is the one above."""
    name, id, submit, start = map(table.find, ("JobName", "JobID", "Submit", "Start"))
    if not name or not (first := table.cells(name).matching(r"^\s*(batch|extern)\s*$")).any():
        return np.zeros(len(table), bool)
    if not (id and submit and start):
        return first
    ids = table.texts(id)
    later = (ids == np.roll(ids, 1)) & ~np.roll(first, -1)
    steps = (first | later) & (table.texts(submit) == table.texts(start))
    # Each run of steps opens with a named one.
    opened: Flags = pd.Series(steps & first).groupby((~steps).cumsum()).cummax().to_numpy(bool)
    return opened


def _notice_oddities(table: Table, draft: Draft) -> None:
    for name in ("job_id", "user", "partition"):
        cells = draft.texts.get(name, np.empty(0))
        if table.separator == "fixed" and any(
            cell.endswith("+") for cell in set(cells[draft.kept[: len(cells)]])
        ):
            draft.notices.append(
                f"sacct cut some of '{draft.columns[name]}' short with a '+', so different ones "
                "may look alike. Export with -P to keep them whole."
            )
    if "cluster" in draft.texts:
        clusters = [cell for cell in set(draft.texts["cluster"]) if not is_blank(cell)]
        if len(clusters) > 1:
            draft.notices.append(
                f"The jobs come from {len(clusters)} clusters and are replayed on one machine. "
                "Export one at a time with sacct -M."
            )


def _notice_hidden_attempts(table: Table, draft: Draft) -> None:
    """A requeue resets the submit time, and without -D sacct shows only the last attempt."""
    if "job_id" not in draft.columns or "cluster" in draft.texts:
        return
    if draft.in_state(REQUEUED, RESIZED).any():
        return
    ids = draft["job_number"]
    jobs = pd.DataFrame({"id": ids, "submit": draft["submit"]})[draft.kept & (ids > 0)]
    jobs = jobs.sort_values("id", kind="stable")
    if (jobs["id"].diff() == 0).any():
        return
    # An array's tasks get their ids late, and share the submit time of its first.
    if "array" in draft.texts:
        jobs = jobs[draft.texts["array"][jobs.index] == ""]
    jobs = jobs.drop_duplicates("submit")
    step = jobs.diff(-1)
    late = np.zeros(len(table), bool)
    late[jobs.index[(step["submit"] > 60) & (step["id"] > -10_000)]] = True
    if late.sum() > max(2, len(jobs) / 4):  # these ids were never in order
        late[:] = False
    if column := table.find("Restarts"):
        late = draft.kept & (table.each(column, parse_number) > 0)
    draft.warn(
        late,
        "a job seems to have been requeued, but its earlier attempts are missing, and their work "
        "with them. Export with sacct -D.",
    )
