"""slurm.conf and gres.conf, against values worked out from Slurm's manual."""

import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.sites.hosts import expand, fold
from schedscope.engine.sites.model import Nodes, Partition, Priority, Scheduling
from schedscope.engine.sites.readers.record import time
from support.site_files import CONF, NODES, says, site_of


def test_comments_case_quotes_continuations_and_defaults_lines():
    site = site_of("""
        clustername = Alpha  # the name
        NODENAME=DEFAULT Sockets=2 CoresPerSocket=4 RealMemory=1000 Feature="ib,fast"
        NodeName=a[1-2] \\
            Weight=5
        NodeName=default RealMemory=2000 CPUs=8
        NodeName=b1 Procs=4 Sockets=1
        #NodeName=c1
        PartitionName=DEFAULT MaxTime=90 DefMemPerCPU=100
        PartitionName=one Nodes=ALL Default=YES Shared=EXCLUSIVE Priority=7
        PartitionName=two Nodes="a2,b1" MaxTime=INFINITE DefMemPerNode=500 default=yes
    """)
    assert site.name == "Alpha"
    assert site.nodes == (
        Nodes(names="a[1-2]", cpus=8, memory=1000, features=("ib", "fast"), weight=5, sockets=2),
        Nodes(names="b1", cpus=4, memory=2000, features=("ib", "fast"), sockets=1),
    )
    one = {"exclusive": True, "tier": 7, "job_factor": 7, "max_time": 5400, "memory_per_cpu": 100}
    assert site.partitions == (
        Partition(name="one", nodes="a[1-2],b1", **one),
        Partition(name="two", nodes="a2,b1", default=True, memory_per_node=500),
    )


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *(("90", 5400), ("30:15", 1815), ("1:02:03", 3723), ("2-12", 216000), ("7-0", 604800)),
        *(("1-02:30", 95400), ("1-00:00:01", 86401), ("168:00:00", 604800), ("90:00", 5400)),
    ],
)
def test_slurms_formats_for_a_length_of_time(text, seconds):
    assert time(text) == seconds


@pytest.mark.parametrize(
    ("line", "cpus", "threads"),
    [
        ("", 1, 1),
        ("Sockets=2 CoresPerSocket=8 ThreadsPerCore=2", 32, 2),
        ("CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2", 16, 1),
        ("Boards=2 SocketsPerBoard=2 CoresPerSocket=3", 12, 1),
        ("Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 CoreSpecCount=2", 28, 2),
        ("CPUs=16 CpuSpecList=0-1,8", 13, 1),
    ],
)
def test_the_cpus_that_jobs_may_use(line, cpus, threads):
    (kind,) = site_of(f"NodeName=n1 {line}").nodes
    assert (kind.cpus, kind.threads) == (cpus, threads)


def test_memory_is_what_the_system_leaves_and_unknown_if_not_given():
    site = site_of("NodeName=a RealMemory=9000 MemSpecLimit=1000\nNodeName=b")
    assert [kind.memory for kind in site.nodes] == [8000, 0]
    assert says(site.notes.assumed, "RealMemory", " b.")


def test_nodes_go_in_the_natural_order_of_their_names():
    site = site_of(
        "NodeName=z1,n[10-11],r[1-2]c[1-2] CPUs=2\nNodeName=n9 CPUs=4\nNodeName=n8 CPUs=2"
    )
    names = ["n8", "n9", "n10", "n11", "r1c1", "r1c2", "r2c1", "r2c2", "z1"]
    assert [node.name for node in site.each_node] == names
    assert [kind.cpus for kind in site.nodes] == [2, 4, 2]


@pytest.mark.parametrize(
    "names",
    [
        ["a01", "a2", "a003", "a10"],
        ["a", "a1", "a1-ib", "a2"],
        [f"n{i}" for i in range(0, 20000, 2)],
    ],
    ids=["padding", "endings", "scattered"],
)
def test_a_folded_list_expands_in_order(names):
    assert list(expand(fold(reversed(names)))) == names


def test_node_sets_and_the_states_of_nodes():
    site = site_of("""
        NodeName=a[1-2] Features=big
        NodeName=b[1-3]
        NodeName=c1 State=FUTURE
        NodeName=d1 State=DRAIN Reason="bad disk"
        DownNodes=b3 Reason=gone
        NodeSet=chosen Feature=big Nodes=b1
        PartitionName=p Nodes=chosen,c1,d1
    """)
    assert "c1" not in site.node_index
    assert site.partitions[0].nodes == "a[1-2],b1,d1"
    outages = {(each.nodes, each.state, each.start, each.end, each.reason) for each in site.outages}
    assert outages == {("d1", "drain", 0, None, "bad disk"), ("b3", "down", 0, None, "gone")}
    assert says(site.notes.assumed, "FUTURE", "c1")


def test_gpus_take_their_types_from_either_file():
    site = site_of(
        """
        NodeName=a1 Gres=gpu:A100:2,gpu:t4:1,nvme:no_consume:1T
        NodeName=b[1-2] Gres=gpu:4
        NodeName=c1
        """,
        devices="""
        NodeName=b1 Name=gpu Type=v100 File=/dev/nvidia[0-2]
        NodeName=b1 Name=gpu Type=p100 File=/dev/nvidia3
        """,
    )
    gpus = [{"a100": 2, "t4": 1}, {"v100": 3, "p100": 1}, {"": 4}, {}]
    assert [node.kind.gpus for node in site.each_node] == gpus


def test_the_controllers_settings():
    site = site_of(
        NODES
        + """PartitionName=p Nodes=ALL TRESBillingWeights="CPU=1.5,Mem=0.25G,GRES/gpu=2"
SelectType=select/cons_res
SelectTypeParameters=CR_CPU,CR_LLN
SchedulerParameters=bf_window=2880,max_job_bf=50,bf_max_job_user=3,bf_resolution=0
JobRequeue=0
DefMemPerNode=4000
AuthInfo=cred_expire=30
PriorityType=priority/multifactor
PriorityFlags=NO_FAIR_TREE,MAX_TRES,NO_NORMAL_PART
PriorityWeightAssoc=3
PriorityWeightTRES=CPU=10,GRES/gpu=20
PriorityDecayHalfLife=0
PriorityMaxAge=14-0
PriorityFavorSmall=YES
FairShareDampeningFactor=5
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
"""
    )
    assert site.scheduling == Scheduling(
        **{"counts_memory": False, "bf_window": 172800, "bf_max_job_test": 50},
        **{"bf_max_job_user": 3, "requeue": False, "requeue_delay": 30, "enforce_limits": False},
    )
    assert site.priority == Priority(
        **{"association": 3, "tres": {"cpu": 10, "gres/gpu": 20}, "half_life": 0, "dampening": 5},
        **{"max_age": 14 * 86400, "fair_tree": False, "max_tres": True, "favor_small": True},
        unnormalized=("partition",),
    )
    assert (site.preemption.by, site.preemption.mode) == ("partition", "cancel")
    (partition,) = site.partitions
    assert partition.billing == {"cpu": 1.5, "mem": 0.25 / 1024, "gres/gpu": 2}
    assert (partition.memory_per_node, partition.least_loaded) == (4000, True)


def test_the_simplest_plugins():
    site = site_of(
        CONF + "SelectType=select/linear\nSchedulerType=sched/builtin\n"
        "PriorityType=priority/basic\nPriorityWeightAge=1000\nAccountingStorageEnforce=safe"
    )
    assert site.scheduling == Scheduling(shares_nodes=False, counts_memory=False, backfill=False)
    assert not site.priority.weighted


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("NodeName=x[1-99999][1-99999]", "line 3, NodeName: .* at most 200,000 nodes"),
        ("NodeName=x[1-60000]", "line 3: a site has at most 50,000 nodes"),
        ("NodeName=x[3-1]", "line 3, NodeName: 'x.3-1.' is not a list"),
        ("NodeName=n4", "line 3: the node 'n4' is defined again"),
        ("PartitionName=q Nodes=n[4-5]", "line 3: 'n5' is listed, but no node has that name"),
        ("PartitionName=p Nodes=n1", "line 3: the partition 'p' is defined again"),
        ("PartitionName=q Nodes=n1 MaxTime=soon", "line 3, MaxTime: 'soon' is not a length"),
        ("NodeName=x CPUs=many", "line 3, CPUs: 'many' is not a whole number"),
        ("NodeName=x RealMemory=128.000", "line 3, RealMemory: '128.000' is not an amount"),
        ("PartitionName=q PreemptMode=REQUE", "line 3: There is no PreemptMode 'reque'"),
        ("NodeName=x CPUs=5000", "line 3: cpus cannot be '5000'"),
        ("NodeName=x Features=a b", "line 3: 'b' is not a setting"),
        ("SchedulerParameters=bf_window=long", "line 3, bf_window: 'long' is not a whole"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(line, message):
    with pytest.raises(InputError, match=f"In 'slurm.conf', {message}") as raised:
        site_of(CONF + line)
    assert raised.value.option == "site"


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("TopologyPlugin=topology/tree", "TopologyPlugin=topology/tree:"),
        ("JobSubmitPlugins=lua", "JobSubmitPlugins=lua:"),
        ("Licenses=matlab:4", "Licenses=matlab:4:"),
        ("SuspendTime=600", "SuspendTime=600:"),
        ("PriorityUsageResetPeriod=MONTHLY", "PriorityUsageResetPeriod=MONTHLY:"),
        ("PreemptMode=SUSPEND", "PreemptMode=SUSPEND:"),
        ("PreemptExemptTime=10:00", "PreemptExemptTime=10:00:"),
        ("PriorityFlags=ACCRUE_ALWAYS,INCR_ONLY", "PriorityFlags=INCR_ONLY:"),
        ("PriorityWeightTRES=CPU=1,License/x=2", "PriorityWeightTRES for License/x:"),
        ("SelectTypeParameters=CR_Socket", "SelectTypeParameters=CR_Socket:"),
        ("SchedulerParameters=bf_continue,defer", "SchedulerParameters=defer:"),
        ("SchedulerParameters=brand_new=4", "SchedulerParameters=brand_new=4:"),
        ("PartitionName=q Nodes=n1 OverSubscribe=FORCE:4", "OverSubscribe=FORCE:4 (partition q):"),
        ("PartitionName=q Nodes=n1 GraceTime=60", "GraceTime=60 (partition q):"),
        ("PartitionName=q Nodes=n1 MaxMemPerCPU=10", "MaxMemPerCPU=10 (partition q):"),
        ("NodeName=x[1-2] Gres=mps:100", "Gres=mps (node x[1-2]):"),
    ],
)
def test_what_is_not_modelled_is_said_once(line, note):
    (said,) = site_of(CONF + line).notes.not_modelled
    assert said.startswith(note)


def test_harmless_settings_raise_no_alarm():
    site = site_of(
        CONF + "TopologyPlugin=topology/none\nKillWait=30\nSuspendTime=INFINITE\nOverTimeLimit=0\n"
        "SchedulerParameters=bf_continue,max_sched_time=4,bf_max_job_start=0\n"
        "PartitionName=q Nodes=n1 OverSubscribe=NO AllowGroups=ALL GraceTime=0"
    )
    assert site.notes.not_modelled == ()
