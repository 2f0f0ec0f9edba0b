"""The command that repeats a sweep or a search."""

import shlex
from collections.abc import Iterable

from ...core.scenario import Scenario
from ...sharing import to_command
from .axes import spell
from .plan import Plan
from .search import Search
from .summary import Baseline, choose_baseline


def _command(name: str, plan: Plan, flags: list[str], tried: Iterable[Scenario]) -> str:
    _, _, *scenario = shlex.split(to_command(plan.base, *tried))
    lab = [] if plan.base.lab == "batch" else ["--lab", plan.base.lab]
    windows = ["--windows", str(plan.windows)] if plan.windows > 1 else []
    return shlex.join(
        ["schedscope", name, *scenario, *lab, *flags, *windows, "--out", "results.csv"]
    )


def sweep_command(plan: Plan, metric: str, baseline: Baseline) -> str:
    flags = [word for axis in plan.axes for word in ("--vary", str(axis))]
    flags += ["--metric", metric] * (metric != plan.metric())
    if baseline != choose_baseline(plan):
        flags += ["--baseline", f"{baseline[0]}={spell(baseline[1])}"]
    return _command("sweep", plan, flags, plan.whole.values())


def search_command(search: Search) -> str:
    flags = ["--vary", str(search.axis)]
    flags += [word for goal in search.goals for word in ("--goal", goal.text)]
    flags += ["--largest"] * search.largest + ["--exhaustive"] * search.exhaustive
    return _command("search", search.sweep.plan, flags, search.candidates)
