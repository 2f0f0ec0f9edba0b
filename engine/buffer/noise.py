"""Fractional Gaussian noise: the stationary series whose sums over h steps vary as h^2H."""

import numpy as np
import scipy  # its subpackages load when first used

from ..core.arrays import Floats


def autocorrelation(hurst: float, lags: int) -> Floats:
    """r(0) to r(lags - 1)."""
    powers = np.abs(np.arange(-1.0, lags + 1)) ** (2 * hurst)
    return np.asarray(np.diff(powers, 2) / 2)


def fractional_noise(hurst: float, steps: int, paths: int, rng: np.random.Generator) -> Floats:
    """Exact samples of mean 0 and variance 1, a row a path, by Davies and Harte's method."""
    half = scipy.fft.next_fast_len(steps)
    r = autocorrelation(hurst, half + 1)
    # The covariance matrix sits in a circulant one, which the Fourier transform diagonalises.
    eigenvalues = scipy.fft.fft(np.concatenate([r, r[-2:0:-1]])).real.clip(0)
    white = rng.standard_normal(((paths + 1) // 2, 4 * half)).view(np.complex128)
    white *= np.sqrt(eigenvalues / (2 * half))
    pairs = scipy.fft.fft(white, overwrite_x=True)[:, :steps]
    # The real and imaginary parts are independent paths.
    return np.concatenate([pairs.real, pairs.imag])[:paths]
