"""A job's runtime, checked against its start and end."""

import re

import numpy as np
import pandas as pd

from ...core.arrays import Flags, Floats
from ...core.durations import DAY, HOUR
from ...tables import Table
from ..draft import MAX_SECONDS, Draft
from ..states import RUNNING, SUSPENDED

_STEPS = (6, 8.64, 36, 86.4, 300, 360, 864, 900, HOUR)  # with tenths of an hour, and the like
_OFFSET = re.compile(r"(?i):\d\d(\.\d+)? ?(z|[+-]\d\d(:?\d\d)?|utc|gmt|[a-z]{1,2}[sde]t)\b")


def check_runtimes(table: Table, draft: Draft, unit: float) -> None:
    """Settle `runtime` and `suspended`. `unit` is that of the runtime's column, in seconds."""
    span = (draft["end"] - draft["start"]).round(6)
    running = draft.in_state(RUNNING, SUSPENDED)  # its end, if it has one, is a forecast
    timed = draft.kept & (draft["runtime"] >= 0) & ~np.isnan(span) & ~running
    if not timed.any():
        return
    slack = 2 + _rounding(draft, timed, unit)
    paused = np.nan_to_num(draft["suspended"])
    # Some schedulers count the time suspended as runtime.
    counted = timed & (paused > slack) & (abs(span - draft["runtime"]) <= slack)
    draft.values["runtime"] = np.where(counted, (span - paused).clip(0), draft["runtime"])
    timed &= ~_clock_changes(table, draft, timed, span - paused - draft["runtime"], slack)
    if _is_no_runtime(draft, timed & (span >= 0), span, slack):
        draft.values["runtime"] = np.where(running, np.nan, (span - paused).clip(0))
        return
    gap = span - paused - draft["runtime"]
    # Slurm's three agree to the second. Elsewhere, a prologue and an epilogue lie between them.
    exact = draft.is_slurm
    longer = timed & (-gap > slack + (0 if exact else span / 100))
    shorter = timed & (gap > slack + (0 if exact else np.minimum(span / 4, 60) + span / 100))
    draft.suspect("times", longer)
    column = draft.columns["runtime"]
    if (longer & (span > 0)).any():
        draft.values["runtime"] = np.where(
            longer & (span > 0), (span - paused).clip(0), draft["runtime"]
        )
        draft.adjust("runtime longer than from start to end, which is used", longer & (span > 0))
        draft.warn(
            longer & (span > 0),
            f"'{column}' is longer than the time from start to end, which is used instead. To "
            "keep it, ignore the ends: set the columns to end=.",
        )
    draft.adjust("end not after the start, ignored", longer & (span <= 0))
    if not exact and shorter.sum() * 2 > timed.sum():
        draft.adjust("runtime shorter than from start to end", shorter)
        draft.warn(
            shorter,
            f"'{column}' is well short of the time from start to end. If it is not how long a job "
            "held its nodes, or not in seconds, set the columns to runtime= or give its unit.",
        )
        shorter[:] = False
    draft.adjust("runtime shorter than from start to end, taken as suspended", shorter)
    if shorter.any() or "suspended" in draft.values:
        draft.values["suspended"] = np.where(shorter, paused + gap, paused)


def cut_runaways(draft: Draft) -> None:
    """Slurm's database keeps a job running for ever if it missed the job's end."""
    runtime, limit = draft["runtime"], draft["requested"]
    open_ended = draft.in_state(RUNNING)
    if draft.is_slurm and "end" in draft.columns and "state" not in draft.columns:
        open_ended = np.isnan(draft["end"])
    if not (open_ended := open_ended & draft.kept).any():
        return
    cure = " sacctmgr show runawayjobs lists such jobs." * draft.is_slurm
    if longest := np.nan_to_num(runtime[draft.kept & ~open_ended]).max(initial=0):
        longest = max(longest, limit[limit < MAX_SECONDS].max(initial=0))
        draft.warn(
            open_ended & ~(limit > 0) & (runtime > 2 * longest + 7 * DAY),
            "a job with no limit is still running, far longer than any other, so its end was "
            f"probably never recorded. It is replayed as it is; remove the row if so.{cure}",
        )
    if (lost := open_ended & (limit > 0) & (runtime > 2 * limit + DAY)).any():
        times = f"{(runtime[lost] / limit[lost]).max():,.0f}"
        draft.adjust("runaway job, cut to its limit", lost)
        draft.warn(
            lost,
            f"a job is still running, up to {times} times past its limit, so its end was probably "
            f"never recorded. It is replayed up to its limit.{cure}",
        )
        draft.values["runtime"] = np.where(lost, limit, runtime)


def _rounding(draft: Draft, timed: Flags, unit: float) -> float:
    """How far rounding alone can part a runtime from the time between start and end."""
    times, runtimes = np.append(draft["start"][timed], draft["end"][timed]), draft["runtime"][timed]
    # Times as round as the runtimes are exact, and so are Slurm's few that happen to be round.
    steps = () if draft.is_slurm and len(runtimes) < 10 else _STEPS
    coarse = (step for step in steps if not _step(runtimes, step))
    fractions = (unit / 1000, unit / 100, unit / 10, unit) if unit >= 60 else ()
    return _step(times - times[0], 60, DAY, *coarse) + _step(runtimes, 60, *fractions)


def _step(values: Floats, *steps: float) -> float:
    """The coarsest of these steps to which all the values were rounded, else 0."""
    fitting = (
        step
        for step in steps
        if all(
            np.allclose(part / step, (part / step).round(), 0, 1e-4)
            for part in (values[:99], values)
        )
    )
    return max(fitting, default=0.0)


def _is_no_runtime(draft: Draft, timed: Flags, span: Floats, slack: float) -> bool:
    """Whether the whole column holds something else. Says so."""
    runtime, wait = draft["runtime"], draft["start"] - draft["submit"]
    wrong = timed & (abs(runtime - span) > slack)
    if not wrong.any():
        return False

    def usually(rows: Flags, of: Flags) -> bool:
        return bool((rows & of).sum() >= 0.9 * of.sum() > 0)

    longer = wrong & (runtime > span)
    if usually(abs(runtime - span - wait) <= slack, wrong | (timed & (wait > slack))):
        meaning = "includes the wait"
    elif usually(runtime == draft["requested"], timed) and wrong.sum() * 3 >= timed.sum():
        meaning = "repeats the requested time"
    elif (
        "requested" not in draft.columns
        and longer.sum() * 2 > timed.sum()
        and _step(runtime[timed], 60)
    ):
        meaning = "looks like the requested time, and is taken as that"
        draft.values["requested"], draft.columns["requested"] = runtime, draft.columns["runtime"]
    else:
        return False
    column = draft.columns.pop("runtime")
    draft.warn(
        wrong,
        f"'{column}' contradicts the start and end: it {meaning}. Runtimes are from start to end.",
    )
    return True


def _clock_changes(table: Table, draft: Draft, timed: Flags, gap: Floats, slack: float) -> Flags:
    """The jobs whose span is an hour out because their night was.

    Clocks change early on a weekend in spring or autumn, for every job that is running then.
    """
    shifted = np.zeros(len(gap), bool)
    out = timed & (abs(abs(gap) - HOUR) <= min(slack, 300)) & (draft["start"] > 3e8)
    if not out.any():
        return shifted
    cell = table.cells(draft.columns["end"])[np.argmax(out)]
    if _OFFSET.search(cell) or re.fullmatch(r"\d{9,13}([.,]\d*)?|\d{15,}", cell):
        return shifted
    first, last = (pick(draft["start"], draft["end"]) for pick in (np.minimum, np.maximum))
    if draft.zone != "UTC":  # only the repeated hour is still in doubt
        return _near_change(first, out, draft.zone) | _near_change(last, out, draft.zone)
    days = np.arange(first[out].min() // DAY, min(last[out].max(), 5e9) // DAY + 1)[:20_000]
    dates = pd.to_datetime(days, unit="D")
    agreeing = timed & (abs(gap) <= slack)
    for night in days[(dates.day_of_week >= 4) & dates.month.isin([3, 4, 9, 10, 11])] * DAY:
        across = out & (first <= night + 4 * HOUR) & (last >= night)
        if across.any() and not (agreeing & (first <= night) & (last >= night + 4 * HOUR)).any():
            shifted |= across
    draft.warn(
        shifted,
        "start and end disagree with the runtime by exactly an hour, so the clocks probably "
        "changed. Set the time zone to allow for it.",
    )
    return shifted


def _near_change(times: Floats, rows: Flags, zone: str) -> Flags:
    rows = rows & (times < 5e9) & (times > 0)
    before, after = (
        pd.to_datetime(times[rows] + shift, unit="s", utc=True).tz_convert(zone).tz_localize(None)
        for shift in (-HOUR, HOUR)
    )
    rows[rows] = abs((after - before).total_seconds() - 2 * HOUR) > 1
    return rows
