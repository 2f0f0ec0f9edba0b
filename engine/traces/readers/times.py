"""A table's times: when each job arrived, started and ended, and what it asked for."""

import numpy as np

from ...core.arrays import Flags, Floats
from ...tables import Table, key, parse_number
from ...tables.dates import DATELESS
from ...tables.durations import unit_in
from ..draft import NEVER_STARTED, Draft
from ..fields import FIELDS, MOMENTS, TIMED, assignments, stated_units
from ..options import Reading
from ..states import RUNNING
from .cells import unreadable
from .spans import check_runtimes, cut_runaways

_UNIT_NAMES = {0.001: "milliseconds", 60.0: "minutes", 3600.0: "hours", 86400.0: "days"}


def read_times(table: Table, draft: Draft, reading: Reading, implied: dict[str, float]) -> None:
    """Set `submit`, `start`, `runtime` and `requested`, and skip the jobs that never started."""
    columns = draft.columns
    in_minutes = {"requested": 60.0} if key(columns.get("requested", "")) == "timelimitraw" else {}
    stated = stated_units(reading.units)
    implied = {name: unit for name, unit in implied.items() if not unit_in(columns.get(name, ""))}
    units = implied | in_minutes | stated
    unread: dict[str, Flags] = {}
    for name in TIMED:
        if column := columns.get(name):
            if name in MOMENTS:
                column = columns[name] = _with_date(table, column)
                order, zone = reading.date_order, reading.timezone
                # Beside submit times that count from 0, 45000 is no spreadsheet date.
                relative = (draft["submit"] < 3e8).any() and not (draft["submit"] >= 3e8).any()
                unit = units.get(name) or unit_in(column) or (1.0 if relative else None)
                values = table.moments(column, order, zone, unit, strict=False, year=reading.year)
            else:
                values = table.durations(column, units.get(name), strict=False)
            unread[name] = unreadable(table, draft, column, values)
            draft.suspect("unreadable", unread[name])
            draft.values[name] = np.where(values >= 0, values, np.nan)
    for name in assignments(reading.columns, FIELDS, "columns"):
        if implied.get(name) in _UNIT_NAMES and _has_no_unit(name, table, draft, stated):
            draft.notices.append(
                f"'{columns[name]}' was read as {_UNIT_NAMES[implied[name]]}, as this format "
                f"counts it. Set the units to {name}=s if seconds are meant."
            )
    _drop_zero_dates(draft)
    draft.zone = reading.timezone or "UTC"
    draft.zone_assumed = any(columns.get(name) in table.zoneless for name in MOMENTS)
    if key(columns.get("submit", "")) == "eligible":
        draft.notices.append("With no submit time, the time a job became eligible stands in.")
    if "submit" not in columns:
        draft.values["submit"] = draft["start"] - draft["wait"]
    if "start" not in columns:
        draft.values["start"] = draft["submit"] + draft["wait"]
    _unmask_queue(table, draft)
    if "suspended" in columns:
        _doubt_suspension(draft, _has_no_unit("suspended", table, draft, units))
    unit = units.get("runtime") or unit_in(columns.get("runtime", "")) or 1.0
    if _has_no_unit("runtime", table, draft, units):
        unit = _infer_runtime_unit(draft, draft["end"] - draft["start"])
    check_runtimes(table, draft, unit)
    spanned = (draft["end"] - draft["start"]).round(6)
    spanned -= np.where(draft["suspended"] <= spanned, draft["suspended"], 0)
    draft.suspect("times", (spanned < 0) | (draft["start"] < draft["submit"]))

    none = np.zeros(len(table), bool)
    draft.skip("unreadable submit time", unread.get("submit", none))
    if "start" in columns:
        unstarted = np.isnan(draft["start"]) & ~unread["start"]
        if not unstarted.all():
            draft.skip(NEVER_STARTED, unstarted & ~(draft["runtime"] > 0))
    derived = np.isnan(draft["runtime"]) & ~np.isnan(spanned)
    if "runtime" in columns:
        draft.adjust("runtime taken from start and end", derived)
    draft.values["runtime"] = np.where(derived, spanned, draft["runtime"])
    draft.skip("ends before it starts", draft["runtime"] < 0)
    for name, rows in unread.items():
        label = FIELDS[name].label.lower()
        if name in ("submit", "start", "end", "wait", "runtime"):
            draft.skip(f"unreadable {label}", rows & np.isnan(draft["runtime"]))
        draft.adjust(f"unreadable {label}, ignored", rows)
    if _has_no_unit("requested", table, draft, units):
        _infer_request_unit(draft)
    cut_runaways(draft)


def _with_date(table: Table, column: str) -> str:
    """Join a `Submit time` that has only the time of day to its `Submit date`."""
    dates = table.find(key(column).replace("time", "date"))
    if dates in (None, column) or not any(map(DATELESS.fullmatch, table.cells(column)[:20])):
        return column
    days = table.each(str(dates), lambda cell: cell.removesuffix(" 00:00:00") + " ", object)
    joined = f"{dates} + {column}"
    table.columns[joined] = np.where(table.blank(column), "", days + table.texts(column))
    return joined


def _drop_zero_dates(draft: Draft) -> None:
    """Among real dates, 1 January 1970 is how a database writes "never"."""
    anchor = draft["submit"] if "submit" in draft.values else draft["start"]
    if (anchor > 3e8).sum() * 2 > (anchor >= 0).sum():
        for name in MOMENTS:
            draft.values[name] = np.where(draft[name] > 86400, draft[name], np.nan)


def _unmask_queue(table: Table, draft: Draft) -> None:
    """Some GPU logs give the name `queue` to the time spent in it."""
    column = draft.columns.get("queue")
    if column is None or not all(cell[:1].isdigit() for cell in table.cells(column)[:5]):
        return
    waits = draft["start"] - draft["submit"]
    cells = table.each(column, parse_number)
    if (waits > 0).any() and (abs(cells - waits) <= 1)[waits > 0].mean() > 0.9:
        draft.columns.setdefault("wait", draft.columns.pop("queue"))
        draft.texts.pop("queue", None)


def _doubt_suspension(draft: Draft, bare: bool) -> None:
    """A column of that name may also say when a job was suspended, or how often."""
    paused = draft["suspended"]
    moments = paused > np.fmin(draft["end"] - draft["start"] + 3600, 3e8)
    counts = (
        bare and draft.format == "table" and "end" in draft.columns and not (paused >= 60).any()
    )
    if counts or moments.sum() * 2 > (paused > 0).sum():
        del draft.values["suspended"], draft.columns["suspended"]
    else:
        draft.values["suspended"] = np.where(moments, 0, paused)


def _has_no_unit(name: str, table: Table, draft: Draft, units: dict[str, float]) -> bool:
    column = draft.columns.get(name)
    if column is None or name in units or unit_in(column):
        return False
    return not any(
        ":" in cell or cell[-1:] in tuple("smhd") for cell in _valued(name, table, draft)
    )


def _valued(name: str, table: Table, draft: Draft) -> list[str]:
    rows = np.flatnonzero(draft[name] > 0)[:100]
    cells: list[str] = table.cells(draft.columns[name])[rows].tolist()
    return cells


def _infer_runtime_unit(draft: Draft, spanned: Floats) -> float:
    both = (spanned > 0) & (draft["runtime"] > 0)
    if not both.any():
        return 1.0
    ratio = float(np.median(spanned[both] / draft["runtime"][both]))
    for unit, name in _UNIT_NAMES.items():
        if abs(ratio / unit - 1) < 0.1:
            draft.values["runtime"] = (draft["runtime"] * unit).round(6)
            column = draft.columns["runtime"]
            draft.notices.append(f"'{column}' was read as {name}, which fits the starts and ends.")
            return unit
    return 1.0


def _infer_request_unit(draft: Draft) -> None:
    both = draft.kept & (draft["runtime"] > 0) & (draft["requested"] > 0) & ~draft.in_state(RUNNING)
    used = draft["runtime"][both] / draft["requested"][both]
    if not both.any() or (used > 2).mean() < 0.3:
        return
    column = draft.columns["requested"]
    if "limit" in key(column) and (used > 2 * 60).mean() < 0.02:
        draft.values["requested"] = draft["requested"] * 60
        draft.notices.append(
            f"'{column}' was read as minutes, as Slurm stores it: in seconds, jobs would far "
            "outlast their limits. Set the units to requested=s if seconds are meant."
        )
    else:
        draft.notices.append(
            f"Many jobs ran over twice as long as '{column}' says. If it is not in seconds, "
            "set the units, as in requested=min."
        )
