"""Work grows with the jobs, and not with their square. Each case is worked by hand too."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.model import reasons
from schedscope.engine.batch.results.explaining import history_of, moment_of
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.scheduling.slurm.fair_share import ShareTree
from schedscope.engine.batch.scheduling.slurm.holds import Holds
from schedscope.engine.batch.scheduling.slurm.scheduler import Slurm
from schedscope.engine.labs import execute
from schedscope.engine.sites.model import Site
from support.random_sites import sacct_row as job
from support.random_sites import write_sacct, write_site

N = 120
NODES = [{"names": "n1", "cpus": 1000, "memory": 10**7}]


@pytest.fixture
def simulate(tmp_path):
    def simulate(rows, **site):
        source = write_sacct(tmp_path / "log.txt", rows)
        site = write_site(tmp_path / "site.toml", {"nodes": NODES} | site)
        run = execute(BatchScenario(source=source, site=site))
        assert run.audit.violations == ()
        return run

    return simulate


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()
    for owner, name in ((Holds, "_time"), (Slurm, "start")):
        method = getattr(owner, name)

        def counted(*arguments, name=name, method=method):
            counts[name] += 1
            return method(*arguments)

        monkeypatch.setattr(owner, name, counted)
    return counts


def said(run, row, time):
    return moment_of(history_of(run), run.step_at(time), time).explain(row)


def test_a_user_at_a_limit_costs_a_few_rows_and_tries_a_job(simulate, calls):
    rows = [job(id, 0, 100, QOS="normal") for id in range(1, N + 1)]
    qos = [{"name": "normal", "max_jobs_per_user": 2}]
    run = simulate(rows, qos=qos, scheduling={"backfill": False})
    table = LAB.job_table(run)
    starts = [row // 2 * 101 for row in range(N)]  # two at a time, a second after each end
    assert table["start"].tolist() == table["wait_limit"].tolist() == starts
    assert said(run, N - 1, 150).reason == "QOSMaxJobsPerUserLimit"
    assert len(run.tables["skips"]) + len(run.tables["headroom"]) < N
    assert calls["start"] < 2 * N


def test_a_group_s_limit_holds_back_only_the_jobs_that_want_more_than_is_left(simulate, calls):
    random = Random(0)
    rows = [
        job(id, 0, random.randint(50, 500), cpus=random.randint(1, 30), QOS="normal")
        for id in range(1, N + 1)
    ]
    run = simulate(rows, qos=[{"name": "normal", "grp_tres": {"cpu": 64}}])
    table = LAB.job_table(run)
    # The machine is never short, so every pass leaves all that wait at the limit.
    assert table["wait_limit"].tolist() == table["wait"].tolist()
    assert (table["wait"] > 0).sum() > N - 10
    assert len(run.tables["skips"]) + len(run.tables["headroom"]) < 2 * N
    assert calls["start"] < 3 * N


def test_a_wait_is_split_between_a_limit_and_the_machine(simulate):
    rows = [job(1, 0, 100, cpus=3, QOS="few"), job(2, 0, 500, cpus=5, QOS="normal")]
    rows += [job(3, 10, 10, cpus=4, QOS="few"), job(4, 10, 10, cpus=1, QOS="few")]
    run = simulate(
        rows,
        nodes=[{"names": "n1", "cpus": 8, "memory": 10**6}],
        qos=[{"name": "normal"}, {"name": "few", "grp_tres": {"cpu": 4}}],
        scheduling={"backfill": False},
    )
    table = LAB.job_table(run)[["start", "wait_limit", "wait_resources", "wait_priority"]]
    # Job 4 is within the limit until job 3 takes all of it, and is behind that from 101 s.
    assert table[2:].to_numpy().tolist() == [[501, 91, 400, 0], [512, 11, 91, 400]]


@pytest.mark.parametrize(
    ("after", "eligible"),
    [("afterok:1", 100 + N - 1), ("aftercorr:1", 100 + N - 1), ("afterok:1?afterok:7", 100)],
)
def test_an_array_waits_for_an_array_on_one_countdown(simulate, calls, after, eligible):
    rows = [job(f"1_{task}", 0, 100 + task) for task in range(N)]
    rows += [job(f"900_{N + task}", 5, 10, options=f"-d {after}") for task in range(N)]
    run = simulate(rows)
    assert run.jobs["eligible"][N:].tolist() == [eligible] * N
    assert (run.events["reason"] == reasons.DEPENDS).sum() == len(run.tables["dependencies"]) == N
    assert calls["_time"] < 10 * N


def test_a_held_job_is_said_to_wait_for_one_that_has_not_ended(simulate):
    rows = [job(1, 0, 100), job(2, 0, 300), job(3, 0, 200), job(4, 0, 400)]
    run = simulate([*rows, job(5, 5, 10, options="-d afterok:1:2:3:4")])
    for time, other in ((50, 1), (150, 2), (250, 2), (350, 4)):
        assert said(run, 4, time) == f"Job 5 is held by a dependency, on job {other}."


def test_tasks_that_are_logged_before_some_of_their_dependencies_share_the_rest(simulate):
    rows = [job(f"1_{task}", 0, 100) for task in range(N)]
    rows += [job(f"900_{task}", 5, 10, options="-d afterok:1:2000") for task in range(N)]
    run = simulate([*rows, job(2000, 9, 10)])
    assert run.jobs["eligible"][N:-1].tolist() == [100] * N
    assert len(run.tables["dependencies"]) == N


def test_idle_users_are_ranked_as_one(monkeypatch):
    rows = [{"account": "root"}, {"account": "a"}, {"account": "b"}]
    rows += ({"account": "ab"[user % 2], "user": f"u{user}"} for user in range(1000))
    rows[-1]["shares"] = 0
    tree = ShareTree(Site(nodes=NODES, associations=rows))
    sizes, lexsort = [], np.lexsort
    monkeypatch.setattr(np, "lexsort", lambda keys: sizes.append(keys.shape[1]) or lexsort(keys))
    usage = np.zeros(len(rows))
    usage[3] = 7  # Before u0 come 499 idle users of b, the one with no shares, and 499 of a.
    assert tree.factors(usage)[[3, 4, 5, -1]] == pytest.approx([0.001, 1, 0.5, 0.501])
    usage[4] = 9  # Now all of a come first.
    assert tree.factors(usage)[[3, 4, 5, 6, -1]] == pytest.approx([0.501, 0.002, 1, 0.5, 0.001])
    assert sizes == [4, 5]
