"""The tasks that the dashboard gives workers, kept here so that a worker need not import Dash."""

import pickle
from functools import partial
from pathlib import Path

from ..core import library
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.run import Run
from ..core.scenario import Scenario
from ..labs import execute, files_of, get_lab
from ..plugins import uses_plugin
from ..traces.store import take_in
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


def admit(path: Path, name: str, lab: str, progress: Progress) -> tuple[library.Entry, bool]:
    """Add a file to the library if its lab can read it, and say if no question about it remains."""
    if lab == "batch":
        return take_in(path, name)
    try:
        get_lab(lab).check(get_lab(lab).scenario_type.parse({"source": str(path)}))
    except InputError as error:
        # What a control can settle is asked beside that control.
        if error.option == "source" or error.option not in get_lab(lab).scenario_type.options():
            raise
    return library.add(path, name, lab), True
