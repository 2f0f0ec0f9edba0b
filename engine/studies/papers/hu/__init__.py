"""Hu et al.: mapping and scheduling jobs on a torus with free-space optical links."""

from ..study import Paper
from . import cabinets, examples, mapping, scheduling

PAPER = Paper(
    "hu",
    "Job mapping and scheduling on free-space optical networks",
    "Hu et al.",
    (*examples.STUDIES, *mapping.STUDIES, *scheduling.STUDIES, *cabinets.STUDIES),
)
