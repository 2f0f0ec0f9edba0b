"""A server under load

By the wall clock. A small change reruns 12 jobs, and is compared with the same on a server at rest.
The huge log has 300,000 jobs.
"""

import itertools
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from yardstick import at_most

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.clients import Tab, Task
from support.servers import Server

STUDENTS = 30
ROUNDS = 8
SAMPLES = 9
HUGE_JOBS = 300_000
seeds = itertools.count(1)


def change(tab: Tab) -> float:
    """Seconds from a change of control to the replay's arrival, for a run that is not cached."""
    began = time.perf_counter()
    shown = tab.change(source="teaching", machine="4x4", seed=next(seeds)).finish()
    tab.get("/api/batch/replay", scenario=shown.ticket["query"]).raise_for_status()
    return time.perf_counter() - began


def latency(tab: Tab) -> float:
    return statistics.median(change(tab) for _ in range(SAMPLES))


def huge_log() -> str:
    draw = random.Random(0).randrange
    rows = (f"{10 * n},{1 + draw(600)},{1 + draw(64)}\n" for n in range(HUGE_JOBS))
    return "submit,runtime,size\n" + "".join(rows)


def beside(what: str, tab: Tab, work: Future[Any], limit: float) -> bool:
    """The server at rest is timed straight afterwards, since a machine's speed drifts."""
    times = [change(tab)]
    while not work.done() and len(times) < 4 * SAMPLES:
        times.append(change(tab))
    work.result()
    rest = latency(tab)
    middle = statistics.median(times)
    return at_most(f"Beside {what}", middle / rest, limit, detail=f"{1000 * middle:.0f} ms")


def seconds_to_cancel(task: Task) -> float:
    assert task.status["state"] == "busy", task.status
    began = time.perf_counter()
    assert task.finish("cancel").status["state"] == "cancelled"
    return time.perf_counter() - began


def one_huge_run(server: Server, tab: Tab, rest: float) -> list[bool]:
    other = Tab(server.address)
    with ThreadPoolExecutor() as aside:
        upload = aside.submit(other.upload, "huge.csv", huge_log())
        met = [beside("a huge upload", tab, upload, 3)]
        huge = {"source": upload.result()["source"], "machine": "1024"}
        running = aside.submit(other.change(**huge).finish)
        met.append(beside("a huge run", tab, running, 3))
        # Its findings are worked out in the server's own process.
        panel = other.begin("panel", running.result().ticket, "findings")
        finding = aside.submit(panel.finish)
        met.append(beside("a huge run's findings", tab, finding, 10))
        assert finding.result().status["state"] == "done", finding.result().status

    solve = {"source": "random", "job_count": 60, "algorithm": "exact", "time_limit": 600}
    phases = {  # by the words on the progress bar
        "Reading": ("batch", huge | {"timezone": "Europe/Berlin"}),
        "Simulating": ("batch", huge | {"policy": "conservative"}),
        "Searching": ("convex", solve),
    }
    for phase, (lab, settings) in phases.items():
        task = other.change(lab, **settings)
        while task.status["state"] == "busy" and not task.status["text"].startswith(phase):
            task.poll()
        seconds = seconds_to_cancel(task)
        what = f"Cancelling while {phase.lower()}"
        met.append(at_most(what, seconds / rest, 5, detail=f"{1000 * seconds:.0f} ms"))
    return met


def a_class(server: Server) -> list[bool]:
    tabs = [Tab(server.address) for _ in range(STUDENTS)]
    memory, slowest, alone = [], [], list[float]()
    with ThreadPoolExecutor(STUDENTS) as students:
        for _ in range(ROUNDS):
            slowest.append(max(students.map(change, tabs)))
            alone += [change(tab) for tab in tabs[:3]]
            memory.append(sum(member.memory_info().rss for member in server.family()) / 1e6)
    last, early = statistics.median(slowest), memory[ROUNDS // 2 - 1]
    return [
        at_most(
            f"The last of {STUDENTS} changes at once, against as many in turn",
            last / (STUDENTS * statistics.median(alone)),
            2,
            detail=f"{last:.1f} s",
        ),
        at_most(
            f"Memory after {ROUNDS} such rounds, against halfway",
            memory[-1] / early,
            1.1,
            detail=f"{memory[-1]:.0f} MB",
        ),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Server(home) as server:
        tab = Tab(server.address)
        rest = latency(tab)
        sys.exit(not all([*a_class(server), *one_huge_run(server, tab, rest)]))
