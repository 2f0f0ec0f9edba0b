"""You be the scheduler: the batch engine pauses at each decision, and the learner makes it.

A game is nothing but its moves, written `A:0.1.4.5,wait,B:2.3`, and is replayed from the start
whenever it is asked about.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase as NAMES
from typing import NamedTuple, cast

import pandas as pd

from ..batch.allocators.boxes.allocator import Boxes
from ..batch.kernel.engine import Engine
from ..batch.kernel.state import State
from ..batch.lab import LAB
from ..batch.model.job import Allocation, Job
from ..batch.preparation import prepare
from ..batch.results.record import record
from ..batch.scenario import BatchScenario
from ..batch.simulation import Simulation
from ..batch.topology.grid import mask_of, nodes_of
from ..batch.topology.shapes import shapes_for
from ..core.errors import InputError
from ..core.intake import Intake
from ..core.run import Run
from ..core.units import duration, plural
from ..traces.trace import Trace, completed
from .rounds import Round

MOST_MOVES = 200
_MOVE = re.compile(r"wait|([A-Z]):((?:[0-9]{1,4}(?:\.[0-9]{1,4})*)?)")


class Refusal(NamedTuple):
    """Why a move is illegal."""

    cause: str
    text: str
    nodes: tuple[int, ...] = ()  # those at fault


@dataclass(frozen=True)
class Game:
    moves: list[str]  # those that were legal
    refusal: Refusal | None  # of the move after them
    run: Run  # so far; audited once the game is over
    now: float
    over: bool
    hints: dict[str, list[int]]  # waiting job -> a box that it could take now, if any
    next_event: float | None


def _next_event(engine: Engine) -> float | None:
    arrivals = engine.jobs.submit[engine.arrived :]
    return min([*arrivals, *(end for end, _, _ in engine.state.allocator.running)], default=None)


def _make(move: str, engine: Engine) -> Refusal | None:
    state = engine.state
    if move == "wait":
        if _next_event(engine) is None:
            return Refusal("stuck", "Nothing is running and no job is to come. Start a job.")
    else:
        name, _, numbers = move.partition(":")
        index, nodes = NAMES.index(name), {int(number) for number in numbers.split(".") if number}
        if index >= len(engine.jobs) or max(nodes, default=0) >= state.allocator.nodes:
            raise InputError(f"This round has no such job or node: '{move}'. Restart the round.")
        waiting = [job for job in state.queue if job.index == index]
        job = waiting[0] if waiting else engine.jobs.submitted(index)
        found = _judge(job, mask_of(nodes), state)
        if isinstance(found, Refusal):
            return found
        state.start(job, found)
    if move == "wait" or not state.queue:
        engine.advance(to_decision=True)
    return None


def _judge(job: Job, chosen: int, state: State) -> Allocation | Refusal:
    name, allocator = NAMES[job.index], cast(Boxes, state.allocator)
    grid = allocator.grid
    if job.submit > state.now:
        text = f"Job {name} is not submitted yet. It arrives at {duration(job.submit)}."
        return Refusal("not submitted", text)
    if job not in state.queue:
        return Refusal("started", f"Job {name} has already started.")
    for end, other, held in allocator.running:
        if clash := chosen & held:
            text = (
                f"Job {NAMES[other]} holds {clash.bit_count()} of those nodes until "
                f"{duration(end)}. A node runs one job at a time."
            )
            return Refusal("busy", text, tuple(nodes_of(chosen & ~allocator.free)))
    if chosen.bit_count() != job.nodes:
        text = f"Job {name} needs {plural(job.nodes, 'node')}, and you chose {chosen.bit_count()}."
        return Refusal("wrong size", text, tuple(nodes_of(chosen)))
    shapes = shapes_for(job.nodes, grid)
    if grid.component(chosen) == chosen:
        for shape in shapes:
            for origin in grid.origins(shape).tolist():
                if not chosen & ~grid.box(shape, origin):
                    return Allocation(chosen, 0.0, shape, origin)
    boxes = " or ".join("×".join(map(str, shape)) for shape in shapes)
    text = f"Those nodes are not a box. Job {name} takes {boxes}, which may wrap round the edges."
    return Refusal("not a box", text, tuple(nodes_of(chosen)))


def _simulation(level: Round, policy: str) -> Simulation:
    arrivals, sizes, lengths = zip(*level.jobs, strict=True)
    seconds = [60.0 * length for length in lengths]
    jobs = pd.DataFrame(
        {
            "job_id": list(NAMES[: len(sizes)]),
            "submit": [60.0 * minute for minute in arrivals],
            "runtime": seconds,
            "size": sizes,
            "requested": seconds,
        }
    )
    scenario = BatchScenario.parse({"source": "game", "machine": level.machine, "policy": policy})
    trace = Trace(completed(jobs), Intake(len(jobs), len(jobs)))
    return Simulation(scenario, prepare(scenario, trace))


def _finish(simulation: Simulation) -> Run:
    simulation.run()
    run = record(simulation)
    if run.jobs["end"].notna().all():
        run.audit = LAB.verdict(run)
    return run


@lru_cache(maxsize=32)
def rival_run(level: Round, policy: str) -> Run:
    """What a built-in policy makes of a round."""
    return _finish(_simulation(level, policy))


def _opening(level: Round) -> Simulation:
    """At the first decision, with nobody to make it."""
    simulation = _simulation(level, "fcfs")
    simulation.engine.scheduler = None
    simulation.engine.advance(to_decision=True)
    return simulation


def boxes_of(level: Round) -> dict[int, list[list[int]]]:
    """For each size of job, every set of nodes that it may take. No size is an odd prime."""
    grid = cast(Boxes, _opening(level).engine.state.allocator).grid
    return {
        size: [
            list(nodes_of(grid.box(shape, origin)))
            for shape in shapes_for(size, grid)
            for origin in grid.origins(shape).tolist()
        ]
        for size in sorted({size for _, size, _ in level.jobs})
    }


def moves_for(level: Round, starts: Iterable[tuple[float, int, list[int]]]) -> str:
    """The moves that make a schedule, which lists each time, job and box in order."""
    engine, moves = _opening(level).engine, []
    for time, job, nodes in starts:
        while engine.state.now < time and not _make("wait", engine):
            moves.append("wait")
        moves.append(f"{NAMES[job]}:{'.'.join(map(str, nodes))}")
        _make(moves[-1], engine)
    return ",".join(moves)


def play(level: Round, moves: str) -> Game:
    given = moves.split(",") if moves else []
    if len(given) > MOST_MOVES or not all(map(_MOVE.fullmatch, given)):
        raise InputError("These moves are damaged. Restart the round.")
    simulation = _opening(level)
    engine, state = simulation.engine, simulation.engine.state
    made: list[str] = []
    refusal = None
    for move in given:
        if not engine.deciding:
            refusal = Refusal("over", "Every job has started, so there is no move to make.")
        if refusal := refusal or _make(move, engine):
            break
        made.append(move)

    now, over, next_event, hints = state.now, not engine.deciding, _next_event(engine), {}
    for job in state.queue:
        box = state.allocator.fit_now(job, now)
        hints[NAMES[job.index]] = list(nodes_of(box.resources)) if box else []
    return Game(made, refusal, _finish(simulation), now, over, hints, next_event)


def goal_met(level: Round, run: Run) -> bool:
    yours, theirs = run.metrics["mean_wait"], rival_run(level, level.rival).metrics["mean_wait"]
    return run.audit.passed and (yours < theirs if level.to_win else yours <= theirs)
