"""Which I/O nodes each job needs: what its row says, or else what a seeded rule gives it."""

from collections.abc import Callable, Mapping
from functools import cache
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.ranges import parse_ranges, spell_members
from ..core.run import Run
from ..traces.io_needs import IO_FIELDS, io_count, io_pins, stated_io
from .allocators.boxes.allocator import Boxes, Optics
from .allocators.boxes.io_nodes import Demand
from .allocators.boxes.placement.base import FirstFit
from .model.job import Allocation, Job, Need
from .scenario import BatchScenario
from .topology.grid import mask_of, nodes_of


def needs_of(scenario: BatchScenario, jobs: pd.DataFrame) -> dict[int, Need]:
    """Row -> need, for the jobs that have one. Without I/O nodes, none has."""
    if not (sites := scenario.io_sites):
        return {}
    needs, counted = {}, _count_by_size(scenario)
    sizes = (-(-jobs["size"] // scenario.cabinet)).tolist()
    for row, (job, count, pins) in enumerate(stated_io(jobs)):
        if count or pins:
            pinned = io_pins(pins, job)
            if least := max(io_count(count, job), len(pinned)):
                needs[row] = Need(least, mask_of(pinned))
        elif scenario.io_share:
            # Seeded by the job's id, so that it keeps its need in any selection of the log.
            draw = Random(f"{scenario.seed} {job}").random
            if draw() >= scenario.io_share:
                continue
            if draw() < scenario.io_pinned:
                needs[row] = Need(1, 1 << sites[int(draw() * len(sites))])
            else:
                needs[row] = counted(sizes[row])
    return needs


def _count_by_size(scenario: BatchScenario) -> Callable[[int], Need]:
    """A job's share of the I/O nodes is its share of the machine, if some box holds that many."""
    grid = scenario.grid
    machine = Boxes(grid, FirstFit(), Optics(), scenario.guest_dims, scenario.io_sites)

    @cache
    def counted(size: int) -> Need:
        if machine.can_ever_hold(size):
            for least in range(size * machine.io.bit_count() // grid.size, 1, -1):
                if machine.can_ever_serve(Job.of_size(size, Need(least))):
                    return Need(least)
        return Need(1)

    return counted


def io_notices(scenario: BatchScenario, jobs: pd.DataFrame, needs: dict[int, Need]) -> list[str]:
    """Say so when I/O settings or columns have no effect."""
    if not scenario.network.boxed and (scenario.io_nodes or scenario.io_at or scenario.traffic):
        if scenario.network.wired:
            return ["I/O nodes and the count of shared links need a mesh or torus."]
        return ["A flat machine has no I/O nodes and no links. Give it a shape, such as 8x16."]
    if scenario.io_sites:
        unused = "No job needs an I/O node. Set the share that do, or fill the io_count column."
        return [] if needs else [unused]
    if scenario.io_share or any(name in jobs and jobs[name].any() for name in IO_FIELDS):
        return ["This machine has no I/O nodes, so jobs' needs for them are ignored."]
    return []


def io_columns(
    scenario: BatchScenario,
    needs: Mapping[int, Need],
    jobs: NDArray[np.int64],
    places: list[Allocation | None],
) -> dict[str, NDArray[Any]]:
    """What the job of each segment needed, and the I/O nodes that it used."""
    grid, offered = scenario.grid, mask_of(scenario.io_sites)
    counts, (pins, used) = np.zeros(len(jobs), np.int64), np.full((2, len(jobs)), "", object)
    for row, (job, place) in enumerate(zip(jobs.tolist(), places, strict=True)):
        if not (need := needs.get(job)):
            continue
        counts[row], pins[row] = need.least, spell_members(nodes_of(need.pins))
        if place:
            boxed = place.resources - mask_of(node for _, node in place.stand_ins)
            chosen = Demand(grid, offered, need).chosen_from(place.resources, boxed)
            used[row] = spell_members(nodes_of(chosen))
    return {"io_count": counts, "io_pins": pins, "io_used": used}


def recorded_needs(run: Run) -> dict[int, Need]:
    if "io_count" not in run.jobs:
        return {}
    columns = zip(run.jobs["io_count"].tolist(), run.jobs["io_pins"].tolist(), strict=True)
    return {
        row: Need(least, mask_of(parse_ranges(pins)))
        for row, (least, pins) in enumerate(columns)
        if least
    }
