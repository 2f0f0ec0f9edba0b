"""Feedback runs for tests, and an oracle that shares nothing with the engine."""

import math
from itertools import pairwise

from schedscope.engine.feedback.record import Post
from schedscope.engine.feedback.scenario import FeedbackScenario
from schedscope.engine.labs import execute


def scenario(**options):
    return FeedbackScenario.parse({"source": "equal-tasks", **options})


def audited(**options):
    run = execute(scenario(**options))
    assert run.audit.violations == (), options
    return run


def batches(run, processor):
    """The batches that were sent to a processor."""
    messages = run.tables["messages"]
    return messages[(messages["kind"] == Post.BATCH) & (messages["processor"] == processor)]


def steps_of(run, kind):
    kinds = run.events["reason"].map(lambda code: run.reasons[code].kind)
    return run.events[kinds == kind]


def by_the_rules(sizes, times, latencies, think, mode, sort):
    """Each task's processor and start, an answer at a time, with no failures and no ties.

    The scheduler remembers one task, so a processor's measured time is that of its latest.
    """
    asks = list(latencies)  # when each processor's request reaches the scheduler
    ran = [[] for _ in times]  # the start and end of each of its tasks
    placed, now = [], 0.0

    def latest(processor, by):
        return next((end - start for start, end in ran[processor][::-1] if end <= by + 1e-7), 0)

    while len(placed) < len(sizes):
        now = max(now, min(asks)) + think
        known = [latest(each, now - latency) for each, latency in enumerate(latencies)]
        waiting = [each for each, since in enumerate(asks) if since <= now]
        chosen = min(waiting, key=lambda each: (known[each] * sort, asks[each]))
        due = math.floor(max(known) / known[chosen]) if known[chosen] and mode != "single" else 1
        latency, own = latencies[chosen], ran[chosen]
        edges = [max(now + latency, own[-1][1] if own else 0)]
        for size in sizes[len(placed) :][:due]:
            placed.append((chosen, edges[-1]))
            edges.append(edges[-1] + size * times[chosen])
        own += pairwise(edges)
        asks[chosen] = edges[-1] + latency
    return placed
