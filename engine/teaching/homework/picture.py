"""A run up to the moment asked about, as assets/player/homework/picture.js draws it.

It is made from nothing that happens later, so the page has nothing to hide.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.run import Kind, Run

MOST_BLOCKS = 600
MOST_NODES = 256
MOST_POINTS = 240
_LOOKS = {Kind.PLAN: "planned", Kind.RESERVED: "closed", Kind.DOWN: "closed", Kind.SETUP: "setup"}


def on_one_scale(pictures: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each gets the `span` of time that all of them need, so that they can be compared."""
    drawn = list(pictures)
    ends = [block["end"] for each in drawn for block in each["blocks"]]
    span = max([*ends, *(each["now"] or 0 for each in drawn)])
    return [each | {"span": span} for each in drawn]


def picture(run: Run, step: int) -> dict[str, Any]:
    """A planner has no clock: its picture is what it has placed so far."""
    now = float(run.events["time"].iat[step]) if run.clock == "time" else None
    drawn: dict[str, Any] = {"now": now, "blocks": [], "grid": None, "fill": None}
    if now is not None and "fill" in run.series:
        past = run.series.loc[run.series["time"] < now, ["time", "fill"]].to_numpy()
        return drawn | {"fill": past[:: len(past) // MOST_POINTS + 1].round(4).tolist()}

    ids, owners = run.jobs["job_id"].tolist(), np.full(run.resources.count, -1)
    columns = ("job", "lo", "hi", "start", "end", "kind", "born", "died")
    for job, lo, hi, start, end, kind, born, died in zip(
        *(run.intervals[name].tolist() for name in columns), strict=True
    ):
        live, ahead = born <= step < died, kind in (Kind.PLAN, Kind.RESERVED)
        if now is None or ahead:
            if not live:
                continue
        elif born > step or start > now:
            continue
        else:
            end = min(end, now)
            if live:
                owners[lo:hi] = job
        name = ids[job] if job >= 0 else ""
        block = {"job": name, "row": job, "lo": lo, "hi": hi, "start": start, "end": end}
        drawn["blocks"].append(block | {"look": _LOOKS.get(kind, "work")})
    # Their order in the run might follow what happens later.
    drawn["blocks"] = sorted(drawn["blocks"], key=lambda b: (b["start"], b["lo"], b["row"]))
    drawn["blocks"] = drawn["blocks"][-MOST_BLOCKS:]
    sides = run.facts.get("sides", ())
    if len(sides) == 2 and run.facts.get("topology") != "flat" and len(owners) <= MOST_NODES:
        names = [ids[job] if job >= 0 else "" for job in owners.tolist()]
        drawn["grid"] = {"columns": sides[0], "rows": owners.tolist(), "jobs": names}
    resources = run.resources
    return drawn | {"count": resources.count, "noun": resources.noun, "names": resources.names}
