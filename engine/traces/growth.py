"""Other demand, by copying or dropping some of each group's own jobs.

Each chain of jobs has a *threshold* from 0 to 1, whatever the demand. It is copied once its share
passes that, again at 1 more, and so on. So a larger demand keeps the jobs of a smaller one.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.durations import WEEK
from ..core.errors import InputError
from ..core.units import count
from .copies import moved
from .draft import MAX_JOBS
from .groups import GROUPINGS
from .resampling import Span, jitters, users_of

STEPS = 100  # of a threshold
MOST_BALANCED = 2000  # chains; the rest are too small a part of any group to need it
GOLDEN = (math.sqrt(5) - 1) / 2


def grown(arrivals: pd.DataFrame, shares: Floats, span: Span, number: int) -> pd.DataFrame:
    """`shares` is by `row`. A copy comes a week sooner or later, or in the same week."""
    if arrivals.empty:
        return arrivals
    chain = arrivals.groupby(["tag", "chain"], sort=False).ngroup().to_numpy()
    firsts = np.unique(chain, return_index=True)[1]
    share = shares[arrivals["row"]][firsts][chain]
    if (jobs := round((1 + share).sum())) > MAX_JOBS:
        raise InputError(
            f"That demand makes about {count(jobs)} jobs, and the limit is {count(MAX_JOBS)}. "
            "Ask for less, or select fewer jobs.",
            "demand",
        )
    threshold = _thresholds(arrivals, chain, np.random.default_rng([number, 2]))[chain]

    # A user's jobs of one period move together, as they would in a resampled workload.
    times, fixed = arrivals["time"].to_numpy(), arrivals["fixed"].to_numpy()
    session = arrivals.groupby([users_of(arrivals), (times - span.first) // span.period]).ngroup()
    session = session.to_numpy()
    found = [arrivals[threshold >= -share]]
    for layer in range(math.ceil(share.max())):
        rng = np.random.default_rng([number, 3, layer])
        shift = float(WEEK) * rng.integers(-1, 2, session.max() + 1)[session]
        shift[(times + shift < span.first) | (times + shift > span.last)] = 0
        shift += jitters(times + shift, session, span.jitter, span, rng)
        copied = layer + threshold < share
        found.append(moved(arrivals[copied], (shift * ~fixed)[copied], f"d{layer + 1}-"))
    return pd.concat(found, ignore_index=True)


def _thresholds(
    arrivals: pd.DataFrame, chain: NDArray[np.intp], rng: np.random.Generator
) -> Floats:
    """Such that in every group, about a share s of the work has a threshold under s.

    By chance alone, one large job would decide how much a small group grows. So the largest go
    first, each to the step at which it leaves its groups least out of balance.
    """
    firsts, work = np.unique(chain, return_index=True)[1], np.bincount(chain, arrivals["work"])
    of = {by: arrivals[by].to_numpy()[firsts] for by in GROUPINGS}
    pair = pd.factorize(of["account"] * (of["partition"].max() + 1) + of["partition"])[0]
    # A column for all work, one for each way of grouping it, and one for the number of jobs.
    codes = np.column_stack([0 * pair, *of.values(), pair, 0 * pair])
    codes += np.append(0, (codes.max(axis=0) + 1).cumsum()[:-1])
    amounts = np.column_stack([*[work] * (len(of) + 2), np.bincount(chain)])
    parts = amounts / np.bincount(codes.ravel(), amounts.ravel()).clip(1e-9)[codes]
    # A large group is more likely to be asked about, and easier to get right.
    weights = np.sqrt(np.divide(parts[:, :1], parts, np.ones_like(parts), where=parts > 0))
    weights[:, -1] = 0.1

    order = np.argsort(-(parts * np.sqrt(weights)).max(axis=1), kind="stable")
    large, small = order[:MOST_BALANCED], order[MOST_BALANCED:]
    thresholds = rng.random(len(work))
    small = small[np.lexsort([each[small] for each in (work, pair, of["user"])])]
    thresholds[small] = (rng.random() + GOLDEN * np.arange(len(small))) % 1

    steps = np.arange(STEPS)
    # Row k: how far a whole group with threshold k is above each share that could be asked for.
    excess = (steps[:, None] <= steps) - (steps + 1) / STEPS
    own, gaps = (excess**2).sum(axis=1), np.zeros((codes.max() + 1, STEPS))
    for at in large.tolist():
        part, groups = parts[at], codes[at]
        weight = weights[at] * part
        step = (2 * excess @ (weight @ gaps[groups]) + weight @ part * own).argmin()
        gaps[groups] += part[:, None] * excess[step]
        thresholds[at] = (step + thresholds[at]) / STEPS
    return thresholds
