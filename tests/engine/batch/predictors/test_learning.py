"""What holds for every learner, in whole runs."""

import numpy as np
import pandas as pd
import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.labs import execute

LEARNERS = ["last-two", "cluster", "habit"]


def workload(count=160):
    rng = np.random.default_rng(5)
    user = rng.integers(0, 4, count)
    requested = rng.choice([600, 3600], count)
    share = np.array([0.05, 0.2, 0.5, 0.9])[user] * rng.uniform(0.5, 1, count)
    return pd.DataFrame(
        {
            "job_id": np.arange(count),
            "submit": np.cumsum(rng.integers(1, 330, count)),
            "runtime": (requested * share).round(),
            "size": rng.integers(1, 9, count),
            "requested": requested,
            "user": [f"user{n}" for n in user],
        }
    )


@pytest.fixture
def simulate(tmp_path):
    def simulate(jobs, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        jobs.to_csv(path, index=False)
        run = execute(BatchScenario(source=str(path), **{"machine": "16"} | options))
        assert run.audit.passed, run.audit.violations
        return run

    return simulate


def predictions_around_a_change(simulate, predictor, runtime_of, jobs):
    """Change one long job's runtime. Whether each prediction held, before it ends and after."""
    before = simulate(jobs, predictor=predictor).jobs
    changed = before["runtime"][55:75].idxmax()
    jobs.loc[changed, "runtime"] = runtime_of(jobs.loc[changed])
    after = simulate(jobs, predictor=predictor).jobs
    unfinished = before["submit"] < min(before["end"][changed], after["end"][changed])
    assert unfinished[changed + 1], "the test needs a job that arrives in the meantime"
    held = before["predicted"] == after["predicted"]
    return held[unfinished], held[~unfinished]


@pytest.mark.parametrize("predictor", LEARNERS)
@pytest.mark.parametrize("runtime_of", [lambda job: job.requested, lambda job: job.runtime // 3])
def test_a_runtime_changes_no_prediction_until_its_job_ends(simulate, predictor, runtime_of):
    earlier, later = predictions_around_a_change(simulate, predictor, runtime_of, workload())
    assert earlier.all()
    assert not later.all()


@pytest.mark.parametrize("predictor", LEARNERS)
def test_a_filled_in_request_does_not_leak_the_runtime(simulate, predictor):
    jobs = workload().assign(requested=np.nan)
    earlier, _ = predictions_around_a_change(simulate, predictor, lambda job: 9000, jobs)
    assert earlier.all()


def test_the_oracle_fails_that_test(simulate):
    earlier, _ = predictions_around_a_change(
        simulate, "oracle", lambda job: job.requested, workload()
    )
    assert not earlier.all()


@pytest.mark.parametrize("predictor", LEARNERS)
def test_learners_beat_the_requests_of_steady_users_and_stay_within_them(simulate, predictor):
    run = simulate(workload(300), predictor=predictor)
    assert (run.jobs["predicted"] <= run.jobs["requested"]).all()
    assert run.jobs["predicted"][0] == run.jobs["requested"][0]
    asked = simulate(workload(300)).metrics["prediction_accuracy"]
    assert run.metrics["prediction_accuracy"] > asked + 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("predictor", LEARNERS)
@pytest.mark.parametrize("runtime", [0, 0.25, 500])
def test_identical_jobs_of_no_user_are_learned_from(simulate, predictor, runtime):
    jobs = workload(60).assign(runtime=runtime, size=1, requested=600).drop(columns="user")
    run = simulate(jobs, predictor=predictor, categories=64)
    assert run.jobs["predicted"].iloc[-1] == pytest.approx(runtime, rel=0.01, abs=10)


@pytest.mark.parametrize("predictor", LEARNERS)
def test_a_learner_that_takes_over_in_mid_run_knows_the_past(simulate, predictor):
    jobs = simulate(workload(), branch=f"12000:predictor={predictor}").jobs
    next_five = jobs[jobs["submit"] > 12000][:5]
    assert (next_five["predicted"] < next_five["requested"]).any()


def test_the_seed_fixes_the_clusters_predictions(simulate):
    first, again, other = (
        simulate(workload(), predictor="cluster", seed=seed).jobs["predicted"] for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_each_classified_job_is_predicted_its_bound_or_its_request(simulate):
    run = simulate(workload(), predictor="cluster")
    classified = run.tables["classified"]
    jobs = run.jobs.iloc[classified["job"]]
    assert len(jobs) > 60
    expected = np.minimum(classified["bound"].to_numpy(), jobs["requested"].to_numpy())
    assert (jobs["predicted"] == expected).all()
