"""Periods that follow the calendar in a log's own zone. Times are seconds into the log."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.durations import DAY
from ...core.errors import InputError
from ...core.units import clock, count

MOST_PERIODS = 2000


class Period(NamedTuple):
    seconds: int  # in a log with no dates
    rule: str  # pandas's name for it
    label: str


PERIODS = {
    "minute": Period(60, "min", "%Y-%m-%d %H:%M"),
    "quarter-hour": Period(900, "15min", "%Y-%m-%d %H:%M"),
    "hour": Period(3600, "h", "%Y-%m-%d %H:%M"),
    "day": Period(DAY, "D", "%Y-%m-%d"),
    "week": Period(7 * DAY, "W", "week of %Y-%m-%d"),
    "month": Period(30 * DAY, "M", "%B %Y"),
    "year": Period(365 * DAY, "Y", "%Y"),
}


def fitting_period(span: float, most: int = 100) -> str:
    """The shortest that gives no more than about `most` periods."""
    return next((name for name, p in PERIODS.items() if span <= most * p.seconds), "year")


class Calendar(NamedTuple):
    origin: float | None  # time 0 in seconds since 1970, if the log has dates
    zone: str

    def edges(self, begin: float, end: float, period: str) -> Floats:
        """`begin`, each start of a period after it, and `end`."""
        seconds, rule, _ = PERIODS[period]
        if end - begin > MOST_PERIODS * seconds:
            raise InputError(
                f"That makes {count((end - begin) / seconds)} periods, and the limit is "
                f"{count(MOST_PERIODS)}. Choose a longer period, or select less of the log.",
                "period",
            )
        if self.origin is None:
            starts = np.arange(begin // seconds * seconds, end, seconds)
        elif seconds < DAY:
            # An hour is an hour whatever the clocks do, but some zones are half an hour out.
            wall = self.dates([begin]).tz_localize(None)
            starts = np.arange(begin - (wall - wall.floor(rule))[0].total_seconds(), end, seconds)
        else:
            first, last = self.dates([begin, end]).tz_localize(None)
            midnights = pd.period_range(first, last, freq=rule).start_time
            zoned = midnights.tz_localize(
                self.zone, ambiguous=np.ones(len(midnights), bool), nonexistent="shift_forward"
            )
            starts = np.array([date.timestamp() for date in zoned]) - self.origin
        return np.concatenate([[begin], starts[(starts > begin) & (starts < end)], [end]])

    def dates(self, times: Floats | list[float]) -> pd.DatetimeIndex:
        milliseconds = np.round((np.asarray(times) + (self.origin or 0)) * 1000).astype(np.int64)
        return pd.DatetimeIndex(pd.to_datetime(milliseconds, unit="ms", utc=True)).tz_convert(
            self.zone
        )

    def moment(self, time: float) -> str:
        return clock(time) if self.origin is None else f"{self.dates([time])[0]:%Y-%m-%d %H:%M}"

    def names(self, starts: Floats, period: str) -> list[str]:
        if self.origin is None:
            return [f"from {clock(start)}" for start in starts]
        return list(self.dates(starts).strftime(PERIODS[period].label))
