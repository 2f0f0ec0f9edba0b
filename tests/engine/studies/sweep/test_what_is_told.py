"""What a sweep says of itself is true of the runs that it made."""

import shlex
import subprocess
import sys

import pandas as pd
import pytest

from schedscope.dashboard.figures.sweeps import sweep_figures
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.studies.sweep.summary import choose_baseline
from support import ROOT
from support.sweeps import busy_log, finished, planned, write_log


def test_a_stopped_sweep_counts_the_windows_that_it_finished(tmp_path):
    sweep = finished(planned(busy_log(tmp_path), "load=1,2", windows=4))

    def title():
        figures = sweep_figures(sweep, "mean_wait", choose_baseline(sweep.plan))
        return figures["curves"].layout.title.text

    assert title().endswith("mean of 4 windows")
    sweep.outcomes[2:4] = sweep.outcomes[6:8] = None, None
    assert title().endswith("mean of 2 of 4 windows")
    sweep.outcomes[5] = None
    assert title().endswith("mean of 1 to 2 of 4 windows")


def test_each_log_has_its_own_machine_in_the_notes(tmp_path):
    logs = [write_log(tmp_path / f"{size}.csv", [(0, 10, size)]) for size in (8, 32)]
    notes = finished(planned(BatchScenario(source=logs[0]), f"source={'|'.join(logs)}")).notes
    small, large = (note for note in notes if "The machine" in note)
    assert small.startswith("For source=8") and "with 8 nodes" in small
    assert large.startswith("For source=32") and "with 32 nodes" in large


@pytest.mark.slow
def test_the_command_in_a_report_gives_the_same_summary(tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "schedscope", *words, "--workers", "1"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return pd.read_csv(tmp_path / "summary.csv")

    plugin = tmp_path / "my_plugins.py"
    plugin.write_bytes((ROOT / "examples" / plugin.name).read_bytes())
    asked = "sweep teaching --vary policy=fcfs,greedy --metric max_wait --baseline policy=greedy"
    first = run(*asked.split(), "--plugin", plugin, "--report=r.html", "--summary=summary.csv")
    page = (tmp_path / "r.html").read_text("utf-8")
    command = page[page.index("schedscope sweep teaching") :].partition("<")[0]
    (tmp_path / "summary.csv").unlink()
    assert run(*shlex.split(command)[1:], "--summary=summary.csv").equals(first)
