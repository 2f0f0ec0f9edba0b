"""Each user's fair-share factor, from the tree of accounts and what they have used."""

import numpy as np

from ....core.arrays import Floats, Ints
from ....sites.model import ROOT, Site
from ...model.shared import Shared


class ShareTree(Shared):
    """Its rows are the site's associations, among which is every account that any of them names."""

    def __init__(self, site: Site) -> None:
        rows = site.associations
        accounts = {each.account: row for row, each in enumerate(rows) if not each.user}
        self._priority, self.root = site.priority, accounts[ROOT]
        parents = [accounts[each.account if each.user else each.parent] for each in rows]
        parents[self.root] = self.root
        self._borrows = np.array([each.shares == "parent" for each in rows])
        self._borrows[self.root] = False
        # An account with its parent's shares is no level: its members compete with its siblings.
        self.parent = np.array(parents)
        while (skipped := self._borrows[self.parent]).any():
            self.parent[skipped] = self.parent[self.parent[skipped]]
        self.users = np.flatnonzero([bool(each.user) for each in rows])
        shares = np.array([0 if each.shares == "parent" else each.shares for each in rows], float)
        shares[self.root] = 0
        self.shares = _ratio(shares, np.bincount(self.parent, shares, len(rows))[self.parent])
        depth, above = np.zeros(len(rows), int), np.arange(len(rows))
        while (below := above != self.root).any():
            depth, above = depth + below, self.parent[above]
        self._levels = [np.flatnonzero(depth == level) for level in range(1, depth.max() + 1)]
        # For each user, the association at each level on the way down to it, and then the root.
        lines = np.full((len(self._levels), len(rows)), self.root)
        for level, members in enumerate(self._levels):
            lines[:, members] = lines[:, self.parent[members]]
            lines[level, members] = members
        self._lines = lines[:, self.users]
        self._first = self._borrows | (np.arange(len(rows)) == self.root)
        unused = self._over(np.zeros(len(rows)), self._lines)
        self._when_unused = np.unique(unused, axis=1, return_inverse=True)[1].ravel()
        self._last_ties: tuple[bytes, tuple[Ints, Ints, Ints]] | None = None

    def totals(self, usage: Floats) -> Floats:
        """With each account's members added to it."""
        totals = usage.copy()
        for rows in reversed(self._levels):
            totals += np.bincount(self.parent[rows], totals[rows], len(totals))
        return totals

    def factors(self, usage: Floats) -> Floats:
        """By association, from 0 to 1. Only users' mean anything."""
        totals = self.totals(usage)
        return self._fair_tree(totals) if self._priority.fair_tree else self._classic(totals)

    def _fair_tree(self, totals: Floats) -> Floats:
        """All users of an account that is further below its share rank above those of the next."""
        lines, sizes, tie_of = self._ties(totals)
        paths = self._over(totals, lines)
        ranked = np.lexsort(paths[::-1])
        differs = np.append(True, (paths[:, ranked[1:]] != paths[:, ranked[:-1]]).any(axis=0))
        ahead = np.maximum.accumulate((sizes[ranked].cumsum() - sizes[ranked]) * differs)
        factors = np.zeros(len(ranked) + 1)
        factors[ranked] = 1 - ahead / len(self.users)
        return factors[tie_of]

    def _over(self, totals: Floats, rows: Ints) -> Floats:
        """1 / LevelFS."""
        shares = self.shares[rows]
        over = _ratio(_ratio(totals[rows], totals[self.parent[rows]]), shares)
        return np.where(self._first[rows], 0, np.where(shares > 0, over, np.inf)).round(12)

    def _ties(self, totals: Floats) -> tuple[Ints, Ints, Ints]:
        """Most users of a large site are idle, and those that must tie are ranked as one.

        Returns each tie's line and size, and each association's tie, or -1 for an account.
        """
        used, last = totals != 0, self._last_ties
        if last is None or last[0] != used.tobytes():
            lowest = np.full(len(self.users), self.root)  # the last on its line with any usage
            for rows in self._lines:
                lowest = np.where(used[rows] & (rows != self.root), rows, lowest)
            _, firsts, ties, sizes = np.unique(
                self._when_unused * len(used) + lowest,
                return_index=True,
                return_inverse=True,
                return_counts=True,
            )
            tie_of = np.full(len(used), -1)
            tie_of[self.users] = ties
            self._last_ties = last = used.tobytes(), (self._lines[:, firsts], sizes, tie_of)
        return last[1]

    def _classic(self, totals: Floats) -> Floats:
        """2^-(usage / share), where a member's usage leans towards its account's."""
        usage, share = _ratio(totals, totals[[self.root]]), np.ones(len(totals))
        for level, rows in enumerate(self._levels):
            above, part = self.parent[rows], np.where(self._borrows[rows], 1, self.shares[rows])
            share[rows] = share[above] * part
            if level:
                usage[rows] += (usage[above] - usage[rows]) * part
        return np.where(share > 0, 2 ** -(_ratio(usage, share) / self._priority.dampening), 0)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    ratio: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)
    return ratio
