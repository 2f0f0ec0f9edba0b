"""Resampled workloads, demand and the warm-up, checked from the jobs that they give."""

import re
from functools import cache
from random import Random

import numpy as np
import pytest

import schedscope as ss
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.studies import compare
from schedscope.engine.studies.trust import trust_in
from schedscope.engine.traces.demand import compounded
from schedscope.engine.traces.editing import editable_jobs, saved, without
from schedscope.engine.traces.groups import counted, waits_of
from schedscope.engine.traces.load import load_trace, quotable
from schedscope.engine.traces.recorded import is_comparable
from schedscope.engine.traces.windows import windows
from support import logs, random_sites
from support.random_sites import sacct_row, write_sacct, write_site

HOUR, DAY, WEEK = 3600, 86400, 7 * 86400
DEMO = {"source": "demo-site"}


def scenario(**options):
    return BatchScenario.parse(options)


def jobs_of(**options):
    return load_trace(scenario(**options)).jobs


def work(jobs):
    return jobs["size"] * jobs["runtime"]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """Twelve weeks of office hours, of which the last six are twice as busy."""

    @cache
    def log(users=12):
        rng, rows = Random(1), [["first", 0, 60, 1, ""]]
        for job in range(2400):
            week = rng.choices(range(12), [1] * 6 + [2] * 6)[0]
            submit = week * WEEK + rng.randrange(5) * DAY + rng.randrange(8 * HOUR)
            user = f"u{rng.randrange(users)}" if users else ""
            rows.append([job, submit, rng.randrange(60, 8 * HOUR), 2 ** rng.randrange(5), user])
        path = tmp_path_factory.mktemp("office") / "log.csv"
        path.write_text(logs.joined([["id", "submit", "runtime", "size", "user"], *rows]))
        return str(path)

    return log


def table(tmp_path, *rows, header="id submit runtime size"):
    (path := tmp_path / "log.csv").write_text(logs.joined([header.split(), *rows]))
    return str(path)


@pytest.mark.parametrize("users", [12, 0])
@pytest.mark.parametrize("options", [{"resample": 3, "warm_up": "0"}, {"demand": "+150%"}])
def test_copies_keep_their_job_their_time_of_week_and_the_load_through_time(office, users, options):
    logged, jobs = jobs_of(source=office(users)), jobs_of(source=office(users), **options)
    source = logged.set_index("job_id").loc[jobs["copy_of"]].reset_index()
    same = ["runtime", "size", "user"]
    assert jobs[same].equals(source[same]) and jobs["job_id"].is_unique
    assert jobs["submit"].is_monotonic_increasing and jobs["recorded_start"].isna().all()
    weeks, rest = divmod(jobs["submit"] - source["submit"] + HOUR / 2, WEEK)
    assert rest.max() <= HOUR and rest.nunique() > 20 and (weeks != 0).mean() > 0.3

    def by_month(jobs):
        return work(jobs).groupby(jobs["submit"] // (4 * WEEK)).sum()

    grown = by_month(jobs) / by_month(logged)
    assert grown.tolist() == pytest.approx([2.5 if "demand" in options else 1] * 3, rel=0.1)


def test_a_workload_depends_on_its_number_and_on_nothing_that_an_option_changes():
    asked = DEMO | {"resample": 2, "demand": "+20% account/physics:+50%"}
    jobs = jobs_of(**asked)
    for other in ({"seed": 9}, {"site": "busy-site"}, {"machine": "8x8", "policy": "fcfs"}):
        assert jobs_of(**asked, **other).equals(jobs)
    numbers = ["job_id", "submit", "runtime", "size"]
    assert jobs_of(**asked, pseudonyms=True)[numbers].equals(jobs[numbers])
    assert set(jobs_of(**asked | {"resample": 3})["job_id"]) != set(jobs["job_id"])

    warm, cold = load_trace(scenario(**asked, warm_up="1h")), jobs_of(**asked, warm_up="0")
    later = warm.jobs[warm.jobs["submit"] >= warm.counted_from]
    assert len(later) < len(warm.jobs) and later["job_id"].tolist() == cold["job_id"].tolist()
    assert (later["submit"] - warm.counted_from).tolist() == cold["submit"].tolist()


@pytest.mark.parametrize("until", ["20d", "3d12h"])
def test_shorter_periods_keep_weekends_and_nights_quiet(office, until):
    logged = jobs_of(source=office(), until=until).set_index("job_id")["submit"]
    jobs = jobs_of(source=office(), until=until, resample=1, warm_up="0")
    assert (abs(jobs["submit"] - jobs["copy_of"].map(logged)) > HOUR / 2).mean() > 0.2
    assert (jobs["submit"] + HOUR).mod(WEEK).max() < 5 * DAY
    assert (jobs["submit"] + HOUR).mod(DAY).max() < 10 * HOUR


def test_notices_say_what_was_resampled(office):
    def said(**options):
        return " ".join(load_trace(scenario(resample=1, **options)).intake.notices)

    assert "In each week" in said(source=office()) and "warm-up of 7 d" in said(source=office())
    assert "In each day" in said(source=office(), until="20d")
    assert "too few users" in said(source=office(0)) and "too few" not in said(source=office())


@pytest.mark.parametrize("rows", [[[1, 0, 5, 1]], [[1, 0, 5, 1], [2, 0, 0, 1], [3, 0.1, 9, 2]]])
def test_the_smallest_logs_can_be_resampled_and_grown(tmp_path, rows):
    run = execute(scenario(source=table(tmp_path, *rows), resample=1, demand="+200%"))
    assert run.audit.passed and run.metrics["jobs"] == 3 * len(rows)


@pytest.mark.parametrize("resample", [None, 1, 2])
def test_each_group_grows_by_its_most_specific_share_even_in_a_small_log(resample):
    def by_rule(**options):
        jobs = jobs_of(**DEMO, resample=resample, warm_up="0", **options)
        rule = np.select([jobs["account"] == "physics", jobs["partition"] == "cpu"], [0, 1], 2)
        return work(jobs).groupby(rule).sum()

    grown = by_rule(demand="+10% partition/cpu:-40% account/physics:+150%") / by_rule()
    assert grown.tolist() == pytest.approx([2.5, 0.6, 1.1], abs=0.1)


def test_work_follows_the_share_at_every_step_and_larger_demands_keep_the_jobs_of_smaller():
    logged, before = jobs_of(**DEMO, site=None), set()
    for share in (-70, -30, -5, 5, 10, 20, 35, 50, 80, 100, 130):
        jobs = jobs_of(**DEMO, demand=f"{share:+}%")
        assert work(jobs).sum() / work(logged).sum() == pytest.approx(1 + share / 100, abs=0.04)
        assert before < (before := set(zip(jobs["job_id"], jobs["submit"], strict=True)))
    jobs = jobs_of(**DEMO, demand="+130% account/biology:+200%")
    assert before < set(zip(jobs["job_id"], jobs["submit"], strict=True))


def test_yearly_rates_compound():
    text = "+10% partition/big mem:−50%, qos/a:100%"
    assert compounded(text, 2) == "+21% partition/big mem:-75% qos/a:+300%"
    assert compounded("+21%", 0.5) == "+10%"
    assert jobs_of(**DEMO, demand=compounded("+10%", 0)).equals(jobs_of(**DEMO))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"demand": "20"}, "Give a percentage"),
        ({"demand": "+5% +6%"}, "given twice"),
        ({"demand": "-120%"}, "Demand cannot be"),
        ({"demand": "-100%"}, "leaves no job"),
        ({"demand": "team/x:+5%"}, "kind of group"),
        ({"demand": "account/fysics:+5%"}, "physics"),
        ({"demand": "account/physics:+5% account/PHYSICS:+6%"}, "one account twice"),
        ({"demand": "user/user07:+5%", "pseudonyms": True}, r"Write user/user-1:\+5% instead"),
        ({"resample": 0}, "Resample cannot be"),
        ({"resample": 1, "policy": "recorded"}, "takes no resample"),
        ({"warm_up": "soon"}, "Warm-up cannot be"),
    ],
)
def test_bad_requests_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        jobs_of(**DEMO, **options)


def test_a_demand_is_quoted_under_pseudonyms_and_means_the_same():
    asked = scenario(**DEMO, pseudonyms=True, demand="account/physics:+33% partition/gpu:+7%")
    hidden, trace = quotable(asked), load_trace(asked)
    assert not re.search("physics|gpu", f"{hidden.demand} {trace.intake.notices}")
    assert load_trace(hidden).jobs.equals(trace.jobs)


def test_a_saved_workload_can_be_grown_again_but_copies_cannot_be_edited():
    grown = scenario(source="tour", demand="+100%")
    again = load_trace(saved(grown, 128).replace(demand="+100%")).jobs
    assert len(again) == 4 * len(jobs_of(source="tour")) and again["job_id"].is_unique
    with pytest.raises(InputError, match="copies"):
        without(grown, ["d1-1"])


def test_copies_on_a_site_keep_their_command_lines_ties_attempts_and_reservations(tmp_path):
    spread = {"cpus": 2, "nodes": 2, "options": "-N 2"}
    rows = [
        sacct_row("1", 0, 300, options="-w n4"),
        sacct_row("2", 1, 50, held=299, options="--dependency=afterok:1"),
        *(sacct_row(f"3_{n}", 900, 100, held=100 * n, options="--array=0-2%1") for n in range(3)),
        sacct_row("4", 2000, 70, State="REQUEUED", **spread),
        sacct_row("4", 2070, 30, **spread),
        sacct_row("5", 2500, 60, held=500, options="--reservation=class"),
        sacct_row("6", 3000, 40, Start="None", State="CANCELLED by 0", AllocTRES=""),
        sacct_row("7", 4000, 10, held=77, options="--begin=later"),
    ]
    site = {
        "nodes": [{"names": "n[1-4]", "cpus": 16, "memory": 9000}],
        "reservations": [{"name": "class", "nodes": "n3", "start": 3000.0, "end": 3700.0}],
    }
    files = {
        "source": write_sacct(tmp_path / "log", rows),
        "site": write_site(tmp_path / "s.toml", site),
    }
    run = execute(scenario(**files, demand="+200%", resample=1, warm_up="500"))
    assert run.audit.passed and (run.tables["requests"]["job"] < 0).sum() == 3
    jobs = LAB.job_table(run)[counted(run)]
    jobs[["tag", "id"]] = jobs["job_id"].str.rpartition("-")[[0, 2]]
    of = {job: rows.set_index("tag") for job, rows in jobs.groupby("id")}
    assert {len(rows) for rows in of.values()} == {3}
    assert set(of["1"]["nodes"]) == {"n4"} and set(of["5"]["nodes"]) == {"n3"}
    assert of["2"]["eligible"].to_dict() == of["1"]["end"].to_dict()
    assert of["3_2"]["eligible"].to_dict() == of["3_1"]["end"].to_dict()
    assert set(of["4"]["attempts"]) == {2} and set(of["7"]["held"]) == {77}
    assert set(of["5"]["start"] - run.facts["counted_from"]) == {3000}


@pytest.mark.parametrize("seed", range(10))
def test_random_sites_pass_their_audits(tmp_path, seed):
    random_sites.register_greedy()
    options = [
        {"resample": seed + 1, "demand": "+40% user/user-1:-50%"},
        {"since": "61", "warm_up": "45", "demand": "+60%" * (seed % 4 == 1)},
    ][seed % 2]
    run = execute(random_sites.random_scenario(seed, tmp_path).replace(**options))
    assert run.audit.violations == () and run.jobs["job_id"].is_unique
    assert run.metrics["jobs"] + run.metrics["rejected"] == counted(run).sum()
    own, parts = (
        run.jobs[run.jobs["submit"] >= run.facts.get("counted_from", 0)],
        run.tables["segments"],
    )
    assert run.metrics["mean_wait"] == pytest.approx(np.nan_to_num(waits_of(own).mean()))
    assert (
        run.metrics["preempted"]
        == (parts["outcome"][parts["job"].isin(own.index)] == "preempted").sum()
    )
    assert np.isfinite([*run.metrics.values()]).all() and LAB.findings(run)


def test_a_warm_up_worked_by_hand(tmp_path):
    rows = [
        ["gone", 0, 0, 50, 4],
        ["running", 10, 50, 950, 2],  # 200 s are left when the warm-up begins, at 800
        ["waiting", 700, 1000, 100, 4],
        ["huge", 850, 850, 10, 9],
        ["recent", 900, 1100, 100, 3],
        ["first", 1000, 1200, 100, 4],
        ["second", 1250, 1300, 100, 2],
    ]
    source = table(tmp_path, *rows, header="id submit start runtime size")
    asked = scenario(source=source, machine=4, policy="fcfs", since="1000", warm_up="200")
    run = execute(asked)
    assert run.facts["counted_from"] == 200 and run.audit.passed
    assert run.jobs["start"].fillna(-1).tolist() == [0, 200, -1, 300, 400, 500]
    assert counted(run).tolist() == [False] * 4 + [True] * 2
    figures = {"jobs": 2, "rejected": 0, "mean_wait": 125, "makespan": 400, "utilization": 0.75}
    assert {name: run.metrics[name] for name in figures} == figures
    assert run.metrics["mean_queue_length"] == 250 / 400
    assert LAB.job_table(run)["warm_up"].tolist() == [True] * 4 + [False] * 2
    assert editable_jobs(asked)["submit"].tolist() == [800, 800, 850, 900, 1000, 1250]
    assert "2 jobs ran" in " ".join(LAB.findings(run)) and not LAB.warnings(run)
    changes = compare.job_changes(run, execute(asked.replace(machine=8)))
    assert changes["job_id"].tolist() == ["first", "second"]
    trust = trust_in(execute(asked.replace(machine=None)))
    assert (trust.jobs, trust.recorded) == (2, 125)


def test_a_warm_window_waits_as_its_jobs_do_in_the_whole_run(office):
    whole = scenario(source=office(), machine=64, policy="fcfs", until="9d")
    window = whole.replace(since="7d4h")
    waits = [
        waits_of(run.jobs[counted(run)].set_index("job_id"))
        for run in map(execute, (whole, window.replace(warm_up="3d"), window))
    ]
    assert waits[1].equals(waits[0][waits[1].index]) and waits[2].sum() < waits[1].sum()


@pytest.mark.parametrize("machine", [{"machine": "416"}, {"site": "busy-site"}])
def test_a_warm_up_moves_no_date_maintenance_or_outage(machine):
    def calendar(**options):
        asked = DEMO | machine | {"first": 60, "resample": 1, "maintenance": "1h+10min/2"}
        run = execute(scenario(**asked, mtbf="1d" if "site" in machine else "30d", **options))
        begin, down = run.facts.get("counted_from", 0), run.tables["downtime"]
        starts = (down["start"] - begin).round(3)
        assert run.audit.passed
        return run.dates.origin + begin, sorted(starts[starts.between(1, 3 * HOUR)])

    origin, starts = calendar(warm_up="0")
    assert HOUR in starts and len(starts) > 1 and calendar(warm_up="20min") == (origin, starts)


def test_a_made_up_run_shows_its_baselines_trust_and_no_record_of_its_own():
    plain = scenario(source="busy-site", machine=416)
    run = execute(plain.replace(resample=1, demand="+10%"))
    trust = trust_in(run)
    assert trust.changes == ("resample", "demand") and not is_comparable(run)
    assert trust.baseline == trust_in(execute(plain)) and run.jobs["recorded_start"].isna().all()


def test_windows_start_warm_unless_told_otherwise(office):
    whole = scenario(source=office())
    assert [each.warm_up for each in windows(whole, 3)] == [None, "7 d", "7 d"]
    assert {each.warm_up for each in windows(whole.replace(warm_up="0"), 3)} == {"0"}


def test_sweeps_and_searches_repeat_over_resampled_workloads():
    asked = {"workers": 1, "resamples": 2, "first": 40}
    result = ss.sweep("tour", {"machine": [128, 256]}, **asked)
    rows = result.table.set_index(["machine", "resample"])["mean_wait"]
    assert (
        rows["128", 2]
        == ss.simulate("tour", machine=128, first=40, resample=2).metrics["mean_wait"]
    )
    assert "over 2 workloads" in result.findings()[0]
    found = ss.search("tour", {"machine": [128, 4096]}, "max_wait<=0", **asked)
    assert found.value == 4096 and "2 workloads and on the whole log" in found.findings()[0]
    for source, more in (
        ("tour", {"windows": 2}),
        ("tour", {"resample": 1}),
        ("imaging", {"lab": "workflow"}),
    ):
        with pytest.raises(InputError, match=r"(?i)resample"):
            ss.sweep(source, {"seed": [1, 2]}, resamples=2, **more)
