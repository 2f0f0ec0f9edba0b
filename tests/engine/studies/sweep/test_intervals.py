import math

import numpy as np
import pytest
from scipy import stats

from schedscope.engine.core.errors import InputError
from schedscope.engine.studies.sweep.findings import cautions, findings
from schedscope.engine.studies.sweep.outcomes import Outcome
from schedscope.engine.studies.sweep.summary import (
    choose_baseline,
    estimate,
    summarise,
    summary_table,
)
from support.sweeps import busy_log, finished, planned


@pytest.fixture
def with_waits(tmp_path):
    def build(*rows, vary=("policy=fcfs,easy",)):
        sweep = planned(busy_log(tmp_path), *vary, windows=len(rows[0]))
        sweep.outcomes = [
            Outcome(error="failed") if wait is None else Outcome({"mean_wait": wait})
            for row in rows
            for wait in row
        ]
        return sweep

    return build


def test_the_interval_is_that_of_a_paired_t_test(with_waits):
    before, after = [100, 900, 350, 4000, 60], [90, 870, 345, 3975, 42]
    sweep = with_waits(before, after)
    base, line = summarise(sweep, "mean_wait")
    expected = stats.ttest_rel(after, before).confidence_interval(0.95)
    assert (line.difference.low, line.difference.high) == pytest.approx(expected)
    assert line.change == pytest.approx(sum(after) / sum(before) - 1)
    # Unpaired, the two intervals overlap almost wholly.
    assert line.value.high > base.value.mean and line.verdict == "better"
    assert "beyond the noise" in findings(sweep, "mean_wait")[1]


def test_a_means_interval_ends_at_zero_and_a_differences_does_not(with_waits):
    # 10 and 30 have a standard error of 10, and t is 12.706 with one degree of freedom.
    sweep = with_waits([10, 30], [100, 102])
    table = summary_table(sweep, "mean_wait")
    assert table["low"].tolist() == pytest.approx([0, 101 - 12.706], abs=0.01)
    assert table["high"].tolist() == pytest.approx([20 + 127.06, 101 + 12.706], abs=0.01)
    assert table["difference_low"][1] == pytest.approx(81 - 9 * 12.706, abs=0.01)
    assert math.isnan(summarise(with_waits([10], [5]), "mean_wait")[0].value.low)


def test_the_interval_covers_the_true_mean_95_times_in_100():
    samples = np.random.default_rng(1).normal(7, 3, (2000, 4))
    covered = np.mean([each.low <= 7 <= each.high for each in map(estimate, samples)])
    assert 0.935 < covered < 0.965


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([10, 20, 30], [14, 15, 28], "within the noise"),
        ([10, 20], [15, 15], "within the noise"),
        ([10, 20, 30], [15, 26, 35], "worse"),
        ([10, 20, 30], [10, 20, 30], "no difference"),
        ([10], [5], "not repeated"),
        ([10, None], [None, 5], ""),
    ],
)
def test_verdicts(with_waits, before, after, verdict):
    assert summarise(with_waits(before, after), "mean_wait")[1].verdict == verdict


def test_a_window_that_one_side_failed_is_left_out_of_the_pair(with_waits):
    line = summarise(with_waits([10, 5000, 30], [8, None, 26]), "mean_wait")[1]
    assert (line.difference.count, line.difference.mean, line.change) == (2, -3, -0.15)


def test_policies_are_compared_at_the_same_load(with_waits):
    sweep = with_waits([10], [8], [50], [20], vary=("load=1,2", "policy=fcfs,easy"))
    assert [line.difference.mean for line in summarise(sweep, "mean_wait")] == [0, -2, 0, -30]
    by_load = summarise(sweep, "mean_wait", choose_baseline(sweep.plan, "load=2.0"))
    assert [line.difference.mean for line in by_load] == [-40, -12, 0, 0]
    assert math.isnan(by_load[0].difference.low)
    for text in ("load=3", "order=fifo", "easy"):
        with pytest.raises(InputError):
            choose_baseline(sweep.plan, text)


def test_misleading_sweeps_come_with_a_caution(tmp_path):
    base = busy_log(tmp_path)
    assert not cautions(finished(planned(base, "machine=12,16")))
    assert "reject jobs" in cautions(finished(planned(base, "machine=8,16")))[0]
    assert "fso does not apply" in cautions(finished(planned(base, "fso=0,2")))[0]
