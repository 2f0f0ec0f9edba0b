"""How long a log takes to read, against a bare pandas.read_csv of the same file.

python benchmarks/reading.py [LOG.swf.gz]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from schedscope.engine.core.progress import Progress
from schedscope.engine.tables import read_content
from schedscope.engine.traces.options import Reading
from schedscope.engine.traces.readers.detect import read_trace

TARGET = 3.0
BLUE = Path(__file__).resolve().parents[2] / "shared/traces/SDSC-BLUE-2000-4.2-cln.swf.gz"


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def main(path: Path) -> int:
    if not path.exists():
        print(f"Skipped: {path} is absent. Name a log in SWF.")
        return 0
    rounds = [
        (
            seconds(lambda: pd.read_csv(path, sep=r"\s+", comment=";", header=None)),
            seconds(lambda: read_trace(read_content(path), Reading(), Progress())),
        )
        for _ in range(5)
    ]
    bare, ours = map(min, zip(*rounds, strict=True))
    print(f"{path.name}: {ours:.2f} s, read_csv {bare:.2f} s")
    print(f"ratio {ours / bare:.2f} (target: at most {TARGET:g})")
    return int(ours > TARGET * bare)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else BLUE))
