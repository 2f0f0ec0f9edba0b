import html
import json
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import schedscope as ss
from support.sweeps import busy_log


def test_a_sweep_writes_a_row_a_run_under_the_names_that_run_uses(cli, tmp_path):
    log, out = busy_log(tmp_path).source, tmp_path / "rows.csv"
    code, text, _ = cli("sweep", log, "--machine=16", "--vary=policy=fcfs,easy", "--out", out)
    assert code == 0 and "policy=easy" in text
    metrics = json.loads(cli("run", log, "--machine=16", "--json")[1])["metrics"]
    row = pd.read_csv(out).iloc[1]
    assert (row["policy"], row["window"]) == ("easy", 1)
    assert row[list(metrics)].to_dict() == pytest.approx(metrics)


def test_another_labs_flags_apply(cli):
    words = "sweep imaging --lab workflow --tasks 20 --vary algorithm=heft,round-robin --windows 3"
    result = json.loads(cli(*words.split(), "--json")[1])
    assert result["scenario"]["tasks"] == 20
    assert [run["seed"] for run in result["runs"]] == [0, 1, 2] * 2
    assert result["summary"][1]["difference"] > 0


def test_a_failed_cell_exits_1_and_the_rest_are_written(cli, tmp_path):
    out = tmp_path / "rows.csv"
    vary = ("--vary=machine=+10%,4x4", "--vary=topology=flat,mesh")
    code, _, warnings = cli("sweep", "teaching", *vary, "--out", out)
    assert code == 1 and "machine=+10%, topology=mesh" in warnings
    assert pd.read_csv(out)["mean_wait"].count() == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sweep teaching --vary policy=esy", "Did you mean 'easy'"),
        ("sweep teaching --vary load=1 --metric wait", "no metric 'wait'"),
        ("sweep teaching --vary load=1 --windows 0", "1 or more"),
        ("sweep empty.csv --vary load=1,2", "empty.csv"),
        ("search teaching --vary load=1 --vary seed=1 --goal jobs>1", "one option"),
        ("reproduce hu-fig99", "no study"),
        ("reproduce hu-fig5 --trace empty.csv", "empty.csv"),
    ],
)
def test_bad_input_exits_2(cli, tmp_path, words, message):
    (tmp_path / "empty.csv").touch()
    code, _, error = cli(*words.split())
    assert code == 2 and message in error


def test_a_search_prints_its_answer_and_the_points_tried(cli, tmp_path):
    words = ("--vary=machine=12..40:4", "--goal=mean_wait<=1min", "--json")
    result = json.loads(cli("search", busy_log(tmp_path).source, *words)[1])
    meeting = [int(run["machine"]) for run in result["runs"] if run["mean_wait"] <= 60]
    assert (result["value"], result["proven"], len(result["tried"])) == (min(meeting), True, 8)


def test_reproduce_lists_studies_and_judges_one(cli, tmp_path):
    assert "cui-backfill" in cli("reproduce")[1]
    code, text, _ = cli("reproduce", "hu-fig2", "--out", tmp_path / "points.csv")
    assert code == 0 and text.count("HOLDS") == 2
    assert pd.read_csv(tmp_path / "points.csv")["published"].count() == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_script_needs_no_main_guard_and_a_terminated_sweep_writes_its_rows(tmp_path, home):
    script, out = tmp_path / "study.py", tmp_path / "rows.csv"
    script.write_text("from schedscope.cli import main\nprint('top')\nmain()")
    words = ["sweep", "tour", "--vary=seed=1..600", "--workers=2", f"--out={out}"]
    with subprocess.Popen(
        [sys.executable, script, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and len(list(home.glob("sweeps/*/" + "?" * 64))) < 3:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        printed, error = process.communicate(timeout=60)
    assert (process.returncode, printed) == (130, "top\n")
    assert re.fullmatch(r"Stopped after \d+ of 600 runs. Repeat the command to resume.\n", error)
    assert 2 <= pd.read_csv(out)["mean_wait"].count() < 600


def test_a_stopped_sweep_says_that_it_will_repeat_a_plug_ins_runs(cli):
    @ss.register
    class Interrupts(ss.Order):
        def key(self, job, now):
            raise KeyboardInterrupt

    code, _, warnings = cli("sweep", "teaching", "--vary=order=fifo,interrupts", "--workers=1")
    assert code == 130 and "after 1 of 2 runs" in warnings
    assert "use a plug-in are made again" in warnings


def test_the_command_in_a_report_repeats_its_sweep(cli):
    vary = {"speeds": [[1, 2], [1, 2, 3]], "algorithm": "heft,caeft"}
    result = ss.sweep("imaging", vary, lab="workflow", tasks=20, windows=2, workers=1)
    result.report("sweep.html")
    line = re.search("<pre>schedscope (sweep .*?)</pre>", Path("sweep.html").read_text("utf-8"))
    assert cli(*shlex.split(html.unescape(line[1])), "--fresh", "--workers=1")[0] == 0
    repeated = pd.read_csv("results.csv")["makespan"]
    assert repeated.tolist() == pytest.approx(result.table["makespan"].tolist())
