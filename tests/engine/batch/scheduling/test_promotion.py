"""Jobs that have waited long enough go first, whatever the order."""

import math
from random import Random

import pandas as pd
import pytest

import schedscope as ss
from schedscope.engine.batch.kernel import state
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.explaining import history_of, moment_of
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.scheduling import backfill, backlog, ranking
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from support import reference
from support.batch import J, random_jobs, run_jobs, starts, unaudited
from support.random_sites import (
    random_scenario,
    register_greedy,
    sacct_row,
    write_sacct,
    write_site,
)

KEYS = {
    "saf": lambda job, now: job.estimate * job.size,
    "lifo": lambda job, now: -int(job.id),
    "wfp": lambda job, now: -(((now - job.submit) / job.estimate) ** 3) * job.size,
    "oddest": lambda job, now: (job.size + now) % 5,
}
# The large job 2 is overtaken by each small one, until it is promoted.
STARVED = [J(0, 10, 3), J(1, 10, 4), *(J(n, 10, 3) for n in (2, 12, 22, 32))]


@pytest.fixture(params=[8, 10**9], ids=["indexed", "scanned"])
def long_queue(request, monkeypatch):
    for module in (state, backfill, backlog, ranking):
        monkeypatch.setattr(module, "LONG_QUEUE", request.param)


def by_brute_force(jobs, policy, order, phases):
    """Sorts the whole queue before every pass. `phases` has each threshold, by when it begins."""

    class Sorted(reference.POLICIES[policy]):
        def make_pass(self):
            after = phases[max(since for since in phases if since <= self.now)]
            old = [job for job in jobs if job in self.queue and self.now - job.submit >= after]
            rest = [job for job in jobs if job in self.queue and job not in old]
            self.queue = old + sorted(rest, key=lambda job: KEYS[order](job, self.now))
            super().make_pass()

    found = Sorted(16).run(jobs)
    return [found[job.id] for job in jobs]


@pytest.mark.parametrize("order", KEYS)
@pytest.mark.parametrize("policy", ["fcfs", "easy"])
@pytest.mark.parametrize("thresholds", [[150], [math.inf, 60, 200]], ids=str)
def test_starts_are_those_of_sorting_before_every_pass(long_queue, policy, order, thresholds):
    @ss.register
    class Oddest(ss.Order):
        key = staticmethod(KEYS["oddest"])

    rng, jobs, submit = Random(order + policy), [], 0
    for number in range(70):
        runtime = rng.randint(1, 40)
        size, estimate = rng.choice([1, 2, 3, 5, 9, 16]), runtime + rng.choice([0, 9, 50])
        jobs.append(reference.Job(str(number), submit, runtime, size, estimate))
        submit += rng.choice([0, 1, 4, 12])
    # A branch makes a pass of its own, so it is put where there is one anyway.
    phases = dict(zip((0, jobs[30].submit, jobs[60].submit), thresholds, strict=False))
    branch = ";".join(f"{t}:promote_after={w}" for t, w in phases.items() if w < math.inf)
    options = {"branch": branch} if len(phases) > 1 else {"promote_after": thresholds[0]}
    expected = by_brute_force(jobs, policy, order, phases)
    assert expected != by_brute_force(jobs, policy, order, {0: math.inf})
    rows = [J(*job[1:]) for job in jobs]
    assert starts(rows, machine=16, policy=policy, order=order, **options) == expected


def test_a_starved_job_is_promoted_at_the_first_pass_after_its_time():
    assert starts(STARVED, machine=4, order="saf") == [0, 50, 10, 20, 30, 40]
    run = run_jobs(STARVED, machine=4, order="saf", promote_after="19s")
    assert run.jobs["start"].tolist() == [0, 20, 10, 30, 40, 50]
    assert run.describe(run.steps_of("promote")[0]).startswith("Job 2 has waited 19 s, so it is")
    said = "It was promoted at 00:00:20, after waiting 19 s."
    assert all(said in LAB.explain(run, 1, at) for at in (25, 99, None))
    assert "promoted" not in LAB.explain(run, 1, 19) + LAB.explain(run, 2, None)


@pytest.mark.parametrize(("request_", "expected"), [(500, [102, 112]), (52, [102, 50])])
def test_no_prediction_is_trusted_to_pass_a_promoted_job(request_, expected):
    # Job 5 is predicted to take 1 s, like its user's first two. By then job 4 is promoted.
    jobs = [J(0, 1, 1, 9), J(0, 1, 1, 9), J(2, 100, 3, 100, "v"), J(3, 10, 4, 10, "v")]
    jobs.append(J(50, request_, 1, request_))
    run = run_jobs(jobs, machine=4, order="lifo", predictor="last-two", promote_after="20s")
    assert (run.audit.violations, run.jobs["start"].tolist()[3:5]) == ((), expected)
    if request_ == 500:
        said = "could run until 00:09:20 and delay job 4, reserved for 00:01:42"
        assert said in LAB.explain(run, 4, 60)


def test_a_branch_that_lifts_the_threshold_undoes_promotions():
    options = {"order": "saf", "promote_after": "11s", "branch": "15:promote_after=never"}
    run = run_jobs(STARVED, machine=4, **options)
    assert (run.audit.violations, run.jobs["start"][1]) == ((), 50)
    assert "It was promoted at 00:00:12" in LAB.explain(run, 1, 13)
    assert "promoted" not in LAB.explain(run, 1, 16) + LAB.explain(run, 1, None)


def test_a_requeued_job_waits_afresh():
    jobs = [J(0, 100, 2), J(0, 100, 2), *(J(n, 30, 2) for n in range(1, 300, 10))]
    options = {"order": "saf", "promote_after": "50s", "mtbf": "300", "repair": "1"}
    run = run_jobs(jobs, machine=4, **options)
    steps, segments = run.events.iloc[run.steps_of("promote")], run.tables["segments"]
    again = 0
    for step, job, time in steps[["job", "time"]].itertuples():
        own = segments[(segments["job"] == job) & (segments["submit_step"] < step)]
        assert time - own["eligible"].max() >= 50
        again += len(own) > 1
    assert again and run.audit.violations == ()


@pytest.mark.parametrize(
    "options",
    [
        {"backfill_order": "shortest", "predictor": "last-two"},
        {"policy": "adaptive", "branch": "200:order=fair-share;400:order=fifo;500:order=lifo"},
        {"policy": "conservative", "max_time": "40", "checkpoint": "1"},
        {"policy": "greedy", "order": "wfp"},
        {"maintenance": "150+40,400+30/20", "mtbf": "1000", "repair": "10"},
        {"machine": "4x6", "fso": 2, "fso_delay": 5, "branch": "200:placement=best-fit"},
    ],
    ids=str,
)
def test_the_index_of_a_long_queue_follows_promotions(monkeypatch, options):
    register_greedy()
    jobs = random_jobs(Random(str(options)), 24, 120)
    options = {"machine": 24, "order": "saf", "promote_after": "90s"} | options
    scanned = unaudited(jobs, **options)
    for module in (state, backfill, backlog, ranking):
        monkeypatch.setattr(module, "LONG_QUEUE", 8)
    indexed = run_jobs(jobs, **options)
    assert len(scanned.steps_of("promote")) > 10 and indexed.audit.violations == ()
    pd.testing.assert_frame_equal(indexed.events, scanned.events)


@pytest.mark.parametrize("policy", ["slurm", "easy"])
def test_on_a_site_a_promoted_job_goes_before_higher_priorities(tmp_path, policy):
    rows = [sacct_row(1, 0, 100, cpus=8), sacct_row(2, 1, 100, cpus=5)]
    rows += [sacct_row(3 + n, 10 + 90 * n, 100, cpus=8) for n in range(4)]
    site = {"nodes": [{"names": "n1", "cpus": 8, "memory": 8000}], "priority": {"job_size": 1000}}
    files = {
        "source": write_sacct(tmp_path / "log.txt", rows),
        "site": write_site(tmp_path / "site.toml", site),
    }
    plain = BatchScenario.parse(files | {"policy": policy})
    assert execute(plain).jobs["start"].argsort().tolist() == [0, 2, 3, 4, 5, 1]
    run = execute(plain.replace(promote_after="180s"))
    assert run.audit.violations == ()
    assert run.jobs["start"].argsort().tolist()[:3] == [0, 2, 1]
    (job, why), *_ = moment_of(history_of(run), run.step_at(195), 195).queue(3)
    assert job == 1 and "It was promoted at" in why


@pytest.mark.parametrize("seed", range(4))
def test_a_random_site_passes_its_audit(seed, tmp_path):
    register_greedy()
    assert execute(random_scenario(seed, tmp_path).replace(promote_after="45s")).audit.passed


def test_it_takes_a_duration_and_has_no_effect_in_order_of_arrival():
    scenario = BatchScenario(source="tour", promote_after="2d 7h")
    assert LAB.unused(scenario) == ["promote_after"]
    assert scenario.replace(order="saf").promotion_wait == 55 * 3600
    for text in ("soon", "0", "-1h"):
        with pytest.raises(InputError, match="Promote after cannot be"):
            scenario.replace(promote_after=text)
