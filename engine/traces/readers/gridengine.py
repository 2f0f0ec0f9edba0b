"""Grid Engine's accounting, with colons or as JSON lines, and what `qacct -j` prints of it."""

import re
from collections.abc import Iterator
from typing import Any

from ...core.intake import PARALLEL_TASK
from ...core.progress import Progress
from ...tables import Content, Table, member, parse_duration, parse_number
from ..states import CANCELLED, COMPLETED, FAILED, REQUEUED, TIMEOUT
from .dialects import Dialect, cells, derive, in_seconds, put, rename, spelled
from .records import CUT_SHORT, Entry, Record, blocks, table_of_entries, table_of_lines

SIGN = re.compile(r"(?m)^(?:[^:\n]*+:){5}\d++:[^:\n]*+:-?\d++:(?:[\d.]++:){3}(?:[^:\n]*+:){28}")
QACCT_SIGN = re.compile(r"(?m)^ *qname +\S+ *\n+ *hostname ")
_POSITIONS = {
    **{"job_number": 5, "task_number": 35, "owner": 3, "job_name": 4, "qname": 0},
    **{"submission_time": 8, "start_time": 9, "end_time": 10, "ru_wallclock": 13, "slots": 34},
    **{"hostname": 1, "group": 2, "account": 6, "project": 31, "failed": 11, "exit_status": 12},
}
_CATEGORY = 39
_QACCT_KEYS = {
    **{name: name for name in (*_POSITIONS, "category", "pe_taskid", "arid", "deleted_by")},
    **{"jobnumber": "job_number", "taskid": "task_number", "jobname": "job_name"},
    **{"qsub_time": "submission_time", "hard_resources": "hard_resources"},
    **dict.fromkeys(("submit_cmd", "submit_cmd_line"), "submit_cmd_line"),
}
_RESCHEDULED = ("24", "25", "30")  # values of `failed`
_MEMORY = ("m_mem_free", "h_vmem", "mem_free", "virtual_free")


def accounting_table(content: Content, progress: Progress) -> Table:
    return table_of_lines(content, progress, _record)


def _record(text: str) -> Record | str:
    fields = text.split(":")
    if len(fields) < _CATEGORY + 4:
        return CUT_SHORT if len(fields) > 5 else "not a record"
    # The category may hold colons. A time with decimals, a task and a size follow it.
    ends = (
        at
        for at in range(_CATEGORY + 1, min(len(fields) - 2, _CATEGORY + 20))
        if re.fullmatch(r"\d+\.\d+", fields[at]) and parse_number(fields[at + 2]) >= 0
    )
    plain = parse_number(fields[_CATEGORY + 1]) >= 0 and fields[_CATEGORY + 2] in ("NONE", "")
    end = _CATEGORY + 1 if plain else next(ends, _CATEGORY + 1)
    _, task, _, reservation, _, _, deleter = (fields[end : end + 7] + [""] * 4)[:7]
    return {name: fields[at] for name, at in _POSITIONS.items()} | {
        "category": ":".join(fields[_CATEGORY:end]),
        "pe_taskid": task,
        "arid": reservation,
        "deleted_by": deleter if "@" in deleter else "",  # Univa's
    }


def qacct_table(content: Content, progress: Progress) -> Table:
    def entries() -> Iterator[Entry]:
        for line, block in blocks(content, progress, re.compile(" *qname ")):
            pairs = (text.strip().partition(" ") for text in block)
            record = {
                _QACCT_KEYS[key]: cell.strip() for key, _, cell in pairs if key in _QACCT_KEYS
            }
            for name in ("submission_time", "start_time", "end_time"):  # Univa's are month-first
                date = record.get(name, "").replace("-/-", "")
                record[name] = re.sub(r"^(\d\d)/(\d\d)/(\d{4})", r"\3-\1-\2", date)
            if "qname" in record:
                yield line, record if "slots" in record else CUT_SHORT

    return table_of_entries(content, entries())


def _wallclock(job: Any) -> Any:
    nested = member(member(job, "usage"), "rusage")
    return member(nested or job, "ru_wallclock")


def _resource(request: str, *names: str) -> str:
    """The first of these that `-l h_rt=3600,gpu=1` asks for."""
    found = (re.search(rf"(?:^|[ ,]){name}=([^, ]*)", request) for name in names)
    return next((match[1] for match in found if match), "")


def _limit(request: str) -> str:
    """Any of the hours, minutes and seconds may be empty or over 59."""
    limit = _resource(request, "h_rt", "s_rt", "d_rt")
    if parts := re.fullmatch(r"(\d{0,9}):(\d{0,9}):(\d{0,9})", limit):
        return str(sum(int(parts[3 - power] or 0) * 60**power for power in range(3)))
    return limit


def _memory(request: str, slots: str) -> str:
    """A request is for each slot, and a small letter counts in thousands."""
    size = _resource(request, *_MEMORY)
    power = "kmgt".find(size[-1:].lower()) + 1 if size else 0
    unit = (1024 if size[-1:].isupper() else 1000) ** power
    return spelled(parse_number(size[:-1] if power else size) * unit * parse_number(slots) / 2**20)


def _state(failed: str, status: str, deleter: str, ran: str, limit: str) -> str:
    failed, status = failed.partition(" ")[0], status.partition(" ")[0]  # qacct adds the meaning
    if failed in _RESCHEDULED:
        return REQUEUED
    if failed in ("0", "") and status in ("0", ""):
        return COMPLETED if status else ""
    if parse_duration(ran) >= parse_duration(limit) > 0 or (failed == "37" and not limit):
        return TIMEOUT
    return CANCELLED if deleter and not deleter.startswith(("execd@", "qmaster@")) else FAILED


def _option(command: str, pattern: str) -> str:
    found = re.search(rf" -{pattern} ([\d,]+)(?!\S)", command)
    return found[1] if found else ""


def _join_rows(table: Table) -> None:
    """A job has a row for each attempt to start it, and may have one for each parallel task."""
    ids, tasks, hosts, states = (
        cells(table, name) for name in ("job_id", "pe_taskid|pe_task_id", "hostname", "state")
    )
    submits, starts, failures = (
        cells(table, name) for name in ("submission_time", "start_time", "failed")
    )
    others: dict[str, list[str]] = {}  # tasks end before their job does
    latest: dict[str, int] = {}
    false_starts = []
    for row, job in enumerate(ids):
        if tasks[row]:
            others.setdefault(job, []).append(hosts[row])
            continue
        hosts[row] = ",".join(dict.fromkeys([hosts[row], *others.pop(job, ())]))
        before, latest[job] = latest.get(job), row
        if before is None or failures[before] in ("0", ""):
            continue
        if not starts[before]:
            false_starts.append(before)
        elif submits[before] == submits[row] and starts[before] != starts[row]:
            states[before] = REQUEUED
    put(table, "hostname", hosts)
    put(table, "state", states)
    failed = set(table.lines[false_starts].tolist())
    table.skip([row for row, task in enumerate(tasks) if task], PARALLEL_TASK)
    rows = [row for row, line in enumerate(table.lines.tolist()) if line in failed]
    table.skip(rows, "failed to start, and was tried again")


def _prepare(table: Table) -> None:
    # Univa counts milliseconds, and JSON microseconds. After an upgrade, one file holds both.
    for column in ("submission_time", "start_time", "end_time"):
        derive(table, column, in_seconds)
    for column in ("task_number", "arid"):
        derive(table, column, lambda cell: "" if cell in ("0", "undefined", "4294967295") else cell)
    both = ("job_number", "task_number")
    derive(table, "job_id", lambda job, task: f"{job}.{task}" if task else job, *both)
    derive(table, "array", lambda job, task: task and job, *both)
    derive(
        table,
        "account",
        lambda project, account: project or ("" if account == "sge" else account),
        *("project", "account"),
    )
    derive(
        table,
        "request",
        lambda *texts: " ".join(text.partition("-soft")[0] for text in texts),
        *("category", "hard_resources", "submit_cmd_line"),
    )
    if not table.find("h_rt"):
        derive(table, "h_rt", _limit, "request")
    if not table.find("gpus"):
        derive(
            table, "gpus", lambda text: _resource(text, "gpu", "gpus", "ngpus") or "0", "request"
        )
    derive(table, "exclusive", lambda text: _resource(text, "exclusive", "excl"), "request")
    derive(table, "memory (MB)", _memory, "request", "slots")
    derive(table, "throttle", lambda text: _option(text, "tc"), "request")
    derive(
        table,
        "dependencies",
        lambda text: (jobs := _option(text, "hold_jid")) and f"afterany:{jobs.replace(',', ':')}",
        "request",
    )
    del table.columns["request"]
    ran = "ru_wallclock"
    derive(table, "state", _state, "failed", "exit_status", "deleted_by", ran, "h_rt")
    _join_rows(table)
    table.columns.pop("project", None)
    rename(table, "mem", "mem times seconds")


GRID_ENGINE = Dialect(
    "Use the file $SGE_ROOT/$SGE_CELL/common/accounting, or export with: qacct -j > jobs.txt",
    signs=tuple(
        f"qname job_number submission_time {own}"
        for own in ("failed", "category", "task_number", "h_rt")
    ),
    lacks=("requested", "nodes", "size"),
    names={
        "job_id": "job_id",
        "requested": "h_rt",
        "cpus": "slots",
        "memory": "memory (MB)",
        "node_list": "hostname",
        "reservation": "arid",
        "array": "array",
        "array_task": "task_number",
    },
    prepare=_prepare,
    size_by="cpus",
    record=lambda job: job | {"ru_wallclock": _wallclock(job)},
)
