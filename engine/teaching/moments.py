"""Finding a lesson's moments in the event log, so that they survive a change to the scenario."""

from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError, unknown
from ..core.run import Run
from ..traces.groups import stated
from .formulas import Formulas
from .lesson import Moment


@dataclass(frozen=True)
class Cue:
    """What the player shows: runs from left to right, and the step of each."""

    runs: list[str]
    steps: list[int]
    selection: str | None
    zoom: list[float] | None
    veil: bool
    picture: bool
    colour: str | None


def find_cue(moment: Moment, formulas: Formulas, first_run: str, colour: str | None) -> Cue:
    name = moment.run or first_run
    results = formulas.results(name)
    run, step = results.run, _find_step(moment, formulas, name)
    runs, steps = [name], [step]
    if moment.beside:
        other = formulas.results(moment.beside).run
        runs.insert(0, moment.beside)
        steps.insert(0, _same_moment(run, step, other))
    if moment.select:
        results.row(moment.select)
    zoom = moment.zoom and [formulas.number(end) for end in moment.zoom]
    if zoom and not 0 <= zoom[0] < zoom[1]:
        raise InputError(f"Cannot zoom from {zoom[0]:g} to {zoom[1]:g}. Give two rising times.")
    if colour and colour not in (groupings := [by.column for by in stated(run.jobs)]):
        raise InputError(
            f"The jobs of run {name} cannot be coloured by '{colour}'. Remove 'colour', or name a "
            f"grouping that they state: {', '.join(groupings) or 'add a column such as account'}."
        )
    return Cue(runs, steps, moment.select, zoom or None, moment.veil, moment.picture, colour)


def _find_step(moment: Moment, formulas: Formulas, name: str) -> int:
    results = formulas.results(name)
    run = results.run
    kinds = np.array([reason.kind for reason in run.reasons])[run.events["reason"]]
    times = run.events["time"].to_numpy()
    wanted, which = np.ones(len(kinds), bool), ""
    if moment.job:
        wanted &= run.events["job"].to_numpy() == results.row(moment.job)
        which += f" of job {moment.job}"
    if moment.since:
        if run.clock != "time":
            raise InputError("A planner's steps have no time. Remove 'since'.")
        wanted &= times >= formulas.number(moment.since)
        which += f" since {moment.since}"
    if moment.event:
        if moment.event not in kinds[wanted]:
            what = f"event{which} in run {name} of the kind"
            raise unknown(what, moment.event, dict.fromkeys(kinds[wanted].tolist()))
        wanted &= kinds == moment.event
    found = np.flatnonzero(wanted)
    if not 0 < abs(moment.nth) <= len(found):
        raise InputError(
            f"'nth' is {moment.nth}, and run {name} has {len(found)} such events. The first is 1 "
            "and the last is -1."
        )
    step = int(found[moment.nth - (moment.nth > 0)])
    return run.step_at(times[step]) if moment.settle and run.clock == "time" else step


def _same_moment(run: Run, step: int, other: Run) -> int:
    if run.clock != other.clock:
        raise InputError("One of these runs has a clock and the other has none. Show them apart.")
    if run.clock == "time":
        return max(0, other.step_at(run.events["time"].iat[step]))
    last = len(other.events) - 1
    return last if step == len(run.events) - 1 else min(step, last)
