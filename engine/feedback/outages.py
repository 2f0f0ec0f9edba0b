"""Each time that a processor fell silent, and the step at which the scheduler found out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.frames import NEVER
from ..core.run import Run
from .reasons import Step
from .record import Post


class Outage(NamedTuple):
    processor: int
    stops: list[tuple[float, str]]  # a pause, a failure, or a pause and then a failure
    noticed: int | None


def outages(run: Run, keep_alive: float) -> Iterator[Outage]:
    """In order of time. News of one comes between the arrivals of the messages around it."""
    spells, messages, events = run.tables["spells"], run.tables["messages"], run.events
    stops = spells[spells["action"].isin(["fail", "pause"]) & (spells["step"] < NEVER)]
    spoken = messages[messages["kind"] != Post.BATCH].groupby("processor")
    own = {processor: spoken.get_group(processor) for processor in stops["processor"].unique()}
    silences: dict[tuple[int, int], list[tuple[float, str]]] = {}  # by the message that ends each
    for stop in stops.itertuples():
        ending = int(np.searchsorted(own[stop.processor]["sent_step"], stop.step))
        silences.setdefault((stop.processor, ending), []).append((stop.start, stop.action))

    news = events[events["reason"].isin([Step.TIMEOUT.code, Step.RESTARTED.code])]
    for (processor, ending), causes in silences.items():
        before, *after = own[processor].iloc[ending - 1 : ending + 1].itertuples()
        heard = news[(news["a"] == processor) & (news.index > before.arrives_step)]
        if after:
            heard = heard[heard.index <= after[0].arrives_step]
            if after[0].sent - before.sent <= keep_alive:  # so a timeout was the link's doing
                heard = heard[heard["reason"] == Step.RESTARTED.code]
        yield Outage(processor, causes, int(heard.index[0]) if len(heard) else None)
