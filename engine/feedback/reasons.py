"""The steps of a feedback run, and the sentence for each. `a` is always the processor."""

from enum import Enum

from ..core.run import Reason

_P = "{a:resource}"


class Step(Enum):
    OPEN = Reason("submit", "The task queue holds {b:task}. No processor has been measured yet.")
    HELLO = Reason("request", f"{_P} reports for work, and asks for tasks.")
    ASK = Reason("request", f"{_P} has run out of tasks, and asks for more.")
    ASK_AHEAD = Reason(
        "request", f"{_P} asks for more now, {{b:duration}} before it expects to run out."
    )
    QUEUE = Reason("queue", f"{_P}'s request joins the processor queue, which holds {{b:count}}.")
    GIVE_ONE = Reason("assign", f"The scheduler sends task {{job}} to {_P}.")
    GIVE_FIRST = Reason(
        "assign", f"{_P} is not measured yet, so it gets a first batch of {{b:task}}."
    )
    GIVE_SLOWEST = Reason(
        "assign", f"{_P} gets task {{job}} alone: no live processor is known to take twice as long."
    )
    GIVE_BATCH = Reason(
        "assign",
        f"By the feedback, {_P} is {{c:number}} times as fast as the slowest live processor, so it "
        "gets {b:task}.",
    )
    GIVE_REST = Reason(
        "assign", f"{_P} is due {{c:task}}, but gets the last {{b:count}} in the queue."
    )
    DELIVER = Reason("deliver", f"A batch of {{b:task}} reaches {_P}.")
    MISS = Reason("lost", f"A batch of {{b:task}} is lost: {_P} has failed since it asked.")
    START = Reason("start", f"{_P} starts task {{job}}.")
    START_LATE = Reason("start", f"{_P} starts task {{job}}, after {{b:duration}} idle.")
    FINISH = Reason("finish", f"{_P} ends task {{job}} in {{b:duration}}, and sends the result.")
    COUNT = Reason(
        "feedback",
        f"Task {{job}}'s result arrives. The scheduler now puts {_P} at {{b:duration}} a task.",
    )
    DUPLICATE = Reason(
        "duplicate", f"{_P}'s result for task {{job}} is ignored: another came first."
    )
    TIMEOUT = Reason(
        "timeout",
        f"{_P} has been silent for {{c:duration}}. The scheduler gives up on it, and returns "
        "{b:task} to the head of the queue.",
    )
    RESTARTED = Reason(
        "timeout",
        f"{_P}'s message shows that it has restarted. The scheduler forgets its speed, and returns "
        "{b:task} to the head of the queue.",
    )
    BACK = Reason("feedback", f"The scheduler hears from {_P} again, and counts it as live.")
    SLOW = Reason(
        "slow", f"{_P} now takes {{b:number}} times its usual time. The scheduler is not told."
    )
    PAUSE = Reason("pause", f"{_P} pauses: it keeps its tasks, but neither works nor speaks.")
    FAIL = Reason("fail", f"{_P} fails, and loses {{c:task}}. The scheduler is not told.")
    REVIVE = Reason("revive", f"{_P} is back at its usual speed.")
    JOIN = Reason("join", f"{_P} joins. The scheduler does not know of it yet.")
    NONE = Reason("event", f"An event for {_P} changes nothing.")
    DONE = Reason("done", "Every result is in: {b:task}, each counted once.")
    STRANDED = Reason("fail", "No processor is left to work. The run ends with {b:task} undone.")

    def __init__(self, *_: str) -> None:
        self.code = len(type(self).__members__)  # its place in REASONS


REASONS = tuple(step.value for step in Step)
