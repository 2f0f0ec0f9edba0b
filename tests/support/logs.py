"""One small workload, written the way each scheduler and spreadsheet would write it."""

import io
import json
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import openpyxl

from schedscope.engine.traces.load import load_trace
from schedscope.engine.traces.options import TraceOptions
from schedscope.engine.traces.trace import AS_READ

BEGAN = 1_742_378_400  # 2025-03-19 10:00 UTC


class Job(NamedTuple):
    id: int
    submit: int
    wait: int
    runtime: int
    size: int
    requested: int
    user: str
    partition: str

    @property
    def times(self):
        start = BEGAN + self.submit + self.wait
        return BEGAN + self.submit, start, start + self.runtime


# The waits are those of FCFS on 8 nodes.
JOBS = [
    Job(41, 0, 0, 5400, 6, 7200, "ada", "main"),
    Job(42, 30, 0, 95, 2, 600, "ben", "debug"),
    Job(43, 600, 4800, 100_000, 8, 172_800, "zoë", "main"),
    Job(44, 600, 104_800, 1250, 1, 1800, "ada", "debug"),
    Job(45, 110_000, 0, 3000, 3, 3600, "ben", "main"),
]
EXPECTED = [[str(job.id), job.submit, job.runtime, job.size, job.requested] for job in JOBS]


def read(folder, content, **options):
    path = folder / f"log-{len(list(folder.iterdir()))}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_trace(TraceOptions.parse({"source": str(path), **options}))


def as_read(trace):
    return trace.jobs[AS_READ].to_numpy().tolist()


def stamp(time, pattern="%Y-%m-%dT%H:%M:%S"):
    return datetime.fromtimestamp(time, UTC).strftime(pattern)


def clock(seconds, days=True):
    whole, rest = divmod(seconds, 86400) if days else (0, seconds)
    return f"{whole}-" * bool(whole) + f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"


def joined(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def swf_rows():
    return [
        [
            j.id,
            j.submit,
            j.wait,
            j.runtime,
            j.size,
            -1,
            -1,
            j.size,
            j.requested,
            -1,
            1,
            ord(j.user[0]),
            1,
            -1,
            1 + (j.partition == "debug"),
            -1,
            -1,
            -1,
        ]
        for j in JOBS
    ]


def swf():
    header = f"; MaxNodes: 2\n; MaxProcs: 8 (all)\n; UnixStartTime: {BEGAN}\n; Queue: 2 debug\n"
    return header + joined(swf_rows(), "  ")


def gwf():
    return "# a grid\n" + joined([[*row, "site one", *[-1] * 10] for row in swf_rows()], "\t")


def sacct_rows(pattern="%Y-%m-%dT%H:%M:%S"):
    rows = [
        [
            "JobID",
            "JobName",
            "User",
            "Partition",
            "Submit",
            "Start",
            "End",
            "Elapsed",
            "Timelimit",
            "NNodes",
            "NCPUS",
        ]
    ]
    for j in JOBS:
        times = [*(stamp(time, pattern) for time in j.times), clock(j.runtime)]
        sizes = [j.size, j.size * 4]
        rows.append([j.id, "a run", j.user, j.partition, *times, clock(j.requested), *sizes])
        rows.append([f"{j.id}.batch", "batch", "", "", *times, "", 1, 4])
    waiting = [stamp(BEGAN + 9, pattern), "Unknown", "Unknown", "00:00:00", "UNLIMITED", 1, 1]
    return [*rows, ["46_[1-4]", "later", "ada", "main", *waiting]]


def sacct():
    return joined(sacct_rows(), "|")


def sacct_aligned():
    header, *rows = sacct_rows()
    return joined(
        [[f"{cell:>19}" for cell in row] for row in [header, ["-" * 19] * 11, *rows]], " "
    )


def xdmod():
    rows = []
    for j in JOBS:
        submit, start, end = map(stamp, j.times)
        who = [j.id, j.id, "c", j.partition, "normal", "a", "g", 1, j.user, 2]
        when = [submit, submit, start, end, clock(j.runtime), "0:0", "COMPLETED"]
        tres = f"cpu={j.size},node={j.size}"
        rows.append([*who, *when, *[j.size] * 3, "1G", tres, tres, clock(j.requested), "n1", "x"])
    return joined(rows, "|")


def sacct_json(wrapped=True):
    def job(j):
        limit = j.requested // 60
        time = dict(zip(("submission", "start", "end"), j.times, strict=True), elapsed=j.runtime)
        time["limit"] = {"set": True, "infinite": False, "number": limit} if wrapped else limit
        held = [{"type": "cpu", "count": j.size * 4}, {"type": "node", "count": j.size}]
        state = {"current": ["COMPLETED"] if wrapped else "COMPLETED"}
        return {
            "job_id": j.id,
            "user": j.user,
            "time": time,
            "state": state,
            "tres": {"allocated": held},
        }

    return json.dumps({"meta": {}, "jobs": [job(j) for j in JOBS]}, indent=1)


def pbs(size="Resource_List.select={0}:ncpus=4"):
    lines = []
    for j in sorted(JOBS, key=lambda j: j.times[2]):
        submit, start, end = j.times
        lines.append(f"{stamp(submit, '%m/%d/%Y %T')};Q;{j.id}.head;queue={j.partition}")
        lines.append(
            f"{stamp(end, '%m/%d/%Y %T')};E;{j.id}.head;user={j.user} jobname=two words "
            f"ctime={submit} start={start} end={end} {size.format(j.size)} "
            f"Resource_List.walltime={clock(j.requested, False)} "
            f"resources_used.walltime={clock(j.runtime, False)}"
        )
    return "\n".join(lines) + "\n"


def batsim():
    jobs = [
        {
            "id": j.id,
            "subtime": j.submit,
            "res": j.size,
            "walltime": j.requested,
            "profile": f"p{j.id}",
        }
        for j in JOBS
    ]
    profiles = {f"p{j.id}": {"type": "delay", "delay": j.runtime} for j in JOBS}
    profiles["p45"] = {"type": "composed", "repeat": 2, "seq": ["p44", "rest"]}
    profiles["rest"] = {"type": "DelayProfile", "delay": 250}
    return json.dumps({"nb_res": 8, "jobs": jobs, "profiles": profiles})


def batsim_output():
    header = "jobID submission_time requested_number_of_processors requested_time starting_time"
    rows = [[j.id, j.submit, j.size, j.requested, j.submit + j.wait, j.runtime] for j in JOBS]
    return joined([[*header.split(), "execution_time"], *rows, [46, 7, 99, 60, "", ""]])


def table_rows(when=stamp, length=str):
    header = ["Job ID", "User", "Partition", "Submit time", "Started", "Run time", "Nodes", "Limit"]
    return [header] + [
        [
            j.id,
            j.user,
            j.partition,
            *map(when, j.times[:2]),
            length(j.runtime),
            j.size,
            length(j.requested),
        ]
        for j in JOBS
    ]


def table():
    return joined(table_rows())


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Jobs")
    rows = table_rows(lambda t: datetime.fromisoformat(stamp(t)), lambda s: timedelta(seconds=s))
    for row in [["March"], [], *rows]:
        sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def json_lines():
    header, *rows = table_rows()
    return "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)


WRITERS = {
    swf: "swf",
    gwf: "gwf",
    sacct: "sacct",
    sacct_aligned: "sacct",
    xdmod: "xdmod",
    sacct_json: "sacct-json",
    pbs: "pbs",
    batsim: "batsim",
    batsim_output: "batsim-output",
    table: "table",
    workbook: "table",
    json_lines: "table",
}
