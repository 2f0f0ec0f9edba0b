"""From a scenario to a Run."""

import math
import time
from collections import deque

import simpy

from ..core.memory import collector_paused
from ..core.progress import Progress
from ..core.run import Run
from .central import Central
from .clock import ticks
from .fleet import Fleet, lower_bound
from .ledger import assemble
from .limits import Allowance
from .local import Local
from .network import Network
from .reasons import Step
from .record import Record
from .scenario import FeedbackScenario
from .workload import Workload, load

_REPORT_EVERY = 20_000  # SimPy events


def simulate(scenario: FeedbackScenario, progress: Progress) -> Run:
    workload = load(scenario)
    began = time.perf_counter()
    fleet = Fleet.of(scenario)
    spells = fleet.spells()
    bound, allowance = lower_bound(spells, workload.sizes), Allowance(scenario, spells)
    if bound < math.inf:
        allowance.require(max(bound, _talking(scenario, fleet, len(workload.sizes))))
    with collector_paused():
        record = _play(scenario, workload, fleet, allowance, progress)
        progress.report(1, "Adding up")
        run = assemble(scenario, workload, fleet, spells, record, bound)
        record.clear()
    run.simulate_seconds = time.perf_counter() - began
    return run


def _talking(scenario: FeedbackScenario, fleet: Fleet, tasks: int) -> float:
    """The least time that the requests take. A processor has only one unanswered at a time."""
    requests = tasks if scenario.mode == "single" else 1
    round_trip = 2 * min(each.latency for each in fleet.processors)
    rounds = math.ceil(requests / len(fleet.processors))
    return max(requests * scenario.scheduler_time, rounds * round_trip)


def _play(
    scenario: FeedbackScenario,
    workload: Workload,
    fleet: Fleet,
    allowance: Allowance,
    progress: Progress,
) -> Record:
    env, sizes = simpy.Environment(), workload.sizes.tolist()
    record = Record(env)
    network = Network(record, fleet, scenario)
    central = Central(record, network, scenario, len(sizes))
    processors = [
        Local(record, network, scenario, allowance, sizes, index, each)
        for index, each in enumerate(fleet.processors)
    ]
    network.central, network.locals = central.receive, [each.receive for each in processors]
    record.note(Step.OPEN, b=len(sizes))

    # An event comes after all else at its instant, so that adding one leaves the past alone.
    turns = deque((ticks(turn.time), turn) for turn in fleet.turns)
    for when, _ in turns:
        env.timeout(when)
    handled = 0
    while central.undone and (turns or env.peek() < math.inf):
        if turns and (turns[0][0] < env.peek() or turns[0][1].action == "start"):
            turn = turns.popleft()[1]
            processors[turn.processor].turn(turn)
            continue
        env.step()
        if (handled := handled + 1) % _REPORT_EVERY == 0:
            done = len(sizes) - len(central.undone)
            progress.report(done / len(sizes), f"{done:,} of {len(sizes):,} tasks done")

    central.close()
    for processor in processors:
        processor.close(record.latest)
    if central.undone:
        record.conclude(Step.STRANDED, len(central.undone))
    else:
        record.conclude(Step.DONE, len(sizes))
    return record
