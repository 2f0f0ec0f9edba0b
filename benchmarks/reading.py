"""How long a log takes to read, against a bare pandas.read_csv of the same file."""

import sys
from pathlib import Path

import pandas as pd
from yardstick import at_most, best_times, trace_path

from schedscope.engine.core.progress import Progress
from schedscope.engine.tables import read_content
from schedscope.engine.traces.options import Reading
from schedscope.engine.traces.readers.detect import read_trace


def main() -> bool:
    path = Path(trace_path("SDSC-BLUE"))
    bare, ours = best_times(
        lambda: pd.read_csv(path, sep=r"\s+", comment=";", header=None),
        lambda: read_trace(read_content(path), Reading(), Progress()),
        rounds=5,
    )
    return at_most("Reading SDSC-BLUE", ours / bare, 3, "x read_csv", f"{ours:.2f} s")


if __name__ == "__main__":
    sys.exit(not main())
