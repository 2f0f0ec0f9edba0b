"""The same jobs in boxes and scattered: what convexity buys, and what it costs."""

from collections.abc import Callable
from typing import NamedTuple, cast

from ....core.run import Run
from ....core.units import count, duration, number, percent, plural
from ...branches import parse_branches, spell_branches
from ...scenario import BatchScenario
from ...topology.routes import link_count


class Contrast(NamedTuple):
    boxes: Run
    scattered: Run


def throughout(scenario: BatchScenario, *options: str) -> BatchScenario:
    """With no branch that changes these options."""
    branches = [
        (time, kept)
        for time, changes in parse_branches(scenario.branch)
        if (kept := {name: value for name, value in changes.items() if name not in options})
    ]
    return scenario.replace(branch=spell_branches(branches))


def counterparts(scenario: BatchScenario) -> tuple[BatchScenario, BatchScenario]:
    """The scenario in boxes throughout and scattered throughout, with its traffic measured."""
    base = throughout(scenario, "placement").replace(traffic=True)
    boxes = base.replace(placement="first-fit") if base.scatters else base
    return boxes, base.replace(placement="scattered")


def contrast(run: Run, obtain: Callable[[BatchScenario], Run]) -> Contrast:
    pair = counterparts(cast(BatchScenario, run.scenario))
    return Contrast(*(run if each == run.scenario else obtain(each) for each in pair))


def sharing_in_words(run: Run) -> str:
    m, scenario = run.metrics, cast(BatchScenario, run.scenario)
    if not m["peak_shared_links"]:
        return "no two jobs ever shared a link"
    links = link_count(scenario.grid)
    return (
        f"{percent(m['jobs_sharing'])} of jobs shared a link: on average "
        f"{number(m['mean_shared_links'])} of the machine's {plural(links, 'link')} were shared, "
        f"and up to {count(m['max_jobs_on_link'])} jobs used one link"
    )


def contrast_in_words(pair: Contrast) -> list[str]:
    boxes, scattered = pair.boxes.metrics, pair.scattered.metrics
    extra = boxes["mean_wait"] - scattered["mean_wait"]
    waits = f"{duration(boxes['mean_wait'])} against {duration(scattered['mean_wait'])} scattered"
    found = [
        f"In boxes, {sharing_in_words(pair.boxes)}.",
        f"Scattered, {sharing_in_words(pair.scattered)}.",
        f"Boxes cost a job {duration(extra)} of waiting on average: {waits}."
        if extra > 0
        else f"Boxes cost no waiting on average here: {waits}.",
    ]
    if boxes["jobs_straying"]:
        found.append(
            f"Even in boxes, {percent(boxes['jobs_straying'])} of jobs route through nodes that "
            "are not theirs. A box longer than half a ring sends some messages round the other "
            "way, and a job that does not fill its box crosses the cells that it leaves."
        )
    if boxes["rejected"] != scattered["rejected"]:
        found.append(
            f"The two did not run the same jobs: boxes rejected {count(boxes['rejected'])}, and "
            f"the scattered placement {count(scattered['rejected'])}."
        )
    return found
