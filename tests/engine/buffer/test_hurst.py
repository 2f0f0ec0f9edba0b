import numpy as np
import pandas as pd
import pytest

from schedscope.engine.buffer.hurst import estimate, rescaled_range, whittle, whittle_error
from schedscope.engine.buffer.noise import fractional_noise
from support import shared


@pytest.mark.parametrize("hurst", [0.1, 0.5, 0.9])
def test_sums_of_noise_vary_as_a_power_of_their_length(hurst):
    paths = fractional_noise(hurst, 50, 20_001, np.random.default_rng(1))
    assert paths.shape == (20_001, 50)
    for length in (1, 2, 7, 50):
        assert paths[:, -length:].sum(axis=1).var() == pytest.approx(
            length ** (2 * hurst), rel=0.04
        )
    assert abs(np.corrcoef(paths[:10_000, 0], paths[10_001:, 0])[0, 1]) < 0.04


def test_the_nile_has_its_published_exponent():
    minima = pd.read_csv(shared("series/nile_minima.csv.gz"))["value"].to_numpy(float)
    assert whittle(minima) == pytest.approx(0.837, abs=0.01)


@pytest.mark.parametrize("hurst", [0.3, 0.6, 0.9])
def test_whittle_has_no_bias_and_knows_its_error(hurst):
    found = [whittle(path) for path in fractional_noise(hurst, 512, 80, np.random.default_rng(2))]
    assert np.mean(found) == pytest.approx(hurst, abs=0.012)
    assert np.std(found) == pytest.approx(whittle_error(hurst, 512), rel=0.25)


def test_rescaled_range_of_a_ramp_worked_by_hand():
    # For 1..n the deviations accumulate to n^2 / 8, and the variance is (n^2 - 1) / 12.
    found = rescaled_range(np.arange(128.0))
    assert found.blocks.tolist() == [16, 32, 64]
    assert found.ratios == pytest.approx(
        [n**2 / 8 / ((n**2 - 1) / 12) ** 0.5 for n in (16, 32, 64)]
    )
    assert found.hurst == pytest.approx(1, abs=0.01)


def test_an_alternating_series_has_a_flat_rescaled_range():
    assert rescaled_range(np.tile([0.0, 2.0], 64)).hurst == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("estimator", ["whittle", "rs"])
def test_estimates_ignore_units_and_survive_flat_stretches(estimator):
    path = fractional_noise(0.7, 256, 1, np.random.default_rng(3))[0]
    assert estimate(5e15 + 1e14 * path, estimator) == pytest.approx(estimate(path, estimator), 1e-3)
    assert estimate(np.zeros(64), estimator) == 0.5
    assert 0 < estimate(np.append(np.zeros(128), path), estimator) < 1
