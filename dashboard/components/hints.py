"""What a form shows of its input and site: their units, present values and own names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...engine.batch.options.machine import MachineOptions
from ...engine.batch.options.site import OVERRIDES, SiteOptions
from ...engine.buffer.lab import measure_of
from ...engine.buffer.scenario import AMOUNTS, BufferScenario
from ...engine.core.errors import InputError
from ...engine.core.scenario import Scenario, as_text
from ...engine.sites.changes import limits_of
from ...engine.sites.hosts import expand
from ...engine.sites.load import load_site
from ...engine.sites.model import Site
from ...engine.sites.stored import readable

MOST_SHORTCUTS = 6
BOX_HOLDS = 26  # characters


class Hint(NamedTuple):
    """In place of what an option declares."""

    placeholder: str | None = None
    examples: tuple[str, ...] | None = None
    echo: str | None = None  # under the box, a value that it is too narrow to show
    unit: str = ""  # in which a bare number counts
    after: str = ""  # stands after the box when there is nothing else to say of its text
    meanings: Mapping[str, str] | None = None  # what a shortcut stands for, if not its label


def site_in(scenario: Scenario) -> Site | None:
    """As it is stored. If it cannot be read, the run says why."""
    if isinstance(scenario, SiteOptions) and scenario.site and scenario.on_site:
        with suppress(InputError):
            return load_site(scenario.site)
    return None


def hints_for(scenario: Scenario) -> dict[str, Hint]:
    if isinstance(scenario, BufferScenario):
        return _amounts(scenario)
    if not isinstance(scenario, SiteOptions):
        return {}
    limits = scenario.limits or ""
    echo = "\n".join(limits.split()) if len(limits) > BOX_HOLDS else ""
    hints = {"add_nodes": Hint(examples=()), "limits": Hint(examples=(), echo=echo)}
    hints["machine"] = _machine(scenario)
    if (site := site_in(scenario)) is None:
        return hints
    for option, (part, name) in OVERRIDES.items():
        hints[option] = Hint(as_text(readable(name, getattr(getattr(site, part), name))))
    if not scenario.pseudonyms:
        more = [f"{name}:{max(1, round(size / 4))}" for name, size in partition_sizes(site).items()]
        hints["add_nodes"] = Hint(examples=tuple(more[:MOST_SHORTCUTS]))
        hints["limits"] = Hint(None, tuple(islice(present_limits(site), MOST_SHORTCUTS)), echo)
    return hints


def _machine(scenario: MachineOptions) -> Hint:
    """A shortcut such as +25% starts from the machine that is in the box."""
    examples = scenario.options()["machine"].examples
    changes = {each: scenario.resized(each) for each in examples if each.endswith("%")}
    after = "on the log’s" if scenario.machine and not scenario.sides else ""
    if len(scenario.sides) == 1 and not scenario.machine_word and scenario.cabinet > 1:
        after = "cabinets"
    return Hint(after=after, meanings=changes)


def _amounts(scenario: BufferScenario) -> dict[str, Hint]:
    """If the series cannot be read, the run says why."""
    with suppress(InputError):
        units = {name: measure_of(scenario).unit_of(name) for name in AMOUNTS}
        return {name: Hint(unit=unit, after=unit) for name, unit in units.items()}
    return {}


def partition_sizes(site: Site) -> dict[str, int]:
    """In nodes, the largest first."""
    sizes = {each.name: len(expand(each.nodes)) for each in site.partitions if each.nodes}
    return dict(sorted(sizes.items(), key=lambda pair: -pair[1]))


def present_limits(site: Site) -> Iterator[str]:
    """As the option `limits` spells them."""
    for limit in limits_of(site):
        value = as_text(readable(limit.resource or limit.name, limit.value))
        resource = limit.resource and f"/{limit.resource.removeprefix('gres/')}"
        yield f"{limit.kind}/{limit.owner}.{limit.name}{resource}={value}"
