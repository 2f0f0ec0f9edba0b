import json
import socket
import subprocess
import sys

import pandas as pd
import pytest

from support import ROOT


def swf(*jobs):
    rows = (f"{n} {s} -1 {r} {p} -1 -1 {p} 100 -1 1 1 1 1 1 1 -1 -1\n" for n, s, r, p in jobs)
    return "; MaxProcs: 4\n" + "".join(rows)


def test_json_is_one_object_with_the_agreed_keys(cli, tmp_path):
    (tmp_path / "log").write_text(swf((1, 50, 10, 4), (2, 51, 10, 4), (3, 52, -1, 4)))
    code, out, err = cli("run", "log", "--json")
    printed = json.loads(out)
    assert code == 0
    assert list(printed) == ["scenario", "input", "metrics", "audit", "simulate_seconds"]
    assert (printed["input"]["rows"], printed["input"]["jobs"]) == (3, 2)
    assert sum(printed["input"]["skipped"].values()) == 1
    assert printed["metrics"]["mean_wait"] == 4.5
    assert printed["audit"] == {"passed": True, "violations": []}
    assert "4 processors: the size the file states" in err


def test_the_jobs_file(cli):
    cli(
        "run", "three-jobs", "--machine", "5x5", "--topology", "mesh", "--fso", 2, "--jobs", "j.csv"
    )
    jobs = pd.read_csv("j.csv", keep_default_na=False)
    agreed = "job_id,submit,runtime,size,requested,start,end,estimate,backfilled,nodes,fso_links"
    assert list(jobs)[:11] == agreed.split(",")
    assert jobs.loc[0, ["nodes", "fso_links"]].tolist() == ["0-1 5-6", ""]
    assert jobs["wait_reconfiguration"].tolist() == [0, 0, 5]
    assert all(":" in pair for pair in jobs["fso_links"][2].split())


def test_a_saved_scenario_runs_again_from_any_folder_and_takes_overrides(
    cli, tmp_path, monkeypatch
):
    (tmp_path / "log").write_text(swf((1, 0, 10, 4), (2, 1, 10, 4)))
    first = json.loads(cli("run", "log", "--policy", "fcfs", "--save", "s.toml", "--json")[1])
    monkeypatch.chdir(ROOT)
    again = json.loads(cli("run", tmp_path / "s.toml", "--json")[1])
    assert (again["metrics"], again["scenario"]["policy"]) == (first["metrics"], "fcfs")
    wider = json.loads(cli("run", tmp_path / "s.toml", "--machine", 8, "--json")[1])
    assert wider["metrics"]["mean_wait"] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run teaching --machine 4by4", "such as 32x32"),
        ("run teaching --machine 0x4", "side cannot be '0'"),
        ("run teaching --machine 2x2x2x2x2x2x2", "7 dimensions"),
        ("run teaching --machine 300x300", "may have 65,536"),
        ("run teaching --machine 2000001", "may have 2,000,000"),
        ("run teaching --topology torus", "needs a shape"),
        ("run teaching --policy esy", "Did you mean 'easy'"),
        ("run teaching --fso -1", "--fso"),
        ("run teaching --load nan", "--load"),
        ("run teaching --first 0", "--first"),
        ("run teaching --maintenance 2d", "is not a maintenance window"),
        ("run teaching --maintenance 1h+0", "length cannot be '0'"),
        ("run teaching --maintenance soon+1h", "Cannot tell when 'soon' is"),
        ("run teaching --machine 16 --maintenance 0+1h/17", "processors 0 to 15"),
        ("run teaching --machine 4x4 --maintenance 0+1h@3,16", "takes node 16"),
        ("run teaching --mtbf often", "--mtbf"),
        ("run teaching --mtbf 0.001", "for one processor, not for the machine"),
        ("run teaching --branch soon", "is not a branch"),
        ("run teaching --branch 5:machine=4", "cannot change 'machine'"),
        ("run teaching --branch 5:policy=x", "In the branch"),
        ("run teaching --plugin absent.py", "Cannot load the plug-in"),
        ("run teaching --colour red", "No such option"),
        ("run absent.swf", "is not a file, a sample or a name"),
        ("run absent.toml", "Cannot read"),
        ("run .", "is a folder"),
        ("absent.swf --no-browser --port 0", "is not a file"),
        ("generate out.swf --jobs 0", "1 to 5,000,000"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, words, cause):
    code, out, err = cli(*words.split())
    assert (code, out) == (2, "")
    assert cause in err


def test_an_unreadable_file_is_refused_before_the_server_starts(cli, tmp_path, home):
    (tmp_path / "noise.swf").write_bytes(bytes(range(256)) * 9)
    code, _, err = cli("noise.swf", "--no-browser", "--port", 0)
    assert code == 2
    assert "noise.swf" in err
    assert not list(home.glob("library/*"))


def test_a_busy_port(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        code, _, err = cli("--no-browser", "--port", port)
    assert code == 2
    assert f"Port {port} is already in use" in err


def test_a_failed_audit_exits_1(cli, tmp_path):
    (tmp_path / "idle.py").write_text(
        "import schedscope as ss\n@ss.register\nclass Idle(ss.Policy):\n"
        "    def schedule(self, cluster): pass\n"
    )
    code, out, err = cli("run", "teaching", "--plugin", "idle.py", "--policy", "idle", "--json")
    assert (code, json.loads(out)["audit"]["passed"]) == (1, False)
    assert "Job 1 never ran" in err


def test_the_samples_are_what_their_commands_make(cli, tmp_path):
    folder = ROOT / "sample_traces"
    lines = (folder / "README.md").read_text("utf-8").splitlines()
    commands = [line.split()[1:] for line in lines if line.startswith("schedscope generate")]
    by_hand = {"three-jobs.swf"}
    assert {words[1] for words in commands} == {p.name for p in folder.glob("*.swf*")} - by_hand
    for words in commands:
        assert cli(*words)[0] == 0
        made, kept = (
            pd.read_csv(where / words[1], comment=";", header=None) for where in (tmp_path, folder)
        )
        pd.testing.assert_frame_equal(made, kept)


def test_a_run_imports_nothing_of_the_web_or_of_machine_learning(tmp_path):
    (tmp_path / "dashboard.py").write_text("raise SystemExit('shadowed')")
    code = (
        "import sys, schedscope; assert 'pandas' not in sys.modules;"
        "schedscope.simulate('teaching');"
        "print(sorted({'dash', 'flask', 'plotly', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "[]\n"
