"""The links. Each keeps its messages in order, each way, and loses none."""

from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np

from ..core.randomness import noise_factors
from .clock import after, ticks
from .fleet import Fleet
from .record import Message, Post, Record
from .scenario import FeedbackScenario

Receiver = Callable[[Message], None]


def _delays(scenario: FeedbackScenario) -> Iterator[float]:
    rng = np.random.default_rng([scenario.seed, 2])
    while True:
        yield from noise_factors(rng, scenario.jitter, 1024).tolist()


class Network:
    central: Receiver

    def __init__(self, record: Record, fleet: Fleet, scenario: FeedbackScenario) -> None:
        self.locals: list[Receiver] = []
        self._record, self._env = record, record.env
        self._latencies = [ticks(processor.latency) for processor in fleet.processors]
        self._factors = _delays(scenario) if scenario.jitter else repeat(1)
        self._last: dict[tuple[int, bool], float] = {}

    def send(self, message: Message) -> Message:
        now, processor, down = self._env.now, message.processor, message.kind == Post.BATCH
        arrives = now + round(self._latencies[processor] * next(self._factors))
        arrives = self._last[processor, down] = max(arrives, self._last.get((processor, down), 0))
        message.sent, message.sent_step, message.arrives = now, self._record.step, arrives
        self._record.messages.append(message)
        receive = self.locals[processor] if down else self.central
        after(self._env, arrives - now, lambda _: receive(message))
        return message
