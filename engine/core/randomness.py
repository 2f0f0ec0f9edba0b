"""Random draws that several labs need."""

import numpy as np
from numpy.typing import NDArray


def noise_factors(rng: np.random.Generator, deviation: float, count: int) -> NDArray[np.float64]:
    """Lognormal factors with mean 1 and that standard deviation."""
    sigma = np.sqrt(np.log1p(deviation**2))
    return rng.lognormal(-(sigma**2) / 2, sigma, count)
