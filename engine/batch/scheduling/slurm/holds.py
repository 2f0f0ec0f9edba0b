"""What keeps a submitted job from being eligible: dependencies, a begin time, a throttle."""

import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

from ...model import reasons
from ...model.conditions import After, Conditions


@dataclass
class _Countdown:
    """Of one list of dependencies, which all the tasks of an array may share."""

    owner: int  # a job that has the list
    other: int  # a job that it hangs on
    met: float = math.inf  # from when, if that is known, or NaN for never
    first: int = 0  # if any one term will do: the first that has not failed
    held: set[int] = field(default_factory=set)  # the jobs to wake when `met` changes


class Holds:
    """The clock tells it of starts and ends, and asks again about each job that is `due`."""

    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self.due: list[tuple[float, int]] = []
        self.accrues: dict[int, float] = {}  # a throttled task ages while it waits for its turn
        self._begin = dict(conditions.begin)
        self._started: dict[int, float] = {}
        self._ended: dict[int, tuple[float, bool]] = {}  # when, and whether as it did in the log
        self._countdowns: dict[tuple[int, bool], _Countdown] = {}
        # By job: the countdowns that wait for it, each with the place of that term.
        self._waiters: defaultdict[int, list[tuple[_Countdown, int]]] = defaultdict(list)
        self._active: Counter[int] = Counter()  # by array: its tasks that are queued or running
        self._turns: defaultdict[int, deque[int]] = defaultdict(deque)
        self._admitted: set[int] = set()

    def reason(self, index: int, now: float) -> tuple[int, float] | None:
        """The kind of step that says why a job is held and its figure, or None if it may go."""
        conditions = self._conditions
        if index in conditions.after:
            countdown = self._countdown(index)
            if math.isnan(countdown.met):
                return reasons.NEVER_SATISFIED, countdown.other
            if countdown.met > now:
                countdown.held.add(index)
                return self._hold(index, reasons.DEPENDS, countdown.other, countdown.met)
        if (begin := self._begin.get(index, now)) > now:
            return self._hold(index, reasons.BEGINS, begin, begin)
        if (throttle := conditions.throttle.get(index)) and index not in self._admitted:
            array, most = throttle
            if index in self.accrues:  # it has its place in line, and was woken by a dependency
                return reasons.THROTTLED, most
            self.accrues[index] = now
            if self._active[array] >= most:
                self._turns[array].append(index)
                return self._hold(index, reasons.THROTTLED, most, math.inf)
            self._active[array] += 1
            self._admitted.add(index)
        return None

    def move(self, index: int, by: float) -> None:
        """A job that is submitted later than in the log is also held until later."""
        if index in self._begin:
            self._begin[index] += by

    def _hold(self, index: int, why: int, figure: float, until: float) -> tuple[int, float]:
        if until < math.inf:
            self.due.append((until, index))
        return why, figure

    def _countdown(self, index: int) -> _Countdown:
        terms, any_of = self._conditions.after[index]
        if (key := (self._conditions.list_of[index], any_of)) not in self._countdowns:
            self._countdowns[key] = countdown = _Countdown(index, terms[0].job)
            for at in range(len(terms) if any_of else 1):
                self._count(countdown, at)
        return self._countdowns[key]

    def _count(self, countdown: _Countdown, at: int) -> None:
        """Settle a term, or else wait for its job. If all must be met, they are taken in order."""
        terms, any_of = self._conditions.after[countdown.owner]
        while not any_of and at < len(terms) and self._time(terms[at]) < math.inf:
            at += 1
        if at == len(terms):
            countdown.met, countdown.other = max((self._time(term), term.job) for term in terms)
            return
        time, other = self._time(terms[at]), terms[at].job
        if time == math.inf:
            self._waiters[other].append((countdown, at))
        if not any_of or time < countdown.met:
            countdown.met, countdown.other = time, other
        elif countdown.met == math.inf:
            while countdown.first < len(terms) and math.isnan(self._time(terms[countdown.first])):
                countdown.first += 1
            if countdown.first < len(terms):
                countdown.other = terms[countdown.first].job
            else:
                countdown.met, countdown.other = math.nan, terms[0].job

    def _time(self, term: After) -> float:
        ended, as_logged = self._ended.get(term.job, (math.inf, True))
        if term.event == "start":
            return min(self._started.get(term.job, math.inf), ended) + term.delay
        return ended if as_logged or term.event == "end" else math.nan

    def started(self, index: int, now: float) -> None:
        if index in self._conditions.awaited:
            self._started.setdefault(index, now)
            self._wake(index, now)

    def ended(self, index: int, now: float, as_logged: bool) -> None:
        if index in self._conditions.awaited:
            self._ended[index] = now, as_logged
            self._wake(index, now)
        if index in self._admitted:
            self._admitted.remove(index)
            array = self._conditions.throttle[index][0]
            if self._turns[array]:
                self._admitted.add(following := self._turns[array].popleft())
                self.due.append((now, following))
            else:
                self._active[array] -= 1

    def _wake(self, index: int, now: float) -> None:
        for countdown, at in self._waiters.pop(index, ()):
            before = countdown.met
            self._count(countdown, at)
            if countdown.met != before:
                self.due += ((now, job) for job in countdown.held)
                countdown.held.clear()
            else:  # the scheduler has a round whenever an awaited job starts or ends
                self.due.append((now, countdown.owner))
