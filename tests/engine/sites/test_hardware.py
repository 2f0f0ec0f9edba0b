"""Buying and retiring nodes by their description."""

import json

import pytest

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.sites.changes import hardware_of, parse_nodes, with_nodes
from schedscope.engine.sites.model import Site
from schedscope.engine.studies.configuration import configuration
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.studies.sweep.plan import plan_sweep
from support.random_sites import sacct_row as job
from support.random_sites import write_sacct, write_site

MIXED = {
    "nodes": [
        {"names": "g[1-2]", "cpus": 8, "memory": 8000, "gpus": {"v100": 2}, "threads": 2},
        {"names": "h1", "cpus": 16, "memory": 8000, "gpus": {"p100": 4}},
    ],
    "partitions": [{"name": "gpu", "nodes": "g[1-2],h1"}],
}
SITE = Site(**MIXED)


def nodes_after(text):
    site = with_nodes(SITE, parse_nodes(text))
    assert site.indices(site.partitions[0].nodes) == list(range(len(site.each_node)))
    return {name: (kind.cpus, kind.gpus) for name, kind in site.each_node}


@pytest.fixture
def scenario(tmp_path):
    rows = [job(n, 0, 100, gpus=gpus) for n, gpus in enumerate(["v100=2"] * 3 + ["4", "4"], 1)]
    source, site = write_sacct(tmp_path / "log.txt", rows), write_site(tmp_path / "s.toml", MIXED)
    return BatchScenario.parse({"source": source, "site": site})


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("gpu:1", (8, 8000, {"v100": 2}, 2)),
        ("gpu:1/gpus=8", (8, 8000, {"v100": 8}, 2)),
        ("gpu:2/CPUs=63/mem=512GB/gpus=a100:8+t4:1", (63, 524288, {"a100": 8, "t4": 1}, 1)),
        ("gpu:0/gpus=0/memory=1,024", (8, 1024, {}, 2)),
        ("gpu:-1/gpus=4", (16, 8000, {"p100": 4}, 1)),
    ],
)
def test_what_is_not_given_is_as_in_the_commonest_node(item, expected):
    kind = hardware_of(SITE, item)
    assert (kind.cpus, kind.memory, kind.gpus, kind.threads) == expected


def test_each_item_goes_by_the_site_as_it_was():
    found = nodes_after("gpu:-2 gpu:3/cpus=64, gpu:1/gpus=a100:1 gpu:-1/cpus=16")
    large = dict.fromkeys(["g3", "g4", "g5"], (64, {"v100": 2}))
    assert found == large | {"g6": (8, {"a100": 1})}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gpu:1/disks=2", "no part of a node 'disks'"),
        ("gpu:1/cpus=", "does not describe a node"),
        ("gpu:1/big/cpus=2", "does not describe a node"),
        ("gpu:1/cpus=0", "CPUs cannot be '0'"),
        ("gpu:1/memory=much", "memory cannot be 'much'"),
        ("gpu:1/gpus=a100", "GPUs cannot be 'a100'"),
        ("gpu:1/gpus=<b>:1", "is not a node's GPUs"),
        ("gpu:1/cpus=2/cpu=3", "gives cpus twice"),
        ("gpu/cpus=2", "gives no number of nodes"),
        ("gpu:-1/gpus=3", "no such node to retire. It has /cpus=8/memory=8000/gpus=v100:2 and"),
        ("gpu:-2/cpus=16", "it has 1 of that kind"),
    ],
)
def test_a_description_that_makes_no_sense_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        nodes_after(text)


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_jobs_that_name_another_type_cannot_use_new_gpus_and_the_run_says_so(scenario, pseudonyms):
    run = execute(
        scenario.replace(add_nodes="gpu:1/gpus=r9:8 gpu:-1/gpus=p100:4", pseudonyms=pseudonyms)
    )
    assert run.audit.passed and run.jobs["start"].tolist()[:3] == [0, 0, 101]
    assert any("lack the type of GPU that 3 jobs asked" in each for each in run.input.notices)
    assert ("p100" in json.dumps([run.facts, run.scenario.add_nodes])) != pseudonyms
    again = execute(run.scenario.replace(source=scenario.source, site=scenario.site))
    assert again.jobs["start"].equals(run.jobs["start"])


def test_a_branch_buys_hardware_and_the_lines_say_so(scenario):
    later = scenario.branched(50, add_nodes="gpu:1/gpus=8/cpus=32")
    run = execute(later)
    assert run.audit.passed and LAB.job_table(run)["nodes"].tolist()[2::2] == ["g3", "g3"]
    assert "NodeName=g3 CPUs=32 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:v100:8" in configuration(
        later
    )
    with pytest.raises(InputError, match="cannot change nodes that were added before"):
        execute(later.replace(add_nodes="gpu:1"))


@pytest.mark.parametrize("values", ["gpu:2..4:2/cpus=8/gpus=a100:8", "gpu:1/gpus=2,gpu:1/gpus=4"])
def test_a_sweep_varies_the_number_or_the_hardware(scenario, values):
    plan = plan_sweep(scenario, [parse_axis(f"add-nodes={values}")])
    assert list(plan.numbers("add_nodes").values()) == [2, 4]
