"""From a scenario to the instance that it poses."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from ..core.errors import InputError
from ..core.intake import Intake
from ..core.run import Run
from ..core.sources import Source, locate
from .edits import apply_edits
from .fields import read_io
from .generator import default_io_nodes, generate
from .instance import Instance, Job
from .reader import read_instance
from .samples import SAMPLES
from .scenario import ConvexScenario


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error), error.option or option) from None


def load(scenario: ConvexScenario) -> tuple[Instance, Intake]:
    source = locate(scenario.source, SAMPLES)
    with _blaming("source"):
        instance, intake = _read(source) if source.path else _generate(scenario)
    if scenario.topology:
        instance = replace(instance, ring=scenario.topology == "ring")
    if scenario.edits:
        with _blaming("edits"):
            instance = apply_edits(instance, scenario.edits)
            instance.check()
        intake = replace(intake, selected=len(instance.jobs))
    return instance, intake


@lru_cache(maxsize=4)
def _read(source: Source) -> tuple[Instance, Intake]:
    assert source.path is not None
    return read_instance(source.path, source.name)


def _generate(scenario: ConvexScenario) -> tuple[Instance, Intake]:
    jobs, nodes = scenario.job_count, scenario.node_count
    io_nodes = scenario.io_count or default_io_nodes(nodes)
    if io_nodes >= nodes:
        raise InputError(
            f"{io_nodes:,} I/O nodes leave no compute node among {nodes:,}. Use fewer.", "io_count"
        )
    if (scenario.widest or 0) > nodes - io_nodes:
        raise InputError(
            f"A job of {scenario.widest:,} compute nodes could never run. Use at most "
            f"{nodes - io_nodes:,}, or more nodes.",
            "widest",
        )
    drawn = scenario.widest, scenario.counted, scenario.scattered
    instance = generate(jobs, nodes, scenario.seed, io_nodes, *drawn)
    return instance, Intake(jobs, jobs, format="generated")


def recorded_instance(run: Run) -> Instance:
    """The instance that a run solved, from the run alone: its file may since have changed."""
    rows = run.jobs[["job_id", "time", "compute", "io"]].itertuples(index=False)
    jobs = tuple(Job(id, time, compute, read_io(io, id)) for id, time, compute, io in rows)
    return Instance(run.facts["nodes"], run.facts["ring"], jobs)
