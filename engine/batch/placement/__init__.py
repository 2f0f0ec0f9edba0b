"""Which nodes of a mesh or torus a job gets."""

from ...core.registry import Registry
from .base import FirstFit, Placement

PLACEMENTS: Registry[type[Placement]] = Registry("placement", {"first-fit": FirstFit})
