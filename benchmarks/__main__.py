"""Run every benchmark, or those named, and print one table. Exits 1 if a target is missed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from page import BENCHMARKS, HERE, write
from rich.console import Console
from rich.table import Table
from rich.text import Text
from yardstick import MET, MISSED, SKIPPED, TABLE, TRACES, in_words

BROKEN = "The whole script"
STYLES = {MET: "green", MISSED: "bold red", SKIPPED: "yellow"}


def measure(name: str, logs: Path) -> list[list[Any]]:
    """A benchmark's rows. It has a process to itself, so that none inherits another's memory."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "rows"
        table.touch()
        status = subprocess.call(
            [sys.executable, HERE / f"{name}.py", logs],
            env=os.environ | {TABLE: str(table), "SCHEDSCOPE_HOME": folder},
            stdout=sys.stderr,
        )
        rows = [json.loads(line) for line in table.read_text().splitlines()]
    if not rows or (status and all(verdict != MISSED for *_, verdict in rows)):
        rows.append([BROKEN, f"exit {status}", "exit 0", MISSED if status else MET])
    return rows


def main() -> bool:
    known = " ".join(BENCHMARKS)
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {known}")
    parser.add_argument("--logs", type=Path, default=TRACES, help="a folder of the archive's logs")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark '{unknown[0]}'. Choose from: {known}")

    table, verdicts = Table("Benchmark", "What", "Figure", "Target", "Verdict"), []
    began = time.monotonic()
    for name in given.names or BENCHMARKS:
        print(f"\n== {name}", file=sys.stderr, flush=True)
        rows = measure(name, given.logs)
        if given.write and rows[-1][0] != BROKEN:
            write({name: rows})
        for what, figure, target, verdict in rows:
            cells = map(Text, (what, in_words(figure), target))
            table.add_row(name, *cells, Text(verdict, STYLES.get(verdict, "")))
            verdicts.append(verdict)
        table.add_section()
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict.lower()}" for verdict in STYLES)
    print(f"{counts}, in {(time.monotonic() - began) / 60:.1f} minutes")
    return MISSED not in verdicts


if __name__ == "__main__":
    sys.exit(not main())
