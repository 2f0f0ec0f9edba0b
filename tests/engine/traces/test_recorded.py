import numpy as np
import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.labs import execute
from schedscope.engine.traces.options import TraceOptions
from schedscope.engine.traces.profile import arrivals, mean_between, offered_load
from schedscope.engine.traces.recorded import compare_recorded, compare_run
from support.logs import read

LOG = "id,submit,wait,runtime,size\n1,0,0,10,4\n2,0,10,10,2\n3,10,20,10,4\n4,20,,10,1\n"


def compare(trace, starts, processors=4, **options):
    ran = trace.jobs.assign(start=starts, end=np.add(starts, 10))
    return compare_recorded(trace, ran, processors, TraceOptions(source="log", **options))


def test_figures_worked_by_hand(tmp_path):
    comparison = compare(read(tmp_path, LOG), [10, 0, 20, 30])
    assert comparison.figures["mean_wait"] == pytest.approx({"recorded": 10, "simulated": 20 / 3})
    assert comparison.figures["utilization"] == pytest.approx(
        {"recorded": 100 / 160, "simulated": 100 / 120}
    )
    assert comparison.errors == pytest.approx(
        {
            "wait_error": 10,
            "wait_distribution_error": 10 / 3,
            "wait_rank_correlation": 0,
            "utilization_error": (5 + 5 + 10 + 10) / 40,
        }
    )
    assert "1 job (25%)" in comparison.caveats[-1]


def test_a_faithful_replay_has_no_error(tmp_path):
    comparison = compare(read(tmp_path, LOG), [0, 10, 30, 20])
    assert comparison.errors["wait_error"] == comparison.errors["utilization_error"] == 0


def test_what_is_not_like_for_like_is_said(tmp_path):
    trace = read(tmp_path, LOG, load=2)
    comparison = compare(trace, [0, 10, 30, 20], 8, load=2)
    assert "has 8 processors" in comparison.caveats[0] and "2 times" in comparison.caveats[1]
    assert comparison.figures["utilization"]["recorded"] == pytest.approx(100 / 160)


def test_nothing_to_compare_without_recorded_starts(tmp_path):
    assert compare(read(tmp_path, LOG.replace("wait", "x")), [0, 10, 30, 20]) is None


def test_load_and_period_means_worked_by_hand(tmp_path):
    trace = read(tmp_path, LOG)
    assert offered_load(trace) == 110 / 80
    assert arrivals(trace).query("jobs > 0")["load"].tolist() == [15, 10, 2.5]
    assert mean_between([1, 3, 6], [4, 2, 0], np.array([0, 4, 8])).tolist() == [2.5, 1]


def test_the_machines_use_has_lost_work_in_it_and_so_is_not_called_utilisation():
    run = execute(BatchScenario(source="busy-site", site="busy-site"))
    comparison, attempts = compare_run(run), run.tables["segments"]
    held = attempts["size"] * (attempts["end"] - attempts["start"])
    whole = run.resources.count * run.metrics["makespan"]
    lost = held[attempts["outcome"].isin(("preempted", "requeued"))].sum()
    in_use = comparison.figures["utilization"]["simulated"]
    assert in_use == pytest.approx(held.sum() / whole)
    assert run.metrics["utilization"] == pytest.approx(in_use - lost / whole, abs=1e-4)
    assert lost and "Utilisation" not in [label for label, *_ in comparison.sides()]
