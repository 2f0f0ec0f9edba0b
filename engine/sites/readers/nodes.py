"""Nodes, from slurm.conf with gres.conf, from `scontrol show nodes` and from `sinfo -N`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from ...core.errors import InputError
from ...traces.readers.hosts import split_hosts
from ..hosts import fold, natural
from ..model import MOST_NODES, Nodes
from .notes import Notebook
from .record import Record, count, megabytes

Hardware = dict[str, Nodes | None]  # by name, with no names inside; None is a FUTURE node
_MEMORY = {"defmempercpu", "defmempernode"}


def with_defaults(records: Iterable[Record], key: str) -> Iterator[Record]:
    """The lines that open with `key`, each over what the DEFAULT lines above it have set."""
    defaults = Record()
    for record in records:
        if next(iter(record.settings)) == key:
            if record.lower(key) == "default":
                defaults |= record
            else:
                own = defaults | record
                if record.settings.keys() & _MEMORY:  # either one displaces the other's default
                    for name in _MEMORY - record.settings.keys():
                        own.settings.pop(name, None)
                yield own


def hardware(records: Iterable[Record], gres: list[Record], unique: bool = False) -> Hardware:
    found: Hardware = {}
    everywhere, devices = _devices(gres)
    for record in records:
        names = record.hosts("nodename", "nodelist", "hostnames")
        if len(found) + len(names) > 2 * MOST_NODES or len(names) > MOST_NODES:
            raise InputError(
                f"In {record.place}: a site has at most {MOST_NODES:,} nodes. Check that list."
            )
        kind = None if "future" in record.lower("state") else _kind(record)
        for name in names:
            if unique and name in found:
                raise InputError(
                    f"In {record.place}: the node '{name}' is defined again. Remove one of its "
                    "lines, or a spare copy of this file."
                )
            typed = dict(everywhere + devices[name]) if name in devices else dict(everywhere)
            # slurm.conf decides how many GPUs there are. gres.conf may add their types.
            if kind and list(kind.gpus) == [""] and sum(typed.values()) == kind.gpus[""]:
                found[name] = kind.model_copy(update={"gpus": typed})
            else:
                found[name] = kind
    return found


def _kind(record: Record) -> Nodes:
    for key, value in zip(
        ("sockets", "cores", "threads"), record.text("s:c:t").split(":"), strict=False
    ):
        if value:  # sinfo's long format has the three in one column
            record.add(key, value, record.place)
    threads = record.count("threadspercore", "threads") or 1
    boards = (record.count("boards") or 1) * (record.count("socketsperboard") or 0)
    sockets = boards or record.count("sockets") or record.count("boards")
    cores = record.count("corespersocket", "cores") or 1
    cpus = record.count("cputot", "cpus") or (sockets or 1) * cores * threads
    if cpus % threads or (sockets and cpus == sockets * cores):
        threads = 1  # CPUs were set to the number of cores, so Slurm hands out cores
    kept = (record.count("corespeccount") or 0) * threads
    kept = len(record.read(_numbers, "cpuspeclist") or ()) or kept
    # Sockets of one core are only what Slurm makes of a bare CPUs=.
    stated = sockets and cores > 1 and cpus == sockets * cores * threads
    memory = record.read(megabytes, "realmemory", "memory") or 0
    features = record.items("availablefeatures", "features", "avail_features", "avail_fe")
    return record.build(
        Nodes,
        names="",
        cpus=record.count("cpuefctv") or cpus - kept,
        # Slurm's default of 1 MB stands for a size that nobody gave.
        memory=memory - (record.count("memspeclimit") or 0) if memory > 1 else 0,
        gpus=record.read(_gpus, "gres"),
        features=tuple(dict.fromkeys(features)),
        weight=record.count("weight"),
        threads=threads,
        sockets=sockets if stated and not kept else 0,
    )


def _numbers(ranges: str) -> set[int]:
    spans = [[count(end) for end in item.split("-")] for item in ranges.split(",")]
    return {each for span in spans for each in range(span[0], min(span[-1], 2**16) + 1)}


def generic_resources(text: str) -> Iterator[tuple[str, str, str]]:
    """The name, type and count of each in `gpu:a100:4(S:0-1),nvme:no_consume:1T`."""
    for item in filter(None, re.sub(r"\([^()]*\)", "", text).split(",")):
        name, *rest = (part for part in item.strip().split(":") if part != "no_consume")
        amount = rest.pop() if rest and re.fullmatch(r"[0-9]+[kKmMgGtTpP]?", rest[-1]) else "1"
        yield name.lower(), rest[0].lower() if rest else "", amount


def _gpus(text: str) -> dict[str, int]:
    gpus: Counter[str] = Counter()
    for name, kind, amount in generic_resources(text):
        if name == "gpu":
            gpus[kind] += count(amount)
    return dict(+gpus)


def _devices(gres: list[Record]) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """GPUs by type: those of lines that name no node, and those of each node."""
    everywhere: Counter[str] = Counter()
    devices: dict[str, Counter[str]] = {}
    for record in gres:
        if record.lower("name") == "gpu":
            files = record.read(_count_files, "file", "files")
            found = {record.lower("type"): record.count("count") or files or 1}
            for name in (names := record.hosts("nodename")):
                devices.setdefault(name, Counter()).update(found)
            if not names:
                everywhere.update(found)
    return everywhere, devices


def _count_files(text: str) -> int:
    ranges = (re.search(r"\[([0-9,-]+)\]", path) for path in split_hosts(text))
    return sum(len(_numbers(found[1])) if found else 1 for found in ranges)


def grouped(nodes: Hardware, notebook: Notebook) -> tuple[Nodes, ...]:
    """Runs of like nodes, in the order of their names, which is the order that Slurm keeps."""
    if future := [name for name, kind in nodes.items() if kind is None]:
        notebook.assumed.append(f"Nodes in the state FUTURE are left out: {fold(future)[:200]}.")
    if unsized := [name for name, kind in nodes.items() if kind and not kind.memory]:
        notebook.assumed.append(f"With no RealMemory, any memory fits on {fold(unsized)[:200]}.")
    ordered = sorted((name for name in nodes if nodes[name]), key=natural)
    runs = groupby(ordered, nodes.get)
    return tuple(kind.model_copy(update={"names": fold(names)}) for kind, names in runs if kind)
