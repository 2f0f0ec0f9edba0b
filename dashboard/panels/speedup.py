"""What the adaptive policy assumed, and what it did."""

from typing import cast

import numpy as np
from plotly.graph_objects import Figure

from ...engine.batch.results.summary import PEEKS
from ...engine.batch.scenario import BatchScenario
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import plural
from ...engine.traces.groups import counted
from ...engine.traces.load import size_title
from ..figures.speedup import moulded_jobs, speedup_curve
from .base import Panel


def _adaptive(run: Run) -> list[BatchScenario]:
    phases = cast(BatchScenario, run.scenario).phases()
    return [settings for _, settings in phases if settings.policy == "adaptive"]


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    settings = _adaptive(run)[-1]
    processors = run.resources.count * settings.cabinet
    return {
        "speed-up": speedup_curve(
            processors, settings.parallelism or processors, settings.sigma, size_title(run)
        ),
        "moulded-jobs": moulded_jobs(run),
    }


def _sentences(run: Run, progress: Progress) -> list[str]:
    change = np.sign(run.jobs["size"] - run.jobs["asked_size"])[counted(run)]
    expanded, shrank = (plural((change == sign).sum(), "job") for sign in (1, -1))
    found = [f"{expanded} expanded and {shrank} shrank."]
    if any(settings.predictor == "requested" for settings in _adaptive(run)):
        found.append(PEEKS)
    return found


SPEEDUP = Panel(
    "speedup", "Speed-up", _figures, _sentences, applies=lambda run: bool(_adaptive(run))
)
