"""One log on every network, each of about the same size."""

import math
from collections.abc import Sequence
from itertools import permutations

from ..batch.options.machine import PRESETS, has_grid
from ..batch.preparation import prepare
from ..batch.scenario import BatchScenario
from ..batch.topology.kinds import TOPOLOGIES
from ..core.errors import InputError
from ..core.run import Run
from ..core.scenario import Scenario
from ..core.units import duration, listing, percent, plural
from ..traces.load import load_trace, size_noun_of
from .reporting import undone

_PLACEMENT_ONLY = (
    "On every network a compact job alone runs as it was logged, and a flat machine slows none, so "
    "this shows what placement costs on each, not which is faster. Utilisation counts the time "
    "that is lost to the network as use."
)


def on_all_networks(
    scenario: Scenario, nodes: int | None = None, beside: Sequence[Scenario] = ()
) -> list[Scenario]:
    """Flat, then the other networks, then a torus with wires and with optical links.

    The size is that of the scenario's machine unless `nodes` gives it. A shape of that size is
    kept, if the scenario or one `beside` it has one, and so are its optical terminals. The
    dragonfly packs its jobs as the others do: spreading them pays only with adaptive routes.
    """
    if not isinstance(scenario, BatchScenario) or scenario.site or scenario.repeats:
        raise InputError(
            "Networks are compared on a job log, with no site and a simulated policy. Give a log, "
            "or clear the site or the policy."
        )
    size = nodes or prepare(scenario, load_trace(scenario)).nodes
    known = [each for each in (scenario, *beside) if isinstance(each, BatchScenario)]

    usual = "first-fit" if scenario.placement == scenario.network.packing else scenario.placement

    def on(topology: str) -> BatchScenario:
        kind = TOPOLOGIES[topology]
        placement = kind.packing if kind.packing and usual == "first-fit" else usual
        shapes = (
            each.machine if each.machine in PRESETS else "x".join(map(str, each.sides))
            for each in known
            if each.layout == topology or (kind.boxed and has_grid(each))
            if each.sides and math.prod(each.sides) == size
        )
        machine = next(shapes, "x".join(map(str, kind.sides_for(size))))
        silent = () if kind.wired else ("comm_share", "comm_pattern", "comm_latency")
        return scenario.replace(
            machine=machine, topology=topology, placement=placement, fso=0, **dict.fromkeys(silent)
        )

    other_pod = (
        "pod" if scenario.layout == "fixed-pod" else "fixed-pod"
    )  # a comparison takes six runs
    names = [n for n in TOPOLOGIES.choices() if TOPOLOGIES.is_built_in(n) and n != other_pod]
    wired, terminals = on("torus"), (each.fso for each in known if each.fso)
    optical = wired.replace(fso=next(terminals, 2 * len(wired.sides)))
    return [*(on(name) for name in names if not TOPOLOGIES[name].boxed), wired, optical]


def beside_runs(runs: Sequence[Run], other: int) -> list[Scenario]:
    """One of some runs on all networks. If its size is the first's rounded up, they have that."""
    scenario, first, own = (
        runs[other].scenario,
        runs[0].resources.count,
        runs[other].resources.count,
    )
    if isinstance(scenario, BatchScenario) and math.prod(scenario.network.sides_for(first)) == own:
        own = first
    return on_all_networks(scenario, own, [run.scenario for run in runs])


def network_caveats(runs: Sequence[Run], names: Sequence[str]) -> list[str]:
    """How runs on different networks rank, and why that does not show which network is better."""
    scenarios = [run.scenario for run in runs if isinstance(run.scenario, BatchScenario)]
    if any(each.on_site for each in scenarios) or len({each.layout for each in scenarios}) < 2:
        return []
    found, first = [], runs[0].resources.count * scenarios[0].cabinet
    by_size: dict[int, list[str]] = {}
    for name, run, scenario in zip(names, runs, scenarios, strict=True):
        by_size.setdefault(run.resources.count * scenario.cabinet, []).append(name)
    if others := [
        f"{listing(own)} {'have' if own[1:] else 'has'} {size:,} "
        f"({percent(abs(size / first - 1))} {'more' if size > first else 'fewer'})"
        for size, own in by_size.items()
        if size != first
    ]:
        found.append(
            f"The machines differ in size: {names[0]} has {plural(first, size_noun_of(runs[0]))}, "
            f"but {'; '.join(others)}."
        )
    if not any(each.communicates for each in scenarios):
        found.append(
            "No job communicates here, so a network changes only where jobs fit. Set a "
            "communication share to let it change their runtimes."
        )
    else:
        found.append(_PLACEMENT_ONLY)
    for name, scenario in zip(names, scenarios, strict=True):
        if scenario.spreads and scenario.communicates:
            found.append(
                f"{name} spreads its jobs, which pays only with adaptive routes, and those are not "
                f"modelled. Try the placement {scenario.network.packing}."
            )
        if scenario.network.sliced:
            found.append(f"{name} rounds jobs up to slices, and holds the extra chips idle.")
    return _ranking(runs, scenarios, names) + found


def _ranking(
    runs: Sequence[Run], scenarios: list[BatchScenario], names: Sequence[str]
) -> list[str]:
    """Other findings are about one pair. Runs that leave jobs undone cannot be ranked."""
    if len(runs) < 3 or any(undone(a.metrics, b.metrics) for a, b in permutations(runs, 2)):
        return []
    kinds = ("optical " * bool(each.fso and has_grid(each)) + each.layout for each in scenarios)
    ranked = sorted(zip((run.metrics["mean_response"] for run in runs), names, kinds, strict=True))
    parts = (f"{name} ({kind}) {duration(time)}" for time, name, kind in ranked)
    return [f"A job's wait plus its runtime is, on average: {'; '.join(parts)}."]
