"""A buffer run's result and its assumptions, in sentences."""

import math
from statistics import fmean
from typing import cast

from ..core.quantities import spell
from ..core.run import Run
from ..core.units import count, duration, percent, plural, show
from ..workflow.listing import TITLES
from .hurst import SHORTEST
from .inflow_options import generated
from .outlook import PATHS
from .scenario import BufferScenario

_NEARLY_A_WALK = 0.97


def amount(run: Run, value: float) -> str:
    return show(value, run.facts["unit"])


def share(value: float) -> str:
    """A small loss is not the same as none."""
    return "under 0.1%" if 0 < value < 0.001 else percent(value)


def flow(run: Run, per_step: float) -> str:
    unit, each, step = str(run.facts["flow_unit"]).partition(" ")
    return show(per_step / run.facts["scale"], unit) + each + step


def options_of(run: Run) -> BufferScenario:
    return cast(BufferScenario, run.scenario)


def is_planned(run: Run) -> bool:
    return "plan" in run.tables


def outcome(run: Run) -> str:
    metrics, size = run.metrics, amount(run, run.facts["capacity"])
    if math.isnan(metrics["first_overflow"]):
        return (
            f"The buffer of {size} never overflowed: it peaked at {percent(metrics['peak_fill'])}."
        )
    what = "An island's share of the" if run.facts["tanks"] > 1 else "The buffer of"
    text = f"{what} {size} first filled after {duration(metrics['first_overflow'])}"
    if options_of(run).when_full == "block":
        text += f", and observing ended {duration(metrics['delay'])} late."
    else:
        text += f", and {amount(run, metrics['lost'])} ({share(metrics['lost_share'])}) was lost."
    if metrics["warning"] > 0:
        return f"{text} The forecast gave {duration(metrics['warning'])} of warning."
    return text + (" The forecast gave no warning." if metrics["warning"] == 0 else "")


def sizing(run: Run) -> str:
    metrics, facts, target = run.metrics, run.facts, spell(options_of(run).risk, "percent")
    span = ("" if generated(options_of(run)) else "the next ") + duration(facts["period"])
    risk = percent(metrics["overflow_risk"])
    if not metrics["overflow_risk"]:
        risk = f"less than 1 in {count(facts['samples'])}"
    present = f"With {amount(run, facts['capacity'])} the risk is {risk}."
    if not metrics["safe_capacity"]:
        return f"Any buffer keeps the risk of overflow in {span} under {target}. {present}"
    return (
        f"To keep the risk of overflow in {span} under {target}, the buffer needs "
        f"{amount(run, metrics['safe_capacity'])}. That allows for sampling error: the best "
        f"estimate from {count(facts['samples'])} sampled inflows is "
        f"{amount(run, metrics['capacity_needed'])}. {present}"
    )


def memory(run: Run) -> str:
    hurst, margin = run.metrics["hurst"], 2 * run.facts["hurst_error"]
    meaning = "The series shows no clear memory."
    if hurst > _NEARLY_A_WALK:
        meaning = (
            "That is at the limit of the model, as for a level, a trend or a strong cycle. "
            "Check that the series is the inflow per step, and distrust long forecasts."
        )
    elif hurst - margin > 0.5:
        meaning = "Busy spells tend to last, so the buffer swings more than chance alone suggests."
    elif hurst + margin < 0.5:
        meaning = "Busy steps tend to be followed by quiet ones."
    slope = run.metrics["hurst_rs"]
    by_ranges = "" if math.isnan(slope) else f" and {slope:.2f} by R/S"
    return f"H is {hurst:.2f} ± {margin:.2f} by Whittle{by_ranges}. {meaning}"


def backtest(run: Run) -> str:
    trials, scores = run.tables["backtest"], run.tables["scores"].set_index("method")
    if trials.empty:
        return "The series is too short for a backtest at this horizon."
    rival, ratio = scores["error"].iloc[1:].idxmin(), run.metrics["forecast_error"]
    versus = "was no lower than"
    if not math.isnan(ratio):
        versus = f"was {percent(abs(1 - ratio))} {'below' if ratio < 1 else 'above'}"
    return (
        f"Over {plural(len(trials), 'forecast')} of the next {duration(run.facts['horizon'])} of "
        f"inflow, the error {versus} that of the best naive forecast "
        f"({scores['label'][rival].lower()}). The 95% band held "
        f"{percent(scores['coverage']['model'])} of outcomes; one that assumes independent steps "
        f"held {percent(scores['coverage']['mean'])}."
    )


def policies(run: Run) -> str:
    table = run.tables["policies"].set_index("policy")
    if len(table) < 2:
        return "This run is too long to try both policies at once. Change the policy to compare."
    plain, aware = table.loc["admit-all"], table.loc["forecast-aware"]
    rule = f"above a risk of {percent(options_of(run).threshold)}"
    if not aware["deferred"]:
        return f"Deferring {rule} changes nothing: no observation has to wait."
    cost = f"ends {duration(aware['delay'])} late"
    if options_of(run).when_full == "block":
        return (
            f"Deferring {rule} blocks the telescope for {duration(aware['full_time'])} and {cost}."
            f" Admitting everything blocks it for {duration(plain['full_time'])} and ends "
            f"{duration(plain['delay'])} late."
        )
    return (
        f"Deferring {rule} holds back {plural(aware['deferred'], 'observation')}, loses "
        f"{amount(run, aware['lost'])} and {cost}. Admitting everything loses "
        f"{amount(run, plain['lost'])} and ends on time."
    )


def findings(run: Run) -> list[str]:
    found = [outcome(run), sizing(run), policies(run), memory(run), backtest(run)]
    leaves, comes = run.facts["throughput"], run.facts["mean_inflow"]
    if leaves < comes * (1 - 1e-9):
        found.insert(
            1,
            f"Only {flow(run, leaves)} can leave, against a mean inflow of {flow(run, comes)}, so "
            "any buffer fills in the end.",
        )
    options = options_of(run)
    if options.by_workflows and options.algorithm != "heft":
        extra = fmean(run.facts["paces"]) - 1
        found.append(
            f"Planned by {TITLES[options.algorithm]}, a workflow takes {percent(abs(extra))} "
            f"{'more' if extra > 0 else 'less'} time than by HEFT."
        )
    return found


def assumptions(run: Run) -> list[str]:
    options, facts = options_of(run), run.facts
    mean, step = flow(run, facts["mean_inflow"]), duration(facts["step"])
    if generated(options):
        inflow = (
            f"The inflow is synthetic: fractional Gaussian noise around the SKA's {mean}, with "
            f"H = {options.hurst:g} and a deviation of {percent(options.deviation)}."
        )
    else:
        inflow = (
            f"The inflow averages {mean}. Forecasts and sizing treat it as Gaussian noise with "
            "long memory, so they know nothing of trends, cycles or rare bursts."
        )
    found = [
        inflow,
        f"Data arrives evenly within each step of {step}. The buffer starts empty, and can drain "
        f"{flow(run, facts['throughput'])}.",
        f"Each forecast samples {PATHS} futures, supposes that observing goes on, and needs "
        f"{SHORTEST} earlier steps. It takes its estimate of H as exact.",
        "A deferred or blocked observation pushes back all later ones; none is dropped.",
    ]
    if options.capacity is None and not generated(options):
        found.append(
            f"No capacity was given, so it is {amount(run, facts['capacity'])}: a round figure "
            "that holds this series at the default drain."
        )
    if options.by_workflows:
        found += [
            "An island runs one workflow at a time, for a time in proportion to its data, and "
            "frees that data only at the end. The drain is what the islands reach under HEFT.",
            "A forecast counts only on the workflows of complete observations, so a horizon "
            "longer than a workflow overstates the risk.",
        ]
    return found
