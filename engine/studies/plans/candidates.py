"""From a plan's baseline and options to scenarios with prices."""

import math
from dataclasses import dataclass
from typing import cast

from ...batch.scenario import BatchScenario
from ...core.errors import InputError, blaming
from ...core.scenario import Value
from ...core.stored import located
from ...core.units import capitalised, in_a_sentence, listing
from ...sharing import open_scenario
from ...sites.load import load_site
from ...traces.load import default_processors, load_whole, quotable
from ...traces.options import Reading
from ...traces.selection import FILTERS
from ..pseudonyms import titles_of
from .mixes import name_of, with_proposed
from .model import NodeType, Option, Plan

# Options are paired on their workloads, so only the baseline may choose the jobs.
OF_THE_JOBS = (
    *("source", "since", "until", "first", "warm_up", "pseudonyms", "edits"),
    *FILTERS,
    *Reading._fields,
)
_LISTS = {"add_nodes": " ", "limits": " ", "maintenance": ","}  # an option adds to the baseline's


@dataclass(frozen=True)
class Candidate:
    """The baseline, or an option."""

    name: str
    scenario: BatchScenario
    what: str = ""  # it changes, in words
    price: float = 0.0  # NaN if a node that it buys has none
    kept_up: float = 0.0  # the price of the nodes that it buys, less that of those it retires

    @property
    def circumstances(self) -> tuple[Value, ...]:
        """What befalls a centre, and is no matter of choice. The day of a maintenance is one."""
        each = self.scenario
        return each.demand, each.load, each.mtbf, each.feedback, bool(each.maintenance)


def baseline_of(plan: Plan) -> BatchScenario:
    settings = dict(plan.baseline.settings)
    with located("the baseline", "baseline"):
        if not (source := settings.pop("source", None)):
            raise InputError("The job log is missing. Name it as the source.", "source")
        base = cast(BatchScenario, open_scenario(str(source), "batch", settings))
        _require_simulated(base)
    return base


def candidates_of(plan: Plan) -> list[Candidate]:
    """The baseline comes first."""
    base = baseline_of(plan)
    if base.site:
        with located("the baseline", "baseline"):
            _require_known_names(base)
    for at, each in enumerate(plan.node):
        with located(f"the node type '{each.name}'", "node", at):
            _check_type(each, base)
    options = with_proposed(plan).option
    if not (options or plan.growth):
        raise InputError("The plan has nothing to compare. Add an option.", "option")
    found = [Candidate(plan.baseline.name, base, "No change")]
    for at, option in enumerate(options):
        with located(f"the option '{option.name}'", "option", at):
            found.append(_candidate(plan, base, option))
    return found


def _require_simulated(scenario: BatchScenario) -> None:
    if scenario.repeats:
        raise InputError("The recorded schedule cannot be changed. Choose a policy.", "policy")
    if scenario.resample:
        raise InputError("A plan resamples the log itself. Leave resample out.", "resample")


def _require_known_names(scenario: BatchScenario) -> None:
    """So that a wrong one is refused before anything runs."""
    scenario.revealing(load_whole(scenario)).changed(load_site(str(scenario.site)))


def _check_type(each: NodeType, base: BatchScenario) -> None:
    hardware = [key for key in ("partition", "cpus", "memory", "gpus") if getattr(each, key)]
    if hardware and not base.site:
        raise InputError(
            "With no site, all nodes are alike, and have no partition, cpus, memory or gpus. "
            "Choose or fit a site, or give only a size.",
            hardware[0],
        )
    if base.site and not each.partition:
        raise InputError("Say which partition it joins.", "partition")
    for at, key in enumerate(hardware, 1):  # one more each time, to know which is wrong
        item = each.model_copy(update=dict.fromkeys(hardware[at:], "")).item(1)
        with blaming(key):
            _require_known_names(base.replace(add_nodes=item))


def _candidate(plan: Plan, base: BatchScenario, option: Option) -> Candidate:
    changes = dict(option.settings)
    for name in changes.keys() & {*OF_THE_JOBS}:
        raise InputError(f"All options run the same jobs, so {name} belongs in the baseline.", name)
    for name in changes.keys() & _LISTS.keys():
        changes[name] = _joined(name, getattr(base, name), changes[name])
    changed = base.varied(**changes)
    _require_simulated(changed)
    types = plan.types
    counts = {name: option.buy.get(name, 0) - option.retire.get(name, 0) for name in types}
    counts = {name: count for name, count in counts.items() if count}
    scenario = changed
    if counts and changed.site:
        items = (types[name].item(count) for name, count in counts.items())
        scenario = changed.replace(add_nodes=_joined("add_nodes", changed.add_nodes, *items))
    elif counts:
        scenario = _resized(changed, sum(types[name].size * n for name, n in counts.items()))
    if scenario.site:
        _require_known_names(scenario)
    prices = {name: math.nan if each.price is None else each.price for name, each in types.items()}
    price = option.cost + sum(prices[name] * n for name, n in option.buy.items() if n)
    kept_up = sum((types[name].price or 0) * n for name, n in counts.items())
    what = _in_words(option, base, changed)
    return Candidate(option.name, scenario, what, price, kept_up)


def _joined(option: str, *texts: Value) -> str:
    return _LISTS[option].join(str(text) for text in texts if text)


def _resized(scenario: BatchScenario, more: int) -> BatchScenario:
    if scenario.network.wired:
        raise InputError(
            "A mesh or torus grows by its sides. Give the option a machine.", "machine"
        )
    size = math.prod(scenario.sides)
    if not scenario.sides:
        usual, _ = default_processors(load_whole(scenario))
        size = math.ceil(usual * scenario.growth / scenario.cabinet)
    if size + more < 1:
        raise InputError(f"It retires {-more:,} of a machine of {size:,}. Retire fewer.", "node")
    return scenario.replace(machine=size + more)


def _in_words(option: Option, base: BatchScenario, changed: BatchScenario) -> str:
    parts = [
        f"{verb} {name_of(mix)}"
        for verb, mix in (("buy", option.buy), ("retire", option.retire))
        if any(mix.values())
    ]
    shown = quotable(changed)
    for name, value in shown.differences(quotable(base)).items():
        text = shown.readable(name, value) or "as usual"
        if name == "site" and changed.site:
            text = titles_of(changed, name, [changed.site])[changed.site]
        elif isinstance(value, bool):
            text = "on" if value else "off"
        label = shown.options()[name].label
        parts.append(f"{in_a_sentence(label)} {text}")
    return capitalised(listing(parts)) if parts else "No change"
