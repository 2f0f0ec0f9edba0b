"""The built-in inflows. `python -m schedscope.engine.buffer.samples` FILE` prints a file."""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.sources import Sample
from .noise import fractional_noise


class Telescope(NamedTuple):
    rate: float  # TB/s
    capacity: float  # PB


TELESCOPES = {"ska-low": Telescope(0.389, 46.0), "ska-mid": Telescope(0.371, 39.0)}

# Most months do not overflow, so the page opens on one that does, and then recovers.
_EVENTFUL = 55

SAMPLES = {
    "ska-low": Sample("SKA-Low, 0.389 TB/s", None, {"seed": _EVENTFUL, "capacity": 46}),
    "ska-mid": Sample("SKA-Mid, 0.371 TB/s", None, {"seed": _EVENTFUL, "capacity": 39}),
    "archive": Sample("Archive ingest (synthetic file)", "archive-ingest.csv"),
    "ska-plan": Sample(
        "Observing plan (invented)",
        "ska-plan.csv",
        {"capacity": 46, "rate_error": 0.1, "runtime_error": 0.2, "surprises": 3}
        | {"storage_price": "$90 per TB", "island_price": "$400k"},
    ),
}


def archive_ingest() -> pd.DataFrame:
    """A skewed inflow with a daily cycle, so that the forecast meets what it does not model."""
    hours = np.arange(6 * 7 * 24)
    noise = fractional_noise(0.85, len(hours), 1, np.random.default_rng(0))[0]
    terabytes = 12 * np.exp(0.35 * noise) * (1 + 0.15 * np.cos(2 * np.pi * hours / 24))
    times = pd.date_range("2025-03-03", periods=len(hours), freq="h")
    return pd.DataFrame({"time": times, "ingest_tb": terabytes.round(2)})


class _Kind(NamedTuple):
    name: str
    share: float  # of the observations
    hours: tuple[int, ...]
    rate: int  # GB/s
    effort: float  # hours of work at speed 1, for each hour of observing
    workflow: str
    beside: bool = False  # it shares the array with the observation before it


_KINDS = (
    _Kind("EoR deep field", 0.16, (6, 8), 400, 26, "imaging"),
    _Kind("Continuum survey", 0.26, (4, 5, 6), 320, 14, "imaging"),
    _Kind("HI cube", 0.12, (4, 6), 480, 19, "fork-join"),
    _Kind("Pulsar search", 0.16, (3, 4), 160, 26, ""),
    _Kind("Pulsar timing", 0.1, (2, 3), 20, 2, "", beside=True),
    _Kind("Transient watch", 0.08, (6, 8), 70, 5, "", beside=True),
    _Kind("Calibration", 0.12, (1,), 300, 6, ""),
)


def ska_plan() -> pd.DataFrame:
    """Three weeks at rates near SKA-Low's, with a working day of maintenance in each."""
    rng, rows, seen = np.random.default_rng(9), [], Counter[str]()
    last, free, shared = 0, 0, True
    while free < 21 * 24:
        kind = _KINDS[rng.choice(len(_KINDS), p=[each.share for each in _KINDS])]
        if kind.beside and shared:
            continue
        shared = kind.beside
        hours, seen[kind.name] = int(rng.choice(kind.hours)), seen[kind.name] + 1
        if not kind.beside:
            last = free + int(rng.integers(0, 3))
            last += (64 - last % 168) * (56 - hours < last % 168 < 64)
            free = last + hours
        start = pd.Timestamp("2029-03-05") + pd.Timedelta(hours=last + kind.beside)
        work = round(kind.effort * hours * rng.uniform(0.8, 1.2))
        name = f"{kind.name} {seen[kind.name]}"
        when, rate = f"{start:%Y-%m-%d %H:%M}", f"{kind.rate} GB/s"
        rows.append((name, when, f"{hours}h", rate, f"{work}h", kind.workflow))
    return pd.DataFrame(rows, columns=["name", "start", "duration", "rate", "work", "workflow"])


if __name__ == "__main__":
    made = ska_plan() if sys.argv[1:] == ["ska-plan.csv"] else archive_ingest()
    made.to_csv(sys.stdout, index=False, lineterminator="\n")
