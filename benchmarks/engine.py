"""The batch engine

The time covers the simulation, its tables and its metrics, but not reading the file.
"""

import sys
from collections.abc import Callable

from yardstick import at_most, bare_loop, best_times, report, trace_path

from schedscope.dashboard.packing import to_json
from schedscope.dashboard.replay import pack_replay, window_starts
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.metrics import measure
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.traces.load import load_trace


def engine(scenario: BatchScenario) -> Callable[[], object]:
    return lambda: LAB.simulate(scenario, Progress())


def afterwards(scenario: BatchScenario) -> Callable[[], object]:
    run = LAB.simulate(scenario, Progress())
    assert len(window_starts(run)) == 1, "all of it is packed, and nothing is kept between rounds"
    return lambda: (LAB.audit(run), measure(run, run.resources.count), to_json(pack_replay(run)))


def main() -> bool:
    kth = BatchScenario(source=trace_path("KTH-SP2"))
    loop = bare_loop(load_trace(kth).jobs)
    bare, easy, rest = best_times(loop, engine(kth), afterwards(kth), rounds=15)
    met = [
        report("Flat EASY on KTH", easy, bare, 2),
        report("Its audit, metrics and packing for the browser", rest, bare, 2),
    ]

    gaia = BatchScenario(source=trace_path("UniLu-Gaia"))
    loop = bare_loop(load_trace(gaia).jobs)
    torus = gaia.replace(first=1000, machine="2x2x2x8x16", policy="fcfs")
    runs = (engine(torus.replace(fso=terminals)) for terminals in range(11))
    bare, *times = best_times(loop, *runs, rounds=3)
    what = "FCFS, Gaia's first 1,000 jobs on 2x2x2x8x16, the slowest of 0 to 10 terminals"
    met.append(at_most(what, max(times) / bare, 3, "x the bare loop over all of Gaia"))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
