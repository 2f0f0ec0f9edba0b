"""Checks a buffer run from its tables alone. It imports nothing of the model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..core.audit import double_bookings, first_few
from ..core.run import Run
from . import plan_audit
from .plan_audit import SLACK, differ

_PLAN_SLACK = 1e-9
_ROUNDING = 1e-14  # of a time


def audit(run: Run) -> list[str]:
    own = plan_audit.CHECKS if "plan" in run.tables else (_steps, _idling, _processing, _forecasts)
    checks = (_conservation, _levels, _order, *own, _link, _plans)
    return [*double_bookings(run), *(fault for check in checks for fault in first_few(check(run)))]


def _steps(run: Run) -> Iterator[str]:
    """What each step produced was stored or lost."""
    pours = run.tables["pours"]
    produced = run.tables["inflow"]["amount"].to_numpy()[run.facts["history"] :]
    found = np.bincount(pours["step"], pours["stored"] + pours["lost"], len(produced))
    for step in np.flatnonzero(differ(found, produced, produced.mean())):
        yield f"Step {step} produced {produced[step]:g}, but {found[step]:g} was stored or lost."


def _conservation(run: Run) -> Iterator[str]:
    """The totals say the same as the pours."""
    pours, jobs = run.tables["pours"], run.jobs
    scale = (pours["stored"] + pours["lost"]).mean()
    for name, amounts in (("lost", pours["lost"]), ("amount", pours["stored"] + pours["lost"])):
        wrong = differ(jobs[name], np.bincount(pours["job"], amounts, len(jobs)), scale)
        for job in jobs["job_id"][wrong]:
            yield f"Observation {job} reports the wrong '{name}' for what it poured."
    if differ(run.metrics["lost"], pours["lost"].sum(), scale):
        yield "The amount lost is not the sum of the losses."
    if run.scenario.model_dump()["when_full"] == "block" and pours["lost"].any():
        yield "Data was lost although a full buffer should block the telescope."


def _levels(run: Run) -> Iterator[str]:
    """Each level is what came in less what left. It fits, and is full when data is refused."""
    facts, levels, pours = run.facts, run.tables["levels"], run.tables["pours"]
    capacity = facts["capacity"] / facts["tanks"]
    scale = min(capacity, pours["stored"].sum())
    # A workflow's end gives two rows at one time, before and after it frees its data.
    after = levels[~(levels["time"].shift(-1) <= levels["time"] * (1 + 2 * _ROUNDING))]
    times = after["time"].to_numpy()
    for tank in range(facts["tanks"]):
        name, own = f"tank_{tank}", pours[pours["tank"] == tank]
        expected = _rebuilt(run, tank, own, times)
        for row in np.flatnonzero(differ(after[name], expected, scale)):
            yield (
                f"At {times[row]:g} s, buffer {tank + 1} holds {after[name].iloc[row]:g}, but "
                f"what came in less what left is {expected[row]:g}."
            )
        if not levels[name].between(0, capacity * (1 + SLACK)).all():
            yield f"Buffer {tank + 1} holds less than nothing or more than its capacity."
        if after[name].iloc[-1] > SLACK * scale:
            yield f"Buffer {tank + 1} still holds data at the end."
        highest = levels.groupby("time")[name].max()
        refused = own["start"][own["full"] | (own["lost"] > 0)]
        for time in refused[differ(highest.reindex(refused).to_numpy(), capacity, 0)]:
            yield f"At {time:g} s, buffer {tank + 1} refused data although it had room."


def _rebuilt(run: Run, tank: int, pours: pd.DataFrame, times: Any) -> Any:
    if "plan" in run.tables:
        came = plan_audit.stored_by(pours, times)
    else:
        total = np.append(0, pours["stored"].cumsum())
        knots = np.append(0, pours[["start", "end"]].to_numpy().ravel())
        came = np.interp(times, knots, total.repeat(2)[:-1])
    if _is_pipelined(run):
        jobs = run.jobs.loc[pours["job"].unique()].sort_values("end")
        freed = np.append(0, (jobs["amount"] - jobs["lost"]).cumsum())
        return came - freed[np.searchsorted(jobs["end"], times * (1 + _ROUNDING), side="right")]
    # A steady drain that stops at empty is a walk reflected at its running minimum.
    rate = min(run.facts["drain"], run.facts["link"] or np.inf) / run.facts["tanks"]
    walk = came - rate * times / run.facts["step"]
    return walk - np.minimum.accumulate(walk)


def _order(run: Run) -> Iterator[str]:
    """No observation starts early, and none is processed before its data exists."""
    jobs, slack = run.jobs, SLACK * run.facts["step"]
    exists = "observed" if _is_pipelined(run) else "start"
    for earlier, later in (
        ("submit", "start"),
        ("start", "observed"),
        (exists, "copying"),
        ("copying", "processing"),
        ("observed", "end"),
    ):
        for job in jobs["job_id"][jobs[later] < jobs[earlier] - slack]:
            yield f"Observation {job} has '{later}' before '{earlier}'."


def _idling(run: Run) -> Iterator[str]:
    jobs = run.jobs
    idle = jobs["start"] - jobs["observed"].shift(fill_value=0.0)
    for job in jobs["job_id"][differ(idle, jobs["deferred"], run.facts["step"])]:
        yield f"The telescope stood idle before observation {job} without a deferral."


def _processing(run: Run) -> Iterator[str]:
    """Workflows and copies take as long as their data needs."""
    facts, jobs = run.facts, run.jobs
    if not facts["paces"]:
        return
    steps = (jobs["amount"] - jobs["lost"]) * facts["step"]
    pace = np.resize(facts["paces"], len(jobs))
    for what, took, needs in (
        ("workflow", jobs["end"] - jobs["processing"], pace * facts["islands"] / facts["drain"]),
        ("copy", jobs["processing"] - jobs["copying"], 1 / (facts["link"] or np.inf)),
    ):
        for job in jobs["job_id"][differ(took, steps * needs, facts["step"])]:
            yield f"The {what} of observation {job} does not take the time that its data needs."


def _link(run: Run) -> Iterator[str]:
    if run.facts["link"] and _is_pipelined(run):
        jobs = run.jobs.sort_values(["processing", "copying"])
        for job in jobs["job_id"][jobs["copying"] < jobs["processing"].shift()]:
            yield f"Observation {job} takes the link while another has it."


def _is_pipelined(run: Run) -> bool:
    return "plan" in run.tables or bool(run.facts["paces"])


def _forecasts(run: Run) -> Iterator[str]:
    """No forecast counts a step that had not ended, and every deferral had its reason."""
    forecasts, options = run.tables["forecasts"], run.scenario.model_dump()
    ended = run.tables["pours"].groupby("step")["end"].max()
    knowable = run.facts["history"] + np.searchsorted(ended, forecasts["time"], side="right")
    for time in forecasts["time"][forecasts["seen"] > knowable]:
        yield f"The forecast at {time:g} s has seen inflow that had not arrived."
    waits = run.tables["deferrals"]
    needless = (waits["risk"] <= options["threshold"]) | (options["policy"] == "admit-all")
    for job in waits["job"][needless]:
        yield f"Observation {job + 1} was deferred against the policy."


def _plans(run: Run) -> Iterator[str]:
    """Each workflow's plan is a legal schedule, and the islands keep to its pace."""
    if "tasks" not in run.tables:
        return
    tasks, edges = run.tables["tasks"], run.tables["edges"]
    arrives = tasks["end"].to_numpy()[edges["parent"]] + edges["transfer"]
    for row in edges["child"][tasks["start"].to_numpy()[edges["child"]] < arrives - _PLAN_SLACK]:
        yield f"Task {tasks['task'][row]} starts before its data has arrived."
    ordered = tasks.sort_values(["start", "end"])
    free = ordered.groupby(["workflow", "processor"])["end"].shift()
    for task in ordered["task"][ordered["start"] < free - _PLAN_SLACK]:
        yield f"Task {task} starts while its processor is busy."
    paces = run.facts.get("paces")
    if paces and not np.allclose(paces, ordered.groupby("workflow")["end"].max()):
        yield "The islands did not take as long as the plans of their workflows."
