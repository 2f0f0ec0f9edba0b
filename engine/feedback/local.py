"""A processor and its local scheduler, which asks for work and reports on it."""

from collections import deque
from collections.abc import Generator, Sequence

import simpy

from .clock import SECOND, Stopwatch, after, ticks
from .fleet import Processor, State, Turn
from .limits import Allowance
from .network import Network
from .reasons import Step
from .record import Copy, Gap, Message, Post, Record
from .scenario import FeedbackScenario


class Local:
    def __init__(
        self,
        record: Record,
        network: Network,
        scenario: FeedbackScenario,
        allowance: Allowance,
        sizes: Sequence[float],
        index: int,
        processor: Processor,
    ) -> None:
        self._record, self._env, self._network = record, record.env, network
        self._rules, self._allowance, self._sizes, self._index = scenario, allowance, sizes, index
        self._round_trip = 2 * ticks(processor.latency) + ticks(scenario.scheduler_time)
        self._pace = self._usual_pace = processor.pace
        self._state, self._life = State.ABSENT, 0
        self._watch = Stopwatch(scenario.memory)
        self._queue: deque[Copy] = deque()
        self._batch = 0  # the size of the latest
        self._running: Copy | None = None
        self._left, self._since = 0.0, 0.0  # the running task's work, and when that was left
        self._request: Message | None = None  # only one is ever unanswered
        self._gap: Gap | None = None
        # SimPy cannot cancel a timer, so each is obeyed only while it is the one kept here.
        self._finishing: simpy.Event | None = None
        self._asking: simpy.Event | None = None
        self._beating: simpy.Process | None = None

    def turn(self, turn: Turn) -> None:
        """Take on another state or pace."""
        was, now = self._state, self._env.now
        held = [self._running, *self._queue] if self._running else [*self._queue]
        if turn.action != "start":
            slower = turn.pace / self._usual_pace
            self._record.note(Step[turn.action.upper()], -1, self._index, slower, len(held))
        self._record.turns.append(self._record.step)
        if turn.action == "none":
            return
        if was == State.UP:
            self._left -= (now - self._since) / SECOND / self._pace
        self._state, self._pace, self._since = turn.state, turn.pace, now
        self._finishing = self._asking = None
        if turn.state != State.UP:
            self._beating = None
            self._end_gap()
            if held:
                self._stall()
            if turn.state == State.DOWN:
                self._lose(held)
            return
        if was in (State.ABSENT, State.DOWN):
            self._life, self._watch = self._life + 1, Stopwatch(self._rules.memory)
            self._ask(Step.HELLO)
        elif was == State.PAUSED:
            self._send(Post.KEEP_ALIVE)
        self._beating = self._beating or self._env.process(self._keep_alive())
        self._work()

    def receive(self, batch: Message) -> None:
        missed = self._state == State.DOWN or batch.life != self._life
        why = Step.MISS if missed else Step.DELIVER
        step = self._record.note(why, batch.copies[0].job, self._index, len(batch.copies))
        batch.arrives_step = step
        for copy in batch.copies:
            if missed:
                copy.fate, copy.end_step = "lost", step
            else:
                copy.delivered, copy.delivered_step = self._env.now, step
        if self._state != State.UP:
            self._stall()
        if not missed:
            self._queue += batch.copies
            self._batch, self._request = len(batch.copies), None
            if self._state == State.UP:
                self._work()

    def close(self, end: float) -> None:
        """The run is over."""
        if self._running:
            self._running.end = end
        if self._gap:
            self._gap.end = end

    def _work(self) -> None:
        """Start what can start, and see that more work is asked for in time."""
        if not self._running and self._queue:
            self._start(self._queue.popleft())
        if not self._running:
            request = self._request or self._ask(Step.ASK)
            if not self._gap:
                self._gap = Gap(self._index, self._env.now, request)
                self._record.gaps.append(self._gap)
            return
        if not self._finishing:
            takes = max(1, ticks(self._left * self._pace))
            if self._running.job not in self._record.returned:  # else another copy may end first
                self._allowance.expect(self._index, self._env.now, self._env.now + takes)
            self._finishing = after(self._env, takes, self._finish)
        if self._rules.mode == "lookahead" and not self._request:
            self._look_ahead(self._running)

    def _look_ahead(self, running: Copy) -> None:
        """Sizes are not known in advance, so the end is foreseen from measured times."""
        each = round(self._watch.mean)
        lead, queued = min(self._round_trip, self._batch * each), len(self._queue) * each
        if queued >= lead:  # there is time to think again when the next task starts
            return
        runs_out = max(self._env.now, running.start + each) + queued

        def ask(timer: simpy.Event) -> None:
            if timer is self._asking:
                self._ask(Step.ASK_AHEAD, (runs_out - self._env.now) / SECOND)

        self._asking = after(self._env, max(0, runs_out - lead - self._env.now), ask)

    def _start(self, copy: Copy) -> None:
        now = self._env.now
        idle = (now - self._gap.start) / SECOND if self._gap else 0
        self._end_gap()
        why = Step.START_LATE if idle else Step.START
        copy.start, copy.start_step = now, self._record.note(why, copy.job, self._index, idle)
        self._running, self._left, self._since = copy, self._sizes[copy.job], now

    def _finish(self, timer: simpy.Event) -> None:
        copy, now = self._running, self._env.now
        if timer is not self._finishing or not copy:
            return
        took = now - copy.start
        copy.end, copy.fate = now, "duplicate"  # until the scheduler counts it
        copy.end_step = self._record.note(Step.FINISH, copy.job, self._index, took / SECOND)
        self._running = self._finishing = self._asking = None
        self._watch.add(took)
        self._send(Post.RESULT, (copy,), took)
        self._work()

    def _stall(self) -> None:
        """Nobody else gets this silent processor's tasks before the timeout."""
        silence = ticks(self._rules.patience - self._rules.keep_alive)
        self._allowance.expect(self._index, self._since, self._since + silence)

    def _lose(self, held: list[Copy]) -> None:
        if self._running:
            self._running.end = self._env.now
        for copy in held:
            copy.fate, copy.end_step = "lost", self._record.step
        self._running = self._request = None
        self._queue.clear()

    def _end_gap(self) -> None:
        if self._gap:
            self._gap.end, self._gap = self._env.now, None

    def _ask(self, why: Step, ahead: float = 0) -> Message:
        self._record.note(why, -1, self._index, ahead)
        self._request, self._asking = self._send(Post.REQUEST), None
        return self._request

    def _keep_alive(self) -> Generator[simpy.Event, None, None]:
        interval = ticks(self._rules.keep_alive)
        while True:
            yield self._env.timeout(interval)
            if self._env.active_process is not self._beating:
                return
            self._allowance.spend()
            self._send(Post.KEEP_ALIVE)

    def _send(self, kind: Post, copies: tuple[Copy, ...] = (), took: float = 0) -> Message:
        return self._network.send(Message(kind, self._index, self._life, copies, took))
