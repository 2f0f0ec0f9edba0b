"""At 1 TB/s, 1,000 s bring 1 PB."""

import copy
import json
import re

import numpy as np
import pytest

import schedscope as ss
from schedscope.engine.buffer.futures import peaks_of
from schedscope.engine.buffer.scenario import BufferScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.run import Run
from schedscope.engine.labs import get_lab
from support.buffers import plan_file, plan_run

LAB = get_lab("buffer")
THREE = ["a,0,1000,1 TB/s,3000", "b,1000,1000,2 TB/s,1000", "c,3500,1000,1 TB/s,500"]
UNCERTAIN = {"rate_error": 0.2, "runtime_error": 0.3, "surprises": 2}


def random_plan(folder, seed, count=12):
    """Round figures, so that many things happen at the same moment."""
    draws = np.random.default_rng(seed).integers((0, 1, 1, 0), (20, 5, 4, 12), (count, 4))
    rows = [f"o{n},{s}000,{d}000,{r} TB/s,{w}000" for n, (s, d, r, w) in enumerate(draws)]
    return plan_file(folder, rows, name=f"{seed}.csv")


def peak_of(source, **options):
    (peak,) = peaks_of(BufferScenario.parse({"source": source, "islands": 1} | options))
    return peak


@pytest.mark.parametrize(
    ("options", "ends", "peak", "when", "held"),
    [
        # a is freed at 4000, when half of c has joined a and b.
        ({}, [4000, 5000, 5500], 3.5, 4000, [1, 2, 0.5]),
        ({"speeds": "10"}, [1300, 2100, 4550], 2, 2000, [0, 2, 0]),
        ({"speeds": "1,3"}, [1750, 2250, 4625], 2.5, 1750, [1, 1.5, 0]),
        ({"islands": 2}, [4000, 3000, 5000], 3, 2000, [1, 2, 0]),
        # b has an island to itself, and each island needs as much room as that one.
        ({"islands": 2, "layout": "distributed"}, [4000, 3000, 5000], 4, 2000, [0, 2, 0]),
        # The copies take 2000, 4000 and 2000 s, one after another.
        ({"islands": 3, "link": 0.5}, [6000, 8000, 9500], 4, 4500, [1, 2, 1]),
    ],
)
def test_cases_worked_by_hand(tmp_path, options, ends, peak, when, held):
    run = plan_run(plan_file(tmp_path, THREE), **options)
    assert run.jobs["end"].tolist() == pytest.approx(ends)
    assert run.jobs["at_peak"].tolist() == pytest.approx(held)
    assert run.metrics["peak_time"] == pytest.approx(when)
    assert [run.metrics[name] for name in ("capacity_needed", "safe_capacity")] == [peak, peak]
    assert run.metrics["lost"] == 0


def test_the_capacity_in_use_follows_whichever_island_is_fullest(tmp_path):
    run = plan_run(plan_file(tmp_path, THREE), islands=2, layout="distributed")
    demand = run.tables["demand"]  # b passes a at 1500 s
    found = np.interp([1250, 1750, 3250], demand["time"], demand["needed"])
    assert found == pytest.approx([2, 3, 2])


def test_overlapping_observations_share_a_loss_by_their_rates(tmp_path):
    # From 500 s they bring 4 TB/s, so 1.5 PB is reached at 750 s. a is freed at 1100 s.
    plan = plan_file(tmp_path, ["a,0,1000,1 TB/s,100", "b,500,800,3 TB/s,100"])
    run = plan_run(plan, capacity=1.5)
    assert run.jobs["lost"].tolist() == pytest.approx([0.25, 1.05])
    assert (run.metrics["first_overflow"], run.metrics["full_time"]) == pytest.approx((750, 350))
    assert run.resources.names == ("Telescope beam 1", "Telescope beam 2", "Processing")
    assert run.series["lost"].iloc[-1] == pytest.approx(1.3)
    assert run.series["inflow"].max() == pytest.approx(4)
    causes = [LAB.explain(run, 1, at).cause for at in (0, 600, 800, 1200, 1350, 1500)]
    assert causes == ["planned", "observing", "losing", "observing", "processing", "done"]


def test_a_blocked_telescope_runs_late_until_a_gap_lets_it_catch_up(tmp_path):
    # b fills the buffer at 1750 s, and waits for a to be freed at 4000 s.
    plan = plan_file(tmp_path, [*THREE, "d,9000,1000,1 TB/s,0"])
    run = plan_run(plan, capacity=2.5, when_full="block")
    assert run.jobs["start"].tolist() == pytest.approx([0, 1000, 4250, 9000])
    assert run.jobs["observed"].tolist() == pytest.approx([1000, 4250, 5750, 10_000])
    assert (run.metrics["lost"], run.metrics["delay"]) == (0, 0)
    with pytest.raises(InputError, match="Deadlock: while 'b' is observed"):
        plan_run(plan, capacity=1.5, when_full="block")


def test_a_known_peak_is_not_inflated_and_is_just_enough(tmp_path):
    # Each is freed 4 h into the next: 6 h + 4 h at 0.3 TB/s.
    plan = plan_file(tmp_path, [f"o{n},{6 * n}h,6h,0.3 TB/s,4h" for n in range(56)])
    enough, short = plan_run(plan, capacity="10.8 PB"), plan_run(plan, capacity=10.79)
    assert enough.metrics["capacity_needed"] == enough.metrics["safe_capacity"] == 10.8
    assert (enough.metrics["full_time"], enough.metrics["overflow_risk"]) == (0, 0)
    assert short.metrics["lost"] > 0
    assert short.metrics["overflow_risk"] == 1
    assert LAB.findings(enough)[0] == (
        "The plan needs a buffer of 10.8 PB. It peaks at 10:00:00, when the buffer holds o0 and o1."
    )
    assert not {"hurst", "warning", "forecast_error"} & enough.metrics.keys()


@pytest.mark.parametrize("layout", ["central", "distributed"])
@pytest.mark.parametrize("when_full", ["lose", "block"])
def test_bytes_are_conserved_in_an_overflowing_buffer(tmp_path, layout, when_full):
    options = {"islands": 2, "layout": layout, "when_full": when_full, "link": 4, "speeds": "0.7"}
    for seed in range(2):
        plan = random_plan(tmp_path, seed)
        capacity = 0.8 * peak_of(plan, **options)
        run = plan_run(plan, **options, capacity=capacity)
        rows = np.loadtxt(plan, str, delimiter=",", skiprows=1)
        produced = sum(float(row[2]) * float(row[3].split()[0]) / 1000 for row in rows)
        drops = np.diff(run.tables["levels"]["fill"] * capacity).clip(max=0)
        assert run.metrics["lost"] - drops.sum() == pytest.approx(produced)
        assert run.metrics["full_time"] > 0
        assert (run.metrics["lost"] > 0) == (when_full == "lose")

        times = run.events["time"].to_numpy()
        assert (run.intervals["born"] < run.intervals["died"]).all()
        assert (times[run.intervals["born"]] == run.intervals["start"]).all()
        assert not any("{" in run.describe(step) for step in range(len(times)))
        assert json.loads(json.dumps(run.facts, allow_nan=False)) == run.facts
        assert LAB.findings(Run.from_plain(run.to_plain(), BufferScenario)) == LAB.findings(run)


def test_on_one_island_faster_processors_never_need_a_larger_buffer(tmp_path):
    for seed in range(10):
        plan = random_plan(tmp_path, seed)
        peaks = [peak_of(plan, speeds=speeds) for speeds in ("0.5", "1", "1,0.3", "2x1", "10")]
        assert peaks == sorted(peaks, reverse=True)
        assert peaks[-1] < peaks[0]
    scenario = BufferScenario.parse({"source": plan, "islands": 1} | UNCERTAIN)
    slow, fast = (peaks_of(scenario.replace(speeds=speed)) for speed in (3, 3.1))
    assert (fast <= slow).all()  # which needs the same draws for both


@pytest.mark.parametrize("layout", ["central", "distributed"])
def test_sampled_peaks_are_those_of_the_full_simulation(tmp_path, layout):
    options = {"islands": 3, "layout": layout, "link": 5, "speeds": "1"}
    for seed in range(4):
        plan = random_plan(tmp_path, seed, 20)
        highest = plan_run(plan, **options).tables["levels"].filter(like="tank").max()
        assert peak_of(plan, **options) == pytest.approx(highest.max() * len(highest), rel=1e-9)
    peaks = peaks_of(BufferScenario.parse({"source": plan} | options | UNCERTAIN))
    for future in (0, int(peaks.argmax()), 1999):
        run = plan_run(plan, **options, **UNCERTAIN, future=future + 1)
        highest = run.tables["levels"].filter(like="tank").max()
        assert peaks[future] == pytest.approx(highest.max() * len(highest), rel=1e-9)


def test_errors_and_surprises_give_the_risks_that_theory_does(tmp_path):
    plan = plan_file(tmp_path, ["a,0,1000,1 TB/s,1e6"])
    noisy = plan_run(plan, rate_error="20%", risk="5%").metrics
    sigma = np.sqrt(np.log(1.04))
    exact = np.exp(1.645 * sigma - sigma**2 / 2)
    assert noisy["capacity_needed"] == noisy["capacity_high"] == pytest.approx(exact, rel=0.02)
    assert noisy["capacity_low"] < noisy["plan_peak"] == 1 < exact < noisy["safe_capacity"]
    # Nothing is freed in time, so 5.5 PB overflow with a third surprise of 2 PB.
    surprised = plan_run(plan, surprises=2, surprise_rate=2, surprise_duration=1000, capacity=5.5)
    assert surprised.metrics["overflow_risk"] == pytest.approx(1 - 5 * np.exp(-2), abs=0.03)
    # b is complete at 3000 s, and meets all of a if that takes over 2000 s: half of the time.
    plan = plan_file(tmp_path, [f"a,0,1000,1 TB/s,{2000 * 1.25**0.5}", "b,2000,1000,1 TB/s,1"])
    slipping = plan_run(plan, runtime_error="50%", capacity=1.9999)
    assert slipping.metrics["overflow_risk"] == pytest.approx(0.5, abs=0.03)


def test_a_pipeline_takes_as_long_as_in_the_workflow_lab(tmp_path):
    rows = ["a,0,1,1 TB/s,,topcuoglu", "b,1h,1,1 TB/s,,imaging", "c,2h,1,1 TB/s,10h,Imaging"]
    plan = plan_file(tmp_path, rows, "name,start,duration,rate,work,workflow")
    jobs = plan_run(plan, speeds="3x1").jobs
    alone = ss.simulate("imaging", lab="workflow", speeds="3x1")
    work = ss.simulate("imaging", lab="workflow", speeds="1").metrics["makespan"]
    expected = [80, alone.metrics["makespan"], alone.metrics["makespan"] * 36_000 / work]
    assert (jobs["end"] - jobs["processing"]).tolist() == pytest.approx(expected)
    dealt = plan_run(plan, speeds="3x1", algorithm="round-robin").jobs
    assert dealt["end"][0] - dealt["processing"][0] == pytest.approx(131)
    assert "mean time was used" in " ".join(plan_run(plan).input.notices)


@pytest.fixture(scope="module")
def sample():
    return plan_run("ska-plan", islands=4, speeds="1,1.5,2,3", link=20, capacity=30)


@pytest.mark.parametrize(
    ("table", "column", "change", "complaint"),
    [
        ("pours", "stored", 0.01, "what came in less what left"),
        ("pours", "lost", 0.01, "although it had room"),
        ("plan", "rate", 1e-6, "not what was stored or lost"),
        ("plan", "start", -60, "does not start as planned"),
        ("plan", "duration", 60, "does not last as long"),
        ("plan", "work", 60, "pipeline of .* the hardware needs"),
        ("levels", "tank_0", 0.01, "what came in less what left"),
        ("jobs", "end", -60, "pipeline of .* the hardware needs"),
        ("jobs", "copying", 60, "copy of .* the hardware needs"),
        ("jobs", "copying", -1e5, "takes the link while"),
        ("jobs", "observed", -60, "waits although an island is free"),
        ("tasks", "cost", 1, "that its processor needs"),
        ("tasks", "start", -50, "before its data has arrived"),
        ("intervals", "end", 1e5, "held twice"),
        ("metrics", "capacity_needed", 1, "is not the plan's peak"),
        ("metrics", "plan_peak", -20, "said to peak"),
    ],
)
def test_the_audit_catches_a_doctored_run(sample, table, column, change, complaint):
    run = copy.deepcopy(sample)
    if table == "metrics":
        run.metrics[column] += change
    else:
        frame = run.tables[table] if table in run.tables else getattr(run, table)
        frame.loc[1:3, column] += change
    assert re.search(complaint, "\n".join(LAB.audit(run)))


def test_whether_the_sample_overflows_is_a_real_question():
    run = ss.simulate("ska-plan", lab="buffer", **LAB.samples["ska-plan"].preset)
    assert run.audit.passed
    assert run.metrics["lost"] == 0
    assert 0.1 < run.metrics["overflow_risk"] < 0.9
    assert set(run.figures()) >= {"timeline", "capacity", "workflow"}
    assert not {"forecast", "rescaled-range", "policies"} & set(run.figures())


def test_a_cluster_that_cannot_keep_up_is_told_first(tmp_path):
    path = plan_file(tmp_path, [f"o{n},{n}000,1000,1 TB/s,1500" for n in range(6)])
    (said,) = LAB.warnings(run := plan_run(path))
    assert "cannot keep up: the islands would need 150%" in said and LAB.findings(run)[0] == said
    assert not LAB.warnings(plan_run(path, islands=2))
    assert "the link would need 125%" in LAB.warnings(plan_run(path, islands=4, link=0.8))[0]
    (said,) = LAB.warnings(plan_run(path, islands=3, edits="o0:work=28500"))
    assert "if the plan is repeated" in said and "the load is 200%" in said


def test_a_gap_far_longer_than_the_rest_is_told_with_its_lines(tmp_path):
    def warnings(years, **options):
        rows = [f"o{n},{years.get(n, 2029)}-06-{n:02} 00:00,6h,1 TB/s,1h" for n in range(1, 13)]
        return LAB.warnings(plan_run(plan_file(tmp_path, rows), **options))

    assert not warnings({})
    (said,) = warnings({5: 2028})
    assert "360 d 18 h between 'o5' (line 6) and 'o1' (line 2)" in said and "11 d 12 h" in said
    assert not warnings({5: 2028}, edits="o5:drop")
    early, late = warnings({5: 2028, 7: 2030})
    assert "'o5' (line 6)" in early and "'o12' (line 13) and 'o7' (line 8)" in late
