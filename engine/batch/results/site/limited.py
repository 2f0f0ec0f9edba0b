"""How long jobs were at a limit, from the headroom that each pass left under each."""

import numpy as np
import pandas as pd

from ....core.arrays import Floats, Ints
from ...allocators.shared.allocator import SharedNodes


def time_at_limits(
    allocator: SharedNodes, headroom: pd.DataFrame, entries: Ints, since: Floats, until: Floats
) -> Floats:
    """For each entry, between two times. The rows of `headroom` are those of this allocator."""
    rules, seconds = allocator.rules, np.zeros(len(entries))
    changes = {
        limit: (own["time"].to_numpy(), own["headroom"].to_numpy())
        for limit, own in headroom.groupby("limit")
    }
    tightest = np.full(len(rules.counted), np.inf)
    np.minimum.at(tightest, headroom["limit"].to_numpy(), headroom["headroom"].to_numpy())
    limits = rules.table[rules.group_of[entries]]
    wanted = rules.least[allocator.layout.shape_of[entries][:, None], rules.column_of[limits]]
    binds = wanted > tightest[limits]
    rows = np.flatnonzero(binds.any(axis=1))
    if not len(rows):
        return seconds

    # Those that want the same of the same limits are held back at the same times.
    needs = pd.DataFrame(np.hstack([limits * binds, wanted * binds])[rows])
    for places in needs.groupby(list(needs)).indices.values():
        alike = rows[places]
        one, span = alike[0], [since[alike].min(), until[alike].max()]
        own = [changes[limit] for limit in limits[one, binds[one]].tolist()]
        times = np.unique(
            np.concatenate([span, *(at[slice(*np.searchsorted(at, span))] for at, _ in own)])
        )
        over = np.zeros(len(times) - 1, bool)
        for (at, left), amount in zip(own, wanted[one, binds[one]], strict=True):
            last = np.searchsorted(at, times[:-1], "right") - 1
            over |= (last >= 0) & (amount > left[last])
        total = np.append(0, np.cumsum(np.diff(times) * over))
        before, after = (np.interp(each[alike], times, total) for each in (since, until))
        seconds[alike] = after - before
    return seconds
