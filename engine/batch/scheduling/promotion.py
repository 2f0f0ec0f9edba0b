"""Jobs that have waited long enough go first, so that no order can starve them."""

from collections import deque
from operator import attrgetter

from ..kernel.state import State
from ..model import reasons
from ..model.job import Job

_JOINS = frozenset((*reasons.ARRIVALS, *reasons.RETURNS))


class Promotion:
    """A wait counts from when the job last joined the queue, so jobs fall due in that order."""

    def __init__(self, after: float, state: State) -> None:
        """It may take over in mid-run, between two passes."""
        self.after = after
        joined = {job: time for time, why, job in state.journal.past() if why in _JOINS}
        waiting = sorted(state.queue, key=lambda job: (joined[job.index], job.turn))
        self._line = deque((joined[job.index], job) for job in waiting)
        self._waiting = {job.index: job for job in waiting}  # a requeued job is a new object

    def due(self, state: State) -> list[tuple[Job, float]]:
        """The jobs to promote before this pass, and how long each has waited."""
        line, waiting, now, found = self._line, self._waiting, state.now, []
        for job in sorted(state.arrivals, key=attrgetter("turn")):
            line.append((now, job))
            waiting[job.index] = job
        while line and now - line[0][0] >= self.after:
            joined, job = line.popleft()
            if waiting.get(job.index) is job:
                del waiting[job.index]
                if not state.gone[job.index]:
                    found.append((job, now - joined))
        return found
