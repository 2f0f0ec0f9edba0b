"""Limits on what may run at once: levels at which jobs waited, though the machine had room."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Flags, Floats
from .observed import AMOUNTS, Observed

FEWEST_JOBS = 5  # that a limit must have held back, and let go at different times
LEAST_SHARE = 0.1  # that it must explain, of its jobs' waiting beside free resources
NEARLY_ALL = 0.8  # of a partition, which is as full as jobs of odd shapes can make it
SHORT_WAIT = 120.0  # seconds, which any scheduler may take
PROBES = np.array([0.2, 0.5, 0.8])  # how far into each wait the machine is looked at
_RESOURCES = {"": "", "cpus": "cpu", "gpus": "gres/gpu"}


class Cap(NamedTuple):
    owner: dict[str, str]  # by label: a qos, a partition, an account and maybe a user; or the site
    per_user: bool
    resource: str  # "" for jobs
    most: int


class Limits:
    def __init__(self, seen: Observed, sized: Observed, capacity: pd.DataFrame) -> None:
        """No limit shuts out a job of `sized`. `capacity` has the AMOUNTS of each partition."""
        self._seen, self._sized, self._capacity = seen, sized, capacity
        self._filling: dict[tuple[str, ...], Flags] = {}
        waits = seen.column("wait")
        rows = np.repeat(np.flatnonzero(waits > SHORT_WAIT), len(PROBES))
        times = seen.column("eligible")[rows] + waits[rows] * np.resize(PROBES, len(rows))
        # A full machine has room only for an instant, before another job takes it.
        starts = np.unique(seen.column("start"))
        instants = starts[np.searchsorted(starts, times).clip(max=len(starts) - 1)]
        passed = instants < seen.column("start")[rows] - SHORT_WAIT
        rows, times = np.append(rows, rows[passed]), np.append(times, instants[passed] - 0.01)
        room = np.ones(len(rows), bool)
        for amount in AMOUNTS:
            for by in ((), ("partition",)):
                use = seen.in_use(amount, *by)
                room &= use.at(rows, times) + use.amounts[rows] <= use.peaks[use.owners[rows]]
        self._rows, self._times, self._waits = rows[room], times[room], waits[rows[room]]

    def caps(self, exceptions: float) -> list[Cap]:
        """Those that were broken by at most this share of the starts, the most telling first.

        Each must explain waits that those before it do not.
        """
        found, unexplained = [], np.ones(len(self._rows), bool)
        ranked = sorted(self._candidates(exceptions), key=lambda each: -self._waits[each[1]].sum())
        for cap, held, total in ranked:
            if self._telling(held := held[unexplained[held]], total):
                found.append(cap)
                unexplained[held] = False
        return found

    def _telling(self, held: np.ndarray, total: float) -> bool:
        starts = np.unique(self._seen.column("start")[self._rows[held]])
        return len(starts) >= FEWEST_JOBS and self._waits[held].sum() >= LEAST_SHARE * total

    def _scopes(self) -> Iterator[tuple[tuple[str, ...], bool, str]]:
        """Whose limit it would be, whether for each user, and on what. Wider rules come first."""
        ran, users = self._seen.ran, self._seen.has_users
        several = [name for name in ("qos", "partition", "account") if ran[name].nunique() > 1]
        for amount in ("", "cpus", *["gpus"] * bool(ran["gpus"].any())):
            for name in ("qos", "partition") if users else ():
                if name == "qos" or name in several:
                    yield (name,), True, amount
            yield from (((name,), False, amount) for name in several)
        yield (), False, "cpus"
        if users:  # a user's next job may be larger, so only their number is limited
            yield ("account", "user"), False, ""

    def _candidates(self, exceptions: float) -> Iterator[tuple[Cap, np.ndarray, float]]:
        """Each limit, the probes that it explains, and all the waiting that it might have."""
        seen = self._seen
        for labels, per_user, amount in self._scopes():
            use, owners = seen.in_use(amount, *labels, *["user"] * per_user), seen.codes(*labels)
            wanted = use.at(self._rows, self._times) + use.amounts[self._rows]
            wanted[self._fills_its_nodes(*labels, *["user"] * per_user)] = 0
            members = pd.Series(owners).groupby(owners).indices
            for code, probes in pd.Series(wanted).groupby(owners[self._rows]).indices.items():
                own = members[code]
                owner = {name: str(seen.ran[name].iat[own[0]]) for name in labels}
                most = max(_ceiling(use.reached[own], exceptions), self._largest(owner, amount))
                held, total = probes[wanted[probes] > most], self._waits[probes].sum()
                users = len(set(seen.column("user")[self._rows[held]]))
                if self._telling(held, total) and (users > 1 or not (per_user and not amount)):
                    yield Cap(owner, per_user, _RESOURCES[amount], round(most)), held, total

    def _fills_its_nodes(self, *owner: str) -> Flags:
        """By probe. That is a want of nodes, and a limit in its place would idle any new ones."""
        if owner not in self._filling:
            has = self._capacity.loc[self._seen.column("partition")[self._rows]]
            full = np.zeros(len(self._rows), bool)
            for amount in has.columns[has.any()]:
                use = self._seen.in_use(amount, *dict.fromkeys((*owner, "partition")))
                wanted = use.at(self._rows, self._times) + use.amounts[self._rows]
                full |= wanted > NEARLY_ALL * has[amount].replace(0, np.inf).to_numpy()
            self._filling[owner] = full
        return self._filling[owner]

    def _largest(self, owner: dict[str, str], amount: str) -> float:
        if not amount:
            return 1
        ran = self._sized.ran
        return float(ran[amount][(ran[list(owner)] == list(owner.values())).all(axis=1)].max())


def _ceiling(levels: Floats, exceptions: float) -> float:
    return float(np.quantile(levels, 1 - exceptions, method="higher"))
