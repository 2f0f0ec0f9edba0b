"""Placement changes runtime: cases worked by hand, loads from NetworkX, and the audit's teeth."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import schedscope as ss
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.model.job import Allocation
from schedscope.engine.batch.topology import traffic
from schedscope.engine.batch.topology.network import Mesh, Torus
from schedscope.engine.core.errors import InputError
from support.batch import J, downtimes, finish, random_jobs, run_jobs, simulation_of

LINE = {"machine": "4", "topology": "mesh", "placement": "scattered", "policy": "fcfs"}
TALK = {"comm_share": 0.5, "comm_pattern": "neighbours"}
# The small jobs leave nodes 0 and 2 to job 5 at 10 s, and nodes 1 and 3 to job 6 at 40 s.
CROSSED = [J(0, 10, 1), J(0, 40, 1), J(0, 10, 1), J(0, 40, 1), J(0, 100, 2, 999), J(0, 40, 2, 999)]


def audited(jobs, **options):
    run = run_jobs(jobs, **options)
    assert run.audit.violations == (), options
    return run


def test_a_rate_follows_hops_and_changes_as_another_job_comes_and_goes():
    # Two hops for one: 1/2 + 1/2 (2/2 + 1/2) = 1.25. Beside the other, which is on the middle link
    # for half its time: 1/2 + 1/2 (2/2 + 1.5/2) = 1.375. So job 6 takes 55 s. By then job 5 has
    # done 30 / 1.25 + 40 = 64 s of its work, and the other 36 take 45.
    run = audited(CROSSED, **LINE, **TALK)
    assert run.jobs["end"].tolist() == approx([10, 40, 10, 40, 140, 95])
    assert run.jobs["slowed"].tolist() == approx([0, 0, 0, 0, 30, 15])
    # Without the other, 40 s of work would have taken 50 s, not 55.
    assert run.tables["blame"].to_numpy() == approx(np.array([[4, 5, 5], [5, 4, 5]]))
    assert LAB.explain(run, 4, 50).endswith(
        "slows it by 30 s (30%): 83.3% from its placement, 16.7% from job 6."
    )
    expected = {
        "network_time": 90 / 470,
        "contention": 10 / 45,
        "mean_slowing": (0.3 + 0.375) / 6,
        "max_slowing": 0.375,
        "mean_response": 335 / 6,
        "mean_bounded_slowdown": (4 + 140 / 100 + 95 / 40) / 6,
    }
    assert {name: run.metrics[name] for name in expected} == approx(expected)


@pytest.mark.parametrize(
    ("pattern", "latency", "options", "slowdown"),
    [
        # On a line, four nodes are 5/3 hops apart, and 8/3 units cross the middle. In their 2x2
        # box they are 4/3 apart, and each link carries 4/3.
        ("all-to-all", 1, {}, 5 / 4),
        ("all-to-all", 0, {}, 2),
        # The 2x2 grid's links are 1, 1, 2 and 2 hops long, and two cross the middle.
        ("neighbours", 1, {}, 1.5),
        ("neighbours", 0, {}, 2),
        # To the first node: 6 hops against 4, and three messages on the last link against two.
        ("io", 1, {}, 1.5),
        ("io", 0, {}, 1.5),
        # To the far corner of the machine: 10 hops, and all four on the last link.
        ("io", 1, {"io_at": "7"}, 2.5),
        ("io", 0, {"io_at": "7"}, 2),
    ],
)
def test_each_pattern_scattered_along_a_row(pattern, latency, options, slowdown):
    talk = {"comm_share": 1, "comm_pattern": pattern, "comm_latency": latency}
    run = audited([J(0, 100, 4)], **LINE | {"machine": "4x2"}, **talk, **options)
    assert run.jobs["end"].item() == approx(100 * slowdown)


@pytest.mark.parametrize("pattern", traffic.PATTERNS)
def test_a_job_alone_in_its_best_box_runs_as_logged(pattern):
    jobs = [J(100 * n, 50, size) for n, size in enumerate([1, 2, 7, 12, 31, 64, 150, 192])]
    run = audited(jobs, machine="4x6x8", comm_share=1, comm_pattern=pattern)
    assert run.jobs["runtime"].tolist() == [50] * len(jobs)


def test_optical_links_are_private_and_one_hop():
    options = LINE | TALK | {"placement": "first-fit", "fso": 2, "fso_delay": 0}
    run = audited(CROSSED, **options)
    assert run.metrics["fso_jobs"] == 2
    assert run.jobs["end"].tolist()[4:] == [110, 80]


def test_all_to_all_loads_are_those_of_networkx_paths():
    """With the first axis cheapest in the source's row, the shortest path is the routed one."""
    rng, graph = random.Random(1), nx.grid_2d_graph(5, 7, periodic=True)
    model = traffic.Traffic(Torus((5, 7)), 35, (), traffic.Communication(1, "", 0.5, 0))
    for size in (2, 5, 11):
        nodes, carried = rng.sample(range(35), size), Counter()
        for source, target in itertools.permutations([(n % 5, n // 5) for n in nodes], 2):

            def weight(a, b, _, row=source[1]):
                return 1 - 0.01 * (a[1] == b[1] == row)

            path = nx.shortest_path(graph, source, target, weight)
            carried.update(map(frozenset, itertools.pairwise(path)))
        load = model.load("all-to-all", Allocation(sum(1 << node for node in nodes)))
        found = {}
        for link, amount in zip(load.links.tolist(), load.amounts, strict=True):
            x, y, axis = link % 5, link % 35 // 5, link // 35
            found[frozenset([(x, y), ((x + 1 - axis) % 5, (y + axis) % 7)])] = amount * (size - 1)
        assert found == approx(dict(carried))
        assert load.hops == approx(carried.total() / size / (size - 1))


def test_a_sample_of_partners_is_close_to_every_pair(monkeypatch):
    place = Allocation(sum(1 << node for node in random.Random(2).sample(range(512), 300)))
    model = traffic.Traffic(Mesh((8, 8, 8)), 512, (), traffic.Communication(1, "", 0.5, 0))
    sampled = model.load("all-to-all", place)
    monkeypatch.setattr(traffic, "EVERY_PAIR", 300)
    exact = model.load("all-to-all", place)
    assert sampled.hops == approx(exact.hops, 0.03) and sampled.hops != exact.hops
    assert sampled.peak == approx(exact.peak, 0.15)


# Job 5 has nodes 0 and 2 from 10 s, and takes 125 s. Job 6 needs the whole machine.
LATE = [*CROSSED[:4], J(0, 100, 2, 100), J(0, 10, 4, 10)]


def test_a_limit_is_raised_and_the_reservation_behind_it_lapses():
    run = audited(LATE, **LINE | TALK | {"policy": "easy"})
    assert run.jobs["start"].tolist()[4:] == approx([10, 135])
    assert run.tables["promises"].query("job == 5")["start"].tolist() == [110, 160]
    assert (run.metrics["overran"], run.metrics["killed"]) == (1, 0)


@pytest.mark.parametrize(
    ("options", "end", "undone"),
    [({"overrun": "kill"}, 110, 20), ({"maintenance": "120+9"}, 120, 12)],
)
def test_a_slowed_job_is_killed_by_its_request_or_by_maintenance(options, end, undone):
    run = audited(LATE, **LINE | TALK | options)
    assert run.jobs["end"][4] == end and run.metrics["killed"] == 1
    assert run.metrics["lost_work"] == approx(2 * undone / (140 + 2 * (end - 10 + undone)))


def test_an_attempt_that_the_log_ends_runs_on_but_the_last_is_killed_at_its_request(tmp_path):
    rows = "id,submit,start,runtime,nodes,requested,state\na,0,0,80,4,50,REQUEUED\n"
    (log := tmp_path / "log.csv").write_text(rows + "a,80,80,40,4,50,COMPLETED\n")
    run = ss.simulate(log, **LINE | TALK | {"machine": "4x2", "overrun": "kill"})._run
    segments = run.tables["segments"]
    assert (segments["end"] - segments["start"]).tolist() == approx([80 * 1.375, 50])
    assert run.audit.violations == () and run.metrics["killed"] == 1


def test_a_predictor_learns_the_slowed_runtime():
    jobs = [J(0, 100, 4, 999), J(200, 100, 4, 999), J(400, 100, 4, 999)]
    options = LINE | TALK | {"machine": "4x2", "policy": "easy"}
    for how in ({"predictor": "last-two"}, {"branch": "390:predictor=last-two"}):
        assert audited(jobs, **options | how).jobs["estimate"][2] == approx(137.5)


def crowded(seed):
    rng = random.Random(seed)
    options = {
        "machine": rng.choice(["5x4", "2x3x4", "6x4"]),
        "topology": rng.choice(["mesh", "torus"]),
        "policy": ["fcfs", "easy", "conservative", "adaptive"][seed % 4],
        "placement": rng.choice(["scattered", "scattered", "first-fit", "best-fit"]),
        "predictor": rng.choice(["requested", "last-two", "oracle"]),
        "overrun": rng.choice(["extend", "kill"]),
        "fso": rng.choice([0, 2, 6]),
        "io_nodes": rng.choice([0, 2]),
        "order": rng.choice(["fifo", "fifo", "wfp"]),
        "branch": rng.choice([None, "60:placement=scattered", "90:policy=easy,order=shortest"]),
    }
    return random_jobs(rng, 20, 24), options | downtimes(rng, 20)


@pytest.mark.parametrize("seed", range(8))
def test_any_rules_pass_the_audit_and_a_fork_carries_on_alike(seed):
    jobs, options = crowded(seed)
    run = audited(jobs, **options, comm_share=0.6)
    assert run.metrics["network_time"] > 0 or options["placement"] != "scattered"
    simulation = simulation_of(jobs, **options, comm_share=0.6)
    simulation.engine.advance(until=50)
    twin = simulation.fork()
    finish(simulation)
    pd.testing.assert_frame_equal(finish(twin).jobs, run.jobs)


@pytest.mark.parametrize("seed", range(4))
def test_with_no_communication_results_are_as_before(seed):
    """A share too small to slow any job still takes the clock that moves ends."""
    jobs, options = crowded(seed)
    plain, timed = (finish(simulation_of(jobs, **options, comm_share=s)) for s in (0, 1e-15))
    assert "slowed" not in plain.jobs and not timed.jobs["slowed"].any()
    same = [name for name in plain.jobs if not name.endswith("_step")]
    pd.testing.assert_frame_equal(timed.jobs[same], plain.jobs[same], check_exact=True)
    assert {name: timed.metrics[name] for name in plain.metrics} == approx(plain.metrics)


def _with(run, name, **columns):
    return replace(run, tables=run.tables | {name: run.tables[name].assign(**columns)})


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda run: _with(run, "slowdowns", slowdown=1.2), "more or less work"),
        (lambda run: _with(run, "slowdowns", time=0.0), "impossible speed"),
        (lambda run: _with(run, "blame", seconds=50.0), "for more than it lost"),
        (lambda run: _with(run, "blame", by=0), "did not run beside it"),
        (lambda run: replace(run, jobs=run.jobs.assign(slowed=0.0)), "without being moulded"),
        (lambda run: replace(run, jobs=run.jobs.assign(limit=1.0, estimate=1.0)), "past its limit"),
        (lambda run: replace(run, scenario=run.scenario.replace(comm_share=0.4)), "not explain"),
    ],
)
def test_the_audit_finds_a_spoiled_run(spoil, complaint):
    assert complaint in " ".join(LAB.audit(spoil(audited(CROSSED, **LINE, **TALK))))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_time": "1h"}, "walltime cap"),
        ({"policy": "recorded"}, "as long as the log says"),
        ({"branch": "9:comm_share=0"}, "cannot change 'comm_share'"),
    ],
)
def test_what_cannot_be_slowed_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        simulation_of(CROSSED, **LINE | TALK | options)
