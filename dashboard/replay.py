"""A run as the player takes it. A long run is cut into windows of steps, sent one at a time."""

from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..engine.core.run import Kind, Run
from ..engine.traces.groups import GROUPINGS, stated, work_of
from .figures.gantt import marked_intervals
from .figures.timeline import time_span
from .overview import sample_schedule
from .packing import pack, pack_table
from .views import get_view
from .views.base import Window

WINDOW_WEIGHT = 200_000  # steps, plus the intervals and the scene's own rows born at them
COLOURED_BY = ("size", "submit", "eligible", "start")  # what assets/player/colouring.js reads


def window_starts(run: Run) -> NDArray[np.intp]:
    """The first step of each window."""
    steps = len(run.events)
    if run.clock == "steps" or not steps:
        return np.zeros(1, np.intp)
    born = np.append(run.intervals["born"], get_view(run.scenario.lab).extra_born(run))
    weight = np.cumsum(1 + np.bincount(born, minlength=steps)[:steps])
    later = np.searchsorted(weight, np.arange(WINDOW_WEIGHT, weight[-1], WINDOW_WEIGHT))
    return np.unique(np.concatenate([[0], later]))


def last_step(run: Run, job: str) -> int | None:
    """The last step that names a job. Its window describes the job."""
    rows = np.flatnonzero(run.jobs["job_id"] == job)[:1]
    steps = np.flatnonzero(np.isin(run.events["job"].to_numpy(), rows))
    return int(steps[-1]) if len(steps) else None


def _ends_of_kinds(run: Run, first: int, end: int) -> dict[str, list[int]]:
    """The first and last step of each kind of event among some steps, in order of appearance."""
    reasons, found = run.events["reason"].iloc[first:end], dict[str, list[int]]()
    for reason in reasons.unique():
        steps = first + np.flatnonzero(reasons.to_numpy() == reason)
        ends = found.setdefault(run.reasons[reason].kind, [int(steps[0]), 0])
        ends[1] = max(ends[1], int(steps[-1]))
    return found


class _Outline:
    """What the windows of a run share. It is worked out once, so that seeking is quick."""

    def __init__(self, run: Run) -> None:
        view, steps, jobs = get_view(run.scenario.lab), len(run.events), run.jobs
        self.starts = window_starts(run)
        self.ends = np.append(self.starts[1:], steps)
        groups, self.ranks = {}, {}
        for by in stated(jobs):  # even one group alone needs its colour, beside another run
            names = by.names(jobs, run.facts.get("titles"))
            order = work_of(jobs).groupby(names).sum().sort_values(ascending=False, kind="stable")
            self.ranks[by.column] = order.index.get_indexer(names)
            groups[by.column] = {"noun": by.noun, "names": order.index.tolist()}
        # A grouping that the log does not state would only add a column of empty texts.
        unstated = GROUPINGS.keys() - groups.keys()
        self.details = [each for each in view.details_of(run) if each.column not in unstated]
        times, span = run.events["time"].to_numpy(), time_span(run)
        self.shared = {
            "lab": run.scenario.lab,
            "scene": view.scene_of(run),
            "clock": run.clock,
            "dates": run.facts.get("dates"),
            "steps": steps,
            "span": span,
            "windows": [
                {"first": a, "end": b, "from": times[a], "until": times[b - 1]}
                | {"kinds": _ends_of_kinds(run, a, b)}
                for a, b in zip(self.starts.tolist(), self.ends.tolist(), strict=True)
            ],
            "resources": asdict(run.resources),
            "reasons": [reason._asdict() for reason in run.reasons],
            "groups": groups,
            "jobCount": len(jobs),
            "details": [
                each._asdict() for each in self.details if each.optional or each.column in jobs
            ],
            "marks": [int(kind) for kind in marked_intervals(run)],
            "figure": view.timeline(run),
        }
        self.opening = view.opening_step(run)
        self.overview = None
        if len(self.starts) > 1:
            job = run.events["job"].to_numpy()
            named = np.flatnonzero(job >= 0)
            self.first_step, self.last_step = np.full(len(jobs), steps), np.full(len(jobs), -1)
            np.minimum.at(self.first_step, job[named], named)
            np.maximum.at(self.last_step, job[named], named)
            self.overview = self._overview(run, span[1])

    def _overview(self, run: Run, until: float) -> dict[str, Any]:
        cells, kinds = sample_schedule(run, until)
        rows = np.unique(cells[cells >= 0])
        return {
            "width": cells.shape[1],
            "slots": pack(np.where(cells < 0, -1, np.searchsorted(rows, cells)).ravel()),
            "kinds": pack(kinds.ravel()) if (kinds != Kind.WORK).any() else None,
            **self.jobs(run, rows, set(COLOURED_BY)),
        }

    def jobs(self, run: Run, rows: NDArray[Any], columns: set[str]) -> dict[str, Any]:
        return {
            "rows": pack(rows),
            "jobs": pack_table(run.jobs[[name for name in run.jobs if name in columns]].iloc[rows]),
            "ranks": {column: pack(ranks[rows]) for column, ranks in self.ranks.items()},
        }


_outlines: WeakKeyDictionary[Run, _Outline] = WeakKeyDictionary()


def pack_replay(run: Run, step: int | None = None, overview: bool = True) -> dict[str, Any]:
    """The window that holds a step. A player needs the overview of a long run only once."""
    view, outline = get_view(run.scenario.lab), _outlines.get(run) or _Outline(run)
    step = outline.opening if step is None else step
    index = max(0, int(np.searchsorted(outline.starts, step, "right")) - 1)
    first, end = int(outline.starts[index]), int(outline.ends[index])

    intervals, series, rows = run.intervals, run.series, np.arange(len(run.jobs))
    if len(outline.starts) > 1:
        _outlines[run] = outline
        times = run.events["time"].to_numpy()
        intervals = intervals[(intervals["born"] < end) & (intervals["died"] >= first)]
        series = series[series["time"].between(times[first], times[end - 1])]
        present = (outline.first_step < end) & (outline.last_step >= first)
        owners = intervals["job"].to_numpy()
        present[owners[owners >= 0]] = True
        rows = np.flatnonzero(present)
    columns = {"job_id", "end", *COLOURED_BY, *view.job_columns}
    columns |= {detail.column for detail in outline.details}
    attempts = view.attempts(run, rows)
    return {
        **outline.shared,
        "attempts": None if attempts is None else pack_table(attempts),
        **outline.jobs(run, rows, columns),
        "opening": outline.opening,
        "window": index,
        "events": pack_table(run.events.iloc[first:end]),
        "intervals": pack_table(intervals),
        "series": pack_table(series),
        "overview": outline.overview if overview else None,
        "extra": view.extra(run, Window(first, end, rows)),
    }
