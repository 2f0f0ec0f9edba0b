"""From a scenario's source to the jobs it replays."""

from ..core.progress import Progress
from ..core.recent import Recent
from ..core.run import Run
from ..core.sources import Source, locate
from ..core.units import capitalised
from ..tables import Content, read_content, unless_workflow
from .options import Reading, TraceOptions
from .readers.detect import read_trace
from .samples import SAMPLES
from .selection import Options, select, with_concealed_filters
from .trace import Trace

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
