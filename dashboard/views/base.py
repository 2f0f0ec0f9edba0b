"""The parts of a lab's page that only the lab can supply. Everything else is shared."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from dash import Dash
from dash.development.base_component import Component
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from ...engine.core.lab import Explanation
from ...engine.core.run import Run
from ...engine.core.scenario import Scenario
from ...engine.labs import get_lab
from ..components.upload import upload_tools
from ..figures.timeline import plain_timeline
from ..panels.base import Panel


class Window(NamedTuple):
    """The steps `first <= step < end`, and the rows of the jobs that appear in them."""

    first: int
    end: int
    rows: NDArray[np.intp]


class Detail(NamedTuple):
    """A line about the selected job. The unit is one of `units.show`, or "text"."""

    label: str
    column: str
    unit: str
    optional: bool = False  # shown only where it has a value, which may be one attempt's
    unless_as: str = ""  # left out where it equals this column


def pack_explanation(explanation: Explanation) -> dict[str, Any]:
    return {
        "cause": explanation.cause,
        "text": explanation.text,
        "ranges": explanation.resources,
        "caption": explanation.caption,
        **({"reason": explanation.reason} if explanation.reason else {}),
    }


class LabView:
    scene: ClassVar[str] = "machine"  # the main picture: assets/player/scenes/<scene>.js
    panels: ClassVar[tuple[Panel, ...]] = ()
    details: ClassVar[tuple[Detail, ...]] = ()
    job_columns: ClassVar[tuple[str, ...]] = ()  # any others that the scene reads
    kept_groups: ClassVar[tuple[str, ...]] = ("Policy",)  # these survive a change of input

    @property
    def branchable(self) -> tuple[str, ...]:
        """The options that can change during a run."""
        return ()

    def scene_of(self, run: Run) -> str:
        return self.scene

    def details_of(self, run: Run) -> tuple[Detail, ...]:
        return self.details

    def opening_step(self, run: Run) -> int:
        """Where the cursor stands when the page opens: somewhere worth looking at."""
        return len(run.events) - 1

    def timeline(self, run: Run) -> Figure | dict[str, Any]:
        """The Gantt's axes and the curves. The player paints the intervals over them."""
        return plain_timeline(run)

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        """Whatever else the scene needs. Use `packing.pack` for arrays."""
        return {}

    def extra_born(self, run: Run) -> NDArray[np.intp]:
        """The first step of each row in `extra`, if they are so many that windows must shrink."""
        return np.zeros(0, np.intp)

    def attempts(self, run: Run, rows: NDArray[np.intp]) -> pd.DataFrame | None:
        """Where jobs may start again: a row an attempt, with its `job` and its `submit_step`."""
        return None

    def why(self, run: Run, step: int, job: int | None) -> dict[str, Any]:
        """What only the engine can say about a step: see `Why` in assets/player/replay.js."""
        if job is None:
            return {}
        at = float(run.events["time"].iat[step]) if run.clock == "time" else None
        return {"selected": pack_explanation(get_lab(run.scenario.lab).explain(run, job, at))}

    def why_offline(self, run: Run, steps: Sequence[int]) -> dict[str, Any]:
        """What a file that opens at `steps` carries for `offlineSource` in player/sources.js."""
        lab = get_lab(run.scenario.lab)
        rows = range(len(run.jobs) if len(run.jobs) <= 300 else 0)
        return {"stories": [pack_explanation(lab.explain(run, row, None)) for row in rows]}

    def reported(self, run: Run) -> tuple[list[str], list[list[list[str]]]]:
        """More findings for a report, and more tables, each beginning with its header."""
        return [], []

    def under_source(self, scenario: Scenario) -> list[Component]:
        """What stands under the choice of input, such as an upload button."""
        return upload_tools(scenario.lab)

    def exports(self, run: Run) -> dict[str, str]:
        """More downloads: label -> the file's name under /api/<lab>/."""
        return {}

    def register(self, app: Dash) -> None:
        """Add the lab's own callbacks and routes."""
