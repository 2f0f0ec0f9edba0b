"""What else changes when another input or site is chosen, and the sentences that say so."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple, cast

from ...engine import sharing
from ...engine.batch.options.site import NOT_WITH_A_SITE, WHAT_IFS, SiteOptions
from ...engine.batch.scenario import BatchScenario
from ...engine.core import library
from ...engine.core.errors import InputError
from ...engine.core.naming import identity
from ...engine.core.scenario import Scenario, Value
from ...engine.core.sources import Sample, display_name
from ...engine.core.units import listing
from ...engine.labs import get_lab
from ...engine.sites.load import SITES, load_site
from ...engine.studies.configuration import changed_site
from ...engine.traces.load import load_whole
from ...engine.traces.samples import SAMPLES
from ..components.form_values import setting_in_words
from ..views import get_view


class Chosen(NamedTuple):
    scenario: Scenario
    said: tuple[str, ...] = ()


def site_of_sample(source: str) -> str | None:
    return cast(str | None, SAMPLES[source].preset.get("site")) if source in SAMPLES else None


def logs_of(site: str) -> dict[str, str | None]:
    """The samples that were recorded on a site, each with its file."""
    return {name: each.file for name, each in SAMPLES.items() if site_of_sample(name) == site}


def _sample(scenario: Scenario) -> Sample | None:
    return get_lab(scenario.lab).samples.get(scenario.source)


def has_history(scenario: Scenario) -> bool:
    """Whether History should open on this input. Your own log always does."""
    if not isinstance(scenario, BatchScenario):
        return False
    sample = _sample(scenario)
    return not sample or bool(sample.file and load_whole(scenario).recorded_peak is not None)


def _without_site(preset: Mapping[str, Value]) -> dict[str, Value]:
    return {name: value for name, value in preset.items() if name != "site"}


def with_source(scenario: Scenario, source: str) -> Chosen:
    """Another input, with the settings that come with it and no site. The policy stays."""
    opened = _opened(scenario, source)
    return Chosen(opened, _cleared(scenario, opened, _own(scenario)))


def _opened(scenario: Scenario, source: str) -> Scenario:
    options, kept = scenario.options(), get_view(scenario.lab).kept_groups
    values = {n: v for n, v in scenario.settings().items() if options[n].group in kept}
    preset = _without_site(_preset(scenario.lab, source))
    opened = sharing.from_page(scenario.lab, {**values, **preset, "source": source})
    lab = get_lab(scenario.lab)
    if carried := lab.carried(scenario, opened):
        own = {n: getattr(scenario, n) for n in _own(scenario).intersection(carried)}
        # A sample's settings do not mix with the user's: its prices may be in another currency.
        groups = {options[name].group for name in own}
        preset = {n: v for n, v in preset.items() if options[n].group not in groups}
        opened = sharing.from_page(scenario.lab, {**values, **preset, **own, "source": source})
    return opened.replace(**dict.fromkeys(lab.unfitting(scenario, opened)))


def _preset(lab: str, source: str) -> Mapping[str, Value]:
    found = get_lab(lab).samples.get(source) or library.find(identity(source))
    return found.preset if found else {}


def _own(scenario: Scenario) -> set[str]:
    """The options that the user set, which are not those that came with the input."""
    came = scenario.parse({**_preset(scenario.lab, scenario.source), "source": scenario.source})
    of_site = ("policy", "order") if getattr(scenario, "site", None) else ()
    return scenario.differences(came).keys() - {*scenario.file_options, *of_site}


def with_source_and_site(scenario: Scenario, source: str, site: str | None = None) -> Chosen:
    """A sample brings its own site or none. Your own site stays for a log that could be its own."""
    opened, had = _opened(scenario, source), getattr(scenario, "site", None)
    sample, said = _sample(opened), list[str]()
    if site := site or site_of_sample(source):
        unseen = dict.fromkeys(sample.preset if sample else ())
        opened, said = _on_site(opened.replace(**unseen), site)
    elif had and (sample or had in SITES.samples or not _may_share(opened, had)):
        said.append(f"The site {display_name(had)} is not this log's, so it was cleared.")
        said.append(f"The policy is {getattr(opened, 'policy', '')}.")
    elif had:
        own = {option: getattr(scenario, option) for option in ("policy", "order")}
        opened = with_site(opened, had).scenario.replace(**own)
        said.append(f"The site {display_name(had)} was kept.")
    return Chosen(opened, (*said, *_cleared(scenario, opened, _own(scenario))))


def _may_share(scenario: Scenario, site: str) -> bool:
    """By the partitions that both name, or else by the size that the log states."""
    assert isinstance(scenario, SiteOptions)
    with suppress(InputError):
        whole, own = load_whole(scenario), load_site(site)
        logged = set(whole.jobs["partition"]) - {""}
        if logged and (defined := {each.name for each in own.partitions}):
            return bool(logged & defined)
        return whole.processors in (None, own.cpus, len(own.each_node))
    return True


def with_site(scenario: Scenario, site: str | None) -> Chosen:
    """A site comes with its own scheduler, and goes with its what-ifs."""
    after, said = _on_site(scenario, site)
    return Chosen(after, (*_cleared(scenario, after, scenario.settings().keys() - {"site"}), *said))


def _on_site(scenario: Scenario, site: str | None) -> tuple[Scenario, list[str]]:
    values, had = scenario.settings(), getattr(scenario, "site", None)
    sample, said = _sample(scenario), []
    if site and not had:
        gone: tuple[str, ...] = (*NOT_WITH_A_SITE, "policy", "order")
    else:
        gone = _unfitting(scenario, site) if site else WHAT_IFS
    values = {name: value for name, value in values.items() if name not in gone} | {"site": site}
    if not site and sample:
        values = {**sample.preset, **values}
    after = _without_refused(scenario.lab, values)
    if site and not had:
        said.append(f"The site {display_name(site)} brings its own nodes, priority and scheduler.")
    elif had and not site:
        machine = getattr(after, "machine", None) or "the log's"
        said.append(f"With no site, the machine is {machine} and the policy {after.policy}.")
    if site and sample and sample.file not in logs_of(site).values() and not _is_fitted(site):
        said.append("The jobs are still a sample's: drop the site's own log to replay it.")
    return after, said


def _is_fitted(site: str) -> bool:
    with suppress(InputError):  # the run says why
        return load_site(site).fitted is not None
    return False


def _unfitting(scenario: Scenario, site: str) -> tuple[str, ...]:
    """The what-ifs that name something which another site lacks."""
    found = []
    for name in filter(scenario.settings().get, ("add_nodes", "limits", "max_time")):
        others = {each: None for each in (*WHAT_IFS, "max_time") if each != name}
        alone = cast(BatchScenario, scenario).replace(branch=None, **others)
        try:
            changed_site(alone.replace(site=site), complete=True)
        except InputError:
            found.append(name)
    return tuple(found)


def _without_refused(lab: str, values: dict[str, Value]) -> SiteOptions:
    """A branch, say, may hold what the choice rules out."""
    while True:
        try:
            scenario = sharing.from_page(lab, values)
        except InputError as error:
            if error.option in ("source", "site") or error.option not in values:
                raise
            del values[str(error.option)]
        else:
            assert isinstance(scenario, SiteOptions)
            return scenario


def _cleared(before: Scenario, after: Scenario, among: Collection[str]) -> tuple[str, ...]:
    lost = [
        setting_in_words(
            type(before), name, before.called(name, str(value)) if name == "edits" else value
        )
        for name, value in before.differences(after).items()
        if name in among and value is not None
    ]
    return (f"Cleared: {listing(lost)}.",) if lost else ()
