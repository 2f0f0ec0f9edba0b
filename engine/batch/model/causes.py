"""Why a job waits. Each second of a wait has one cause: the first of CAUSES that applies."""

import math
import re
from typing import NamedTuple

from ...core.run import Run
from ...core.units import capitalised

CAUSES = {
    "reconfiguration": "its optical links are being aimed",
    "waking": "it holds its nodes, and some are powering up",
    "downtime": "nodes that it needs are down, or it would run into maintenance",
    "capacity": "too few nodes are free",
    "fragmentation": "enough nodes are free, but in no placement",
    "io": "it has a placement, but none with the I/O nodes that it needs",
    "reservation": "it fits, but would delay a reserved job, or waits for its own reservation",
    "order": "it fits, but may not overtake, or the policy did not start it",
}
# On a site, these take their place.
SITE_CAUSES = {
    "limit": "it would exceed a limit of its QOS or association",
    "downtime": "it is first in its partition, and nodes that it needs are down or reserved",
    "resources": "it is first in its partition, and too little is free",
    "priority": "it is behind another job, and backfill has found no gap for it",
}


def counted_in(noun: str, text: str) -> str:
    """One of our own sentences about nodes, for a machine of CPUs or cabinets."""
    words = {"node": noun, "Node": capitalised(noun)}
    return re.sub(r"(?<!I/O )\b[Nn]ode(?=s?\b)", lambda word: words[word[0]], text)


def meaning(cause: str, run: Run) -> str:
    if "site" in run.facts:
        return (CAUSES | SITE_CAUSES)[cause]
    return counted_in(run.resources.noun, CAUSES[cause])


class Wait(NamedTuple):
    """What is said of a waiting job at a step. The audit checks it against the schedule."""

    segment: int
    cause: str
    nodes: int  # that it needs
    idle: int
    other: int = -1  # the segment that it would delay, or may not overtake
    until: float = math.nan  # how long it could run, if it started now
    due: float = math.nan  # the reservation or maintenance that it would run into
