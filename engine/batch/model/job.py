"""A job as the scheduler sees it, and the resources that it is given."""

from dataclasses import dataclass
from typing import NamedTuple


class Allocation(NamedTuple):
    """Where a job can run.

    `resources` is a number of nodes on a flat machine, and on a mesh or torus a set of nodes with
    a bit for each. Either way `free - resources` takes them and `free + resources` returns them.
    """

    resources: int
    delay: float = 0.0  # seconds to aim its optical links, or to wake its nodes
    shape: tuple[int, ...] = ()
    origin: int = -1
    stand_ins: tuple[tuple[int, int], ...] = ()  # (busy cell of the box, node that replaces it)
    links: tuple[tuple[int, int], ...] = ()  # the optical ones
    # On a site, `resources` is a number of CPUs:
    entry: int = -1  # which of the job's requests this is for
    shares: bytes = b""  # for each node, its number and the resources taken of it

    @property
    def claim(self) -> int:
        """The name by which plug-ins know `resources`."""
        return self.resources

    def __deepcopy__(self, memo: dict[int, object]) -> "Allocation":
        return self


class Need(NamedTuple):
    """The I/O nodes that a job must hold: at least so many, and among them the set `pins`."""

    least: int
    pins: int = 0


Request = tuple[int, Need | None]  # all about a job that decides whether it fits: `nodes` and `io`


@dataclass(slots=True, eq=False)
class Job:
    """What is known of a job before it ends. Its runtime is deliberately absent.

    But `limit` is the runtime if the log has no request or the job ran past it, and the run then
    says so among its assumptions. `submit` is when the job became eligible, and `turn` gives the
    order of arrival. `size` counts processors, and `nodes` what the job takes of the machine.
    `requested` is NaN if the log has none, and `estimate` is what plans are made with.
    """

    index: int  # rank in the log's order of arrival
    submit: float  # when it, or this piece of it, first joined the queue: if held, once eligible
    size: int  # processors
    nodes: int  # what it takes of the machine: cabinets if there are any, else processors
    requested: float  # seconds, as submitted; NaN if the log has none
    limit: float  # the request, filled in or raised so that the job ends within it
    estimate: float  # what plans are made with: the prediction, or the limit once that expires
    user: str
    name: str
    io: Need | None = None
    turn: float = -1  # orders jobs as they arrived: the index, unless a cap or feedback moved it

    @property
    def longest(self) -> float:
        """The longest that it is thought to run. With no request, a prediction has no cap."""
        return max(self.limit, self.estimate)

    @classmethod
    def of_size(cls, nodes: int, io: Need | None = None) -> "Job":
        """A job with which to ask an allocator what would fit."""
        return cls(-1, 0.0, nodes, nodes, 0.0, 0.0, 0.0, "", "", io)
