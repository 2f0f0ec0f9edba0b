"""I/O nodes, the jobs that need them, and the scattered placement."""

import itertools
import math
import random
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import schedscope as ss
from schedscope.engine.batch.allocators.boxes.allocator import Boxes, Optics
from schedscope.engine.batch.allocators.boxes.io_nodes import spread
from schedscope.engine.batch.allocators.boxes.placement.base import FirstFit
from schedscope.engine.batch.lab import LAB, causes_of
from schedscope.engine.batch.model.job import Job, Need
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.topology.grid import Grid, nodes_of
from schedscope.engine.batch.topology.network import Torus
from schedscope.engine.batch.topology.shapes import shapes_for
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.ranges import parse_ranges, ranges_by_job
from support.batch import J, random_jobs, run_jobs

LINE = {"machine": "8", "topology": "mesh", "io_at": "2,6"}


def test_any_count_is_spread_over_distinct_nodes_and_fills_each_half_alike():
    for sides in [(7,), (5, 3), (4, 1, 6), (2, 2, 2, 3)]:
        for count in range(math.prod(sides) + 1):
            assert len(set(spread(sides, count)) & set(range(math.prod(sides)))) == count
    assert sorted(node % 4 for node in spread((2, 2, 4, 8), 8)) == [0, 0, 1, 1, 2, 2, 3, 3]
    assert spread((9, 9), 9) == (10, 13, 16, 37, 40, 43, 64, 67, 70)
    sites = BatchScenario.parse({"source": "cube", "machine": "Blue Waters"}).io_sites
    octants = np.unique(
        np.array(np.unravel_index(sites, (24,) * 3)) // 12, axis=1, return_counts=True
    )
    assert len(sites) == 336
    assert 36 <= octants[1].min() <= octants[1].max() <= 48


def test_a_job_gets_a_box_with_its_io_nodes_whenever_brute_force_finds_one():
    rng, served = random.Random(1), 0
    for _ in range(400):
        sides = tuple(rng.randint(2, 4) for _ in range(rng.randint(1, 3)))
        grid = Grid(sides, rng.random() < 0.5)
        sites = set(rng.choices(range(grid.size), k=4))
        free = {node for node in range(grid.size) if rng.random() < 0.85}
        size, pins = (
            rng.randint(1, min(8, grid.size)),
            set(rng.choices([*sites], k=rng.randint(0, 2))),
        )
        least = max(len(pins), rng.randint(1, 3))
        host = Torus(sides, grid.wraps).graph(grid.size)

        def serves(nodes):
            holds = pins <= nodes and len(nodes & sites) >= least  # noqa: B023
            return holds and nx.is_connected(host.subgraph(nodes))  # noqa: B023

        possible = any(
            serves(set(nodes))
            for shape in shapes_for(size, grid)
            for origin in grid.origins(shape).tolist()
            for nodes in itertools.combinations(free & {*nodes_of(grid.box(shape, origin))}, size)
        )
        machine = Boxes(grid, FirstFit(), Optics(), None, sorted(sites))
        job = Job.of_size(size, Need(least, sum(1 << pin for pin in pins)))
        spot = machine.fit(job, sum(1 << node for node in free), 0, ())
        assert bool(spot) == possible, (sides, grid.wraps, sites, free, job)
        if spot:
            served += 1
            assert (
                serves(nodes := set(nodes_of(spot.claim))) and nodes <= free and len(nodes) == size
            )
    assert 100 < served < 300


@pytest.mark.parametrize("seed", range(12))
def test_jobs_hold_their_io_nodes_under_any_settings(seed):
    rng = random.Random(seed)
    sides = [rng.randint(2, 5) for _ in range(rng.randint(1, 3))]
    nodes, cabinet = math.prod(sides), rng.choice([1, 1, 3])
    sites = sorted(set(rng.choices(range(nodes), k=5)))
    placements = ["first-fit", "best-fit", "scattered"]
    jobs = [
        job._replace(
            io_count=rng.choice(["", "", "0", "2"]),
            io_pins=rng.choice(["", "", "", f"{rng.choice(sites)} {rng.choice(sites)}"]),
        )
        for job in random_jobs(rng, nodes * cabinet, 20)
    ]
    run = run_jobs(
        jobs,
        machine="x".join(map(str, sides)),
        topology=rng.choice(["torus", "mesh"]),
        policy=["easy", "conservative", "adaptive", "fcfs"][seed % 4],
        placement=placements[seed % 3],
        fso=rng.randint(0, 2 * len(sides)),
        guest_dims=rng.choice([None, None, 1, 2]),
        branch=rng.choice([None, f"30:placement={rng.choice(placements)},fso={rng.randint(0, 6)}"]),
        **{"io_at": sites, "io_share": 0.6, "io_pinned": 0.5, "cabinet": cabinet, "seed": seed},
    )
    assert run.audit.violations == ()
    for job, held in zip(jobs, map(parse_ranges, ranges_by_job(run)), strict=True):
        if held:
            assert set(parse_ranges(job.io_pins)) <= set(held)
            assert len(set(held) & set(sites)) >= int(job.io_count or 0)
    waits = (run.jobs["start"] - run.jobs["submit"]).fillna(0)
    assert causes_of(run).sum(axis=1).to_numpy() == pytest.approx(waits.to_numpy(), abs=1e-6)
    for row in np.flatnonzero(causes_of(run)["io"])[:2]:
        times = run.series["time"][
            run.series["time"].between(*run.jobs.loc[row, ["submit", "start"]])
        ]
        assert any(LAB.explain(run, row, time).cause == "io" for time in times)


def test_io_nodes_that_nobody_needs_change_nothing_and_scattered_fcfs_is_flat():
    jobs = random_jobs(random.Random(4), 24)
    plain, with_io = (run_jobs(jobs, machine="4x6", fso=2, io_nodes=n) for n in (0, 4))
    pd.testing.assert_frame_equal(plain.intervals, with_io.intervals)
    flat, scattered = (
        run_jobs(jobs, machine=machine, placement="scattered", policy="fcfs")
        for machine in (24, "4x6")
    )
    pd.testing.assert_series_equal(flat.jobs["start"], scattered.jobs["start"])
    assert ranges_by_job(flat) == ranges_by_job(scattered)


@pytest.mark.parametrize(("branch", "told"), [(None, True), ("5:placement=first-fit", False)])
def test_terminals_that_scattered_jobs_never_use_are_pointed_out(branch, told):
    run = run_jobs([J(0, 10, 2)], machine="2x4", placement="scattered", fso=2, branch=branch)
    assert any("terminals change nothing" in notice for notice in run.input.notices) == told


def test_a_scattered_reservation_leaves_free_nodes_to_backfill():
    jobs = [J(0, 10, 6), J(1, 10, 6), J(2, 99, 2)]
    run = run_jobs(jobs, machine="2x4", placement="scattered")
    assert run.jobs["start"].tolist() == [0, 10, 2]


def test_a_wait_for_an_io_node_is_named_and_is_not_fragmentation():
    run = run_jobs([J(0, 10, 3), J(0, 5, 2, io_pins="2")], **LINE)
    assert ranges_by_job(run) == ["0-2", "1-2"]
    assert causes_of(run)["io"].tolist() == [0, 10]
    assert run.metrics["fragmentation_loss"] == 0
    why = LAB.explain(run, 1, 4)
    assert why.startswith("Needs 2 nodes, with I/O node 2. Job 1 holds I/O node 2.")
    assert why.resources == ((2, 3),)


@pytest.mark.parametrize(
    ("options", "nodes"),
    [({}, ""), ({"fso": 1}, ""), ({"fso": 2}, "2 6"), ({"placement": "scattered"}, "2 6")],
)
def test_only_full_optics_or_scattering_join_io_nodes_that_no_box_holds(options, nodes):
    run = run_jobs([J(0, 10, 2, io_count="2")], **LINE, **options)
    assert run.audit.violations == ()
    assert ranges_by_job(run) == [nodes]


def test_a_job_that_can_never_be_served_is_rejected_with_its_reason():
    needs = [{"io_pins": "3"}, {"io_count": "3"}, {"io_pins": "2 6"}, {"io_count": "1"}]
    run = run_jobs([J(0, 10, 4, **need) for need in needs], **LINE)
    assert run.audit.violations == ()
    assert LAB.job_table(run)["rejected"].tolist() == [
        "pinned to a node that is not an I/O node",
        "needs more I/O nodes than it or the machine has",
        "no box of its size holds its I/O nodes",
        "",
    ]
    assert "pinned to node 3, which is not an I/O node" in LAB.explain(run, 0, None)


@pytest.mark.parametrize(
    ("row", "changes", "complaint"),
    [
        (0, {"io_used": "6"}, "does not hold"),
        (0, {"io_used": "1"}, "that is none"),
        (0, {"io_count": 2}, "ran without"),
        (0, {"io_pins": "6"}, "ran without"),
        (1, {"io_count": 2}, "never ran"),
        (1, {"io_count": 1}, "never ran"),
    ],
)
def test_the_audit_catches_a_broken_rule(row, changes, complaint):
    run = run_jobs([J(0, 10, 3, io_count="1"), J(0, 10, 5, io_count="3")], **LINE)
    assert run.audit.violations == ()
    run.jobs.loc[row, list(changes)] = list(changes.values())
    assert complaint in " ".join(LAB.audit(run))


def test_the_audit_catches_a_stand_in_as_io_node_without_full_optics():
    run = run_jobs([J(0, 10, 2, io_count="2")], **LINE, fso=2)
    assert "I/O node outside its box" in " ".join(
        LAB.audit(replace(run, scenario=run.scenario.replace(fso=1)))
    )


def test_the_rule_gives_a_job_the_same_servable_need_in_any_selection():
    options = {
        "machine": "8x16",
        "topology": "mesh",
        "io_nodes": 24,
        "io_share": 0.5,
        "io_pinned": 0.3,
    }
    whole = ss.simulate("tour", policy="fcfs", **options)
    late = ss.simulate("tour", since="6h", placement="scattered", **options).jobs
    columns = ["job_id", "io_count", "io_pins"]
    assert len(late[columns].merge(whole.jobs[columns])) == len(late) < 110
    assert whole.metrics["rejected"] == 0
    assert 40 < (whole.jobs["io_count"] > 0).sum() < 70
    assert whole.jobs["io_count"].max() > 1


def test_needs_come_from_a_table_and_from_edits(tmp_path):
    log = tmp_path / "jobs.csv"
    log.write_text(
        "id,submit,runtime,nodes,I/O nodes,IO pins\na,0,9,2,1,\nb,0,9,2,,6\nc,0,9,1,x,\n"
    )
    assert ss.simulate(log, machine="8").metrics["jobs"] == 3
    with pytest.raises(InputError, match="Job c: io_count cannot be 'x'"):
        ss.simulate(log, **LINE)
    jobs = ss.simulate(log, edits="c:io_count=0;d:submit=1,runtime=1,size=1,io_pins=2", **LINE).jobs
    assert jobs["io_used"].tolist() == ["2", "6", "", "2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"io_at": "3,16"}, "no node 16"),
        ({"io_at": "5-2"}, "not a node or a range"),
        ({"io_at": "0-999999999"}, "not a node or a range"),
        ({"io_nodes": 17}, "has 16 nodes"),
        ({"io_nodes": 3, "io_at": "1"}, "not both"),
    ],
)
def test_impossible_io_nodes_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        BatchScenario.parse({"source": "tour", "machine": "4x4", **options})
