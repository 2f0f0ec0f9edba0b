import random

import numpy as np
import pytest

import schedscope as ss
from schedscope.engine.core.errors import InputError
from schedscope.engine.traces import load
from schedscope.engine.traces.edits import parse_edits, spell_edits
from schedscope.engine.traces.load import default_processors, load_trace
from schedscope.engine.traces.options import TraceOptions
from schedscope.engine.traces.windows import windows
from support import logs
from support.grouped import SITE
from support.logs import as_read, read


def ids(trace):
    return [int(job) for job in trace.jobs["job_id"]]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"first": 3}, [41, 42, 43]),
        ({"since": "10min"}, [43, 44, 45]),
        ({"until": 600}, [41, 42]),
        ({"since": "2025-03-20"}, [45]),
        ({"since": "19/03/2025 10:00:30", "until": "2025-03-19T11:10+01:00"}, [42]),
        ({"since": "2025-03-19 10:05", "timezone": "Asia/Tokyo"}, [43, 44, 45]),
        ({"users": "ADA, zoë"}, [41, 43, 44]),
        ({"users": "!ada", "first": 2}, [42, 43]),
        ({"users": "ben", "partitions": "main"}, [45]),
        ({"users": "user-2"}, [42, 45]),
    ],
)
def test_selection(tmp_path, options, kept):
    trace = read(tmp_path, logs.sacct(), **options)
    assert ids(trace) == kept
    assert trace.jobs["submit"][0] == 0
    assert (trace.intake.jobs, trace.intake.selected) == (5, len(kept))
    assert default_processors(trace) == (8, "the recorded peak use")


@pytest.mark.parametrize(
    ("options", "kept", "unstarted"),
    [
        ({"accounts": "privbio"}, [1, 3, 6], []),
        ({"accounts": "privchem,privgeo"}, [2, 4], ["5"]),
        ({"qos": "!privhigh"}, [2, 6], ["5"]),
        ({"queues": "privlow", "partitions": "!privdebug"}, [2, 6], []),
    ],
)
def test_groups_select_jobs_and_those_that_never_started(tmp_path, options, kept, unstarted):
    trace = read(tmp_path, SITE, **options)
    assert (ids(trace), trace.unstarted["job_id"].tolist()) == (kept, unstarted)


def test_jobs_in_no_group_are_selected_as_they_are_shown(tmp_path):
    log = "id,submit,runtime,size,account\n1,0,5,1,bio\n2,1,5,1,\n"
    assert [ids(read(tmp_path, log, accounts=text)) for text in ("(none)", "!(none)")] == [[2], [1]]


def test_swf_queues_answer_to_their_titles_and_its_header_gives_dates(tmp_path):
    assert ids(read(tmp_path, logs.swf(), queues="debug", since="2025-03-19 10:01")) == [44]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"users": "adda"}, "Did you mean 'ada'"),
        ({"users": "ben,!ada", "pseudonyms": True}, "Write user-2,!user-1 instead"),
        ({"queues": "x"}, "names no queues"),
        ({"since": "9d"}, "covers 1 d 7 h, from 2025-03-19"),
        ({"since": "soon"}, "Cannot tell"),
        ({"since": "03/04/2025"}, "year-month-day"),
        ({"until": "1h", "since": "2h"}, "ends before"),
        ({"timezone": "../x"}, "no time zone"),
        ({"units": "runtime=fortnight"}, "no unit"),
        ({"columns": "sumbit=x"}, "Did you mean 'submit'"),
        ({"columns": "submit=Sumbit"}, "Did you mean 'Submit'"),
        ({"size_by": "gpus"}, "no column of GPUs"),
        ({"edits": "41:size=0"}, "whole number"),
        ({"edits": "99:size=2"}, "no job '99'"),
    ],
)
def test_bad_options_name_their_control(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(tmp_path, logs.sacct(), **options)
    assert refusal.value.option == next(iter(options))


def test_load_scales_arrivals_and_keeps_recorded_waits(tmp_path):
    jobs = read(tmp_path, logs.swf(), load=2, since=30).jobs
    assert jobs["submit"].tolist() == [0, 285, 285, 54_985]
    assert (jobs["recorded_start"] - jobs["submit"]).tolist() == [0, 4800, 104_800, 0]


def test_default_machine(tmp_path):
    assert default_processors(read(tmp_path, logs.swf())) == (8, "the size the file states")
    overlapping = "submit,wait,runtime,size\n0,0,0.3,2\n0.1,0,0.2,3\n0.3,0,1,4\n"
    assert default_processors(read(tmp_path, overlapping))[0] == 5
    unstarted = read(tmp_path, overlapping.replace("wait", "x"), first=1)
    assert default_processors(unstarted) == (4, "the size of the largest job")


def test_edits_change_add_and_drop_without_touching_the_cached_file(tmp_path):
    edits = "41:drop;43:size=2,requested=1h;45:size=1;n%3Bew:submit=1min,runtime=5,size=3"
    assert as_read(read(tmp_path, logs.swf(), first=3, edits=edits))[::2] == [
        ["42", 0, 95, 2, 600],
        ["43", 570, 100_000, 2, 3600],
    ]
    assert read(tmp_path, logs.swf(), edits=edits).jobs["job_id"][1] == "n;ew"
    assert as_read(read(tmp_path, logs.swf())) == logs.EXPECTED
    assert parse_edits(spell_edits(parse_edits(edits))) == parse_edits(edits)


def test_pseudonyms_do_not_depend_on_the_selection(tmp_path):
    jobs = read(tmp_path, logs.sacct(), pseudonyms=True, since=600).jobs
    assert jobs["user"].tolist() == ["user-3", "user-1", "user-2"]
    assert set(jobs["name"]) == {"job-1"}


def test_a_file_is_parsed_once_for_each_way_of_reading_it(tmp_path, monkeypatch):
    calls, parse = [], load.read_trace
    monkeypatch.setattr(load, "read_trace", lambda *given: calls.append(1) or parse(*given))
    for options in ({}, {"first": 2}, {"load": 3}, {"size_by": "cpus"}, {}):
        read(tmp_path, "counted\n" + logs.sacct(), **options)
    assert len(calls) == 2


@pytest.mark.parametrize("seed", range(12))
def test_windows_hold_each_selected_job_once(tmp_path, seed):
    rng = random.Random(seed)
    rows = [[job, round(rng.random() ** 4 * 40) * 0.7, 5, 1] for job in range(60)]
    (tmp_path / "log").write_text(logs.joined([["id", "submit", "runtime", "size"], *rows]))
    options = TraceOptions(source=str(tmp_path / "log"), first=rng.choice([None, 50]), since="0.5")
    count = rng.randint(1, 7)
    traces = map(load_trace, windows(options, count))
    parts = [np.array(ids(each))[each.jobs["submit"] >= each.counted_from] for each in traces]
    assert len(parts) == count
    assert [job for part in parts for job in part] == ids(load_trace(options))
    with pytest.raises(InputError, match="fewer windows"):
        windows(options, 61)


def test_options_stored_for_a_windows_1252_file_still_find_its_names(tmp_path):
    text = "submit;runtime;Größe (Kerne);user\n0;10;4;Müller\n5;3’600;1\xa0024;Möller\n"
    (log := tmp_path / "log.csv").write_bytes(text.encode("cp1252"))
    jobs = ss.inspect(log, columns="size=größe", users="Möller").jobs
    assert jobs[["runtime", "size"]].to_numpy().tolist() == [[3600, 1024]]
