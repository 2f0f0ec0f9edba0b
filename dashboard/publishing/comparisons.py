"""A comparison as a paper shows it."""

from collections.abc import Sequence

from ...engine import sharing
from ...engine.core.errors import unknown
from ...engine.core.run import Run
from ...engine.core.units import plural
from ...engine.labs import get_lab
from ...engine.studies import compare
from ...engine.studies.networks import network_caveats
from ...engine.studies.reporting import (
    LONGEST_WAIT,
    SLOWDOWNS,
    UNDONE,
    headline_metrics,
    inapplicable,
)
from .exhibit import Exhibit, Factor, Quantity, held_fixed, unit_in, without_advice


def comparison_exhibit(runs: Sequence[Run], metrics: Sequence[str] = ()) -> Exhibit:
    """By default, the headline metrics in which one direction is better."""
    scenarios, table = [run.scenario for run in runs], compare.metric_table(runs)
    lab, letters = get_lab(scenarios[0].lab), [*map(compare.letter, range(len(runs)))]
    headline = headline_metrics(lab.name, *(run.metrics for run in runs))
    names = [name.replace("-", "_") for name in metrics] or [
        name
        for name, metric in headline.items()
        if metric.better and name not in inapplicable(*runs)
    ]
    for name in names:
        if name not in table.index:
            raise unknown("measured metric", name, table.index, "metric")
    if any(name in SLOWDOWNS for name in names):
        names.append(LONGEST_WAIT)
    # Work that is left undone flatters the other figures.
    names += [name for name in UNDONE if any(run.metrics.get(name) for run in runs)]
    varied = {name for each in scenarios for name in each.differences(scenarios[0])}
    failed = [
        f"{name} failed its audit."
        for name, run in zip(letters, runs, strict=True)
        if not run.audit.passed
    ]
    return Exhibit(
        [Factor("Run", compare.labels(runs), letters=letters)],
        [
            Quantity.of(lab.metrics[name].label, unit_in(scenarios, name), table.loc[name])
            for name in dict.fromkeys(names)
        ],
        f"{plural(len(runs), 'run')} compared{held_fixed(scenarios[0], varied)}.",
        "",
        [
            "Each value is from one run, so there are no intervals, and a small difference may be "
            "chance.",
            *without_advice(network_caveats(runs, letters)),
            *failed,
        ],
        commands=[*map(sharing.to_command, scenarios)],
    )
