"""What a run on a site is set beside: the pinned baseline, or else its unchanged scenario."""

from contextlib import suppress
from typing import Any

from dash import html

from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.studies.what_if import unchanged_run
from ...engine.traces.trust.verdict import Trust
from ..components.partitions import by_partition
from ..services import at_hand, scenario_for

NO_CHANGE = "Change the site, and each partition’s mean wait appears here, before and after."


def partition_line(
    run: Run, pinned: dict[str, Any] | None, trust: Trust | None, progress: Progress
) -> list[html.P]:
    if "site" not in run.facts:
        return []
    obtain, before = at_hand([run], progress), None
    with suppress(InputError):  # its site may have been deleted since
        if (
            pinned
            and "ticket" in pinned
            and (own := scenario_for(pinned["ticket"])) != run.scenario
        ):
            before = obtain(own)
    lead = "Mean wait since the baseline:" if before else "Mean wait with the change:"
    if (before := before or unchanged_run(run, obtain)) is None:
        return [html.P(NO_CHANGE, className="hint")]
    parts = by_partition(before, run, trust and trust.basis, lead)
    return [html.P(parts, id="by-partition")] if parts else []
