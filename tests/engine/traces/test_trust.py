"""Verdicts and their causes, on logs whose real and simulated waits are known by construction."""

import json
from dataclasses import replace

import numpy as np
import pytest

import schedscope as ss
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.sites.changes import with_nodes
from schedscope.engine.sites.load import load_site, store_site
from schedscope.engine.traces.load import load_trace, trace_of
from schedscope.engine.traces.recorded import pair
from schedscope.engine.traces.trust.judging import judge, weigh
from schedscope.engine.traces.trust.verdict import Trust, trust_of
from schedscope.engine.traces.trust.what_ifs import changes_in, unchanged
from support import shared
from support.logs import read
from support.recordings import recording
from support.recordings import simulated as simulated_on

HOUR = 3600


def log_of(waits, **columns):
    """A job of a minute each day, so that none meets another and no simulated one waits."""
    count = len(waits)
    table = {"submit": np.arange(count) * 86400, "wait": waits, "runtime": [60] * count}
    table |= {"size": [1] * count, "id": range(1, count + 1), **columns}
    return "\n".join(",".join(map(str, row)) for row in (table, *zip(*table.values(), strict=True)))


def weighed(folder, recorded, simulated, **columns):
    trace = read(folder, log_of(recorded, **columns))
    return weigh(pair(trace, trace.jobs.assign(start=trace.jobs["submit"] + simulated)))


def simulated(folder, log, **options):
    (folder / "log.csv").write_text(log)
    return ss.simulate(folder / "log.csv", **options)


@pytest.mark.parametrize(
    ("recorded", "simulated", "jobs", "verdict"),
    [
        (10_000, 11_500, 20, "close"),
        (10_000, 11_501, 20, "too long"),
        (10_000, 8_499, 20, "too short"),
        (1000, 820, 20, "close"),
        (1000, 819, 20, "too short"),
        (400, 520, 20, "close"),
        (400, 521, 20, "too long"),
        (200, 20, 20, "too short"),
        (50, 40, 20, "close"),
        (60, 0, 20, "little waiting"),
        (0, 0, 20, "little waiting"),
        (61, 0, 20, "too short"),
        (10_000, 0, 9, "too few jobs"),
    ],
)
def test_the_tolerance_narrows_with_the_waits(tmp_path, recorded, simulated, jobs, verdict):
    assert weighed(tmp_path, [recorded] * jobs, [simulated] * jobs).verdict == verdict


def test_a_gap_that_one_job_makes_is_unclear(tmp_path):
    assert weighed(tmp_path, [0] * 19 + [10 * HOUR], [0] * 20).verdict == "unclear"


def test_but_not_if_a_partition_is_clearly_off_that_way(tmp_path):
    recorded, names = [600] * 20 + [0] * 19 + [10 * HOUR], ["a"] * 20 + ["b"] * 20
    assert weighed(tmp_path, recorded, [0] * 40).verdict == "unclear"
    assert weighed(tmp_path, recorded, [0] * 40, partition=names).verdict == "too short"


@pytest.mark.parametrize("column", ["partition", "queue", "account", "qos"])
def test_opposite_errors_do_not_cancel(tmp_path, column):
    trust = weighed(tmp_path, [HOUR, 0] * 20, [0, HOUR] * 20, **{column: ["a", "b"] * 20})
    assert (trust.verdict, trust.recorded, trust.simulated) == ("partly close", 1800, 1800)
    assert trust.flaw.lower() == f"waits are too short in {column} a, and too long in {column} b"


def test_nor_do_those_of_two_periods(tmp_path):
    trust = weighed(tmp_path, [HOUR] * 20 + [0] * 20, [0] * 20 + [HOUR] * 20)
    assert trust.flaw == "waits are too short for the earlier jobs, and too long for the later"


def test_a_small_partition_has_more_tolerance_and_a_tiny_one_no_verdict(tmp_path):
    names = ["big"] * 80 + ["near"] * 12 + ["far"] * 10 + ["tiny"] * 3
    waits = [10_000] * 80 + [12_900] * 12 + [6_900] * 10 + [0] * 3
    trust = weighed(tmp_path, [10_000] * 105, waits, partition=names)
    assert [(g.name, g.jobs, g.simulated, g.verdict) for g in trust.groups] == [
        ("big", 80, 10_000, "close"),
        ("near", 12, 12_900, "close"),
        ("far", 10, 6_900, "too short"),
        ("tiny", 3, 0, "too few jobs"),
    ]


def test_the_right_waits_for_the_wrong_jobs_support_only_totals(tmp_path):
    waits = [0, 600, HOUR, 2 * HOUR] * 10
    assert weighed(tmp_path, waits, waits).supports == "single jobs"
    swapped = weighed(tmp_path, waits, waits[::-1])
    assert (swapped.verdict, swapped.supports) == ("close", "totals")
    assert (swapped.rank_correlation, swapped.wait_error) == pytest.approx((-1, 5100))


def test_each_side_counts_from_its_own_eligible_time_in_any_order_of_rows(tmp_path):
    trace = read(tmp_path, log_of([10, 20, 30]))
    submit = trace.jobs["submit"]
    ran = trace.jobs.assign(eligible=submit + 100, start=submit + np.array([101, np.nan, 103]))
    pairs = pair(trace, ran[::-1])
    assert ([*pairs.recorded], [*pairs.simulated], pairs.rejected) == ([10, 30], [1, 3], 1)


@pytest.mark.parametrize("site", ["whole-nodes", "shared-nodes", "fair-share", "busy-site"])
@pytest.mark.parametrize("order", [1, -1])
def test_one_real_run_is_close_to_its_repeat(site, order):
    files = [shared(f"slurm/{site}-1{end}/sacct.txt") for end in ("", "-repeat")[::order]]
    record, repeat = (load_trace(BatchScenario.parse({"source": str(file)})) for file in files)
    keys = [name for name in ("name", "array_task") if name in record.jobs]
    ran = record.jobs[["job_id", *keys]].merge(repeat.jobs[[*keys, "eligible", "recorded_start"]])
    trust = weigh(pair(record, ran.rename(columns={"recorded_start": "start"})))
    assert (trust.verdict, trust.supports) == ("close", "single jobs")
    assert {group.verdict for group in trust.groups} <= {"close", "unclear"}


def test_a_gap_on_an_idle_machine_points_to_limits_and_to_whom_they_hold(tmp_path):
    log = log_of([0, 0, 0, HOUR] * 10, user=["ada", "ben", "cy", "privdi"] * 10)
    who, room = simulated(tmp_path, log).trust.causes
    assert who.startswith("100% of the gap falls on user privdi, with 25% of the jobs")
    assert room.startswith("for 100% of the missing wait the real machine had room")
    hidden = json.dumps(simulated(tmp_path, log, pseudonyms=True).trust.plain())
    assert "falls on user-4," in hidden and "priv" not in hidden


@pytest.mark.parametrize(("first", "why"), [(0, "before the first one here"), (101, "an outage")])
def test_a_gap_in_one_period_is_placed(tmp_path, first, why):
    waits = np.zeros(201)
    waits[first : first + 18] = 10 * HOUR
    cause = simulated(tmp_path, log_of(waits)).trust.causes[0]
    assert "100% of the gap falls on jobs queued between" in cause and why in cause


def test_partitions_are_blamed_only_where_the_log_has_some(tmp_path):
    trust = simulated(tmp_path, log_of([HOUR, 0] * 20, partition=["gpu", "cpu"] * 20)).trust
    assert trust.causes[0].startswith("without a site, the log's 2 partitions hold no job back")
    assert [bool(group.cause) for group in trust.groups] == [True, False]
    assert "partition" not in str(simulated(tmp_path, log_of([HOUR] * 20)).trust)


def test_competition_that_the_selection_removes_is_named(tmp_path):
    # Each of Ben's jobs really waited behind one of Ada's.
    log = log_of(
        [0, 3 * HOUR - 1] * 20,
        submit=np.repeat(np.arange(20) * 86400, 2) + np.tile([0, 1], 20),
        runtime=[3 * HOUR, HOUR] * 20,
        user=["ada", "ben"] * 20,
    )
    assert simulated(tmp_path, log).trust.wait_error == 0
    (cause,) = simulated(tmp_path, log, users="ben").trust.causes
    assert cause.startswith("the filter leaves out 74% of the work")  # 57 of 77 hours

    # One long job, from before the window, held up all the others.
    waits = [0] + [10 * HOUR - 60] * 20
    log = log_of(waits, submit=np.arange(21) * 60, runtime=[10 * HOUR] + [60] * 20)
    (cause,) = simulated(tmp_path, log, since="30s").trust.causes
    assert "begins empty, while the real machine still had 1 earlier job" in cause


def swf(rows, processors):
    lines = [
        f"{id} {submit} {wait} 3600 {size} -1 -1 {size} 3600 -1 1 1 1 1 1 1 -1 -1"
        for id, (submit, wait, size) in enumerate(rows, 1)
    ]
    return "\n".join([f"; MaxProcs: {processors}", *lines])


def test_a_machine_smaller_than_the_recorded_use_is_named(tmp_path):
    (tmp_path / "a.swf").write_text(swf([(day // 2 * 86400, 0, 4) for day in range(40)], 4))
    trust = ss.simulate(tmp_path / "a.swf").trust
    assert (trust.verdict, trust.simulated) == ("too long", 1800)
    assert trust.causes == ("the log has up to 8 processors in use, but the machine has only 4",)


def test_rejected_jobs_spoil_a_close_mean(tmp_path):
    rows = [(day * 86400, 0, 4 if day % 5 else 8) for day in range(20)]
    (tmp_path / "a.swf").write_text(swf(rows, 4))
    trust = ss.simulate(tmp_path / "a.swf").trust
    assert trust.verdict == "partly close" and trust.flaw.startswith("20% of the jobs")
    assert trust.supports == "neither"
    assert trust.causes == (
        "the simulation never starts 4 jobs that really ran, with 33.3% of the work",
    )


def test_a_machine_that_rejects_much_of_the_log_does_not_fit_however_close_the_rest(tmp_path):
    (tmp_path / "a.swf").write_text(swf([(day * 86400, 0, 4 << day % 2) for day in range(40)], 4))
    trust = ss.simulate(tmp_path / "a.swf").trust
    assert (trust.verdict, trust.supports, trust.simulated) == ("does not fit", "neither", 0)
    said = "The log does not fit the machine: 50% of the jobs that really ran never start."
    assert trust.brief == trust.summary == said


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_a_site_is_not_blamed_for_lacking_partitions(tmp_path, pseudonyms):
    log = log_of([HOUR] * 20, partition=["a", "b"] * 10)
    run = simulated(tmp_path, log, pseudonyms=pseudonyms)._run
    facts = {"site": {"notes": {"not_modelled": ["PartitionName=priv MaxCPUsPerNode=4"]}}}
    on_site = replace(run, scenario=run.scenario.replace(site="mine"), facts=facts)
    idle, settings = judge(on_site, trace_of(run)).causes
    assert "half idle" in idle and "leaves out 1 of the site's settings" in settings
    assert ("priv" in settings) != pseudonyms


@pytest.mark.parametrize(
    ("options", "changes"),
    [
        ({"policy": "fcfs", "order": "shortest", "first": 5, "users": "ada", "fso": 2}, []),
        ({"policy": "adaptive"}, ["policy"]),
        ({"load": 2, "edits": "1:drop"}, ["load", "edits"]),
        ({"machine": "+25%", "maintenance": "1h+1h"}, ["machine", "maintenance"]),
        ({"policy": "recorded", "branch": "60:policy=easy"}, ["branch"]),
        ({"site": "mine"}, []),
        ({"site": "mine", "policy": "easy"}, ["policy"]),
        ({"site": "mine", "add_nodes": "cpu:2", "weight_age": 0}, ["add_nodes", "weight_age"]),
    ],
)
def test_what_makes_a_what_if(options, changes):
    scenario = BatchScenario.parse({"source": "log", **options})
    assert changes_in(scenario, same_size=False) == changes
    kept = {name: value for name, value in options.items() if name not in (*changes, "fso")}
    assert unchanged(scenario) == BatchScenario.parse({"source": "log", **kept})


def on_site(log, site, **options):
    return ss.simulate(
        shared(f"slurm/{log}/sacct.txt"), site=str(shared(f"slurm/{site}")), **options
    )


@pytest.mark.parametrize(
    ("log", "site", "verdict", "cause"),
    [
        ("shared-nodes-1-whatif", "shared-nodes-1", "too long", "but the site has only 416"),
        ("shared-nodes-1", "shared-nodes-1-whatif", "too short", "in use and the log only 373"),
    ],
)
def test_a_site_with_the_wrong_nodes_is_off_only_where_they_serve(log, site, verdict, cause):
    trust = on_site(log, site).trust
    by_name = {group.name: group.verdict for group in trust.groups}
    assert [by_name[name] for name in ("cpu", "gpu", "bigmem")] == [verdict, "close", "close"]
    assert trust.verdict == verdict and cause in trust.causes[0]


def test_short_waits_do_not_excuse_a_site_with_half_as_many_nodes_again():
    larger = store_site(with_nodes(load_site(str(recording("busy-site-2"))), {"cpu": 4}))
    wrong = trust_of(simulated_on("busy-site-2", site=larger.reference))
    assert abs(wrong.simulated - wrong.recorded) < 60 and wrong.groups[0].recorded < 180
    assert (wrong.verdict, wrong.flaw) == ("partly close", "waits are too short in partition cpu")
    right = trust_of(simulated_on("busy-site-2"))
    assert {right.verdict, *(group.verdict for group in right.groups)} == {"close"}


def test_added_nodes_rest_on_the_site_as_it_is():
    trust = on_site("shared-nodes-1", "shared-nodes-1", add_nodes="cpu:2").trust
    assert (trust.verdict, trust.baseline.verdict) == ("what-if", "close")


def test_a_what_if_is_not_judged_but_its_baseline_is(tmp_path):
    run = simulated(tmp_path, log_of([HOUR] * 20))
    assert run.vary(machine=1).trust == run.trust
    larger = run.vary(machine=2).trust
    assert (larger.verdict, larger.baseline, larger.groups) == ("what-if", run.trust, ())
    assert "If this one is the real size" in str(larger)
    assert "real size" not in str(run.vary(machine="+100%").trust)
    assert Trust.from_plain(json.loads(json.dumps(run.trust.plain()))) == run.trust


def test_the_record_and_a_log_without_one_have_no_verdict():
    assert ss.simulate("busy-site", policy="recorded").trust is None
    assert ss.simulate("teaching").trust is None
