"""Whatever the product recommends meets its goal when it is typed back in as it was printed."""

import re

import numpy as np
import pytest

import schedscope as ss
from schedscope.dashboard.panels import sums
from schedscope.dashboard.sweeps.suggestions import OPENINGS
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.buffer.noise import fractional_noise
from schedscope.engine.buffer.sizing import Sizing
from schedscope.engine.buffer.sums import transfer_days
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.quantities import read
from schedscope.engine.labs import all_labs, get_lab
from schedscope.engine.studies.sweep.goals import parse_goal
from schedscope.engine.traces.load import load_whole
from support.buffers import buffer_run, noise, series_file
from support.sweeps import busy_log, write_log

BUFFER = get_lab("buffer")
# For each lab: a scenario, the candidates, a goal that the first of them misses, and the repeats.
SEARCHES = {
    "batch": ({"source": "teaching"}, "machine=+0%..+300%:50%", "p95_wait<=10 min", 2),
    "workflow": ({"source": "layered", "tasks": 20}, "processors=1..8", "speedup>=1.5", 2),
    "buffer": (
        {"source": "ska-low", "steps": 64, "history": 0, "period": 24, "horizon": 2},
        "capacity=500 TB, 30 PB, 2 PB",
        "lost<=10 TB",
        1,
    ),
    "convex": (
        {"source": "random", "job_count": 6, "widest": 4, "algorithm": "greedy"},
        "node_count=8..48:8",
        "makespan<=20 s",
        2,
    ),
    "feedback": (
        {"source": "varied-tasks", "tasks": 40},
        "processors=1..9:2",
        "makespan<=1 min",
        2,
    ),
}


def answer_of(search):
    """The option and its value, from the sentence."""
    found = re.match(r"(\w+)=(.+?) is the (smallest|largest)", search.findings()[0])
    return {found[1]: found[2]}


def test_every_lab_has_a_search_here():
    assert set(SEARCHES) == {lab.name for lab in all_labs()} == set(OPENINGS)


@pytest.mark.parametrize("lab", SEARCHES)
def test_the_answer_to_a_goal_meets_it(lab):
    options, vary, text, windows = SEARCHES[lab]
    search = ss.search(vary=vary, goal=text, windows=windows, lab=lab, workers=1, **options)
    goal = parse_goal(text, get_lab(lab).scenario_type.parse(options))
    before = ss.simulate(lab=lab, **options).metrics
    after = ss.simulate(lab=lab, **options | answer_of(search)).metrics
    assert goal.is_met(after[goal.metric])
    assert not search.tried["met"].iloc[0]
    assert all(after.get(name, 0) <= before.get(name, 0) for name in ("rejected", "killed"))


def test_a_machine_is_no_answer_if_every_candidate_rejects_jobs(tmp_path):
    log = write_log(tmp_path / "log.csv", [(0, 100, 1), (200, 100, 16)])
    search = ss.search(log, "machine=4..12:4", "max_wait<=1h", workers=1)
    assert search.value is None
    assert "rejects 1 job, where the scenario as it stands rejects none" in search.findings()[1]


def test_a_setting_that_kills_more_jobs_is_no_answer(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("job_id,submit,runtime,size,requested\n1,0,900,1,60\n2,0,60,1,60\n")
    search = ss.search(log, "overrun=extend,kill", "max_wait<=1min", machine=1, workers=1)
    assert search.value is None
    assert search.tried["worst_max_wait"].tolist() == [900, 60]
    assert "kills 1 job" in search.tried["note"][1]


def test_a_backlog_that_no_window_shows_still_counts(tmp_path):
    # One job a window. Alone none waits, but together they need all four nodes.
    log = write_log(tmp_path / "log.csv", [(10 * n, 1000, 1) for n in range(4)])
    search = ss.search(log, "machine=1..6", "max_wait<=0", windows=4, warm_up="0", workers=1)
    assert answer_of(search) == {"machine": "4"}
    assert search.tried["worst_max_wait"].tolist() == [2970, 980, 970, 0, 0, 0]


@pytest.mark.parametrize(
    ("vary", "options", "smallest"),
    [
        ("machine=+0%,-10%,-20%,-25%", {}, "-25%"),
        ("machine=+25%,+0%,-25%", {"machine": "1,600"}, "1200"),
        ("machine=8x8,4x8,6x6", {}, "4x8"),
        ("repair=2d,90 min,12h", {"machine": 64, "mtbf": "9000d"}, "90 min"),
    ],
)
def test_the_smallest_is_the_smallest_however_values_are_written(tmp_path, vary, options, smallest):
    log = write_log(tmp_path / "log.csv", [(0, 100, 2)] * 10)
    search = ss.search(log, vary, "max_wait<=1d", workers=1, **options)
    assert [*answer_of(search).values()] == [smallest]


def test_values_with_no_order_are_not_called_small(tmp_path):
    search = ss.search(busy_log(tmp_path).source, "policy=easy,fcfs", "max_wait<=9d", workers=1)
    assert search.findings()[0].startswith("policy=easy is the first listed value")


def advised(run):
    sentence = next(line for line in BUFFER.findings(run) if "the buffer needs" in line)
    text = re.search(r"needs (.+?)\. ", sentence)[1]
    assert text == BUFFER.spell(run, "safe_capacity")
    return text


@pytest.mark.parametrize(
    ("header", "factor", "unit"),
    [(None, 1, "PB"), ("bytes", 1e12, "TB"), ("rate (Gb/s)", 1, "TB"), ("value", 1, "units")],
)
def test_the_advised_capacity_keeps_to_the_risk(tmp_path, header, factor, unit):
    source = series_file(tmp_path, factor * noise(96), header) if header else "ska-low"
    capacity = advised(buffer_run(source, risk="2.5%", horizon=2))
    assert re.fullmatch(rf"[\d.,]{{1,5}} {unit}", capacity)
    again = buffer_run(source, risk="2.5%", horizon=2, capacity=capacity)
    assert 0 < again.metrics["overflow_risk"] < 0.025
    assert BUFFER.spell(again, "capacity") == capacity


def test_the_advised_capacity_holds_for_inflows_that_it_never_sampled():
    run = buffer_run(horizon=2)
    mean, level = 0.389 * 3.6, np.zeros(50_000)  # PB an hour
    peak = level.copy()
    for step in fractional_noise(0.8, 24, len(level), np.random.default_rng(99)).T:
        level = (level + mean * (1 + 0.2 * step).clip(0) - 1.02 * mean).clip(0)
        peak = np.maximum(peak, level)
    assert 0.002 < np.mean(peak > read(advised(run), "PB")) < 0.01


def test_the_allowance_for_sampling_error_is_short_one_time_in_forty():
    rng = np.random.default_rng(0)  # of uniform peaks, 1% pass 0.99
    ends = [Sizing(1, np.sort(rng.random(2000))).interval(0.01) for _ in range(1000)]
    assert 5 <= sum(high < 0.99 for _, high in ends) <= 35
    assert 5 <= sum(low > 0.99 for low, _ in ends) <= 35


@pytest.mark.parametrize("data", ["1.002 PB", "100 PB", "7,301 TB", "3 EB"])
def test_the_link_that_takes_one_day_is_fast_enough(data):
    link = re.search(r"one day takes (.+)\.$", sums.answer("transfer", data, "100")[1])[1]
    assert 0.98 < transfer_days(read(data, "PB"), read(link, "Gb/s")) <= 1


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"source": "equal-tasks", "tasks": 20, "keep_alive": 1e-6}, r"one every (.+?),"),
        ({"source": "ska-low", "steps": 64, "period": 24, "capacity": 46e15}, r"Write (.+)\.$"),
    ],
)
def test_the_cure_that_an_error_gives_works(monkeypatch, options, advice):
    monkeypatch.setattr("schedscope.engine.feedback.limits.MOST_KEEP_ALIVES", 1000)
    with pytest.raises(InputError) as refused:
        ss.simulate(**options)
    cure = {refused.value.option: re.search(advice, str(refused.value))[1]}
    assert ss.simulate(**options | cure).metrics["makespan"] > 0


def test_the_advised_start_leaves_out_the_early_jobs_and_no_others(tmp_path):
    jobs = [(0, 100, 1), *((800_000 + 600 * n, 100, 1) for n in range(400))]
    log = write_log(tmp_path / "log.csv", jobs)
    notices = " ".join(load_whole(BatchScenario(source=log)).intake.notices)
    since = re.search(r"set Since to (\S+)", notices)[1]
    assert ss.simulate(log, since=since).metrics["jobs"] == 400
