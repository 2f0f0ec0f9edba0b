"""A feedback run in plain sentences."""

from collections.abc import Iterator

import numpy as np

from ..core.frames import NEVER
from ..core.run import Run
from ..core.units import count, duration, listing, number, percent, plural
from .metrics import IDLE_CAUSES
from .outages import outages
from .reasons import Step
from .record import Post
from .scenario import FeedbackScenario

MOST_NAMED = 6


def findings(run: Run, scenario: FeedbackScenario) -> list[str]:
    return [
        *(what_is_left(run) or [_outcome(run)]),
        *_idleness(run, scenario),
        *_batches(run, scenario),
        *_recoveries(run, scenario),
        *_waste(run),
    ]


def what_is_left(run: Run) -> list[str]:
    left = run.jobs.loc[run.jobs["end"].isna(), "job_id"].tolist()
    if not left:
        return []
    return [
        f"No processor is left to work, so the run ends at {duration(run.facts['until'])} with "
        f"{count(len(left))} of {plural(len(run.jobs), 'task')} undone: "
        f"{listing(left, MOST_NAMED)}. Revive a processor, or let one join."
    ]


def _outcome(run: Run) -> str:
    makespan, bound = run.metrics["makespan"], run.metrics["lower_bound"]
    last = f"last of {plural(len(run.jobs), 'task')}" if len(run.jobs) > 1 else "only task"
    return (
        f"The {last} ends at {duration(makespan)}, "
        f"{percent(max(0, makespan / bound - 1))} over the lower bound of {duration(bound)}."
    )


def _idleness(run: Run, scenario: FeedbackScenario) -> Iterator[str]:
    totals = run.tables["processors"][list(IDLE_CAUSES)].sum().sort_values(ascending=False)
    if not totals.any():
        yield "No processor is ever idle."
        return
    parts = [f"{duration(time)} {IDLE_CAUSES[cause]}" for cause, time in totals.items() if time]
    yield f"Processors are idle for {duration(totals.sum())} in all: {', '.join(parts)}."
    if run.metrics["efficiency"] > 0.95 or run.metrics["unfinished"]:
        return
    if totals.index[0] == "in_flight" and scenario.mode != "lookahead":
        yield "Each request costs a round trip of idleness. Look-ahead sends it while work goes on."
    elif totals.index[0] == "scheduler":
        busy = run.tables["processors"]["batches"].sum() * scenario.scheduler_time
        yield (
            f"The scheduler is busy for {percent(min(1, busy / run.facts['until']))} of the run. "
            "Larger batches or a quicker scheduler would shorten its queue."
        )
    elif totals.index[0] == "no_tasks":
        last = run.jobs.loc[run.jobs["end"].idxmax()]
        yield (
            f"At the end the others wait for {run.resources.names[last['processor']]}, which is "
            f"sent task {last['job_id']} at {duration(last['sent'])} and ends it "
            f"{duration(last['end'] - last['sent'])} later."
        )


def _batches(run: Run, scenario: FeedbackScenario) -> Iterator[str]:
    messages = run.tables["messages"]
    batches = messages[messages["kind"] == Post.BATCH]
    if scenario.mode != "single" and len(batches):
        usual = batches.groupby("processor")["tasks"].median()
        sizes = [f"{number(size)} on {run.resources.names[row]}" for row, size in usual.items()]
        yield f"The median batch is {listing(sizes, MOST_NAMED)}."


def _recoveries(run: Run, scenario: FeedbackScenario) -> Iterator[str]:
    """When the scheduler learned of each outage, and when it gave up on a healthy processor."""
    found = list(outages(run, scenario.keep_alive))
    for processor, stops, noticed in found[:MOST_NAMED]:
        events = listing([f"{action}s at {duration(time)}" for time, action in stops])
        what = f"{run.resources.names[processor]} {events}"
        if noticed is None:
            yield f"{what}, and the scheduler never notices."
        else:
            news = run.events.iloc[noticed]
            yield (
                f"{what}. The scheduler notices {duration(news['time'] - stops[0][0])} "
                f"{'later' if len(stops) == 1 else 'after the pause'}, and takes back "
                f"{plural(news['b'], 'task')}."
            )
    if len(found) > MOST_NAMED:
        yield f"There are {count(len(found))} outages in all."
    timeouts = run.events.index[run.events["reason"] == Step.TIMEOUT.code]
    if alarms := len(set(timeouts) - {outage.noticed for outage in found}):
        yield (
            f"Late keep-alives raise {plural(alarms, 'false alarm')}, in which the scheduler gives "
            "up on a healthy processor. A longer timeout would avoid that."
        )
    if late := int((run.tables["spells"]["step"] == NEVER).sum()):
        yield f"The run ends before {plural(late, 'event')} can happen."


def _waste(run: Run) -> Iterator[str]:
    metrics, delays = run.metrics, run.jobs["resequencing_delay"].to_numpy()
    if metrics["reassigned"]:
        yield f"The scheduler sends out {plural(metrics['reassigned'], 'task')} more than once."
    if metrics["duplicates"]:
        yield f"It ignores {plural(metrics['duplicates'], 'late duplicate')}."
    if metrics["wasted_time"]:
        yield f"Work that was lost or done twice took {duration(metrics['wasted_time'])}."
    if metrics["resequencing_delay"] > 0:
        yield (
            f"A result waits {duration(metrics['resequencing_delay'])} on average for those of "
            f"earlier tasks, and at most {duration(float(np.nanmax(delays)))}."
        )


def assumptions(scenario: FeedbackScenario) -> list[str]:
    said = [
        "Tasks are independent and all queued at time 0. Nobody knows a task's size before it ran.",
        "A message's size does not delay it. Links keep their order and lose nothing.",
        "The central scheduler never fails, and takes time only to answer a request.",
        "A processor's measured time is the mean of its latest "
        f"{plural(scenario.memory, 'task')}. That rule is ours, not the paper's.",
    ]
    if scenario.mode == "lookahead":
        said.append(
            "A processor asks a round trip and the scheduler's time before it expects to run out. "
            "The paper names these terms, and the formula is ours."
        )
    return said
