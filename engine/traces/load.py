"""From a scenario's source to the jobs it replays."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.durations import WEEK
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.quantities import spell
from ..core.recent import Recent
from ..core.run import Run
from ..core.scenario import as_text
from ..core.sources import Source, locate
from ..core.units import capitalised, plural
from ..tables import Content, read_content, unless_workflow
from .options import Reading, TraceOptions
from .readers.detect import read_trace
from .samples import SAMPLES
from .selection import Options, chosen_jobs, select, with_concealed_filters
from .trace import Trace

LOPSIDED = 0.1  # of the jobs: with fewer in either half of the time, the jobs are halved instead

# The page reruns at every move of a slider, so the last few files stay parsed.
_recent: Recent[tuple[str, Reading], Trace] = Recent(count=4, capacity=2_000_000)  # jobs
# Options are compared on the same few workloads.
_invented: Recent[tuple[object, ...], Trace] = Recent(count=16, capacity=500_000)


def load_trace(options: TraceOptions, progress: Progress | None = None) -> Trace:
    """Read the source and apply the selection."""
    whole = load_whole(options, progress)
    if not options.invents_jobs:
        return select(whole, options)
    key = (whole, *(getattr(options, name) for name in TraceOptions.options() if name != "seed"))
    if (trace := _invented.get(key)) is None:
        _invented.put(key, trace := select(whole, options), len(trace.jobs) + len(whole.jobs))
    return trace


def quotable(options: Options, progress: Progress | None = None) -> Options:
    """The options as exports may quote them: under pseudonyms, none gives a real name."""
    if not options.pseudonyms:
        return options
    whole = load_whole(options, progress)
    return with_concealed_filters(whole, options).concealing(whole)


def load_whole(options: TraceOptions, progress: Progress | None = None) -> Trace:
    """Every job in the source. The result is shared between callers, so never change it."""
    return read_source(locate(options.source, SAMPLES), options.reading, progress)


def read_source(source: Source, reading: Reading, progress: Progress | None = None) -> Trace:
    key = (source.digest, reading)
    if (trace := _recent.get(key)) is not None:
        return trace
    progress = progress or Progress()
    progress.report(0, f"Reading {source.name}")
    trace = read_trace(content_of(source), reading, progress)
    _recent.put(key, trace, len(trace.jobs))
    return trace


def content_of(source: Source) -> Content:
    assert source.path is not None, "every sample of jobs is a file"
    return unless_workflow(read_content(source.path, source.name))


def default_processors(trace: Trace) -> tuple[int, str]:
    """The machine's size if none is chosen, and where it comes from. The selection has no say."""
    whole = trace.whole or trace
    if whole.processors:
        return whole.processors, "the size the file states"
    if whole.usual_peak:
        return whole.usual_peak, "the recorded use, without its doubtful peak"
    largest = int(whole.jobs["size"].max())
    if whole.recorded_peak and whole.recorded_peak >= largest:
        return whole.recorded_peak, "the recorded peak use"
    return largest, "the size of the largest job"


def options_of(run: Run) -> TraceOptions:
    assert isinstance(run.scenario, TraceOptions), "only a batch run has a log"
    return run.scenario


def trace_of(run: Run, progress: Progress | None = None) -> Trace:
    return load_trace(options_of(run), progress)


def size_noun_of(run: Run) -> str:
    """What the sizes of a batch run's jobs count."""
    return str(run.facts.get("size_noun", run.resources.noun))


def size_title(run: Run) -> str:
    return capitalised(f"{size_noun_of(run)}s")


def processors_of(run: Run) -> int:
    """The size of a batch run's machine, in the unit of its jobs' sizes."""
    cabinet: int = getattr(run.scenario, "cabinet", 1)
    nodes: int = run.resources.count - run.facts.get("overbooked", 0)
    return nodes * cabinet


def halfway(submits: pd.Series) -> float:
    """Where a log's earlier part ends and its later part begins."""
    middle = (submits.iloc[0] + submits.iloc[-1]) / 2
    even = LOPSIDED <= (submits < middle).mean() <= 1 - LOPSIDED
    return float(math.floor(middle if even else submits.median()))


def windows(options: Options, count: int) -> list[Options]:
    """Consecutive time windows that between them hold each selected job once.

    They are equally long, unless that would leave one empty: then they have equally many jobs.
    """
    if count == 1:
        return [options]
    submits = chosen_jobs(load_whole(options), options)["submit"].to_numpy()
    distinct = np.unique(submits)
    if not 1 <= count <= len(distinct):
        raise InputError(
            f"Cannot cut {plural(len(distinct), 'distinct submit time')} into {count} windows. "
            "Ask for fewer windows, or select more jobs.",
            "windows",
        )
    edges = np.ceil(np.linspace(submits[0], submits[-1], count + 1)[1:-1])
    if not np.diff([0, *np.searchsorted(submits, edges), len(submits)]).all():
        edges = submits[np.arange(1, count) * len(submits) // count]
        if not np.diff([submits[0], *edges]).all():
            edges = distinct[np.arange(1, count) * len(distinct) // count]
    return cut_at(options, edges.tolist())


def cut_at(options: Options, edges: Sequence[float]) -> list[Options]:
    """The windows between these times in the log.

    Each but the first starts warm, unless the options say how it starts.
    """
    submits, count = chosen_jobs(load_whole(options), options)["submit"].to_numpy(), len(edges) + 1
    cuts = [options.since, *(as_text(float(edge)) for edge in edges), options.until]
    rest = options.first and int((submits >= edges[-1]).sum())
    # A branch's time is on the run's clock, so a warm-up would move it.
    chosen = options.warm_up or options.resample or getattr(options, "branch", None)
    usual = spell(float(np.ceil(min(WEEK, np.ptp(submits) / count))), "duration")
    return [
        options.replace(
            since=cuts[index],
            until=cuts[index + 1],
            first=rest if index == count - 1 else None,
            warm_up=options.warm_up if chosen or not index else usual,
        )
        for index in range(count)
    ]
