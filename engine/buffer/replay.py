"""What the player needs of a buffer run: its steps, its intervals and its curves."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.frames import interval_table
from ..core.run import Kind, Reason, Resources
from .inflow import Inflow
from .ledger import Ledger
from .plant import Plant


def resources(plant: Plant, beams: int = 1) -> Resources:
    """Observations that overlap need a row each, so the islands come after that many beams."""
    islands = [f"Island {number}" for number in range(1, plant.islands + 1)]
    telescope = [f"Telescope beam {number}" for number in range(1, beams + 1)]
    names = (
        *(telescope if beams > 1 else ["Telescope"]),
        *(islands if plant.islands > 1 else ["Processing"]),
    )
    return Resources(len(names), "resource", names)


def rows_of(jobs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The resource on which each observation is taken, and the one that processes it."""
    beam = jobs["beam"] if "beam" in jobs else 0 * jobs["island"]
    return beam, jobs["island"] + beam.max() + 1


def events(
    ledger: Ledger,
    plant: Plant,
    unit: str,
    outlook: tuple[pd.DataFrame, float] | None = None,
    peak: tuple[float, float] | None = None,
) -> tuple[pd.DataFrame, tuple[Reason, ...]]:
    """The log and its sentences. Steps at one time keep the order in which they are added.

    A series has its forecasts and their horizon, and a plan the time and size of its peak.
    """
    jobs, spells, waits = ledger.jobs, ledger.spells, ledger.deferrals
    every, island, stored = jobs.index, rows_of(jobs)[1], jobs["amount"] - jobs["lost"]
    parts: list[pd.DataFrame] = []
    reasons: list[Reason] = []

    def add(kind: str, template: str, time: pd.Series, job: Any = -1, **values: Any) -> None:
        columns = {"time": time, "reason": len(reasons), "job": job, "a": 0.0, "b": 0.0, "c": 0.0}
        parts.append(pd.DataFrame(columns | values, index=time.index))
        reasons.append(Reason(kind, template))

    amount, tank = (
        f"{{a:{unit}}}",
        "its island's buffer" if plant.distributed else "the buffer",
    )
    text = "The buffer has room again, after {b:duration}"
    text += " of holding the telescope back." if plant.blocks else f" in which {amount} was lost."
    add("room", text, spells["end"], a=spells["lost"], b=spells["end"] - spells["start"])
    add(
        "observed",
        f"Observation {{job}} is complete: {amount} is stored.",
        jobs["observed"],
        every,
        a=stored,
    )
    if peak:
        text = f"The plan is at its peak: it needs {amount}."
        add("peak", text, pd.Series([peak[0]]), a=peak[1])
    text = f"{{b:resource}} is done with observation {{job}}, and its {amount} has left the buffer."
    add("finish", text, jobs["end"], every, a=stored, b=island)

    if outlook:
        forecasts, horizon = outlook
        risky, calm = forecasts[forecasts["risk"] > 0], forecasts[forecasts["risk"] == 0]
        text = "The buffer is {a:percent} full. "
        text += "No sampled future overflows in the next {b:duration}."
        add("forecast", text, calm["time"], a=calm["fill"], b=horizon)
        text = "The risk of overflow in the next {b:duration} is {a:percent}; "
        text += "if so, in {c:duration}."
        add(
            "forecast",
            text,
            risky["time"],
            a=risky["risk"],
            b=horizon,
            c=risky["overflow_at"] - risky["time"],
        )
    text = "Observation {job} is deferred: starting now would run a {a:percent} risk of overflow."
    add("defer", text, waits["start"], waits["job"], a=waits["risk"])
    text = "Observation {job} starts" + (", stored on {b:resource}." if plant.distributed else ".")
    add("start", text, jobs["start"], every, b=island)

    copied = jobs[jobs["processing"] > jobs["copying"]]
    text = "Observation {job} crosses the link to {b:resource}, which takes {a:duration}."
    add(
        "copy",
        text,
        copied["copying"],
        copied.index,
        a=copied["processing"] - copied["copying"],
        b=island,
    )
    text = "{b:resource} starts " + ("the workflow of" if plant.pipelined else "to drain")
    add("process", text + " observation {job}.", jobs["processing"], every, b=island)
    text = f"Observation {{job}} finds {tank} full: "
    text += "the telescope must wait for room." if plant.blocks else "what does not fit is lost."
    add("overflow", text, spells["start"], spells["job"])

    log = pd.concat([part for part in parts if len(part)], ignore_index=True)
    # An observation that stored nothing is done at the moment it is taken up, but not before.
    instant = (jobs["end"] <= jobs["processing"]).to_numpy()[log["job"]]
    late = instant & (log["reason"] == [reason.kind for reason in reasons].index("finish"))
    log = log.iloc[np.lexsort((late, log["time"]))].reset_index(drop=True)
    return log.astype(dict.fromkeys("abc", float)), tuple(reasons)


def intervals(jobs: pd.DataFrame, log: pd.DataFrame, reasons: tuple[Reason, ...]) -> pd.DataFrame:
    kinds = np.array([reason.kind for reason in reasons])[log["reason"]]

    def steps(kind: str) -> pd.Series:
        rows = log[kinds == kind]
        return pd.Series(rows.index, index=rows["job"]).reindex(jobs.index)

    parts, (beam, island) = [], rows_of(jobs)
    for row, start, end, kind, opens, closes in (
        (beam, "start", "observed", Kind.WORK, "start", "observed"),
        (island, "copying", "processing", Kind.SETUP, "copy", "process"),
        (island, "processing", "end", Kind.WORK, "process", "finish"),
    ):
        part = interval_table(
            job=jobs.index,
            lo=row,
            hi=row + 1,
            start=jobs[start],
            end=jobs[end],
            kind=int(kind),
            born=steps(opens),
            died=steps(closes),
        )
        parts.append(part.dropna())
    return pd.concat(parts, ignore_index=True).astype({"born": int, "died": int})


def series(ledger: Ledger, forecasts: pd.DataFrame, inflow: Inflow) -> pd.DataFrame:
    levels = ledger.levels.drop_duplicates("time", keep="last")
    times, pours = levels["time"].to_numpy(), ledger.pours

    def latest(since: pd.Series, values: Any) -> Any:
        return np.append(0.0, values)[np.searchsorted(since, times, side="right")]

    observing = times < latest(pours["start"], pours["end"])
    rate = latest(pours["start"], inflow.observed[pours["step"]]) / inflow.scale
    return pd.DataFrame(
        {
            "time": times,
            "fill": levels["fill"].to_numpy(),
            "risk": latest(forecasts["time"], forecasts["risk"]) * (times <= pours["end"].iloc[-1]),
            "inflow": rate * observing,
            "lost": latest(pours["end"], pours["lost"].cumsum()),
        }
    )
