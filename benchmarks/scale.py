"""A million jobs, and overload

Generated logs on 1,024 flat nodes. An overloaded run has 48,000 jobs at 50 times the load, against
12,000: linear work would take 4 times as long, and quadratic work 16.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from yardstick import at_most, best_times, holds, note

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.waits.causes import wait_by_cause
from schedscope.engine.batch.results.waits.history import History
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress

PROGRAM = (sys.executable, "-m", "schedscope")
# Four times the jobs take 4 times as long if the work is linear, and 16 if it is quadratic.
FEW, MANY, OVERLOAD, MOST_GROWTH = 12_000, 48_000, 50, 8
INDEXED = {
    "FCFS": {"policy": "fcfs"},
    "EASY": {},
    "shortest backfilled first": {"backfill_order": "shortest"},
    "shortest first": {"order": "shortest"},
}


def generate(folder: str, jobs: int) -> str:
    path = str(Path(folder) / f"{jobs}.swf")
    subprocess.run([*PROGRAM, "generate", path, "--jobs", str(jobs)], check=True)
    return path


def whole_command(log: str) -> tuple[float, float, float]:
    """Seconds in the engine, processor seconds in all, and the peak of memory in gigabytes."""
    with subprocess.Popen([*PROGRAM, "run", log, "--json"], stdout=subprocess.PIPE) as process:
        result = json.load(process.stdout)
        _, _, used = os.wait4(process.pid, 0)
    assert result["audit"]["passed"], result["audit"]
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return result["simulate_seconds"], used.ru_utime + used.ru_stime, peak / 1e9


def a_million(small: str, large: str) -> list[bool]:
    before, (engine, command, peak), *after = map(whole_command, (small, large, small, small))
    few_engine, few_command, _ = map(median, zip(before, *after, strict=True))
    what = "A million jobs against 100,000"
    return [
        at_most(f"{what}, the engine", engine / few_engine, 12, detail=f"{engine:.1f} s"),
        at_most("The whole command", command / few_command, 12, detail=f"{command:.1f} s"),
        at_most("Its peak memory", peak, 1.5, "GB"),
    ]


def growth(scenario: BatchScenario, few: int, many: int, rounds: int) -> tuple[float, float]:
    runs = (partial(LAB.simulate, scenario.replace(first=n), Progress()) for n in (few, many))
    small, large = best_times(*runs, rounds=rounds)
    return large / small, large


def overloaded(log: str) -> list[bool]:
    crowd, met, queues = BatchScenario(source=log, load=OVERLOAD), [], []
    for name, options in INDEXED.items():
        scenario = crowd.replace(**options)
        run = LAB.simulate(scenario.replace(first=MANY), Progress())
        queues.append(run.series["queue_length"].max())
        ratio, seconds = growth(scenario, FEW, MANY, rounds=2)
        met.append(at_most(f"Overloaded, {name}", ratio, MOST_GROWTH, "x", f"{seconds:.1f} s"))
    met.append(holds("Each queue passes 20,000 jobs", min(queues) >= 20_000))
    met.append(holds("The last of those runs passes the audit", not LAB.audit(run)))
    histories = History(LAB.simulate(scenario.replace(first=FEW), Progress())), History(run)
    small, large = best_times(*(partial(wait_by_cause, each) for each in histories), rounds=2)
    note("Its causes of waiting", f"{large / small:.1f}x ({large:.1f} s)")
    for order in ("wfp", "fair-share"):
        ratio, seconds = growth(crowd.replace(order=order), 600, 2400, rounds=1)
        note(f"`{order}`, 2,400 against 600", f"{ratio:.1f}x ({seconds:.1f} s)")
    return met


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        small, large = generate(folder, 100_000), generate(folder, 1_000_000)
        return all([*a_million(small, large), *overloaded(small)])


if __name__ == "__main__":
    sys.exit(not main())
