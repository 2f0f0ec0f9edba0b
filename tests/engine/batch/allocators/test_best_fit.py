"""Best-fit's scores against brute force, and its choices in cases worked by hand."""

import itertools
import math
import random

import numpy as np
import pytest

from schedscope.engine.batch.allocators.boxes.placement.base import Box, Openings
from schedscope.engine.batch.allocators.boxes.placement.best_fit import ALIKE, BestFit, company
from schedscope.engine.batch.allocators.boxes.placement.ends import Ends
from schedscope.engine.batch.allocators.boxes.placement.sites import PATIENCE, SMALLER, Sites
from schedscope.engine.batch.allocators.boxes.survey import Survey
from schedscope.engine.batch.model.job import Job
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.topology.grid import Grid, nodes_of
from schedscope.engine.batch.topology.shapes import shapes_for
from schedscope.engine.labs import execute

SIDES = [(1,), (2,), (13,), (5, 5), (8, 4), (3, 1, 4), (2, 2, 3, 4), (2,) * 6]
every_grid = pytest.mark.parametrize(("sides", "wraps"), [*itertools.product(SIDES, (True, False))])


def openings(grid, size, estimate, running=(), at=0.0):
    """`running` is (planned end, claim). Those that end by `at` have freed their nodes."""
    plans = sorted((end, index, claim) for index, (end, claim) in enumerate(running))
    room = grid.everything - sum(claim for end, claim in running if end > at)
    job = Job(99, 0.0, size, size, estimate, estimate, estimate, "", "")
    return Openings(Survey(grid, room), shapes_for(size, grid), job, at, plans)


def chosen_nodes(grid, *state, **more):
    return list(nodes_of(grid.box(*BestFit().choose(openings(grid, *state, **more)))))


def scattered(grid, rng):
    """Up to three running jobs, soonest first, on any nodes, as optical links allow."""
    nodes = rng.sample(range(grid.size), grid.size // 3)
    claims = filter(None, (sum(1 << node for node in nodes[k::3]) for k in range(3)))
    return sorted((rng.uniform(10, 50_000), claim) for claim in claims)


def by_node(grid, held):
    return np.array(
        [sum(t for t, claim in held if claim >> n & 1) for n in range(grid.size)], float
    )


def masks_of(grid, sites):
    return list(map(grid.box, sites.shapes.tolist(), sites.origins.tolist()))


def test_the_ends_of_the_nodes_follow_any_change_in_the_running_jobs():
    grid, rng = Grid((12, 12), True), random.Random(4)
    ends, holds = Ends(grid), {}
    for index in range(200):
        for pair in rng.sample(range(72), rng.choice([0, 1, 3, 72])):
            holds[pair] = (rng.choice([5.0, 9.0, rng.uniform(1, 20)]), index, 3 << 2 * pair)
            if rng.random() < 0.3:
                del holds[pair]
        expected = [holds.get(node // 2, [-math.inf])[0] for node in range(grid.size)]
        assert ends.of(sorted(holds.values())).tolist() == expected


def test_a_job_joins_the_neighbour_that_ends_when_it_does():
    line = Grid((16,), wraps=False)
    running = [(600, 0x000F), (80_000, 0xF000)]
    assert chosen_nodes(line, 2, 600, running) == [4, 5]
    assert chosen_nodes(line, 2, 80_000, running) == [10, 11]


def test_time_left_is_counted_from_when_the_job_would_start():
    line = Grid((16,), wraps=False)
    running = [(50_000, 0x03C0), (50_600, 0x000F), (100_600, 0xF000)]
    assert chosen_nodes(line, 2, 600, running, at=50_000) == [4, 5]
    assert chosen_nodes(line, 2, 50_600, running, at=50_000) == [10, 11]


def test_a_small_job_fills_a_hole_and_leaves_the_free_half_whole():
    grid = Grid((8, 8), wraps=True)
    hole = grid.box((2, 2), 8 * 5 + 3)
    running = [(9000, grid.box((8, 4), 32) - hole)]
    assert chosen_nodes(grid, 4, 9000, running) == list(nodes_of(hole))


def test_a_long_job_keeps_off_the_half_that_is_about_to_clear():
    # Either hole has two neighbours, and neither's end is anything like the job's.
    ring = Grid((16,), wraps=True)
    running = [(60, 0x00FF - (1 << 3)), (60, 0x1400), (10**6, 0xE300)]
    assert chosen_nodes(ring, 1, 10**6, running) == [11]


@every_grid
def test_company_is_the_sum_over_links_to_running_jobs(sides, wraps):
    grid, rng = Grid(sides, wraps), random.Random(1)
    held = scattered(grid, rng)
    left = by_node(grid, held)
    worth = {
        node: int(ALIKE * (min(left, 5000) / max(left, 5000)))
        for left, claim in held
        for node in nodes_of(claim)
    }

    def linked(a, b):
        steps = [abs(x - y) for x, y in zip(grid.coordinates(a), grid.coordinates(b), strict=True)]
        return sum(min(d, n - d) if wraps else d for d, n in zip(steps, sides, strict=True)) == 1

    for box in itertools.chain(*(openings(grid, size, 5000, held) for size in (1, 2, 4))):
        pairs = itertools.product(nodes_of(grid.box(*box)), worth)
        expected = sum(worth[busy] for cell, busy in pairs if linked(cell, busy))
        assert company(grid, {box.shape: [box.origin]}, left, 5000).tolist() == [expected]


@every_grid
def test_a_box_touches_the_sites_it_shares_a_node_with(sides, wraps):
    grid = Grid(sides, wraps)
    sites = Sites(grid)
    boxes = [box for size in (1, 2, 6, grid.size) for box in openings(grid, size, 1)]
    touched = sites.touched(*map(np.array, zip(*boxes, strict=True)))
    masks = masks_of(grid, sites)
    assert touched.tolist() == [[bool(grid.box(*b) & site) for site in masks] for b in boxes]


@every_grid
def test_a_site_is_set_back_only_by_a_job_that_outlasts_all_on_it(sides, wraps):
    grid = Grid(sides, wraps)
    sites, held = Sites(grid), scattered(grid, random.Random(2))
    masks = masks_of(grid, sites)
    clear = np.array([max([t for t, c in held if c & mask], default=0) for mask in masks])
    worth, after = 1 / (PATIENCE + clear), 1 / (PATIENCE + np.maximum(clear, 25_000))
    totals = [worth[sites.levels == level].sum() for level in sites.levels]
    expected = SMALLER**sites.levels * (worth - after) / totals
    assert sites.setbacks(by_node(grid, held), 25_000) == pytest.approx(expected)


@every_grid
def test_the_choice_is_an_opening_and_depends_on_nothing_else(sides, wraps):
    grid, rng, veteran = Grid(sides, wraps), random.Random(3), BestFit()
    tried = 0
    for _ in range(25):
        state = rng.randint(1, math.isqrt(grid.size) + 1), rng.choice([0, 700, 1e9])
        running = scattered(grid, rng)
        if offered := openings(grid, *state, running):
            box = veteran.choose(offered)
            assert box in offered
            assert box == BestFit().choose(openings(Grid(sides, wraps), *state, running))
            tried += 1
    assert tried


def test_a_discarded_box_is_not_chosen_again():
    offered = openings(Grid((4, 4), wraps=True), 3, 100, [(100, 0b0110_0001)])
    boxes, chosen = set(offered), set()
    while offered:
        box = BestFit().choose(offered)
        assert box not in chosen
        chosen.add(box)
        offered.discard(box)
    assert boxes <= chosen


def test_an_empty_machine_is_filled_from_its_first_node():
    assert BestFit().choose(openings(Grid((16,), wraps=True), 4, 100)) == Box((4,), 0)


def test_sorting_jobs_by_their_ends_lets_a_large_job_start_sooner(tmp_path):
    # First-fit alternates short and long jobs, so no eight neighbours are free before 50,000.
    rows = ["0,100,4,100", "0,50000,4,50000"] * 2 + ["0,10,8,10"]
    log = tmp_path / "log.csv"
    log.write_text("\n".join(["submit,runtime,size,requested", *rows]))
    scenario = BatchScenario(source=str(log), machine="16", topology="torus", policy="fcfs")
    first, best = (execute(scenario.replace(placement=p)) for p in ("first-fit", "best-fit"))
    assert best.audit.passed
    assert (first.jobs["start"][4], best.jobs["start"][4]) == (50_000, 100)
