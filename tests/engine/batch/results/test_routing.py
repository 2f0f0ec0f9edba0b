"""Routes and shared links, against a message that is walked hop by hop."""

import itertools
import math
import random
from collections import Counter

import networkx as nx
import numpy as np
import pytest

from schedscope.engine.batch.results.traffic.sharing import with_traffic
from schedscope.engine.batch.topology.grid import Grid
from schedscope.engine.batch.topology.network import Torus
from schedscope.engine.batch.topology.routes import link_count, links_crossed
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.ranges import parse_ranges, ranges_by_job
from support.batch import J, random_jobs, run_jobs


def walk(sides, wraps, source, target):
    """Each hop, as (axis, lower end, upper end)."""
    at, goal = (list(np.unravel_index(node, sides, order="F")) for node in (source, target))
    node = source
    for axis, side in enumerate(sides):
        ahead = (goal[axis] - at[axis]) % side
        upwards = ahead <= side - ahead if wraps and side > 2 else goal[axis] > at[axis]
        while at[axis] != goal[axis]:
            was, at[axis] = at[axis], (at[axis] + (1 if upwards else -1)) % side
            before, node = node, node + int(at[axis] - was) * math.prod(sides[:axis])
            yield (axis, before, node) if upwards else (axis, node, before)


def walked(sides, wraps, sources, targets):
    pairs = itertools.product(sources, targets)
    return {hop for pair in pairs for hop in walk(sides, wraps, *pair)}


def measured(jobs, **options):
    run = run_jobs(jobs, **options)
    assert run.audit.violations == ()
    return with_traffic(run, Progress())


def test_the_links_crossed_are_those_of_every_walk():
    rng = random.Random(1)
    for _ in range(250):
        sides = tuple(rng.randint(1, 8) for _ in range(rng.randint(1, 4)))
        grid = Grid(sides, rng.random() < 0.7)
        ends = [rng.choices(range(grid.size), k=rng.randint(1, 5)) for _ in "st"]
        found = links_crossed(grid, *(np.isin(np.arange(grid.size), nodes) for nodes in ends))
        expected = {hop[:2] for hop in walked(sides, grid.wraps, *ends)}
        assert set(map(tuple, np.argwhere(found).tolist())) == expected, (sides, ends)


def test_each_pairs_route_is_its_walk_and_a_shortest_path_in_networkx():
    rng = random.Random(4)
    for _ in range(40):
        sides, wraps = (
            tuple(rng.randint(2, 6) for _ in range(rng.randint(2, 3))),
            rng.random() < 0.7,
        )
        size, graph = math.prod(sides), nx.grid_graph(sides, periodic=wraps)
        graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
        sources, targets = np.array([rng.choices(range(size), k=12) for _ in "st"])
        hops = Torus(sides, wraps).route(sources, targets)
        for pair, ends in enumerate(zip(sources.tolist(), targets.tolist(), strict=True)):
            steps = list(walk(sides, wraps, *ends))
            expected = sorted(axis * size + lower for axis, lower, _ in steps)
            assert sorted(hops.link[hops.pair == pair]) == expected
            assert all(graph.has_edge(*step[1:]) for step in steps)
            assert len(steps) == nx.shortest_path_length(graph, *ends)


@pytest.mark.parametrize("wraps", [True, False])
def test_a_job_on_the_whole_machine_uses_every_link(wraps):
    grid, everyone = Grid((2, 3, 4, 1), wraps), np.ones(24, bool)
    assert (
        links_crossed(grid, everyone, everyone).sum() == link_count(grid) == (60 if wraps else 46)
    )


@pytest.mark.parametrize(("size", "outside"), [(4, 0), (5, 4), (6, 3)])
def test_a_box_longer_than_half_a_ring_routes_through_its_neighbour(size, outside):
    run = measured([J(0, 10, size), J(0, 20, 2)], machine="8", topology="torus")
    assert run.jobs["links_outside"].tolist() == [outside, 0]
    assert run.metrics["mean_shared_links"] == (0.5 if outside else 0)


def test_whole_boxes_on_a_mesh_share_nothing():
    rng = random.Random(2)
    jobs = [J(at, rng.randint(5, 40), rng.choice([2, 4, 6, 8, 12, 18])) for at in range(40)]
    boxes = measured(jobs, machine="4x3x3", topology="mesh")
    assert boxes.metrics["peak_shared_links"] == boxes.metrics["jobs_straying"] == 0
    scattered = measured(jobs, machine="4x3x3", topology="mesh", placement="scattered")
    assert scattered.metrics["peak_shared_links"] > 0


@pytest.mark.parametrize(
    "options",
    [
        {"machine": "5x4", "placement": "scattered"},
        {"machine": "3x2x3", "placement": "scattered", "topology": "mesh"},
        {"machine": "5x4"},
        {"machine": "6x3", "fso": 3},
        {"machine": "5x4", "fso": 4},
    ],
    ids=str,
)
def test_the_figures_of_a_run_are_those_of_walking_every_message(options):
    run = measured(random_jobs(random.Random(3), 18, 24), io_nodes=3, io_share=0.6, **options)
    sides, wraps = run.scenario.sides, run.scenario.layout == "torus"
    jobs, routes, io_routes = run.jobs, {}, {}
    for row, nodes in enumerate(map(parse_ranges, ranges_by_job(run))):
        if not jobs["end"][row] > jobs["start"][row]:
            continue
        swaps = run.tables["stand_ins"].query(f"job == {row}")
        cell_of = dict(zip(swaps["node"], swaps["cell"], strict=True))
        cells, io = (
            {cell_of.get(n, n) for n in each}
            for each in (nodes, parse_ranges(jobs["io_used"][row]))
        )
        routes[row] = {
            hop
            for hop in walked(sides, wraps, cells, cells)
            if not (set(hop[1:]) <= cells and set(hop[1:]) & set(cell_of.values()))
        }
        both_ways = walked(sides, wraps, cells, io) | walked(sides, wraps, io, cells)
        io_routes[row] = both_ways & routes[row]
        assert jobs["links_outside"][row] == sum(not set(hop[1:]) <= cells for hop in routes[row])

    ever_shared, curve, with_io, in_use, most = {row: set() for row in routes}, [], [], [], 0
    for now in run.series["time"]:
        running = [row for row in routes if jobs["start"][row] <= now < jobs["end"][row]]
        load = Counter(hop for row in running for hop in routes[row])
        shared = {hop for hop, count in load.items() if count > 1}
        for row in running:
            ever_shared[row] |= shared & routes[row]
        curve.append(len(shared))
        with_io.append(sum(any(hop in io_routes[row] for row in running) for hop in shared))
        in_use.append(len(load))
        most = max(most, *load.values(), 0)

    spans = np.diff(run.series["time"], append=run.series["time"].iloc[-1])
    assert max(curve) > 0
    assert run.series["shared_links"].tolist() == curve
    for row, hops in ever_shared.items():
        columns = ["links_used", "links_shared", "io_links_used", "io_links_shared"]
        expected = [routes[row], hops, io_routes[row], hops & io_routes[row]]
        assert jobs.loc[row, columns].tolist() == list(map(len, expected))
    expected = {
        "mean_shared_links": spans @ curve / run.metrics["makespan"],
        "mean_shared_io_links": spans @ with_io / run.metrics["makespan"],
        "shared_link_time": spans @ curve / (spans @ in_use),
        "peak_shared_links": max(curve),
        "max_jobs_on_link": most,
        "jobs_sharing": sum(map(bool, ever_shared.values())) / run.metrics["jobs"],
    }
    assert {name: run.metrics[name] for name in expected} == pytest.approx(expected)
