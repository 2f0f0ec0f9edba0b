"""The tabs under the buffer's replay."""

from dash import html
from plotly.graph_objects import Figure

from ...engine.buffer import plan_words, words
from ...engine.buffer.inflow_options import generated
from ...engine.buffer.metrics import AMOUNTS, METRICS
from ...engine.buffer.sensitivity import in_words, sensitivity
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import show
from ..components.cards import table_card
from ..figures import buffer as figures
from ..figures.fan import fan_figure, telling_forecast
from .base import Panel

_COMPARED = ("lost", "delay", "deferred", "full_time", "peak_fill", "mean_fill", "mean_stay")


def _memory(run: Run, progress: Progress) -> dict[str, Figure]:
    drawn = {"inflow": figures.inflow_figure(run)}
    if len(run.tables["rescaled_range"]) > 1:
        drawn["rescaled-range"] = figures.rescaled_range_figure(run)
    return drawn


def _backtest(run: Run, progress: Progress) -> dict[str, Figure]:
    drawn = {"forecast": fan_figure(run, telling_forecast(run))}
    if run.tables["backtest"].empty:
        return drawn
    return drawn | {
        "backtest": figures.backtest_figure(run),
        "errors": figures.errors_figure(run),
        "coverage": figures.coverage_figure(run),
    }


def _policy_table(run: Run, progress: Progress) -> html.Div:
    table = run.tables["policies"]

    def spell(name: str, value: float) -> str:
        return words.amount(run, value) if name in AMOUNTS else show(value, METRICS[name].unit)

    rows = [(METRICS[name].label, *(spell(name, v) for v in table[name])) for name in _COMPARED]
    header = ("", *(figures.POLICY_NAMES[policy] for policy in table["policy"]))
    return table_card(header, rows)


def _is_series(run: Run) -> bool:
    return not words.is_planned(run)


def _is_measured(run: Run) -> bool:
    """Only then is H an estimate."""
    return _is_series(run) and not generated(words.options_of(run))


def _capacity(run: Run, progress: Progress) -> dict[str, Figure]:
    drawn = {"capacity": figures.sizing_figure(run)}
    if _is_measured(run):
        drawn["capacity-by-hurst"] = figures.sensitivity_figure(run, sensitivity(run, progress))
    return drawn


def _capacity_in_words(run: Run, progress: Progress) -> list[str]:
    said = [(words if _is_series(run) else plan_words).sizing(run)]
    return [*said, in_words(run, sensitivity(run, progress))] if _is_measured(run) else said


MEMORY = Panel(
    "memory", "Memory (R/S)", _memory, lambda run, _: [words.memory(run)], applies=_is_series
)
BACKTEST = Panel(
    "backtest", "Backtest", _backtest, lambda run, _: [words.backtest(run)], applies=_is_series
)
CAPACITY = Panel(
    "capacity",
    "Capacity for a risk",
    _capacity,
    _capacity_in_words,
    applies=lambda run: run.facts["samples"] > 1,
)
POLICIES = Panel(
    "policies",
    "Defer or admit",
    lambda run, _: {"policies": figures.policies_figure(run)},
    lambda run, _: [words.policies(run)],
    _policy_table,
    _is_series,
)
PLAN = Panel(
    "plan",
    "Workflow",
    lambda run, _: figures.workflow_figures(run),
    applies=lambda run: "tasks" in run.tables,
)
