"""What each kind of topology demands of a job's nodes."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from ..scenario import BatchScenario
from ..topology.network import Torus
from ..topology.pod import Pod
from ..topology.switched import Switched
from .boxes import some_box_holds
from .commitments import Commitments
from .links import bad_links
from .pod import bad_slices, some_slice_holds
from .switches import badly_switched


def misplaced(commitments: Commitments, scenario: BatchScenario) -> Iterator[str]:
    run = commitments.run
    match scenario.network.sized(run.resources.count):
        case Torus():
            yield from bad_links(run, scenario)
        case Pod(switched=switched):
            yield from bad_slices(run, switched)
        case Switched() as network:
            yield from badly_switched(commitments, scenario, network)


def surely_fits(scenario: BatchScenario, size: int, free: NDArray[Any]) -> bool:
    """Whether enough free nodes, of which `free` flags each, are certain to hold a job."""
    match scenario.network:
        case Torus():
            return some_box_holds(scenario, size, [(free, size)])
        case Pod(switched=switched):
            return some_slice_holds(size, free, switched)
    return True
