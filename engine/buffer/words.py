"""A buffer run in sentences."""

import math
from typing import cast

from ..core.lab import Explanation
from ..core.run import Run
from ..core.units import clock, count, duration, number, percent, plural
from .hurst import SHORTEST
from .outlook import PATHS
from .scenario import BufferScenario, generated

_NEARLY_A_WALK = 0.97


def amount(run: Run, value: float) -> str:
    return f"{number(value)} {run.facts['unit']}"


def share(value: float) -> str:
    """A small loss is not the same as none."""
    return "under 0.1%" if 0 < value < 0.001 else percent(value)


def flow(run: Run, per_step: float) -> str:
    return f"{number(per_step / run.facts['scale'])} {run.facts['flow_unit']}"


def options_of(run: Run) -> BufferScenario:
    return cast(BufferScenario, run.scenario)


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
    metrics, facts, target = run.metrics, run.facts, percent(options_of(run).risk)
    low, high = facts["capacity_interval"]
    span = ("" if generated(options_of(run)) else "the next ") + duration(facts["period"])
    risk = percent(metrics["overflow_risk"])
    if not metrics["overflow_risk"]:
        risk = f"less than 1 in {count(facts['samples'])}"
    return (
        f"To keep the risk of overflow in {span} under "
        f"{target}, the buffer needs {amount(run, metrics['capacity_needed'])}"
        f" ({number(low)} to {number(high)}, allowing for sampling error). With "
        f"{amount(run, facts['capacity'])} the risk is {risk}."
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
    return found


def assumptions(run: Run) -> list[str]:
    options, facts = options_of(run), run.facts
    mean, step = flow(run, facts["mean_inflow"]), duration(facts["step"])
    if generated(options):
        inflow = (
            f"The inflow is synthetic: fractional Gaussian noise around the memo's {mean}, with "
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
    return found


def explain(run: Run, job: int, at: float | None) -> Explanation:
    row = run.jobs.iloc[job]
    name, island = f"Observation {row['job_id']}", int(row["island"]) + 1
    place, telescope, home = run.resources.names[island], ((0, 1),), ((island, island + 1),)
    if at is None:
        return Explanation("story", _story(run, job), telescope + home)
    if at < row["submit"]:
        return Explanation("planned", f"{name} is planned for {clock(row['submit'])}.")
    if at < row["start"]:
        waits = run.tables["deferrals"]
        now = waits[(waits["start"] <= at) & (at < waits["end"]) & (waits["job"] == job)]
        if now.empty:
            text = f"{name} is due, but earlier observations have run late."
            return Explanation("behind", text, telescope)
        text = (
            f"{name} is deferred: the risk of overflow is {percent(now['risk'].iloc[0])}, above "
            f"the threshold of {percent(options_of(run).threshold)}."
        )
        return Explanation("deferred", text, telescope)
    if at < row["observed"]:
        spells = run.tables["spells"]
        if not ((spells["start"] <= at) & (at < spells["end"])).any():
            return Explanation("observing", f"{name} is pouring into the buffer.", telescope)
        if options_of(run).when_full == "block":
            text = f"{name} meets a full buffer, and goes only as fast as room is freed."
            return Explanation("blocked", text, telescope)
        return Explanation("losing", f"{name} meets a full buffer, and is losing data.", telescope)
    if at < row["copying"]:
        ahead = plural((run.jobs["end"].iloc[:job] > at).sum(), "earlier observation")
        text = (
            f"{name} waits in the buffer with {ahead}. Its turn comes at {clock(row['copying'])}."
        )
        return Explanation("queued", text, home)
    if at < row["processing"]:
        return Explanation("copying", f"{name} is crossing the link to {place}.", home)
    if at < row["end"]:
        text = f"{name} is being processed, and will be freed at {clock(row['end'])}."
        return Explanation("processing", text, home)
    return Explanation("done", f"{name} left the buffer at {clock(row['end'])}.", home)


def _story(run: Run, job: int) -> str:
    row = run.jobs.iloc[job]
    late = round(row["start"] - row["submit"], 6)
    text = f"Observation {row['job_id']} started " + (
        f"{duration(late)} late" if late else "on time"
    )
    if row["deferred"]:
        text += f" (it was itself deferred for {duration(row['deferred'])})"
    text += f" and brought {amount(run, row['amount'])}."
    if row["lost"]:
        text += f" A full buffer lost {amount(run, row['lost'])} of that."
    elif row["full"]:
        text += f" A full buffer held it back for {duration(row['full'])}."
    return f"{text} It was freed {duration(max(0, row['end'] - row['observed']))} after it ended."
