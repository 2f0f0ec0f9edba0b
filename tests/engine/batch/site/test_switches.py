"""A site's switches: reading topology.conf, and choosing nodes by it."""

import random
from dataclasses import replace

import pytest

from schedscope.engine.batch.allocators.switches import over_many_leaves, under_lowest_switch
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.topology.grid import mask_of, nodes_of
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.sites.changes import with_nodes
from schedscope.engine.sites.hosts import expand
from schedscope.engine.sites.lines import slurm_lines
from schedscope.engine.sites.load import load_site
from schedscope.engine.sites.stored import from_toml, to_toml
from support.random_sites import random_scenario, register_greedy, with_switches
from support.random_sites import sacct_row as job
from support.site_files import says, site_of, written

CONF = "NodeName=n[1-8] CPUs=4\nPartitionName=p Nodes=ALL\nTopologyPlugin=topology/tree\n"
LEAVES = "SwitchName=s0 Nodes=n[1-4]\nSwitchName=s1 Nodes=n[5-8] LinkSpeed=900\n"
TREE = LEAVES + "SwitchName=top Switches=s[0-1]\n"
SHOWN = """\
SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[1-4]
SwitchName=s1 Level=0 LinkSpeed=900 Nodes=n[5-8]
SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-8] Switches=s[0-1]
"""
EIGHT = [{"names": "n[1-8]", "cpus": 4}]


def whole(number, nodes, submit=0):
    return job(number, submit, 100, nodes=nodes, cpus=4 * nodes)


def nodes(run):
    return LAB.job_table(run)["nodes"].tolist()


def switches(text):
    return [each.model_dump() for each in site_of(CONF, topology=text).switches]


def test_the_file_and_what_scontrol_shows_give_one_tree_that_the_toml_keeps(tmp_path):
    site = site_of(CONF, topology=TREE)
    assert site.tree == (["top", "s0", "s1"], [-1, 0, 0], [1, 0, 0], [1] * 4 + [2] * 4)
    assert not site.notes.not_modelled
    assert site_of(CONF, shown=SHOWN, stale=LEAVES).switches == site.switches
    assert from_toml(to_toml(site)) == site
    written(tmp_path, {"slurm.conf": CONF, "topology.conf": TREE})
    assert load_site(str(tmp_path / "slurm.conf")).switches == site.switches


def test_spines_over_the_same_leaves_count_as_one():
    leaves = "".join(f"SwitchName=s{n} Nodes=n[{2 * n + 1}-{2 * n + 2}]\n" for n in range(4))
    above = {"a0": "s[0-1]", "a1": "s[0-1]", "a2": "s[2-3]", "a3": "s[2-3]"}
    above |= {"c0": "a0,a3", "c1": "a1,a2"}
    text = leaves + "".join(f"SwitchName={n} Switches={below}\n" for n, below in above.items())
    tree = site_of(CONF, topology=text).tree
    assert (tree.parents, tree.levels) == ([-1, 0, 0, 1, 1, 2, 2], [2, 1, 1, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("conf", "text", "note"),
    [
        (CONF.replace("tree", "block"), "BlockName=b Nodes=n[1-8]\n", "topology/block: nodes are"),
        (CONF.replace("tree", "none"), TREE, "no TopologyPlugin selects it"),
        (CONF + "TopologyParam=TopoOptional\n", TREE, "TopoOptional: nodes are chosen without"),
    ],
)
def test_a_topology_that_is_not_used_is_reported(conf, text, note):
    site = site_of(conf, topology=text)
    assert not site.switches and says(site.notes.assumed + site.notes.not_modelled, note)


def test_nodes_that_are_listed_twice_unknown_or_left_out_are_reported():
    site = site_of(CONF, topology="SwitchName=s0 Nodes=n[1-4]\nSwitchName=s1 Nodes=n[4-7],x1\n")
    assert site.switches[1].nodes == "n[5-7]"
    for words in (("several leaf", "n4"), ("no file defines", "x1"), ("no switch", "n8")):
        assert says(site.notes.assumed, *words)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("SwitchName=top Switches=s[0-2]", "switch 's2'"),
        ("SwitchName=top Switches=top,s0", "top is below itself"),
        ("SwitchName=s0 Switches=s1", "'s0' is defined more than once"),
        ("SwitchName=top Switches=s0 s1", "line 3: 's1' is not a setting"),
        ('SwitchName="top Switches=s0"', "line 3: a switch needs a name, and Nodes or Switches"),
    ],
)
def test_a_broken_topology_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        site_of(CONF, topology=LEAVES + line)


def test_added_nodes_join_a_leaf_and_retired_ones_leave_it():
    site = site_of(CONF, topology=TREE)
    assert "SwitchName=s1 Nodes=n[5-10]" in slurm_lines(site, with_nodes(site, {"p": 2}))
    assert with_nodes(site, {"p": -5}).tree.names == ["s0"]


def test_a_job_keeps_to_one_leaf_where_the_order_of_nodes_would_split_it(simulate):
    rows = [whole(1, 3), whole(2, 3), whole(3, 2)]
    assert nodes(simulate(rows, nodes=EIGHT)) == ["n[1-3]", "n[4-6]", "n[7-8]"]
    run = simulate(rows, nodes=EIGHT, switches=switches(TREE))
    assert nodes(run) == ["n[1-3]", "n[5-7]", "n[4,8]"]


def test_weight_comes_before_the_switches(simulate):
    kinds = [{"names": "n[1-3,6-8]", "cpus": 4, "weight": 5}, {"names": "n[4-5]", "cpus": 4}]
    assert nodes(simulate([whole(1, 2)], nodes=kinds, switches=switches(TREE))) == ["n[4-5]"]


@pytest.mark.parametrize("rule", [under_lowest_switch, over_many_leaves])
def test_whole_nodes_are_chosen_as_on_a_machine_of_that_shape(rule, simulate):
    listed = [{"name": f"s{n}", "nodes": f"n[{4 * n}-{4 * n + 3}]"} for n in range(6)]
    listed += [{"name": f"a{n}", "switches": f"s[{2 * n}-{2 * n + 1}]"} for n in range(3)]
    site = {"nodes": [{"names": "n[0-23]", "cpus": 4}], "dragonfly": rule is over_many_leaves}
    site["switches"] = [*listed, {"name": "top", "switches": "a[0-2]"}]
    rng = random.Random(0)
    rows = [whole(n + 1, rng.choice([1, 2, 3, 5, 6, 9]), 30 * n) for n in range(25)]
    run = simulate(rows, {"policy": "fcfs"}, **site)
    held = [mask_of(int(name[1:]) for name in expand(each)) for each in nodes(run)]
    taken, ended = run.jobs["taken_step"], run.jobs["end_step"]
    for own, step in zip(held, taken, strict=True):
        busy = sum(held[at] for at in run.jobs.index[(taken < step) & (step < ended)])
        expected = rule([4, 8, 24], own.bit_count(), 2**24 - 1 - busy)
        assert list(nodes_of(own)) == list(nodes_of(expected))


def test_no_job_spans_leaves_that_nothing_joins(simulate):
    rows = [whole(1, 3), whole(2, 3), whole(3, 2), whole(4, 5)]
    run = simulate(rows, nodes=EIGHT, switches=switches(LEAVES))
    assert run.jobs["start"].tolist()[:3] == [0, 0, 101]
    assert "2 have too little free under any one top switch" in LAB.explain(run, 2, 50)
    assert "over the 4 nodes that it may have" in LAB.explain(run, 3, 50)

    joined = simulate(rows[:3], nodes=EIGHT, switches=switches(TREE))
    apart = replace(joined, facts=joined.facts | {"site": run.facts["site"]})
    assert "Job 3 ran on nodes that no switch joins." in LAB.audit(apart)


def test_pseudonyms_hide_the_switches_and_keep_the_choice(simulate):
    site = {"nodes": EIGHT, "switches": switches(TREE.replace("top", "secret"))}
    rows = [whole(1, 3), whole(2, 3)]
    run = simulate(rows, {"pseudonyms": True}, **site)
    assert "secret" not in str(run.facts) and "s0" not in str(run.facts)
    assert nodes(run) == ["node[00001-00003]", "node[00005-00007]"]


@pytest.mark.parametrize("seed", range(6))
def test_a_random_site_with_switches_passes_the_audit(seed, tmp_path):
    register_greedy()
    assert execute(with_switches(random_scenario(seed, tmp_path), seed)).audit.violations == ()
