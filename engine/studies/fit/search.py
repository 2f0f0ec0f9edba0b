"""A coordinate search for the choice whose simulated waits come closest to the record."""

import math
from typing import Any

from ...core.progress import Progress
from ...sites.fitting.draft import Choice, Draft
from .sample import Sample

# Schedules are chaotic. A real gain in the error exceeds this over the root of the number of jobs.
NOISE = 2.0


def alternatives(draft: Draft, large: bool) -> dict[str, list[Any]]:
    """The values to try, in order of size, of what this log can tell apart."""
    several = draft.seen.ran[["qos", "user", "cpus", "account"]].nunique() > 1
    site = draft.machine
    shared = sum(len(site.indices(each.nodes)) for each in site.partitions) > len(site.each_node)
    limits: list[float | None] = [None]
    for exceptions in (0.0, 0.02, 0.1, 0.25):
        if draft.caps(exceptions) not in map(draft.caps, limits):
            limits.append(exceptions)
    values: dict[str, list[Any]] = {
        "exceptions": limits,
        "qos": [0, 1000, 10_000] * int(several["qos"]),
        "fairshare": [0, 1000, 10_000] * int(several["user"] or several["account"]),
        "shares": [False, True] * int(several["account"]),
        "job_size": [-30_000, -3000, 0, 3000, 30_000] * int(several["cpus"]),
        "partition": [0, 1000, 10_000] * shared,
        "depth": [500, 30, 10, 3, 0][large:],  # deep backfill makes a large site slow
    }
    return {name: own for name, own in values.items() if own}


def search(draft: Draft, sample: Sample, progress: Progress) -> Choice:
    """One pass tries every value of each unknown, and a second those beside the best."""
    values, errors = alternatives(draft, sample.large), dict[Choice, float]()
    most = 1 + sum(len(own) - 1 + min(2, len(own) - 1) for own in values.values())

    def error_of(choice: Choice) -> float:
        if (choice := _plain(choice)) not in errors:
            done = len(errors)
            progress.report(done / most, f"Trying rules: {done + 1} of at most {most}")
            errors[choice] = sample.error(choice, progress)
        return errors[choice]

    best = Choice(depth=values["depth"][0])
    for reach in (math.inf, 1):
        for name, own in values.items():
            needed, at = (
                error_of(best) - NOISE / math.sqrt(sample.size),
                own.index(getattr(best, name)),
            )
            near = (each for place, each in enumerate(own) if abs(place - at) <= reach)
            other = min((best._replace(**{name: each}) for each in near), key=error_of)
            if error_of(other) <= needed:
                best = _plain(other)
    return best


def _plain(choice: Choice) -> Choice:
    return choice._replace(shares=choice.shares and choice.fairshare > 0)
