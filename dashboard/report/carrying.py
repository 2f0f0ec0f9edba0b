"""A run as a file carries it, for `offlineSource` in assets/player/sources.js."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from ...engine.core.notices import Notice
from ...engine.core.run import Run
from ..replay import pack_replay, window_starts
from ..views import get_view

MOST_WINDOWS = 5  # of a long run's replay, to keep the file small enough to send


def carried(run: Run, places: Sequence[Mapping[str, Any]] = ()) -> dict[str, Any]:
    """The windows that hold `places`, and as many of the first as there is room for."""
    view, starts = get_view(run.scenario.lab), window_starts(run).tolist()
    steps = [
        run.step_at(place["time"]) if "time" in place else place.get("step", view.opening_step(run))
        for place in places
    ]
    chosen = {starts[max(0, bisect_right(starts, step) - 1)] for step in steps}
    others = [start for start in starts if start not in chosen]
    chosen.update(others[: max(0, MOST_WINDOWS - len(chosen))])
    why = view.why_offline(run)
    limits = [*filter(None, [why.pop("notice", "")])]
    if len(chosen) < len(starts):
        limits.append(
            f"This file replays {len(chosen)} of the run's {len(starts)} parts: the first, and "
            "those it opens at. Its figures cover the whole run."
        )
    windows = [pack_replay(run, step, overview=step == min(chosen)) for step in sorted(chosen)]
    return {"windows": windows, "why": why, "notices": [Notice(each).plain() for each in limits]}
