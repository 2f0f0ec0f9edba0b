"""Partitions, from slurm.conf, from `scontrol show partition` and from `sinfo -N`."""

from collections.abc import Iterable

from ...core.errors import InputError
from ...core.stored import located
from ...traces.readers.hosts import split_hosts
from ..hosts import expand, fold
from ..model import Partition
from .nodes import Hardware
from .record import Record, megabytes, weights
from .settings import preempt_mode

NodeSets = dict[str, list[str]]


def node_sets(records: Iterable[Record], nodes: Hardware) -> NodeSets:
    sets = {"ALL": list(nodes)}
    for record in records:
        if name := record.text("nodeset"):
            feature = record.text("features")
            having = [each for each, kind in nodes.items() if kind and feature in kind.features]
            sets[name] = [*_members(record, nodes, sets), *having]
    return sets


def _members(record: Record, nodes: Hardware, sets: NodeSets) -> list[str]:
    """The nodes that a line lists, without those in the state FUTURE."""
    names: dict[str, None] = {}
    for part in split_hosts(record.text("nodes").replace(" ", ",")):
        with located(record.place):
            part = "ALL" if part.upper() == "ALL" else part
            for name in sets[part] if part in sets else expand(part):
                if name not in nodes:
                    raise InputError(
                        f"'{name}' is listed, but no node has that name. Add its NodeName line, "
                        "or the output of `scontrol show nodes`."
                    )
                names[name] = None
    return [name for name in names if nodes[name]]


def partitions(
    records: Iterable[Record],
    nodes: Hardware,
    sets: NodeSets,
    settings: Record,
    unique: bool = False,
) -> dict[str, Partition]:
    found: dict[str, Partition] = {}
    for record in records:
        each = _partition(record, _members(record, nodes, sets), settings)
        if unique and each.name in found:
            raise InputError(
                f"In {record.place}: the partition '{each.name}' is defined again. Remove one of "
                "its lines."
            )
        found[each.name] = each
    # Of several defaults, Slurm keeps the last.
    for name in [name for name in found if found[name].default][:-1]:
        found[name] = found[name].model_copy(update={"default": False})
    return found


def _partition(record: Record, names: list[str], settings: Record) -> Partition:
    """What the partition leaves unset comes from the controller's `settings`."""
    own = record.read(megabytes, "defmempercpu", "defmempernode", "defmempertask")
    memory = record if own else settings
    mode = preempt_mode(record)
    up = record.lower("state") in ("", "up", "drain")  # one that drains still starts its jobs
    return record.build(
        Partition,
        name=record.settings["partitionname"].value,
        nodes=fold(names),
        default=record.yes("default"),
        up=up,
        up_if_used=not up,
        tier=record.count("prioritytier", "priority"),
        job_factor=record.count("priorityjobfactor", "priority"),
        max_time=record.time("maxtime"),
        default_time=record.time("defaulttime"),
        min_nodes=record.count("minnodes"),
        max_nodes=record.count("maxnodes"),
        exclusive=record.lower("oversubscribe") == "exclusive"
        or record.lower("exclusive") in ("node", "topo"),
        least_loaded=record.yes("lln") or "cr_lln" in settings.flags("selecttypeparameters"),
        memory_per_cpu=memory.read(megabytes, "defmempercpu", "defmempertask") or None,
        memory_per_node=memory.read(megabytes, "defmempernode") or None,
        qos=record.lower("qos"),
        allow_accounts=_allowed(record, "allowaccounts"),
        allow_qos=_allowed(record, "allowqos"),
        billing=record.read(weights, "tresbillingweights"),
        # scontrol prints the controller's mode for a partition that has none.
        preempt_mode=None if mode == (preempt_mode(settings) or "off") else mode,
    )


def _allowed(record: Record, key: str) -> tuple[str, ...]:
    return () if record.lower(key) == "all" else tuple(name.lower() for name in record.items(key))


def from_sinfo(rows: Iterable[Record]) -> list[Record]:
    """sinfo has a row for each node in each partition, and marks the default with a star."""
    listed: dict[str, list[Record]] = {}
    for row in rows:
        if name := row.text("partition"):
            listed.setdefault(name, []).append(row)
    records = []
    for name, own in listed.items():
        records.append(record := Record(own[0].place))
        for key, value in {
            "PartitionName": name.removesuffix("*"),
            "Default": "YES" if name.endswith("*") else "NO",
            "Nodes": ",".join(row.text("nodelist", "hostnames") for row in own),
            "MaxTime": own[0].text("timelimit"),
            "State": own[0].text("avail"),
        }.items():
            record.add(key, value, record.place)
    return records
