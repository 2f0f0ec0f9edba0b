"""The central scheduler. All that it knows of a processor came in a message."""

import math
from collections import OrderedDict
from collections.abc import Generator
from dataclasses import dataclass, field

import simpy

from ..core.frames import NEVER
from .clock import SECOND, Stopwatch, after, ticks
from .network import Network
from .reasons import Step
from .record import Copy, Message, Post, Record
from .scenario import FeedbackScenario


def batch_size(own: float, slowest: float) -> int:
    """The paper's equation 1, from measured times a task."""
    return max(1, math.floor(slowest / own + 1e-6))  # times are rounded to the nanosecond


@dataclass
class Contact:
    """What the scheduler has been told about one processor."""

    life: int
    watch: Stopwatch
    live: bool = False
    heard: float = 0
    request: Message | None = None
    holds: dict[int, Copy] = field(default_factory=dict)


class Central:
    def __init__(
        self, record: Record, network: Network, scenario: FeedbackScenario, tasks: int
    ) -> None:
        self._record, self._env, self._network = record, record.env, network
        self._rules = scenario
        self._think, self._patience = ticks(scenario.scheduler_time), ticks(scenario.patience)
        self._contacts: dict[int, Contact] = {}
        self._measured: dict[int, float] = {}  # live processor -> time a task, or 0 if unknown
        # Both queues remember the step at which each member joined.
        self._tasks = OrderedDict.fromkeys(range(tasks), 0)
        self._waiting: dict[int, int] = {}
        self._holder: dict[int, Contact] = {}
        self._thinking = False
        self.undone = set(range(tasks))

    def receive(self, message: Message) -> None:
        contact = self._hear(message)
        if message.kind == Post.REQUEST:
            self._record.note(Step.QUEUE, -1, message.processor, len(self._waiting) + 1)
            contact.request, self._waiting[message.processor] = message, self._record.step
        elif message.kind == Post.RESULT:
            self._count(message, contact)
        message.arrives_step = self._record.step
        self._dispatch()

    def close(self) -> None:
        """Write down who is still in the queues."""
        self._record.queued += [(job, born, NEVER) for job, born in self._tasks.items()]
        self._record.waiting += [(each, born, NEVER) for each, born in self._waiting.items()]

    def _hear(self, message: Message) -> Contact:
        """Any message is a sign of life."""
        processor = message.processor
        contact = self._contacts.get(processor)
        if contact is None:
            contact = self._contacts[processor] = Contact(message.life, self._stopwatch())
        elif contact.life != message.life:
            self._record.note(Step.RESTARTED, -1, processor, len(contact.holds))
            self._take_back(processor, contact)
            contact.life, contact.watch, contact.request = message.life, self._stopwatch(), None
        elif not contact.live:
            self._record.note(Step.BACK, -1, processor)
            if contact.request:
                self._waiting[processor] = self._record.step
        contact.heard = self._env.now
        if not contact.live:
            contact.live = True
            self._env.process(self._watch_over(processor, contact))
        if processor not in self._measured:
            self._believe(processor, contact)
        return contact

    def _stopwatch(self) -> Stopwatch:
        return Stopwatch(self._rules.memory)

    def _believe(self, processor: int, contact: Contact) -> None:
        if contact.live:
            self._measured[processor] = contact.watch.mean
        belief = (self._record.step, processor, contact.watch.mean / SECOND, contact.live)
        self._record.beliefs.append(belief)

    def _count(self, message: Message, contact: Contact) -> None:
        """The first result of a task counts, whoever the scheduler now expects it from."""
        (copy,), processor = message.copies, message.processor
        contact.watch.add(message.took)
        first = copy.job in self.undone
        step = self._record.note(
            Step.COUNT if first else Step.DUPLICATE,
            copy.job,
            processor,
            contact.watch.mean / SECOND,
        )
        copy.received, copy.received_step = self._env.now, step
        if contact.watch.mean != self._measured[processor]:
            self._believe(processor, contact)
        if first:
            copy.fate = "counted"
            self.undone.remove(copy.job)
            if copy.job in self._tasks:
                self._record.queued.append((copy.job, self._tasks.pop(copy.job), step))
            else:
                del self._holder.pop(copy.job).holds[copy.job]

    def _watch_over(self, processor: int, contact: Contact) -> Generator[simpy.Event, None, None]:
        while (left := contact.heard + self._patience - self._env.now) > 0:
            yield self._env.timeout(left)
        self._record.note(Step.TIMEOUT, -1, processor, len(contact.holds), self._rules.patience)
        contact.live = False
        self._take_back(processor, contact)
        self._believe(processor, contact)
        self._dispatch()

    def _take_back(self, processor: int, contact: Contact) -> None:
        step = self._record.step
        for job in sorted(contact.holds, reverse=True):
            contact.holds.pop(job).returned = self._env.now
            self._record.returned.add(job)
            del self._holder[job]
            self._tasks[job] = step
            self._tasks.move_to_end(job, last=False)
        self._measured.pop(processor, None)
        if processor in self._waiting:
            self._record.waiting.append((processor, self._waiting.pop(processor), step))

    def _dispatch(self) -> None:
        """Answer requests one at a time, while there are tasks to give."""
        while self._tasks and self._waiting and not self._thinking:
            if self._think:
                self._thinking = True
                after(self._env, self._think, self._decide)
            else:
                self._serve()

    def _decide(self, _: simpy.Event) -> None:
        self._thinking = False
        if self._tasks and self._waiting:
            self._serve()
        self._dispatch()

    def _serve(self) -> None:
        # The switch. An unmeasured processor sorts first, or it might never be measured.
        if self._rules.sort:
            processor = min(self._waiting, key=self._measured.__getitem__)
        else:
            processor = next(iter(self._waiting))
        contact, record, now = self._contacts[processor], self._record, self._env.now
        why, due, detail = self._ration(processor)
        if due > len(self._tasks):
            why, due, detail = Step.GIVE_REST, len(self._tasks), due
        step = record.note(why, next(iter(self._tasks)), processor, due, detail)
        record.waiting.append((processor, self._waiting.pop(processor), step))
        copies = []
        for _ in range(due):
            job, born = self._tasks.popitem(last=False)
            record.queued.append((job, born, step))
            copies.append(Copy(job, processor, now, step))
            contact.holds[job], self._holder[job] = copies[-1], contact
        record.copies += copies
        assert contact.request
        contact.request.served, contact.request = now, None
        self._network.send(Message(Post.BATCH, processor, contact.life, tuple(copies)))

    def _ration(self, processor: int) -> tuple[Step, int, float]:
        """Why, how many tasks, and how many times faster than the slowest."""
        if self._rules.mode == "single":
            return Step.GIVE_ONE, 1, 0
        own = self._measured[processor]
        if not own:
            return Step.GIVE_FIRST, self._rules.first_batch, 0
        slowest = max(self._measured.values())
        size = batch_size(own, slowest)
        return Step.GIVE_BATCH if size > 1 else Step.GIVE_SLOWEST, size, slowest / own
