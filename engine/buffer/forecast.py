"""The best linear forecast of fractional Gaussian noise whose mean and variance are unknown."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy  # its subpackages load when first used

from ..core.arrays import Floats
from .hurst import SHORTEST, estimate
from .noise import autocorrelation

WINDOW = 2048  # the most values that a forecast looks back on
Z95 = 1.959964
_KEPT_WEIGHTS = 8_000_000


@dataclass(frozen=True)
class Predictor:
    """The next values are `weights @ past + spread @ z`, for independent standard normal z."""

    hurst: float
    weights: Floats  # horizon x window
    spread: Floats  # horizon x horizon

    def expected(self, past: Floats) -> Floats:
        return self.weights @ past[-self.weights.shape[1] :]

    @property
    def total_deviation(self) -> float:
        """The standard deviation of the sum over the horizon."""
        return float(np.linalg.norm(self.spread.sum(axis=0)))


def fit(past: Floats, hurst: float, horizon: int) -> Predictor:
    n = len(past)
    r = autocorrelation(hurst, n + horizon + 1)
    u = scipy.linalg.solve_toeplitz(r[:n], np.ones(n))
    residual = past - u @ past / u.sum()
    variance = max(0.0, residual @ scipy.linalg.solve_toeplitz(r[:n], residual) / (n - 1))

    # Durbin's recursion regresses each coming value on all that precede it, seen or not.
    regressions, surprises = np.zeros((horizon, n + horizon)), np.empty(horizon)
    phi = scipy.linalg.solve_toeplitz(r[:n], r[1 : n + 1])
    surprise = 1 - phi @ r[1 : n + 1]
    for lead, order in enumerate(range(n, n + horizon)):
        regressions[lead, :order], surprises[lead] = phi[::-1], surprise
        partial = (r[order + 1] - phi @ r[order:0:-1]) / surprise
        phi = np.append(phi - partial * phi[::-1], partial)
        surprise *= 1 - partial**2

    # Substituting for the unseen values leaves weights on the past, and the rest on the mean.
    carried = np.linalg.inv(np.eye(horizon) - regressions[:, n:])
    on_past = carried @ regressions[:, :n]
    on_mean = 1 - on_past.sum(axis=1)
    covariance = (carried * surprises) @ carried.T + np.outer(on_mean, on_mean) / u.sum()
    return Predictor(
        hurst,
        on_past + np.outer(on_mean, u / u.sum()),
        np.sqrt(variance) * np.linalg.cholesky(covariance),
    )


class Forecaster:
    """Forecasts along one series. Each uses only the first `seen` values.

    H and the variance are refitted every 32 values, and less often once thousands have been seen.
    """

    def __init__(self, values: Floats, horizon: int, estimator: str = "whittle") -> None:
        self.values, self.horizon, self.estimator = values, horizon, estimator
        self._fitted = lru_cache(max(2, _KEPT_WEIGHTS // (horizon * WINDOW)))(self._fit)

    def ready(self, seen: int) -> bool:
        return seen >= SHORTEST

    def predictor(self, seen: int) -> Predictor:
        interval = max(32, 2 ** seen.bit_length() // 32)
        return self._fitted(seen - seen % interval)

    def expected(self, seen: int) -> Floats:
        return self.predictor(seen).expected(self.values[:seen])

    def _fit(self, seen: int) -> Predictor:
        past = self.values[max(0, seen - WINDOW) : seen]
        return fit(past, estimate(past, self.estimator), self.horizon)
