import doctest
import shlex

import pytest

import schedscope as ss
from schedscope.engine import sharing


def test_the_example_in_the_package_s_docstring():
    assert doctest.testmod(ss) == (0, 3)


def test_every_public_name_resolves():
    assert all(getattr(ss, name) for name in ss.__all__)
    with pytest.raises(AttributeError):
        _ = ss.absent


def test_a_run_explains_itself():
    run = ss.simulate("three-jobs", machine="5x5", topology="mesh", policy="fcfs")
    why = run.explain(job="3", at=300)
    assert why == "Needs 12 nodes. 12 are free, but the largest free box holds 10."
    assert why.cause == "fragmentation"
    assert run.events.loc[1].tolist() == [0, "start", "1"]
    assert run.describe(0).startswith("Job 1 arrives")
    assert "100% fragmentation" in " ".join(run.findings())
    with pytest.raises(ss.InputError, match="no job '99'"):
        run.explain(99)


def test_a_choice_may_be_in_capitals():
    assert ss.simulate("teaching", policy="FCFS").scenario["policy"] == "fcfs"


def test_an_unknown_option_is_named():
    with pytest.raises(ss.InputError, match="Did you mean 'policy'"):
        ss.simulate("teaching", polcy="easy")


def test_the_python_and_the_command_that_the_page_shows_repeat_the_run():
    scenario = sharing.open_scenario("teaching", None, {"machine": "4x4", "branch": "60:fso=2"})
    names = {}
    exec(sharing.to_python(scenario), names)
    assert names["run"].scenario == scenario.model_dump()
    assert shlex.split(sharing.to_command(scenario)) == [
        *("schedscope", "run", "teaching", "--machine", "4x4", "--branch", "60:fso=2")
    ]


def test_a_notebook_shows_a_run_and_gets_its_figures():
    run = ss.simulate("teaching", machine="4x4", policy="adaptive")
    assert run.replay()._repr_html_().startswith('<iframe srcdoc="&lt;!DOCTYPE html')
    figures = run.figures()
    assert {"timeline", "wait-causes", "speed-up"} <= figures.keys()
    assert sorted(figures["timeline"].data[-1].hovertext, key=int) == list(run.jobs["job_id"])


def test_a_large_timeline_is_a_picture():
    assert (
        ss.simulate("gaia-like").figures()["timeline"].layout.images[0].source.startswith("data:")
    )


def test_comparing_a_branch_with_its_parent():
    wired = ss.simulate("three-jobs", machine="5x5", topology="mesh", policy="fcfs")
    comparison = ss.compare(wired, wired.branch(at=200, fso=2))
    assert comparison.jobs["change"].tolist() == [0, 0, 205 - wired.jobs["start"][2]]
    assert comparison.by("size").loc["9–16", ["jobs", "gain", "lose"]].tolist() == [2, 1, 0]
    assert comparison.first_difference.time == 200
    assert comparison.first_difference.sentences[0] == "Nothing starts."
    assert comparison.metrics.loc["fso_jobs"].to_dict() == {
        "A: no branch": 0,
        "B: from 00:03:20, fso 2": 1,
    }


def test_equal_runs_have_no_first_difference_and_seven_are_too_many():
    run = ss.simulate("teaching")
    assert ss.compare(run, run.vary(seed=3)).first_difference is None
    with pytest.raises(ss.InputError, match="2 to 6"):
        ss.compare(*[run] * 7)


def test_a_comparison_warns_when_the_runs_reject_different_jobs():
    run = ss.simulate("three-jobs", machine="5x5")
    assert "A rejects 0 and B rejects 2" in ss.compare(run, run.vary(machine="2x2")).findings()[0]


def test_node_numbers_are_a_difference_only_where_they_are_chosen():
    torus = ss.simulate("three-jobs", machine="8x8", first=1)
    assert ss.compare(torus, torus.vary(topology="flat")).first_difference is None
    said = ss.compare(torus, torus.vary(machine="6x6")).first_difference.sentences
    assert [sentence.partition("Nodes: ")[2] for sentence in said] == ["0-1 8-9.", "0-1 6-7."]


@pytest.mark.parametrize("change", [{"fso": 2}, {"sigma": 2}, {"placement": "best-fit"}])
def test_a_branch_in_an_option_that_does_not_apply_changes_nothing(change):
    run = ss.simulate("tour", policy="conservative", load=2)
    assert run.branch(10_986, **change).jobs.equals(run.jobs)


def test_jobs_of_unrelated_logs_are_not_matched_by_id():
    comparison = ss.compare(ss.simulate("teaching"), ss.simulate("tour"))
    assert comparison.jobs.empty
    assert "different inputs" in comparison.findings()[0]


def test_a_machine_is_grown_by_a_share_and_the_findings_say_who_gains(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("job_id,submit,runtime,size,user\n1,0,600,4,ana\n2,0,60,1,bo\n3,0,10,4,cy\n")
    before = ss.simulate(log, policy="fcfs")
    after = before.vary(machine="+ 25 %")
    # On five nodes job 2 starts at once, not at 600 s, and job 3 at 600 s, not 660 s.
    assert (after.scenario["machine"], after.jobs["start"].tolist()) == ("+25%", [0, 0, 600])
    assert before.vary(machine="-25%").metrics["rejected"] == 2
    findings = ss.compare(before, after).findings()
    assert (
        "Of 3 users, 2 gain, led in total by user bo (10 min a job, over 1 job); none lose."
        in findings
    )
    for options in ({"machine": "-100%"}, {"machine": "+25%", "topology": "torus"}):
        with pytest.raises(ss.InputError, match="32x32"):
            before.vary(**options)
