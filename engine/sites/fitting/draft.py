"""All that a log shows of its site, and the site that each choice among the unknowns gives."""

import math
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ...core.durations import DAY, HOUR
from ...traces import states
from ...traces.requests import asked_for
from ...traces.trace import Trace
from ..hosts import fold
from ..model import (
    ROOT,
    Association,
    Fitted,
    Outage,
    Partition,
    Preemption,
    Priority,
    Qos,
    QueueAs,
    Scheduling,
    Site,
)
from .limits import Cap, Limits
from .nodes import Placed
from .notes import notes_on
from .observed import AMOUNTS, Observed, as_of
from .outages import outages
from .pool import pools

AGE = 1000  # the weight that the others are measured against
ALL = "all"  # the partition of a log that names none
FEWEST_JOBS = 5  # that show a time limit, or preemption


class Choice(NamedTuple):
    """What only simulations can settle. The defaults are the plainest site."""

    exceptions: float | None = None  # the share of starts that may break a limit; None is no limits
    qos: int = 0
    fairshare: int = 0
    job_size: int = 0  # below 0, small jobs go first
    partition: int = 0
    shares: bool = False  # accounts that waited less have more
    depth: int = 500  # of backfill; 0 is none


class Draft:
    def __init__(self, trace: Trace, cut: float, strict: bool, size: int | None) -> None:
        """Rules come from before `cut`. So do the nodes, if it is `strict`.

        `size` is that of the machine, if the log states it.
        """
        self._trace, self.cut, self._strict = trace, cut, strict
        earlier = as_of(trace, cut)
        self._queue_as = _queue_as(earlier)
        self.seen, self._all = (Observed(each, self._queue_as) for each in (earlier, trace))
        self._sized = self.seen if strict else self._all
        self._placed = Placed.of(self._sized)
        self._size = size
        self._unnamed = ALL + "_" * int((self._sized.ran["partition"] == ALL).any())
        self._limits = Limits(self.seen, self._sized, self._capacity())
        self._caps: dict[float | None, list[Cap]] = {None: []}

    def caps(self, exceptions: float | None) -> list[Cap]:
        if exceptions is not None and exceptions not in self._caps:
            self._caps[exceptions] = self._limits.caps(exceptions)
        return self._caps[exceptions]

    @cached_property
    def machine(self) -> Site:
        """The nodes and partitions."""
        ran = self._sized.ran
        if self._placed:
            kinds, members = self._placed.types(), self._placed.members()
            whole = self._placed.exclusive(kinds)
        else:
            kinds, members = pools(self._sized, self._size)
            whole = set(members) if self._trace.size_detail == "nodes" else set()
        everything, times = fold(Site(nodes=kinds).node_index), ran["partition"].value_counts()
        # A job that names no partition goes to the default.
        usual = "" if "" in times else times.index[0]
        memory = _usual_memory(self.seen)
        partitions = [
            Partition(
                name=name or self._unnamed,
                nodes=members.get(name, everything),
                default=name == usual,
                exclusive=name in whole,
                memory_per_cpu=memory,
                max_time=_time_limit(self.seen.ran[self.seen.ran["partition"] == name]),
            )
            for name in times.index
        ]
        return Site(nodes=kinds, partitions=partitions, queue_as=self._queue_as)

    def _capacity(self) -> pd.DataFrame:
        """By partition, as the log names it."""
        site = self.machine
        nodes = np.array([(k.cpus, k.memory, sum(k.gpus.values())) for _, k in site.each_node])
        sums = {each.name: nodes[site.indices(each.nodes)].sum(0) for each in site.partitions}
        table = pd.DataFrame.from_dict(sums, "index", float, list(AMOUNTS))
        return table.rename({self._unnamed: ""})

    @cached_property
    def known_outages(self) -> list[Outage]:
        """Those that a choice may depend on. They come from the same jobs as the nodes."""
        return self._outages(self._sized, self._placed)

    def _outages(self, seen: Observed, placed: Placed | None) -> list[Outage]:
        return [
            Outage(nodes=nodes, start=self._moment(start), end=self._moment(end), state="drain")
            for start, end, nodes in outages(seen, placed, self.machine)
        ]

    def _moment(self, time: float) -> float | datetime:
        """A date where the log has them, so that the site also suits another export."""
        trace = self._trace
        if trace.origin is None:
            return round(trace.first_submit + time, 3)
        date = datetime.fromtimestamp(round(trace.origin + time, 3), ZoneInfo(trace.zone))
        return date.replace(tzinfo=None) if trace.zone_assumed else date

    def rules(self, choice: Choice) -> tuple[Priority, Scheduling]:
        ran = self.seen.ran
        window = DAY * math.ceil(max(1, ran["requested"].fillna(0).quantile(0.99) / DAY))
        scheduling = Scheduling(
            backfill=choice.depth > 0,
            bf_max_job_test=choice.depth or 500,
            bf_window=min(window, 30 * DAY),
        )
        if not any((choice.qos, choice.fairshare, choice.job_size, choice.partition)):
            return Priority(), scheduling
        # Age spans the log's waits. Where those are long, priorities need not change often.
        hours = 2 ** math.ceil(math.log2(max(1, ran["wait"].quantile(0.99) / HOUR)))
        priority = Priority(
            **{name: getattr(choice, name) for name in ("qos", "fairshare", "partition")},
            age=AGE,
            job_size=abs(choice.job_size),
            favor_small=choice.job_size < 0,
            max_age=hours * HOUR,
            calc_period=min(max(300, hours * 120), 2 * HOUR),
        )
        return priority, scheduling

    def site(self, choice: Choice) -> Site:
        """With the known outages."""
        priority, scheduling = self.rules(choice)
        preemption, qos = _preemption(self.seen.ran)
        partitions = {each.name: dict(each) for each in self.machine.partitions}
        members: dict[tuple[str, str], dict[str, Any]] = {}
        for name, standing in self._standing("qos").items() if choice.qos else ():
            qos[name]["priority"] = _out_of_100(standing)
        for name, standing in self._standing("partition").items() if choice.partition else ():
            partitions[name or self._unnamed]["job_factor"] = _out_of_100(standing)
        for name, standing in self._standing("account").items() if choice.shares else ():
            members[name, ""] = {"shares": max(1, _out_of_100(standing))}
        for owner, per_user, resource, most in self.caps(choice.exceptions):
            if "qos" in owner:
                row = qos[owner["qos"]]
            elif "partition" not in owner:
                row = members.setdefault((owner.get("account", ROOT), owner.get("user", "")), {})
            else:
                partition = partitions[owner["partition"] or self._unnamed]
                partition["qos"] = f"partition-{partition['name']}"
                row = qos.setdefault(partition["qos"], {})
            counted = "tres" if resource else "jobs"
            key = f"max_{counted}_per_user" if per_user else f"grp_{counted}"
            row[key] = row.get(key, {}) | {resource: most} if resource else most
        return self.machine.but(
            priority=priority,
            scheduling=scheduling,
            preemption=preemption,
            partitions=[Partition(**each) for each in partitions.values()],
            qos=[Qos(name=name, **each) for name, each in qos.items()],
            associations=[
                Association(account=account, user=user, **each)
                for (account, user), each in sorted(members.items())
            ],
            outages=self.known_outages,
        )

    def finished(self, choice: Choice, simulated: int) -> Site:
        """With the outages of the whole log, and notes. The search had `simulated` jobs."""
        since, until = self._moment(0), self._moment(self.cut)
        site = self.site(choice).but(
            fitted=Fitted(since=since, until=until, later_nodes=not self._strict)
        )
        if self._strict:
            site = site.but(outages=self._outages(self._all, self._placed and Placed.of(self._all)))
        notes = notes_on(site, bool(self._placed), bool(self._size), choice.exceptions, simulated)
        return site.but(notes=notes)

    def _standing(self, label: str) -> dict[str, float]:
        """How soon each group's jobs started, beside jobs of their size then. The best has 1."""
        ran = self.seen.ran
        waits = np.log1p(ran["wait"] / 60)
        for alike in (np.ceil(np.log2(ran["cpus"])), np.arange(len(ran)) // 100):
            waits -= waits.groupby(alike).transform("mean")
        groups = waits.groupby(ran[label])
        means = groups.sum() / (groups.size() + 10)  # a few jobs say little
        return dict(np.exp(means.min() - means))


def _queue_as(trace: Trace) -> QueueAs:
    """Queues with nodes of their own are partitions. Only node lists can show that."""
    jobs = trace.jobs
    if jobs["queue"].nunique() < 2 or (jobs["qos"] != "").any():
        return "none"
    listed = "node_list" in jobs and (jobs["node_list"] != "").any()
    return "partition" if listed and (jobs["partition"] == "").all() else "qos"


def _time_limit(ran: pd.DataFrame) -> float | None:
    asked = ran.drop_duplicates("job")["requested"]
    often = asked.notna().all() and (asked == asked.max()).sum() >= FEWEST_JOBS
    return float(asked.max()) if often and asked.max() <= 1e10 else None


def _usual_memory(seen: Observed) -> int | None:
    """For each CPU, of the jobs that typed no amount: what most of them were given."""
    trace = seen.trace
    asked = asked_for(trace.jobs, trace.whole or trace)
    silent = asked[asked["--mem"].isna() & asked["--mem-per-cpu"].isna()]
    shares = (silent["memory"] / silent["cpus"]).value_counts()
    usual = len(shares) and shares.iloc[0] >= max(FEWEST_JOBS, len(silent) / 2)
    return round(shares.index[0]) if usual else None


def _preemption(ran: pd.DataFrame) -> tuple[Preemption, dict[str, dict[str, Any]]]:
    """And every QOS. Those whose jobs were never preempted may preempt the others."""
    stopped = ran["state"] == states.PREEMPTED
    names, victims = sorted(set(ran["qos"])), sorted(set(ran["qos"][stopped]))
    if stopped.sum() < FEWEST_JOBS or victims == names:
        return Preemption(), {name: {} for name in names}
    again = ran["job"].duplicated(keep="last")[stopped].any()
    qos = {name: {} if name in victims else {"preempts": victims} for name in names}
    return Preemption(by="qos", mode="requeue" if again else "cancel"), qos


def _out_of_100(share: float) -> int:
    return round(100 * share)
