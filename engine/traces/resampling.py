"""Plausible workloads: in each week, each user does what they did in some week near it.

Users hold back when the machine is full, so weeks that were drawn independently would pile up far
more often than real ones. The draws are therefore matched to the log's own load.
"""

import math
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.durations import DAY, HOUR, WEEK
from ..core.units import duration
from .copies import moved

REACH = 2  # periods before and after
TRIES = 64
LIKE = 1.5  # the most by which like periods differ in their number of users
FEWEST_PERIODS, SHORT_PERIODS = 4, 8
FEWEST_USERS = 4
MOST_POOLS = 6


class Span(NamedTuple):
    """From the first of the selected jobs to the last."""

    first: float
    last: float

    @classmethod
    def of(cls, jobs: pd.DataFrame) -> Self:
        return cls(float(jobs["submit"].iloc[0]), float(jobs["submit"].iloc[-1]))

    @property
    def period(self) -> float:
        """Weeks or days where there are enough. Shorter ones stay near their time of day."""
        length = self.last - self.first
        whole = (each for each in (WEEK, DAY) if length >= FEWEST_PERIODS * each)
        return float(next(whole, min(HOUR, length // SHORT_PERIODS + 1)))

    @property
    def jitter(self) -> float:
        return min(HOUR / 2, self.period / 4)


def resampled(arrivals: pd.DataFrame, span: Span, number: int, before: float = 0) -> pd.DataFrame:
    """Workload `number`, or else the work that comes in so many seconds `before` it."""
    free = arrivals[~arrivals["fixed"]].sort_values("time", kind="stable", ignore_index=True)
    times, users, loads = free["time"].to_numpy().clip(span.first), users_of(free), _loads(free)
    rng, period = np.random.default_rng([number, bool(before)]), span.period
    periods = int((span.last - span.first) // period) + 1
    end = np.nextafter(span.last, np.inf)
    found, surplus = [], np.zeros(loads.shape[1])
    for at in range(-1, -math.ceil(before / period) - 1, -1) if before else range(periods):
        since = max(span.first + at * period, span.first - before)
        until = min(span.first + (at + 1) * period, end)
        # A warm-up mirrors the first periods.
        like = at if at >= 0 else ~at % max(1, periods - 1)
        near = np.arange(max(0, like - REACH), like + REACH + 1)
        near = near[(until + (near - at) * period <= end) | (near == like)]
        shifts = (at - near) * period
        rows = [np.arange(*np.searchsorted(times, [since - s, until - s])) for s in shifts]
        if period < WEEK and span.last - span.first >= DAY:
            # A weekend or a night must not stand for a working day. Its few users give it away.
            present = np.array([len(np.unique(users[each])) for each in rows])
            usual = present[near == like]
            alike = (present <= LIKE * usual) & (usual <= LIKE * present)
            near, shifts, rows = near[alike], shifts[alike], [*compress(rows, alike)]
        sources = np.repeat(np.arange(len(near)), [*map(len, rows)])
        every = np.concatenate(rows)
        who, active = pd.factorize(users[every])
        offers = np.zeros((len(active), len(near), loads.shape[1]))
        np.add.at(offers, (who, sources), loads[every])
        wanted = offers[:, near == like].sum(axis=(0, 1)) - surplus
        choice, surplus = _matched(offers, wanted, rng)
        taken = choice[who] == sources
        own, shift = every[taken], shifts[sources[taken]]
        bounds = (span.first - before, span.first - 1) if before else span
        shift = shift + jitters(times[own] + shift, who[taken], span.jitter, bounds, rng)
        found.append((own, shift, np.full(len(own), f"w{-at}-" if before else f"r{at + 1}-")))
    own, shift, tags = map(np.concatenate, zip(*found, strict=True))
    drawn = moved(free.iloc[own], shift, tags)
    return drawn if before else pd.concat([arrivals[arrivals["fixed"]], drawn], ignore_index=True)


def jitters(
    times: Floats,
    groups: NDArray[np.intp],
    most: float,
    bounds: tuple[float, float],
    rng: np.random.Generator,
) -> Floats:
    """Whole seconds. A group's jobs move alike and so keep their order, and all stay in bounds."""
    size = groups.max(initial=-1) + 1
    low, high = np.full(size, -most), np.full(size, most)
    np.maximum.at(low, groups, bounds[0] - times)
    np.minimum.at(high, groups, bounds[1] - times)
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    return np.asarray(np.trunc(low + (high - low) * rng.random(size))[groups])


def _matched(
    offers: Floats, wanted: Floats, rng: np.random.Generator
) -> tuple[NDArray[np.intp], Floats]:
    """For each user one of their offers, and by how much those exceed what is wanted."""
    users, sources, _ = offers.shape
    draws = rng.integers(sources, size=(TRIES, users))
    gaps = offers[np.arange(users), draws].sum(axis=1) - wanted
    best = (gaps**2).sum(axis=1).argmin()
    return draws[best], gaps[best]


def _has_users(arrivals: pd.DataFrame) -> bool:
    return bool(arrivals["user"].nunique() >= FEWEST_USERS)


def users_of(arrivals: pd.DataFrame) -> NDArray[np.intp]:
    """That of each job's batch. With too few, each size of job stands for a few users."""
    firsts = arrivals.groupby("batch")[["user", "size"]].transform("first")
    if _has_users(arrivals):
        return np.asarray(firsts["user"])
    keys = [firsts["user"], firsts["size"], arrivals["batch"] % FEWEST_USERS]
    return np.asarray(arrivals.groupby(keys).ngroup())


def _loads(arrivals: pd.DataFrame) -> Floats:
    """Each job's part in what is matched: the jobs, the work, and that of the main partitions."""
    work, sizes = arrivals["work"].to_numpy(), arrivals["partition"].value_counts(normalize=True)
    columns = [(np.ones(len(work)), 0.5), (work, 1.0)]
    for pool, share in sizes[:MOST_POOLS].items():
        columns.append((work * (arrivals["partition"] == pool).to_numpy(), math.sqrt(share)))
    return np.column_stack([weight * each / (each.sum() or 1) for each, weight in columns])


def in_words(arrivals: pd.DataFrame, span: Span, number: int) -> str:
    units: dict[float, str] = {WEEK: "week", DAY: "day", HOUR: "hour"}
    unit = units.get(span.period)
    each, near = (unit, unit) if unit else (duration(span.period), "period")
    said = (
        f"This is resampled workload {number}, not the log. In each {each}, each user does what "
        f"they did in some {near} near it, up to {duration(span.jitter)} sooner or later."
    )
    if not _has_users(arrivals):
        said += " The log names too few users, so jobs of one size stand for them."
    return said + " Jobs in reservations stay where they were." * bool(arrivals["fixed"].any())
