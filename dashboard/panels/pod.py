"""How much of a pod jobs of one size can use while hosts fail, with its switches and without."""

from typing import cast

from plotly.graph_objects import Figure

from ...engine.batch.results.pod import availability, expected_shares, measured_shares, moments
from ...engine.batch.scenario import BatchScenario
from ...engine.batch.topology.pod import HOSTS, Pod
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ..figures.pod import usable_share
from .base import Panel

TYPICAL = 0.995  # the availability that is shown for a run with no failures


def _up(run: Run) -> float:
    return availability(cast(BatchScenario, run.scenario)) or TYPICAL


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    expected = expected_shares(run.resources.count, _up(run))
    measured = measured_shares(run, list(expected.index)) if _fails(run) else None
    return {"usable-share": usable_share(expected, measured, run.resources.noun)}


def _fails(run: Run) -> bool:
    return bool(cast(BatchScenario, run.scenario).mtbf)


def _sentences(run: Run, progress: Progress) -> list[str]:
    up = _up(run)
    odds = (
        f"a host is up {100 * up:.4g}% of the time, all {HOSTS} of a cube's are up "
        f"{100 * up**HOSTS:.4g}% of the time."
    )
    return [
        "The usable share is how much of the pod jobs of one size could fill. Switches join any "
        "healthy cubes, but one failed host spoils a whole fixed block.",
        f"As {odds} The bars place jobs around this run's failures at {moments(run)} moments. The "
        "diamonds are the binomial model, which a run approaches if it lasts for many repairs."
        if _fails(run)
        else f"Nothing fails in this run: set the node MTBF for that. If {odds} The bars are the "
        "binomial model for such hosts.",
    ]


USABLE_SHARE = Panel(
    "usable-share",
    "Usable share",
    _figures,
    _sentences,
    applies=lambda run: (
        isinstance(cast(BatchScenario, run.scenario).network, Pod) and run.metrics["jobs"] > 0
    ),
)
