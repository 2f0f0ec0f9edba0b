"""The built-in tasks. `python -m schedscope.engine.feedback.samples` prints those in a file."""

import sys

import numpy as np
import pandas as pd

from ..core.randomness import noise_factors
from ..core.scenario import Value
from ..core.sources import Sample

GENERATED = {"equal-tasks": 0.0, "varied-tasks": 0.4, "wild-tasks": 1.5}  # the spread of sizes

# A page keeps these when the input changes, so a sample has to clear them.
_CLEARED = dict.fromkeys(
    ("times", "processors", "shares", "latency", "latencies", "jitter", "scheduler_time")
)


def _sample(title: str, file: str | None = None, **preset: Value) -> Sample:
    return Sample(title, file, _CLEARED | preset)


SAMPLES = {
    "equal-tasks": _sample("Equal tasks, three processors", tasks=64),
    "varied-tasks": _sample(
        "Varied tasks, with a failure",
        tasks=160,
        times="2,3,4,6,10",
        jitter=0.2,
        events="25:fail:P2;80:revive:P2",
    ),
    "wild-tasks": _sample(
        "Wild sizes, a busy scheduler", tasks=200, times="2,4,6,8", processors=8, scheduler_time=1.5
    ),
    "render": _sample(
        "Frames of a film (synthetic file)", "render-frames.csv", times="1,1,2,4", latency=2
    ),
}


def render_frames() -> pd.DataFrame:
    """Shots of 24 frames. Neighbours cost about the same, and a cut fools the feedback."""
    rng = np.random.default_rng(0)
    seconds = 4 * np.repeat(noise_factors(rng, 0.6, 6), 24) * noise_factors(rng, 0.1, 6 * 24)
    names = [f"{'ABCDEF'[frame // 24]}{frame % 24 + 1}" for frame in range(len(seconds))]
    return pd.DataFrame({"task": names, "seconds": seconds.round(2)})


if __name__ == "__main__":
    render_frames().to_csv(sys.stdout, index=False, lineterminator="\n")
