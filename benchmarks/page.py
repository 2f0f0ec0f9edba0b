"""Writes docs/performance.md: a section for each benchmark, of its docstring and its figures."""

import ast
import os
import platform
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from yardstick import SKIPPED

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
# How far results can be believed, what they show, and then speed.
BENCHMARKS = (
    *("accuracy", "fit", "workloads", "prediction", "tuning", "placement", "convex"),
    *("engine", "torus", "slurm", "scale", "queues", "reading", "environment"),
    *("response", "replay", "load", "plans", "sweep", "workflow", "feedback"),
)
OPENING = """\
# Measured figures

```sh
scripts/benchmark                  # all of them, in about an hour
scripts/benchmark engine --write   # one, and rewrite its section of this page
```

The benchmarks write this page, last on {machine}.
The real logs are from the Parallel Workloads Archive, except ALCF's Theta: `--logs FOLDER` says
where they are. Times vary with the machine, so speed is given as a ratio within one run, of
processor time unless a section says otherwise. The *bare loop* is a SimPy run that submits each job
and waits out its runtime, and schedules nothing.
"""


def method(name: str) -> str:
    """The start of a benchmark's section."""
    text = ast.get_docstring(ast.parse((HERE / f"{name}.py").read_text("utf-8"))) or ""
    title, _, rest = text.partition("\n")
    return f"## {title}\n\n`{name}`: {rest.strip()}\n"


def tables(rows: list[list[Any]]) -> Iterator[str]:
    """Rows in a run that have the same columns share a table."""
    shown = [
        (what, {"Figure": figure} if isinstance(figure, str) else figure)
        for what, figure, _, verdict in rows
        if figure and verdict != SKIPPED
    ]
    for columns, alike in groupby(shown, lambda row: list(row[1])):
        lines = [["Case", *columns], *([what, *cells.values()] for what, cells in alike)]
        head, *body = (f"| {' | '.join(line)} |\n" for line in lines)
        yield "".join([head, "|---" * (len(columns) + 1) + "|\n", *body])


def write(measured: dict[str, list[list[Any]]]) -> None:
    """The sections of the benchmarks that were not run, or that measured nothing, stay."""
    found = re.finditer(r"^## .*\n\n`(\w+)`: (?s:.*?)(?=\n## |\Z)", PAGE.read_text("utf-8"), re.M)
    sections = {each[1]: each[0] for each in found}
    for name, rows in measured.items():
        if own := list(tables(rows)):
            sections[name] = "\n".join([method(name), *own])
    python = ".".join(platform.python_version_tuple()[:2])
    machine = f"{os.cpu_count()}-core {platform.machine()} {platform.system()} with Python {python}"
    kept = (sections[name] for name in BENCHMARKS if name in sections)
    PAGE.write_text("\n".join([OPENING.format(machine=machine), *kept]), "utf-8")
