"""What a sweep keeps of a run, and the store that lets it resume."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import Cancelled, InputError
from ...core.home import data_folder, data_path, write_file
from ...core.progress import Progress
from ...core.scenario import Scenario
from ...labs import execute
from ...plugins import uses_plugin
from ..reporting import measured

MOST_KEPT = 30_000
_CHECKSUM = "seal"  # the field's name in stored entries


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""  # a run that fails its audit has both
    notes: tuple[str, ...] = ()  # about the run's input
    repeatable: bool = True  # false when a time limit or a plug-in decided the result
    trust: dict[str, Any] | None = None  # a plain Trust, if the log has recorded starts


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
    changes = [each.in_a_line() for each in run.input.changes()]
    repeatable = not (run.facts.get("timed_out") or uses_plugin(scenario))
    return Outcome(
        metrics, fault, (*changes, *run.input.notices), repeatable, run.facts.get("trust")
    )


def recall(key: str) -> Outcome | None:
    """A damaged entry is a miss, even if only a digit has changed."""
    try:
        stored = json.loads((data_path("sweeps") / f"{key}.json").read_bytes())
        outcome = Outcome(stored["metrics"], notes=tuple(stored["notes"]), trust=stored["trust"])
        return outcome if stored[_CHECKSUM] == _checksum(key, outcome) else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def remember(key: str, outcome: Outcome) -> None:
    """Failures are not kept, so resuming tries them again. A full disk costs only the resume."""
    if outcome.repeatable and not outcome.error:
        checksum = _checksum(key, outcome)
        stored = {
            "metrics": outcome.metrics,
            "notes": outcome.notes,
            "trust": outcome.trust,
            _CHECKSUM: checksum,
        }
        with suppress(InputError):
            write_file(data_folder("sweeps") / f"{key}.json", json.dumps(stored))


def _checksum(key: str, outcome: Outcome) -> int:
    return zlib.crc32(json.dumps([key, outcome.metrics, outcome.notes, outcome.trust]).encode())


def forget_oldest() -> None:
    with suppress(OSError):  # another sweep may be doing the same
        paths = list(data_path("sweeps").glob("*.json"))
        if len(paths) > MOST_KEPT:
            for path in sorted(paths, key=lambda path: path.stat().st_mtime)[:-MOST_KEPT]:
                path.unlink()
