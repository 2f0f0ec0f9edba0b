"""From a simulation's record to the tables of a Run."""

from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.frames import NEVER, interval_table, under_way
from ..core.run import EVENT_COLUMNS, Kind, Resources, Run
from .clock import SECOND
from .fleet import Fleet
from .metrics import measure, time_budget
from .reasons import REASONS
from .record import Copy, Record
from .scenario import FeedbackScenario
from .workload import Workload

_TIMES = ("sent", "delivered", "start", "end", "received", "returned", "arrives", "served")


def assemble(
    scenario: FeedbackScenario,
    workload: Workload,
    fleet: Fleet,
    spells: pd.DataFrame,
    record: Record,
    bound: float,
) -> Run:
    events = pd.DataFrame(
        np.frombuffer(record.events).reshape(-1, len(EVENT_COLUMNS)), columns=EVENT_COLUMNS
    ).astype({"reason": np.int32, "job": np.int32})
    times = events["time"].to_numpy()
    copies = _table(record.copies, [item.name for item in fields(Copy)])
    jobs = _jobs(workload, copies)
    until = float(times[-1] if jobs["end"].isna().any() else jobs["end"].max())

    spells = spells.assign(step=record.turns + [NEVER] * (len(spells) - len(record.turns)))
    queued = pd.DataFrame(record.queued, columns=["job", "born", "died"])
    queue_length = under_way(queued["born"], queued["died"], np.arange(len(times)))
    gaps = _gaps(record, times, queue_length, until)
    tables = {
        "copies": copies,
        "messages": _messages(record),
        "spells": spells,
        "gaps": gaps,
        "task_queue": queued,
        "processor_queue": pd.DataFrame(
            np.array(record.waiting, int).reshape(-1, 3), columns=["processor", "born", "died"]
        ),
        "beliefs": pd.DataFrame(record.beliefs, columns=["step", "processor", "time", "live"]),
        "processors": time_budget(pd.DataFrame(fleet.processors), copies, gaps, spells, until),
    }
    instants = np.unique(times)
    last_steps = np.searchsorted(times, instants, "right") - 1
    series = {
        "time": instants,
        "queue_length": queue_length[last_steps],
        "idle": under_way(gaps["start"], gaps["end"], instants),
        "held_results": under_way(jobs["received"], jobs["released"], instants),
    }
    names = tuple(each.name for each in fleet.processors)
    return Run(
        scenario=scenario,
        input=workload.intake,
        resources=Resources(len(names), "processor", names),
        jobs=jobs,
        intervals=_intervals(copies, len(times)),
        events=events,
        reasons=REASONS,
        series=pd.DataFrame(series),
        metrics=measure(jobs, tables, bound, until),
        tables=tables,
        facts={"until": until},
    )


def _table(rows: Sequence[Any], names: Sequence[str]) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name in names:
        values = map(attrgetter(name), rows)
        if name in _TIMES:
            columns[name] = np.fromiter(values, float, len(rows)) / SECOND
        else:
            columns[name] = np.fromiter(values, object if name == "fate" else np.int32, len(rows))
    return pd.DataFrame(columns)


def _messages(record: Record) -> pd.DataFrame:
    """`job` is the first of a message's `tasks`."""
    names = ("kind", "processor", "life", "sent", "sent_step", "arrives", "arrives_step", "served")
    carried = [message.copies for message in record.messages]
    return _table(record.messages, names).assign(
        job=[copies[0].job if copies else -1 for copies in carried], tasks=list(map(len, carried))
    )


def _jobs(workload: Workload, copies: pd.DataFrame) -> pd.DataFrame:
    """A result is released once those of all earlier tasks are in."""
    count = len(workload.ids)
    counted = copies[copies["fate"] == "counted"].set_index("job").reindex(range(count))
    received = counted["received"].to_numpy()
    released = np.maximum.accumulate(received)
    return pd.DataFrame(
        {
            "job_id": workload.ids,
            "work": workload.sizes,
            "processor": counted["processor"].fillna(-1).to_numpy(int),
            **{name: counted[name].to_numpy() for name in ("sent", "start", "end", "received")},
            "released": released,
            "resequencing_delay": released - received,
            "copies": np.bincount(copies["job"], minlength=count),
        }
    )


def _intervals(copies: pd.DataFrame, steps: int) -> pd.DataFrame:
    ran = copies[copies["start"].notna()].sort_values("start_step", ignore_index=True)
    return interval_table(
        job=ran["job"],
        lo=ran["processor"],
        hi=ran["processor"] + 1,
        start=ran["start"],
        end=ran["end"],
        kind=int(Kind.WORK),
        born=ran["start_step"],
        died=ran["end_step"].clip(upper=steps - 1),
    )


def _gaps(
    record: Record, times: NDArray[Any], queue_length: NDArray[Any], until: float
) -> pd.DataFrame:
    """Idle times, split by where the request was: on a link, or queued with or without tasks."""
    gaps = _table(record.gaps, ("processor", "start", "end"))
    gaps = gaps.join(_table([gap.request for gap in record.gaps], ("sent", "arrives", "served")))
    gaps["end"] = gaps["end"].clip(upper=until)
    gaps = gaps[gaps["start"] < gaps["end"]].reset_index(drop=True)
    start, end = gaps["start"].to_numpy(), gaps["end"].to_numpy()
    joins, leaves = (np.clip(gaps[name].to_numpy(), start, end) for name in ("arrives", "served"))
    empty_so_far = np.concatenate([[0], np.cumsum(np.diff(times) * (queue_length[:-1] == 0))])
    empty = np.interp(leaves, times, empty_so_far) - np.interp(joins, times, empty_so_far)
    return gaps.assign(
        in_flight=(joins - start) + (end - leaves),
        scheduler=(leaves - joins - empty).round(9).clip(0),
        no_tasks=empty,
    )
