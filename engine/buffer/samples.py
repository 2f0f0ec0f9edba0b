"""The built-in inflows. `python -m schedscope.engine.buffer.samples` prints the one in a file."""

import sys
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
}


def archive_ingest() -> pd.DataFrame:
    """A skewed inflow with a daily cycle, so that the forecast meets what it does not model."""
    hours = np.arange(6 * 7 * 24)
    noise = fractional_noise(0.85, len(hours), 1, np.random.default_rng(0))[0]
    terabytes = 12 * np.exp(0.35 * noise) * (1 + 0.15 * np.cos(2 * np.pi * hours / 24))
    times = pd.date_range("2025-03-03", periods=len(hours), freq="h")
    return pd.DataFrame({"time": times, "ingest_tb": terabytes.round(2)})


if __name__ == "__main__":
    archive_ingest().to_csv(sys.stdout, index=False, lineterminator="\n")
