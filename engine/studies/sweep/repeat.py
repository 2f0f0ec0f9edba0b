"""The command that repeats a sweep or a search."""

import shlex
from collections.abc import Iterable

from ...core.scenario import Scenario
from ...sharing import arguments
from .axes import DEFAULT, Axis
from .plan import Plan
from .search import Search
from .summary import Baseline, choose_baseline

_OWN_PSEUDONYMS = "# Each log has its own pseudonyms, so first put the real names back.\n"


def _command(name: str, plan: Plan, flags: list[str], tried: Iterable[Scenario]) -> str:
    scenario = arguments(plan.quotable, *tried)
    lab = [] if plan.base.lab == "batch" else ["--lab", plan.base.lab]
    windows = ["--windows", str(plan.windows)] if plan.windows > 1 else []
    windows = ["--resamples", str(plan.windows)] if plan.resampled else windows
    words = ["schedscope", name, *scenario, *lab, *flags, *windows, "--out", "results.csv"]
    return _OWN_PSEUDONYMS * (plan.quotable != plan.base) + shlex.join(words)


def _varied(plan: Plan, axis: Axis) -> str:
    if axis.option in plan.base.file_options:
        names = (plan.quote(axis.option, None if v == DEFAULT else v) for v in axis.values)
        axis = Axis(axis.option, tuple(names))
    return str(axis)


def sweep_command(plan: Plan, metric: str, baseline: Baseline) -> str:
    flags = [word for axis in plan.axes for word in ("--vary", _varied(plan, axis))]
    flags += ["--metric", metric] * (metric != plan.metric())
    if baseline != choose_baseline(plan):
        flags += ["--baseline", f"{baseline[0]}={plan.quote(*baseline)}"]
    return _command("sweep", plan, flags, plan.whole.values())


def search_command(search: Search) -> str:
    flags = ["--vary", _varied(search.sweep.plan, search.axis)]
    flags += [word for goal in search.goals for word in ("--goal", goal.text)]
    flags += ["--largest"] * search.largest + ["--exhaustive"] * search.exhaustive
    return _command("search", search.sweep.plan, flags, search.candidates)
