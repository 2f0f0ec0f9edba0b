"""Sweeps

By the wall clock, for the whole command.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from yardstick import at_least, holds, run_alone, trace_path

TARGET = 1.6
ROUNDS = 2 if run_alone() else 1
VARY = ("order=fifo,shortest,wfp", "predictor=requested,last-two", "load=0.85..1:0.05")


def timed(log: str, workers: int) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "rows.csv"
        command = [sys.executable, "-m", "schedscope", "sweep", log, "--out", str(out)]
        command += ["--workers", str(workers), *(f"--vary={text}" for text in VARY)]
        began = time.perf_counter()
        subprocess.run(
            command, env=os.environ | {"SCHEDSCOPE_HOME": folder}, check=True, capture_output=True
        )
        return time.perf_counter() - began, out.read_text()


def main() -> bool:
    log = trace_path("SDSC-SP2")
    rounds = [(timed(log, 1), timed(log, 2)) for _ in range(ROUNDS)]
    (one, rows), (two, same_rows) = (min(column) for column in zip(*rounds, strict=True))
    what = f"{len(rows.splitlines()) - 1} runs of SDSC-SP2, two workers against one"
    fast = at_least(what, one / two, TARGET, "x as fast", f"{two:.1f} s and {one:.1f} s")
    return holds("Their rows are identical", rows == same_rows) and fast


if __name__ == "__main__":
    sys.exit(not main())
