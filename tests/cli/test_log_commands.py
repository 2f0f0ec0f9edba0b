import json

import pandas as pd
import pytest

import schedscope as ss
from schedscope.engine.core import library
from support import logs
from support.mirror import mirror


@pytest.fixture
def cli(cli, tmp_path):
    """It takes a whole line, and finds a Slurm log named `log`."""
    (tmp_path / "log").write_text(logs.sacct().replace("a run", "secret_plan"), "utf-8")
    return lambda line: cli(*line.split())


def test_inspect_accounts_for_rows_and_writes_the_jobs_as_read(cli, tmp_path):
    code, text, _ = cli("inspect log --json --jobs out.csv --table all.csv --swf out.swf")
    found = json.loads(text)
    assert (code, found["input"]["rows"], found["workload"]["processors"]) == (0, 11, 8)
    assert found["input"]["skipped"] == {"job step": 5, "never started": 1}
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[:2] == ["job_id,submit,runtime,size,requested", "41,0,5400,6,7200"]
    assert ss.inspect("all.csv").jobs.equals(ss.inspect("log").jobs)
    assert logs.as_read(ss.inspect("out.swf")) == logs.EXPECTED
    assert "5 skipped: job step (lines 3, 5, 7, 9, 11)" in cli("inspect log")[1]


def test_a_question_names_the_flag_that_answers_it(cli, tmp_path):
    (tmp_path / "dates").write_text("submit,runtime,size\n01/02/2025,5,1\n02/02/2025,5,1\n")
    code, _, error = cli("inspect dates")
    assert code == 2 and "--date-order" in error
    assert "from 2025-01-02 to 2025-02-02" in cli("inspect dates --date-order month-first")[1]
    assert "drop this one on the page" in cli("serve dates --port 0 --no-browser")[2]
    library.add(tmp_path / "dates", "mine", "batch", preset={"date_order": "day-first"})
    assert "from 2025-02-01" in cli("inspect mine")[1]


def test_replaying_the_recorded_policy_reproduces_the_record(cli):
    found = json.loads(cli("run log --policy fcfs --recorded --json --evalys ev.csv")[1])
    assert found["recorded"]["wait_error"] == 0
    assert found["recorded"]["utilization"]["simulated"] == pytest.approx(
        found["metrics"]["utilization"]
    )
    exported = pd.read_csv("ev.csv")
    assert exported["waiting_time"].tolist() == [job.wait for job in logs.JOBS]
    assert exported["allocated_resources"][2] == "0-7"
    assert (
        "5 jobs cannot show whether simulated waits match the real ones"
        in cli("run log --recorded")[1]
    )


@pytest.mark.parametrize("concealed", [False, True])
def test_pseudonyms_reach_every_export(cli, tmp_path, concealed):
    files = {
        "jobs": "j.csv",
        "swf": "j.swf",
        "evalys": "e.csv",
        "report": "r.html",
        "save": "s.toml",
    }
    flags = " ".join(f"--{flag} {name}" for flag, name in files.items())
    code, *printed = cli(f"run log --json {flags}" + " --pseudonyms" * concealed)
    everything = "".join([*printed, *((tmp_path / f).read_text("utf-8") for f in files.values())])
    assert code == 0
    assert ("secret_plan" in everything) == ("zoë" in everything) == (not concealed)
    assert ("zo\\u00eb" not in everything and "user-3" in everything) == concealed


def test_fetch_lists_downloads_and_credits(cli, monkeypatch):
    with mirror(monkeypatch):
        assert "(fetched)" not in cli("fetch")[1]
        code, text, _ = cli("fetch gaia")
        assert code == 0 and "The Operators" in text and "schedscope run gaia" in text
        assert cli("fetch")[1].count("(fetched)") == 1
        assert json.loads(cli("run gaia --json")[1])["metrics"]["jobs"] == 5
        assert ss.inspect(ss.fetch("gaia")).credit.startswith("Test Lab")
        code, _, error = cli("fetch ricc")
        assert code == 2 and "RICC-2010-2.swf.gz" in error


def test_a_public_log_that_was_not_fetched_says_how_to():
    with pytest.raises(ss.InputError, match="schedscope fetch kth"):
        ss.simulate("kth")
