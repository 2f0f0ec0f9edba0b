"""Synthetic job logs with the traits of real ones. The same recipe always gives the same log."""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

from ..core.durations import DAY
from ..core.errors import InputError
from .draft import MAX_JOBS, MAX_SIZE

# People ask for round amounts of time.
ROUND_REQUESTS = [
    60 * m for m in (5, 10, 15, 30, 60, 120, 180, 240, 360, 480, 720, 1440, 2880, 7200)
]
POWER_OF_TWO_SHARE = 0.7
REPEAT_SHARE = 0.7
CRASH_SHARE = 0.08


@dataclass(frozen=True)
class Recipe:
    jobs: int = 1000
    processors: int = 1024
    smallest: int = 1
    largest: int = 256
    load: float = 0.8  # work offered, as a share of the machine's capacity
    runtime: float = 1800  # the median, in seconds
    spread: float = 1.6  # the standard deviation of its logarithm
    users: int = 30
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.smallest <= self.largest <= self.processors:
            raise InputError("Sizes must satisfy 1 <= smallest <= largest <= processors.")
        if not (1 <= self.jobs <= MAX_JOBS and 1 <= self.users <= MAX_JOBS):
            raise InputError(f"Ask for 1 to {MAX_JOBS:,} jobs, and 1 to {MAX_JOBS:,} users.")
        if self.processors > MAX_SIZE:
            raise InputError("A log cannot hold so large a machine. Ask for under 2 billion.")
        if not (0.001 <= self.load <= 1000 and 1 <= self.runtime <= 1e7 and 0 <= self.spread <= 10):
            raise InputError("Load must be 0.001 to 1000, runtime 1 to 1e7 and spread 0 to 10.")


class Row(NamedTuple):
    submit: int
    runtime: int
    size: int
    requested: int
    user: int
    program: int


class _Habit(NamedTuple):
    """A program that a user runs again and again."""

    program: int
    size: int
    runtime: float
    requested: int


def generate(recipe: Recipe) -> list[Row]:
    rng = random.Random(recipe.seed)
    activity = [1 / rank for rank in range(1, recipe.users + 1)]
    habits: dict[int, list[_Habit]] = {}
    drafts = []
    for number, user in enumerate(rng.choices(range(1, recipe.users + 1), activity, k=recipe.jobs)):
        own = habits.setdefault(user, [])
        if not own or rng.random() > REPEAT_SHARE:
            own.append(_new_habit(rng, recipe, number + 1))
        habit = own[-1] if rng.random() < 0.7 else rng.choice(own[-5:])
        runtime = habit.runtime * rng.lognormvariate(0, 0.25)
        if rng.random() < CRASH_SHARE:
            runtime *= rng.uniform(0.005, 0.2)
        runtime = max(1, min(round(runtime), habit.requested))
        drafts.append(Row(0, runtime, habit.size, habit.requested, user, habit.program))

    span = sum(row.size * row.runtime for row in drafts) / (recipe.load * recipe.processors)
    submits = _arrivals(rng, recipe.jobs, span)
    return [row._replace(submit=submit) for row, submit in zip(drafts, submits, strict=True)]


def _new_habit(rng: random.Random, recipe: Recipe, program: int) -> _Habit:
    exponent = rng.uniform(math.log2(recipe.smallest), math.log2(recipe.largest))
    size = 2 ** round(exponent) if rng.random() < POWER_OF_TWO_SHARE else round(2**exponent)
    runtime = min(recipe.runtime * rng.lognormvariate(0, recipe.spread), ROUND_REQUESTS[-1] / 1.5)
    wanted = runtime * (1.3 + rng.lognormvariate(0, 1))
    requested = next((time for time in ROUND_REQUESTS if time >= wanted), ROUND_REQUESTS[-1])
    return _Habit(program, min(max(size, recipe.smallest), recipe.largest), runtime, requested)


def _arrivals(rng: random.Random, count: int, span: float) -> list[int]:
    """The log begins at nine in the morning. Afternoons are four times as busy as nights."""
    times: list[float] = []
    while len(times) < count:
        time = rng.uniform(0, span)
        if rng.uniform(0, 1.6) < 1 + 0.6 * math.cos(2 * math.pi * (time / DAY - 5 / 24)):
            times.append(time)
    first = min(times)
    return sorted(round(time - first) for time in times)


def to_swf(rows: list[Row], processors: int, note: str) -> str:
    header = ["Version: 2.2", "Computer: synthetic", f"Note: {note}", f"MaxProcs: {processors}"]
    lines = [
        f"{number} {row.submit} -1 {row.runtime} {row.size} -1 -1 {row.size} {row.requested} "
        f"-1 1 {row.user} -1 {row.program} -1 -1 -1 -1"
        for number, row in enumerate(rows, 1)
    ]
    return "\n".join([*(f"; {line}" for line in header), *lines]) + "\n"
