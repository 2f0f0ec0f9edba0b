"""What-ifs on a site: their lines of configuration, their branches and their ranges."""

import pytest

import schedscope as ss
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.studies.compare import PartitionWait, labels, partition_waits
from schedscope.engine.studies.configuration import CONCEALED, configuration
from schedscope.engine.studies.divergence import first_difference
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.studies.sweep.plan import plan_sweep
from support import ROOT

DEMO = BatchScenario.parse({"source": "busy-site", "site": "busy-site"})
MORE = DEMO.replace(add_nodes="cpu:2")
NODES = [
    "NodeName=cpu[09-10] CPUs=32 Sockets=2 CoresPerSocket=16 RealMemory=128000",
    "PartitionName=cpu Nodes=cpu[01-10]",
]


def settings(lines):
    return [line for line in lines if not line.startswith("#")]


def test_lines_are_against_the_stored_site_or_against_a_baseline():
    assert configuration(DEMO) == configuration(MORE, MORE) == []
    assert configuration(MORE.replace(policy="recorded")) == []
    assert settings(configuration(MORE)) == NODES
    assert settings(configuration(MORE.replace(weight_age=7), MORE)) == ["PriorityWeightAge=7"]


def test_a_branch_has_only_the_lines_that_its_baseline_lacks():
    first = DEMO.branched(3600, add_nodes="cpu:2")
    lines = configuration(first.branched(7200, weight_age=7), first)
    assert lines[0] == "# From 2025-03-03 10:00:44 on."
    assert settings(lines) == ["PriorityWeightAge=7"]


def test_a_limit_may_name_an_account_that_only_the_log_has():
    conf = ROOT / "sample_traces" / "busy-site" / "slurm.conf"
    (line,) = settings(configuration(DEMO.replace(site=conf, limits="account/physics.shares=5")))
    assert line.startswith("sacctmgr modify account where Name=physics")
    assert line.endswith("set Fairshare=5")


def test_pseudonyms_withhold_the_lines():
    assert configuration(MORE.replace(pseudonyms=True)) == [CONCEALED]


def test_a_report_holds_the_lines(tmp_path):
    ss.simulate("busy-site", site="busy-site", add_nodes="cpu:2").report(tmp_path / "r.html")
    assert "\n".join(NODES) in (tmp_path / "r.html").read_text("utf-8")


def test_a_comparison_gives_each_partitions_wait_and_a_difference_that_is_real():
    runs = execute(DEMO), execute(MORE)
    waits = partition_waits(*runs)
    assert waits[0].name == "cpu"
    for name, *means, _ in waits:
        own = [run.jobs.query("partition == @name", local_dict={"name": name}) for run in runs]
        assert means == pytest.approx([(jobs["start"] - jobs["eligible"]).mean() for jobs in own])
    assert first_difference(*runs).time > 0  # the first job starts at once on either
    by_size = execute(DEMO.replace(order="biggest"))
    assert labels([runs[0], by_size]) == ["A: order priority", "B: order biggest"]


@pytest.mark.parametrize(
    ("after", "change"), [(1090, ""), (910, ""), (1200, "▲ 20%"), (500, "▼ 50%")]
)
def test_a_partitions_wait_has_moved_only_beyond_a_tenth(after, change):
    assert PartitionWait("gpu", 1000, after).change == change


def test_lists_and_thousands_survive_a_branchs_text():
    typed = {"add_nodes": "cpu:2,gpu:1; bigmem:1", "limits": "qos/normal.grp_tres/cpu=1,024"}
    later = DEMO.branched(60, **typed).in_force(60)
    assert (later.add_nodes, later.limits) == (
        "cpu:2 gpu:1 bigmem:1",
        "qos/normal.grp_tres/cpu=1024",
    )


def test_a_site_cannot_take_over_from_the_record():
    with pytest.raises(InputError, match="cannot take over"):
        DEMO.replace(policy="recorded").branched(60, policy="slurm")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("add_nodes=cpu:0,cpu:2,cpu:4", [0, 2, 4]),
        ("add_nodes=cpu:-2..2:2", [-2, 0, 2]),
        ("add_nodes=gpu:1 cpu:1..4:x2", [1, 2, 4]),
        ("limits=qos/normal.max_jobs_per_user=2..4", [2, 3, 4]),
        ("add_nodes=cpu:1,gpu:2", []),
    ],
)
def test_values_that_differ_only_in_their_number_are_numbers(text, numbers):
    axis = parse_axis(text)
    assert list(plan_sweep(DEMO, [axis]).numbers(axis.option).values()) == numbers
