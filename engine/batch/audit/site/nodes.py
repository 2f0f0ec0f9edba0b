"""No node gives more than it has, and each job gets what it asked for, in its partition."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....core.arrays import Flags
from ....core.audit import held_intervals
from ....core.run import Kind
from ...model.requests import CPU, GPU, MEMORY, TYPED
from .schedule import Schedule, columns
from .sums import paired, spread


def overfull(s: Schedule) -> Iterator[str]:
    nouns = ["CPUs", "MB", "GPUs", *(f"{name} GPUs" for name in s.gpu_types), "GPUs of no type"]
    used, most = (
        np.column_stack([table, table[:, GPU] - table[:, TYPED:].sum(axis=1)])
        for table in (s.in_use.at(s.node, s.born), s.capacity[s.node])
    )
    for share, column in zip(*np.nonzero(used > most), strict=True):
        row = s.segment[share]
        yield (
            f"Job {s.name_of(row)} brings node {s.site.each_node[s.node[share]].name} to "
            f"{used[share, column]} {nouns[column]} at {s.segments.start[row]:.10g} s, "
            f"but it has {most[share, column]}."
        )


def unserved(s: Schedule) -> Iterator[str]:
    """A job may get more than it asked for only as whole cores, or whole nodes."""
    ask, entry, threads = s.entries, s.entry, s.threads[s.node]
    cpus, memory, gpus = s.held[:, CPU], s.held[:, MEMORY], s.held[:, GPU]
    whole = s.asked("exclusive").astype(bool)
    whole |= s.of_partition(lambda site, p: p.exclusive or not site.scheduling.shares_nodes) > 0
    rounded = s.total(threads - 1) + np.maximum(s.asked("cpus"), s.hosts * s.asked("least_cpus"))
    of_type = s.held[np.arange(len(entry)), ask.gpu_column[entry]]
    # The CPUs that only fill a core or a node up bring no memory with them.
    working = np.where(whole[s.segment], 0, cpus - threads + 1).clip(ask.least_cpus[entry])
    least, most = (ask.memory[entry] + n * ask.memory_per_cpu[entry] for n in (working, cpus))
    in_all = s.hosts * s.asked("memory") + s.asked("cpus") * s.asked("memory_per_cpu")
    # A job that cannot be spread so thinly was let in by something that the site does not show.
    fewest = np.minimum(s.of_partition(lambda _, p: p.min_nodes), s.asked("max_nodes"))
    inside = s.members[s.version[s.segment], ask.partition[entry], s.node]
    some_fabric = np.zeros(len(s.ran), np.intp)
    some_fabric[s.segment] = s.fabrics[s.node]
    return s.blame(
        (
            s.any(s.fabrics[s.node] != some_fabric[s.segment])
            & (s.of_partition(lambda _, p: p.least_loaded) == 0),
            "ran on nodes that no switch joins",
        ),
        (
            (s.hosts < s.asked("min_nodes")) | (s.hosts > s.asked("max_nodes")),
            "did not get the number of nodes that it asked for",
        ),
        (
            (s.totals[:, CPU] < s.asked("cpus")) | s.any(cpus < ask.least_cpus[entry]),
            "got fewer CPUs than it asked for",
        ),
        (
            ~whole & ((s.totals[:, CPU] > rounded) | s.any(cpus - threads >= ask.most_cpus[entry])),
            "got more CPUs than it asked for",
        ),
        (s.any(cpus % threads > 0), "got part of a core"),
        (whole & s.any(cpus != s.capacity[s.node, CPU]), "did not have its nodes to itself"),
        (
            s.any((memory < least) | (memory > most)) | (s.totals[:, MEMORY] < in_all),
            "did not get the memory that it asked for",
        ),
        (
            s.any((of_type < ask.gpus[entry]) | (gpus < s.held[:, TYPED:].sum(axis=1)))
            | (~whole & s.any(gpus > ask.gpus[entry])),
            "did not get the GPUs that it asked for",
        ),
        (s.any(~s.allows(entry, s.node)), "ran on a node that its constraints rule out"),
        (s.any(~inside), "ran outside its partition"),
        (s.of_partition(lambda _, p: p.up) == 0, "ran in a partition that is not up"),
        (
            s.asked("limit") > s.of_partition(lambda _, p: p.max_time),
            "asked for more time than its partition allows",
        ),
        (
            (s.hosts > s.of_partition(lambda _, p: p.max_nodes)) | (s.hosts < fewest),
            "had a number of nodes that its partition does not allow",
        ),
    )


def misdrawn(s: Schedule) -> Iterator[str]:
    """The Gantt chart, whose rows are CPUs numbered node by node, shows the same shares."""
    held, waking = held_intervals(s.run), s.segments.taken_step < s.segments.start_step
    yield from _misdrawn(s, held[held["kind"] != Kind.SETUP], s.ran, "start", "end")
    if (setup := held["kind"] == Kind.SETUP).any() or waking.any():
        yield from _misdrawn(s, held[setup], waking, "taken", "start")


def _misdrawn(s: Schedule, held: pd.DataFrame, among: Flags, since: str, to: str) -> Iterator[str]:
    """The bars of some segments, between two of their moments."""
    bars, segments, of = columns(held), s.segments, vars(s.segments)
    starting = np.full(len(s.events.time), -1)
    starting[of[f"{since}_step"][among]] = np.flatnonzero(among)
    row = starting.take(bars.born, mode="clip")
    stray = (row < 0) | (segments.job[row] != bars.job) | (of[f"{to}_step"][row] != bars.died)
    stray |= (of[since][row] != bars.start) | (of[to][row] != bars.end)
    for name in s.names[bars.job[stray]]:
        yield f"Job {name} is drawn at a time when it did not run."

    first = np.append(0, s.capacity[:, CPU].cumsum())
    lo, hi = bars.lo.clip(0, first[-1]), bars.hi.clip(0, first[-1])
    low = np.searchsorted(first, lo, "right") - 1
    bar, node = spread(low, np.where(stray, low, np.searchsorted(first, hi).clip(low)))
    drawn = np.minimum(hi[bar], first[node + 1]) - np.maximum(lo[bar], first[node])
    codes, keys = pd.factorize(np.append(paired(s.segment, s.node), paired(row[bar], node)))
    unlike = np.zeros(len(s.ran), bool)
    unlike[keys[np.bincount(codes, np.append(s.held[:, CPU], -drawn)) != 0] >> 32] = True
    yield from s.blame(
        (
            among & unlike | (segments.size != s.totals[:, CPU]),
            "is drawn on other CPUs than it held",
        )
    )
