import itertools
import math
import random

import networkx as nx
import numpy as np
import pytest

from schedscope.engine.batch.allocators.cubes import Cubes
from schedscope.engine.batch.audit.pod import some_slice_holds
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.model.job import Job
from schedscope.engine.batch.results.pod import (
    expected_shares,
    measured_share,
    measured_shares,
)
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.topology.pod import FixedPod, Pod
from schedscope.engine.batch.topology.traffic import Communication, Traffic
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.run import Kind
from schedscope.engine.studies.break_even import contenders
from support.batch import J, downtimes, random_jobs, run_jobs, starts

POD, FIXED = ({"machine": "256", "topology": name} for name in ("pod", "fixed-pod"))
# Of 4,096 chips, in percent: by host availability, then size of job, optical and fixed.
TABLE = {
    0.990: {256: (83, 53), 1024: (75, 8), 2048: (50, 1)},
    0.995: {256: (90, 73), 1024: (75, 28), 2048: (50, 8)},
    0.999: {256: (96, 94), 1024: (84, 77), 2048: (68, 60)},
}


def binomial(trials, chance, value):
    """The mean and standard deviation of a function of the number of successes."""
    odds = {
        n: math.comb(trials, n) * chance**n * (1 - chance) ** (trials - n)
        for n in range(trials + 1)
    }
    mean = sum(p * value(n) for n, p in odds.items())
    return mean, math.sqrt(sum(p * (value(n) - mean) ** 2 for n, p in odds.items()))


def model(up, chips):
    cubes = chips // 64
    return (
        binomial(64, up**16, lambda healthy: healthy // cubes * cubes / 64),
        binomial(64 // cubes, up ** (16 * cubes), lambda healthy: healthy * cubes / 64),
    )


@pytest.mark.parametrize("up", TABLE)
def test_the_usable_share_matches_the_binomial_table(up):
    draws, hosts = 1000, Pod(64).hosts()
    failed = np.random.default_rng(0).random((draws, 1024)) > up
    downs = [sum(hosts[host] for host in np.flatnonzero(row)) for row in failed]
    shown = expected_shares(4096, up)
    for chips, figures in TABLE[up].items():
        for pod, figure, (mean, spread), told in zip(
            (Pod(64), FixedPod(64)), figures, model(up, chips), shown.loc[chips], strict=True
        ):
            assert round(100 * mean) == figure
            assert told == pytest.approx(mean)
            error = 4 * spread / math.sqrt(draws)
            assert measured_share(pod, chips, downs) == pytest.approx(mean, abs=error)


def test_a_run_s_own_failures_give_that_share():
    # Hosts are up 99.5% of the time, and the run lasts for 300 repairs.
    run = run_jobs([J(0, 1, 1), J(3000, 1, 1)], **POD | {"machine": "4096"}, mtbf=1990, repair=10)
    assert run.audit.violations == ()
    assert run.metrics["down_time"] == pytest.approx(0.005, rel=0.1)
    for chips, shares in measured_shares(run, list(TABLE[0.995])).iterrows():
        for share, (mean, spread) in zip(shares, model(0.995, chips), strict=True):
            assert share == pytest.approx(mean, abs=4 * spread / math.sqrt(200))


def test_switches_join_cubes_that_fixed_blocks_cannot():
    # Cubes 0 and 2 come free at 10, and the others at 100.
    jobs = [J(0, 10, 64), J(0, 100, 64), J(0, 10, 64), J(0, 100, 64), J(1, 5, 128)]
    assert starts(jobs, **POD)[-1] == 10
    assert starts(jobs, **FIXED)[-1] == 100
    waiting = LAB.explain(run_jobs(jobs, **FIXED), 4, 50)
    assert waiting.cause == "fragmentation"
    assert "2 whole cubes" in waiting.text


def test_small_jobs_share_a_cube_and_leave_the_others_whole():
    assert starts([J(0, 9, 32), J(0, 9, 8), J(0, 9, 16), J(0, 9, 192)], **POD) == [0] * 4


@pytest.mark.parametrize(
    ("options", "held", "shapes"),
    [
        (POD, [6, 18, 64, 128, 192], "3x2x1 3x3x2 4x4x4 4x4x8 4x4x12"),
        (FIXED, [6, 18, 64, 128, 256], "3x2x1 3x3x2 4x4x4 4x4x8 4x8x8"),
    ],
)
def test_a_size_is_rounded_up_and_the_run_says_so(options, held, shapes):
    sizes = [5, 17, 49, 65, 130]
    run = run_jobs([J(10 * at, 10, size) for at, size in enumerate(sizes)], **options)
    assert run.audit.violations == ()
    assert run.jobs["vertices"].tolist() == held
    assert " ".join(run.jobs["shape"]) == shapes
    assert run.metrics["utilization"] == pytest.approx(sum(sizes) / 5 / 256)
    assert any("5 jobs" in notice and "rounded up" in notice for notice in run.input.notices)
    idle = (sum(held) - sum(sizes)) / 5 / 256
    assert any(f"left {idle:.1%} of the pod" in finding for finding in LAB.findings(run))


@pytest.mark.parametrize("pod", [Pod(6), FixedPod(6)])
def test_a_job_fits_exactly_when_brute_force_finds_a_slice(pod):
    rng, allocator, answers = np.random.default_rng(1), Cubes(pod), set()
    for _ in range(40):
        free = (rng.random((6, 64)) >= rng.choice([0, 0.03, 0.3], (6, 1))).ravel()
        mask = pod.grid.to_mask(np.flatnonzero(free))
        for size in {pod.rounded(n) for n in range(1, 385)}:
            found = allocator.fit(Job.of_size(size), mask, 0, ())
            assert bool(found) == some_slice_holds(size, free, pod.switched)
            assert not found or (found.resources & mask).bit_count() == size
            answers.add(bool(found))
    assert answers == {True, False}


@pytest.mark.parametrize("policy", ["fcfs", "easy", "conservative", "adaptive"])
@pytest.mark.parametrize("topology", ["pod", "fixed-pod"])
def test_every_policy_passes_the_audit_through_downtime_and_branches(topology, policy):
    for seed in range(3):
        rng = random.Random(f"{topology} {policy} {seed}")
        chips = 64 * rng.randint(2, 6)
        options = {"machine": str(chips), "topology": topology, "policy": policy}
        if seed:
            options |= downtimes(rng, chips)
            options["branch"] = f"40:policy={rng.choice(['fcfs', 'easy', 'conservative'])}"
            options["predictor"] = rng.choice(["requested", "last-two"])
        run = run_jobs(random_jobs(rng, chips), **options)
        assert run.audit.violations == (), options
        table = LAB.job_table(run).dropna(subset="start")
        assert np.allclose(table.filter(like="wait_").sum(axis=1), table["wait"])


def test_backfilling_keeps_the_reserved_cubes_whole():
    # Job 2 is promised every cube at 100. Job 3 would outlast that, and job 4 would not.
    jobs = [J(0, 100, 64), J(1, 10, 256), J(2, 200, 1), J(3, 50, 128)]
    for policy in ("easy", "conservative"):
        assert starts(jobs, **POD, policy=policy) == [0, 100, 110, 3]


def moved(run, lo, hi):
    """The last interval of work goes to other chips."""
    row = run.intervals.index[run.intervals["kind"] == Kind.WORK][-1]
    run.intervals.loc[row, ["lo", "hi"]] = lo, hi
    return " ".join(LAB.audit(run))


@pytest.mark.parametrize(
    ("options", "size", "lo", "hi", "complaint"),
    [
        (POD, 128, 32, 160, "not a torus of whole cubes"),
        (POD, 1, 0, 2, "did not hold exactly"),
        (POD, 3, 63, 66, "not a box inside one cube"),
        (FIXED, 128, 64, 192, "not an aligned block"),
    ],
)
def test_the_audit_finds_a_bad_slice(options, size, lo, hi, complaint):
    assert complaint in moved(run_jobs([J(0, 10, size)], **options), lo, hi)


def test_a_failure_takes_a_host_and_the_audit_knows_it():
    run = run_jobs([J(0, 50, 128), J(400, 1, 1)], **POD, mtbf=2000, repair=5)
    assert run.audit.violations == ()
    assert set(run.tables["downtime"]["nodes"]) == {4}
    assert "host" in run.describe(run.steps_of("down")[0])
    run.intervals.loc[run.intervals.index[run.intervals["kind"] == Kind.DOWN][-1], "hi"] -= 1
    assert "other than one host" in " ".join(LAB.audit(run))


def slice_graph(cubes, shape):
    """Each cube is a mesh, and its faces are joined to those of its neighbours in the slice."""
    graph, counts = nx.Graph(), [side // 4 for side in shape]
    cube_at = dict(
        zip((at[::-1] for at in itertools.product(*map(range, counts[::-1]))), cubes, strict=True)
    )

    def chip(at):
        return 64 * cube_at[tuple(n // 4 for n in at)] + at[0] % 4 + at[1] % 4 * 4 + at[2] % 4 * 16

    for a, b in nx.grid_graph(shape[::-1], periodic=True).edges:
        graph.add_edge(chip(a), chip(b))
    return graph


def test_a_slice_routes_over_its_own_torus():
    pod, cubes = Pod(8), [1, 6]
    place = Cubes(pod).fit(Job.of_size(128), sum((2**64 - 1) << 64 * n for n in cubes), 0, ())
    graph, wires = slice_graph(cubes, place.shape), pod.graph(512)
    optical = {frozenset(link) for link in pod.optical_links(place)}
    assert optical == {frozenset(edge) for edge in graph.edges if not wires.has_edge(*edge)}
    assert len(optical) == 48 * len(cubes)
    load = Traffic(pod, 512, (), Communication(0.5, "all-to-all", 0.5, 0)).load("all-to-all", place)
    assert load.hops == pytest.approx(nx.average_shortest_path_length(graph))
    assert set(load.links % 512 // 64) == set(cubes)


def test_a_box_routes_inside_its_cube():
    pod = Pod(2)
    place = Cubes(pod).fit(Job.of_size(24), 2**128 - 2**65, 0, ())
    graph = pod.graph(128).subgraph(pod.grid.members(place.resources))
    load = Traffic(pod, 128, (), Communication(0.5, "all-to-all", 0.5, 0)).load("all-to-all", place)
    assert load.hops == pytest.approx(nx.average_shortest_path_length(graph))
    assert len(load.links) == graph.number_of_edges()


def test_what_a_pod_cannot_do_is_said():
    with pytest.raises(InputError, match="such as 128"):
        BatchScenario.parse({"source": "teaching", "machine": "100", "topology": "pod"})
    scattered = BatchScenario(source="teaching", placement="scattered", **POD)
    assert LAB.unused(scattered) == ["placement"]
    with pytest.raises(InputError, match="no break-even"):
        contenders(scattered)


def test_jobs_that_communicate_share_no_link():
    run = run_jobs([J(0, 50, size) for size in (128, 64, 32, 16, 8)], **POD, comm_share=0.5)
    assert run.audit.violations == ()
    assert run.tables["blame"].empty
    assert run.jobs["end"].tolist()[:3] == [50] * 3
