"""Likely causes of a gap between recorded and simulated waits.

Each clue is something in the data, with a weight from 0 to 1: roughly, how much of the gap it could
explain. None is a proof.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Flags, Floats
from ...core.run import Run
from ...core.units import count, listing, percent, plural
from ..groups import GROUPINGS
from ..load import options_of, processors_of
from ..recorded import Pairs, on_site, recorded_sizes
from ..segments import usage
from ..selection import filters_in
from ..trace import Trace

Clue = tuple[float, str]

_LEAST = 0.2  # the weight of a clue worth telling
_PERIODS = 20
_NO_CLUE = "the log shows none, so look for a rule of the real scheduler that is not simulated"


class Cause(NamedTuple):
    kind: str
    words: str


class Evidence:
    """What a run and its log show. What is costly is worked out once, and only if asked for."""

    def __init__(self, run: Run, trace: Trace, pairs: Pairs) -> None:
        self.run, self.trace, self.pairs = run, trace, pairs
        self.options, self.whole = options_of(run), trace.whole or trace
        self.on_site, self.capacity = on_site(self.options), processors_of(run)
        self._offset = trace.first_submit
        self.unit = "CPU" if self.on_site else trace.unit

    def causes(self, among: Flags, too_short: bool) -> list[Cause]:
        """Why these jobs' simulated waits are too short or too long, the likeliest first."""
        gap = (self.pairs.recorded - self.pairs.simulated) * (1 if too_short else -1)
        gap = np.where(among, gap.clip(min=0), 0)
        gap /= gap.sum() or 1  # each job's share
        sought = {
            "site": self._not_modelled(),
            "groups": self._few_groups(gap, among),
            "period": self._one_period(gap, among, too_short),
            "order": self._order(among),
        }
        if too_short:
            sought |= {
                "competition": self._competition(gap),
                "rejected": self._rejected(),
                "idle": self._idle(gap),
                "size": self._too_large(gap),
            }
        else:
            sought["size"] = self._too_small()
        clues = [(-weight, kind, words) for kind, each in sought.items() for weight, words in each]
        likely = [Cause(kind, words) for weight, kind, words in sorted(clues) if -weight >= _LEAST]
        return likely[:2] or [Cause("none", _NO_CLUE)]

    def _rejected(self) -> Iterator[Clue]:
        if self.pairs.rejected:
            jobs = self.trace.jobs
            work = (jobs["size"] * jobs["runtime"])[jobs["recorded_start"].notna()].sum()
            share = 1 - (self.pairs.column("size") * self.pairs.column("runtime")).sum() / (
                work or 1
            )
            yield (
                min(1, 10 * share),
                f"the simulation never starts {plural(self.pairs.rejected, 'job')} that really "
                f"ran, with {percent(share)} of the work",
            )

    def _idle(self, gap: Floats) -> Iterator[Clue]:
        idle = float(gap[self._could_have_run].sum())
        during = f"for {percent(round(idle, 2))} of the missing wait the real machine"
        if self.on_site:
            yield (
                idle * 0.8,
                f"{during} was half idle, which points to a limit, reservation or outage that the "
                "site lacks",
            )
        elif unseen := self._only_a_site_models(gap):
            room = f", and {during} had {self.unit}s to spare" * (idle >= 0.5)
            yield (
                0.5 + idle / 2,
                f"without a site, the log's {listing(unseen)} hold no job back{room}",
            )
        else:
            yield (
                idle * 0.8,
                f"{during} had room for the job, which points to limits, reservations or outages",
            )

    def _too_small(self) -> Iterator[Clue]:
        if (peak := self._use[1].max()) > self.capacity:
            times, levels = self._use
            over = np.diff(times)[levels[:-1] > self.capacity].sum() / (np.ptp(times) or 1)
            yield (
                min(1, _LEAST + 5 * over),
                f"the log has up to {plural(peak, self.unit)} in use, but the "
                f"{'site' if self.on_site else 'machine'} has only {count(self.capacity)}",
            )

    def _too_large(self, gap: Floats) -> Iterator[Clue]:
        if not self.on_site and self._only_a_site_models(gap):
            return  # those keep a real machine from filling, whatever its size
        real, simulated = self._use[1].max(), self.run.series["utilization"].max() * self.capacity
        if (excess := simulated / (real or 1) - 1) >= 0.05:
            yield (
                min(0.6, _LEAST + 2 * excess),
                f"the simulation has up to {plural(simulated, self.unit)} in use and the log only "
                f"{count(real)}, so the real machine may have had fewer in service",
            )

    def _competition(self, gap: Floats) -> Iterator[Clue]:
        """Real jobs that are not in this selection."""
        if len(self.whole.jobs) == len(self.trace.jobs):
            return
        others, end = self.whole.jobs, self._offset + self.pairs.eligible.max()
        if filters_in(self.options):
            meanwhile = others[others["submit"].between(self._offset, end)]
            ours, every = ((j["size"] * j["runtime"]).sum() for j in (self.trace.jobs, meanwhile))
            share = 1 - ours / (every or 1)
            yield (
                min(1.1, 4 * share),  # it explains idle-looking room too, so it comes first
                f"the filter leaves out {percent(share)} of the work that these jobs competed with",
            )
        earlier = others[others["submit"] < self._offset]
        ends = earlier["recorded_start"] + earlier["runtime"] - self._offset
        if len(ends := ends[ends > 0]) and not self.trace.counted_from:
            yield (
                float(gap[self.pairs.eligible < ends.quantile(0.9)].sum()),
                f"the simulation begins empty, while the real machine still had "
                f"{plural(len(ends), 'earlier job')} to finish",
            )

    def _only_a_site_models(self, gap: Floats) -> list[str]:
        found = [
            f"{count(len(names))} {GROUPINGS[column].plural}"
            for column in ("partition", "qos")
            if len(names := self.pairs.groups(column)[1]) > 1
        ]
        for column, words in (("gpus", "GPU requests"), ("memory", "memory requests")):
            if column in self.trace.jobs and self.unit == "CPU":
                asks = self.pairs.column(column) > 0
                if gap[asks].sum() >= _LEAST:
                    found.append(words)
        return found

    def _not_modelled(self) -> Iterator[Clue]:
        if settings := self.run.facts.get("site", {}).get("notes", {}).get("not_modelled"):
            # A setting may name a partition or a person.
            named = f" ({listing([each.rstrip('.') for each in settings], 2)})"
            yield (
                0.5,
                f"the simulation leaves out {count(len(settings))} of the site's settings"
                + named * (not self.options.pseudonyms),
            )

    def _few_groups(self, gap: Floats, among: Flags) -> Iterator[Clue]:
        """Only the best of the groupings, since they tend to tell of the same jobs."""
        clues = []
        for column in ("qos", "queue", "account", "user"):
            codes, names = self.pairs.groups(column)
            shares = np.bincount(codes, gap, len(names))
            jobs = np.bincount(codes, among, len(names)) / among.sum()
            top = np.argsort(jobs - shares)[: min(3, max(1, len(names) // 8))]
            share, usual, by = shares[top].sum(), jobs[top].sum(), GROUPINGS[column]
            if share >= max(0.4, 2 * usual):
                who = by.all_called([names[i] for i in top])
                words = (
                    f"{percent(round(share, 2))} of the gap falls on {who}, with "
                    f"{percent(usual)} of the jobs, which points to a limit or a priority"
                )
                clues.append((float(share - usual / 2), words))
        yield from sorted(clues, key=lambda clue: -clue[0])[:1]

    def _one_period(self, gap: Floats, among: Flags, too_short: bool) -> Iterator[Clue]:
        times = self.pairs.eligible
        shares, edges = np.histogram(times, _PERIODS, weights=gap)
        jobs = np.histogram(times[among], _PERIODS, (edges[0], edges[-1]))[0] / among.sum()
        shares, jobs = shares[1:] + shares[:-1], jobs[1:] + jobs[:-1]
        at = int(np.argmax(shares - jobs))
        if shares[at] >= max(0.4, 2 * jobs[at]):
            why = "an outage or a reservation" if too_short else "a change to the real system"
            if at == 0 and too_short:
                why = "jobs that were running before the first one here"
            yield (
                float(shares[at] - jobs[at] / 2),
                f"{percent(round(shares[at], 2))} of the gap falls on jobs queued between "
                f"{self.run.when(edges[at])} and {self.run.when(edges[at + 2])}, which points to "
                + why,
            )

    def _order(self, among: Flags) -> Iterator[Clue]:
        real, simulated = (float(passing[among].mean()) for passing in self._overtakers)
        if abs(real - simulated) >= 0.05:
            yield (
                min(0.7, _LEAST + 2 * abs(real - simulated)),
                f"the real scheduler took jobs in another order: {percent(round(real, 2))} started "
                f"before the job just ahead of them, against {percent(round(simulated, 2))} here",
            )

    @cached_property
    def _overtakers(self) -> list[Flags]:
        order, found = np.argsort(self.pairs.eligible, kind="stable"), []
        for waits in (self.pairs.recorded, self.pairs.simulated):
            starts, passing = (self.pairs.eligible + waits)[order], np.zeros(len(order), bool)
            passing[order] = np.diff(starts, prepend=-np.inf) < -1e-3
            found.append(passing)
        return found

    @cached_property
    def _use(self) -> tuple[Floats, Floats]:
        """Of the real machine, by every job in the log that ran while these were queued."""
        ran, last = self.whole.segments, (self.pairs.eligible + self.pairs.recorded).max()
        ran = ran[(ran["end"] >= self._offset) & (ran["start"] <= self._offset + last + 1)]
        times, levels = usage(ran["start"], ran["end"], recorded_sizes(ran, self.on_site))
        return times - self._offset, levels

    @cached_property
    def _could_have_run(self) -> Flags:
        """For each job, halfway through the wait that the simulation misses.

        A site's jobs can use only some of its CPUs, so there half of the machine must be idle.
        """
        pairs, (times, levels) = self.pairs, self._use
        then = pairs.eligible + (pairs.recorded + pairs.simulated) / 2
        used = np.append(0, levels)[np.searchsorted(times, then, "right")]
        needed: Any = self.capacity / 2 if self.on_site else pairs.column("size")
        return np.asarray(self.capacity - used >= needed)
