"""What commands print. Results go to standard output, progress and warnings to standard error."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import rich.progress
import typer
from rich.console import Console
from rich.table import Table

from ..engine.core.notices import Notice
from ..engine.core.progress import Progress
from ..engine.core.scenario import Scenario
from ..engine.sharing import quoted
from ..engine.traces.load import quotable
from ..engine.traces.options import TraceOptions
from ..engine.traces.trust.verdict import Trust


def printable(text: str) -> str:
    """Text from a user's file must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(text: str = "") -> None:
    print(printable(text))


def say_paragraph(lines: Sequence[str]) -> None:
    """After a blank line, unless there is nothing to say."""
    if lines:
        say("\n".join(["", *lines]))


def say_trust(trust: Trust) -> None:
    say_paragraph(trust.sentences())
    if table := trust.table():
        say()
        print_table(table[1:], table[0])


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def tell(notices: Iterable[Notice | str]) -> None:
    for notice in notices:
        warn("Note: " + (notice if isinstance(notice, str) else "\n".join(notice.lines())))


def exit_on_violations(violations: Sequence[str]) -> None:
    for violation in violations:
        warn(f"Audit: {violation}")
    if violations:
        raise typer.Exit(1)


def audit_object(violations: Sequence[str]) -> dict[str, Any]:
    return {"passed": not violations, "violations": violations}


def trust_object(trust: Trust | None) -> dict[str, Any] | None:
    return None if trust is None else trust.plain() | {"sentences": trust.sentences()}


def scenario_object(scenario: Scenario) -> dict[str, Any]:
    if isinstance(scenario, TraceOptions) and scenario.pseudonyms:
        scenario = quoted(quotable(scenario))
    return {"lab": scenario.lab, **scenario.model_dump()}


def print_json(value: Any) -> None:
    print(json.dumps(_plain(value), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    """JSON has no NaN, and knows nothing of NumPy."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> None:
    """The first column is words and the others are figures."""
    table = Table(*header, box=None, show_header=bool(header), pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    for column in table.columns[1:]:
        column.justify = "right"
    console = Console(markup=False, highlight=False, emoji=False, width=200)
    with console.capture() as captured:
        console.print(table)
    sys.stdout.write(captured.get())


def print_first(most: int, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print_table(rows[:most], header)
    if len(rows) > most:
        say(f"... and {len(rows) - most:,} more. --out writes them all.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that shows on a terminal only, and leaves nothing behind."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield Progress()
        return
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
    )
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield Progress(
            lambda done, text: bar.update(task, completed=done, description=printable(text))
        )
