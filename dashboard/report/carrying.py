"""A run as a file carries it, for `offlineSource` in assets/player/sources.js."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...engine.core.notices import Notice
from ...engine.core.run import Run
from ..replay import last_step, pack_replay, window_starts
from ..views import get_view

MOST_WINDOWS = 5  # of a long run's replay, to keep the file small enough to send


class Visit(NamedTuple):
    """A step at which the file shows a run, and the job that is selected then."""

    step: int
    job: str | None = None


def carried(run: Run, visits: Sequence[Visit] = ()) -> dict[str, Any]:
    """The windows that the visits need, and as many of the first as there is room for."""
    view, starts = get_view(run.scenario.lab), window_starts(run).tolist()
    steps = [visit.step for visit in visits]
    described = [last_step(run, job) or 0 for job in {visit.job for visit in visits} if job]
    chosen = {starts[max(0, bisect_right(starts, step) - 1)] for step in (*steps, *described)}
    others = [start for start in starts if start not in chosen]
    chosen.update(others[: max(0, MOST_WINDOWS - len(chosen))])
    why = view.why_offline(run, steps or [view.opening_step(run)])
    limits = [*filter(None, [why.pop("notice", "")])]
    if len(chosen) < len(starts):
        limits.append(
            f"This file replays {len(chosen)} of the run's {len(starts)} parts: the first, and "
            "those it opens at. Its figures cover the whole run."
        )
    windows = [pack_replay(run, step, overview=step == min(chosen)) for step in sorted(chosen)]
    return {"windows": windows, "why": why, "notices": [Notice(each).plain() for each in limits]}
