"""No start breaks a limit of a QOS or an association."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.frames import distinct_rows
from ....sites.model import ROOT, Association, Qos
from ...model.requests import CPU, GPU, MEMORY, TYPED
from ..pairs import Rows
from .schedule import Schedule
from .sums import Levels, matches, merged, paired

NODE, BILLING, JOBS, TIME = range(-4, 0)  # a job's amounts: a node's resources, and then these
_OF_QOS = ("max_jobs_per_user", "max_tres_per_user", "max_jobs_per_account", "max_tres_per_account")
_OF_GROUP, _OF_JOB = ("grp_jobs", "grp_tres"), ("max_tres", "max_wall")


class Limit(NamedTuple):
    owner: str  # in words, with the user or account for which it is counted
    setting: str
    resource: str
    most: float
    version: int


class Limits:
    """A job counts towards every limit above it, but is *bound* only by those that prevail."""

    def __init__(self, schedule: Schedule) -> None:
        self.s = s = schedule
        self._columns = {"cpu": CPU, "mem": MEMORY, "gres/gpu": GPU}
        self._columns |= {f"gres/gpu:{name}": TYPED + at for at, name in enumerate(s.gpu_types)}
        self._columns |= {"node": NODE, "billing": BILLING, "jobs": JOBS, "time": TIME}
        self._accounts = [{a.account: a for a in v.associations if not a.user} for v in s.sites]
        self._of = cache(self._work_out)

        keys = s.run.tables["requests"][["partition", "qos", "association"]]
        group, distinct = distinct_rows(keys)
        self._numbers: dict[Limit, int] = {}
        links = [
            (number, self._numbers.setdefault(limit, len(self._numbers)), binds)
            for number, key in enumerate(distinct)
            for version in range(len(s.sites))
            for limit, binds in self._of(version, *key).items()
        ]
        self._all = list(self._numbers)
        self.counted = {limit[:-1] for limit in self._all}
        groups, limits, binds = np.array(links, np.intp).reshape(-1, 3).T
        ran = np.flatnonzero(s.ran)
        at, link = matches(group[s.segments.entry[ran]], groups)
        # From here on there is a row for each segment and each limit above it.
        self._segment, self._limit, self._binds = ran[at], limits[link], binds[link] > 0
        self._column = self._each([self._columns[limit.resource] for limit in self._all])
        self._alone = self._each([limit.setting in _OF_JOB for limit in self._all]) > 0
        amounts = self.amounts(s.totals, s.hosts, s.segments.entry)
        self._amount = amounts[self._segment, self._column.astype(np.intp)]
        self._used = self._add_up()

    def _each(self, by_limit: list[Any]) -> NDArray[np.float64]:
        return np.array(by_limit, float)[self._limit]

    def _work_out(self, version: int, partition: int, qos: int, member: int) -> dict[Limit, bool]:
        site, found = self.s.sites[version], dict[Limit, bool]()
        if partition < 0 or not site.scheduling.enforce_limits:
            return found
        own, user, accounts = site.qos[qos], site.associations[member], self._accounts[version]
        ranked = [each for each in site.qos if each.name == site.partitions[partition].qos]
        ranked = [own, *ranked] if own.over_partition else [*ranked, own]
        prevailing: set[tuple[str, str]] = set()
        for each in ranked:
            for setting, resource, most in self._stated(each, *_OF_GROUP, *_OF_JOB, *_OF_QOS):
                scope = {"user": f" for {user.user}", "account": f" for {user.account}"}
                owner = f"QOS {each.name}{scope.get(setting.split('_')[-1], '')}"
                limit = Limit(owner, setting, resource, most, version)
                found.setdefault(limit, (setting, resource) not in prevailing)
                prevailing.add((setting, resource))
        if prevailing & {("max_jobs_per_user", "jobs"), ("max_jobs_per_account", "jobs")}:
            prevailing.add(("max_jobs", "jobs"))

        line = [user, accounts[user.account]]
        while line[-1].account != ROOT:
            line.append(accounts[line[-1].parent])
        for above in line:
            for setting, resource, most in self._stated(above, *_OF_GROUP):
                limit = Limit(_title(above), setting, resource, most, version)
                found[limit] = (setting, resource) not in prevailing
            # These pass down to each user who has none.
            for setting, resource, most in self._stated(above, *_OF_JOB, "max_jobs"):
                limit = Limit(_title(user), setting, resource, most, version)
                found.setdefault(limit, (setting, resource) not in prevailing)
                prevailing.add((setting, resource))
        return found

    def _stated(self, owner: Qos | Association, *settings: str) -> Iterator[tuple[str, str, float]]:
        for setting in settings:
            if not isinstance(stated := getattr(owner, setting), dict):
                stated = {"time" if setting == "max_wall" else "jobs": stated}
            for resource, most in stated.items():
                if most is not None and resource in self._columns:
                    yield setting, resource, most

    def amounts(self, totals: NDArray[Any], hosts: NDArray[Any], entry: Rows) -> NDArray[Any]:
        s, names = self.s, list(self._columns)[:BILLING]
        weights = [[(p.billing or {"cpu": 1}).get(n, 0) for n in names] for p in s.site.partitions]
        held = np.column_stack([totals, hosts])
        costs = held * np.array(weights, float)[s.entries.partition[entry]]
        bill = costs.max(axis=1) if s.site.priority.max_tres else costs.sum(axis=1)
        return np.column_stack([held, np.floor(bill), np.ones(len(bill)), s.entries.limit[entry]])

    def _add_up(self) -> Levels:
        """A node counts once, however many of the jobs under a limit it runs."""
        s, on_nodes = self.s, (self._column == NODE) & ~self._alone
        plain = ~on_nodes & ~self._alone
        at, share = matches(self._segment[on_nodes], s.segment)
        limit, rows = self._limit[on_nodes][at], self._segment[plain]
        one, born, died = merged(paired(limit, s.node[share]), s.born[share], s.died[share])
        return Levels(
            np.append(self._limit[plain], limit[one]),
            np.append(s.segments.taken_step[rows], born),
            np.append(s.segments.end_step[rows], died),
            np.append(self._amount[plain], np.ones(len(one))).astype(np.int64),
        )

    def exceeded(self) -> Iterator[str]:
        """Only starts are judged, since a branch may lower a limit under jobs that are running."""
        s, rows = self.s, self._segment
        used = self._used.at(self._limit, s.segments.taken_step[rows])
        used = np.where(self._alone, self._amount, used)
        in_force = self._each([limit.version for limit in self._all]) == s.version[rows]
        over = used > self._each([limit.most for limit in self._all])
        for at in np.flatnonzero(over & in_force & self._binds):
            limit = self._all[self._limit[at]]
            yield (
                f"Job {s.name_of(rows[at])} breaks {limit.setting} of {limit.owner} at "
                f"{s.segments.start[rows[at]]:.10g} s: {limit.resource} comes to "
                f"{used[at]:.10g}, and may be {limit.most:.10g}."
            )

    def at_risk(self, entry: int, version: int, step: int | None = None) -> list[Limit]:
        """Those that some choice of nodes might break: after a step, or on an empty machine."""
        s, ask = self.s, self.s.entries
        key = (ask.partition[entry], ask.qos[entry], ask.association[entry])
        binding = [limit for limit, binds in self._of(version, *key).items() if binds]
        most = self._at_most(entry, s.pool(entry, version)) if binding else np.zeros(0)
        return [
            limit
            for limit in binding
            if most[self._columns[limit.resource]]
            + (0 if step is None else self._used.at(self._numbers[limit], step))
            > limit.most
        ]

    def _at_most(self, entry: int, pool: Rows) -> NDArray[Any]:
        s, ask = self.s, self.s.request(entry)
        hosts = min(
            ask.max_nodes, len(pool), max(ask.min_nodes, math.ceil(ask.cpus / ask.least_cpus))
        )
        totals = s.capacity[pool].max(axis=0, initial=0) * float(hosts)
        if not ask.exclusive:
            spare = s.threads[pool].max(initial=1) - 1
            totals[CPU] = max(ask.cpus, hosts * ask.least_cpus) + hosts * spare
            totals[GPU:] = np.minimum(totals[GPU:], hosts * ask.gpus)
        totals[MEMORY] = hosts * ask.memory + totals[CPU] * ask.memory_per_cpu
        return np.asarray(self.amounts(totals[None], np.array([hosts]), np.array([entry]))[0])


def _title(association: Association) -> str:
    if not association.user:
        return f"account {association.account}"
    where = f" on {association.partition}" if association.partition else ""
    return f"user {association.user} in {association.account}{where}"
