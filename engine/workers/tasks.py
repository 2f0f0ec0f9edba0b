"""The runs that the dashboard gives workers, kept here so that a worker need not import Dash."""

import pickle
from functools import partial

from ..core.progress import Progress
from ..core.run import Run
from ..core.scenario import Scenario
from ..labs import execute, files_of, get_lab
from ..plugins import uses_plugin
from .places import Lane
from .plugin_copy import PluginCopy
from .pool import Pool


def lane_of(scenario: Scenario) -> Lane:
    if any(name not in kind.samples for _, name, kind in files_of(scenario)):
        return Lane.FILE
    preset = get_lab(scenario.lab).samples[scenario.source].preset
    as_it_comes = scenario.parse({**preset, "source": scenario.source})
    return Lane.BOUNDED if scenario == as_it_comes else Lane.SAMPLE


def packed_run(pool: Pool, scenario: Scenario, progress: Progress, lane: Lane) -> bytes:
    """A worker's run, as it travels and as it is stored."""
    plugins = PluginCopy() if uses_plugin(scenario) else None
    packed: bytes = pool.perform(partial(_pack_run, scenario), progress, lane, plugins)
    return packed


def _pack_run(scenario: Scenario, progress: Progress) -> bytes:
    return pickle.dumps(execute(scenario, progress).to_plain())


def unpack_run(content: bytes, scenario: Scenario) -> Run:
    return Run.from_plain(pickle.loads(content), type(scenario))
