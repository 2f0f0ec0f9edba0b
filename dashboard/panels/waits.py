"""Where the waiting went."""

from plotly.graph_objects import Figure

from ...engine.batch.lab import causes_of
from ...engine.batch.model.causes import meaning
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import duration, plural
from ...engine.traces.groups import counted, counted_only, groups_of, held_of, waits_of
from ..figures.waits import causes_by_group, causes_by_size, causes_overall, wait_distribution
from .base import Panel


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    causes, run = causes_of(run, progress)[counted(run)], counted_only(run)
    return {
        "wait-causes": causes_overall(causes),
        "wait-by-size": causes_by_size(run, causes),
        **{
            f"wait-by-{by.column}": causes_by_group(run, causes, by, names)
            for by, names in groups_of(run).items()
        },
        "wait-distribution": wait_distribution({"This run": waits_of(run.jobs)}),
    }


def _sentences(run: Run, progress: Progress) -> list[str]:
    meanings = "; ".join(f"{cause}, {meaning(cause, run)}" for cause in causes_of(run, progress))
    found = [f"Each second of a job's wait has one cause, the first that applies: {meanings}."]
    held = held_of(run.jobs)[counted(run)]
    if len(held := held[held > 0]):
        found.append(
            f"A wait begins when the job is eligible. Time held before that is not in it: "
            f"{duration(held.mean())} on average, for {plural(len(held), 'job')}."
        )
    if run.metrics["split"]:
        found.append(
            "A wait ends at the job's first start. With the waits of later pieces, a job queued "
            f"for {duration(run.metrics['mean_queued'])} on average."
        )
    elif run.metrics["requeued"]:
        found.append("A wait ends at the job's first start. Waiting after a requeue is not in it.")
    return found


WAITS = Panel(
    "waits",
    "Why jobs waited",
    _figures,
    _sentences,
    applies=lambda run: run.metrics["max_wait"] > 0,
)
