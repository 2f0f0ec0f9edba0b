"""What a fitted site says of itself: which parts are inferred, and from what. It names nobody."""

from collections.abc import Iterator

from ...core.units import listing, percent, plural
from ..model import Notes, Site

ASSUMED = (
    "The log does not show the real configuration. Other rules might give the same waits, so "
    "correct what you know.",
    "Whatever is not listed as inferred has Slurm's default. Nodes have no features, and there "
    "are no reservations.",
)


def notes_on(
    site: Site, listed: bool, stated: bool, exceptions: float | None, simulated: int
) -> Notes:
    """`listed`: the log has node lists. `stated`: it gives the machine's size."""
    inferred = (*_machine(site, listed, stated), *_rules(site, exceptions, simulated))
    return Notes(inferred=inferred, assumed=ASSUMED)


def _machine(site: Site, listed: bool, stated: bool) -> Iterator[str]:
    part = "the whole log" if site.fitted and site.fitted.later_nodes else "the earlier part"
    apart = len({each.nodes for each in site.partitions}) > 1
    if listed:
        members = "the nodes that its jobs ran on"
        yield (
            f"Nodes: those that jobs of {part} ran on, with the most CPUs, memory and GPUs that "
            "were in use on nodes like them. A node that was never full may have more."
        )
    else:
        members = "a pool of its own" if apart else "all the nodes"
        size = "the size that it states" if stated and not apart else f"the peak use in {part}"
        yield (
            f"Nodes: the log does not say where jobs ran, so they are a plain pool, from {size}. "
            "Their names and shapes are not the real ones, and any memory fits."
        )
    yield (
        f"Partitions: each has {members}. Any time limit is the longest that its jobs asked for, "
        "and any default memory is what most got that named none."
    )
    if site.queue_as != "none":
        yield f"Queues: each stands for a {'QOS' if site.queue_as == 'qos' else 'partition'}."
    yield (
        "Outages: any stretch of the whole log in which nodes stood idle, while several jobs "
        "waited that would have fitted. Maintenance and reservations look the same."
    )


def _rules(site: Site, exceptions: float | None, simulated: int) -> Iterator[str]:
    if exceptions is None:
        yield "Limits: none, as none was found that brought the earlier part's waits closer."
    else:
        broken = f"up to {percent(exceptions)} of the starts" if exceptions else "no start"
        yield (
            "Limits: levels at which jobs of the earlier part waited though the machine had room, "
            f"and which {broken} went beyond. Adding nodes does not raise them."
        )
    if site.preemption.by != "none":
        yield "Preemption: of the QOS whose jobs the earlier part shows preempted, by the others."
    yield (
        "Priority weights and backfill: of those tried, the closest to the record in "
        f"simulations of {plural(simulated, 'job')} of the earlier part."
    )
    ranked = {
        "QOS": site.priority.qos,
        "partitions": site.priority.partition,
        "accounts": any(each.shares != 1 for each in site.associations),
    }
    if groups := [name for name, used in ranked.items() if used]:
        yield f"The standing of {listing(groups)}: by how soon their jobs started in that part."
