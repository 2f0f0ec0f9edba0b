"""What a sweep keeps of a run, and the store that lets it resume."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any

from ...core.errors import Cancelled, InputError
from ...core.progress import Progress
from ...core.run import Run
from ...core.scenario import Scenario
from ...core.store import Files, Store
from ...labs import execute, get_lab
from ...plugins import uses_plugin
from ...traces.groups import UNSTATED, counted, waits_of
from ..reporting import measured
from .breakdown import Queued, for_plans

_store = Store(Files("sweeps", capacity=150_000_000))


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""  # a run that fails its audit has both
    notes: tuple[str, ...] = ()  # about the run's input
    repeatable: bool = True  # false when a time limit or a plug-in decided the result
    trust: dict[str, Any] | None = None  # a plain Trust, if the log has recorded starts
    partitions: dict[str, float] = field(default_factory=dict)  # on a site, their mean waits
    # Only a plan's runs have these.
    queued: Queued = field(default_factory=dict)
    node_time: list[list[float]] = field(default_factory=list)  # a NodeTime for each kind
    cut: dict[str, dict[str, int]] = field(default_factory=dict)  # by a cap: whose, and how many


def figure(outcome: Outcome | None, metric: str) -> float:
    return outcome.metrics.get(metric, math.nan) if outcome and not outcome.error else math.nan


def run_cell(scenario: Scenario, progress: Progress | None = None) -> Outcome:
    """Whatever goes wrong in one run, a plug-in's bug included, must not end the sweep."""
    try:
        run = execute(scenario, progress)
    except Cancelled:
        raise
    except InputError as error:
        return Outcome(error=str(error))
    except (Exception, SystemExit) as error:
        return Outcome(error=f"The run raised {type(error).__name__}: {error}")
    fault = "" if run.audit.passed else f"The audit failed: {run.audit.violations[0]}"
    metrics = {name: float(value) for name, value in measured(run.metrics).items()}
    told = [*get_lab(scenario.lab).changes(run), *run.input.changes()]
    changes = [each.in_a_line() for each in told]
    repeatable = not (run.facts.get("timed_out") or uses_plugin(scenario))
    return Outcome(
        metrics,
        fault,
        (*changes, *run.input.notices),
        repeatable,
        run.facts.get("trust"),
        _partitions(run),
        *(for_plans(run) if getattr(scenario, "resample", None) else ()),
    )


def _partitions(run: Run) -> dict[str, float]:
    """Those with most jobs first."""
    if "site" not in run.facts:
        return {}
    waits = waits_of(run.jobs)[counted(run)].dropna().groupby(run.jobs["partition"])
    means = waits.mean()[waits.size().sort_values(ascending=False, kind="stable").index]
    return {str(name) or UNSTATED: float(mean) for name, mean in means.items()}


def recall(key: str) -> Outcome | None:
    if (content := _store.get(key)) is None:
        return None
    stored = json.loads(content)
    return Outcome(**stored | {"notes": tuple(stored["notes"])})


def remember(key: str, outcome: Outcome) -> None:
    """Failures are not kept, so resuming tries them again. A full disk costs only the resume."""
    if outcome.repeatable and not outcome.error:
        _store.put(key, json.dumps(asdict(outcome)).encode())


def forget(digest: str) -> None:
    """Drop the outcomes of one input."""
    _store.forget(digest)
