import json
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

import schedscope as ss
from schedscope.cli import main
from schedscope.engine import sharing
from schedscope.engine.convex.lab import LAB
from schedscope.engine.convex.scenario import ConvexScenario
from schedscope.engine.core.run import Kind
from schedscope.engine.labs import execute
from schedscope.engine.studies.papers import find_studies
from schedscope.engine.studies.papers.verdicts import Results, Verdict
from support.convex import random_instance, saved


@pytest.fixture(scope="module")
def run():
    return execute(ConvexScenario(source="classroom", algorithm="lp"))


def test_every_phase_matters_in_the_classroom_sample(run):
    facts, kinds = run.facts, [run.reasons[code].kind for code in run.events["reason"]]
    assert run.metrics["lp_load"] < facts["rounded_load"] < run.metrics["makespan"]
    assert run.metrics["makespan"] < facts["floors"][-1] == run.metrics["stacked_makespan"]
    assert set(run.jobs["layer"]) == {1, 2, 3}
    assert " ".join(dict.fromkeys(kinds)) == (
        "windows load rounding ledges colours stacking compaction result"
    )


def test_the_sample_of_the_reduction_splits_only_under_exact():
    best = ss.simulate("two-partition")
    jobs = best.vary(algorithm="exact").jobs
    sides = jobs[jobs["job_id"].str.startswith("a")].groupby("nodes")["time"].sum()
    assert sides.to_dict() == {"1-2": 15, "2-3": 15}
    assert jobs["end"].max() == 30 < best.metrics["makespan"]


@pytest.mark.parametrize("algorithm", ["lp", "greedy", "best", "exact"])
def test_every_step_is_a_sentence_and_shows_each_job_once_without_overlap(tmp_path, algorithm):
    for seed in range(5):
        (folder := tmp_path / str(seed)).mkdir()
        source = saved(folder, random_instance(seed, jobs=(5, 6), nodes=(6, 12)))
        run = execute(ConvexScenario(source=source, algorithm=algorithm))
        assert run.audit.passed
        assert json.loads(json.dumps(run.facts, allow_nan=False)) == run.facts
        assert "–" not in " ".join(LAB.findings(run))
        rows = list(run.intervals[run.intervals["kind"] == Kind.WORK].itertuples())
        for step in range(len(run.events)):
            assert "{" not in run.describe(step)
            live = [row for row in rows if row.born <= step < row.died]
            assert len({row.job for row in live}) == len({(row.job, row.start) for row in live})
            for one in live:
                meets = [o for o in live if o.lo < one.hi and one.lo < o.hi and o is not one]
                assert all(min(o.end, one.end) - max(o.start, one.start) < 1e-9 for o in meets)
        for row, job in enumerate(run.jobs.itertuples()):
            assert (LAB.explain(run, row, None).cause == "none") == (job.start == 0)


def test_explanations_name_the_job_in_the_way(run):
    story = LAB.explain(run, run.job_row("g"), None)
    assert story.cause == "io" and "It starts when c frees its I/O node 6." in story
    assert "1 I/O node that it does not need" in LAB.explain(run, run.job_row("c"), None)
    causes = [LAB.explain(run, run.job_row("e"), at).cause for at in (1, 14, 16)]
    assert causes == ["io", "running", "done"]
    assert "The bottleneck is I/O node 6" in " ".join(LAB.findings(run))


@pytest.mark.parametrize("algorithm", ["lp", "best", "exact"])
def test_a_near_miss_of_the_bound_is_not_called_one_times_it(tmp_path, algorithm):
    jobs = [{"time": time, "compute": 1} for time in (1000, 1000, 2)]
    source = saved(tmp_path, {"nodes": "CC", "jobs": jobs})
    run = execute(ConvexScenario(source=source, algorithm=algorithm))
    assert (run.metrics["makespan"], run.metrics["lower_bound"]) == (1002, 1001)
    for words in LAB.findings(run)[0], run.describe(len(run.events) - 1):
        assert "within 0.5% of the lower bound" in words


def tampered(run, job, **changes):
    """The run with one job changed alike in its table and its final interval."""
    row, jobs, intervals = run.job_row(job), run.jobs.copy(), run.intervals.copy()
    final = (intervals["job"] == row) & (intervals["died"] == len(run.events))
    for name, value in changes.items():
        if name in intervals:
            intervals.loc[final, name] = value
        if name in jobs:
            jobs.loc[row, name] = value
    return replace(run, jobs=jobs, intervals=intervals)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"start": 4, "end": 8}, "held twice"),
        ({"end": 8}, "is given 3 s but needs 4 s"),
        ({"start": -9, "end": -5}, "before time 0"),
        ({"died": 0}, "runs 0 times"),
        ({"lo": 9, "first": 9, "hi": 12}, "does not hold its I/O node 12"),
        ({"compute": 3}, "holds 2 compute nodes but needs 3"),
        ({"io": "2"}, "holds 1 I/O nodes but needs 2"),
        ({"hi": 14, "held": 4}, "does not need it"),
        ({"first": 3}, "not where the table"),
    ],
)
def test_the_audit_catches_a_broken_job(run, changes, words):
    assert run.jobs.loc[run.job_row("f"), ["first", "held", "start"]].tolist() == [10, 3, 5]
    assert any(words in line for line in LAB.audit(tampered(run, "f", **changes)))


def test_the_audit_catches_false_figures_and_a_wrapped_job_on_a_line(run):
    def verdict(run, metrics=(), facts=()):
        changed = replace(run, metrics=run.metrics | dict(metrics), facts=run.facts | dict(facts))
        return " ".join(LAB.audit(changed))

    assert verdict(run) == ""
    assert "work ends at 20 s" in verdict(run, {"makespan": 19})
    assert "only 15 s is proved" in verdict(run, {"lower_bound": 16})
    assert "before the lower bound" in verdict(run, {"lower_bound": 21})
    assert "work ends at 20 s" in verdict(run, {"makespan": float("nan")})
    assert "prices prove 15 s" in verdict(run, {"lp_load": 99})
    assert "more than doubles" in verdict(run, facts={"rounded_load": 31})
    assert "more than 6 times" in verdict(run, facts={"floors": [0, 91]})
    ring = execute(ConvexScenario(source="small-ring", algorithm="lp"))
    assert ring.audit.passed and "is not convex" in verdict(ring, facts={"ring": False})


def test_edits_survive_a_link_and_a_scenario_file(tmp_path):
    edits = "@3:io;@0:add;x%20%26y:time=9,compute=2,io=@4;b:drop"
    scenario = ConvexScenario(source="classroom", topology="ring", edits=edits)
    assert sharing.from_query("convex", dict(parse_qsl(sharing.to_query(scenario)))) == scenario
    first = ss.simulate("classroom", topology="ring", edits=edits)
    first.save(tmp_path / "edited.toml")
    assert ss.simulate(tmp_path / "edited.toml").jobs.equals(first.jobs)
    assert first.jobs["job_id"].tolist() == [*"acdefghi", "x &y"]


def test_the_command_prints_json_alone_and_warns_of_a_timeout(capfd):
    with pytest.raises(SystemExit) as ended:
        main(["convex", "small-ring", "--algorithm", "exact", "--time-limit", "1e-9", "--json"])
    out, err = capfd.readouterr()
    assert ended.value.code == 0 and json.loads(out)["metrics"]["solver_gap"] > 0
    assert "ran out of time" in err


def test_the_study_reads_each_phase_and_its_verdicts_follow_the_ratios():
    (study,) = find_studies("bleuse-ratio")
    figures = study.figures(study.sample)
    points = [point for point in figures[0].points if point.x == 40]
    run = execute(points[0].scenario)
    rounded, stacked, compacted, best = (point.read(run) for point in points)
    assert 1 <= rounded <= compacted <= stacked and best == run.metrics["ratio"] <= compacted

    def verdicts(ratio):
        keys = [(figure.name, p.series, p.x) for figure in figures for p in figure.points]
        results = Results(dict.fromkeys(keys, (ratio,)))
        return [claim.judge(results).verdict is Verdict.HOLDS for claim in study.claims]

    assert [verdicts(ratio) for ratio in (2, 7, 9)] == [
        [True] * 3,
        [False, False, True],
        [False] * 3,
    ]
