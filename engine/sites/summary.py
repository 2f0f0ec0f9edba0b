"""A site in plain words, for the terminal and the page."""

from collections.abc import Iterator
from typing import Any

from ..core.units import count, duration, listing, number, plural
from .hosts import expand, fold
from .model import ROOT, Association, Limits, Nodes, Partition, Site

MOST_LINES = 30  # in a section

_FACTORS = {
    **{"fairshare": "fair share", "age": "age", "qos": "QOS", "job_size": "job size"},
    **{"partition": "partition", "association": "association"},
}
_LIMITS = {
    **{"grp_jobs": "running in all", "grp_tres": "in all", "max_tres": "a job"},
    **{"max_wall": "a job", "max_jobs": "running for each user"},
    **{"max_jobs_per_user": "running for each user", "max_tres_per_user": "for each user"},
    "max_jobs_per_account": "running for each account",
    "max_tres_per_account": "for each account",
}


def totals(site: Site) -> dict[str, int]:
    kinds = [node.kind for node in site.each_node]
    return {
        "nodes": len(kinds),
        "cpus": site.cpus,
        "gpus": sum(sum(kind.gpus.values()) for kind in kinds),
        "memory_mb": sum(kind.memory for kind in kinds),
    }


def sizes_in_words(site: Site) -> list[str]:
    sums = totals(site)
    return [plural(n, noun) for noun in ("node", "CPU", "GPU") if (n := sums[f"{noun.lower()}s"])]


def headline(site: Site) -> str:
    """As in `demo: 13 nodes, 416 CPUs and 12 GPUs`."""
    return (f"{site.name}: " if site.name else "") + listing(sizes_in_words(site))


def summary(site: Site) -> dict[str, list[str]]:
    """Lines under their headings. A heading with nothing to say is left out."""
    sections = {
        "Nodes": _nodes(site),
        "Partitions": map(_partition, site.partitions),
        "Network": _network(site),
        "Scheduler": _scheduler(site),
        "Priority": _priority(site),
        "Limits": _limits(site),
        "Calendar": _calendar(site),
    }
    found = {}
    for heading, section in sections.items():
        if lines := list(section):
            more = [f"And {count(len(lines) - MOST_LINES)} more."] * (len(lines) > MOST_LINES)
            found[heading] = lines[:MOST_LINES] + more
    return found


def remarks(site: Site) -> dict[str, list[str]]:
    """The notes, under their headings."""
    notes = site.notes.model_dump(exclude={"edited_from"}, exclude_defaults=True)
    return {name.replace("_", " ").capitalize(): list(lines) for name, lines in notes.items()}


def _short(hosts: str) -> str:
    return hosts if len(hosts) <= 60 else f"{hosts[:59]}…"


def memory(megabytes: float) -> str:
    """In Slurm's units, which are powers of 1,024."""
    for unit, size in (("TB", 1024**2), ("GB", 1024)):
        if megabytes >= size:
            return f"{number(megabytes / size)} {unit}"
    return f"{count(megabytes)} MB"


def resource_in_words(resource: str, amount: float) -> str:
    """Of a trackable resource, as in `128 CPUs`."""
    if resource == "mem":
        return memory(amount)
    nouns = {"": "running job", "cpu": "CPU", "node": "node", "billing": "billing unit"}
    return plural(amount, nouns.get(resource) or f"{resource.partition(':')[2]} GPU".strip())


def _nodes(site: Site) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for kind in site.nodes:
        alike.setdefault(_hardware(kind), []).extend(expand(kind.names))
    for words, names in alike.items():
        yield f"{_short(fold(names))}: {plural(len(names), 'node')} of {words}"


def _hardware(kind: Nodes) -> str:
    parts = [plural(kind.cpus, "CPU") + f" ({kind.threads} a core)" * (kind.threads > 1)]
    parts += [memory(kind.memory)] if kind.memory else []
    parts += [plural(amount, f"{name} GPU".strip()) for name, amount in kind.gpus.items()]
    features = f"; {', '.join(kind.features)}" if kind.features else ""
    return listing(parts) + features + f"; weight {kind.weight}" * (kind.weight != 1)


def _partition(each: Partition) -> str:
    parts = [plural(len(expand(each.nodes)), "node")]
    parts += [] if each.max_time is None else [f"up to {duration(each.max_time)}"]
    parts += [] if each.max_nodes is None else [f"up to {plural(each.max_nodes, 'node')} a job"]
    remarks = {
        f"tier {each.tier}": each.tier != 1,
        f"QOS {each.qos}": each.qos,
        "whole nodes only": each.exclusive,
        "the default": each.default,
        "down": not each.up,
    }
    return f"{each.name}: {', '.join(parts + [text for text, holds in remarks.items() if holds])}"


def _network(site: Site) -> Iterator[str]:
    if not site.switches:
        return
    yield (
        "A job takes one leaf switch if it can, and is otherwise spread over many."
        if site.dragonfly
        else "A job takes nodes under the lowest switch that can hold it."
    )
    tree = site.tree
    if (fabrics := tree.parents.count(-1)) > 1:
        yield f"No switch joins the network's {count(fabrics)} parts, so no job spans two."
    if loose := [name for name, at in site.node_index.items() if not tree.names[tree.leaves[at]]]:
        yield f"On no switch: {_short(fold(loose))}"
    for each in site.switches:
        yield f"{each.name}: {_short(each.switches or each.nodes or 'no nodes')}"


def _scheduler(site: Site) -> Iterator[str]:
    rules = site.scheduling
    if rules.backfill:
        yield (
            f"Backfill tries {plural(rules.bf_max_job_test, 'job')} every "
            f"{duration(rules.bf_interval)}, and plans {duration(rules.bf_window)} ahead."
        )
    else:
        yield "There is no backfill."
    shared = "by CPUs and memory" if rules.counts_memory else "by CPUs, and memory is not counted"
    yield f"Jobs share nodes {shared}." if rules.shares_nodes else "Jobs take whole nodes."
    if site.preemption.by != "none":
        by = "QOS" if site.preemption.by == "qos" else "partition"
        yield f"Jobs preempt by {by}, in the mode {site.preemption.mode}."


def _priority(site: Site) -> Iterator[str]:
    rules = site.priority
    if not rules.weighted:
        yield "Jobs go in order of submission."
        return
    weights = {label: getattr(rules, name) for name, label in _FACTORS.items()} | rules.tres
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    yield f"Weights: {listing([f'{name} {number(each)}' for name, each in ranked if each])}."
    if rules.fairshare:
        decay = f"a half-life of {duration(rules.half_life)}" if rules.half_life else "no decay"
        yield f"Fair share is {'by Fair Tree' if rules.fair_tree else 'classic'}, with {decay}."
        accounts = [each for each in site.associations if not each.user and each.account != ROOT]
        if top := [f"{each.account} {each.shares}" for each in accounts if each.parent == ROOT]:
            yield f"Shares: {listing(top, 8)}."


def _limits(site: Site) -> Iterator[str]:
    owners: list[tuple[str, Limits]] = [(f"QOS {each.name}", each) for each in site.qos]
    owners += [(_owner(each), each) for each in site.associations]
    lines = []
    for owner, limits in owners:
        given = ((name, getattr(limits, name, None)) for name in _LIMITS)
        parts = [f"{_amount(n, each)} {_LIMITS[n]}" for n, each in given if each not in (None, {})]
        lines += [f"{owner}: at most {'; '.join(parts)}"] if parts else []
    if lines and not site.scheduling.enforce_limits:
        yield "These are not enforced."
    yield from lines


def _owner(each: Association) -> str:
    where = f", in {each.partition}" if each.partition else ""
    return f"User {each.user} of {each.account}{where}" if each.user else f"Account {each.account}"


def _amount(name: str, value: Any) -> str:
    if not isinstance(value, dict):
        return duration(value) if name == "max_wall" else plural(value, "job")
    return listing([resource_in_words(*each) for each in value.items()])


def _calendar(site: Site) -> Iterator[str]:
    if site.reservations:
        names = list(dict.fromkeys(each.name for each in site.reservations))
        yield f"{plural(len(site.reservations), 'reservation')}: {listing(names, 8)}"
    if site.outages:
        nodes = fold(name for each in site.outages for name in expand(each.nodes))
        yield f"{plural(len(site.outages), 'outage')}, of {_short(nodes)}"
