"""A history's headline figures and tables, spelled for reading or as CSV."""

import math

from ...core.export import to_csv
from ...core.units import capitalised, count, number, percent, show
from .history import History
from .question import BY
from .words import share_label

ROWS = 15  # a table is cut to these only if that hides as many again


def tiles(history: History) -> dict[str, str]:
    totals, unit = history.totals, history.unit
    shown = {"Jobs": count(totals["jobs"]), capitalised(f"{unit}-hours"): number(totals["hours"])}
    for name, words in (("utilization", ""), ("utilization_at_most", "at most ")):
        if not math.isnan(totals[name]):
            shown[share_label(history)] = words + percent(totals[name])
    for name in ("gpu_hours", "mean_wait", "mean_wait_with_requeues", "p95_wait", "mean_held"):
        if name in totals:
            heading, kind = _columns(unit)[name]
            shown[heading] = _spelled(totals[name], kind)
    if "lost_hours" in totals and totals["hours"]:
        shown["Failed or lost"] = percent(totals["lost_hours"] / totals["hours"])
    return shown


def _columns(unit: str) -> dict[str, tuple[str, str]]:
    """Each figure's heading, and how it is spelled."""
    return {
        "jobs": ("Jobs", "count"),
        "hours": (capitalised(f"{unit}-hours"), "number"),
        "share": ("Share", "percent"),
        "gpu_hours": ("GPU-hours", "number"),
        "mean_wait": ("Mean wait", "duration"),
        "mean_wait_with_requeues": ("With requeues", "duration"),
        "p95_wait": ("95% wait", "duration"),
        "mean_held": ("Mean held", "duration"),
        "request_ratio": ("Request ÷ runtime", "ratio"),
        "lost_hours": (f"Lost {unit}-hours", "number"),
        "gave_up": ("Gave up", "count"),
    }


def _spelled(value: float, kind: str) -> str:
    if kind == "ratio":
        return show(value, "number") + "×" * math.isfinite(value)
    return show(round(value, 1) if kind == "duration" else value, kind)


def group_rows(
    history: History, by: str, where: str = "the CSV"
) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of a table by group. `where` has the rows that are left out."""
    table = history.breakdowns[by].table
    most = ROWS if len(table) >= 2 * ROWS else len(table)
    columns = {name: how for name, how in _columns(history.unit).items() if name in table}
    rows = [
        [str(group), *(_spelled(row[name], kind) for name, (_, kind) in columns.items())]
        for group, row in table[:most].iterrows()
    ]
    if len(table) > most:
        rows.append([f"and {count(len(table) - most)} more, in {where}", *[""] * len(columns)])
    return [BY[by], *(heading for heading, _ in columns.values())], rows


def files(history: History) -> dict[str, str]:
    """Each table as CSV, by the name of its file. Durations are in seconds."""
    tables = {f"by-{by}": each.table.reset_index() for by, each in history.breakdowns.items()}
    tables["periods"] = history.periods
    hours = f"{history.unit.lower()}_hours"
    units = {"hours": hours, "lost_hours": f"lost_{hours}"}
    return {f"{name}.csv": to_csv(table.rename(columns=units)) for name, table in tables.items()}
