import json

import pandas as pd
import pytest

import schedscope as ss


def test_it_needs_no_source_and_runs_what_it_saved(cli):
    flags = ("--times", "1,3", "--tasks", 40, "--latency", 0.5, "--mode", "batch", "--json")
    code, out, _ = cli("feedback", *flags, "--save", "s.toml", "--jobs", "jobs.csv")
    printed, jobs = json.loads(out), pd.read_csv("jobs.csv")
    assert (code, printed["audit"]["passed"], printed["input"]["jobs"]) == (0, True, 40)
    assert printed["metrics"]["lower_bound"] == 30
    assert jobs["end"].max() == printed["metrics"]["makespan"]
    assert set(zip(jobs["processor"], jobs["nodes"], strict=True)) == {("P1", 0), ("P2", 1)}
    assert json.loads(cli("feedback", "s.toml", "--json")[1])["metrics"] == printed["metrics"]

    run = ss.simulate("s.toml")
    assert run.explain_processor("P2", at=0.2).cause == "link"
    with pytest.raises(ss.InputError, match="no processor 'P3'"):
        run.explain_processor("P3", at=0)


def test_it_says_what_is_left_when_all_processors_die(cli):
    code, out, err = cli("feedback", "--times", "2", "--events", "5:fail:P1", "--json")
    assert (code, json.loads(out)["metrics"]["makespan"]) == (0, None)
    assert "799 of 800 tasks undone" in err
