"""Plans on the engine."""

import math
import re

import pytest
from scipy import stats

import schedscope as ss
from schedscope.engine.core.errors import Cancelled
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.plans.briefing import brief_of
from schedscope.engine.studies.plans.decision import Answer
from schedscope.engine.studies.plans.export import options_table, runs_table
from schedscope.engine.studies.plans.horizon import Crossing, spread
from schedscope.engine.studies.plans.table import after
from schedscope.engine.studies.sweep.runner import Runner
from schedscope.engine.studies.sweep.summary import gap
from support.plans import decided, finished, steady_log, study_of, words
from support.recordings import recording

MORE = {"name": "More", "machine": 8}


@pytest.mark.slow
def test_cpu_and_gpu_nodes_are_each_credited_to_their_own_partition():
    folder = recording("shared-nodes-1")
    plan = ss.plan(
        {
            "workloads": 6,
            "baseline": {"source": f"{folder}/sacct.txt", "site": str(folder)},
            "node": [{"name": name, "partition": name} for name in ("cpu", "gpu")],
            "option": [{"name": "CPU", "buy": {"cpu": 2}}, {"name": "GPU", "buy": {"gpu": 1}}],
        },
        workers=1,
    )
    groups = plan.groups.query("by == 'partition'").set_index(["option", "group"])
    for option, own, other in (("CPU", "cpu", "gpu"), ("GPU", "gpu", "cpu")):
        assert groups["verdict"][option, own] == "lower"
        assert groups["mean"][option, own] < 0.7 * groups["mean"]["Today", own]
        assert groups["verdict"][option, other] == groups["verdict"][option, "bigmem"] == "tie"


def test_an_option_identical_to_the_baseline_is_a_tie(tmp_path):
    study = finished(study_of(tmp_path, {"name": "Same", "machine": "5"}, workloads=3))
    assert decided(study).answer is Answer.TIE
    assert options_table(study)[["difference", "verdict"]].to_numpy().tolist()[1] == [0, "tie"]
    assert "“Today” and “Same” cannot be told apart" in words(study)


@pytest.mark.slow
def test_options_that_differ_only_in_their_luck_are_seldom_separated(tmp_path):
    """The same rate of failures from another seed. Each five workloads stand for one plan."""
    unlucky = {"mtbf": "2d", "repair": "3h", "source": steady_log(tmp_path, 60), "machine": 5}
    plan = {"workloads": 100, "baseline": unlucky, "option": [{"name": "Other", "seed": 1}]}
    runs = ss.plan(plan, workers=1).runs
    ours, theirs = runs["mean_wait"].to_numpy().reshape(2, 20, 5)
    assert (ours != theirs).mean() > 0.8
    separated = sum(bool(gap(*pair).sign) for pair in zip(ours, theirs, strict=True))
    assert separated <= stats.binom.ppf(0.99, 20, 0.05)


def test_each_figure_is_that_of_a_run_on_the_same_workload(tmp_path):
    study = finished(study_of(tmp_path, MORE, workloads=3))
    for option, workload, wait in runs_table(study)[["option", "workload", "mean_wait"]].to_numpy():
        run = ss.simulate(study.base.source, machine=5 + 3 * (option == "More"), resample=workload)
        assert wait == run.metrics["mean_wait"]


def test_a_cancelled_plan_has_provisional_ranges_and_resumes(tmp_path):
    study = study_of(tmp_path, MORE, workloads=5)
    progress = Progress(lambda *_: setattr(progress, "cancelled", len(study.outcomes) >= 7))
    assert brief_of(study) is None
    with pytest.raises(Cancelled):
        finished(study, progress)
    assert brief_of(study).provisional == "3 of 5 trials are done, so this may still change."
    again = study_of(tmp_path, MORE, workloads=5)
    with Runner(1) as runner:
        again.run(runner)
    assert (runner.reused, brief_of(again).provisional) == (7, "")
    (recalled := study_of(tmp_path, MORE, workloads=5)).recall()
    assert repr(brief_of(recalled)) == repr(brief_of(again))


def test_an_option_that_cannot_run_spoils_no_other(tmp_path):
    bad = {"name": "Bad", "maintenance": "1h+1h/99"}
    study = finished(study_of(tmp_path, MORE, bad, workloads=3, measure="utilization"))
    assert decided(study).ranked == [0, 1]
    assert "“Bad” could not be run. The maintenance takes 99" in str(brief_of(study).assumptions)


def written(path, header, rows):
    path.write_text("\n".join([header, *rows]))
    return str(path)


def test_a_brief_says_whose_jobs_a_cap_cuts_and_what_it_assumes(tmp_path):
    """Only physics has jobs of over an hour, and they are a quarter of all."""
    kinds = ["5400,u0,physics", "600,u1,bio", "600,u2,bio", "600,u3,bio"]
    rows = [f"{n},{600 * n},1,{kinds[n % 4]}" for n in range(96)]
    log = written(tmp_path / "long.csv", "job_id,submit,size,runtime,user,account", rows)
    cap = {"name": "Cap", "max_time": "1h"}
    options = [cap, cap | {"name": "Kill", "over_max_time": "kill"}]
    said = words(finished(study_of(tmp_path, *options, baseline={"source": log}, workloads=3)))
    whose = "Of those, 100% belong to account physics."
    cut = re.search(rf"“Cap”, ([\d.]+)% of jobs run too long and are cut .{{12}} {whose}", said)
    assert float(cut[1]) == pytest.approx(25, abs=1.5)
    assert f"“Kill”, jobs that run too long are stopped. {whose}" in said
    assert "can save its state and carry on, which takes 10 min" in said


@pytest.mark.parametrize(("wait", "warm"), [(0, False), (900, True)])
def test_trials_start_empty_only_if_the_real_machine_did(tmp_path, wait, warm):
    rows = [f"{n},{600 * n},{600 * n + wait},3000,2,u{n % 4}" for n in range(60)]
    log = written(tmp_path / "log.csv", "job_id,submit,start,runtime,size,user", rows)

    def is_warm(**options):
        return "counted_from" in ss.simulate(log, resample=1, **options)._run.facts

    assert is_warm() == warm
    assert is_warm(since="2h")
    assert is_warm(warm_up="1h")


def test_a_goal_is_missed_about_when_the_work_outgrows_the_machine(tmp_path):
    """Four nodes' worth of work doubles each year. It fills 8 nodes in one, and 16 in two."""
    plan = {"workloads": 3, "growth": "+100%", "goal": "p95_wait<=2h", "costs": {"lifetime": 3}}
    options = [{"name": "Double", "machine": 16}, {"name": "Huge", "machine": 99}]
    study = finished(study_of(tmp_path, *options, baseline={"machine": 8}, **plan))
    today, double, huge = study.horizons()
    assert 0.75 <= min(today) <= max(today) <= 1.25
    assert 1.75 <= min(double) <= max(double) <= 2.25
    assert huge == [math.inf] * 3
    for years, met in ((today[0] - 0.25, True), (today[0], False)):
        demand = f"{100 * (2**years - 1):+.4f}%"
        run = ss.simulate(study.base.source, machine=8, resample=1, demand=demand)
        assert (run.metrics["p95_wait"] <= 7200) == met
    assert "With “Huge”, the goal is still met after 3 years." in words(study)


@pytest.mark.parametrize("last", [4, 10, 20])
def test_a_crossing_is_found_wherever_it_lies(last):
    for first_miss in range(last + 2):
        crossing = Crossing(last)
        while (quarter := crossing.next) is not None:
            crossing.met[quarter] = quarter < first_miss
        assert crossing.years == (first_miss / 4 if first_miss <= last else math.inf)
        assert len(crossing.met) <= 3 + math.ceil(last / 4)


def test_a_lifetime_is_not_rounded_to_whole_years():
    assert [after(math.inf, years) for years in (1, 2.5)] == ["after 1 year", "after 2.5 years"]


def test_a_range_of_years_leaves_out_a_tenth_at_each_end():
    assert spread([0, 1, 1, 2, 2, 3, 3, 4, 5, math.inf]) == (1, 2, 5)
    assert spread([math.inf, 1, math.inf]) == (1, math.inf, math.inf)
