"""From a scenario and a log to the jobs and the machine that a simulation starts with."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.intake import Intake
from ..core.units import plural
from ..traces.groups import held_of
from ..traces.load import default_processors
from ..traces.readers.sizes import SIZES_ARE_IN
from ..traces.trace import Trace
from .allocators.base import Allocator
from .allocators.boxes.allocator import Boxes, Optics
from .allocators.boxes.placement import PLACEMENTS
from .allocators.counts import Counts, NumberedCounts
from .allocators.cubes import Cubes
from .allocators.scattered import AnyNodes, ByRule
from .allocators.switches import over_many_leaves, under_lowest_switch
from .cap import under_cap
from .downtime import calendar_of, downtime_notices, site_calendar
from .logged import to_repeat, to_simulate
from .model.calendar import Calendar, PowerSaving
from .model.shared import Shared
from .model.workload import Jobs, Runtimes
from .needs import io_notices, needs_of
from .on_site.setup import Setup, as_asked, set_up, without_simulated_stops
from .scenario import BatchScenario
from .think_times import think_times_of
from .topology.graph import Network
from .topology.network import Torus
from .topology.pod import Pod
from .topology.switched import Switched

NO_REQUEST = "no request: the runtime is used"
EXTENDED = "ran past its request: the request is raised"
KILLED = "ran past its request: the runtime is cut"


@dataclass(frozen=True, eq=False)
class Workload(Shared):
    """All that a run is given."""

    jobs: pd.DataFrame  # as in `Logged`, with `limit`, `cut` seconds and the `work` of all parts
    intake: Intake
    nodes: int
    overbooked: int  # of those: the nodes beyond the real machine's that a recorded schedule uses
    known: Jobs
    runtimes: Runtimes
    calendar: Calendar
    noun: str  # what `nodes` counts
    size_noun: str  # what a job's size counts
    site: Setup | None = None
    counted_from: float = 0.0  # when the warm-up ends
    power: PowerSaving | None = None

    @property
    def segmented(self) -> bool:
        """Whether a job may start more than once, or is planned with time to wake its nodes."""
        return bool(self.power or self.calendar or self.runtimes.earlier or self.site)


def prepare(scenario: BatchScenario, trace: Trace) -> Workload:
    if site := set_up(scenario, trace) if scenario.on_site else None:
        logged = to_simulate(without_simulated_stops(trace, site), with_holds=False)
        logged = replace(logged, jobs=as_asked(logged.jobs, site), notices=tuple(site.notices))
    else:
        logged = to_repeat(trace) if scenario.repeats else to_simulate(trace)
    jobs, kills = logged.jobs, scenario.overrun == "kill" and not scenario.repeats
    runtime, requested = jobs["runtime"].to_numpy(), jobs["requested"].to_numpy()
    killed = (runtime > requested) & kills
    runtime = np.where(killed, requested, runtime)
    # An earlier attempt ended as the log says, so it is never killed.
    longest, work = runtime.copy(), runtime * jobs["size"].to_numpy()
    for job, parts in logged.earlier.items():
        longest[job] = max(longest[job], *(part.runtime for part in parts))
        work[job] += sum(part.runtime * part.size for part in parts)
    missing, overran = int(np.isnan(requested).sum()), int((longest > requested).sum())
    counts = {NO_REQUEST: missing, KILLED: int(killed.sum()), EXTENDED: overran}

    notices = [*trace.intake.notices, *logged.notices]
    if site:  # whose sizes are CPUs, whatever the log's were
        notices = [notice for notice in notices if not notice.startswith(SIZES_ARE_IN)]
    if missing and not scenario.repeats:
        notices.append(
            f"The log gives no requested time for {plural(missing, 'job')}, so their estimates "
            "are their runtimes: perfect, which real users' are not."
        )
    size_noun = "CPU" if site else scenario.size_noun(trace)
    noun = "cabinet" if scenario.cabinet > 1 else size_noun
    scenario.require_counted_in(noun)
    nodes, overbooked, network = math.prod(scenario.sides), 0, scenario.network
    if site:
        nodes = site.nodes.cpus
    elif not scenario.sides:
        usual, origin = default_processors(trace)
        processors = math.ceil(int(usual) * scenario.growth)
        if scenario.machine:
            origin = f"{scenario.machine} on {usual:,}, {origin}"
        nodes = math.prod(network.sides_for(-(-processors // scenario.cabinet)))
        size = f"{plural(processors, size_noun)}: {origin}."
        notices.append(
            f"The machine is {network.sized(nodes).in_words(plural(nodes, noun))}, chosen to hold "
            f"{size}"
            if network.wired
            else f"The machine is flat, with {size}"
        )
        # After a branch, a policy would take the extra nodes for real ones.
        as_it_was = not scenario.machine and scenario.cabinet == 1 and len(scenario.phases()) == 1
        if as_it_was and not network.wired and (overbooked := max(0, logged.peak - nodes)):
            nodes += overbooked
            notices.append(
                f"At times the log has up to {plural(nodes, noun)} "
                "in use. The picture makes room for them, and utilisation can then pass 100%."
            )
        if nodes > scenario.most_nodes:
            raise InputError(
                f"The log implies a machine of {plural(nodes, noun)}; the limit is "
                f"{scenario.most_nodes:,}. Choose a machine, or group processors in cabinets.",
                "machine",
            )
    elif isinstance(network, Switched) and (shaped := network.sized(nodes)) != network:
        words = shaped.in_words(plural(nodes, noun))
        notices.append(f"The machine is {words}. For another shape, give three sides.")
    if network.wired and not network.boxed and not PLACEMENTS.is_built_in(scenario.placement):
        notices.append(f"The placement {scenario.placement} picks boxes, so it is not used here.")
    if scenario.fso and not network.wired:
        notices.append("FSO terminals change nothing on a flat machine, where any nodes serve.")
    elif scenario.fso and not network.boxed:
        notices.append("FSO terminals change nothing here. They mend boxes on a mesh or torus.")
    elif scenario.fso and all(settings.scatters for _, settings in scenario.phases()):
        notices.append("FSO terminals change nothing for scattered jobs, which take any nodes.")
    rounded = network.sized(nodes).rounded if network.sliced else None
    if rounded:
        notices += _rounding((-(-jobs["size"] // scenario.cabinet)).tolist(), rounded, noun)
    needs = needs_of(scenario, jobs)
    notices += io_notices(scenario, jobs, needs) + downtime_notices(scenario)

    intake = replace(
        trace.intake,
        adjusted=trace.intake.adjusted | {reason: n for reason, n in counts.items() if n},
        notices=tuple(notices),
        selected=len(jobs) if len(jobs) < len(trace.jobs) else trace.intake.selected,
    )
    cut = jobs["runtime"].to_numpy() - runtime
    jobs = jobs.assign(runtime=runtime, limit=np.fmax(longest, requested), cut=cut, work=work)
    jobs, earlier = under_cap(scenario, jobs, logged.earlier, site)
    arrival, size, asked, limit, user, name = (
        jobs[column].tolist()
        for column in ("eligible", "size", "requested", "limit", "user", "name")
    )
    held = held_of(jobs)
    known = Jobs(
        arrival,
        size,
        asked,
        limit,
        user,
        name,
        needs,
        scenario.cabinet,
        jobs["submit"][held > 0].to_dict(),
        rounded,
    )
    cut_short = frozenset(np.flatnonzero(jobs["cut"]).tolist())
    think_times = think_times_of(jobs, trace, site) if scenario.feedback else None
    runtimes = Runtimes(jobs["runtime"].tolist(), cut_short, earlier, logged.spans, think_times)
    calendar = (
        site_calendar(scenario, trace, site) if site else calendar_of(scenario, trace, nodes, noun)
    )
    return Workload(
        jobs,
        intake,
        nodes,
        overbooked,
        known,
        runtimes,
        calendar,
        noun,
        size_noun,
        site,
        trace.counted_from,
        scenario.power_saving,
    )


def _rounding(sizes: list[int], rounded: Callable[[int], int], noun: str) -> list[str]:
    if not (raised := [size for size in sizes if rounded(size) > size]):
        return []
    worst = max(raised, key=lambda size: rounded(size) - size)
    return [
        f"Sizes are rounded up to a slice for {plural(len(raised), 'job')}, at worst from "
        f"{worst:,} to {plural(rounded(worst), noun)}. A job holds the extra {noun}s idle: it runs "
        "no faster, and they do not count as used."
    ]


def build_allocator(scenario: BatchScenario, nodes: int, outages: bool = False) -> Allocator:
    match scenario.network.sized(nodes):
        case Torus(grid=grid):
            optics = Optics(
                scenario.fso, scenario.fso_max_size, scenario.fso_max_share, scenario.fso_delay
            )
            placement = PLACEMENTS.build(scenario.placement, scenario)
            return (AnyNodes if scenario.scatters else Boxes)(
                grid, placement, optics, scenario.guest_dims, scenario.io_sites
            )
        case Pod() as pod:
            return Cubes(pod)
        case Switched() | Network() if scenario.scatters:
            return ByRule(nodes, None)
        case Switched(spans=spans):
            rule = over_many_leaves if scenario.spreads else under_lowest_switch
            return ByRule(nodes, partial(rule, spans))
        case Network() as network:
            return ByRule(nodes, network.place)
    wake_time = saving.wake_time if (saving := scenario.power_saving) else 0.0
    return (NumberedCounts if outages else Counts)(nodes, wake_time)
