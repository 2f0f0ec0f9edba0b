"""A centre's usual questions, filled in for one baseline."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from ...engine.batch.scenario import BatchScenario
from ...engine.core.errors import InputError
from ...engine.core.quantities import spell
from ...engine.sites.changes import hardware_of, limits_of
from ...engine.studies.plans.candidates import candidates_of
from ...engine.studies.plans.mixes import with_proposed
from ...engine.studies.plans.model import MOST_NAME, Plan
from ...engine.studies.plans.phrases import rough
from ...engine.studies.plans.privacy import concealed
from ...engine.studies.plans.stored import from_values
from ...engine.traces.load import default_processors, load_trace, load_whole
from ..components.hints import partition_sizes, site_in

Values = dict[str, Any] | None  # of a plan, without its baseline; None if the question is moot
HOUR, DAY = 3600, 86400
_ROUND = (900, 1800, *(n * HOUR for n in (1, 2, 4, 8, 12)), *(n * DAY for n in (1, 2, 3, 7, 14)))
_CPUS = 32  # in a node, where a log counts CPUs and there is no site


class Start(NamedTuple):
    label: str
    fill: Callable[[BatchScenario, pd.DataFrame], Values]
    note: str


def _time(seconds: float) -> str:
    return spell(seconds, "duration")


def _price(cpus: int, gpus: int) -> float:
    return rough(4000 + 125 * cpus + 8000 * gpus)


def _buying(base: BatchScenario, jobs: pd.DataFrame) -> Values:
    """The budget is a tenth of what the machine would cost, and buys at least one of each."""
    if site := site_in(base):
        nodes: dict[str, dict[str, Any]] = {}
        for partition in partition_sizes(site):
            kind = hardware_of(site, f"{partition}:1")
            gpus = sum(kind.gpus.values())
            own = {"partition": partition, "price": _price(kind.cpus, gpus)}
            nodes.setdefault("GPU node" if gpus else "CPU node", own)
        worth = sum(_price(each.cpus, sum(each.gpus.values())) for _, each in site.each_node)
    elif base.network.wired:
        return None
    else:
        noun = base.size_noun(whole := load_whole(base))
        units = default_processors(whole)[0]
        size = {"node": 1, "GPU": 4}.get(noun, _CPUS if units >= 10 * _CPUS else 1)
        price = _price(_CPUS, size * (noun == "GPU"))
        nodes = {"Node": {"size": size, "price": price}}
        worth = price * units / size
    if not nodes:
        return None
    types = [{"name": name, **own} for name, own in nodes.items()]
    budget = max(rough(worth / 10), 2 * max(each["price"] for each in types))
    half = [
        {"name": "Half the budget", "buy": {n: budget // 2 // v["price"]}} for n, v in nodes.items()
    ]
    own = {"question": "Should we buy CPU nodes or GPU nodes?"} if types[1:] else {"option": half}
    return own | {"budget": budget, "node": types, "propose": True}


def _maintenance(base: BatchScenario, jobs: pd.DataFrame) -> Values:
    span = float(jobs["submit"].max())
    length = max((each for each in _ROUND if each <= min(DAY, span / 5)), default=60)
    starts = {"An early stop": span / 3, "A late stop": span * 2 / 3}
    return {
        "question": "What does a stop for maintenance cost?",
        "option": [
            {"name": name, "maintenance": f"{_time(round(at / length) * length)}+{_time(length)}"}
            for name, at in starts.items()
        ],
    }


def _cap(base: BatchScenario, jobs: pd.DataFrame) -> Values:
    caps = [each for each in _ROUND if each < jobs["runtime"].quantile(0.99)][:-3:-1]
    options = [{"name": f"Walltime cap {_time(cap)}", "max_time": _time(cap)} for cap in caps]
    return {"question": "Should the longest walltime drop?", "option": options} if caps else None


def _goal(jobs: pd.DataFrame) -> str:
    """It leaves room above the waits that were recorded."""
    waits = jobs["recorded_start"] - jobs.get("eligible", jobs["submit"]).fillna(jobs["submit"])
    least = 2 * waits.quantile(0.95) if waits.notna().any() else 4 * HOUR
    return f"p95_wait<={_time(next((each for each in _ROUND if each >= least), _ROUND[-1]))}"


def _running_out(base: BatchScenario, jobs: pd.DataFrame) -> Values:
    return {"question": "When do we run out?", "goal": _goal(jobs), "growth": "+20%"}


def _power(base: BatchScenario, jobs: pd.DataFrame) -> Values:
    """By waits alone, nodes that stay on would always win."""
    label, times = base.options()["power_down"].label, ("10 min", "1 h")
    return {
        "question": "Should idle nodes be powered down?",
        "option": [{"name": f"{label} {time}", "power_down": time} for time in times],
        "choose": "cheapest",
        "goal": _goal(jobs),
    }


def _rules(base: BatchScenario, jobs: pd.DataFrame) -> Values:
    """More for the account with the fewest shares, and less for whoever takes most."""
    options = []
    if site := site_in(base):
        limits = list(limits_of(site))
        shares = [each for each in limits if (each.kind, each.name) == ("account", "shares")]
        if shares and site.priority.fairshare:
            least = min(shares, key=lambda each: each.value or 0)
            more = f"account/{least.owner}.shares={2 * (least.value or 1):.0f}"
            options.append({"name": f"More shares for {least.owner}"[:MOST_NAME], "limits": more})
        if site.qos:
            busiest = max(site.qos, key=lambda each: (jobs["qos"] == each.name).sum())
            now = busiest.max_tres_per_user.get("cpu", site.cpus)
            most = max(now // 2, jobs["size"][jobs["qos"] == busiest.name].max())
            less = f"qos/{busiest.name}.max_tres_per_user/cpu={most:.0f}"
            options += [{"name": "Fewer CPUs for each user", "limits": less}] * bool(most < now)
        if site.priority.fairshare:
            options.append({"name": "No fair share", "weight_fairshare": "0"})
    if len(options) < 2:
        label, orders = base.options()["order"].label, ("fair-share", "shortest")
        options += [{"name": f"{label} {n}", "order": n} for n in orders if n != base.order]
    return {"question": "Should the shares or limits change?", "option": options}


STARTS = {
    "buy": Start(
        "Buy nodes", _buying, "The budget and the prices are made up. Put in your own quotes."
    ),
    "maintenance": Start(
        "Maintenance", _maintenance, "Each stop takes the whole machine. Set your dates."
    ),
    "cap": Start("Walltime cap", _cap, "Longer jobs save a checkpoint, and queue again."),
    "growth": Start(
        "When do we run out?", _running_out, "The goal and the growth are examples. Set your own."
    ),
    "power": Start(
        "Power idle nodes down",
        _power,
        "The goal is an example. Watts and the price of electricity are assumed until given.",
    ),
    "rules": Start("Shares and limits", _rules, "These changes are examples. Set your own."),
}


@lru_cache(maxsize=8)
def starts_for(base: BatchScenario) -> dict[str, Plan]:
    jobs, plans = load_trace(base).jobs, {}
    for name, start in STARTS.items():
        if values := start.fill(base, jobs):
            with suppress(InputError):  # the baseline rules it out
                plan = from_values(values | {"baseline": base.settings()})
                candidates_of(plan)
                plans[name] = concealed(with_proposed(plan))
    return plans
