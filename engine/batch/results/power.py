"""What a run says of the nodes that it switched off."""

import numpy as np
import pandas as pd

from ...core.arrays import Ints
from ...core.run import Run
from ...core.units import duration, percent, plural
from ..allocators.power import Power
from ..model.causes import counted_in
from ..scenario import BatchScenario


def add_power(run: Run, power: Power, firsts: Ints) -> None:
    """The table and the curve `off`. `firsts` numbers each node's first resource, and the end."""
    times = np.append(run.events["time"], np.inf)
    lo, hi, born, died = power.periods(len(run.events)).T
    run.tables["off"] = pd.DataFrame(
        {"lo": lo, "hi": hi, "start": times[born], "end": times[died], "born": born, "died": died}
    )
    off, on = (np.bincount(steps, firsts[hi] - firsts[lo], len(times)) for steps in (born, died))
    last = np.searchsorted(times, run.series["time"], "right") - 1
    run.series["off"] = np.cumsum(off - on)[last] / firsts[-1]


def power_findings(run: Run) -> list[str]:
    if "off" not in run.tables:
        return []
    segments = run.tables["segments"]
    waits = (segments["start"] - segments["taken"]).groupby(segments["job"]).sum()
    delay = "No job waited for a node to power up."
    if len(waits := waits[waits > 0]):
        delay = (
            f"{plural(len(waits), 'job')} waited for nodes to power up, for "
            f"{duration(waits.mean())} on average."
        )
    share = percent(run.metrics["off_time"])
    return [_own(run, f"Idle nodes were off for {share} of the machine's time. {delay}")]


def power_assumptions(run: Run, scenario: BatchScenario) -> list[str]:
    if not (saving := scenario.power_saving):
        return []
    assumed = "" if "wake_time" in scenario.settings() else ", which is an assumption"
    text = (
        f"Each node is switched off by itself after {duration(saving.after)} without a job, even "
        f"in maintenance. It takes {duration(saving.wake_time)} to power up{assumed}, and never "
        "fails to. Plans allow for that time, and no node is woken ahead of a job."
    )
    if run.resources.noun not in ("node", "cabinet") and not scenario.on_site:
        return [_own(run, text) + " Real ones share nodes, and save less: group them in cabinets."]
    return [_own(run, text)]


def _own(run: Run, text: str) -> str:
    return text if "site" in run.facts else counted_in(run.resources.noun, text)
