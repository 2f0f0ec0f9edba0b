"""Feedback runs for tests."""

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
