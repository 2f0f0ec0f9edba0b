"""A log with dates is told in dates, and they read back."""

import numpy as np
import pytest

from schedscope.dashboard.figures.comparison import comparison_figures
from schedscope.dashboard.views import figures_of
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.labs import execute
from schedscope.engine.studies.compare import findings
from schedscope.engine.traces.load import load_trace
from schedscope.engine.traces.selection import time_in

# Berlin's clocks went back from 03:00 to 02:00 that night, so job 1 runs for four hours.
LOG = """\
job_id,submit,start,runtime,size,requested
1,2025-10-26T00:30:00+02:00,2025-10-26T00:30:00+02:00,14400,4,14400
2,2025-10-26T02:10:00+02:00,2025-10-26T03:30:00+01:00,600,4,600
3,2025-10-26T02:10:00+01:00,2025-10-26T03:40:00+01:00,600,1,600
"""


@pytest.fixture
def scenario(tmp_path):
    (path := tmp_path / "jobs.csv").write_text(LOG)
    return BatchScenario(source=str(path), machine="4", timezone="Europe/Berlin")


def test_sentences_give_the_dates_of_the_logs_zone(scenario):
    run = execute(scenario)
    assert LAB.explain(run, 1, 0).text == "Arrives at 2025-10-26 02:10:00."
    assert LAB.explain(run, 2, 0).text == "Arrives at 2025-10-26 02:10:00+01:00."
    assert "reservation for 2025-10-26 03:30:00" in LAB.explain(run, 1, 7000).text
    assert any("2025-10-26 03:30:00" in run.describe(step) for step in range(len(run.events)))
    other = execute(scenario.replace(machine="5"))
    assert "first differ at 2025-10-26 02:10:00+01:00." in findings(run, other)[-1]


def test_a_window_keeps_its_dates_and_a_load_factor_has_none(scenario):
    assert execute(scenario.replace(since="1h")).when(0) == "2025-10-26 02:10:00"
    assert LAB.explain(execute(scenario.replace(load=2)), 1, 0).text == "Arrives at 00:50:00."


def test_every_moment_that_is_printed_reads_back(scenario):
    run, trace = execute(scenario), load_trace(scenario)
    for time in range(0, 6 * 3600, 601):
        assert time_in(trace, run.when(time), scenario, "since") == time


def test_axes_have_dates_unless_the_runs_begin_apart(scenario):
    run = execute(scenario)
    axis = figures_of(run)["timeline"].layout
    ticks = dict(zip(np.array(axis.xaxis.tickvals), axis.xaxis.ticktext, strict=True))
    assert ticks[210 * 60 / axis.meta["seconds"]] == "03:00"

    def curve(other):
        figures = comparison_figures([run, execute(other)]).values()
        return next(each for each in figures if each.layout.title.text == "Utilisation")

    together = curve(scenario.replace(policy="fcfs"))
    assert together.layout.xaxis.title.text == "Time (Europe/Berlin)"
    assert together.data[0].x[0] == np.datetime64("2025-10-26T00:30:00")
    assert curve(scenario.replace(since="1h")).layout.xaxis.title.text == "Time (h)"
