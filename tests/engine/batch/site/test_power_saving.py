"""Powering a site's idle nodes down."""

from random import Random

import numpy as np
import pytest

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.explaining import history_of, moment_of
from schedscope.engine.batch.results.node_time import node_time
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.configuration import configuration
from support.random_sites import random_scenario, register_greedy
from support.random_sites import sacct_row as job

SAVING = {"power_down": 100, "wake_time": 30}


def placed(run):
    return LAB.job_table(run)[["start", "nodes"]].to_numpy().tolist()


def test_nodes_that_are_up_come_first_and_then_those_that_are_waking(simulate):
    nodes = [{"names": f"n{n}", "cpus": 8, "weight": n} for n in (1, 2, 3)]
    rows = [job(1, 0, 500, cpus=4, options="-w n3"), job(2, 200, 50, cpus=4)]
    rows += [job(3, 205, 50, cpus=4, options="-w n2"), job(4, 210, 50, cpus=4)]
    run = simulate(rows, SAVING, nodes=nodes)
    assert placed(run) == [[0, "n3"], [200, "n3"], [235, "n2"], [235, "n2"]]
    assert LAB.job_table(run)["wait_waking"].tolist() == [0, 0, 30, 25]
    # n1 is off from 100, and n2 from then until 205, and again from 385.
    assert node_time(run)[0].off == 400 + 105 + 115
    assert run.metrics["off_time"] == pytest.approx(620 / 1500)
    assert "SuspendTime=100" in configuration(run.scenario)


@pytest.mark.parametrize(("at", "start"), [(270, 300), (271, 630)])
def test_backfill_allows_for_waking(simulate, at, start):
    # Job 2 is planned for 600, and job 3 asks for 300 s on a node that is off.
    rows = [job(1, 0, 600, cpus=8), job(2, 1, 0, cpus=16, nodes=2)]
    rows += [job(3, at, 300, minutes=5)]
    run = simulate(rows, SAVING | {"policy": "easy"})
    assert run.jobs["start"].iat[2] == start


def test_a_job_that_would_wake_too_late_for_the_maintenance_is_told_so(simulate):
    rows = [job(1, 0, 1, minutes=1), job(2, 220, 10, minutes=1)]
    run = simulate(rows, SAVING | {"maintenance": "300+50"})
    assert run.jobs["start"].tolist() == [0, 380]
    assert "reserved too soon" in LAB.explain(run, 1, 225)


def test_a_job_wakes_a_small_node_if_the_one_that_is_up_would_break_its_limit(simulate):
    nodes = [{"names": "n1", "cpus": 4}, {"names": "n2", "cpus": 8}]
    qos = [{"name": "normal"}, {"name": "low", "grp_tres": {"cpu": 4}}]
    rows = [job(1, 0, 200, cpus=8), job(2, 250, 10, QOS="low", options="--exclusive")]
    assert placed(simulate(rows, SAVING, nodes=nodes, qos=qos))[1] == [280, "n1"]


def test_nodes_that_never_go_off_change_nothing(simulate):
    rng = Random(0)
    rows = [job(n, n, rng.randint(1, 600), cpus=rng.choice([2, 4, 8])) for n in range(1, 30)]
    options = {"maintenance": "1000+50"}
    assert placed(simulate(rows, options | {"power_down": "1d"})) == placed(simulate(rows, options))


@pytest.mark.parametrize("seed", range(100, 110))
def test_a_random_site(seed, tmp_path):
    register_greedy()
    rng = Random(seed)
    saving = {"power_down": rng.choice([1, 30, 120]), "wake_time": rng.choice([0, 10, 60, 200])}
    run = LAB.simulate(random_scenario(seed, tmp_path).replace(**saving), Progress())
    assert LAB.audit(run) == []
    ran = LAB.job_table(run).dropna(subset="start")
    assert np.allclose(ran.filter(like="wait_").sum(axis=1), ran["wait"], atol=1e-4)
    for kind in node_time(run):
        assert sum(kind[4:]) == pytest.approx(kind.nodes * run.metrics["makespan"])
    for step in run.steps_of("waking")[:2]:
        said = moment_of(history_of(run), step).explain(run.events["job"].iat[step])
        assert said.cause == "waking" and "nan" not in said
