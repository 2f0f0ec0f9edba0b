"""The built-in tasks. `python -m schedscope.engine.feedback.samples` prints those in a file."""

import sys

import numpy as np
import pandas as pd

from ..core.randomness import noise_factors
from ..core.sources import Sample

GENERATED = {"equal-tasks": 0.0, "varied-tasks": 0.4, "wild-tasks": 1.5}  # the spread of sizes

SAMPLES = {
    "equal-tasks": Sample("Equal tasks, three processors", preset={"tasks": 64}),
    "varied-tasks": Sample(
        "Varied tasks, with a failure",
        preset={
            "tasks": 160,
            "times": "2,3,4,6,10",
            "jitter": 0.2,
            "events": "25:fail:P2;80:revive:P2",
        },
    ),
    "wild-tasks": Sample(
        "Wild sizes, a busy scheduler",
        preset={"tasks": 400, "times": "2,4,6,8", "processors": 12, "scheduler_time": 1},
    ),
    "render": Sample(
        "Frames of a film (synthetic file)",
        "render-frames.csv",
        {"times": "1,1,2,4", "latency": 2},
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
