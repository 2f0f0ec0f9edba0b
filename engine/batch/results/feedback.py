"""When users submitted their jobs under feedback, as tables and in plain sentences."""

from dataclasses import replace

import pandas as pd

from ...core.run import Run
from ...core.units import count, duration, plural
from ...traces.groups import counted
from ..kernel.users import Users, moved
from ..model import reasons
from ..model.think_times import BREAK, MOST_DRIFT
from ..preparation import Workload
from ..scenario import BatchScenario


def as_submitted(workload: Workload, users: Users) -> tuple[Workload, pd.DataFrame]:
    """The workload with the times of this run, and a table of the log's."""
    jobs, logged = workload.jobs, users.logged
    submit = [users.submitted.get(job, time) for job, time in enumerate(logged.submit)]
    eligible = [
        max(came, moved(time, was, came)) if time > was else came
        for time, was, came in zip(jobs["eligible"].tolist(), logged.submit, submit, strict=True)
    ]
    jobs = jobs.assign(submit=submit, eligible=eligible, logged_submit=jobs["submit"])
    if site := workload.site:
        begin = {
            job: time + (submit[job] - logged.submit[job])
            for job, time in site.conditions.begin.items()
        }
        site = replace(site, conditions=replace(site.conditions, begin=begin))
    table = {"user": logged.user, "submit": logged.submit, "end": logged.end}
    return replace(workload, jobs=jobs, site=site), pd.DataFrame(table | {"awaits": logged.awaits})


def findings(run: Run) -> list[str]:
    if (table := run.tables.get("think_times")) is None:
        return []
    table = table[counted(run)]
    if not (waiting := int((table["awaits"] >= 0).sum())):
        return ["No user submitted a job after another had ended, so feedback moved none."]
    said = f"Users waited for an earlier result before they submitted {plural(waiting, 'job')}. "
    drift = run.jobs["submit"] - table["submit"]
    moves = [
        f"{plural(len(own), 'job')} came {way} than in the log, "
        f"by {duration(own.mean())} on average."
        for way, own in (("sooner", -drift[drift < 0]), ("later", drift[drift > 0]))
        if len(own)
    ]
    said += " ".join(moves) or "Every job came when it did in the log."
    gave_up = run.events["job"][run.events["reason"] == reasons.GIVES_UP]
    if impatient := int(gave_up.isin(table.index).sum()):
        said += (
            f" For {count(impatient)}, the result was still not there after {duration(MOST_DRIFT)}."
        )
    return [said + " Time before a submission is neither wait nor hold."]


def assumption(scenario: BatchScenario) -> str:
    if not scenario.feedback:
        return (
            "Jobs arrive when the log says, however long earlier ones wait. Real users react to "
            "waits."
        )
    return (
        "Where the log shows a job submitted after another of its user's ended, the user is taken "
        f"to have waited for that result. A gap of over {duration(BREAK)} is no think time, and no "
        f"submission moves by more than {duration(MOST_DRIFT)}."
    )
