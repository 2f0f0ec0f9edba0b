"""The limits of QOS and associations, and how much of each is in use."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.frames import distinct_rows
from ....sites.model import Association, Limits, Qos
from ...model.requests import CPU, GPU, MEMORY, TYPED
from ...model.shared import Shared
from . import arrays as a
from .tables import Layout
from .usage import billed, billing_weights

# A job's *amounts* are those of a node's resources, and then these.
NODES, BILLING, JOBS = -3, -2, -1


class Limit(NamedTuple):
    setting: str  # a field of `Qos` or `Association`
    resource: str  # "" for jobs and time
    most: float
    owner: Qos | Association
    scope: str = ""  # the user or account that it is counted for
    prevails: bool = True  # or else another takes its place, but the job still counts towards it

    @property
    def for_each_job(self) -> bool:
        return self.setting in ("max_tres", "max_wall")


class Rules(Shared):
    """Entries with the same partition, QOS and association are of one *group*."""

    def __init__(self, layout: Layout) -> None:
        self._site, requests = layout.site, layout.requests
        self.columns = {"cpu": CPU, "mem": MEMORY, "gres/gpu": GPU, "node": NODES, "": JOBS}
        self.columns |= {"billing": BILLING}
        self.columns |= {f"gres/gpu:{t}": TYPED + at for at, t in enumerate(requests.gpu_types)}
        self.weights = np.array(
            [billing_weights(each, requests.gpu_types) for each in self._site.partitions]
        )
        self.group_of, keys = distinct_rows(requests.entries[["partition", "qos", "association"]])
        groups = [list(self._of(*key)) for key in keys]
        self.for_each_job = [[e for e in own if e.for_each_job and e.prevails] for own in groups]

        # Those that a start may break. The first is a blank, to fill the table with.
        self.counted = [Limit("", "", math.inf, Qos(name="-"))]
        numbers: dict[tuple[object, ...], int] = {}
        self.of_group: list[list[int]] = []
        self.fed_by: list[set[int]] = []  # by group: those that its jobs count towards
        for group in groups:
            self.of_group.append([])
            self.fed_by.append(set())
            for limit in sorted(group, key=lambda limit: bool(limit.resource)):
                key = (limit.setting, limit.resource, id(limit.owner), limit.scope)
                if limit.setting != "max_wall":  # what a job counts can depend on its nodes
                    if numbers.setdefault(key, len(self.counted)) == len(self.counted):
                        self.counted.append(limit)
                    self.of_group[-1] += [numbers[key]] * limit.prevails
                    if not limit.for_each_job:
                        self.fed_by[-1].add(numbers[key])
        width = max(map(len, self.of_group))
        self.table = np.array([[*own, *[0] * (width - len(own))] for own in self.of_group], np.intp)
        self.column_of = np.array([self.columns[limit.resource] for limit in self.counted])
        self.most = np.array([limit.most for limit in self.counted])
        self.counts_nodes = bool((self.column_of == NODES).any())
        self.least = self._least(layout)
        # On shared nodes a job may add no node, if it fits beside others that are counted.
        self.least_beside = self.least.copy()
        self.least_beside[layout.shapes[:, a.EXCLUSIVE] == 0, NODES] = 0

    def _of(self, partition: int, qos: int, association: int) -> Iterator[Limit]:
        """Of one kind, the first prevails: the partition's QOS's, the job's QOS's, the user's."""
        site = self._site
        if partition < 0 or not site.scheduling.enforce_limits:
            return
        user = site.associations[association]
        settled: set[tuple[str, str]] = set()
        scopes = {"user": user.user, "account": user.account}
        for owner in site.ranked_qos(partition, qos):
            for setting, resource, most in self._stated(owner):
                scope = scopes.get(setting.rpartition("_")[2], "")
                yield Limit(
                    setting, resource, most, owner, scope, (setting, resource) not in settled
                )
                settled.add((setting, resource))
        if settled & {("max_jobs_per_user", ""), ("max_jobs_per_account", "")}:
            settled.add(("max_jobs", ""))
        for above in site.lineage(user):
            for setting, resource, most in self._stated(above):
                prevails = (setting, resource) not in settled
                if inherited := setting.startswith("max"):  # a group's limit holds at every level
                    settled.add((setting, resource))
                yield Limit(setting, resource, most, user if inherited else above, "", prevails)

    def _stated(self, owner: Limits) -> Iterator[tuple[str, str, float]]:
        for setting, value in owner:
            if setting.startswith(("grp_", "max_")) and value is not None:
                pairs = value.items() if isinstance(value, dict) else [("", value)]
                yield from ((setting, name, most) for name, most in pairs if name in self.columns)

    def _least(self, layout: Layout) -> Floats:
        """By shape, the least that a job would add."""
        shapes, capacity = layout.shapes, layout.requests.capacity
        least = np.zeros((len(shapes), capacity.shape[1] + 3))
        nodes, whole = shapes[:, a.FEWEST], shapes[:, a.EXCLUSIVE] > 0
        least[:, CPU], least[:, JOBS], least[:, NODES] = shapes[:, a.TOTAL], 1, nodes
        least[:, GPU] = shapes[:, a.GPUS] * nodes
        least[np.arange(len(shapes)), shapes[:, a.GPU_COLUMN]] = least[:, GPU]
        least[:, MEMORY] = shapes[:, a.PER_NODE] * nodes + shapes[:, a.PER_CPU] * least[:, CPU]
        for row in np.flatnonzero(whole & (shapes[:, a.POOL_END] > shapes[:, a.POOL])).tolist():
            smallest = capacity[layout.pools[shapes[row, a.POOL] : shapes[row, a.POOL_END]]].min(0)
            for column in (CPU, *range(GPU, len(smallest))):
                least[row, column] = max(least[row, column], smallest[column] * nodes[row])
        least[:, BILLING] = np.floor(self.billed(shapes[:, a.PARTITION], least))
        return least

    def billed(self, partition: Ints | int, amounts: Floats) -> Floats:
        return billed(self._site.priority, self.weights[partition], amounts[..., :BILLING])

    def amounts(self, partition: int, taken: Ints) -> Floats:
        """Those of a job that has its nodes."""
        amounts = np.ones(taken.shape[1] + 2)
        amounts[:NODES], amounts[NODES] = taken[:, 1:].sum(0), len(taken)
        amounts[BILLING] = self.billed(partition, amounts)
        return amounts


class Tally:
    def __init__(self, rules: Rules, shape_of: Ints) -> None:
        self.rules, self._shape_of = rules, shape_of
        self.any = len(rules.counted) > 1
        self.used = np.zeros(len(rules.counted))
        self._on_nodes: dict[
            int, Counter[int]
        ] = {}  # a node counts once, however many jobs it runs

    def reached(self, entries: Ints, beside: bool = False) -> Ints:
        """For each, a limit that leaves it no room, as its place in `Rules.counted`, or 0.

        With `beside`, it is taken to need no nodes but those that are already counted.
        """
        rules = self.rules
        least = rules.least_beside if beside else rules.least
        limits = rules.table[rules.group_of[entries]]
        wanted = least[self._shape_of[entries][:, None], rules.column_of[limits]]
        over = wanted > (rules.most - self.used)[limits]
        found: Ints = (limits * over)[np.arange(len(entries)), over.argmax(axis=1)]
        return found

    def exceeded(self, entry: int, taken: Ints, amounts: Floats) -> int:
        """The same, for a job on these very nodes."""
        for limit, amount in self._adding(self.rules.of_group, entry, taken, amounts):
            if self.used.item(limit) + amount > self.rules.most.item(limit):
                return limit
        return 0

    def nodes_under(self, limit: int) -> list[int]:
        return list(self._on_nodes.get(limit, ()))

    def nodes_counted(self, entry: int) -> list[int]:
        """Those that would cost an entry nothing more against some limit on nodes."""
        own = self.rules.of_group[self.rules.group_of.item(entry)] if self._on_nodes else ()
        return [node for limit in own for node in self._on_nodes.get(limit, ())]

    def count(self, entry: int, taken: Ints, amounts: Floats, sign: int) -> None:
        for limit, amount in self._adding(self.rules.fed_by, entry, taken, amounts):
            if self.rules.column_of.item(limit) == NODES:
                nodes = self._on_nodes.setdefault(limit, Counter())
                nodes += Counter(dict.fromkeys(taken[:, a.NODE].tolist(), sign))
                self.used[limit] = len(nodes)
            else:
                self.used[limit] += sign * amount

    def _adding(
        self, limits: Sequence[Iterable[int]], entry: int, taken: Ints, amounts: Floats
    ) -> Iterator[tuple[int, float]]:
        for limit in limits[self.rules.group_of.item(entry)]:
            if (column := self.rules.column_of.item(limit)) == NODES:
                yield limit, len({*taken[:, a.NODE].tolist()}.difference(self.nodes_under(limit)))
            else:
                yield limit, math.floor(amounts.item(column))
