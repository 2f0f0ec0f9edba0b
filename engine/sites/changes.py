"""What-ifs on a site: more or fewer nodes, and other limits."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..core.errors import InputError, unknown
from ..core.quantities import Range, read
from .hosts import expand, fold
from .model import MOST_NODES, RESOURCE, Nodes, Site

# The limits that can be changed, by what has them. After a `/` comes a resource, as in `/cpu`.
_SHARED = ("grp_jobs", "grp_tres", "max_tres", "max_wall")
LIMITS = {
    "qos": (
        *_SHARED,
        *("max_jobs_per_user", "max_tres_per_user", "max_jobs_per_account"),
        *("max_tres_per_account", "priority"),
    ),
    "account": (*_SHARED, "max_jobs", "shares"),
    "user": (*_SHARED, "max_jobs", "shares"),
    "partition": ("max_time", "max_nodes", "tier", "job_factor"),
}
# Slurm's names that are not a key without its underscores.
_SLURM_NAMES = {
    **{"maxjobspu": "max_jobs_per_user", "maxtrespu": "max_tres_per_user"},
    **{"maxjobspa": "max_jobs_per_account", "maxtrespa": "max_tres_per_account"},
    **{"maxtresperjob": "max_tres", "maxtrespj": "max_tres", "maxwalldurationperjob": "max_wall"},
    **{"fairshare": "shares", "share": "shares"},
    **{"prioritytier": "tier", "priorityjobfactor": "job_factor"},
}
_TABLES = {"qos": "qos", "partition": "partitions"}
_LISTING_NODES = ("partitions", "reservations", "outages")
_LIMIT = re.compile(r"(\w+)/(\S+?)\.(\w+)(?:/([\w/:.-]+))?=(\S.*)")
_ITEM = re.compile(r"\S+(?:(?<=\d)\s+[a-zA-Z]+(?!\S)|(?<=[a-z])\s+\d+[a-z]*(?!\S))*")


class Limit(NamedTuple):
    kind: str
    owner: str
    name: str
    resource: str
    value: float | None  # None lifts it


def parse_nodes(text: str | None) -> dict[str, int]:
    """`cpu:2 gpu:-1`, by partition."""
    added: dict[str, int] = {}
    for item in _items(re.sub(r"\s*:\s*", ":", text or "")):
        partition, _, number = item.rpartition(":")
        if not (partition and number):
            cause = "names no partition" if number.isdecimal() else "gives no number of nodes"
            raise InputError(
                f"'{item[:80]}' {cause}. Give a partition and how many nodes it gains, as in "
                "cpu:2, or loses, as in cpu:-2."
            )
        name, within = f"The change to {partition[:40]}", Range(-MOST_NODES, MOST_NODES)
        added[partition] = added.get(partition, 0) + int(read(number, "node", name, within))
    return added


def _parts(item: str) -> tuple[str, ...]:
    """A limit's kind, owner, key, resource and value, however it was spelled."""
    # sacctmgr writes GrpTRES=cpu=512.
    if not (found := _LIMIT.fullmatch(re.sub(r"(?i)(\.\w*tres\w*)=(?=[^=]+=)", r"\1/", item))):
        raise InputError(
            f"'{item[:80]}' is not a limit. Write one like qos/normal.max_jobs_per_user=4 or "
            "account/physics.grp_tres/cpu=512. The value none lifts it."
        )
    kind, owner, name, resource, value = found.groups("")
    if (kind := kind.lower()) not in LIMITS:
        raise unknown("kind of limit", kind, LIMITS)
    keys = {key.replace("_", ""): key for key in LIMITS[kind]} | _SLURM_NAMES
    if (key := keys.get(name.lower().replace("_", ""), "")) not in LIMITS[kind]:
        raise unknown(f"{kind} limit", name, LIMITS[kind])
    resource, colon, gpu = resource.partition(":")
    return kind, owner, key, resource.lower() + colon + gpu, value


def parse_limits(text: str | None) -> list[Limit]:
    """`qos/normal.max_tres_per_user/cpu=256 partition/cpu.max_time=2d`."""
    limits = []
    for item in _items(text):
        kind, owner, name, resource, given = _parts(item)
        resource = f"gres/{resource}" if resource.startswith("gpu") else resource
        known = RESOURCE.fullmatch(resource)
        if not (known if "tres" in name else not resource):
            cure = "needs /cpu, /mem, /node, /gpu or /billing" if "tres" in name else "takes none"
            raise InputError(f"Check the resource in '{item[:80]}': {name} {cure}.")
        limits.append(Limit(kind, owner, name, resource, _value(given, name, resource)))
    return limits


def renamed(option: str, text: str, names: Mapping[str, Mapping[str, str]]) -> str:
    """`add_nodes` or `limits` with other names, which are given by their kind."""

    def other(kind: str, name: str) -> str:
        return names[kind].get(name, name)

    if text.lower() == "none":  # in a branch
        return text
    if option == "add_nodes":
        return " ".join(f"{other('partition', name)}:{n}" for name, n in parse_nodes(text).items())
    limits = []
    for kind, owner, name, given, value in map(_parts, _items(text)):
        resource, colon, gpu = given.partition(":")
        resource = f"/{resource}{colon}{other('gpu', gpu)}" if resource else ""
        limits.append(f"{kind}/{other(kind, owner)}.{name}{resource}={value}")
    return " ".join(limits)


def _items(text: str | None) -> list[str]:
    # A comma inside a number parts nothing, nor does the space in `3 h 20 min` or `2 nodes`.
    pieces = re.split(r";|,(?!\d+(?![\w.-]*:))", text or "")
    return [item for piece in pieces for item in _ITEM.findall(piece)]


def _value(text: str, name: str, resource: str) -> float | None:
    liftable = name.startswith(("grp_", "max_"))
    if liftable and text.lower() in ("none", "unlimited", "-1"):
        return None
    if name in ("max_wall", "max_time"):
        return read(text, "minutes", name, Range(0, 1e10))  # as in Slurm
    if resource != "mem":
        return int(read(text, "count", name, Range(0, 1e10 if resource else 2**32, below=True)))
    # Slurm's units are powers of 1,024, however they are written.
    binary = re.sub(r"(?i)([kmgtp])i?b?$", r"\1iB", text)
    return math.floor(read(binary, "MiB", name, Range(0, 1e10)))


def limits_of(site: Site) -> Iterator[Limit]:
    """The limits and shares that are set."""
    for kind, names in LIMITS.items():
        for row in getattr(site, _TABLES.get(kind, "associations")):
            owner = _owner(row, kind)
            for name in names if owner else ():
                value = getattr(row, name)
                if value != type(row).model_fields[name].default and value != "parent":
                    amounts = value if isinstance(value, dict) else {"": value}
                    yield from (Limit(kind, owner, name, *each) for each in amounts.items())


def with_limits(site: Site, limits: list[Limit]) -> Site:
    for limit in limits:
        table = _TABLES.get(limit.kind, "associations")
        rows = list(getattr(site, table))
        owners = [_owner(row, limit.kind) for row in rows]
        if limit.owner not in owners:
            noun = "QOS" if limit.kind == "qos" else limit.kind
            if not any(owners):
                raise InputError(f"This site defines no {noun}. Add one to the site first.")
            raise unknown(noun, limit.owner, dict.fromkeys(filter(None, owners[:200])))
        for at, row in enumerate(rows):
            if owners[at] == limit.owner:
                value: Any = limit.value
                if limit.resource:
                    amounts = getattr(row, limit.name) | {limit.resource: value}
                    value = {key: each for key, each in amounts.items() if each is not None}
                rows[at] = row.model_copy(update={limit.name: value})
        site = site.but(**{table: tuple(rows)})
    return site


def _owner(row: Any, kind: str) -> str:
    if kind == "account":
        return "" if row.user else row.account
    return str(row.user if kind == "user" else row.name)


def with_nodes(site: Site, added: dict[str, int]) -> Site:
    """A partition gains copies of its commonest node, and they join no other partition.

    It loses the last of those, first any that no other partition has.
    """
    if not site.partitions and added:
        raise InputError("This site has no partitions. Change the number of nodes in the site.")
    for name, count in added.items():
        names = [partition.name for partition in site.partitions]
        if name not in names:
            raise unknown("partition", name, names)
        if count:
            site = (_grown if count > 0 else _shrunk)(site, names.index(name), abs(count))
    return site


def _commonest(site: Site, partition: int) -> tuple[Nodes, list[str]]:
    """A kind of node, and the partition's nodes of that kind."""
    members: dict[str, list[int]] = {}
    hardware = {kind.names: kind.model_dump_json(exclude={"names"}) for kind in site.nodes}
    for index in site.indices(site.partitions[partition].nodes):
        members.setdefault(hardware[site.each_node[index].kind.names], []).append(index)
    if not members:
        raise InputError(f"Partition {site.partitions[partition].name} has no node to go by.")
    most = max(members.values(), key=len)
    return site.each_node[most[-1]].kind, [site.each_node[index].name for index in most]


def _grown(site: Site, partition: int, count: int) -> Site:
    kind, members = _commonest(site, partition)
    stem = members[-1].rstrip("0123456789")
    digits = members[-1][len(stem) :]
    names = (f"{stem}{number:0{len(digits)}}" for number in itertools.count(int(digits or 0) + 1))
    new = list(itertools.islice((name for name in names if name not in site.node_index), count))
    after = site.nodes.index(kind) + 1
    nodes = (*site.nodes[:after], kind.model_copy(update={"names": fold(new)}), *site.nodes[after:])
    partitions = list(site.partitions)
    grown = fold([*expand(partitions[partition].nodes), *new])
    partitions[partition] = partitions[partition].model_copy(update={"nodes": grown})
    return site.but(nodes=nodes, partitions=tuple(partitions))


def _shrunk(site: Site, partition: int, count: int) -> Site:
    own, (_, members) = site.partitions[partition], _commonest(site, partition)
    if count > len(members) or count >= len(expand(own.nodes)):
        raise InputError(
            f"Partition {own.name} cannot lose {count:,} nodes: it has {len(members):,} of its "
            "commonest kind, and must keep a node."
        )
    shared = {name for other in site.partitions if other is not own for name in expand(other.nodes)}
    gone = set(sorted(members, key=lambda name: name not in shared)[-count:])

    def left(rows: tuple[Any, ...], field: str) -> tuple[Any, ...]:
        kept = ([name for name in expand(getattr(row, field)) if name not in gone] for row in rows)
        return tuple(
            row.model_copy(update={field: fold(names)})
            for row, names in zip(rows, kept, strict=True)
            if names or rows is site.partitions
        )

    return site.but(
        nodes=left(site.nodes, "names"),
        **{name: left(getattr(site, name), "nodes") for name in _LISTING_NODES},
    )
