"""Keeps the queue in the chosen order, and records its head as each pass saw it."""

from bisect import insort
from operator import attrgetter
from typing import cast

from ..kernel.state import LONG_QUEUE, State
from ..model.job import Job
from .orders import Fifo, Order, Priority
from .promotion import Promotion
from .waiting import Waiting

SHOWN = 12  # the record holds so many of the first jobs at every step
REMEMBERED = 48  # a pass that starts more is recorded, beyond these, in the order of its starts
BY_ARRIVAL = attrgetter("turn")


class Ranking:
    def __init__(
        self, order: Order, state: State, untidy: bool, promotion: Promotion | None = None
    ) -> None:
        """An `untidy` policy may move or resize jobs that still wait."""
        self.order, self._state, self._untidy = order, state, untidy
        self._promotion = promotion
        self._waiting: Waiting | None = None  # without the promoted
        self._started = 0  # since the last record
        state.rank = None if order.ages else self.rank

    def rank(self, job: Job) -> tuple[float, ...]:
        state = self._state
        if state.promoted and job in state.promoted:
            return 0, state.promoted[job]
        return 1, self.order.key(job, state.now), job.turn

    def sort(self) -> None:
        state, key, now = self._state, self.order.key, self._state.now
        state.queue.sort(key=self.rank if state.promoted else lambda j: (key(j, now), j.turn))

    def before_pass(self, state: State, first_step: int) -> None:
        queue, arrivals, order = state.queue, state.arrivals, self.order
        if type(order) is Fifo and not self._promotion:
            if any(job.submit < state.now for job in arrivals):  # requeued
                self.sort()
        elif len(queue) > LONG_QUEUE // 4 and order._at_once and not self._untidy:
            self._sort_at_once(cast(Priority, order))
        elif order.ages or (arrivals and self._untidy):
            if self._waiting:
                self._waiting.clear()
            self.sort()
        elif arrivals:
            del queue[-len(arrivals) :]
            for job in arrivals:
                insort(queue, job, key=self.rank)
        moved = (self._promotion and self._promote(self._promotion)) or arrivals or order.ages
        # Where jobs keep their places, the last record lasts until one arrives or it runs out.
        if len(queue) > 1 and (moved or self._untidy or self._started > SHOWN):
            state.journal.note_queue(first_step, queue[:REMEMBERED], SHOWN + len(arrivals))
            self._started = 0

    def _promote(self, promotion: Promotion) -> bool:
        """Returns whether any job was due."""
        if not (due := promotion.due(self._state)):
            return False
        if self._untidy:
            self.sort()
        for job, waited in due:
            self._state.promote(job, waited)
        if self._waiting:
            self._waiting.remove([job for job, _ in due])
        return True

    def _sort_at_once(self, order: Priority) -> None:
        state, rest = self._state, slice(len(self._state.promoted), None)
        waiting = self._waiting = self._waiting or Waiting(len(state.gone))
        if not len(waiting.indices):
            waiting.append(state.queue[rest])
        elif state.arrivals:
            waiting.append(state.arrivals)
        if jobs := waiting.sort(order.keys(waiting, state.now)):
            state.queue[rest] = jobs

    def after_pass(self, state: State) -> None:
        for job, _, _ in state.started:
            self.order.started(job, state.now)
            if state.promoted:
                state.promoted.pop(job, None)
        if self._waiting and len(self._waiting.indices):
            self._waiting.drop(state.gone)
        self._started += len(state.started)
        if self._started + SHOWN > REMEMBERED:
            rest = [job for job, _, _ in state.started] + state.queue[:SHOWN]
            state.journal.lengthen_queue(len(state.started), rest)
        else:
            state.journal.lengthen_queue(len(state.started))

    def stopped(self, job: Job, now: float) -> None:
        self.order.finished(job, now)
