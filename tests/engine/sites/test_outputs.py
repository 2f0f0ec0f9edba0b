"""The outputs of scontrol, sacctmgr, sshare and sinfo."""

import os
import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.sites.gather import COMMAND
from schedscope.engine.sites.load import load_site
from schedscope.engine.sites.model import Association, Qos
from support import ROOT, shared
from support.site_files import CONF, SAMPLE, model, read_site, sample, says, site_of, written

SHOWN = ("scontrol-config.txt", "scontrol-nodes.txt", "scontrol-partition.txt")


def at(clock):
    return datetime.fromisoformat(f"2025-03-03T{clock}")


def test_the_sample_is_what_its_administrator_set_up():
    site = load_site("busy-site")
    assert [(k.names, k.cpus, k.memory, k.gpus) for k in site.nodes] == [
        ("cpu[01-08]", 32, 128000, {}),
        ("gpu[01-03]", 32, 256000, {"": 4}),
        ("mem[01-02]", 32, 768000, {}),
    ]
    assert site.qos == (
        Qos(
            name="normal",
            priority=50,
            preempts=["scavenger"],
            max_tres_per_user={"cpu": 192, "gpu": 8},
        ),
        Qos(name="scavenger", priority=10, grp_tres={"cpu": 128}),
        Qos(name="high", priority=100, preempts=["scavenger"], max_jobs_per_user=1),
    )
    shares = {each.account: each.shares for each in site.associations if not each.user}
    assert shares == {"root": 1, "physics": 60, "chemistry": 30, "biology": 10}
    assert [tuple(each.model_dump().values()) for each in (*site.reservations, *site.outages)] == [
        ("maint", "cpu[01-04],gpu01", at("12:00"), at("12:45")),
        ("cpu05", at("10:10:19"), at("10:40:03"), "drain", "fan"),
        ("cpu06", at("10:10"), at("10:55"), "down", "power"),
        ("gpu02", at("13:20"), at("13:45:02"), "down", "power"),
    ]
    assert (site.started, site.usage_at, site.notes.not_modelled) == (at("07:43:45"), None, ())
    assert says(site.notes.assumed, "no date", "usage_at")


@pytest.mark.parametrize("name", ["whole-nodes-1", "shared-nodes-1-whatif", "fair-share-1"])
def test_slurm_itself_reports_what_its_configuration_is_read_as(name):
    folder = shared(f"slurm/{name}")
    reported = read_site({each: (folder / each).read_bytes() for each in SHOWN})
    assert model(reported, "started") == model(load_site(str(folder / "slurm.conf")), "started")


def test_scontrol_on_one_line_and_in_one_file_gives_the_same():
    files = sample(*SHOWN, "scontrol-reservation.txt")
    joined = re.sub(rb"\n +", b" ", b"\n".join(files.values()))
    assert model(read_site({"all": joined})) == model(read_site(files))
    conf = read_site(sample("slurm.conf"))
    assert model(conf, "started") == model(read_site(sample(*SHOWN)), "started")


def test_sinfo_alone_gives_nodes_and_partitions():
    site = site_of(
        None,
        out="""
        Mon Mar  3 08:00:00 2025
        NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON
        a1             1      cpu*        idle 32      2:8:2  64000        0      1   (null) none
        a2             1      cpu*       mixed 32      2:8:2  64000        0      1   (null) none
        a2             1     short       mixed 32      2:8:2  64000        0      1   (null) none
        """,
    )
    assert [(k.names, k.cpus, k.threads, k.memory) for k in site.nodes] == [
        ("a[1-2]", 32, 2, 64000)
    ]
    partitions = [(each.name, each.nodes, each.default) for each in site.partitions]
    assert partitions == [("cpu", "a[1-2]", True), ("short", "a2", False)]


def test_the_running_controller_overrules_slurm_conf_and_that_is_said():
    files = sample("slurm.conf", *SHOWN)
    conf = files["slurm.conf"].replace(b"Age=4000", b"Age=1").replace(b"768000", b"5")
    site = read_site(files | {"slurm.conf": conf.replace(b"PriorityTier=2", b"")})
    assert model(site) == model(read_site(files))
    for difference in ("priority (age)", "mem01 (memory)", "debug (tier)"):
        assert says(site.notes.assumed, "disagree", difference)


QOS = [
    ("Name", "Priority", "Flags", "MaxWall", "MaxTRESPU", "GrpTRESMins", "MaxSubmitPU"),
    (
        "long",
        "5",
        "OverPartQOS,NoDecay",
        "7-00:00:00",
        "mem=1.50T,gres/gpu:a100=2,license/x=1",
        "cpu=9",
        "0",
    ),
]


def aligned(rows, widest=60):
    widths = [min(widest, max(map(len, column))) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    cells = (
        [c if len(c) <= w else c[: w - 1] + "+" for c, w in zip(r, widths, strict=True)]
        for r in rows
    )
    return "\n".join(" ".join(map(str.rjust, row, widths)) + " " for row in cells)


@pytest.mark.parametrize(
    "text",
    ["\n".join(map("|".join, QOS)), "".join("|".join(row) + "|\n" for row in QOS), aligned(QOS)],
    ids=["-P", "-p", "aligned"],
)
def test_sacctmgr_in_each_layout(text):
    site = site_of(out=text)
    limits = {"max_wall": 604800, "max_tres_per_user": {"mem": 1572864, "gres/gpu:a100": 2}}
    assert site.qos == (Qos(name="long", priority=5, over_partition=True, **limits),)
    assert {note.partition(" (QOS long)")[0] for note in site.notes.not_modelled} == {
        *("Flags=NoDecay", "GrpTRESMins", "MaxSubmitPU", "MaxTRESPU for license/x")
    }


def test_a_limit_that_its_column_cut_short_is_refused():
    with pytest.raises(InputError, match=r"'out', line 3, MaxTRESPU: .* cut short .* -P"):
        site_of(out=aligned(QOS, 20))


ASSOCIATIONS = """\
Cluster|Account|User|Partition|Share|MaxJobs
here|root|||1|
here|science|||70|
here|physics|||parent|4
here|physics|ann|p|3|4
there|arts|||1|
"""
SHARES = """\
Account|User|RawShares|RawUsage
root|||900
 science||70|900
  physics||parent|900
   physics|ann|3|900
"""
PARENTS = "Account|User|ParentName\nscience||root\nphysics||science\n"


@pytest.mark.parametrize("tree", [SHARES, PARENTS], ids=["sshare", "ParentName"])
def test_the_tree_of_accounts_of_this_cluster(tree):
    site = site_of(CONF + "ClusterName=here", one=ASSOCIATIONS, two=tree)
    assert [each.model_copy(update={"usage": 0}) for each in site.associations] == [
        Association(account="root"),
        Association(account="science", shares=70),
        Association(account="physics", parent="science", shares="parent", max_jobs=4),
        Association(account="physics", user="ann", partition="p", shares=3, max_jobs=4),
    ]


def test_with_no_tree_or_no_cluster_the_reader_says_so():
    site = site_of(CONF + "ClusterName=here", one=ASSOCIATIONS)
    assert says(site.notes.assumed, "science, physics", "under root")
    with pytest.raises(InputError, match=r"several clusters \(here, there\)"):
        site_of(one=ASSOCIATIONS)


def test_sshare_alone_gives_the_shares():
    alone, whole = read_site(sample("slurm.conf", "sshare.txt")), load_site("busy-site")
    expected = [each.model_copy(update={"default_qos": ""}) for each in whole.associations]
    assert list(alone.associations) == expected


def test_a_table_that_went_through_a_spreadsheet():
    site = site_of(out="Name;Priority;GrpJobs\r\nlow;10.0;\r\n;;\r\nTotal;10;\r\n")
    assert site.qos == (Qos(name="low", priority=10),)


def test_usage_is_dated_by_a_line_above_it():
    undated, dated = site_of(out=SHARES), site_of(out="1740988800\n" + SHARES)
    assert [each.usage for each in dated.associations] == [900] * 4
    assert (undated.usage_at, dated.usage_at) == (None, at("08:00").replace(tzinfo=UTC))


def test_a_users_usage_is_kept_when_sshare_does_not_name_the_partition():
    site = site_of(CONF + "ClusterName=here", one=ASSOCIATIONS, two=SHARES)
    assert site.associations[-1].usage == 900


def test_events_are_joined_and_a_node_that_is_down_now_has_been_since_its_reason():
    site = site_of(
        events="""\
        NodeName|TimeStart|TimeEnd|State|Reason
        n1|1740988800|1740992400|DOWN*|power
        n2|1740988800|1740992400|DOWN*|power
        n3|1740988800|Unknown|DRAIN|fan
        old9|1740988800|1740992400|DOWN|sold
        """,
        nodes="""\
        NodeName=n3 CPUTot=8 RealMemory=16000 State=IDLE+DRAIN Reason=fan [root@1740988000]
        NodeName=n4 CPUTot=8 RealMemory=16000 State=DOWN Reason=set State=IDLE later [a@1740992400]
        """,
    )
    eight, nine = (at(clock).replace(tzinfo=UTC) for clock in ("08:00", "09:00"))
    assert [tuple(each.model_dump().values()) for each in site.outages] == [
        ("n[1-2]", eight, nine, "down", "power"),
        ("n3", eight, None, "drain", "fan"),
        ("n4", nine, None, "down", "set State=IDLE later"),
    ]
    assert says(site.notes.assumed, "no longer has", "old9")


def test_reservations_that_cannot_be_modelled_are_named():
    site = site_of(
        past="""\
        Name|TimeStart|TimeEnd|NodeName|Flags|TRES
        course|2025-03-03T08:00:00|2025-03-03T09:00:00|n[1-2]|DAILY|cpu=16
        course|2025-03-04T08:00:00|2025-03-04T09:00:00|n[1-2]|DAILY|cpu=16
        few|2025-03-03T08:00:00|2025-03-03T09:00:00|n3||cpu=2
        """,
        bare="Name|TRES|TimeStart|TimeEnd\nlost|cpu=8|2025-03-03T08:00:00|2025-03-03T09:00:00",
    )
    assert [(each.nodes, each.start.day) for each in site.reservations] == [
        ("n[1-2]", 3),
        ("n[1-2]", 4),
    ]
    assert {note.partition(":")[0] for note in site.notes.not_modelled} == {
        "No node list (reservation lost)",
        "Flags=DAILY (reservation course)",
        "Cores, not whole nodes (reservation few)",
    }


# Stands in for Slurm's commands. It answers only the calls that their manuals allow.
MOCK = """#!/bin/sh
test "$SLURM_TIME_FORMAT" = %s || exit 9
case "${0##*/} $*" in
  "scontrol -a show topology") ;;
  "scontrol -a show "*) cat "$SAMPLE/scontrol-$3.txt" ;;
  "sacctmgr -P show qos" | "sacctmgr -P show assoc") cat "$SAMPLE/sacctmgr-$3.txt" ;;
  "sacctmgr -P show event Start=now-"*weeks) cat "$SAMPLE/sacctmgr-event.txt" ;;
  "sacctmgr -P show assoc format="*ParentName)
    printf 'Cluster|Account|User|Partition|ParentName\\ndemo|biology|||physics\\n' ;;
  "sacctmgr -P show reservation Start=now-"*NodeNames,Flags*)
    echo 'Name|TimeStart|TimeEnd|NodeName|Flags|TRES'
    echo 'old|1740000000|1740003600|mem01||cpu=32' ;;
  "sshare -aPm") printf 'Account|User|Partition|RawShares|RawUsage\\nroot||||7\\n' ;;
  *) exit 9 ;;
esac
"""


def test_the_gathering_command_makes_a_zip_that_is_read_whole(tmp_path):
    mocks = written(tmp_path / "bin", dict.fromkeys(("scontrol", "sacctmgr", "sshare"), MOCK))
    for path in mocks.iterdir():
        path.chmod(0o755)
    (mocks / "python3").symlink_to(sys.executable)
    environment = {"PATH": f"{mocks}:{os.defpath}", "SAMPLE": str(SAMPLE)}
    subprocess.run(["bash", "-ec", COMMAND], cwd=tmp_path, env=environment, check=True)

    site, changed = (
        load_site(str(tmp_path / "site.zip")),
        ("associations", "reservations", "usage_at"),
    )
    assert model(site, *changed) == model(load_site("busy-site"), *changed)
    assert [each.name for each in site.reservations] == ["old", "maint"]
    assert [(a.account, a.shares) for a in site.associations if a.parent == "physics"] == [
        ("biology", 10)
    ]
    assert site.usage_at.tzinfo and site.associations[0].usage == 7
    assert COMMAND in (ROOT / "docs" / "sites.md").read_text("utf-8")
