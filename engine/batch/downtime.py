"""From the options for maintenance and failures to a run's calendar."""

from ..core.errors import InputError
from ..core.quantities import read
from ..core.units import count, duration, plural
from ..traces.selection import time_in
from ..traces.trace import Trace
from .model.calendar import Calendar, Event, Failures, Outage
from .on_site.setup import Setup
from .options.downtime import Window, parse_maintenance
from .scenario import BatchScenario
from .topology.grid import mask_of

MOST_FAILURES = 500_000  # to be expected while jobs arrive


def calendar_of(scenario: BatchScenario, trace: Trace, nodes: int, noun: str) -> Calendar:
    typed = parse_maintenance(scenario.maintenance)
    windows = [_outage(window, scenario, trace, nodes, noun) for window in typed]
    if not scenario.mtbf:
        return Calendar(tuple(sorted(windows)))
    mtbf, repair = read(scenario.mtbf, "duration"), read(scenario.repair, "duration")
    span = float((trace.jobs["eligible"] + trace.jobs["runtime"]).max())
    span = max([span, *(window.end for window in windows)])
    if hosts := scenario.network.sized(nodes).hosts():
        nodes, noun = len(hosts), "host"
    if (expected := span * nodes / mtbf) > MOST_FAILURES:
        raise InputError(
            f"With {plural(nodes, noun)} that each fail every {duration(mtbf)}, this log would "
            f"see {count(expected)} failures; the limit is {MOST_FAILURES:,}. The time is for one "
            f"{noun}, not for the machine.",
            "mtbf",
        )
    failures = Failures(
        nodes, mtbf, repair, scenario.requeues, scenario.seed, trace.counted_from, hosts
    )
    return Calendar(tuple(sorted(windows)), failures)


def site_calendar(scenario: BatchScenario, trace: Trace, site: Setup) -> Calendar:
    """Maintenance is a reservation there, and so is one of the site's own that no job names."""
    plain = calendar_of(scenario, trace, len(site.nodes.each_node), "node")
    listed = site.nodes.reservations
    named = {listed[at].name for at in set(site.requests.column("reservation").tolist()) - {-1}}
    used = {at for at, each in enumerate(listed) if each.name in named}
    events = [e if e.reservation in used else e._replace(reservation=-2) for e in site.events]
    events += (Event(*outage, "maintenance") for outage in plain.maintenance)
    delay = site.nodes.scheduling.requeue_delay
    return Calendar((), plain.failures, tuple(sorted(events)), delay)


def _outage(window: Window, scenario: BatchScenario, trace: Trace, nodes: int, noun: str) -> Outage:
    start = time_in(trace, window.start, scenario, "maintenance", scenario.load)
    end = start + window.length
    if end <= 0:
        raise InputError(
            f"The maintenance at {window.start[:40]} is over before the first job arrives.",
            "maintenance",
        )
    if (most := window.listed[-1] + 1 if window.listed else window.nodes or 0) > nodes:
        wanted = f"{noun} {most - 1}" if window.listed else plural(most, noun)
        raise InputError(
            f"The maintenance takes {wanted}, but this machine has {noun}s 0 to {nodes - 1}.",
            "maintenance",
        )
    taken = mask_of(window.listed) or (1 << (window.nodes or nodes)) - 1
    return Outage(max(start, 0.0), end, taken)


def downtime_notices(scenario: BatchScenario) -> list[str]:
    listed = any(window.listed for window in parse_maintenance(scenario.maintenance))
    if not listed or scenario.network.wired or scenario.on_site:
        return []
    return [
        "On a flat machine any place serves, so the maintenance takes as many as it lists, "
        "from those that are idle then."
    ]
