"""Busy, idle and off node-seconds, by hand and by brute force."""

from collections import defaultdict
from itertools import pairwise

import pytest

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.node_time import NodeTime, node_time
from schedscope.engine.batch.results.site.history import site_of
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from support.batch import J, run_jobs
from support.random_sites import (
    random_scenario,
    register_greedy,
    sacct_row,
    write_sacct,
    write_site,
)


@pytest.mark.parametrize("machine", ["4", "2x2"])
def test_whole_nodes_by_hand(machine):
    run = run_jobs([J(0, 100, 2), J(50, 150, 1)], machine=machine)
    assert node_time(run) == [NodeTime(4, 0, 0, 0, 350, 450, 0)]
    run.facts["counted_from"] = 80
    assert node_time(run) == [NodeTime(4, 0, 0, 0, 2 * 20 + 120, 320, 0)]


def test_lost_work_is_busy():
    run = run_jobs([J(0, 100, 2)], machine="2", mtbf=150, repair=1, requeues=100)
    segments = run.tables["segments"]
    (kind,) = node_time(run)
    assert kind.busy == pytest.approx(2 * (segments["end"] - segments["start"]).sum())
    assert kind.busy > 200


def test_a_shared_node_is_busy_by_the_larger_of_its_cpus_and_its_gpus(tmp_path):
    nodes = [{"names": "g1", "cpus": 8, "gpus": 2}, {"names": "c[1-2]", "cpus": 1, "memory": 900}]
    rows = [sacct_row(1, 0, 200, gpus="1"), sacct_row(2, 100, 300, cpus=6)]
    files = {
        "source": write_sacct(tmp_path / "log.txt", rows),
        "site": write_site(tmp_path / "site.toml", {"nodes": nodes}),
    }
    busy = 100 * 1 / 2 + 100 * 7 / 8 + 200 * 6 / 8
    assert node_time(LAB.simulate(BatchScenario.parse(files), Progress())) == [
        NodeTime(1, 8, 0, 2, busy, 400 - busy, 0),
        NodeTime(2, 1, 900, 0, 0, 800, 0),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_random_sites_against_brute_force(seed, tmp_path):
    register_greedy()
    run = LAB.simulate(random_scenario(seed, tmp_path), Progress())
    since, until = run.facts.setdefault("counted_from", 50 * seed), run.metrics["makespan"]
    held = run.tables["shares"].join(run.tables["segments"][["start", "end"]], on="segment")
    busy = defaultdict(float)
    for node, (_, kind) in enumerate(site_of(run).each_node):
        own, gpus = list(held[held["node"] == node].itertuples()), sum(kind.gpus.values())
        for a, b in pairwise(sorted({since, *(t for s in own for t in (s.start, s.end))})):
            live = [s for s in own if since <= a and s.start <= a < s.end]
            shares = sum(s.cpus for s in live) / kind.cpus, sum(s.gpus for s in live) / (gpus or 1)
            busy[kind.cpus, kind.memory, gpus] += (b - a) * max(shares)
    found = node_time(run)
    assert sum(each.nodes for each in found) == len(site_of(run).each_node)
    for each in found:
        assert each.busy == pytest.approx(busy[each[1:4]])
        assert sum(each[4:]) == pytest.approx(each.nodes * max(0, until - since))
