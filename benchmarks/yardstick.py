"""What the benchmarks share: the bare loop, the timer, the real logs and the table's rows.

A benchmark states each figure with `at_most`, `at_least`, `holds`, `report` or `note`, and ends
with `sys.exit(not main())`. Its docstring is its title and method in docs/performance.md.
"""

import gc
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import pandas as pd
import simpy

TRACES = Path(__file__).resolve().parents[2] / "shared" / "traces"
TABLE = "SCHEDSCOPE_BENCHMARK_TABLE"  # names the file that collects the rows
MET, MISSED, SKIPPED = "met", "MISSED", "skipped"
Figure = str | dict[str, str]  # or several, by the headings of their columns
_verdicts: set[str] = set()


def trace_path(name: str) -> str:
    """A log from the folder named on the command line, or else from beside the checkout.

    Without it the script ends here, so measure whatever needs no log first.
    """
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else TRACES
    found = sorted(folder.glob(f"{name}*"))
    if not found:
        _give_up(f"Figures on {name}", f"the log is not in {folder}")
    return str(found[0])


def run_alone() -> bool:
    """Whether the script was started directly, and not by `scripts/benchmark`."""
    return TABLE not in os.environ


def test_support(name: str) -> ModuleType:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    return import_module(f"support.{name}")


def browser_support() -> ModuleType:
    """The tests' helpers for a real server and Chromium. Without a browser the script ends here."""
    support = test_support("browser")
    if not (os.environ.get("CHROMIUM") or any(map(shutil.which, support.BROWSERS))):
        _give_up("Figures in a browser", "no Chromium or Chrome is on PATH")
    return support


def bare_loop(jobs: pd.DataFrame) -> Callable[[], None]:
    """A SimPy run that submits each job and waits out its runtime, scheduling nothing."""
    rows = list(zip(jobs["submit"].tolist(), jobs["runtime"].tolist(), strict=True))

    def job(env: simpy.Environment, runtime: float) -> Iterator[simpy.Event]:
        yield env.timeout(runtime)

    def submissions(env: simpy.Environment) -> Iterator[simpy.Event]:
        for submit, runtime in rows:
            yield env.timeout(max(0, submit - env.now))
            env.process(job(env, runtime))

    def run() -> None:
        env = simpy.Environment()
        env.process(submissions(env))
        env.run()

    return run


def best_times(*tasks: Callable[[], object], rounds: int = 7) -> list[float]:
    """The least processor time of each task. They take turns, so that noise hits all alike."""
    best = [float("inf")] * len(tasks)
    for _ in range(rounds):
        for index, task in enumerate(tasks):
            gc.collect()
            began = time.process_time()
            task()
            best[index] = min(best[index], time.process_time() - began)
    return best


def record(what: str, figure: Figure, target: str, verdict: str) -> None:
    """Print a row, and add it to the table if `scripts/benchmark` is collecting one."""
    print(f"{what}: {in_words(figure)}" + f" ({target}: {verdict})" * bool(target), flush=True)
    _verdicts.add(verdict)
    if table := os.environ.get(TABLE):
        with Path(table).open("a") as rows:
            print(json.dumps([what, figure, target, verdict]), file=rows)


def in_words(figure: Figure) -> str:
    return figure if isinstance(figure, str) else "; ".join(map(" ".join, figure.items()))


def holds(what: str, met: bool, figure: Figure = "", target: str = "yes") -> bool:
    """Any target, already in words. Without a figure it is a check, which the manual leaves out."""
    record(what, figure, target, MET if met else MISSED)
    return bool(met)


def at_most(what: str, figure: float, limit: float, unit: str = "x", detail: str = "") -> bool:
    return holds(what, figure <= limit, _spelled(figure, unit, detail), f"at most {limit:g}")


def at_least(what: str, figure: float, limit: float, unit: str = "x", detail: str = "") -> bool:
    return holds(what, figure >= limit, _spelled(figure, unit, detail), f"at least {limit:g}")


def report(what: str, seconds: float, yardstick: float, target: float) -> bool:
    """A time against the bare loop's."""
    return at_most(what, seconds / yardstick, target, "x the bare loop", f"{seconds:.2f} s")


def note(what: str, figure: Figure) -> None:
    """A figure that has no target."""
    record(what, figure, "", "")


def skip(what: str, reason: str) -> None:
    record(what, reason, "", SKIPPED)


def _give_up(what: str, reason: str) -> NoReturn:
    skip(what, reason)
    sys.exit(MISSED in _verdicts)


def _spelled(figure: float, unit: str, detail: str) -> str:
    number = f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.3g}"
    return number + (unit if unit[:1] in "x%" else f" {unit}") + f" ({detail})" * bool(detail)
