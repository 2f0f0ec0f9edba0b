"""Recordings of a real Slurm, and the simulator's own parts put in the state that they record."""

import atexit
import io
import itertools
import json
import re
import shutil
import tarfile
import tempfile
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from schedscope.engine.batch.allocators.shared.arrays import Access
from schedscope.engine.batch.model.calendar import Outage
from schedscope.engine.batch.model.pending import Pending
from schedscope.engine.batch.preparation import prepare
from schedscope.engine.batch.results.site.words import HOLDS, reason_for
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.scheduling.slurm.scheduler import Slurm
from schedscope.engine.batch.simulation import Simulation
from schedscope.engine.labs import execute
from schedscope.engine.traces.load import load_trace

from . import ROOT


@cache
def _folder():
    folder = Path(tempfile.mkdtemp(prefix="recordings-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with tarfile.open(ROOT / "tests/recordings/slurm-22.05.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def recording(name):
    return _folder() / name


def names():
    return sorted(path.name for path in _folder().iterdir())


def scenario_of(name, **options):
    folder = recording(name)
    return BatchScenario.parse({"source": f"{folder}/sacct.txt", "site": str(folder), **options})


@cache
def simulated(name, **options):
    return execute(scenario_of(name, **options))


def attempts(name):
    """sacct's rows for those that started, read without the product's reader."""
    text = (recording(name) / "sacct.txt").read_text().replace("new|big", "new_or_big")
    rows = pd.read_csv(io.StringIO(text), sep="|", dtype={"JobID": str, "JobIDRaw": str})
    return rows[rows["Start"].notna()].astype({"Start": int})


def real_waits(name):
    """By job id: the `wait` from the first submission to the first start, in minutes."""
    first = attempts(name).sort_values("Start").drop_duplicates("JobIDRaw").set_index("JobIDRaw")
    return first.assign(wait=(first["Start"] - first["Submit"]) / 60)


def waits(run):
    return ((run.jobs["start"] - run.jobs["submit"]) / 60).set_axis(run.jobs["job_id"].tolist())


class Replay:
    """A simulation that has not begun, into which the recorded state can be put."""

    def __init__(self, name):
        self.name, scenario = name, scenario_of(name)
        self.trace = load_trace(scenario)
        self.workload = prepare(scenario, self.trace)
        self.engine = Simulation(scenario, self.workload).engine
        self.state, self.allocator = self.engine.state, self.engine.state.allocator
        self.site, self.requests = self.workload.site.nodes, self.workload.site.requests
        rows, jobs = attempts(name), pd.Index(self.trace.jobs["job_id"])
        self.rows = rows.assign(
            job=jobs.get_indexer(rows["JobIDRaw"]),
            start=rows["Start"] - self.trace.origin,
            end=rows["End"] - self.trace.origin,
        )
        self.jobs = dict(zip(rows["JobID"], self.rows["job"], strict=True))
        self.jobs |= dict(zip(rows["JobIDRaw"], self.rows["job"], strict=True))

    def entry(self, job, partition):
        names = [self.site.partitions[p].name for p in self.requests.column("partition")]
        return next(entry for entry in self.requests.of(job) if names[entry] == partition)

    def moves(self):
        """Each attempt as it starts and as it ends, in order."""
        rows = list(self.rows.itertuples())
        moves = [(row.start, 1, row) for row in rows] + [(row.end, -1, row) for row in rows]
        return sorted(moves, key=lambda move: move[:2])

    def bill(self, time, sign, row):
        if usage := self.allocator.usage:
            association = self.requests.column("association")[self.requests.of(row.job)[0]]
            usage.change(association, sign * row.NCPUS, time)

    def nodes_for(self, row, among=None):
        """What we would give an attempt now, if need be among some nodes only."""
        closed = np.zeros(len(self.site.each_node), bool)
        if among:
            closed = ~np.isin(np.arange(len(closed)), among)
        access = Access(closed, np.zeros_like(closed))
        found = self.allocator.place(self.entry(row.job, row.Partition), access)
        return None if isinstance(found, Pending) else self.allocator.taken(found)

    def apply(self, time, sign, row):
        """An attempt starts on its recorded nodes, or ends."""
        self.bill(time, sign, row)
        if sign < 0:
            self.allocator.drop(row.job)
        else:
            taken = self.nodes_for(row, self.site.indices(row.NodeList))
            end = float(time + 60 * row.TimelimitRaw)
            self.allocator.hold(row.job, self.entry(row.job, row.Partition), taken, end)


class Snapshot(Replay):
    def __init__(self, name, number):
        super().__init__(name)
        self.folder = recording(name) / f"snapshot-{number}"
        files = json.loads((recording(name) / "recording.json").read_text())["files"]
        self.now = files[f"snapshot-{number}/squeue-start.txt"]["time"] - self.trace.origin
        self.state.now = self.now
        self.pending = pd.read_csv(self.folder / "squeue-start.txt", sep="|", dtype=str)
        self._bill_and_tell()
        self._place_and_queue()
        events = self.workload.calendar.events
        self.allocator.set_down(Outage(*e[:3]) for e in events if e.start <= self.now < e.end)

    def _bill_and_tell(self):
        holds, arrived = self.engine.admission.holds, 0
        for time, sign, row in [*self.moves(), (np.inf, 0, None)]:
            submits = self.workload.known.submit
            while arrived < len(submits) and submits[arrived] <= min(time, self.now):
                holds.reason(arrived, submits[arrived])
                arrived += 1
            if time > self.now:
                return
            self.bill(time, sign, row)
            if sign > 0:
                holds.started(row.job, time)
            elif row.State not in ("PREEMPTED", "NODE_FAIL"):
                holds.ended(row.job, time, True)

    def _place_and_queue(self):
        self.held, self.accrues = {}, {}
        for text in (self.folder / "scontrol-job.txt").read_text().split("JobId=")[1:]:
            self._read_job(text)
        for id in self.pending["JOBID"]:
            if (job := self.job_of(id)) is None:
                continue
            requeued = self.rows[(self.rows["job"] == job) & (self.rows["end"] <= self.now)]
            delay = self.site.scheduling.requeue_delay
            if (requeued["end"] + delay > self.now).any():
                self.held[job] = "BeginTime"
            elif why := self.engine.admission.holds.reason(job, self.now):
                self.held[job] = HOLDS.get(why[0], "BeginTime")
            else:
                self.state.since[job] = self.accrues.get(id.partition("_")[0], self.now)
                self.state.requeue(self.workload.known.submitted(job))

    def _read_job(self, text):
        if "JobState=" not in text:  # what stands before ArrayJobId
            self._id = text.split()[0]
            return
        id = self._id if "ArrayTaskId" in text else text.split()[0]
        field = lambda name: re.search(rf"\b{name}=(\S+)", text)[1]  # noqa: E731
        if field("JobState") == "PENDING" and field("AccrueTime") != "Unknown":
            self.accrues[text.split()[0]] = self._time(field("AccrueTime"))
        if field("JobState") == "RUNNING" and self._time(field("StartTime")) <= self.now:
            taken = [
                (node, sum(map(_width, cpus.split(","))), int(memory), int(gpus or 0))
                for hosts, cpus, memory, gpus in re.findall(
                    r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(?:gpu:(\d+))?", text
                )
                for node in self.site.indices(hosts)
            ]
            entry = self.entry(job := self.jobs[id], field("Partition"))
            self.allocator.hold(job, entry, np.array(taken), self._time(field("EndTime")))
            # So that nothing here preempts it.
            self.state.started.append((self.workload.known.submitted(job), 0, 0))

    def _time(self, text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() - self.trace.origin

    def job_of(self, id):
        """Of an array's waiting tasks, the first. None for a job that never ran."""
        return self.jobs.get(re.sub(r"\[(\d+).*", r"\1", id))

    def table(self, name):
        lines = (self.folder / name).read_text().splitlines()
        return [line.split() for line in lines[1:] if not line.startswith("-")]

    def priorities(self):
        """For each row of sprio, the real priority and points, and ours."""
        scheduler = self.engine.scheduler
        usage, priorities = self.allocator.usage, scheduler.queue.priorities
        usage.keep_up(self.now)
        shares = priorities.tree.factors(usage.at_beat)
        for id, partition, _, total, _, age, _, fair, size, part, qos, *_ in self.table(
            "sprio.txt"
        ):
            if id in self.jobs:
                entries = np.array([self.entry(self.jobs[id], partition)])
                asking = (entries, np.array([self.accrues.get(id, self.now)]), usage.beat, shares)
                ours = {name: each.item() for name, each in priorities.factors(*asking).items()}
                real = {"age": age, "fair share": fair, "job size": size, "partition": part}
                real = {name: int(points) for name, points in (real | {"QOS": qos}).items()}
                yield real | {"all": int(total)}, ours | {"all": priorities.of(*asking).item()}

    def fair_shares(self):
        """For each user in sshare, the real factor and ours."""
        usage = self.allocator.usage
        usage.keep_up(self.now)
        ours = self.engine.scheduler.queue.priorities.tree.factors(usage.at_beat)
        rows = {(each.account, each.user): at for at, each in enumerate(self.site.associations)}
        for account, user, *cells in self.table("sshare.txt"):
            if (account, user) in rows:
                yield float(cells[5]), ours[rows[account, user]]

    def reasons(self):
        """For each waiting job, squeue's reason and that of our main pass."""
        scheduler, tally = self.engine.scheduler, self.allocator.tally
        self.allocator.keep_up(self.now)
        scheduler.queue.keep_up(self.state)
        scheduler.main_pass(self.state, 10**6)
        for id, real in zip(self.pending["JOBID"], self.pending["REASON"], strict=True):
            if (job := self.job_of(id)) is None:
                continue
            entry = self.requests.of(job)[0]
            over = tally.reached(np.array([entry])).item() if tally.any else 0
            if job in self.held:
                ours = self.held[job]
            elif self.state.gone[job]:
                ours = "(started)"
            elif over:
                ours = reason_for(tally.rules.counted[over])
            else:
                ours = {None: "Priority", Pending.UNAVAILABLE: "ReqNodeNotAvail"}.get(
                    scheduler.passed.get(entry), "Resources"
                )
            # Slurm shows a description in place of this reason.
            yield "Resources" if real.startswith("Nodes required") else real, ours


def _width(ids):
    first, _, last = ids.partition("-")
    return int(last or first) - int(first) + 1


def backfill_passes(name):
    """In the recorded state, which jobs did Slurm's backfill start, and which does ours?

    Yields a time and both sets: for each real pass that started some, and once for each quiet
    spell that was long enough to hold a pass. Only for recordings with no holds or requeues.
    """
    replay = Replay(name)
    allocator, state, rows = replay.allocator, replay.state, replay.rows
    rows = rows.assign(eligible=rows["Eligible"].astype(int) - replay.trace.origin)
    events = np.unique(rows[["eligible", "start", "end"]])
    by_backfill = rows[rows["Flags"].str.contains("SchedBackfill")].groupby("start")["job"]
    checks = {time: set(jobs) for time, jobs in by_backfill}
    checks |= {a + 20: set() for a, b in itertools.pairwise(events) if b - a > 45}
    moves = replay.moves()
    for now, real in sorted(checks.items()):
        due = [m for m in moves if m[0] < now or (m[0] == now and m[2].job not in real)]
        for time, sign, row in due:
            replay.apply(time, sign, row)
        moves = [move for move in moves if not any(move is done for done in due)]
        twin = deepcopy(state)
        twin.now, waiting = now, rows[(rows["eligible"] <= now) & (rows["start"] >= now)]
        for row in waiting.itertuples():
            if row.job not in allocator.holdings:
                ages_from = row.Submit - replay.trace.origin if "_" in row.JobID else row.eligible
                twin.since[row.job] = ages_from
                twin.requeue(replay.workload.known.submitted(row.job))
        if twin.queue:
            scheduler = Slurm(twin)
            scheduler.queue.keep_up(twin)
            scheduler.backfill(twin)
            yield now, real, {job.index for job, _, _ in twin.started}
