"""Check a run against its tables and its options. Nothing here comes from the schedulers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..core.audit import double_bookings, false_makespan, first_few
from ..core.run import Run
from .fleet import State
from .record import Post
from .scenario import FeedbackScenario


def audit(run: Run, scenario: FeedbackScenario) -> list[str]:
    slack = 4e-9 + 1e-12 * float(run.events["time"].iat[-1])
    checks = (
        _counted_once(run),
        _work_adds_up(run, slack),
        _causes_come_first(run),
        _links(run, scenario, slack),
        _taken_back_fairly(run, scenario, slack),
        _totals(run, slack),
    )
    return double_bookings(run) + [fault for check in checks for fault in first_few(check)]


def _names(run: Run, rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    for job, processor in zip(rows["job"], rows["processor"], strict=True):
        yield run.jobs["job_id"].iat[job], run.resources.names[processor]


def _counted_once(run: Run) -> Iterator[str]:
    copies, jobs = run.tables["copies"], run.jobs
    counted = copies[copies["fate"] == "counted"]
    times = np.bincount(counted["job"], minlength=len(jobs))
    last = run.tables["spells"].drop_duplicates("processor", keep="last")
    for row in np.flatnonzero((times > 1) | (times == 0) & (last["state"] == State.UP).any()):
        yield f"Task {jobs['job_id'].iat[row]} counts {times[row]} times."
    first = copies.groupby("job")["received"].transform("min")
    for task, processor in _names(run, counted[counted["received"] != first[counted.index]]):
        yield f"Task {task} counts from {processor}, whose result was not the first."
    shown = ["processor", "start", "end"]
    differs = (jobs[shown].to_numpy()[counted["job"]] != counted[shown].to_numpy()).any(axis=1)
    for task, _ in _names(run, counted[differs]):
        yield f"The table of tasks disagrees with the run of task {task} that counted."
    if not copies["job"].drop_duplicates().is_monotonic_increasing:
        yield "The tasks were not handed out in order."


def _work_adds_up(run: Run, slack: float) -> Iterator[str]:
    """A finished copy got exactly its task's work, at the speeds that its processor had."""
    copies, spells = run.tables["copies"], run.tables["spells"]
    finished = copies[copies["fate"].isin(["counted", "duplicate"])]
    for processor, ran in finished.groupby("processor"):
        got, allowed = np.zeros(len(ran)), 0.0
        start, end = ran["start"].to_numpy(), ran["end"].to_numpy()
        for spell in spells[spells["processor"] == processor].itertuples():
            if spell.state == State.UP:
                overlap = np.minimum(end, spell.end) - np.maximum(start, spell.start)
                got += np.maximum(overlap, 0) / spell.pace
                allowed += slack / spell.pace
            elif spell.state == State.DOWN:
                held = (ran["delivered"] < spell.start) & (end > spell.start + slack)
                for task, name in _names(run, ran[held]):
                    yield f"Task {task} survives a failure of {name}."
        wrong = ~(np.abs(got - run.jobs["work"].to_numpy()[ran["job"]]) <= allowed)
        for task, name in _names(run, ran[wrong]):
            yield f"Task {task} does not get the time that it needs on {name}."


def _causes_come_first(run: Run) -> Iterator[str]:
    copies = run.tables["copies"]
    stages = copies[["sent", "delivered", "start", "end", "received"]].to_numpy()
    disordered = ~np.isnan(stages[:, 1:]) & ~(stages[:, :-1] <= stages[:, 1:])
    for task, name in _names(run, copies[disordered.any(axis=1)]):
        yield f"Task {task} on {name} is not sent, delivered, run and reported in that order."


def _links(run: Run, scenario: FeedbackScenario, slack: float) -> Iterator[str]:
    messages = run.tables["messages"]
    latency = run.tables["processors"]["latency"].to_numpy()[messages["processor"]]
    flight = messages["arrives"] - messages["sent"]
    wrong = flight < 0 if scenario.jitter else (flight - latency).abs() > slack
    for message in messages[wrong].itertuples():
        yield f"The message sent at {message.sent:g} s does not take its link's latency."
    requests, batches = (messages[messages["kind"] == kind] for kind in (Post.REQUEST, Post.BATCH))
    link = ["processor", "life"]
    pairs = batches.assign(nth=batches.groupby(link).cumcount()).merge(
        requests.assign(nth=requests.groupby(link).cumcount()),
        how="left",
        on=[*link, "nth"],
        suffixes=("", "_request"),
    )
    for task, name in _names(run, pairs[~(pairs["arrives_request"] <= pairs["sent"])]):
        yield f"Task {task} is sent to {name} before any request for it arrives."
    if (np.diff(batches["sent"]) < scenario.scheduler_time - slack).any():
        yield "The scheduler answers two requests in less than the time that one takes."
    if scenario.mode == "single" and (batches["tasks"] > 1).any():
        yield "A request gets several tasks, although the mode is single."


def _taken_back_fairly(run: Run, scenario: FeedbackScenario, slack: float) -> Iterator[str]:
    """A task goes out again only after a timeout's silence, or news of a restart."""
    copies, messages = run.tables["copies"], run.tables["messages"]
    again = copies.groupby("job")["sent"].shift(-1)
    for task, name in _names(run, copies[again.notna() & ~(copies["returned"] <= again)]):
        yield f"Task {task} is sent out again while {name} is still trusted with it."
    for processor, taken in copies[copies["returned"].notna()].groupby("processor"):
        heard = messages[(messages["processor"] == processor) & (messages["kind"] != Post.BATCH)]
        arrives, when = heard["arrives"].to_numpy(), taken["returned"].to_numpy()
        silence = when - arrives[np.maximum(np.searchsorted(arrives, when) - 1, 0)]
        restarts = heard.drop_duplicates("life")["arrives"].to_numpy()[1:]
        fair = (np.abs(silence - scenario.patience) <= slack) | np.isin(when, restarts)
        for task, name in _names(run, taken[~fair]):
            yield f"Task {task} is taken from {name} without a timeout or a restart."


def _totals(run: Run, slack: float) -> Iterator[str]:
    ends, metrics = run.jobs["end"], run.metrics
    if metrics["unfinished"] != ends.isna().sum():
        yield f"{ends.isna().sum()} tasks are undone, but {metrics['unfinished']} are reported."
    if ends.notna().all():
        yield from false_makespan(run, slack + 1e-9 * len(ends))  # each task's time is rounded
