"""Copies of a log's jobs at other times, of which resampled and grown workloads are made.

They are worked out as *arrivals*, a table with a row for each job, whether it started or not:

- `row`: its place among the trace's jobs, followed by those that never started
- `shift`: how much later it comes than in the log
- `tag`: what its id begins with, so that a copy's arrays and dependencies are its own
- `chain`: a number shared by jobs that depend on each other, which are copied all or none
- `batch`: the same for chains and arrays together, which move as one
- `time`: when its batch begins
- `fixed`: its batch names a reservation, and so cannot move
- `work`, `size`, and a number for its group in each of the GROUPINGS
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy  # its subpackages load when first used
from numpy.typing import NDArray

from ..core.arrays import Floats
from .attempts import attempts_of
from .groups import GROUPINGS
from .requests import command_lines
from .trace import COPY_OF, LOGGED_START, TEXT, Trace, cancelled_at_export

_TAG = re.compile(r"[drw]\d+(-+)")
_NAMED = re.compile(r"(?<=:)[^:,?+]+")  # the jobs in `afterok:17:18_*,after:19+5`


def every_job(trace: Trace, *columns: str) -> pd.DataFrame:
    """Some columns of text, in the order of `row`."""
    tables = (table for table in (trace.jobs, trace.unstarted) if table is not None)
    both = pd.concat([table.filter(columns) for table in tables], ignore_index=True)
    return both.reindex(columns=list(columns)).astype(object).fillna("")


def arrivals_of(trace: Trace, real: Trace) -> pd.DataFrame:
    """The trace as it is. `real` is its whole log, without pseudonyms."""
    jobs, others = trace.jobs, trace.jobs[:0] if trace.unstarted is None else trace.unstarted
    texts = every_job(trace, "job_id", "array", "dependencies", "reservation", *GROUPINGS)
    submit, size = (np.append(jobs[name], others[name]) for name in ("submit", "size"))
    chain, batch = _ties(texts)
    reserved = (texts["reservation"] != "").to_numpy()
    if real.commands:
        typed = command_lines(real)["reservation"]
        reserved = reserved | texts["job_id"].isin(typed.index[typed != ""]).to_numpy()
    return pd.DataFrame(
        {
            "row": np.arange(len(texts)),
            "shift": 0.0,
            "tag": "",
            "chain": chain,
            "batch": batch,
            "time": pd.Series(submit).groupby(batch).transform("min"),
            "fixed": np.isin(batch, batch[reserved]),
            "work": np.append(_work(trace), np.zeros(len(others))),
            "size": size,
            **{column: pd.factorize(texts[column])[0] for column in GROUPINGS},
        }
    )


def _work(trace: Trace) -> pd.Series:
    work = trace.jobs["size"] * trace.jobs["runtime"]
    if trace.parts is None:
        return work
    attempts = attempts_of(trace.parts)
    summed = (attempts["size"] * attempts["runtime"]).groupby(attempts["job_id"]).sum()
    return trace.jobs["job_id"].map(summed).fillna(work)


def _ties(jobs: pd.DataFrame) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each job's chain and batch, in a graph that has a vertex for each job and each array."""
    in_array = np.flatnonzero(jobs["array"] != "")
    texts = jobs["dependencies"][jobs["dependencies"] != ""]
    if not (len(in_array) or len(texts)):
        return np.arange(len(jobs)), np.arange(len(jobs))
    numbers, arrays = pd.factorize(jobs["array"].iloc[in_array])
    tasks = np.column_stack([in_array, len(jobs) + numbers])
    vertices = {name: at for at, name in enumerate([*jobs["job_id"], *arrays])}

    def waits() -> Iterator[tuple[int, int]]:
        for row, text in texts.items():
            names = (name.removesuffix("_*") for name in _NAMED.findall(text))
            yield from ((row, vertices[name]) for name in names if name in vertices)

    def joined(*edges: NDArray[np.intp]) -> NDArray[np.intp]:
        ends, size = np.vstack(edges).T, len(jobs) + len(arrays)
        graph = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (size, size))
        return np.asarray(scipy.sparse.csgraph.connected_components(graph)[1][: len(jobs)], np.intp)

    needs = np.array([*waits()], np.intp).reshape(-1, 2)
    return joined(needs, tasks[np.isin(tasks[:, 1], needs)]), joined(needs, tasks)


def moved(arrivals: pd.DataFrame, shift: Floats, tag: str | NDArray[np.str_]) -> pd.DataFrame:
    tags = np.asarray(tag, object) + arrivals["tag"].to_numpy(object)
    return arrivals.assign(shift=arrivals["shift"] + shift, time=arrivals["time"] + shift, tag=tags)


def with_arrivals(trace: Trace, arrivals: pd.DataFrame, whole: Trace) -> Trace:
    """The workload that they make. It never happened, so no job has a recorded start."""
    logged, others, parts = trace.jobs, cancelled_at_export(trace), trace.parts
    # A workload that was saved as a log has tags of its own.
    if taken := [len(tag[1]) for job in whole.jobs["job_id"].tolist() if (tag := _TAG.match(job))]:
        arrivals = arrivals.assign(tag=arrivals["tag"].str.replace("-", "-" * (max(taken) + 1)))
    started = arrivals["row"] < len(logged)
    jobs = _copied(logged, arrivals[started])
    jobs = jobs.assign(**{LOGGED_START: jobs["recorded_start"]}, recorded_start=np.nan)
    if others is not None:
        own = arrivals[~started].assign(row=lambda own: own["row"] - len(logged))
        others = _copied(others, own)
    if parts is not None:
        named = parts.rename(columns={"job_id": COPY_OF})
        parts = jobs[["job_id", COPY_OF]].merge(named).drop(columns=COPY_OF)
    return replace(trace, jobs=jobs, unstarted=others, parts=parts)


def _tagged(arrivals: pd.DataFrame, names: pd.Series) -> NDArray[np.object_]:
    return np.asarray(arrivals["tag"].to_numpy(object) + names.to_numpy(object)[arrivals["row"]])


def _copied(logged: pd.DataFrame, arrivals: pd.DataFrame) -> pd.DataFrame:
    submit = logged["submit"].to_numpy()[arrivals["row"]] + arrivals["shift"].to_numpy()
    arrivals = arrivals.iloc[np.lexsort([arrivals["row"], submit.round(6)])]
    jobs = logged.iloc[arrivals["row"]].reset_index(drop=True)
    times = jobs.columns.intersection(["submit", "eligible", "recorded_start", "end"])
    changed = {name: (jobs[name] + arrivals["shift"].to_numpy()).round(6) for name in times}
    changed["job_id"] = pd.array(_tagged(arrivals, logged["job_id"]), TEXT)
    if "array" in jobs:
        changed["array"] = jobs["array"].mask(
            jobs["array"] != "", _tagged(arrivals, logged["array"])
        )
    if "dependencies" in jobs:
        pairs = zip(arrivals["tag"].tolist(), jobs["dependencies"].tolist(), strict=True)
        changed["dependencies"] = pd.array(
            [text and _NAMED.sub(rf"{tag}\g<0>", text) for tag, text in pairs], TEXT
        )
    return jobs.assign(**changed, **{COPY_OF: jobs["job_id"]})
