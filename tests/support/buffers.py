"""Buffer runs on series that a test writes itself."""

import numpy as np

from schedscope.engine.buffer.noise import fractional_noise
from schedscope.engine.labs import execute, get_lab


def buffer_run(source="ska-low", **options):
    """A short run, unless the options say otherwise."""
    brief = {"steps": 96, "history": 64} if source in ("ska-low", "ska-mid") else {}
    scenario = {"source": str(source), "period": 24} | brief | options
    return execute(get_lab("buffer").scenario_type.parse(scenario))


def noise(steps, seed=0, hurst=0.8):
    """Around 100, in hundredths."""
    return (100 + 15 * fractional_noise(hurst, steps, 1, np.random.default_rng(seed))[0]).round(2)


def series_file(folder, rows, header="value", name="series.csv"):
    path = folder / name
    path.write_text("".join(f"{row}\n" for row in [*filter(None, [header]), *rows]))
    return path
