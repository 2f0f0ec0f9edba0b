"""A coordinate search for the choice whose simulated waits come closest to the record."""

import math
from functools import cache
from typing import Any

from ...core.progress import Progress
from ...sites.fitting.draft import Choice, Draft
from .sample import Match, Sample

Values = dict[str, list[Any]]  # by field of a Choice

# Schedules are chaotic. A real gain in the error exceeds this over the root of the number of jobs.
NOISE = 2.0
RUNAWAY = 1.5  # times the recorded mean wait, over a long stretch
RETREATS = 2


def alternatives(draft: Draft, sample: Sample) -> Values:
    """The values to try, in order of size, of what this log can tell apart."""
    several = draft.seen.ran[["qos", "user", "cpus", "account"]].nunique() > 1
    site = draft.machine
    shared = sum(len(site.indices(each.nodes)) for each in site.partitions) > len(site.each_node)
    limits: list[float | None] = [None]
    for exceptions in (0.0, 0.02, 0.1, 0.25):
        if draft.caps(exceptions) not in map(draft.caps, limits):
            limits.append(exceptions)
    values: Values = {
        "exceptions": limits,
        "qos": [0, 1000, 10_000] * int(several["qos"]),
        "fairshare": [0, 1000, 10_000] * int(several["user"] or several["account"]),
        "shares": [False, True] * int(several["account"]),
        "job_size": [-30_000, -3000, 0, 3000, 30_000] * int(several["cpus"]),
        "partition": [0, 1000, 10_000] * shared,
        # Shallow backfill fails once a queue outgrows it, which a short stretch may not show.
        "depth": [100 if sample.large else 500, *[30, 10, 3, 0] * sample.whole],
    }
    return {name: own for name, own in values.items() if own}


def search(draft: Draft, sample: Sample, progress: Progress) -> Choice:
    """A pass tries every value of each unknown. A short log gets a second, and a long a check."""
    values, errors = alternatives(draft, sample), dict[Choice, float]()
    passes = 1 + sample.whole
    most = 1 + passes * sum(len(own) - 1 for own in values.values())

    def error_of(choice: Choice) -> float:
        if (choice := _plain(choice)) not in errors:
            done = len(errors)
            progress.report(done / most, f"Trying rules: {done + 1} of at most {most}")
            errors[choice] = sample.match(choice, progress).error
        return errors[choice]

    best = plainest = Choice(depth=values["depth"][0])
    for name, own in [*values.items()] * passes:
        needed = error_of(best) - NOISE / math.sqrt(sample.size)
        other = min((best._replace(**{name: each}) for each in own), key=error_of)
        if error_of(other) <= needed:
            best = _plain(other)
    return best if sample.whole else _steady(best, plainest, values, sample.longer(), progress)


def _steady(
    best: Choice, plainest: Choice, values: Values, sample: Sample, progress: Progress
) -> Choice:
    """A rule that wastes the machine can match short stretches, and then let the queue run away.

    If so, whichever rule helps most goes a step back towards the plainest site.
    """

    @cache
    def match(choice: Choice) -> Match:
        progress.report(1, "Checking the rules over a longer stretch")
        return sample.match(choice, progress)

    for _ in range(RETREATS):
        if best == plainest or match(best).ratio <= RUNAWAY:
            break
        nearer = [best]
        for name, own in values.items():
            at, home = (own.index(getattr(each, name)) for each in (best, plainest))
            nearer.append(_plain(best._replace(**{name: own[at + (at < home) - (at > home)]})))
        best = min(nearer, key=lambda choice: match(choice).error)
    return best


def _plain(choice: Choice) -> Choice:
    return choice._replace(shares=choice.shares and choice.fairshare > 0)
