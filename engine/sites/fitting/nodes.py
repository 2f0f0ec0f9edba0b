"""Node types and partitions, from the nodes that jobs ran on.

A peak only bounds what a node has from below. So nodes whose names differ only in their numbers are
taken to be alike, unless the log keeps showing that they are not.
"""

import re
from itertools import groupby
from typing import Self

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ..hosts import expand, expand_if_able, fold, natural
from ..model import Nodes
from .observed import InUse, Observed

LISTED = 0.9  # the share of the work that must name its nodes
OFTEN, FEW = 5, 10  # starts that reach a node's peak; jobs that tell little of a node
MEMORY_STEP = 1.4  # between the peaks of two types
UNSEEN = 0.2  # the chance that a partition's next job runs on a node that is new to it
# In MB, as machines are built and as administrators round them.
_MEMORIES = np.unique(np.outer([1000, 1024, 1500, 1536], 2 ** np.arange(30)))


class Placed:
    """Each segment on each of its nodes. `rows` are those of `ran`, and `nodes` of `names`."""

    def __init__(self, seen: Observed, lists: list[tuple[str, ...]], of_row: np.ndarray) -> None:
        self.seen = seen
        self.names = sorted({name for each in lists for name in each}, key=natural)
        numbers = {name: at for at, name in enumerate(self.names)}
        members = [np.array([numbers[name] for name in each], np.intp) for each in lists]
        self.widths = np.array(list(map(len, lists)))[of_row]
        self.rows = np.repeat(np.arange(len(of_row)), self.widths)
        self.nodes = np.concatenate([members[at] for at in of_row])
        self.families = pd.factorize(np.array([re.sub(r"\d+", "0", n) for n in self.names]))[0]

    @classmethod
    def of(cls, seen: Observed) -> Self | None:
        """None if the log does not say where its jobs ran."""
        of_row, texts = pd.factorize(seen.ran["node_list"].fillna(""))
        lists = list(map(expand_if_able, texts))
        work = (seen.ran["end"] - seen.ran["start"]) * seen.ran["cpus"]
        listed = np.array(list(map(bool, lists)))[of_row]
        return cls(seen, lists, of_row) if work[listed].sum() >= LISTED * work.sum() else None

    def column(self, name: str) -> np.ndarray:
        return self.seen.column(name)[self.rows]

    def in_use(self, amounts: Floats) -> InUse:
        return InUse(self.nodes, self.column("start"), self.column("end"), amounts)

    def types(self) -> list[Nodes]:
        jobs = np.bincount(self.nodes)
        table = pd.DataFrame({"family": self.families})
        for amount in ("cpus", "gpus", "memory"):
            peaks, times = self._peaks(amount)
            found = np.zeros(len(peaks), np.int64)
            for alike in table.groupby(list(table)).indices.values():
                if amount == "memory":
                    levels = _memories(peaks[alike], jobs[alike])
                else:
                    levels = _counts(peaks[alike], times[alike])
                found[alike] = _levelled(peaks[alike], levels, jobs[alike])
            table[amount] = found
        table["model"] = self._gpu_models(table)
        kinds = []
        rows = zip(self.names, table.itertuples(index=False), strict=True)
        for (_, cpus, gpus, memory, model), run in groupby(rows, lambda row: row[1]):
            names = fold(name for name, _ in run)
            own = {model: gpus} if gpus else {}
            kinds.append(Nodes(names=names, cpus=min(cpus, 4096), memory=memory, gpus=own))
        return kinds

    def _peaks(self, amount: str) -> tuple[Floats, Floats]:
        """Each node's, and how often it was reached.

        A log does not say how a job was spread, so on several nodes only its mean share counts,
        and not on top of other jobs.
        """
        width = self.widths[self.rows]
        share = self.column(amount) / width
        reached = np.ceil(np.maximum(self.in_use(share * (width == 1)).reached, share))
        peaks = pd.Series(reached).groupby(self.nodes).max().to_numpy()
        return peaks, np.bincount(self.nodes, reached == peaks[self.nodes]).astype(float)

    def _gpu_models(self, table: pd.DataFrame) -> pd.Series:
        """The commonest on each node, or else on those that are like it."""
        texts = self.seen.ran["gpu_types"].astype(str)
        named = texts.str.extract(r"^([^:,]+):\d+$")[0].to_numpy()[self.rows]
        uses = pd.DataFrame({"node": self.nodes, "model": named}).value_counts().reset_index()
        models = uses.drop_duplicates("node").set_index("node")["model"].reindex(table.index)
        usual = models.groupby([table["family"], table["gpus"]]).transform("first")
        return models.fillna(usual).fillna("")

    def members(self) -> dict[str, str]:
        """Each partition's nodes. One with too few jobs to have met them all gets their like."""
        found = {}
        for name, at in pd.Series(self.nodes).groupby(self.column("partition")).indices.items():
            nodes, times = np.unique(self.nodes[at], return_counts=True)
            if (times == 1).sum() > UNSEEN * len(at):  # Good and Turing's estimate
                nodes = np.flatnonzero(np.isin(self.families, self.families[nodes]))
            found[str(name)] = fold(self.names[node] for node in nodes)
        return found

    def exclusive(self, kinds: list[Nodes]) -> set[str]:
        """The partitions whose jobs never shared a node, though they often had to wait for one."""
        cpus = np.repeat([each.cpus for each in kinds], [len(expand(each.names)) for each in kinds])
        small = self.column("cpus") / self.widths[self.rows] <= cpus[self.nodes] / 2
        table = pd.DataFrame(
            {
                "shared": self.in_use(np.ones(len(self.rows))).reached > 1,
                "might": small & (self.column("wait") > 60),
            }
        )
        sums = table.groupby(self.column("partition")).sum()
        return set(sums.index[(sums["shared"] == 0) & (sums["might"] >= 2 * FEW)])


def _counts(peaks: Floats, times: Floats) -> Floats:
    """The highest peak, and any at which two nodes stopped again and again."""
    levels, nodes = np.unique(peaks[times >= OFTEN], return_counts=True)
    return np.union1d(levels[nodes > 1], peaks.max())


def _memories(peaks: Floats, jobs: np.ndarray) -> Floats:
    """Memory is seldom filled exactly, so types show as gaps between the nodes' peaks."""
    known = np.union1d(peaks[(jobs >= 3 * FEW) & (peaks > 0)], peaks.max())
    tops = known[np.append(known[1:] > MEMORY_STEP * known[:-1], True)]
    rounded = _MEMORIES[np.searchsorted(_MEMORIES, tops).clip(max=len(_MEMORIES) - 1)]
    return np.unique(np.where(tops > 0, rounded, 0)).astype(float)


def _levelled(peaks: Floats, levels: Floats, jobs: np.ndarray) -> Floats:
    """The least level that holds each peak. A node that was seldom used is like its neighbour."""
    own = pd.Series(levels[np.searchsorted(levels, peaks).clip(max=len(levels) - 1)])
    beside = own.where(jobs >= FEW).ffill().bfill().fillna(levels[-1])
    return np.asarray(np.maximum(own, beside))
