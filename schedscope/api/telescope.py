"""Sizing a telescope's buffer and cluster from Python."""

from typing import TYPE_CHECKING, Any

from ..engine.core.errors import InputError
from ..engine.core.progress import Progress
from ..engine.labs import execute
from ..engine.sharing import open_scenario
from ..engine.studies.telescope.briefing import brief_of
from ..engine.studies.telescope.pairs import Pairs, require_plan
from .briefs import Briefed
from .frames import Input, source_of
from .runs import Run
from .sweeps import Listener

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def size(source: Input, *, progress: Listener | None = None, **options: Any) -> "Sizing":
    """Find the cheapest buffer and cluster that keep up with an observing plan and meet its risk.

    The options are the buffer lab's, such as `risk`, `storage_price` and `island_price`. Its
    `islands`, `layout` and `capacity` are the current pair, which the answer is compared with.
    """
    require_plan(scenario := open_scenario(source_of(source), "buffer", options))
    return Sizing(Pairs(execute(scenario, Progress(progress)), Progress(progress)))


class Sizing(Briefed):
    """`pairs` has a row for each cluster and layout, with capacities in PB.

    `recommended` is the cheapest row, as a dictionary. It is None without prices, or if no cluster
    keeps up. `current` is the same for the pair that was given.
    """

    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self._brief = pairs, brief_of(pairs)
        self.pairs = pairs.table()
        self.recommended = pairs.row(pairs.cheapest) if pairs.cheapest else None
        self.current = pairs.row(pairs.current)
        self.assumptions = [*self._brief.assumptions, *pairs.run.input.notices]

    def run(self, row: int | None = None) -> Run:
        """The run of a row of `pairs`, or of the recommended pair."""
        if not (pair := self._pairs.cheapest if row is None else self._pairs.tried[row]):
            raise InputError("No pair is recommended. Give the number of a row of pairs.")
        return Run(execute(self._pairs.scenario(pair)))

    def figures(self) -> "dict[str, Figure]":
        """Plotly figures of the buffer, and with prices the cost, against the cluster's size."""
        from ..dashboard.figures.pairs import pair_figures

        return pair_figures(self._pairs)
