"""Tables of tasks, the text of events, and what is refused."""

import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.feedback import limits
from schedscope.engine.feedback.samples import render_frames
from schedscope.engine.feedback.workload import load
from support.feedback import audited, scenario


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "tasks.csv").write_text(text)
        return str(tmp_path / "tasks.csv")

    return write


def test_a_table_gives_names_and_sizes_and_accounts_for_every_row(table):
    source = table("Task;Runtime (min);Note\nb;1,5;x\nempty;0;y\na;0,5;z\n")
    run = audited(source=source, times="2", latency=0)
    assert run.jobs[["job_id", "end"]].to_numpy().tolist() == [["b", 180], ["a", 240]]
    assert (run.input.rows, run.input.jobs, run.input.lines) == (3, 2, {"size of 0": [3]})


@pytest.mark.parametrize(
    ("text", "column"),
    [("3\n4\n", None), ("id,effort\n1,3\n2,4\n", None), ("a,b\n1,3\n2,4\n", "b")],
)
def test_sizes_come_from_the_only_other_column_or_the_one_named(table, text, column):
    assert load(scenario(source=table(text), column=column)).sizes.tolist() == [3, 4]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("task,size\na,1\nb,-2\n", "line 3, column 'size' is '-2'"),
        ("task,size\na,1\nb,\n", "line 3.*a size from 0"),
        ("task,size\na,1\na,2\n", "line 3.*an id of its own"),
        ("task,size\na,0\n", "no task with a size above 0"),
        ("a,b\n1,2\n", "Say which one"),
        ('{"tasks": []}', "not a table"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(table, text, complaint):
    with pytest.raises(InputError, match=complaint):
        load(scenario(source=table(text)))


@pytest.mark.parametrize(("last", "ids"), [(7, ["a", "b"]), (2, ["a", "b", "Total"])])
def test_a_last_row_is_a_total_only_if_it_adds_up(table, last, ids):
    read = load(scenario(source=table(f"task,size\na,3\nb,4\nTotal,{last}\n")))
    assert (read.ids, read.intake.rows) == (ids, 3)


def test_the_sample_file_is_what_its_command_makes():
    assert load(scenario(source="render")).sizes.tolist() == render_frames()["seconds"].tolist()


def test_events_have_one_spelling():
    typed = scenario(events=["9: Revive :p1", "2.50:slow:P1=4.0", "1e1:join:spare=3"])
    assert typed.events == "2.5:slow:P1=4;9:revive:P1;10:join:SPARE=3"


@pytest.mark.parametrize(
    ("option", "value", "complaint"),
    [
        ("times", "2,0", "time cannot be '0'"),
        ("times", "2000x1", "at most 1,024"),
        ("tasks", 500_001, "1 to 500,000"),
        ("shares", "100,120", "CPU share cannot be '120'"),
        ("latencies", "1,1,1,1", "more latencies than the 3"),
        ("timeout", 10, "healthy processors"),
        ("events", "-1:fail:P1", "time cannot be '-1'"),
        ("events", "5:crash:P1", "no event 'crash'"),
        ("events", "5:fail:P4", "named 'P4'"),
        ("events", "5:fail:N1;6:join:N1=2", "at 5 s, named 'N1'"),
        ("events", "5:join:P1=2", "there already"),
        ("events", "5:slow:P1", "how many times slower"),
        ("events", "5:fail:P1=2", "takes no value"),
    ],
)
def test_a_bad_option_is_named(option, value, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        scenario(**{option: value})
    assert refusal.value.option == option


@pytest.mark.parametrize(
    "options",
    [
        {"keep_alive": 1e-6},
        {"latency": 1e9},
        {"latency": 1e4, "mode": "single"},
        {"timeout": 1e9, "events": "5:fail:P1"},
        {"scheduler_time": 1e8},
        {"times": "1,1e9"},
        {"events": "3:slow:P3=1e6"},
    ],
    ids=str,
)
def test_an_almost_endless_run_is_refused_before_its_keep_alives_are_sent(options):
    with pytest.raises(InputError, match="would last") as refusal:
        audited(**options)
    assert refusal.value.option == "keep_alive"


def test_a_run_that_could_not_be_foreseen_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_KEEP_ALIVES", 100)
    with pytest.raises(InputError, match="sends over 100 keep-alives"):
        audited(tasks=40, times="1", latency=20, events="1e5:fail:P1")


def test_an_endless_copy_of_a_task_that_another_can_end_is_no_reason_to_refuse():
    run = audited(tasks=12, times="10,10", events="5:pause:P1;50:revive:P1;51:slow:P1=1e6")
    assert run.metrics["makespan"] < 200


def test_a_long_outage_costs_no_keep_alives():
    run = audited(tasks=5, times="1", events="3:fail:P1;1e9:revive:P1")
    assert run.metrics["makespan"] > 1e9
