"""The batch lab's part of the page."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from dash.development.base_component import Component
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from ...engine.batch.branches import changeable
from ...engine.batch.scenario import BatchScenario
from ...engine.core.run import Run
from ...engine.core.scenario import Scenario
from ...engine.traces.groups import counted_only
from ...engine.traces.load import size_title
from ..figures.site import site_timeline
from ..packing import pack_table
from ..panels import convexity
from ..panels.break_even import BREAK_EVEN
from ..panels.fair_share import FAIR_SHARE
from ..panels.findings import FINDINGS
from ..panels.input import INPUT, RECORDED
from ..panels.job_actions import action_store
from ..panels.jobs import EXPORTS, JOBS
from ..panels.pod import USABLE_SHARE
from ..panels.prediction import PREDICTION
from ..panels.site import SITE
from ..panels.speedup import SPEEDUP
from ..panels.waits import WAITS
from . import batch_why
from .base import Detail, LabView, Window
from .batch_attempts import attempts_of
from .batch_routes import pack_routes
from .batch_site import opening_instant, pack_site


class BatchView(LabView):
    panels = (
        FINDINGS,
        WAITS,
        USABLE_SHARE,
        FAIR_SHARE,
        convexity.CONVEXITY,
        BREAK_EVEN,
        PREDICTION,
        SPEEDUP,
        RECORDED,
        SITE,
        INPUT,
        JOBS,
    )
    details = (
        Detail("User", "user", "text"),
        Detail("Account", "account", "text"),
        Detail("Partition", "partition", "text"),
        Detail("QOS", "qos", "text"),
        Detail("Name", "name", "text"),
        Detail("Processors", "size", "count"),
        Detail("Box", "shape", "text"),
        Detail("I/O nodes", "io_used", "text"),
        Detail("Links shared", "links_shared", "count", optional=True),
        Detail("Submitted", "submit", "clock"),
        Detail("In the log", "logged_submit", "clock", unless_as="submit"),
        Detail("Held until", "eligible", "clock", unless_as="submit"),
        Detail("Attempt", "attempt", "text", optional=True),
        Detail("Queued again", "requeued", "clock", optional=True),
        Detail("Starts", "start", "clock"),
        Detail("Stops", "stopped", "clock", optional=True),
        Detail("Runtime", "runtime", "duration"),
        Detail("Pattern", "pattern", "text"),
        Detail("Slowed by", "slowed", "duration", optional=True),
        Detail("Slowing", "slowed_by", "text"),
        Detail("Estimate", "estimate", "duration"),
    )
    job_columns = (
        *("submit_step", "taken_step", "start_step", "end_step"),
        *("asked_size", "limit", "origin", "vertices"),
    )

    @property
    def branchable(self) -> tuple[str, ...]:
        return changeable()

    def scene_of(self, run: Run) -> str:
        return "site" if "site" in run.facts else self.scene

    def details_of(self, run: Run) -> tuple[Detail, ...]:
        if "site" not in run.facts:
            label = size_title(run)
            return tuple(
                each._replace(label=label) if each.column == "size" else each
                for each in self.details
            )
        # The scene says what the job holds.
        kept = (each for each in self.details if each.column not in ("size", "estimate"))
        return (*kept, Detail("Time limit", "limit", "duration"))

    def timeline(self, run: Run) -> Figure | dict[str, Any]:
        return site_timeline(run) if "site" in run.facts else super().timeline(run)

    def opening_step(self, run: Run) -> int:
        """The first moment at which a job has to wait, or else the busiest."""
        series = (run := counted_only(run)).series
        queued = np.flatnonzero(series["queue_length"].to_numpy() > 0)
        instant = queued[0] if len(queued) else series["utilization"].to_numpy().argmax()
        if "site" in run.facts:
            instant = opening_instant(run)
        return run.step_at(series["time"].iat[instant])

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        common = {"queue": True, "wakes": "off" in run.tables}
        if "site" in run.facts:  # its facts name every user, which the player has no need of
            return common | {"site": pack_site(run, window.rows)}
        extra = run.facts | common
        if len(run.tables.get("links", ())):
            phases = cast(BatchScenario, run.scenario).phases()
            extra["terminals"] = max(settings.fso for _, settings in phases)
            for name in ("links", "stand_ins"):
                table = run.tables[name][run.tables[name]["job"].isin(window.rows)]
                table = table.assign(segment=table.get("segment", table["job"]))
                extra[name] = pack_table(table.drop(columns="job"))
        if (downtime := run.tables.get("downtime")) is not None:
            planned = downtime.loc[downtime["planned"], ["start", "end", "nodes", "born"]]
            extra["maintenance"] = planned.to_dict("records")
        if "links_shared" in run.jobs:
            extra["routes"] = pack_routes(run, window.rows)
        return extra

    def extra_born(self, run: Run) -> NDArray[np.intp]:
        if "site" not in run.facts:
            return super().extra_born(run)
        return np.asarray(
            run.tables["segments"]["taken_step"].iloc[run.tables["shares"]["segment"]]
        )

    def attempts(self, run: Run, rows: NDArray[np.intp]) -> pd.DataFrame | None:
        return attempts_of(run, rows)

    def reported(self, run: Run) -> tuple[list[str], list[list[list[str]]]]:
        return convexity.reported(run)

    def under_source(self, scenario: Scenario) -> list[Component]:
        return [*super().under_source(scenario), action_store()]

    def exports(self, run: Run) -> dict[str, str]:
        return EXPORTS

    def why(self, run: Run, step: int, job: int | None) -> dict[str, Any]:
        return batch_why.answer(run, step, job)

    def why_offline(self, run: Run, steps: Sequence[int]) -> dict[str, Any]:
        return batch_why.table(run, steps)


VIEW = BatchView()
