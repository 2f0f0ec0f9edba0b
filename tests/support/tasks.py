"""Work for worker processes, which import this module by name."""

import os
import time

import numpy as np

from schedscope.engine.core.ownership import acting


def own_id(progress):
    return os.getpid()


def user(progress):
    return acting.get()


def until_told(marker, progress):
    """Leaves a line each time it starts, and ends when the marker is deleted."""
    with marker.open("a") as file:
        print(os.getpid(), file=file)
    while marker.exists() and not progress.stopping:
        progress.curve.append(len(progress.curve))
        progress.report(0.5, "Working")
        time.sleep(0.005)
    return len(progress.curve)


def stuck_in_c(marker, progress):
    """As in a parser or an audit: it reports nothing, and no other thread can run."""
    marker.write_text(str(os.getpid()))
    sum(range(10**14))


def stuck_in_highs(marker, progress):
    """A market split problem, which branch and bound cannot finish."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    rows = np.random.default_rng(0).integers(100, size=(7, 60))
    half = rows.sum(axis=1) // 2
    marker.write_text(str(os.getpid()))
    split = LinearConstraint(rows, half, half)
    milp(np.zeros(60), integrality=np.ones(60), bounds=Bounds(0, 1), constraints=split)


def raising(error, progress):
    raise error
