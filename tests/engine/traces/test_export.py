import io

import pandas as pd

from schedscope.engine.traces.export import jobs_csv, to_evalys, to_swf
from support import logs
from support.logs import EXPECTED, as_read, read


def simulated(trace):
    start = trace.jobs["submit"] + [1, 2, 3, None, 5]
    return trace.jobs.assign(start=start, end=start + trace.jobs["runtime"], nodes="0-1 4")


def test_csv_and_swf_read_back_as_the_same_jobs(tmp_path):
    trace = read(tmp_path, logs.sacct())
    assert as_read(read(tmp_path, jobs_csv(trace))) == EXPECTED
    text = to_swf(trace.jobs, trace, 8)
    assert text.splitlines()[-1] == "45 110000 0 3000 3 -1 -1 3 3600 -1 -1 2 -1 1 -1 1 -1 -1"
    back = read(tmp_path, text)
    assert (as_read(back), back.processors, back.origin) == (EXPECTED, 8, logs.BEGAN)
    assert back.jobs["recorded_start"].equals(trace.jobs["recorded_start"])


def test_a_run_is_exported_with_its_simulated_waits(tmp_path):
    trace = read(tmp_path, logs.sacct())
    for text in (to_swf(simulated(trace), trace), to_evalys(simulated(trace))):
        back = read(tmp_path, text).jobs
        assert (back["recorded_start"] - back["submit"]).tolist() == [1, 2, 3, 5]
    row = pd.read_csv(io.StringIO(to_evalys(simulated(trace)))).iloc[1]
    assert row[["finish_time", "turnaround_time", "allocated_resources"]].tolist() == [
        127,
        97,
        "0-1 4",
    ]


def test_a_formula_stays_text(tmp_path):
    trace = read(tmp_path, logs.table().replace("41,", "=1+1,"))
    assert "\n'=1+1," in jobs_csv(trace)
    assert "\n'=1+1," in to_evalys(simulated(trace))
    assert "=" not in to_swf(trace.jobs, trace)
