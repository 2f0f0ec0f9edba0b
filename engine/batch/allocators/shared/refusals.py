"""Why a site can never run a job."""

from collections.abc import Callable

from ....core.arrays import Ints
from ...model import reasons
from ...model.requests import CPU, MEMORY
from ..base import Refusal
from . import arrays as a
from .limits import Rules
from .tables import Layout


class Refusals:
    def __init__(self, layout: Layout, rules: Rules) -> None:
        self._layout, self._rules = layout, rules
        self._limits = layout.requests.entries["limit"].to_numpy()
        self._alone: dict[int, Ints | None] = {}  # by shape: its nodes on an empty machine
        self._known: dict[tuple[int, int, float], Refusal | None] = {}

    def of(self, entry: int, place_alone: Callable[[int], Ints | None]) -> Refusal | None:
        shape, group = self._layout.shape_of.item(entry), self._rules.group_of.item(entry)
        if (key := (shape, group, self._limits.item(entry))) not in self._known:
            if shape not in self._alone:
                self._alone[shape] = place_alone(shape)
            self._known[key] = self._refusal(entry, *key)
        return self._known[key]

    def _refusal(self, entry: int, shape: int, group: int, time: float) -> Refusal | None:
        layout, rules = self._layout, self._rules
        if (index := layout.shapes.item(shape, a.PARTITION)) < 0:
            return Refusal(reasons.NO_PARTITION, 0)
        partition = layout.site.partitions[index]
        if not partition.up:
            return Refusal(reasons.PARTITION_DOWN, 0)
        if partition.max_time is not None and time > partition.max_time:
            return Refusal(reasons.TOO_LONG, round(time), round(partition.max_time))
        taken, asked = self._alone[shape], layout.shapes[shape]
        if taken is None or asked[a.MIN_NODES] > asked[a.MAX_NODES]:
            return self._misfit(entry, asked)
        amounts = rules.amounts(index, taken)
        counted = (rules.counted[each] for each in rules.of_group[group])
        for limit in (*rules.for_each_job[group], *counted):
            if limit.setting == "max_wall":
                if time > limit.most:
                    return Refusal(reasons.TOO_LONG, round(time), round(limit.most))
            elif (amount := int(amounts[rules.columns[limit.resource]])) > limit.most:
                return Refusal(reasons.OVER_LIMIT, amount, int(limit.most))
        return None

    def _misfit(self, entry: int, shape: Ints) -> Refusal:
        nodes = self._layout.requests.capacity[self._layout.pool(entry)]
        if not len(nodes):
            return Refusal(reasons.NO_FEATURES, 0)
        for column, wanted, why in (
            (CPU, shape[a.LEAST], reasons.TOO_MANY_CPUS),
            (shape[a.GPU_COLUMN], shape[a.GPUS], reasons.TOO_MANY_GPUS),
            (
                MEMORY,
                shape[a.PER_NODE] + shape[a.LEAST] * shape[a.PER_CPU],
                reasons.TOO_MUCH_MEMORY,
            ),
        ):
            if wanted > (most := nodes[:, column].max()):
                return Refusal(why, int(wanted), int(most))
            nodes = nodes[nodes[:, column] >= wanted]
        most = min(len(nodes), shape[a.MAX_NODES])
        if shape[a.RULE] != a.RUNS:
            most = min(most, max(map(len, self._layout.by_fabric(self._layout.pool(entry)))))
        return Refusal(reasons.TOO_FEW_NODES, int(shape[a.TOTAL]), int(most))
