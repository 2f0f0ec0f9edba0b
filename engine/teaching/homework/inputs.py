"""A lesson's inputs, as homework reads them: where their times are, and what a student is shown."""

import csv
import io
import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from ...core.quantities import TIMES, read_if_able
from ...labs import get_lab
from ...tables import key, parse_duration, parse_number, read_content
from ...tables.content import text_content
from ...tables.durations import unit_in
from ...tables.layout import text_layout
from ...tables.rows import FIXED, SPACES, split_line
from ...tables.table import keys_of
from ..lesson import Lesson

SMALL_SAMPLE = 5000  # bytes

_MOMENTS = {"submit", "submittime", "submitted", "subtime", "arrival", "arrivaltime", "arrives"}
_LENGTHS = {
    *("runtime", "runtimeinseconds", "elapsed", "duration", "time", "cost", "work", "length"),
    *("requested", "requestedtime", "reqtime", "timelimit", "walltime", "limit", "estimate"),
}
_RECORDED = {"start", "starttime", "end", "endtime", "finish", "finishtime", "wait", "waittime"}
_SWF = ("job", "submit (s)", "", "runtime (s)", "size", "", "", "", "requested (s)")
_MEMBER = re.compile(r'("(\w+)"\s*:\s*)([\d.]+)(?=\s*[,}])')
_EDIT = re.compile(r"\b((submit|runtime|requested)\s*=)([^,;]+)")


class Time(NamedTuple):
    seconds: float
    is_moment: bool  # else it is a length
    grain: float  # a round figure is a multiple of this
    figure: float  # as it is written, or NaN if that is no bare number


Change = Callable[[Time], float]


class _Layout(NamedTuple):
    header: tuple[str, ...]
    separator: str
    first: int  # the index of the first line of data


def with_samples(lesson: Lesson) -> Lesson:
    """A small sample becomes an input of the lesson's own, whose times can then be varied."""
    lab, inputs, runs = get_lab(lesson.lab), dict(lesson.inputs), {}
    for name in lesson.runs:
        source = str(options_of(lesson, name)["source"])
        is_sample = source in lab.samples and source not in lesson.inputs
        path = lab.inputs("source").locate(source).path if is_sample else None
        if path and path.is_file() and path.stat().st_size < SMALL_SAMPLE:
            source = path.name.removesuffix(".gz")
            inputs.setdefault(source, read_content(path).text)
        runs[name] = lesson.runs[name] | {"source": source}
    return lesson.model_copy(update={"inputs": inputs, "runs": runs})


def options_of(lesson: Lesson, run: str) -> dict[str, Any]:
    first = next(iter(lesson.inputs or get_lab(lesson.lab).samples))
    options = {"source": first} | lesson.scenario | lesson.runs[run]
    return {name.replace("-", "_"): value for name, value in options.items() if name != "label"}


def retimed(lesson: Lesson, change: Change) -> Lesson:
    """With each time in its inputs and options put through `change`."""
    kind = get_lab(lesson.lab).scenario_type

    def option(name: str, value: Any) -> Any:
        if name == "edits":
            return _EDIT.sub(lambda m: m[1] + _cell(m[3], m[2], change), str(value))
        unit = kind.unit_of(name) if name in kind.options() else ""
        seconds = read_if_able(str(value), unit) if unit in TIMES else None
        if not seconds or seconds < 0:
            return value
        return _cell(f"{seconds:.15g}", "submit" if unit == "clock" else "time", change) + " s"

    def options(values: dict[str, Any]) -> dict[str, Any]:
        return {name: option(name.replace("-", "_"), value) for name, value in values.items()}

    changed = {
        "inputs": {name: _input(text, change) for name, text in lesson.inputs.items()},
        "scenario": options(lesson.scenario),
        "runs": {name: options(values) for name, values in lesson.runs.items()},
    }
    return lesson.model_copy(update=changed)


def shown(text: str) -> list[list[str]] | str:
    """As a table if it is one. Comments and recorded results could give an answer away."""
    if not (layout := _layout(text)):
        lines = text.strip().splitlines()
        return "\n".join(re.sub(r"\s+#.*", "", line) for line in lines if not _is_comment(line))
    kept = [at for at, name in enumerate(layout.header) if name and key(name) not in _RECORDED]
    rows = [_cells(line, layout) for line in text.splitlines()[layout.first :]]
    table = [list(layout.header), *filter(None, rows)]
    return [[row[at].strip() if at < len(row) else "" for at in kept] for row in table]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", ";", "//"))


@lru_cache(maxsize=256)
def _layout(text: str) -> _Layout | None:
    """Of a table that has a column of times."""
    rows = [line.split() for line in text.splitlines() if line.strip() and not _is_comment(line)]
    if rows and all(len(cells) == 18 and cells[0].isdigit() for cells in rows):
        return _Layout(_SWF, SPACES, 0)
    if not rows or (content := text_content(text.encode(), "input")).kind != "text":
        return None
    found = text_layout(content, _MOMENTS | _LENGTHS)
    if not (found.header and found.score[0]) or found.separator == FIXED:
        return None
    return _Layout(tuple(found.header), found.separator, found.start)


def _cells(line: str, layout: _Layout) -> list[str]:
    if not line.strip() or _is_comment(line):
        return []
    return line.split() if layout.separator == SPACES else split_line(line, layout.separator)


def _input(text: str, change: Change) -> str:
    if not (layout := _layout(text)):
        return _MEMBER.sub(lambda m: m[1] + _cell(m[3], m[2], change), text)
    out = io.StringIO()
    writer = csv.writer(out, delimiter=layout.separator, lineterminator="\n")
    for index, line in enumerate(text.splitlines()):
        if index >= layout.first and (cells := _cells(line, layout)):
            names = [*layout.header, *[""] * len(cells)]
            writer.writerow(_cell(cell, names[at], change) for at, cell in enumerate(cells))
        else:
            out.write(line + "\n")
    return out.getvalue()


def _cell(text: str, column: str, change: Change) -> str:
    keys, unit = set(keys_of(column)), unit_in(column) or 1.0
    seconds = parse_duration(text, unit) if keys & (_MOMENTS | _LENGTHS) else math.nan
    if not 0 < seconds < 1e8:  # beyond that, it is a date
        return text
    figure = parse_number(text)
    if math.isnan(figure):
        grain = 1.0
    else:
        grain = unit / 10 ** len(f"{figure:f}".rstrip("0").partition(".")[2])
    if grain == 1 and not seconds % 60:
        grain = 60.0
    new = change(Time(seconds, bool(keys & _MOMENTS), grain, figure))
    if new == seconds:
        return text
    if not math.isnan(figure):
        return f"{new / unit:.10g}"
    if ":" in text:
        return f"{new // 3600:02.0f}:{new // 60 % 60:02.0f}:{new % 60:02.0f}"
    return f"{new:.10g}s" if new % 60 else f"{new / 60:.10g}min"
