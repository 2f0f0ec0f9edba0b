"""The Standard Workload Format, and the Grid Workloads Format, which extends it."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.intake import LATER_STRETCH
from ...core.progress import Progress
from ...tables import Content, parse_number
from ...tables.names import clean, is_blank
from ..draft import NEVER_STARTED, Draft
from ..options import is_zone
from ..states import CANCELLED, COMPLETED, FAILED
from .cells import among

POSITIONS = {
    **{"job_id": 0, "submit": 1, "wait": 2, "runtime": 3, "cpus": 4, "requested_cpus": 7},
    **{"requested": 8, "state": 10, "user": 11, "name": 13, "queue": 14, "partition": 15},
}
# GWF agrees up to the partition. Memory is in KB for each processor.
_DETAILS = {"memory": 6, "requested_memory": 9, "group": 12, "dependencies": 16}
_TEXTS = ("job_id", "user", "name", "queue", "partition", "group", "dependencies")
_STATES = np.array([FAILED, COMPLETED, "", COMPLETED, FAILED, CANCELLED, ""], object)
_PARTIAL = (2, 3, 4)  # the states of one stretch of a job that was checkpointed or swapped out
_HEADER = re.compile(r"(?:[ \t]*+(?:[;#].*+)?(?:\n|\Z))*+")
_BLOCK = 2**23


def split_header(text: str) -> tuple[str, list[str]]:
    """The opening comments, and a sample of the rows after them."""
    found = _HEADER.match(text)
    header = found[0] if found else ""
    lines = text[len(header) : len(header) + 2**16].split("\n")[:100]
    return header, [line for line in lines if line.strip()[:1] not in ("", ";", "#")]


def looks_like(content: Content) -> str | None:
    """`swf`, `gwf` or None."""
    header, lines = split_header(content.text)
    rows = [line.partition(";")[0].split() for line in lines]
    declared = re.search(r"(?im)^\s*;\s*(version|max(jobs|procs|nodes|records))\s*:", header)
    widths = [len(row) for row in rows if len(row) >= 5 and all(map(_is_number, row[1:5]))]
    if len(widths) * 2 <= len(rows):
        return "swf" if declared and not rows else None
    if not widths or (not declared and not _is_number(rows[0][1 % len(rows[0])]) and not header):
        return None  # a row of names comes first
    width = Counter(widths).most_common(1)[0][0]
    if width >= 29 and not declared:
        return "gwf"
    return "swf" if width >= 17 or declared else None


def _is_number(text: str) -> bool:
    return not math.isnan(_number(text))


def _number(cell: object) -> float:
    # Neither format groups thousands, so a comma can only be a decimal one.
    return parse_number(clean(cell).replace(",", ".") if isinstance(cell, str) else cell)


def read_swf(content: Content, format: str, progress: Progress) -> Draft:
    header, sample = split_header(content.text)
    tabs = format == "gwf" and all("\t" in line for line in sample)
    widths = Counter(
        len(line.rstrip().split("\t") if tabs else line.partition(";")[0].split())
        for line in sample
    )
    usual = max(widths, key=lambda width: (widths[width], width), default=18)
    if not 5 <= usual <= 200:
        raise InputError(
            f"'{content.name}' is not in {format.upper()} format: its rows have {usual} fields, "
            f"not {18 if format == 'swf' else 29}. Let the format be found from the file.",
            "format",
        )
    needed = min(usual, 18)
    positions = POSITIONS | _DETAILS
    if format == "gwf":
        del positions["dependencies"]
    used = sorted({*positions.values(), needed - 1, usual})
    blocks = []
    for fraction, block in _blocks(content.text, header, tabs, used):
        progress.report(fraction, "Reading")
        blocks.append(block)
    rows = pd.concat(blocks)
    draft = Draft(content.name, format, rows.index.to_numpy(), notices=list(content.notices))
    draft.skip(f"fewer than {needed} fields", rows[needed - 1].isna().to_numpy())
    if not tabs:
        draft.adjust("more fields than the other rows", rows[usual].notna().to_numpy())
    for name, position in list(positions.items()):
        if name in _DETAILS and (rows[position] == -1).all():
            del positions[name]
        elif name in _TEXTS:
            draft.texts[name] = _texts(rows[position])
        else:
            draft.values[name] = _numbers(rows[position], name, draft)
    if rows[0].dtype.kind == "i":
        draft.values["job_number"] = rows[0].to_numpy(float)
    _join_partial_runs(draft)
    status = draft.values.pop("state")
    draft.texts["state"] = _STATES[np.where(np.isin(status, range(6)), status, -1).astype(int)]
    # The archive's logs count a job of no length whose processors are only unknown (-1).
    unserved = (draft["runtime"] < 0) | ((draft["runtime"] == 0) & (draft["cpus"] == 0))
    draft.skip(NEVER_STARTED, (status == 5) & unserved)
    allocated = draft["cpus"] > 0
    draft.adjust("size taken from the request", ~allocated)
    draft.values["size"] = np.where(allocated, draft["cpus"], draft["requested_cpus"])
    draft.values["start"] = draft["submit"] + np.where(draft["wait"] >= 0, draft["wait"], np.nan)
    asked = np.where(draft["requested_cpus"] > 0, draft["requested_cpus"], draft["size"])
    for name, processors in (("memory", draft["size"]), ("requested_memory", asked)):
        if name in positions:
            draft.values[name] = np.where(draft[name] > 0, draft[name] * processors / 1024, np.nan)
    if "dependencies" in positions:
        after = draft.texts["dependencies"]
        draft.texts["dependencies"] = np.where(among(after, "", "0"), "", "afterany:" + after)
    del draft.values["cpus"], draft.values["requested_cpus"]  # the size says as much
    draft.columns = {name: f"field {position + 1}" for name, position in positions.items()}
    _read_header(header, draft)
    return draft


def _blocks(
    text: str, header: str, tabs: bool, used: list[int]
) -> Iterator[tuple[float, pd.DataFrame]]:
    """The fields at the `used` positions, indexed by line."""
    # A row of names fixes the width, whatever the first row of data has.
    names = "\t".join(map(str, range(used[-1] + 1))) + "\n"
    start, line = len(header), header.count("\n") + 1
    while True:
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        block = text[start:end]
        if "#" in block or ";" in block:
            block = re.sub(r"(?m)^[ \t]*[#;].*" + ("" if tabs else "|;.*"), "", block)
        rows = pd.read_csv(
            io.BytesIO((names + block.replace("\xa0", " ")).encode()),
            sep="\t" if tabs else r"\s+",
            usecols=used,
            index_col=False,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        ).set_axis(used, axis=1)
        rows.index += line
        line += len(rows)
        yield end / len(text), rows.dropna(how="all") if rows[0].hasnans else rows
        if (start := end) >= len(text):
            return


def _numbers(column: pd.Series, name: str, draft: Draft) -> Floats:
    if column.dtype.kind in "iuf":
        return np.asarray(column, float).clip(-1e15, 1e15).round(6)
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    values: Floats = np.array([_number(cell) for cell in cells])[codes]
    unreadable = np.isnan(values) & ~np.array([is_blank(str(cell)) for cell in cells], bool)[codes]
    if name in ("submit", "runtime", "cpus"):
        draft.skip(f"unreadable {name.replace('cpus', 'size')}", unreadable)
    elif name != "state":
        draft.adjust(f"unreadable {name.replace('_', ' ')}, ignored", unreadable)
    return values


def _texts(column: pd.Series) -> NDArray[Any]:
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    if cells.dtype.kind == "i":
        spelled = np.array(list(map(str, cells.tolist())), object)
    else:
        spelled = np.array([re.sub(r"[.,]0+$", "", clean(str(cell))) for cell in cells], object)
    spelled[(spelled == "-1") | (spelled == "nan")] = ""
    texts: NDArray[Any] = spelled[codes]
    return texts


def _join_partial_runs(draft: Draft) -> None:
    """A job that was swapped out has a row for each stretch, and should have one for the whole."""
    partial = np.isin(draft["state"], _PARTIAL) & draft.kept
    if not partial.any():
        return
    ids = pd.Series(draft.texts["job_id"], dtype=object)
    partial &= (ids.duplicated(keep=False) & (ids != "")).to_numpy()
    whole = ~partial & draft.kept & ids.isin(ids[partial]).to_numpy()
    times = pd.DataFrame({name: draft[name] for name in ("submit", "wait", "runtime")})[partial]
    values = {name: draft[name].copy() for name in ("runtime", "state")}
    values["suspended"] = np.zeros(len(ids))
    summaries = dict(zip(ids[whole], np.flatnonzero(whole), strict=True))
    cells = times.clip(lower=0).to_numpy()
    for job, at in times.groupby(ids[partial]).indices.items():
        rows, (submit, wait, runtime) = times.index[at], cells[at].T
        row = summaries.get(job, rows[0])
        partial[row] = False
        if row == rows[0]:
            values["runtime"][row], values["state"][row] = runtime.sum(), draft["state"][rows[-1]]
        # A later stretch with no submit time of its own has waited since the one before.
        between = submit[-1] + wait[-1] - submit[0] - wait[0] - runtime[:-1].sum()
        values["suspended"][row] = max(0, between) if submit[-1] > submit[0] else wait[1:].sum()
    draft.values |= values
    draft.skip("part of a job that has its own row", partial & ids.isin(summaries).to_numpy())
    draft.skip(LATER_STRETCH, partial)


def _read_header(header: str, draft: Draft) -> None:
    facts: dict[str, str] = {}
    for name, value in re.findall(r"(?m)^[ \t]*[;#][ \t]*(\w+)[ \t]*:[ \t]*(.*)", header):
        facts.setdefault(name.lower(), value.strip())
        titled = re.fullmatch(r"(\d+)[ \t]+([\w.-]+)", value.strip())
        if titled and name.lower() in ("queue", "partition"):
            draft.titles.setdefault(name.lower(), {})[titled[1]] = titled[2]

    def leading(name: str) -> int | None:
        found = re.match(r"[0-9]{1,3}(,[0-9]{3}){1,3}\b|[0-9]{1,12}", facts.get(name, ""))
        return (int(found[0].replace(",", "")) or None) if found else None

    draft.processors = leading("maxprocs") or leading("maxnodes")
    draft.epoch = leading("unixstarttime")
    if is_zone(facts.get("timezonestring", "")):
        draft.zone = facts["timezonestring"]
    if donor := facts.get("acknowledge"):
        place = facts.get("installation")
        draft.credit = (f"{place}: " if place else "")[:200] + f"log provided by {donor[:200]}."
