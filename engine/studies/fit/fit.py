"""From a log to a fitted site, and to the verdict on it."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from ... import sharing
from ...batch.scenario import BatchScenario
from ...core.errors import InputError, unknown
from ...core.home import scratch_folder
from ...core.progress import Progress
from ...core.run import Run
from ...core.scenario import Scenario
from ...core.sources import display_name
from ...core.units import clock, plural
from ...labs import execute
from ...sites.fitting.draft import Draft
from ...sites.load import store_site
from ...sites.model import Site, reworded
from ...sites.stored import to_toml
from ...traces.load import load_trace, load_whole
from ...traces.options import Reading
from ...traces.selection import FILTERS, filters_in, span_of, time_in
from ...traces.trace import Trace
from ...traces.trust.verdict import Trust, trust_of
from ...traces.windows import halfway
from .sample import Sample
from .search import search

# Those that say which jobs really ran. `until` is the fit's own.
OPTIONS = ("first", "since", *FILTERS, *Reading._fields)
FEWEST_JOBS = 10  # that started in the earlier part


def log_of(scenario: Scenario) -> BatchScenario:
    """A scenario's own jobs, under their real names and with nothing changed."""
    kept = {k: v for k, v in scenario.settings().items() if k in ("source", "until", *OPTIONS)}
    return BatchScenario.parse(kept)


def open_log(source: str, options: Mapping[str, Any]) -> BatchScenario:
    for name in options:
        if name.replace("-", "_") not in OPTIONS:
            raise unknown("fit option", name, ["until", *OPTIONS])
    scenario = sharing.open_scenario(source, "batch", options)
    if getattr(scenario, "pseudonyms", False):
        raise InputError(
            "A site is matched to its log by real names, so a fitted one cannot have pseudonyms. "
            "Fit the log itself, and use pseudonyms in the runs."
        )
    return log_of(scenario)


def fit_site(log: BatchScenario, until: str | None, progress: Progress) -> Site:
    """With `until`, nothing that happened after it shapes the site, apart from its outages."""
    trace, whole = load_trace(log, progress), load_whole(log)
    cut = halfway(trace.jobs["submit"])
    if until:
        cut = time_in(whole, until, log, "until") - trace.first_submit
    _require_enough(trace, cut, until)
    progress.report(0, "Inferring nodes, outages and limits")
    # The size that a file states is of all its partitions.
    size = None if "partitions" in filters_in(log) else whole.processors
    try:
        draft = Draft(trace, cut, bool(until), size)
        with scratch_folder() as folder:
            sample = Sample(log, draft, folder)
            return draft.finished(search(draft, sample, progress), sample.size)
    except ValidationError as error:
        raise InputError(f"This log implies a site that cannot be. {reworded(error)}") from None


def keep(site: Site, log: BatchScenario) -> str:
    """In the library, under its log's name. Returns what a scenario's `site` takes."""
    return store_site(site, f"{display_name(log.source)} (fitted)").reference


def run_on(site: Site, log: BatchScenario, progress: Progress) -> tuple[Run, Trust]:
    """An ordinary run of the log on the site, whose verdict is on the held-out jobs."""
    with scratch_folder() as folder:
        (path := folder / "site.toml").write_bytes(to_toml(site).encode())
        run = execute(log.replace(site=str(path)), progress)
    if (trust := trust_of(run)) is None:
        raise InputError("No job of this log can run on the fitted site. Check how it is read.")
    return run, trust


def _require_enough(trace: Trace, cut: float, until: str | None) -> None:
    starts = trace.jobs["recorded_start"]
    if starts.isna().all():
        raise InputError(
            "This log records no start times, so it cannot show how its site scheduled. Export it "
            "with starts or waits, or write the site yourself."
        )
    if (started := int((starts < cut).sum())) < FEWEST_JOBS:
        when = until[:40] if until else f"halfway, at {clock(cut, trace.dates)}"
        cure = f"Choose a later time: the log covers {span_of(trace.whole or trace)}."
        raise InputError(
            f"{plural(started, 'job')} had started by {when}, and a fit needs {FEWEST_JOBS} at "
            f"least. {cure if until else 'Export more jobs, or choose a later Until (--until).'}",
            "until" if until else None,
        )
