"""How an uncertain plan may turn out, and the buffer that each of those futures needs.

`peaks` works out what the model does with an unlimited buffer, for thousands of futures at once.
The draws know nothing of the hardware, so two clusters are compared on the same futures.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from ..core.randomness import noise_factors
from .plan_model import INSTANT, emptiest, observed_at
from .plant import Plant, plan_plant
from .programme import MEASURE, Programme, load_programme
from .scenario import BufferScenario
from .sizing import sample_count

_BATCH_VALUES = 250_000
_DIGITS = 11  # of a peak; the rest is rounding, which would make 10.8 PB too small for 10.8 PB


class Futures(NamedTuple):
    """A row a future. The columns are the planned observations, then room for surprises."""

    start: Floats
    duration: Floats
    rate: Floats
    work: Floats
    like: Ints  # the planned observation whose pipeline it has, or -1 where there is none


def peaks_of(
    scenario: BufferScenario, progress: Progress | None = None, programme: Programme | None = None
) -> Floats:
    """The least capacity, in PB, with which each sampled future never overflows.

    A plan in which nothing is uncertain has one future.
    """
    programme = programme or load_programme(scenario)
    plant, speeds = plan_plant(scenario, MEASURE), programme.rows["speed"].to_numpy()
    count, size = (
        sample_count(scenario.risk) if scenario.uncertain else 1,
        _size(scenario, programme),
    )
    found = []
    for batch in range(math.ceil(count / size)):
        (progress or Progress()).report(0.3 + 0.65 * batch * size / count, "Sizing the buffer")
        found.append(peaks(plant, _drawn(scenario, programme, batch), speeds))
    return tidied(np.concatenate(found)[:count])


def tidied(amounts: Floats) -> Floats:
    return np.array([float(f"{amount:.{_DIGITS}g}") for amount in amounts.tolist()])


def future_rows(scenario: BufferScenario, programme: Programme, number: int) -> pd.DataFrame:
    """One future, counted from 0, as the rows of a plan."""
    batch, row = divmod(number, _size(scenario, programme))
    drawn = pd.DataFrame(
        {k: v[row] for k, v in _drawn(scenario, programme, batch)._asdict().items()}
    )
    drawn = drawn[drawn["like"] >= 0].sort_values("start", kind="stable")
    rows = programme.rows.iloc[drawn.pop("like")].set_axis(drawn.index).assign(**drawn)
    extra, taken = rows.index >= len(programme.rows), set(programme.rows["name"])
    names = (f"Surprise {n}" for n in range(1, len(rows) + 1) if f"Surprise {n}" not in taken)
    rows.loc[extra, "name"] = [next(names) for _ in range(extra.sum())]
    return rows.assign(runtime=rows["work"] / rows["speed"]).reset_index(drop=True)


def least_possible(programme: Programme, plant: Plant) -> float:
    """What the plan as written would need if its pipelines took no time."""
    start, duration, rate = (programme.rows[[name]].to_numpy().T for name in Futures._fields[:3])
    instant = Futures(start, duration, rate, 0 * rate, np.zeros(rate.shape, np.int64))
    return float(tidied(peaks(plant, instant, np.ones(1)))[0])


def _size(scenario: BufferScenario, programme: Programme) -> int:
    """Futures are drawn in whole batches, so the first are the same however many are asked for."""
    fitting = _BATCH_VALUES / (len(programme.rows) + scenario.surprises)
    return next((n for n in (2000, 1000, 500) if n <= fitting), 250) if scenario.uncertain else 1


def _drawn(scenario: BufferScenario, programme: Programme, batch: int) -> Futures:
    """Each kind of chance has its own stream, so turning one on leaves the others as they were."""
    rows, count = programme.rows, _size(scenario, programme)
    rates, runtimes, alerts = (np.random.default_rng([scenario.seed, k, batch]) for k in (4, 5, 6))
    happen = alerts.poisson(scenario.surprises, count)
    shape, planned = (count, int(happen.max())), len(rows)
    unused = np.arange(shape[1]) >= happen[:, None]
    like = alerts.integers(planned, size=shape)
    # Room that no surprise takes holds an empty observation, after all the others have started.
    when = rows["start"].min() + programme.span * np.where(unused, 1, alerts.random(shape))
    rate = scenario.surprise_rate and scenario.surprise_rate * MEASURE.per_step(1.0)

    def column(name: str, given: Floats | float | None) -> Floats:
        own = rows[name].to_numpy()
        surprises = np.broadcast_to(own[like] if given is None else given, shape)
        kept = surprises if name == "start" else np.where(unused, 0.0, surprises)
        return np.hstack([np.broadcast_to(own, (count, planned)), kept])

    def noisy(values: Floats, rng: np.random.Generator, deviation: float) -> Floats:
        return values * noise_factors(rng, deviation, values.size).reshape(-1, count).T

    return Futures(
        column("start", when.round(6)),
        column("duration", scenario.surprise_duration).clip(INSTANT),
        noisy(column("rate", rate), rates, scenario.rate_error),
        noisy(column("work", scenario.surprise_work), runtimes, scenario.runtime_error),
        np.hstack([np.tile(np.arange(planned), (count, 1)), np.where(unused, -1, like)]),
    )


def peaks(plant: Plant, futures: Futures, speeds: Floats) -> Floats:
    start, rate = futures.start, futures.rate
    observed, runtime = observed_at(start, futures.duration), futures.work / speeds[futures.like]
    amount = rate * (observed - start)
    if plant.tanks >= start.shape[1]:  # each observation finds an empty one
        return np.asarray(amount.max(axis=1) * plant.tanks)
    if plant.tanks > 1:
        tank, end = _on_own_islands(plant, start, observed, runtime, amount)
    else:
        tank, end = (
            np.zeros(start.shape, np.int64),
            _on_any_island(plant, observed, runtime, amount),
        )

    # A tank ends empty, so one walk can go through all of them, one after another.
    times, none = np.hstack([start, observed, end]), np.zeros(start.shape)
    order = np.lexsort((times, np.tile(tank, 3)))

    def so_far(*changes: Floats) -> Floats:
        return np.take_along_axis(np.hstack(changes), order, 1).cumsum(axis=1)[:, :-1]

    slope = so_far(rate, -rate, none) * (so_far(none + 1, none - 1, none) > 0)
    came = (slope * np.diff(np.take_along_axis(times, order, 1))).cumsum(axis=1)
    highest: Floats = (came - so_far(none, none, amount)).max(axis=1)
    return highest * plant.tanks


def _on_any_island(plant: Plant, observed: Floats, runtime: Floats, amount: Floats) -> Floats:
    """When each pipeline ends, if complete observations take the first free island in turn."""
    every, end = np.arange(len(observed)), np.empty(observed.shape)
    scarce = plant.islands < observed.shape[1]  # or else no observation waits for one
    free, link_free = np.zeros((len(every), plant.islands if scarce else 1)), np.zeros(len(every))
    for job in np.argsort(observed, axis=1, kind="stable").T:
        island = free.argmin(axis=1)
        begins = np.maximum(free[every, island] * scarce, observed[every, job])
        if math.isfinite(plant.link):
            begins = link_free = np.maximum(begins, link_free) + amount[every, job] / plant.link
        end[every, job] = free[every, island] = begins + runtime[every, job]
    return end


def _on_own_islands(
    plant: Plant, start: Floats, observed: Floats, runtime: Floats, amount: Floats
) -> tuple[Ints, Floats]:
    """Each observation's island, and when its pipeline ends.

    An island's booked pipelines are a linked list, in which the number `none` stands for no job.
    """
    count, none = start.shape
    tank, end = np.zeros(start.shape, np.int64), np.full((count, none + 1), np.inf)
    behind = np.full((count, none + 1), none)
    first, last = np.full((2, count, plant.islands), none)
    free, owed = np.zeros((2, count, plant.islands))
    total = amount.sum(axis=1, keepdims=True)
    for turn in np.argsort(np.hstack([observed, start]), axis=1, kind="stable").T:
        rows = np.flatnonzero(turn < none)
        job = turn[rows]
        at = rows, tank[rows, job]
        end[rows, job] = free[at] = np.maximum(free[at], observed[rows, job]) + runtime[rows, job]
        behind[rows, last[at]] = job
        first[at], last[at] = np.where(first[at] == none, job, first[at]), job

        rows = np.flatnonzero(turn >= none)
        job = turn[rows] - none
        now = start[rows, job][:, None] + INSTANT
        while (ended := np.nonzero(end[rows[:, None], first[rows]] <= now))[0].size:
            at = rows[ended[0]], ended[1]
            owed[at] -= amount[at[0], first[at]]
            first[at] = behind[at[0], first[at]]
        tank[rows, job] = emptiest(owed[rows], total[rows])
        owed[rows, tank[rows, job]] += amount[rows, job]
    return tank, end[:, :none]
