"""What a history says about itself: its selection, its spans, and what it does not know."""

import pytest

import schedscope as ss
from support import shared

HEADER = "user,partition,submit,wait,runtime,requested,cpus,state,outcome"
ROWS = (
    "ada,black,0,0,10,20000,2,0,failed",
    "ada,white,60,600,10,13500,2,0,completed",
    "ben,black,120,3600,20,30,4,0,completed",
    "cy,white,180,1200,60,50,1,0,odd",
    "cy,white,240,1200,0,50,1,0,completed",
)


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "jobs.csv").write_text("\n".join([HEADER, *ROWS]))
    return path


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ""),
        ({"partitions": "BLACK"}, ": partition black"),
        (
            {"users": "ada,ben", "partitions": "!white"},
            ": users ada and ben; all partitions except white",
        ),
        ({"since": "1min", "until": "3min"}, ": from 00:01:00 until 00:03:00"),
        ({"until": "9999999d"}, ": until 01:02:20"),
        ({"first": 2}, ": the first 2 jobs"),
    ],
)
def test_the_title_names_the_selection(log, options, words):
    assert repr(ss.history(log, **options)).splitlines()[0] == f"History of jobs.csv{words}"


@pytest.mark.parametrize("title", [None, "May"])
def test_a_report_names_its_selection_by_pseudonym_under_any_title(log, tmp_path, title):
    past = ss.history(log, by="partition", partitions="black", pseudonyms=True)
    past.report(tmp_path / "out.html", title)
    report, (name,) = (tmp_path / "out.html").read_text(), past.groups.index
    assert name != "black"
    assert f"History of jobs.csv: partition {name}" in report
    assert "partition black" not in report


@pytest.mark.parametrize(
    ("by", "words"),
    [
        ("user", "User ben waited longest, 1 h for one job."),
        ("partition", "Partition black waited longest, 30 min on average over 2 jobs."),
    ],
)
def test_the_longest_wait_is_of_the_chosen_grouping(log, by, words):
    assert ss.history(log, by=by).findings()[1].endswith(words)


def test_requests_far_above_runtimes_are_told_apart(log):
    past = ss.history(log, by="user")
    assert "The median job asked for 1,350 times its runtime" in past.findings()[3]
    assert past.groups["request_ratio"]["ben"] == pytest.approx(1.5)
    # Ran past; 1 to 2 times; ...; 1,000 to 10,000 times; more.
    assert list(past.figures()["requests"].data[0].y * 5) == [1, 1, 0, 0, 0, 0, 2, 1]
    assert "median job ended as it started" in ss.history(log, since="4min").findings()[-1]


def test_states_that_are_not_understood_are_no_proof_of_success(log):
    unknown = ss.history(log).findings()[2]
    assert unknown.startswith("Failures are unknown, since")
    assert "--columns state=NAME" in unknown
    assert ss.history(log, columns="state=outcome").findings()[2] == (
        "11.1% of the CPU-hours went to 1 attempt that did not complete: failed. Failures are "
        "unknown for 1 attempt with no state that is understood, 33.3% of the CPU-hours."
    )


@pytest.mark.parametrize("machine", ["2,000", "2000 CPUs", " 2,000 cores", 2000])
def test_a_machine_is_taken_as_the_page_prints_it(log, machine):
    assert "of the machine's 2,000" in ss.history(log, machine=machine).findings()[0]


@pytest.mark.parametrize("machine", ["200 nodes", "many", "CPUs", 0, "3,000,000"])
def test_a_wrong_machine_is_answered_in_the_logs_unit(log, machine):
    with pytest.raises(ss.InputError, match=r"(size in|number of) CPUs"):
        ss.history(log, machine=machine)


def test_time_queued_again_on_a_real_slurm():
    past = ss.history(shared("slurm/busy-site-1-repeat/sacct.txt"))
    assert "19.5 of the 61.9 hours queued in all" in past.findings()[1]
    waits = past.groups.loc["chemistry", ["mean_wait", "mean_wait_with_requeues"]]
    assert list(waits) == pytest.approx([407, 912], abs=0.5)
    drawn = past.figures()["mean-wait-by-account"].data
    assert (drawn[0].x[1] + drawn[2].x[1]) * 60 == pytest.approx(912, abs=0.5)


def test_each_figure_says_which_span_it_covers(tmp_path):
    past = ss.history(shared("slurm/fair-share-1/sacct.txt"))
    past.report(tmp_path / "out.html")
    assert (
        "Utilisation covers only 2025-03-03 08:33 to 15:59" in (tmp_path / "out.html").read_text()
    )
    assert "134 node-hours in the whole period, 2025-03-03 08:08 to 18:57" in past.findings()[0]
    assert any(line.startswith("A replay gives another utilisation") for line in past.assumptions)


@pytest.mark.parametrize(("column", "noun"), [("size", "node"), ("cpus", "CPU")])
def test_a_history_counts_sizes_as_a_replay_does(tmp_path, column, noun):
    (path := tmp_path / "jobs.csv").write_text(f"submit,wait,runtime,{column}\n0,0,3600,2\n")
    assert f"Jobs kept 2 {noun}s busy" in repr(ss.history(path))
    assert ss.simulate(path)._run.resources.noun == noun
