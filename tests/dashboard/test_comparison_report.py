"""What the report of a comparison says of each of its runs."""

import html
import re

import pytest

import schedscope as ss

# On 4 nodes C waits behind B under FCFS, and on 2 nodes B is rejected.
LOG = "job,submit,runtime,size,requested\nA,0,60,2,60\nB,0,60,4,60\nC,0,30,2,30\n"


@pytest.fixture
def report(tmp_path):
    (log := tmp_path / "log.csv").write_text(LOG)
    first = ss.simulate(log, machine=4, policy="fcfs")
    changes = [{"policy": "easy"}, {"machine": 2}, {"machine": 8}, {"machine": 6}, {"load": 2}]
    ss.compare(first, *(first.vary(**each) for each in changes)).report(tmp_path / "out.html")
    return (tmp_path / "out.html").read_text("utf-8")


def texts(report, id, tag):
    part = re.search(
        rf'(?s)id="{id}".*?</(section|div)>\n(<section|<div class="fig|</main)', report
    )
    return [html.unescape(text) for text in re.findall(rf"<{tag}>(.*?)</{tag}>", part[0])]


def test_the_headline_has_a_row_for_each_of_six_runs(report):
    rows = [re.findall("<td>(.*?)</td>", row) for row in texts(report, "headlines", "tr")[1:]]
    assert [(name[0], wait) for name, wait, *_ in rows] == [
        *(("A", "1 min"), ("B", "20 s"), ("C", "30 s")),
        *(("D", "0 s"), ("E", "20 s"), ("F", "1 min")),
    ]


def test_a_warning_and_an_assumption_name_the_runs_that_they_are_about(report):
    (warning,) = re.findall(r'(?s)class="notice warning">.*?<span>(.*?)</span>', report)
    assert warning == "C: The machine could never hold 1 of the jobs."
    assumed = texts(report, "assumptions", "li")
    assert any(line.startswith("The audit passed") for line in assumed)
    checked = [line.partition(":")[0] for line in assumed if "The audit checked" in line]
    assert sorted(re.findall(r"\b[A-F]\b", " ".join(checked))) == [*"ABCDEF"]
    assert len(checked) > 1


def test_each_finding_says_which_run_it_is_about(report):
    found = texts(report, "findings", "li")
    assert {line.partition(": ")[0] for line in found} == {f"{x} against A" for x in "BCDEF"}
    assert "B against A: Mean wait falls from 1 min in A to 20 s in B." in found
