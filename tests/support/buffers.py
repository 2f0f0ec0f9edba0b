"""Buffer runs on series that a test writes itself."""

import numpy as np

from schedscope.engine.buffer.noise import fractional_noise
from schedscope.engine.labs import execute, get_lab

# A plan's rows: six observations of 1 PB back to back, and one much later.
BURST = [f"o{start},{1000 * start},1000,1 TB/s,1500" for start in (0, 1, 2, 3, 4, 5, 11)]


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


def plan_file(folder, rows, header="name,start,duration,rate,work", name="plan.csv"):
    return series_file(folder, rows, header, name)


def plan_run(source, **options):
    """On one processor of speed 1, unless the options say otherwise. It must pass its audit."""
    scenario = {"source": str(source), "islands": 1, "speeds": "1"} | options
    run = execute(get_lab("buffer").scenario_type.parse(scenario))
    assert run.audit.violations == ()
    return run
