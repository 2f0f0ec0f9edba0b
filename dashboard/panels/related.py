"""The other runs that a panel sets beside the one on screen."""

from weakref import WeakKeyDictionary

from flask import has_app_context

from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.scenario import Scenario
from ...engine.labs import execute
from ..services import services

_related: WeakKeyDictionary[Run, dict[Scenario, Run]] = WeakKeyDictionary()


def related_run(run: Run, scenario: Scenario, progress: Progress) -> Run:
    """From the server's cache. With no server, it is made here and kept as long as `run` is."""
    if scenario == run.scenario:
        return run
    if has_app_context():
        return services().cache.run(scenario, progress)
    known = _related.setdefault(run, {})
    return known.get(scenario) or known.setdefault(scenario, execute(scenario, progress))
