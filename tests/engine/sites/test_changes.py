"""What-ifs on a site, and the lines of Slurm's configuration that they come to."""

import re
import shlex

import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.sites.changes import parse_limits, parse_nodes, with_limits, with_nodes
from schedscope.engine.sites.hosts import expand
from schedscope.engine.sites.lines import slurm_lines
from schedscope.engine.sites.load import load_site
from schedscope.engine.sites.model import Association, Nodes, Partition, Qos
from support import shared
from support.site_files import CONF, SAMPLE, model, site_of

WRITTEN = (SAMPLE / "slurm.conf").read_text()


@pytest.fixture
def site():
    return load_site("busy-site")


def grown(site, text):
    return with_nodes(site, parse_nodes(text))


def limited(site, text):
    return with_limits(site, parse_limits(text))


def test_two_more_nodes_are_what_the_recorded_what_if_had():
    before, after = (
        load_site(str(shared(f"slurm/shared-nodes-1{end}"))) for end in ("", "-whatif")
    )
    ours = grown(before, "cpu:2")
    assert ours.partitions == after.partitions
    assert [(n.name, n.kind.memory) for n in ours.each_node] == [
        (n.name, n.kind.memory) for n in after.each_node
    ]


def test_new_nodes_copy_the_commonest_and_take_free_names():
    site = site_of("NodeName=n[1-2] CPUs=4\nNodeName=n3 CPUs=9\nPartitionName=p Nodes=ALL")
    cpus = {node.name: node.kind.cpus for node in grown(site, "p:1, p : +1").each_node}
    assert cpus == {"n1": 4, "n2": 4, "n3": 9, "n4": 4, "n5": 4}


def test_retired_nodes_are_first_those_of_no_other_partition_and_take_their_outages(site):
    fewer = grown(site, "cpu:-3")
    assert [each.nodes for each in fewer.partitions[::3]] == ["cpu[01-03,07-08]", "cpu[07-08]"]
    assert [each.nodes for each in fewer.outages] == ["gpu02"]
    assert (fewer.reservations[0].nodes, fewer.cpus) == ("cpu[01-03],gpu01", 320)


def test_limits_are_set_and_lifted(site):
    changed = limited(
        site,
        "qos/normal.max_tres_per_user/cpu=1,024 qos/normal.max_tres_per_user/gpu=none, "
        "partition/cpu.max_time=90 account/physics.grp_tres/mem=2G user/user01.shares=5",
    )
    assert changed.qos[0].max_tres_per_user == {"cpu": 1024}
    assert changed.partitions[0].max_time == 5400
    differing = [each for each in changed.associations if each not in site.associations]
    assert [(a.user, a.grp_tres, a.shares) for a in differing] == [
        ("", {"mem": 2048}, 60),
        ("user01", {}, 5),
    ]


@pytest.mark.parametrize(
    ("change", "text", "message"),
    [
        (grown, "cpu", "gives no number of nodes"),
        (grown, "2", "'2' names no partition"),
        (grown, "cpu:1.5", "Give a whole number of nodes"),
        (grown, "cpu:100000", "from -50,000 to 50,000"),
        (grown, "cpu:100,000", "from -50,000 to 50,000"),
        (limited, "account/physics.MaxJobsPU=1", "no account limit 'MaxJobsPU'"),
        (grown, "cpus:2", "no partition 'cpus'. Did you mean 'cpu'"),
        (grown, "cpu:-8", "must keep a node"),
        (grown, "cpu:49999", "1 to 50,000 nodes"),
        (limited, "normal=4", "is not a limit"),
        (limited, "qos/low.max_wall=1h", "no QOS 'low'"),
        (limited, "qos/normal.grp_tres=4", "needs /cpu"),
        (limited, "qos/normal.grp_jobs=1.5", "grp_jobs cannot be '1.5'"),
        (limited, "account/physics.shares=none", "shares cannot be 'none'"),
    ],
)
def test_a_change_that_makes_no_sense_is_explained(site, change, text, message):
    with pytest.raises(InputError, match=message):
        change(site, text)


@pytest.mark.parametrize(
    ("slurms", "ours"),
    [
        ("qos/high.MaxJobsPU=3", "qos/high.max_jobs_per_user=3"),
        ("QOS/high.maxjobsperuser=3", "qos/high.max_jobs_per_user=3"),
        ("qos/high.MaxTRESPU/CPU=8", "qos/high.max_tres_per_user/cpu=8"),
        ("qos/high.MaxTRESPA=gres/gpu=2", "qos/high.max_tres_per_account/gpu=2"),
        ("account/physics.GrpTRES=cpu=64", "account/physics.grp_tres/cpu=64"),
        ("qos/high.MAXWALL=1-00:00:00", "qos/high.max_wall=1d"),
        ("partition/cpu.MaxTime=90", "partition/cpu.max_time=1.5h"),
        ("partition/cpu.PriorityTier=7", "partition/cpu.tier=7"),
        ("user/user01.Fairshare=9", "user/user01.shares=9"),
    ],
)
def test_a_limit_may_have_slurms_name(site, slurms, ours):
    assert limited(site, slurms) == limited(site, ours) != site


def test_the_lines_for_the_usual_what_ifs(site):
    after = limited(
        grown(site, "cpu:2"),
        "qos/normal.max_tres_per_user/gpu=none qos/high.max_wall=2d account/physics.shares=40 "
        "user/user01.max_jobs=3",
    )
    after = after.but(scheduling=site.scheduling.model_copy(update={"bf_window": 172800}))
    assert slurm_lines(site, after)[1:] == [
        "NodeName=cpu[09-10] CPUs=32 Sockets=2 CoresPerSocket=16 RealMemory=128000",
        "PartitionName=cpu Nodes=cpu[01-10]",
        "SchedulerParameters=bf_window=2880  # and keep its other parts",
        "# In a shell:",
        "sacctmgr modify qos where Name=normal set MaxTRESPerUser=gres/gpu=-1",
        "sacctmgr modify qos where Name=high set MaxWall=2-00:00:00",
        "sacctmgr modify account where Name=physics Cluster=demo set Fairshare=40",
        "sacctmgr modify user where Name=user01 Account=physics Cluster=demo set MaxJobs=3",
    ]
    assert slurm_lines(site, site) == []


def test_names_stay_one_word_in_a_shell():
    before, name = site_of(), "a b; rm $(x)"
    after = before.but(
        qos=[Qos(name=name + "\n")], associations=[Association(account=name, shares=2)]
    )
    added, removed = slurm_lines(before, after)[1:], slurm_lines(after, before)[1:]
    assert [shlex.split(line)[1:] for line in added + removed] == [
        ["add", "qos", f"Name={name}?"],
        ["add", "account", f"Name={name}", "Fairshare=2"],
        ["delete", "qos", "where", f"Name={name}?"],
        ["delete", "account", "where", f"Name={name}"],
    ]


def applied(conf, lines):
    """Edit slurm.conf as an administrator would who follows the lines to the letter."""
    rows = [
        dict(word.split("=", 1) for word in shlex.split(line, True)) for line in conf.splitlines()
    ]

    def row_with(key, value=None):
        found = [row for row in rows if list(row)[:1] == [key] and value in (None, row[key])]
        if not found:
            rows.append({key: value or ""})
        return (found or rows)[-1]

    def parts(key):
        return {part.partition("=")[0]: part for part in row_with(key)[key].split(",") if part}

    for line in lines[1:]:
        if found := re.fullmatch(r"# Take (\S+) out of their NodeName lines.", line):
            for row in (row for row in rows if "NodeName" in row):
                row["NodeName"] = ",".join(set(expand(row["NodeName"])) - set(expand(found[1])))
        elif found := re.fullmatch(r"# Take (.+) out of the line of the partition (.+)\.", line):
            for key in found[1].split(", "):
                row_with("PartitionName", found[2]).pop(key, None)
        elif found := re.fullmatch(r"# Take (.+) out of (\w+)\.", line):
            kept = (v for k, v in parts(found[2]).items() if k not in found[1].split(", "))
            row_with(found[2])[found[2]] = ",".join(kept)
        elif found := re.fullmatch(r"# Remove the line of the partition (.+)\.", line):
            row_with("PartitionName", found[1]).clear()
        elif found := re.fullmatch(r"# Remove the line (\w+)\.", line):
            row_with(found[1]).clear()
        elif given := dict(word.split("=", 1) for word in shlex.split(line, True)):
            key, value = next(iter(given.items()))
            if "keep its other parts" in line:
                new = {part.partition("=")[0]: part for part in value.split(",")}
                given[key] = ",".join((parts(key) | new).values())
            row_with(key, value if key.endswith("Name") else None).update(given)
    return "\n".join(" ".join(map("=".join, row.items())) for row in rows)


def rules(site, part, **values):
    return site.but(**{part: getattr(site, part).model_copy(update=values)})


def rebuilt(site):
    big = {"cpus": 64, "threads": 2, "gpus": {"h100": 8}, "features": ["ib"], "weight": 9}
    new = {"tier": 3, "exclusive": True, "max_nodes": 1, "billing": {"mem": 0.25 / 1024}}
    return site.but(
        nodes=(*site.nodes[:2], Nodes(names="mem[01-02]", memory=5000, **big)),
        partitions=(
            site.partitions[0].model_copy(update={"max_time": None, "default_time": 600}),
            Partition(name="new", nodes="mem01", memory_per_node=100, preempt_mode="cancel", **new),
        ),
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda site: grown(site, "cpu:2 gpu:-1 debug:1"),
        lambda site: limited(site, "partition/cpu.max_time=2d partition/debug.tier=5"),
        lambda site: rules(site, "priority", fairshare=0, half_life=90061, fair_tree=False),
        lambda site: rules(site, "priority", tres={"gres/gpu": 5}, unnormalized=("qos",)),
        lambda site: rules(site, "scheduling", bf_window=120, bf_max_job_user=2, requeue=False),
        lambda site: rules(site, "scheduling", counts_memory=False, enforce_limits=False),
        lambda site: rules(site, "preemption", by="partition", mode="cancel"),
        rebuilt,
    ],
)
def test_following_the_lines_gives_the_changed_site_and_back(change):
    before = site_of(WRITTEN)
    edited = applied(WRITTEN, slurm_lines(before, after := change(before)))
    assert hardware(site_of(edited)) == hardware(after) != hardware(before)
    assert hardware(site_of(applied(edited, slurm_lines(after, before)))) == hardware(before)


def hardware(site):
    """The site, whatever its grouping of nodes and its order of partitions."""
    nodes = {name: kind.model_dump(exclude={"names"}) for name, kind in site.each_node}
    return nodes, {each.name: each for each in site.partitions}, model(site, "nodes", "partitions")


def test_a_partition_of_all_nodes_does_not_gain_anothers():
    conf = CONF + "PartitionName=every Nodes=ALL"
    after = grown(before := site_of(conf), "p:1")
    assert hardware(site_of(applied(conf, slurm_lines(before, after)))) == hardware(after)
