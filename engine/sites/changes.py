"""What-ifs on a site: more or fewer nodes, and other limits."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..core.errors import InputError, unknown
from ..core.quantities import Range, read
from ..core.units import listing
from .hardware import apart, described, megabytes, parse_hardware, spelled, with_types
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
_LISTING_NODES = ("partitions", "switches", "reservations", "outages")
_LIMIT = re.compile(r"(\w+)/(\S+?)\.(\w+)(?:/([\w/:.-]+))?=(\S.*)")
_ITEM = re.compile(r"\S+(?:(?<=\d)\s+[a-zA-Z]+(?!\S)|(?<=[a-z])\s+\d+[a-z]*(?!\S))*")


class Limit(NamedTuple):
    kind: str
    owner: str
    name: str
    resource: str
    value: float | None  # None lifts it


def parse_nodes(text: str | None) -> dict[str, int]:
    """`cpu:2 gpu:-1/gpus=4`, by partition with any description of the hardware after it."""
    added: dict[str, int] = {}
    for item in _items(re.sub(r"\s*:\s*", ":", text or "")):
        head, description = apart(item)
        partition, _, number = head.rpartition(":")
        if not (partition and number):
            cause = "names no partition" if number.isdecimal() else "gives no number of nodes"
            raise InputError(
                f"'{item[:80]}' {cause}. Give a partition and how many nodes it gains, as in "
                "cpu:2, or loses, as in cpu:-2."
            )
        name, within = f"The change to {partition[:40]}", Range(-MOST_NODES, MOST_NODES)
        parse_hardware(description)
        key = partition + description
        added[key] = added.get(key, 0) + int(read(number, "node", name, within))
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
        return " ".join(
            f"{other('partition', partition)}:{number}{with_types(description, names['gpu'])}"
            for key, number in parse_nodes(text).items()
            for partition, description in [apart(key)]
        )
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
    return megabytes(text, name, Range(0, 2**33))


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
    """A partition gains nodes like its commonest, and they join no other partition.

    It loses the last of a kind, first any that no other partition has. It gains before it loses,
    so all of its nodes can be replaced.
    """
    changed = site
    for key, count in sorted(added.items(), key=lambda item: item[1] < 0):
        partition, given = _meant(site, key)
        if count > 0:
            kind, members = _commonest(site, partition, {})
            changed = _grown(changed, partition, described(kind, given), members[-1], count)
        elif count < 0:
            members = _commonest(site, partition, given)[1]
            left = [name for name in members if name in changed.node_index]
            changed = _shrunk(changed, partition, left, -count)
    return changed


def hardware_of(site: Site, item: str) -> Nodes:
    """The kind of node that one item of `add_nodes` adds or retires. Its names mean nothing."""
    if len(parsed := parse_nodes(item)) != 1:
        raise InputError(f"'{item[:80]}' is not one kind of node. Give one, as in gpu:1/gpus=8.")
    ((key, count),) = parsed.items()
    partition, given = _meant(site, key)
    if count < 0:
        return _commonest(site, partition, given)[0]
    return described(_commonest(site, partition, {})[0], given)


def gpu_types_in(text: str | None) -> set[str]:
    """Those that `add_nodes` names."""
    given = (parse_hardware(apart(key)[1]) for key in parse_nodes(text))
    return {name for each in given for name in each.get("gpus", ()) if name}


def _meant(site: Site, key: str) -> tuple[int, dict[str, Any]]:
    if not site.partitions:
        raise InputError("This site has no partitions. Change the number of nodes in the site.")
    name, description = apart(key)
    if name not in (names := [partition.name for partition in site.partitions]):
        raise unknown("partition", name, names)
    return names.index(name), parse_hardware(description)


def _commonest(site: Site, partition: int, given: Mapping[str, Any]) -> tuple[Nodes, list[str]]:
    """A kind of node that has what is given, and the partition's nodes of that kind."""
    own, members = site.partitions[partition], dict[str, list[int]]()
    hardware = {
        kind.names: kind.model_dump_json(exclude={"names"})
        for kind in site.nodes
        if all(getattr(described(kind, given), name) == getattr(kind, name) for name in given)
    }
    for index in site.indices(own.nodes):
        if alike := hardware.get(site.each_node[index].kind.names):
            members.setdefault(alike, []).append(index)
    if given and own.nodes and not members:
        kinds = dict.fromkeys(spelled(site.each_node[n].kind) for n in site.indices(own.nodes))
        raise InputError(
            f"Partition {own.name} has no such node to retire. It has {listing(list(kinds), 5)}."
        )
    if not members:
        raise InputError(f"Partition {own.name} has no node to go by.")
    most = max(members.values(), key=len)
    return site.each_node[most[-1]].kind, [site.each_node[index].name for index in most]


def _grown(site: Site, partition: int, kind: Nodes, last: str, count: int) -> Site:
    """The new nodes are named and placed after the `last` of their model, on its leaf switch."""
    stem = last.rstrip("0123456789")
    digits = last[len(stem) :]
    names = (f"{stem}{number:0{len(digits)}}" for number in itertools.count(int(digits or 0) + 1))
    new = list(itertools.islice((name for name in names if name not in site.node_index), count))
    after = site.nodes.index(site.each_node[site.node_index[last]].kind) + 1
    nodes = (*site.nodes[:after], kind.model_copy(update={"names": fold(new)}), *site.nodes[after:])
    partitions = list(site.partitions)
    grown = fold([*expand(partitions[partition].nodes), *new])
    partitions[partition] = partitions[partition].model_copy(update={"nodes": grown})
    switches = [
        each.model_copy(update={"nodes": fold([*own, *new])}) if last in own else each
        for each in site.switches
        for own in [expand(each.nodes)]
    ]
    return site.but(nodes=nodes, partitions=tuple(partitions), switches=switches)


def _shrunk(site: Site, partition: int, members: list[str], count: int) -> Site:
    own = site.partitions[partition]
    if count > len(members) or count >= len(expand(own.nodes)):
        raise InputError(
            f"Partition {own.name} cannot lose {count:,} nodes: it has {len(members):,} of that "
            "kind, and must keep a node."
        )
    shared = {name for other in site.partitions if other is not own for name in expand(other.nodes)}
    gone = set(sorted(members, key=lambda name: name not in shared)[-count:])

    def left(rows: tuple[Any, ...], field: str) -> tuple[Any, ...]:
        kept = ([name for name in expand(getattr(row, field)) if name not in gone] for row in rows)
        return tuple(
            row.model_copy(update={field: fold(names)})
            for row, names in zip(rows, kept, strict=True)
            if names or rows is site.partitions or rows is site.switches
        )

    return site.but(
        nodes=left(site.nodes, "names"),
        **{name: left(getattr(site, name), "nodes") for name in _LISTING_NODES},
    )
