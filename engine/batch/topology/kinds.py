"""The topologies that a scenario chooses between.

A kind with a rule of placement of its own also has a case in `preparation.build_allocator`, and
one in `audit/wiring.py`.
"""

from ...core.registry import Registry
from .network import Flat, Mesh, Topology, Torus
from .pod import FixedPod, Pod
from .switched import Dragonfly, FatTree

TOPOLOGIES: Registry[type[Topology]] = Registry(
    "topology",
    {
        "flat": Flat,
        "mesh": Mesh,
        "torus": Torus,
        "fat-tree": FatTree,
        "dragonfly": Dragonfly,
        "pod": Pod,
        "fixed-pod": FixedPod,
    },
)
