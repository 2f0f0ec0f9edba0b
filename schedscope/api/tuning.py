"""Tuning from Python."""

from typing import TYPE_CHECKING, Any

from ..engine.core.errors import unknown
from ..engine.core.progress import Progress
from ..engine.labs import execute
from ..engine.sharing import open_scenario
from ..engine.studies.sweep.runner import Runner
from ..engine.studies.tune import tuning, words
from .frames import Input, source_of
from .runs import Run
from .sweeps import Listener, Vary, axes_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def tune(
    source: Input,
    *,
    longest_wait: str | float | None = None,
    split: str | float | None = None,
    vary: Vary = (),
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Listener | None = None,
    **options: Any,
) -> "Tuning":
    """Choose settings on the earlier part of a log, and judge them on the later part.

    The choice has the lowest slowdown among those whose longest wait is within `longest_wait`: a
    time, or by default `"2x"` the current setting's. The later part begins at `split`, a time or a
    date, or else halfway. `vary` gives other values to try. The options, which are those of
    `simulate`, are the current setting. The other arguments are those of `sweep`.
    """
    texts = (None if each is None else str(each) for each in (split, longest_wait))
    base = open_scenario(source_of(source), None, options)
    result = tuning.Tuning(base, next(texts), next(texts), axes_of(vary))
    with Runner(workers, scheduler, fresh) as runner:
        result.run(runner, Progress(progress))
    return Tuning(result)


class Tuning:
    """`chosen` has the options to change, or is None if no setting keeps within the limit.

    `verdict` says how it fared on the later part, `table` has a row a setting, and on a site
    `configuration` has the lines for Slurm.
    """

    def __init__(self, result: tuning.Tuning) -> None:
        self._tuning = result
        self.chosen = result.changes(result.chosen) if result.chosen else None
        self.verdict = words.verdict(result)
        self.table = words.table(result)
        self.configuration = words.configuration(result)
        self.assumptions = words.assumptions(result)

    def findings(self) -> list[str]:
        """The result in plain sentences. The first is the answer."""
        own = self._tuning
        return [words.answer(own), *words.findings(own), *words.trust(own), *words.cautions(own)]

    def run(self, row: int = 0, part: str = "later") -> Run:
        """The run behind a row of `table`, on the `"earlier"` or the `"later"` part."""
        if part not in words.PARTS:
            raise unknown("part", part, words.PARTS)
        setting = words.in_order(self._tuning)[row]
        return Run(execute(self._tuning.tried[setting][words.PARTS.index(part)]))

    def figures(self) -> "dict[str, Figure]":
        """Plotly figures of the trade-off, on each part."""
        from ..dashboard.figures.tuning import tuning_figures

        return tuning_figures(self._tuning)

    def __repr__(self) -> str:
        return "\n".join([*self.findings(), *self.configuration])
