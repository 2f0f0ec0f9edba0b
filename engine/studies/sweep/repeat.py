"""The command that repeats a sweep or a search."""

import shlex

from ...sharing import to_command
from .plan import Plan
from .search import Search


def _command(name: str, plan: Plan, flags: list[str]) -> str:
    _, _, *scenario = shlex.split(to_command(plan.base))
    lab = [] if plan.base.lab == "batch" else ["--lab", plan.base.lab]
    windows = ["--windows", str(plan.windows)] if plan.windows > 1 else []
    return shlex.join(
        ["schedscope", name, *scenario, *lab, *flags, *windows, "--out", "results.csv"]
    )


def sweep_command(plan: Plan) -> str:
    return _command("sweep", plan, [word for axis in plan.axes for word in ("--vary", str(axis))])


def search_command(search: Search) -> str:
    flags = ["--vary", str(search.axis)]
    flags += [word for goal in search.goals for word in ("--goal", goal.text)]
    flags += ["--largest"] * search.largest + ["--exhaustive"] * search.exhaustive
    return _command("search", search.sweep.plan, flags)
