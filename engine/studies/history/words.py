"""A history in sentences, the same on the page, in the report and in the terminal."""

import math

import pandas as pd

from ...core.notices import Notice, as_warnings
from ...core.sources import display_name
from ...core.units import count, duration, listing, number, percent, plural
from ...traces.groups import GROUPINGS, UNSTATED
from ...traces.selection import filter_values
from .history import History
from .question import BY
from .record import LOST


def noun(by: str) -> str:
    return GROUPINGS[by].noun if by in GROUPINGS else by


def _group(by: str, name: object) -> str:
    if name == UNSTATED:
        return f"Jobs with no {noun(by)}"
    return f"{'Jobs of size' if by == 'size' else BY[by]} {name}"


def title(history: History) -> str:
    name, chosen = display_name(history.question.scenario.source), "; ".join(_selection(history))
    return f"History of {name}" + f": {chosen}" * bool(chosen)


def _selection(history: History) -> list[str]:
    """What narrows the log. Under pseudonyms, neither the log nor the options hold real names."""
    scenario, whole, said = history.question.scenario, history.whole, []
    for by in (by for by in GROUPINGS.values() if getattr(scenario, by.option)):
        wanted, unwanted = filter_values(whole, scenario, by.option)
        values = [value for value in wanted if value not in unwanted] or unwanted
        names = list(by.names(pd.DataFrame({by.column: values}), whole.titles).unique())
        kind = by.noun if len(names) == 1 else by.plural
        if values:
            said.append(f"{kind if wanted else f'all {by.plural} except'} {listing(names, 8)}")
    first, last = map(history.calendar.moment, history.record.span)
    ends = [f"from {first}"] * bool(scenario.since) + [f"until {last}"] * bool(scenario.until)
    said += [" ".join(ends)] * bool(ends)
    if scenario.first:
        said.append(f"the first {plural(len(history.record.jobs), 'job')}")
    return said


def span(history: History, begin: float, end: float) -> str:
    first, last = history.calendar.moment(begin), history.calendar.moment(end)
    same_day = history.calendar.origin is not None and first[:10] == last[:10]
    return f"{first} to {last[11:] if same_day else last}"


def subtitle(history: History) -> str:
    zone = "into the log" if history.calendar.origin is None else history.calendar.zone
    record = history.record
    said = f"{span(history, *record.span)} {zone}. As recorded, with no simulation."
    if _is_trimmed(history):
        said += f" {share_label(history)} covers only {span(history, *record.covered)}."
    return said


def share_label(history: History) -> str:
    return "Share of the machine" if _is_filtered(history) else "Utilisation"


def _is_trimmed(history: History) -> bool:
    covered = history.record.covered
    return covered != history.record.span and covered[0] < covered[1]


def _is_filtered(history: History) -> bool:
    return len(history.record.trace.jobs) < len(history.whole.jobs)


def findings(history: History) -> list[str]:
    parts = (_use(history), _waits(history), _losses(history), _requests(history), _gpus(history))
    return [" ".join(sentences) for sentences in parts if sentences]


def _use(history: History) -> list[str]:
    totals, unit, (size, _, known) = history.totals, history.unit, history.machine
    said, busy = [], totals["mean_in_use"]
    if not math.isnan(busy):
        share = totals["utilization" if known else "utilization_at_most"]
        part = f"{percent(busy / size)} of the machine"
        part = f", {part}'s {count(size)}" if known else f", at most {part}"
        who = "The selected jobs" if _is_filtered(history) else "Jobs"
        if _is_trimmed(history):
            who = f"From {span(history, *history.record.covered)}, {who.lower()}"
        units = unit if number(busy) == "1" else f"{unit}s"
        said.append(f"{who} kept {number(busy)} {units} busy on average{part * (share >= 0)}.")
    table = history.breakdowns[history.by].table
    if len(table) > 1 and totals["hours"]:
        most = table["hours"].idxmax()
        when = f" in the whole period, {span(history, *history.record.span)}"
        said.append(
            f"{_group(history.by, most)} used the most: {percent(table['share'].max())} of "
            f"{number(totals['hours'])} {unit}-hours{when * _is_trimmed(history)}."
        )
    return said


def _waits(history: History) -> list[str]:
    totals, record = history.totals, history.record
    tail = f", and 1 in 20 for {duration(totals['p95_wait'])} or more" * bool(totals["p95_wait"])
    if totals["median_wait"]:
        said = [f"Half of the jobs queued for {duration(totals['median_wait'])} or less{tail}."]
    else:
        at_once = (record.jobs["wait"].dropna() == 0).mean()
        said = [f"{percent(at_once)} of the jobs started without queueing{tail}."]
    table = history.breakdowns[history.by].table
    if (waits := table["mean_wait"]).max() > waits.min():
        jobs = table["jobs"][waits.idxmax()]
        said.append(
            f"{_group(history.by, waits.idxmax())} waited longest, {duration(waits.max())} "
            f"{'for one job' if jobs == 1 else f'on average over {count(jobs)} jobs'}."
        )
    if len(again := record.jobs["queued_again"][record.jobs["queued_again"] > 0]):
        queued = again.sum() + record.jobs["wait"].sum()
        said.append(
            f"After a preemption or requeue, {plural(len(again), 'job')} queued again, for "
            f"{number(again.sum() / 3600)} of the {number(queued / 3600)} hours queued in all."
        )
    if len(held := record.jobs["held"][record.jobs["held"] > 0]):
        said.append(
            f"Before queueing, {plural(len(held), 'job')} spent {duration(held.mean())} on "
            "average held."
        )
    if len(left := record.unstarted[record.unstarted["gave_up"] > 0]):
        waited = (left["end"] - left["submit"]).median()
        after = f", typically after {duration(waited)}" if waited >= 0 else ""
        said.append(f"{plural(totals['gave_up'], 'job')} gave up before starting{after}.")
    return said


def _losses(history: History) -> list[str]:
    if "lost_hours" not in history.totals:
        return [
            "Failures are unknown, since no job has a state that is understood, such as completed "
            "or failed. If a column holds them, name it: --columns state=NAME, or on the page, "
            "state=NAME in Columns under More settings."
        ]
    outcomes, hours = history.outcomes, f"{history.unit}-hours"
    lost, said = outcomes[outcomes.index.isin(LOST.values())], []
    if len(lost):
        causes = [f"{outcome} {percent(share)}" for outcome, share in lost["share"].items()]
        causes = causes if len(causes) > 1 else list(lost.index)
        said.append(
            f"{percent(lost['share'].sum())} of the {hours} went to "
            f"{plural(lost['attempts'].sum(), 'attempt')} that did not complete: {listing(causes)}."
        )
    if unknown := outcomes["attempts"].get("not stated"):
        said.append(
            f"Failures are unknown for {plural(unknown, 'attempt')} with no state that is "
            f"understood, {percent(outcomes['share']['not stated'])} of the {hours}."
        )
    return said or ["No work failed or was lost."]


def _requests(history: History) -> list[str]:
    used = history.record.jobs["request_used"].dropna()
    if used.empty:
        return []
    ends = {"under a tenth": (used < 0.1).mean(), "all": (used >= 1).mean()}
    more = listing(
        [f"{percent(share)} used {part}" for part, share in ends.items() if share >= 0.001]
    )
    ratio = history.totals["request_ratio"]
    median = f"asked for {number(ratio)} times its runtime" if ratio > 0 else "ended as it started"
    return [f"The median job {median}" + f"; {more} of the time they asked for" * bool(more) + "."]


def _gpus(history: History) -> list[str]:
    if not (hours := history.totals.get("gpu_hours")):
        return []
    types = history.gpu_types.mul(pd.Series(history.edges).diff().shift(-1)[:-1], axis=0).sum()
    shares = [f"{kind} {percent(part / types.sum())}" for kind, part in types.items()]
    return [
        f"Jobs took {number(hours)} GPU-hours{f' ({listing(shares, 4)})' if shares else ''}, with "
        f"up to {plural(history.peak_gpus, 'GPU')} in use at once."
    ]


def warnings(history: History) -> list[str]:
    totals, (size, source, known), said = history.totals, history.machine, []
    if unknown := history.record.unplaced:
        said.append(f"Use and waits leave out {plural(unknown, 'job')} with no start time.")
    if math.isnan(totals["mean_in_use"]):
        said.append("The log may lack jobs from all of this time, so it gives no utilisation.")
    # Real logs overlap a little, which is no reason to doubt the size that they state.
    most = size * (1 if history.question.scenario.machine else 1.05)
    if known and (totals["peak_in_use"] > most or totals["mean_in_use"] > size + 1e-6):
        cause = "jobs shared nodes" if history.unit == "node" else "some recorded times overlap"
        said.append(
            f"Up to {plural(totals['peak_in_use'], history.unit)} were in use at once, more than "
            f"{count(size)}, {source}. Either that size is wrong or {cause}."
        )
    return said


def notices(history: History) -> list[Notice]:
    return [*as_warnings(warnings(history)), *history.record.trace.intake.changes()]


def assumptions(history: History) -> list[str]:
    record, scenario, (size, source, known) = (
        history.record,
        history.question.scenario,
        history.machine,
    )
    said = [
        f"The machine had {plural(size, history.unit)} throughout, {source}. "
        "Down time counts as idle."
        if known
        else f"The log does not give the machine's size. It had at least "
        f"{plural(size, history.unit)}, {source}; set Machine for the true utilisation."
    ]
    if _is_trimmed(history):
        said.append(
            f"Mean use and utilisation cover {span(history, *record.covered)}. Figures shade the "
            "rest, since a log may lack jobs that ran near its beginning and its end."
        )
    if _is_trimmed(history) or _selection(history):
        said.append(
            "A replay gives another utilisation: it counts only the jobs replayed, from their "
            "first submission to their last end, so it includes the machine filling and draining."
        )
    if scenario.since or scenario.until or scenario.first:
        said.append(
            "Jobs and waits are those submitted in the window. Hours are those that ran in it, "
            "whenever they were submitted."
        )
    said.append(
        "A wait runs from when a job was eligible to its first start. Before that it was held, as "
        "by a dependency, a begin time or an array's throttle."
        if "mean_held" in history.totals
        else "The log does not say when jobs became eligible, so waits include any time held."
    )
    if "mean_wait_with_requeues" in history.totals:
        said.append("The mean wait with requeues adds the time queued before each later attempt.")
    if history.totals.get("lost_hours"):
        said.append(
            "All of an attempt that did not complete counts as lost, even if it saved work."
        )
    if waiting := record.unstarted["waiting"].sum():
        said.append(f"Waits leave out {plural(waiting, 'job')} that had not started yet.")
    # The reader's advice on an export's edge is for a replay; the edge is left out here.
    notes = [note for note in record.trace.intake.notices if "utilisation" not in note]
    return [*said, *notes, *filter(None, [record.trace.credit])]
