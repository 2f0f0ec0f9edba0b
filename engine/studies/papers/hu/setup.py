"""The workload and the hosts that the paper's studies share."""

from collections.abc import Callable
from typing import Any

from ....batch.scenario import BatchScenario
from ..study import Claim, Figure, Study

JOBS = 1000
SIZE_LIMIT = 0.02
HOSTS = {"2-D": "32x32", "4-D": "2x4x8x16", "5-D": "2x2x2x8x16"}
FULL = {"2-D": 4, "4-D": 8, "5-D": 10}  # the terminals that replace every link of a node

PLOTTED = "Published values are those plotted by the authors' simulator, shh1357/HPCSim."


def scenario(source: str, machine: str, **options: Any) -> BatchScenario:
    paper = {"first": JOBS, "policy": "fcfs", "fso_max_size": SIZE_LIMIT}
    return BatchScenario.parse({"source": source, "machine": machine} | paper | options)


def study(
    name: str,
    title: str,
    summary: str,
    figures: Callable[[str], list[Figure]],
    claims: tuple[Claim, ...],
    *notes: str,
) -> Study:
    """A study on the paper's workload: the first 1,000 jobs of Gaia."""
    return Study(name, title, summary, "gaia-like", figures, claims, ("gaia",), notes=notes)
