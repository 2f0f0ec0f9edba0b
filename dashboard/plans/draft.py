"""A plan as the editor holds it: all text, as it was typed, and without the baseline's options."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from ...engine.batch.scenario import BatchScenario
from ...engine.core.errors import InputError
from ...engine.core.quantities import spell
from ...engine.core.scenario import as_text
from ...engine.core.stored import LocatedError, Table
from ...engine.core.units import capitalised
from ...engine.studies.plans.mixes import name_of
from ...engine.studies.plans.model import MOST_NAME, Plan
from ...engine.studies.plans.stored import from_values
from ...engine.studies.sweep.goals import split_goal

Texts = dict[str, str]
VERBS = ("buy", "retire")
GOAL = ("goal_metric", "goal_relation", "goal")
_MONEY = ("budget", "price", "cost", "electricity")
_UNITS = {"idle_watts": "W", "busy_watts": "W", "lifetime": "years", "carbon": "kg"}


class Draft(TypedDict):
    """An option buys nodes under the key `buy:ID`, so that their type can be renamed.

    One with no name is called after its changes, and so its name stays true as they are edited.
    """

    own: Texts
    costs: Texts
    node: list[Texts]
    option: list[Texts]


def plan_of(draft: Draft, base: BatchScenario) -> Plan:
    currency = draft["costs"].get("currency", "").strip()

    def bare(key: str, text: str) -> str:
        """Without the unit that the page prints beside it."""
        unit = currency if key in _MONEY else _UNITS.get(key, "")
        return text.strip().removeprefix(unit).removesuffix(unit)

    def given(texts: Texts) -> Texts:
        return {key: bare(key, text) for key, text in texts.items() if text.strip() and key != "id"}

    own, types = given(draft["own"]), _type_names(draft)
    metric, relation, limit = (own.pop(key, "") for key in GOAL)
    options = []
    for name, texts in zip(option_names(draft), draft["option"], strict=True):
        option: dict[str, Any] = {}
        for key, text in texts.items():
            verb, _, id = key.partition(":")
            if id in types:
                option.setdefault(verb, {})[types[id]] = text.strip() or "0"
            elif key in base.options() and base.value_type(key) is bool:
                option[key] = text.lower() == "true"
            else:
                option[key] = bare(key, text)
        options.append(option | {"name": name})
    values = {
        "goal": limit and metric + relation + limit,
        "baseline": given({"name": own.pop("baseline", "")}) | base.settings(),
        "costs": given(draft["costs"]),
        "node": [given(each) | {"name": types[each["id"]]} for each in draft["node"]],
        "option": options,
    }
    return from_values(own | {key: value for key, value in values.items() if value})


def _type_names(draft: Draft) -> Texts:
    numbered = enumerate(draft["node"], 1)
    return {each["id"]: each.get("name", "").strip() or f"Type {at}" for at, each in numbered}


def option_names(draft: Draft) -> list[str]:
    names: list[str] = []
    for option in draft["option"]:
        name = automatic = ", ".join(_changes(option, _type_names(draft))) or "No change"
        if len(name) > MOST_NAME - len(" (8)"):
            name = automatic = f"Option {len(names) + 1}"
        if name in names:
            name = f"{automatic} ({len(names) + 1})"
        names.append(option.get("name", "").strip() or name)
    return names


def _changes(option: Texts, types: Texts) -> Iterator[str]:
    for verb in VERBS:
        typed = {
            name: option.get(f"{verb}:{id}", "").replace(",", "") for id, name in types.items()
        }
        counts = {name: int(n) for name, n in typed.items() if n.strip().isdecimal() and len(n) < 9}
        if any(counts.values()):
            yield "Retire " * (verb == "retire") + name_of(counts)
    for key, text in option.items():
        if declared := BatchScenario.options().get(key):
            value = {"true": "on", "false": "off", "": "as usual"}.get(text.strip(), text.strip())
            yield f"Another {key}" if key == "site" else f"{declared.label} {value}"


def draft_of(plan: Plan) -> Draft:
    def text(key: str, value: Any) -> str:
        if isinstance(value, str | bool) or key in BatchScenario.options():
            return as_text(value)
        symbol = plan.costs.currency * (key in _MONEY and plan.costs.currency in {*"$€£¥"})
        return symbol + spell(value, "percent" if key == "upkeep" else "number")

    def texts(values: Mapping[str, Any]) -> Texts:
        return {key: text(key, value) for key, value in values.items() if value is not None}

    def stated(table: Table, *others: str) -> Texts:
        return texts(table.model_dump(exclude_unset=True, exclude={*others}))

    own = stated(plan, "baseline", "costs", "node", "option", "propose", "goal")
    own |= zip(GOAL, split_goal(plan.goal) if plan.goal else ("p95_wait", "<=", ""), strict=True)
    if name := stated(plan.baseline, "settings"):
        own["baseline"] = name["name"]
    ids = {each.name: str(at) for at, each in enumerate(plan.node)}
    options = [
        texts(
            {f"{verb}:{ids[name]}": n for verb in VERBS for name, n in getattr(each, verb).items()}
        )
        | texts(each.settings)
        | stated(each, "name", "settings", *VERBS)
        for each in plan.option
    ]
    nodes = [{"id": ids[each.name]} | stated(each) for each in plan.node]
    draft = Draft(own=own, costs=stated(plan.costs), node=nodes, option=options)
    for typed, option, automatic in zip(options, plan.option, option_names(draft), strict=True):
        if option.name != automatic:
            typed["name"] = option.name
    return draft


def fault_of(error: InputError, draft: Draft) -> dict[str, Any]:
    """`path` leads through the draft to the field, or starts with `baseline` for the sidebar."""
    path, cause = [*filter(None, [error.option])], str(error)
    if isinstance(error, LocatedError):
        path, cause = [str(key) for key in error.path], error.cause
    elif error.option in BatchScenario.options():
        path.insert(0, "baseline")
    ids = {name: id for id, name in _type_names(draft).items()}
    if path[3:] and path[2] in VERBS:
        path[2:] = [f"{path[2]}:{ids.get(path[3])}"]
    return {"path": path, "text": capitalised(cause), "whole": str(error)}
