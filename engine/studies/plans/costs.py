"""Energy, carbon and money, from how long each kind of node was busy, idle and off."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...batch.results.node_time import NodeTime
from ...batch.scenario import BatchScenario
from ...sites.changes import hardware_of
from ...sites.load import load_site
from ...traces.load import load_whole
from .candidates import Candidate
from .model import NodeType, Plan

HOURS = 8766  # in a year
Hardware = tuple[int, int, int]  # CPUs, memory and GPUs, which are 0 without a site


class Watts(NamedTuple):
    idle: float
    busy: float
    assumed: bool = True  # in part, at least


# A node of unknown hardware, and the parts of one. A processor counts as a CPU.
_USUAL = {"node": Watts(150, 500), "GPU": Watts(60, 400), "CPU": Watts(4, 12)}


class Yearly(NamedTuple):
    """If the whole year is like the workload."""

    kwh: float  # with cooling and other overheads
    carbon: float  # kg
    running: float  # electricity, and the upkeep of nodes that are bought, less of those retired
    total: float  # with the purchase, spread over the lifetime


class Meter:
    """The power of a plan's nodes."""

    def __init__(self, plan: Plan, base: BatchScenario) -> None:
        self._costs, self._cabinet = plan.costs, base.cabinet
        self.noun = base.size_noun(load_whole(base))
        self._types: dict[Hardware, NodeType] = {}
        for each in plan.node:
            if each.idle_watts is not None or each.busy_watts is not None:
                self._types.setdefault(_hardware(each, base), each)

    def watts(self, kind: NodeTime) -> Watts:
        """Of one node of a site, or else of one of the log's units."""
        usual = _USUAL.get(self.noun, _USUAL["CPU"])
        # A site that was fitted to a log of bare nodes gives each one CPU.
        if kind.gpus or kind.cpus > (self.noun == "node"):
            cpu, gpu = _USUAL["CPU"], _USUAL["GPU"]
            idle = kind.cpus * cpu.idle + kind.gpus * gpu.idle
            usual = Watts(idle, kind.cpus * cpu.busy + kind.gpus * gpu.busy)
        if (given := self._types.get((kind.cpus, kind.memory, kind.gpus))) is None:
            return usual
        size = 1 if kind.cpus else given.size
        idle = usual.idle if given.idle_watts is None else given.idle_watts / size
        busy = usual.busy if given.busy_watts is None else given.busy_watts / size
        return Watts(idle, busy, None in (given.idle_watts, given.busy_watts))

    def yearly(self, candidate: Candidate, kinds: Sequence[NodeTime], span: float) -> Yearly:
        """All options do the same work, so all are metered over one `span`.

        One that ends sooner stands idle for the rest, or off if it powers nodes down.
        """
        joules, costs = 0.0, self._costs
        for kind in kinds:
            watts = self.watts(kind)
            rest = kind.nodes * span - kind.busy - kind.idle - kind.off
            idle = kind.idle + rest * (not candidate.scenario.power_down)
            joules += kind.busy * watts.busy + idle * watts.idle
        kwh = joules * self._cabinet / span / 1000 * HOURS * costs.pue if span else math.nan
        running = kwh * costs.electricity + candidate.kept_up * costs.upkeep
        return Yearly(kwh, kwh * costs.carbon, running, running + candidate.price / costs.lifetime)


def span_of(kinds: Sequence[NodeTime]) -> float:
    return (kinds[0].busy + kinds[0].idle + kinds[0].off) / kinds[0].nodes


def _hardware(each: NodeType, base: BatchScenario) -> Hardware:
    if not base.site:
        return 0, 0, 0
    item = base.replace(add_nodes=each.item(1)).revealing(load_whole(base)).add_nodes
    kind = hardware_of(load_site(base.site), str(item))
    return kind.cpus, kind.memory, sum(kind.gpus.values())
