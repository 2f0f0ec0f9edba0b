"""A walltime cap, and users who wait for results, on a site."""

from random import Random

import pytest

import schedscope as ss
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.explaining import history_of, moment_of, story
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.configuration import configuration
from support.random_sites import ORIGIN, random_scenario, register_greedy, sacct_row

ONE = {"nodes": [{"names": "n1", "cpus": 8}]}
CAP = {"max_time": "10min", "checkpoint": "1min", "policy": "fcfs"}


def test_a_piece_goes_behind_later_jobs_and_dependants_wait_for_the_last(simulate):
    rows = [
        sacct_row(1, 0, 1000, cpus=8, minutes=60),
        sacct_row(2, 5, 50, cpus=8, options="--dependency=afterok:1"),
        sacct_row(3, 10, 100, cpus=8),
    ]
    run = simulate(rows, CAP, **ONE)
    assert run.jobs[["start", "end", "attempts"]].values.tolist() == [
        [0, 700 + 1000 - 540, 2],
        [1160, 1210, 1],
        [600, 700, 1],
    ]
    resubmitted = next(s for s in range(len(run.events)) if "anew" in run.describe(s))
    assert [job for job, _ in moment_of(history_of(run), resubmitted).queue(9)] == [2, 0, 1]
    killed = simulate(rows, CAP | {"over_max_time": "kill"}, **ONE)
    assert (killed.metrics["killed"], killed.metrics["rejected"]) == (1, 1)


def test_an_outage_loses_only_the_current_piece(simulate):
    outage = {"nodes": "n1", "state": "down", "start": 700.0, "end": 1000.0}
    run = simulate([sacct_row(1, 0, 1000, cpus=8, minutes=60)], CAP, **ONE, outages=[outage])
    assert run.tables["segments"]["end"].tolist() == [600, 700, 1000 + 460]
    assert run.metrics["lost_work"] == pytest.approx(100 / 1100)


def test_each_partition_has_its_own_cap(simulate):
    partitions = [{"name": "cpu", "nodes": "n1"}, {"name": "gpu", "nodes": "n2", "max_time": 7200}]
    rows = [
        sacct_row(job, 0, 3000, minutes=100, Partition=name)
        for job, name in enumerate(("cpu", "gpu"), 1)
    ]
    run = simulate(rows, {"max_time": "3h gpu:20min", "checkpoint": 0}, partitions=partitions)
    assert run.jobs["attempts"].tolist() == [1, 3]
    assert configuration(run.scenario)[1:] == [
        "PartitionName=cpu MaxTime=03:00:00",
        "PartitionName=gpu MaxTime=00:20:00",
    ]
    with pytest.raises(InputError, match="partition"):
        simulate(rows, {"max_time": "gpus:2h"}, partitions=partitions)


def test_pseudonyms_hide_the_partition_that_a_cap_names():
    options = {"site": "busy-site", "first": 30, "max_time": "gpu:1h", "pseudonyms": True}
    run = ss.simulate("busy-site", **options)._run
    assert run.audit.passed and "gpu" not in run.scenario.max_time
    assert LAB.simulate(run.scenario, Progress()).jobs.equals(run.jobs)


def test_feedback_moves_a_begin_time_with_its_job_and_queues_jobs_as_they_come(simulate):
    rows = [
        sacct_row(1, 0, 100, cpus=8) | {"Start": ORIGIN + 900, "End": ORIGIN + 1000},
        sacct_row(2, 50, 500, cpus=8, User="bob"),
        sacct_row(3, 300, 10, cpus=8, User="cy"),
        sacct_row(4, 1100, 10, cpus=8, held=30),
    ]
    run = simulate(rows, {"feedback": True, "policy": "fcfs"}, **ONE)
    assert run.jobs.loc[3, ["submit", "eligible", "start"]].tolist() == [200, 230, 600]
    assert run.jobs["start"].iat[2] == 610


@pytest.mark.parametrize("seed", range(6))
def test_a_random_site_conserves_work(seed, tmp_path):
    register_greedy()
    rng, plain = Random(seed), random_scenario(seed, tmp_path).replace(load=1)
    changes = {"max_time": rng.choice([130, 400]), "checkpoint": 30, "feedback": seed % 2 == 1}
    runs = [LAB.simulate(plain.replace(**each), Progress()) for each in ({}, changes)]
    run = runs[1]
    assert LAB.audit(run) == []

    def work(run):
        table = run.tables["segments"]
        kept = table[table["outcome"].isin(("split", "interrupted", "finished"))]
        done = kept["end"] - kept["start"] - 30 * (kept["outcome"] == "split")
        return done.groupby(kept["job"]).sum()[kept["job"][kept["outcome"] == "finished"]]

    before, after = work(runs[0]).align(work(run), "inner")
    assert after.tolist() == pytest.approx(before.tolist())
    history = history_of(run)
    assert all(LAB.findings(run) + LAB.assumptions(run))
    assert all(story(history, job).text for job in rng.sample(range(len(run.jobs)), 3))
