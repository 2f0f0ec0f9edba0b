"""How fast each running job goes beside the others, and whose messages hold it up."""

from array import array
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from ..topology.traffic import Load, Traffic

MOST_UNSUMMED = 512  # periods of blame


@dataclass(slots=True, eq=False)
class Attempt:
    job: int
    number: int  # among all attempts, in the order in which they took their nodes
    start: float
    work: float  # the seconds that it takes at full speed
    end: float  # at its present speed
    since: float  # when that speed began
    slowdown: float = 1.0
    delay: float = 0.0  # the time that it had lost by `since`

    def delay_at(self, now: float) -> float:
        return self.delay + (now - self.since) * (1 - 1 / self.slowdown)

    def slow(self, now: float, slowdown: float) -> None:
        self.delay, self.since, self.slowdown = self.delay_at(now), now, slowdown
        left = self.work - (now - self.start - self.delay)
        self.end = max(now, self.start + (self.work + self.delay + left * (slowdown - 1)))


class Contention:
    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self.slowdowns = array("d")  # for each change: the attempt's number, the time, the slowdown
        self._talking: dict[Attempt, tuple[Load, float, float]] = {}  # with its ideal hops and peak
        self._changed = False
        # Rows of an attempt's number, a job, and the seconds that the job has cost the attempt:
        self._blame = [np.empty((0, 3))]
        self._blaming, self._since = np.empty((0, 3)), 0.0  # the same, for each second from then

    def join(self, attempt: Attempt, load: Load, ideal: tuple[float, float]) -> None:
        self._talking[attempt], self._changed = (load, *ideal), True

    def leave(self, attempt: Attempt) -> None:
        self._changed |= self._talking.pop(attempt, None) is not None

    def settle(self, now: float) -> list[Attempt]:
        """After jobs have come and gone. Returns the attempts whose ends have moved."""
        if not self._changed:
            return []
        self._blame.append(self._blaming * (1, 1, now - self._since))
        if len(self._blame) > MOST_UNSUMMED:
            self._blame = [self.blame()]
        self._changed, self._blaming, self._since, moved = False, np.empty((0, 3)), now, []
        slowdowns = self._work_out().tolist() if self._talking else []
        for attempt, slowdown in zip(self._talking, slowdowns, strict=True):
            if slowdown != attempt.slowdown:
                attempt.slow(now, slowdown)
                self.slowdowns.extend((attempt.number, now, slowdown))
                moved.append(attempt)
        return moved

    def blame(self) -> Floats:
        """With one row for each attempt and job."""
        attempt, job, seconds = np.concatenate(self._blame).T
        sums = _summed(attempt.astype(np.intp), job.astype(np.intp), seconds)
        return np.column_stack(sums).astype(float)[sums[2] > 0]

    def _work_out(self) -> Floats:
        """Each talking job's slowdown, and whom it has to blame from now on."""
        model, (loads, *ideals) = self.traffic.model, zip(*self._talking.values(), strict=True)
        each_links, each_amounts, *alone = zip(*loads, strict=True)
        hops, peak, ideal_hops, ideal_peak = np.array([*alone, *ideals])
        links, amounts = np.concatenate(each_links), np.concatenate(each_amounts)
        owner = np.repeat(np.arange(len(loads)), list(map(len, each_links)))

        # Another job is on a link only for the share of its time in which it communicates.
        others = np.bincount(links, amounts)[links] - amounts
        met = amounts + model.share * others
        busiest = peak.copy()
        np.maximum.at(busiest, owner, met)
        slowdowns = model.slowdown(hops / ideal_hops, busiest / ideal_peak)
        added = slowdowns - model.slowdown(hops / ideal_hops, peak / ideal_peak)
        if not added.any():
            return slowdowns

        # The jobs on its busiest links share the blame by their loads there.
        worst = (met >= busiest[owner] * (1 - 1e-9)) & (added[owner] > 0)
        own, other = _on_same_link(links, np.flatnonzero(worst))
        victim, culprit, load = _summed(owner[own], owner[other], amounts[other])
        numbers, jobs = np.array([(each.number, each.job) for each in self._talking]).T
        rate = (added / slowdowns)[victim] * load / np.bincount(victim, load)[victim]
        self._blaming = np.column_stack([numbers[victim], jobs[culprit], rate])
        return slowdowns


def _on_same_link(links: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Each chosen entry of `links`, paired with every other entry for the same link."""
    wanted = np.zeros(links.max() + 1, bool)
    wanted[links[chosen]] = True
    near = np.flatnonzero(wanted[links])
    near = near[links[near].argsort(kind="stable")]
    first, past = links[near].searchsorted([links[chosen], links[chosen] + 1])
    counts = past - first
    own = chosen.repeat(counts)
    other = near[(past - counts.cumsum()).repeat(counts) + np.arange(len(own))]
    return own[own != other], other[own != other]


def _summed(first: Ints, second: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
    """The distinct pairs, with the sum for each."""
    pairs, which = np.unique(first << 32 | second, return_inverse=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(which, values).astype(float)
