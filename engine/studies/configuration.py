"""The lines of Slurm's configuration that a what-if corresponds to."""

from functools import partial
from itertools import pairwise

from ..batch.on_site.members import completed
from ..batch.options.site import WHAT_IFS
from ..batch.scenario import BatchScenario
from ..core.errors import InputError
from ..core.scenario import Scenario
from ..core.units import clock, count
from ..sites.lines import power_lines, slurm_lines
from ..sites.load import load_site
from ..sites.model import Site
from ..sites.pseudonyms import concealed, names_for
from ..traces.load import load_trace, load_whole

HEADING = "In Slurm's configuration"
MOST_LINES = 200
CONCEALED = "# The lines name real nodes and accounts. Turn off pseudonyms to see them."


def configuration(scenario: Scenario, baseline: Scenario | None = None) -> list[str]:
    """What turns the baseline's site into the scenario's. By default, the real one."""
    if not isinstance(scenario, BatchScenario) or not scenario.on_site:
        return []
    if not isinstance(baseline, BatchScenario) or not baseline.on_site:
        undone = dict.fromkeys(("branch", "power_down", "max_time", *WHAT_IFS))
        baseline = scenario.replace(site=scenario.real_site, **undone)
    try:
        lines = _lines(scenario, baseline, False)
    except InputError:  # a what-if may name an account that only the log has
        lines = _lines(scenario, baseline, True)
    if lines and (scenario.pseudonyms or baseline.pseudonyms):
        return [CONCEALED]
    more = len(lines) - MOST_LINES
    return lines[:MOST_LINES] + [f"# And {count(more)} more."] * (more > 0)


def changed_site(settings: BatchScenario, complete: bool = False) -> Site:
    """With its what-ifs and its real names. If `complete`, also with what only the log names."""
    site = load_site(str(settings.site))
    if not (complete or settings.pseudonyms):
        return _changed(settings, site)
    whole = load_whole(settings)
    full = completed(site, whole.jobs)[0] if complete else site
    if settings.pseudonyms:  # an error lists the names to choose from, so it must come from here
        names = names_for(site, whole)
        _changed(settings.renaming(names), concealed(full, names))
    return _changed(settings.revealing(whole), full)


def _changed(settings: BatchScenario, site: Site) -> Site:
    return settings.capped(settings.changed(site))


def _lines(scenario: BatchScenario, baseline: BatchScenario, complete: bool) -> list[str]:
    site = partial(changed_site, complete=complete)
    phases, shared = scenario.phases(), baseline.phases()
    saving = scenario.power_saving
    power = [] if saving == baseline.power_saving else power_lines(*saving or (None, 0.0))
    lines = slurm_lines(site(shared[0][1]), site(phases[0][1]), power)
    for (_, before), (at, after) in pairwise(phases):
        if (at, after) not in shared and (later := slurm_lines(site(before), site(after))):
            lines += [f"# From {clock(at, load_trace(scenario).dates)} on.", *later]
    return lines


def configurations(scenarios: list[Scenario], names: list[str]) -> list[str]:
    """For a comparison, whose first scenario is the baseline."""
    return [
        line
        for scenario, name in zip(scenarios[1:], names[1:], strict=True)
        if (lines := configuration(scenario, scenarios[0]))
        for line in (f"# From {names[0]} to {name}.", *lines)
    ]
