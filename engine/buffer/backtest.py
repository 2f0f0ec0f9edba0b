"""A rolling test of the forecast of the inflow's total, against forecasts that need no model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from .forecast import WINDOW, Z95, Forecaster

METHODS = {
    "model": "Long memory (this lab)",
    "mean": "Mean so far",
    "recent": "Same as the last horizon",
    "last": "Same as the last step",
}
_COLUMNS = ("seen", "actual", *METHODS, "model_margin", "mean_margin")


def backtest(forecaster: Forecaster, origins: Iterable[int]) -> pd.DataFrame:
    """A row for each origin whose horizon lies inside the series. Margins are 95% half-widths."""
    values, horizon = forecaster.values, forecaster.horizon
    rows = []
    for seen in origins:
        if forecaster.ready(seen) and seen + horizon <= len(values):
            past = values[max(0, seen - WINDOW) : seen]
            independent = past.std(ddof=1) * np.sqrt(horizon + horizon**2 / len(past))
            rows.append(
                (
                    seen,
                    values[seen : seen + horizon].sum(),
                    forecaster.expected(seen).sum(),
                    past.mean() * horizon,
                    past[-horizon:].mean() * horizon,
                    past[-1] * horizon,
                    Z95 * forecaster.predictor(seen).total_deviation,
                    Z95 * independent,
                )
            )
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=float)


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    """Each method's root mean square error, and how often its band held the outcome."""
    rows = []
    for method, label in METHODS.items():
        miss = (trials[method] - trials["actual"]).abs()
        margin = trials.get(f"{method}_margin")
        held = np.nan if margin is None else (miss <= margin).mean()
        rows.append((method, label, np.sqrt((miss**2).mean()), held))
    return pd.DataFrame(rows, columns=["method", "label", "error", "coverage"])
