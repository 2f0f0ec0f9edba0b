import numpy as np
import pytest

from schedscope.dashboard.panels.buffer import CAPACITY
from schedscope.engine.buffer.sensitivity import sensitivity
from schedscope.engine.core.progress import Progress
from support.buffers import buffer_run, noise, series_file


def test_the_capacity_at_each_hurst_is_that_of_noise_drawn_another_way(tmp_path):
    values = noise(128)
    run = buffer_run(path := series_file(tmp_path, values), risk=0.2)
    path.unlink()
    found, rng = sensitivity(run, Progress()), np.random.default_rng(1)
    low, high = found.interval
    assert low < found.used == run.metrics["hurst"] < high and {0.5, low, high} <= {*found.needed}
    lags = np.abs(np.subtract.outer(*[np.arange(128 + 24)] * 2))
    for hurst, needed in found.needed.items():
        power = 2 * hurst
        covariance = ((lags + 1) ** power - 2 * lags**power + np.abs(lags - 1) ** power) / 2
        drawn = np.linalg.cholesky(covariance) @ rng.standard_normal((128 + 24, 4000))
        deviation = values.std() / np.sqrt(1 - 128 ** (power - 2))
        inflows = values.mean() + deviation * (drawn[128:] - drawn[:128].mean(axis=0))
        walks = np.vstack([np.zeros(4000), inflows - 1.02 * values.mean()]).cumsum(axis=0)
        peaks = (walks - np.minimum.accumulate(walks)).max(axis=0)
        assert np.mean(peaks > needed) == pytest.approx(0.2, abs=0.035)

    figure = CAPACITY.figures(run, Progress())["capacity-by-hurst"]
    (band,) = figure.layout.shapes
    assert (band.x0, band.x1, figure.data[1].y) == (low, high, (run.metrics["capacity_needed"],))
    said = CAPACITY.sentences(run, Progress())[1]
    assert f"allows {low:.2f} to {high:.2f}" in said
    assert f"from {found.needed[low]:.3g} units to {found.needed[high]:.3g} units" in said


def test_a_generators_hurst_is_given_and_so_has_no_interval():
    run = buffer_run()
    assert [*CAPACITY.figures(run, Progress())] == ["capacity"]
    assert len(CAPACITY.sentences(run, Progress())) == 1
