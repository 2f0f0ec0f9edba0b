"""The jobs of a run: what a scheduler may know of them, and apart from that, how long they run."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from .job import Job, Need
from .shared import Shared
from .think_times import ThinkTimes


@dataclass(frozen=True, eq=False)
class Jobs(Shared):
    """A column for each field of `Job`, in the order in which they become eligible."""

    submit: Sequence[float]
    size: Sequence[int]
    requested: Sequence[float]
    limit: Sequence[float]
    user: Sequence[str]
    name: Sequence[str]
    needs: Mapping[int, Need]
    cabinet: int  # processors in a node
    held: Mapping[int, float] = field(default_factory=dict)  # when those were really submitted
    rounded: Callable[[int], int] | None = None  # from the nodes that a job needs to those it holds

    def __len__(self) -> int:
        return len(self.submit)

    def submitted(self, index: int) -> Job:
        """A job as it arrives."""
        return self.arriving(slice(index, index + 1))[0]

    def arriving(self, part: slice) -> list[Job]:
        """The same for many, which is quicker."""
        indices, size, limit = range(len(self))[part], self.size[part], self.limit[part]
        nodes = [-(-each // self.cabinet) for each in size] if self.cabinet > 1 else size
        if self.rounded:
            nodes = list(map(self.rounded, nodes))
        fields = (self.submit[part], size, nodes, self.requested[part], limit, limit)
        labels = (self.user[part], self.name[part], map(self.needs.get, indices))
        return list(map(Job, indices, *fields, *labels, indices))


class Part(NamedTuple):
    """A stretch after which a job is stopped and goes on later: as in the log, or at a cap."""

    runtime: float
    size: int
    why: int  # one of `reasons.GOES_ON`
    pause: float  # from its end until the job is eligible again


Spans = Mapping[int, Sequence[tuple[float, float]]]  # by job: when each part began and ended


@dataclass(frozen=True, eq=False)
class Runtimes(Shared):
    """Only the clock reads these. Anything else must go through `Hindsight`."""

    seconds: Sequence[float]
    cut_short: Set[int]  # the jobs that are killed at their limits
    earlier: Mapping[int, Sequence[Part]] = field(default_factory=dict)  # before `seconds`
    recorded: Spans = field(default_factory=dict)  # if the run is to repeat its log's schedule
    think_times: ThinkTimes | None = None  # if users wait for results


class Hindsight:
    """The one way for a part of the scheduler to learn a true runtime. The run reports its use."""

    def __init__(self, runtimes: Runtimes) -> None:
        self._runtimes = runtimes
        self.purposes: set[str] = set()

    def recorded(self, job: Job, purpose: str) -> Sequence[tuple[float, float]]:
        self.purposes.add(purpose)
        return self._runtimes.recorded[job.index]

    def runtime(self, job: Job, purpose: str) -> float:
        """Of a job that ran several times, the longest."""
        self.purposes.add(purpose)
        earlier = (part.runtime for part in self._runtimes.earlier.get(job.index, ()))
        return max([self._runtimes.seconds[job.index], *earlier])
