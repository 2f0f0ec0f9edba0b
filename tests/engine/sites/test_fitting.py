import pandas as pd
import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.sites.fitting.draft import Choice, Draft
from schedscope.engine.sites.load import load_site
from schedscope.engine.traces.load import load_trace
from support.fitting import EIGHT_NODES, HOUR, as_run, draft_of, jobs_at
from support.recordings import recording


def hardware(site):
    return {name: (kind.cpus, kind.memory, kind.gpus) for name, kind in site.each_node}


def recorded_draft(name):
    trace = load_trace(BatchScenario(source=str(recording(name) / "sacct.txt")))
    return Draft(trace, 3 * HOUR, strict=False, size=None)


@pytest.mark.parametrize("name", ["shared-nodes-1", "shared-nodes-2"])
def test_node_lists_give_the_nodes_and_partitions_of_slurm_conf(name):
    real, draft = load_site(str(recording(name))), recorded_draft(name)
    assert hardware(draft.machine) == hardware(real)
    found, stated = (
        {each.name: (each.nodes, each.default, each.memory_per_cpu) for each in site.partitions}
        for site in (draft.machine, real)
    )
    assert found == stated
    assert not draft.finished(Choice(), 0).outages


def test_preempted_attempts_show_which_qos_gives_way():
    site = recorded_draft("busy-site-1").site(Choice())
    assert (site.preemption.by, site.preemption.mode) == ("qos", "requeue")
    assert {name for each in site.qos for name in each.preempts} == {"scavenger"}


def test_nodes_of_one_name_are_told_apart_where_they_keep_filling_up(tmp_path):
    site = {"nodes": [{"names": "n[1-2]", "cpus": 4}, {"names": "n[3-4]", "cpus": 12}]}
    log = as_run(tmp_path, jobs_at(1.1, 120).assign(cpus=4, runtime=2700), site, listed=True)
    kinds = draft_of(tmp_path, log).machine.nodes
    assert [(each.names, each.cpus) for each in kinds] == [("n[1-2]", 4), ("n[3-4]", 12)]


def at_once(**columns):
    return pd.DataFrame({"submit": 0, "start": 0, "runtime": 600, **columns})


@pytest.mark.parametrize(
    ("columns", "kinds"),
    [
        ({"cpus": [8, 16, 40]}, [(8, 8, 0)]),
        ({"cpus": [1, 2, 4]}, [(7, 1, 0)]),
        ({"cpus": [1, *[48] * 50]}, [(300, 8, 0), (1, 1, 0)]),
        ({"nodes": [3, 5], "cpus": [192, 320]}, [(8, 64, 0)]),
        (
            {"nodes": [1, 1, 1], "cpus": [16, 16, 8], "gpus": [0, 0, 4]},
            [(1, 16, 0), (1, 8, 0), (1, 16, 4)],
        ),
    ],
)
def test_a_pool_holds_the_peak_on_nodes_that_jobs_fill(tmp_path, columns, kinds):
    site = draft_of(tmp_path, at_once(**columns)).machine
    found = [(len(site.indices(k.names)), k.cpus, sum(k.gpus.values())) for k in site.nodes]
    assert found == kinds


def test_partitions_share_a_pool_only_if_their_peaks_never_came_together(tmp_path):
    log = at_once(cpus=[8, 4], partition=["a", "b"])
    apart = draft_of(tmp_path, log).machine
    assert apart.cpus == 12 and len({each.nodes for each in apart.partitions}) == 2
    shared = draft_of(tmp_path, log.assign(start=[0, 600])).machine
    assert shared.cpus == 8 and len({each.nodes for each in shared.partitions}) == 1


@pytest.mark.parametrize(
    ("rules", "cap"),
    [
        ({"qos": [{"name": "low", "max_jobs_per_user": 1}]}, ({"qos": "low"}, True, "", 1)),
        ({"qos": [{"name": "low", "grp_tres": {"cpu": 16}}]}, ({"qos": "low"}, False, "cpu", 16)),
        (
            {"associations": [{"account": "art", "grp_jobs": 2}]},
            ({"account": "art"}, False, "", 2),
        ),
        ({}, None),
    ],
)
def test_a_limit_is_found_where_there_is_one(tmp_path, rules, cap):
    jobs = jobs_at(0.6, qos=["low", "high"], account=["art", "law"])
    draft = draft_of(tmp_path, as_run(tmp_path, jobs, EIGHT_NODES | rules))
    assert draft.caps(0) == [cap] * bool(cap)


@pytest.mark.parametrize("name", ["shared-nodes-1", "shared-nodes-2"])
def test_a_full_partition_is_not_taken_for_a_limit(name):
    assert recorded_draft(name).caps(0.1) == []


@pytest.mark.parametrize("nodes", ["n[1-8]", "n[7-8]"])
def test_an_outage_is_found_with_its_nodes_and_times(tmp_path, nodes):
    outage = {"nodes": nodes, "start": "10h", "end": "16h", "state": "drain"}
    jobs = jobs_at(0.85, user=list("abcdefghijklmnop"))
    log = as_run(tmp_path, jobs, EIGHT_NODES | {"outages": [outage]}, listed=True)
    site = draft_of(tmp_path, log).site(Choice())
    assert {node for each in site.outages for node in site.indices(each.nodes)} == {
        *site.indices(nodes)
    }
    for each in site.outages:
        assert (each.start, each.end) == pytest.approx((10 * HOUR, 16 * HOUR), abs=HOUR)


def test_one_users_long_waits_are_no_outage(tmp_path):
    log = jobs_at(0.05, 30).assign(user="ann")
    log.loc[0, "user"] = "bob"
    log["start"] = log["submit"].mask(log.index >= 10, log["submit"].max() + HOUR)
    assert not draft_of(tmp_path, log).known_outages
    log.loc[12, "user"] = "bob"
    assert len(draft_of(tmp_path, log).known_outages) == 1
