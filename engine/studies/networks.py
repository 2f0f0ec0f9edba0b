"""One log on every network, each of about the same size."""

from collections.abc import Sequence

from ..batch.preparation import prepare
from ..batch.scenario import BatchScenario
from ..batch.topology.kinds import TOPOLOGIES
from ..core.errors import InputError
from ..core.run import Run
from ..core.scenario import Scenario
from ..core.units import listing, percent, plural
from ..traces.load import load_trace


def on_all_networks(scenario: Scenario, nodes: int | None = None) -> list[Scenario]:
    """Flat, then the other networks, then a torus with wires and with optical links.

    `nodes` is the size of the scenario's machine, if that is known. Its own shape is kept.
    """
    if not isinstance(scenario, BatchScenario) or scenario.site or scenario.repeats:
        raise InputError(
            "Networks are compared on a job log, with no site and a simulated policy. Give a log, "
            "or clear the site or the policy."
        )
    size = nodes or prepare(scenario, load_trace(scenario)).nodes

    def on(topology: str) -> BatchScenario:
        kind = TOPOLOGIES[topology]
        own = topology == scenario.layout or (kind.boxed and scenario.network.boxed)
        machine = "x".join(map(str, (own and scenario.sides) or kind.sides_for(size)))
        if own and scenario.machine and scenario.sides and not scenario.machine_word:
            machine = scenario.machine  # it may be a name
        silent = () if kind.wired else ("comm_share", "comm_pattern", "comm_latency")
        return scenario.replace(machine=machine, topology=topology, fso=0, **dict.fromkeys(silent))

    other_pod = "pod" if scenario.layout == "fixed-pod" else "fixed-pod"  # for want of room
    names = filter(
        TOPOLOGIES.is_built_in, (name for name in TOPOLOGIES.choices() if name != other_pod)
    )
    wired = on("torus")
    optical = wired.replace(fso=scenario.fso or 2 * len(wired.sides))
    return [*(on(name) for name in names if not TOPOLOGIES[name].boxed), wired, optical]


def network_caveats(runs: Sequence[Run], names: Sequence[str]) -> list[str]:
    """What keeps runs on different networks from showing which network is better."""
    scenarios = [run.scenario for run in runs if isinstance(run.scenario, BatchScenario)]
    if any(each.on_site for each in scenarios) or len({each.layout for each in scenarios}) < 2:
        return []
    found, first, noun = [], runs[0].resources.count, runs[0].resources.noun
    by_size: dict[int, list[str]] = {}
    for name, run in zip(names, runs, strict=True):
        by_size.setdefault(run.resources.count, []).append(name)
    if others := [
        f"{listing(own)} {'have' if own[1:] else 'has'} {size:,} "
        f"({percent(abs(size / first - 1))} {'more' if size > first else 'fewer'})"
        for size, own in by_size.items()
        if size != first
    ]:
        found.append(
            f"The machines differ in size: {names[0]} has {plural(first, noun)}, but "
            f"{'; '.join(others)}."
        )
    if not any(each.communicates for each in scenarios):
        found.append(
            "No job communicates here, so a network changes only where jobs fit. Set a "
            "communication share to let it change their runtimes."
        )
    return found
