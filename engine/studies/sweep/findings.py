"""A sweep in plain sentences."""

import math
from collections import Counter

import numpy as np

from ...core.units import duration, number, percent, plural, show, signed_percent
from ...traces.options import TraceOptions
from ..configuration import configuration
from ..reporting import KILLED, LOST_WORK, REJECTED, SLOWDOWNS, UNDONE, nothing_ran, price_of_gain
from .plan import Cell, Plan, Setting
from .search import Search
from .summary import (
    BASELINE,
    NOISE,
    ONCE,
    SAME,
    Baseline,
    Line,
    choose_baseline,
    estimate,
    summarise,
)
from .sweep import Sweep

MOST_SENTENCES = 4


def amount(difference: float, unit: str) -> str:
    """Two percentages differ by points."""
    size = abs(difference)
    return f"{number(100 * size)} points" if unit == "percent" else show(size, unit)


def signed(value: float, unit: str) -> str:
    if not math.isfinite(value):
        return "–"
    return ("−" if value < 0 else "+" if value > 0 else "") + amount(value, unit)


def summary_rows(
    sweep: Sweep, metric: str, baseline: Baseline
) -> tuple[list[str], list[list[str]]]:
    """A header and a row a setting, as people read them."""
    plan, about = sweep.plan, sweep.plan.lab.metrics[metric]
    rows, longest = [], sweep.longest_waits()
    for line in summarise(sweep, metric, baseline):
        value, gap, rival = line.value, line.difference, line.verdict != BASELINE
        row = {
            about.label: show(value.mean, about.unit),
            f"Against {baseline[0]}={plan.show(*baseline)}": signed(gap.mean, about.unit) * rival,
            "Change": signed_percent(line.change) * rival,
        }
        if plan.windows > 1:
            span = f"{signed(gap.low, about.unit)} to {signed(gap.high, about.unit)}"
            row["95% interval"] = span if rival and gap.count > 1 else ""
            row["Verdict"] = line.verdict
            row[f"{plan.repeat_noun.capitalize()}s"] = str(value.count)
        if metric in SLOWDOWNS:
            row["Longest wait"] = show(longest[line.setting], "duration")
        rows.append([*map(plan.show, plan.values, line.setting), *row.values()])
    return [*plan.values, *row], rows


def failure_lines(sweep: Sweep) -> list[str]:
    """A line a cause, since one cause tends to fail many cells."""
    cells: dict[str, list[Cell]] = {}
    for cell, error in sweep.failures:
        cells.setdefault(error, []).append(cell)
    return [
        f"{plural(len(failed), 'run')} failed, {'first ' * (len(failed) > 1)}at "
        f"{sweep.plan.label(failed[0].setting)}: {error}"
        for error, failed in cells.items()
    ]


def findings(sweep: Sweep, metric: str, baseline: Baseline | None = None) -> list[str]:
    plan = sweep.plan
    baseline = baseline or choose_baseline(plan)
    lines = [line for line in summarise(sweep, metric, baseline) if line.value.count]
    about = plan.lab.metrics[metric]
    if not lines:
        return []
    if len(lines) > 1 and len({line.value.mean for line in lines}) == 1:
        return [f"{about.label} is {show(lines[0].value.mean, about.unit)} at every setting."]
    found = [_extremes(sweep, lines, metric)]
    rivals = [line for line in lines if line.verdict not in (BASELINE, "")]
    if len(rivals) <= MOST_SENTENCES:
        return found + [_difference(sweep, line, metric, baseline) for line in rivals]
    if plan.windows > 1:
        counts = Counter(line.verdict for line in rivals).most_common()
        tallies = ", ".join(f"{count:,} {verdict}" for verdict, count in counts)
        found.append(
            f"The {len(rivals):,} paired comparisons with {baseline[0]}={plan.show(*baseline)}: "
            f"{tallies if len(counts) > 1 else f'all {counts[0][0]}'}."
        )
    largest = max(rivals, key=lambda line: abs(line.difference.mean))
    return [*found, "The largest difference: " + _difference(sweep, largest, metric, baseline)]


def _price(sweep: Sweep, metric: str, *settings: Setting) -> str:
    """What the better of two settings left undone, over the windows that both finished."""
    plan = sweep.plan
    rows = [plan.settings.index(setting) for setting in settings]
    paired = np.isfinite(sweep.values(metric)[rows]).all(axis=0)
    values = {name: sweep.values(name)[:, paired] for name in (metric, *UNDONE)}
    sides = [
        (plan.label(setting), {name: estimate(each[row]).mean for name, each in values.items()})
        for setting, row in zip(settings, rows, strict=True)
    ]
    price = price_of_gain(metric, sides)
    return f"{price}, on average" if price and paired.sum() > 1 else price


def _extremes(sweep: Sweep, lines: list[Line], metric: str) -> str:
    about = sweep.plan.lab.metrics[metric]
    # A mean over fewer windows is not comparable with the others.
    most = max(line.value.count for line in lines)
    whole = [line for line in lines if line.value.count == most]
    low, high = (pick(whole, key=lambda line: line.value.mean) for pick in (min, max))
    longest = sweep.longest_waits() if metric in SLOWDOWNS else {}
    ends = [
        f"{word} at {sweep.plan.label(line.setting)} ({show(line.value.mean, about.unit)}"
        + (f"; longest wait {duration(longest[line.setting])})" if longest else ")")
        for word, line in (("lowest", low), ("highest", high))
    ]
    if len(whole) == 1:
        value = show(low.value.mean, about.unit)
        return f"{about.label} is {value} at {sweep.plan.label(low.setting)}."
    over = f", averaged over {plural(most, sweep.plan.repeat_noun)}," if most > 1 else ""
    first, second = reversed(ends) if about.better == "higher" else ends
    price = _price(sweep, metric, low.setting, high.setting)
    return f"{about.label}{over} is {first} and {second}{price}."


def _difference(sweep: Sweep, line: Line, metric: str, baseline: Baseline) -> str:
    plan, gap, about = sweep.plan, line.difference, sweep.plan.lab.metrics[metric]
    ours, theirs = plan.label(line.setting), f"{baseline[0]}={plan.show(*baseline)}"
    if line.verdict == SAME:
        return f"{ours} gives the same as {theirs}."
    share = f" ({percent(abs(line.change))})" if math.isfinite(line.change) else ""
    text = (
        f"{ours} is {amount(gap.mean, about.unit)}{share} "
        f"{'below' if gap.mean < 0 else 'above'} {theirs}"
    )
    price = _price(sweep, metric, line.setting, line.against)
    if line.verdict == ONCE:
        return f"{text}{price}."
    interval = f"95% interval {signed(gap.low, about.unit)} to {signed(gap.high, about.unit)}"
    if line.verdict == NOISE:
        return f"{text}, which is within the noise ({interval}){price}."
    return f"{text}, which is beyond the noise ({interval}){price}."


def trust(sweep: Sweep) -> list[str]:
    """How close each log's unchanged scenario comes to its record. Only the first is in full."""
    plan, found = sweep.plan, list[str]()
    for scenario, verdict in sweep.trusts.items():
        first, *rest = [verdict.summary] if found else verdict.sentences()
        setting = plan.label(tuple(getattr(scenario, option) for option in plan.values))
        found += [f"In the unchanged scenario ({setting}), {first[0].lower()}{first[1:]}", *rest]
    if not (found or sweep.baselines) and any(each and each.trust for each in sweep.outcomes):
        return ["How well the model matches the log's record is judged once all runs have ended."]
    return found


def best_configuration(sweep: Sweep, metric: str) -> list[str]:
    """On a site, the lines of Slurm's configuration for the setting that does best."""
    plan, about = sweep.plan, sweep.plan.lab.metrics[metric]
    means = sweep.values(metric).mean(axis=1)
    if about.better is None or np.isnan(means).all():
        return []
    setting = plan.settings[(np.nanargmin if about.better == "lower" else np.nanargmax)(means)]
    lines = configuration(plan.whole[setting])
    return lines and [f"# For {plan.label(setting)}, where {metric} is best.", *lines]


def answer_configuration(search: Search) -> list[str]:
    if search.answer is None or not (lines := configuration(search.answer.scenario)):
        return []
    return [f"# For {search.sweep.plan.label((search.answer.value,))}.", *lines]


def inert_options(sweep: Sweep) -> list[str]:
    return [
        f"{name} does not apply to these scenarios, so varying it changes nothing."
        for name in sweep.plan.inert()
    ]


def lost_work(sweep: Sweep) -> list[str]:
    killed, lost = (np.nan_to_num(sweep.values(name)) for name in (KILLED, LOST_WORK))
    if not (runs := np.count_nonzero(killed + lost)):
        return []
    jobs = f", and up to {plural(killed.max(), 'job')} killed" if killed.any() else ""
    return [
        f"Work was lost in {runs:,} of {plural(killed.size, 'run')}: up to "
        f"{percent(lost.max())} of it{jobs}. Read the waits beside killed and lost_work."
    ]


def _doubts(sweep: Sweep) -> list[str]:
    return [axis.doubt for axis in sweep.plan.axes if axis.doubt]


def search_cautions(sweep: Sweep) -> list[str]:
    """A search already sets aside the values that reject or kill more jobs."""
    return [*_doubts(sweep), *inert_options(sweep), *lost_work(sweep)]


def cautions(sweep: Sweep) -> list[str]:
    """What could make the comparison mislead."""
    plan, found = sweep.plan, []
    if not sweep.complete:
        found.append(f"Only {sweep.done:,} of {len(plan.cells):,} runs have finished.")
    found += _doubts(sweep) + inert_options(sweep)
    if REJECTED in plan.lab.metrics:
        rejected = sweep.values(REJECTED)
        if (np.fmax.reduce(rejected) > np.fmin.reduce(rejected)).any():
            found.append(
                "Some settings reject jobs that others run. A rejected job counts in no other "
                "metric, so those settings look better than they are."
            )
    runs = [outcome.metrics for outcome in sweep.outcomes if outcome and not outcome.error]
    if empty := sum(map(nothing_ran, runs)):
        found.append(f"No job ran in {plural(empty, 'run')}, so nothing was measured there.")
    found += lost_work(sweep)
    if plan.windows > 1 and runs and plan.repeat_noun == "seed":
        spreads = (np.ptp(sweep.values(metric), axis=1) for metric in plan.lab.metrics)
        if sweep.complete and not np.nansum([*spreads]):
            found.append("The seed changes nothing in these scenarios, so there is no noise.")
    return found


def renamings(plan: Plan) -> list[str]:
    return [
        f"Here {name}={value} means {called}."
        for name, values in plan.values.items()
        for value in map(str, values)
        if (called := plan.base.called(name, value)) != value
    ]


def assumptions(sweep: Sweep) -> list[str]:
    plan, renamed = sweep.plan, renamings(sweep.plan)
    if plan.windows == 1:
        once = "Each setting ran once, so nothing here tells a real difference from noise."
        return [once, *renamed]
    found = [
        f"Differences are paired {plan.repeat_noun} by {plan.repeat_noun}, with Student's t "
        "intervals. Each holds with 95% confidence on its own: among twenty comparisons of equal "
        "settings, expect one to seem real."
    ]
    if plan.resampled:
        found.append(
            "Each workload is drawn from the log's own weeks. Their waits can be longer than the "
            "log's, so go by the differences."
        )
    elif plan.repeat_noun == "window":
        later = (cell.scenario for cell in plan.cells if cell.window > 1)
        warm = all(each.warm_up_for(1) for each in later if isinstance(each, TraceOptions))
        found.append(
            "Each window but the first starts warm, after jobs that count in no figure. Windows "
            "count equally, so their mean differs from one run over the whole log."
            if warm
            else "Each window starts with an empty machine and counts equally, so their mean "
            "differs from one run over the whole log, and short windows understate waits."
        )
    return found + renamed
