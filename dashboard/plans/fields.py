"""What the editor's fields are called and what they offer, for one baseline."""

from contextlib import suppress
from typing import Any

from ...engine.batch.scenario import BatchScenario
from ...engine.core.errors import InputError
from ...engine.core.units import percent
from ...engine.labs import get_lab
from ...engine.sites.pseudonyms import names_for
from ...engine.studies.plans.candidates import OF_THE_JOBS
from ...engine.studies.plans.model import MOST_OPTIONS, MOST_TYPES, Costs, Plan
from ...engine.studies.plans.study import measures
from ...engine.studies.sweep.goals import RELATIONS
from ...engine.traces.load import load_whole
from ..components.controls import changing_props
from ..components.hints import Hint, hints_for, partition_sizes, site_in
from ..workbench.pickers import NO_SITE, site_choices
from .draft import Texts

Field = dict[str, Any]  # as in assets/player/plan/fields.js
# The changes that planners ask about come first.
COMMON = (
    *("maintenance", "max_time", "over_max_time", "checkpoint", "power_down", "wake_time"),
    *("demand", "limits", "policy", "order", "mtbf", "repair", "feedback"),
)
_NO_CHANGES = (*OF_THE_JOBS, "resample")


def _field(label: str, help: str, placeholder: object = "", **more: Any) -> Field:
    return {"label": label, "help": help, "placeholder": str(placeholder), **more}


def _own(base: BatchScenario) -> dict[str, Field]:
    metrics, usual = get_lab("batch").metrics, Plan.model_fields
    offered = {name: metrics[name].label for name in measures(base)}
    choose = {"best": "The best by the measure", "cheapest": "The cheapest that meets the goal"}
    return {
        "question": _field(
            "Question", "It heads the brief.", "Your question, for the brief", wraps=True
        ),
        "baseline": _field("The baseline’s name", "What the brief calls no change.", "Today"),
        "budget": _field("Budget", "An option that costs more is not recommended.", "none"),
        "goal_metric": _field("Goal", "What must stay within a limit.", choices=offered),
        "goal_relation": _field("Bound", "", choices={k: v[1] for k, v in RELATIONS.items()}),
        "goal": _field("Limit", "As in 2 h or 80%.", "no goal"),
        "growth": _field(
            "Growth a year",
            "Finds when the goal is first missed. As in +20%, or +10% account/physics:+50%.",
            "none",
        ),
        "measure": _field(
            "Measure", "What options are ranked by.", usual["measure"].default, choices=offered
        ),
        "choose": _field("Recommend", "", usual["choose"].default, choices=choose),
        "workloads": _field(
            "Trials",
            "How many plausible workloads each option runs on. More give narrower ranges.",
            usual["workloads"].default,
        ),
    }


def _costs() -> dict[str, Field]:
    usual = Costs()
    assumed = {
        "electricity": ("Electricity, a kWh", "Its price.", usual.electricity),
        "pue": ("PUE", "All power, with cooling, over that of the nodes.", usual.pue),
        "carbon": ("CO₂, kg a kWh", "The carbon intensity of the electricity.", usual.carbon),
        "lifetime": ("Lifetime, years", "A purchase is spread over it.", usual.lifetime),
        "upkeep": ("Upkeep a year", "A share of a node’s price.", percent(usual.upkeep)),
    }
    return {"currency": _field("Currency", "A sign or a code.", usual.currency)} | {
        name: _field(label, help, f"{value} (assumed)")
        for name, (label, help, value) in assumed.items()
    }


def _node(base: BatchScenario) -> dict[str, Field]:
    whole, site = load_whole(base), site_in(base)
    partitions = list(partition_sizes(site)) if site else []
    if site and base.pseudonyms:
        partitions = [names_for(site, whole)["partition"][name] for name in partitions]
    usual = "Left empty, it is as in the partition’s commonest node."
    on_site = {
        "partition": _field("Partition", "The one it joins.", choices={n: n for n in partitions}),
        "cpus": _field("CPUs", usual, "as now", rare=True),
        "memory": _field("Memory", f"As in 512G. {usual}", "as now", rare=True),
        "gpus": _field("GPUs", f"As in 8 or a100:8. {usual}", "as now", rare=True),
    }
    noun = f"{base.size_noun(whole)}s"
    size = _field(f"Size, in {noun}", f"How many of the log’s {noun} one of them adds.", 1)
    return {
        "name": _field("Node type", "What the brief calls it.", "a name"),
        **{name: each | {"unused": not site} for name, each in on_site.items()},
        "size": size | {"unused": bool(site)},
        "price": _field("Price", "Of one node.", "not given"),
        "idle_watts": _field("Idle, W", "One node’s power with no job.", "assumed", rare=True),
        "busy_watts": _field("Busy, W", "One node’s power when it is full.", "assumed", rare=True),
    }


def _changes(base: BatchScenario) -> dict[str, Field]:
    options, hints, fields = base.options(), hints_for(base), {}
    for name in sorted(options, key=lambda name: (*COMMON, name).index(name)):
        option, hint = options[name], hints.get(name, Hint())
        props, choices = changing_props(base, name, hint), None
        if name == "site":
            choices = {each["value"]: each["label"] for each in site_choices(base)}
            del choices[NO_SITE]
        elif option.choices:
            choices = {each["value"]: each["label"] for each in props["options"]}
        elif base.value_type(name) is bool:
            choices = {"true": "on", "false": "off"}
        fields[name] = _field(
            option.label,
            option.help,
            props.get("placeholder", ""),
            choices=choices,
            examples=option.examples or hint.examples,
            group="Often asked" if name in COMMON else option.group,
        )
    cost = "What it costs once, beside the price of its nodes."
    return fields | {"cost": _field("Other cost", cost, "0", group="Money")}


def fields_for(base: BatchScenario) -> dict[str, Any]:
    return {
        **{"own": _own(base), "costs": _costs(), "node": _node(base), "option": _changes(base)},
        "most": {"option": MOST_OPTIONS, "node": MOST_TYPES},
        "pseudonyms": base.pseudonyms,
    }


def changes_for(base: BatchScenario, option: Texts) -> list[str]:
    """Those that it could add. A cap, say, brings its checkpoints."""
    for name in filter(option.get, base.options()):
        with suppress(InputError):  # the plan says what is wrong
            base = base if name in base.file_options else base.varied(**{name: option[name]})
    names = (name for name in base.options() if name not in _NO_CHANGES and base.applies(name))
    return [*names, "cost"]
