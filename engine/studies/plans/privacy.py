"""A plan as links and files may quote it under pseudonyms."""

import re
from collections.abc import Mapping
from typing import Any

from ...batch.scenario import BatchScenario
from ...core.scenario import Value
from ...core.stored import located
from ...sites.load import load_site
from ...sites.pseudonyms import Names, names_for
from ...traces.groups import GROUPINGS
from ...traces.load import load_whole, quotable
from ...traces.pseudonyms import pseudonyms_of
from .candidates import baseline_of
from .model import MOST_NAME, MOST_TEXT, NodeType, Plan
from .stored import from_values, to_values


def concealed(plan: Plan) -> Plan:
    """The same runs. Its author's own words lose the names of people and groups too."""
    if not (base := baseline_of(plan)).pseudonyms:
        return plan
    names = _pseudonyms(base)
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    real = re.compile(rf"(?<![\w-])(?:{longest_first})(?![\w-])")

    def words(text: str, most: int = MOST_NAME) -> str:
        return real.sub(lambda name: names.get(name[0], name[0]), text)[:most]

    values = to_values(plan)
    if plan.question:
        values["question"] = words(plan.question, MOST_TEXT)
    if plan.growth:
        with located("growth", "growth"):
            values["growth"] = _changed(base, {"demand": plan.growth}).get("demand", plan.growth)
    values["baseline"] |= quotable(base).differences(base)
    for at, option in enumerate(plan.option):
        own = values["option"][at]
        with located(f"the option '{option.name}'", "option", at):
            own |= _changed(base, option.settings)
        for verb in own.keys() & {"buy", "retire"}:
            own[verb] = {words(name): count for name, count in own[verb].items()}
    for at, kind in enumerate(plan.node):
        with located(f"the node type '{kind.name}'", "node", at):
            values["node"][at] |= _hardware(base, kind) if base.site and kind.partition else {}
    for own in (values["baseline"], *values.get("option", ()), *values.get("node", ())):
        if "name" in own:
            own["name"] = words(own["name"])
    return from_values(values)


def _pseudonyms(base: BatchScenario) -> dict[str, str]:
    """For the names that have letters: a number in a sentence is seldom a user."""
    whole = load_whole(base)
    kinds: Names = {column: pseudonyms_of(whole, column) for column in reversed(GROUPINGS)}
    if base.site:
        site = load_site(base.site)
        kinds = {"site": {site.name: "site"}, **kinds, **names_for(site, whole)}
    pairs = (pair for kind in kinds.values() for pair in kind.items())
    return {old: new for old, new in pairs if re.search(r"[^\W\d_]", old)}


def _changed(base: BatchScenario, settings: Mapping[str, Value]) -> dict[str, Any]:
    """Those of the settings that hold a name."""
    asked = base.varied(**settings)
    return {k: v for k, v in quotable(asked).differences(asked).items() if k in settings}


def _hardware(base: BatchScenario, kind: NodeType) -> dict[str, str]:
    item = str(_changed(base, {"add_nodes": kind.item(1)}).get("add_nodes", ""))
    found = {"partition": item.partition(":")[0], "gpus": item.partition("/gpus=")[2]}
    return {key: text for key, text in found.items() if text}
