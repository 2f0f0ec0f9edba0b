"""Pseudonyms across several runs. One run with real names would tell who is who in the others."""

import re
from collections.abc import Callable, Iterable, Sequence

from ..batch.scenario import BatchScenario
from ..core.naming import told_apart
from ..core.run import Run
from ..core.scenario import Scenario
from ..labs import execute
from ..sites.load import SITES, load_site
from ..sites.pseudonyms import names_for
from ..traces.editing import with_pseudonyms
from ..traces.groups import GROUPINGS
from ..traces.load import load_whole
from ..traces.options import TraceOptions
from ..traces.pseudonyms import pseudonyms_of

_LETTERS = r"[^\W\d_]"


def has_pseudonyms(scenario: Scenario) -> bool:
    return isinstance(scenario, TraceOptions) and scenario.pseudonyms


def set_pseudonyms(scenario: Scenario, wanted: bool) -> Scenario:
    """Only a job log has names to replace."""
    if isinstance(scenario, TraceOptions) and scenario.pseudonyms != wanted:
        return with_pseudonyms(scenario, wanted)
    return scenario


def alike(scenarios: Sequence[Scenario]) -> list[Scenario]:
    """If any of them has pseudonyms, all do."""
    wanted = any(map(has_pseudonyms, scenarios))
    return [set_pseudonyms(each, wanted) for each in scenarios]


def runs_under(
    runs: Sequence[Run], wanted: bool, obtain: Callable[[Scenario], Run] = execute
) -> list[Run]:
    """`set_pseudonyms` for finished runs. Those that it changes are made again."""
    pairs = ((run, set_pseudonyms(run.scenario, wanted)) for run in runs)
    return [run if scenario == run.scenario else obtain(scenario) for run, scenario in pairs]


def titles_of(scenario: Scenario, option: str, files: Iterable[str]) -> dict[str, str]:
    """What to call each of the files that an option may name: never a folder, nor a cluster."""
    hidden = option == "site" and has_pseudonyms(scenario)
    names = {file: SITES.quoted(file, pseudonyms=True) if hidden else file for file in files}
    titles = told_apart(names.values())
    return {file: titles[name] for file, name in names.items()}


def without_names(text: str, scenario: Scenario) -> str:
    """A sentence about a run that had real names, with an ellipsis for each of them."""
    if not isinstance(scenario, BatchScenario):
        return text
    found = [name for name in _real_names(scenario) if name in text and re.search(_LETTERS, name)]
    longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)({longest_first})(?!{_LETTERS})", "…", text) if found else text


def _real_names(scenario: BatchScenario) -> set[str]:
    whole = load_whole(scenario)
    columns = (*GROUPINGS, "name", "group", "reservation")
    names = {name for column in columns for name in pseudonyms_of(whole, column)}
    names |= {title for titles in whole.titles.values() for title in titles.values()}
    if scenario.site:
        site = load_site(scenario.site)
        names |= {name for kind in names_for(site, whole).values() for name in kind}
        # A node's letters, since a sentence may fold its neighbours into `cpu[01-04]`.
        names |= {word for node in site.node_index for word in re.findall(f"{_LETTERS}+", node)}
        names |= {feature for kind in site.nodes for feature in kind.features}
        names |= {site.name, *(each.name for each in site.reservations)}
        names |= {each.reason for each in site.outages}
    return names
