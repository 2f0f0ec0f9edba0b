"""Tells whoever watches a simulation how long it will take, and which setting makes it slow."""

from collections import deque
from collections.abc import Callable

from ..core.progress import Progress
from ..core.units import duration, plural
from .kernel.engine import Engine
from .kernel.state import LONG_QUEUE
from .scenario import BatchScenario
from .scheduling import POLICIES
from .scheduling.orders import ORDERS

INTERVAL = 0.05  # seconds between reports
SETTLED = 3.0  # seconds before the pace is believed
RECENT = 20.0  # seconds over which it is measured, since a growing queue slows a run down
LONG = 20.0  # seconds left, from which a run says so


class Pace:
    def __init__(self, progress: Progress, clock: Callable[[], float]) -> None:
        self.rounds = 1  # how many to run before the next report
        self._progress, self._clock = progress, clock
        self._marks = deque([(clock(), 0, 0)])  # when, how many jobs were done, and how many waited

    def restart(self, engine: Engine) -> None:
        """Forget the time so far, which went on something that will not recur."""
        self._marks = deque([(self._clock(), engine.done, len(engine.state.queue))])

    def report(self, engine: Engine, settings: BatchScenario, note: str = "") -> None:
        marks, now, done, jobs = self._marks, self._clock(), engine.done, len(engine.jobs)
        self.rounds = self.rounds * 2 if now - marks[-1][0] < INTERVAL else self.rounds // 2 or 1
        marks.append((now, done, waiting := len(engine.state.queue)))
        while now - marks[1][0] > RECENT:
            marks.popleft()

        text, (since, before, waited) = note or "Simulating", marks[0]
        if now - since >= SETTLED and done > before:
            left = (jobs - done) * (now - since) / (done - before)
            if left >= LONG:
                rough = round(left, -1) if left < 90 else round(left / 60) * 60
                if waiting > max(waited, LONG_QUEUE // 4):
                    forecast = f"{duration(rough)} left or far more, as the queue keeps growing"
                else:
                    forecast = f"about {duration(rough)} left at this pace"
                text = f"Simulating: {forecast}. {slow_setting(settings, waiting)}"
                if waiting > LONG_QUEUE // 4 and settings.load > 1:
                    text += " So is a lower load factor."
        self._progress.report(done / jobs, text)


def slow_setting(settings: BatchScenario, waiting: int) -> str:
    """What most likely costs the time, and what would be quicker."""
    jobs, long_queue = plural(waiting, "waiting job"), waiting > LONG_QUEUE // 4
    boxes = settings.network.boxed and not settings.scatters
    if not POLICIES.is_built_in(settings.policy):
        return f"The plug-in policy {settings.policy} runs at every event, with {jobs}."
    if long_queue and settings.policy == "conservative":
        return f"Policy conservative plans afresh for each of {jobs}; easy is quicker."
    if boxes and settings.placement != "first-fit":
        return f"Placement {settings.placement} weighs many boxes a job; first-fit is quicker."
    if boxes and 0 < settings.fso < 2 * len(settings.sides):
        return f"With {settings.fso} FSO terminals each job searches for stand-ins; 0 is quicker."
    if long_queue and ORDERS[settings.order].ages:
        return f"Queue order {settings.order} sorts {jobs} at every event; fifo is quicker."
    if boxes:
        return f"A {settings.layout} needs a search for boxes; topology flat is quicker."
    if settings.mtbf:
        return "Each failure is an event of its own; a longer time between failures is quicker."
    if settings.predictor == "cluster":
        return "Predictor cluster trains forests as it goes; habit is quicker."
    return "The log is long; First jobs replays only a part of it."
