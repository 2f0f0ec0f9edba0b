"""Real logs against start times and figures from other simulators."""

import pandas as pd
import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.labs import execute
from support import shared


def replay(file, **options):
    run = execute(BatchScenario.parse({"source": str(shared(file)), **options}))
    assert run.audit.violations == ()
    return run


def starts_by_id(table, column):
    return dict(zip(table["job_id"].astype(str), table[column], strict=True))


@pytest.mark.parametrize("log", ["kth5k", "sdsc5k"])
@pytest.mark.parametrize("policy", ["fcfs", "easy", "conservative"])
def test_each_job_starts_when_the_oracle_says(log, policy):
    run = replay(f"oracles/{log}.swf.gz", policy=policy)
    expected = pd.read_csv(shared(f"oracles/{log}-starts.csv.gz"))
    assert starts_by_id(run.jobs, "start") == starts_by_id(expected, policy)


def test_all_of_ctc_with_its_coinciding_events():
    run = replay("traces/CTC-SP2-1996-3.1-cln.swf.gz")
    expected = pd.read_csv(shared("oracles/ctc-easy.csv.gz"))
    assert starts_by_id(run.jobs, "start") == starts_by_id(expected, "start")


@pytest.mark.parametrize(
    ("log", "jobs", "wait", "slowdown"),
    [
        ("KTH-SP2-1996-2.1-cln", 28_475, 6_890.30, 92.971),
        ("SDSC-SP2-1998-4.2-cln", 54_044, 20_572.50, 88.532),
        ("CTC-SP2-1996-3.1-cln", 77_222, 13_943.13, 49.246),
        ("SDSC-BLUE-2000-4.2-cln", 232_562, 7_792.50, 37.641),
    ],
)
def test_whole_logs_under_easy(log, jobs, wait, slowdown):
    metrics = replay(f"traces/{log}.swf.gz", overrun="kill").metrics
    assert metrics["jobs"] == jobs
    assert metrics["mean_wait"] == pytest.approx(wait, abs=0.005)
    assert metrics["mean_bounded_slowdown"] == pytest.approx(slowdown, abs=0.0005)


def gaia(**options):
    return replay("traces/UniLu-Gaia-2014-2.swf.gz", first=1000, policy="fcfs", **options).metrics


def test_gaia_on_a_flat_machine():
    metrics = gaia(machine=1024)
    assert metrics["mean_wait"] == pytest.approx(45_264.894, abs=0.0005)
    assert metrics["utilization"] == pytest.approx(0.523, abs=0.0005)
    assert metrics["weighted_response"] == pytest.approx(295_841, abs=0.5)
    assert metrics["weighted_slowdown"] == pytest.approx(0.158, abs=0.0005)


def test_full_optics_make_gaia_s_torus_as_good_as_flat():
    wired, optical = (gaia(machine="2x2x2x8x16", fso=terminals) for terminals in (0, 10))
    assert optical["mean_wait"] == pytest.approx(45_264.894, rel=0.005)
    assert wired["mean_wait"] > 2 * optical["mean_wait"]
