"""Two more CPU nodes help the CPU queue and not the GPU queue, wherever that is tried."""

import re

import pytest

import schedscope as ss
from schedscope.engine.core.units import duration

DEMO = "busy-site --site busy-site"


@pytest.fixture(scope="module")
def waits():
    """Each partition's mean wait, before and after, from the jobs' own times."""

    def means(**options):
        jobs = ss.simulate("busy-site", site="busy-site", **options).jobs
        return (jobs["start"] - jobs["eligible"]).groupby(jobs["partition"]).mean()

    before, after = means(), means(add_nodes="cpu:2")
    assert after["cpu"] < 0.7 * before["cpu"] and after["gpu"] == pytest.approx(before["gpu"], 0.1)
    return {name: (duration(before[name]), duration(after[name])) for name in before.index}


def test_a_what_if_and_its_report_give_before_and_after(cli, tmp_path, waits):
    _, out, _ = cli("run", *DEMO.split(), "--add-nodes", "cpu:2", "--report", "out.html")
    for text in (" ".join(out.split()), (tmp_path / "out.html").read_text()):
        assert "cpu falls from {} to {}".format(*waits["cpu"]) in text
        assert "gpu stays about the same ({}, then {})".format(*waits["gpu"]) in text
    assert "by partition, from" not in cli("run", *DEMO.split())[1]


def test_a_sweep_has_a_column_a_partition_when_resumed_too(cli, tmp_path, waits):
    command = f"sweep {DEMO} --vary add_nodes=cpu:0..2:2 --windows 1 --workers 1 --report out.html"
    for _ in range(2):
        table = cli(*command.split())[1].partition("Mean wait, against")[2].splitlines()[:3]
        header, before, after = (re.split(r"\s{2,}", line.strip())[1:3] for line in table)
        assert (header, before) == (["cpu", "gpu"], [waits["cpu"][0], waits["gpu"][0]])
        assert after[0].startswith(f"{waits['cpu'][1]} ▼") and after[1] == waits["gpu"][1]
    assert after[0] in (tmp_path / "out.html").read_text()
