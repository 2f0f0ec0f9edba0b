"""What formulas may ask of a run on a site: its hardware, its requests and its fair share."""

from functools import cached_property

import pandas as pd

from ..batch.results.site.history import SiteHistory
from ..core.errors import unknown
from ..core.run import Run


class SiteResults:
    def __init__(self, run: Run) -> None:
        self._history = SiteHistory(run)
        self._accounts = {
            each.account: row
            for row, each in enumerate(self._history.site.associations)
            if not each.user
        }

    @cached_property
    def jobs(self) -> pd.DataFrame:
        """What each job asks for in all, in its first partition. Memory is in MB."""
        asked = self._history.requests.entries.query("job >= 0").groupby("job").first()
        nodes = asked["min_nodes"]
        memory = asked["memory"] * nodes + asked["memory_per_cpu"] * asked["cpus"]
        return asked[["cpus"]].assign(node_count=nodes, memory=memory, gpus=asked["gpus"] * nodes)

    @cached_property
    def parts(self) -> dict[str, tuple[str, dict[str, float]]]:
        """For each column, what it describes, and its value for each of those by name."""
        nodes, shares = self._history.site.each_node, self._history.version(0)[1].tree.shares
        return {
            "node_cpus": ("node", {name: kind.cpus for name, kind in nodes}),
            "node_memory": ("node", {name: kind.memory for name, kind in nodes}),
            "node_gpus": ("node", {name: sum(kind.gpus.values()) for name, kind in nodes}),
            "share": ("account", {name: shares[row] for name, row in self._accounts.items()}),
        }

    def usage(self, account: str, time: float) -> float:
        """In billed seconds, after decay, with that of all its members."""
        if account not in self._accounts:
            raise unknown("account", account, self._accounts)
        totals = self._history.version(time)[1].tree.totals(self._history.usage_at(time))
        return float(totals[self._accounts[account]])

    def priority(self, row: int, time: float) -> float:
        """What the job has if it waits then. Slurm drops the fraction, and gives at least 1."""
        return max(1, int(round(sum(self._history.factors(row, time).values()), 6)))
