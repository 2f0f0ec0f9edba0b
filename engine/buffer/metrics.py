"""The figures of a buffer run. Amounts are in the unit of the capacity."""

import math

import numpy as np
import pandas as pd

from ..core.lab import Metric

METRICS = {
    "lost_share": Metric(
        "Data lost", "percent", "The share of the inflow that did not fit.", "lower", True
    ),
    "delay": Metric(
        "Observing delay", "duration", "How late the last observation ends.", "lower", True
    ),
    "peak_fill": Metric("Peak fill", "percent", "The fullest that the buffer got.", "lower", True),
    "overflow_risk": Metric(
        "Risk in the period",
        "percent",
        "The chance that an input like this one overflows this capacity, if all is admitted.",
        "lower",
        True,
    ),
    "safe_capacity": Metric(
        "Capacity needed",
        "number",
        "A capacity that keeps to the acceptable risk, allowing for sampling error.",
        "lower",
        True,
        leads=True,
    ),
    "hurst_used": Metric(
        "Hurst exponent",
        "number",
        "The chosen estimate of the inflow's memory, for which the capacity is sized.",
        headline=True,
    ),
    "hurst": Metric("Hurst exponent by Whittle", "number", "From a fit to the spectrum."),
    "hurst_rs": Metric("Hurst exponent by R/S", "number", "The slope of the R/S plot."),
    "capacity_needed": Metric(
        "Least capacity, estimated",
        "number",
        "The best estimate of what keeps to the acceptable risk. Half the time it is too low.",
        "lower",
    ),
    "capacity": Metric("Capacity", "number", "The capacity that was simulated."),
    "lost": Metric("Amount lost", "number", "In the unit of the capacity.", "lower"),
    "full_time": Metric("Time full", "duration", "How long data met a full buffer.", "lower"),
    "first_overflow": Metric("First overflow", "duration", "When it first filled.", "higher"),
    "warning": Metric(
        "Warning",
        "duration",
        "How long the risk had stood above the threshold when the buffer first filled.",
        "higher",
    ),
    "deferred": Metric("Deferred", "count", "Observations that the policy held back.", "lower"),
    "mean_fill": Metric("Mean fill", "percent", "Averaged until observing ends."),
    "mean_stay": Metric(
        "Mean stay", "duration", "From an observation's start until it is freed.", "lower"
    ),
    "makespan": Metric("Makespan", "duration", "When the last data is freed.", "lower"),
    "peak_risk": Metric("Peak risk", "percent", "The highest forecast risk of overflow.", "lower"),
    "final_risk": Metric(
        "Risk at the end", "percent", "The forecast risk beyond the end of the series.", "lower"
    ),
    "forecast_error": Metric(
        "Error against naive",
        "percent",
        "The backtest's error, as a share of that of the best naive forecast.",
        "lower",
    ),
    "band_coverage": Metric(
        "Band coverage", "percent", "How many backtest outcomes the 95% band held."
    ),
}

PLAN_METRICS = {
    "plan_peak": Metric(
        "Plan's peak",
        "number",
        "The least capacity with which the plan that is replayed never overflows.",
        "lower",
        True,
        leads=True,
    ),
    "peak_time": Metric(
        "Time of the peak", "clock", "When a plan first needs its peak.", headline=True, leads=True
    ),
    "capacity_low": Metric(
        "Peak in a good future",
        "number",
        "The capacity that is enough for 5% of a plan's futures.",
        "lower",
    ),
    "capacity_high": Metric(
        "Peak in a bad future",
        "number",
        "The capacity that is enough for 95% of a plan's futures.",
        "lower",
    ),
    "utilization": Metric(
        "Islands busy",
        "percent",
        "The share of the islands' time, until the last data is freed, that pipelines take.",
    ),
    "pipeline_wait": Metric(
        "Mean wait for an island",
        "duration",
        "From the end of an observation until an island takes it.",
        "lower",
    ),
}

AMOUNTS = (
    *("safe_capacity", "capacity_needed", "capacity", "lost"),
    *("plan_peak", "capacity_low", "capacity_high"),
)

CURVES = {
    "fill": Metric("Fill", "percent", "The share of the capacity in use.", headline=True),
    "risk": Metric("Risk", "percent", "The forecast chance of overflow.", headline=True),
    "inflow": Metric("Inflow", "number", "In the unit of the series.", headline=True),
    "lost": Metric("Lost so far", "number", "In the unit of the capacity."),
}


def warning(forecasts: pd.DataFrame, overflow: float, threshold: float) -> float:
    """For how long every forecast before an overflow had put the risk above the threshold."""
    before = forecasts[forecasts["time"] <= overflow]
    if before.empty:
        return math.nan
    unbroken = np.logical_and.accumulate(before["risk"].to_numpy()[::-1] > threshold)[::-1]
    return float(overflow - before["time"][unbroken].min()) if unbroken.any() else 0.0


def forecast_quality(scores: pd.DataFrame) -> dict[str, float]:
    model, naive = scores.iloc[0], scores["error"].iloc[1:].min()
    return {
        "forecast_error": model["error"] / naive if naive > 0 else math.nan,
        "band_coverage": model["coverage"],
    }
