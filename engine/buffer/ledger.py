"""A model's record as tables. From here on, times are in seconds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .model import Deferral, Pour, Record, Stay
from .plant import Plant


@dataclass(frozen=True)
class Ledger:
    jobs: pd.DataFrame  # a row an observation
    pours: pd.DataFrame
    deferrals: pd.DataFrame
    levels: pd.DataFrame  # time, fill, and tank_0 and so on as amounts; linear between rows
    spells: pd.DataFrame  # job, start, end, lost: each stretch for which a tank was full
    planned_end: float

    def outcome(self) -> dict[str, float]:
        """The figures by which two policies are compared."""
        jobs, spells = self.jobs, self.spells
        times, fill = self.levels["time"].to_numpy(), self.levels["fill"].to_numpy()
        last = jobs["observed"].max()
        during = times <= last
        return {
            "lost_share": jobs["lost"].sum() / jobs["amount"].sum(),
            "peak_fill": fill.max(),
            "delay": max(0.0, round(last - self.planned_end, 6)),
            "lost": jobs["lost"].sum(),
            "full_time": (spells["end"] - spells["start"]).sum(),
            "first_overflow": spells["start"].min(),
            "deferred": (jobs["deferred"] > 0).sum(),
            "mean_fill": np.trapezoid(fill[during], times[during]) / last,
            "mean_stay": (jobs["end"] - jobs["start"]).mean(),
            "makespan": jobs["end"].max(),
        }


def tabulate(record: Record, plant: Plant, step: float, plan: pd.DataFrame | None = None) -> Ledger:
    """`plan` has the names and times of observations that are not cut from a series."""
    stays = pd.DataFrame(record.stays, columns=Stay._fields)
    pours = pd.DataFrame(record.pours, columns=Pour._fields)
    deferrals = pd.DataFrame(record.deferrals, columns=Deferral._fields, dtype=float)
    levels = pd.DataFrame(
        record.levels, columns=["time", *map("tank_{}".format, range(plant.tanks))]
    )
    stays[list(Stay._fields[:-1])] *= step
    for table in (pours, deferrals):
        table[["start", "end"]] *= step
    levels["time"] *= step
    levels.insert(1, "fill", (levels.iloc[:, 1:].sum(axis=1) / plant.capacity).clip(upper=1))
    deferrals["job"] = deferrals["job"].astype(int)

    def per_job(table: pd.DataFrame, amounts: pd.Series) -> pd.Series:
        return amounts.groupby(table["job"]).sum().reindex(stays.index, fill_value=0.0)

    jobs = stays.assign(
        amount=per_job(pours, pours["stored"] + pours["lost"]),
        lost=per_job(pours, pours["lost"]),
        deferred=per_job(deferrals, deferrals["end"] - deferrals["start"]),
        full=per_job(pours, (pours["end"] - pours["start"]) * pours["full"]),
    )
    if plan is None:
        names, due = (
            (stays.index + 1).astype(str),
            stays.index.to_numpy() * plant.observation * step,
        )
        planned_end = (int(pours["step"].iloc[-1]) + 1) * step
    else:
        names, due = plan["name"], plan["start"]
        planned_end, pours = (due + plan["duration"]).max(), pours.drop(columns="step")
    jobs.insert(0, "job_id", names)
    jobs.insert(1, "submit", due)
    return Ledger(jobs, pours, deferrals, levels, _spells(pours), planned_end)


def _spells(pours: pd.DataFrame) -> pd.DataFrame:
    full = pours[pours["full"] & (pours["end"] > pours["start"])]
    reached, moved = full["end"].cummax().shift(), full["tank"] != full["tank"].shift()
    begins = ~(full["start"] <= reached) | ((full["start"] == reached) & moved)
    spells = full.groupby(begins.cumsum()).agg(
        {"job": "first", "start": "first", "end": "max", "lost": "sum"}
    )
    return spells.reset_index(drop=True)
