"""Every kind of step in a batch run, and the sentence that says why it happened.

A step carries up to three figures. Each kind names its own, in the order in which they are logged.
"""

import re
from functools import cache

from ...core.run import EVENT_COLUMNS, Reason
from .causes import counted_in

_REASONS: list[Reason] = []
_IN_CPUS: list[Reason] = []
_COLUMNS: list[dict[str, str]] = []


def _reason(kind: str, figures: str, template: str) -> int:
    columns = dict(zip(figures.split(), EVENT_COLUMNS[-3:], strict=False))
    _COLUMNS.append(columns)
    for reasons, text in (
        (_REASONS, template),
        (_IN_CPUS, template.replace("nodes:node", "nodes:CPU")),
    ):
        reasons.append(Reason(kind, re.sub(r"\{(\w+):", lambda m: f"{{{columns[m[1]]}:", text)))
    return len(_REASONS) - 1


@cache
def reasons_in(noun: str) -> tuple[Reason, ...]:
    """For a machine that is no site, and is counted in these."""
    return tuple(each._replace(template=counted_in(noun, each.template)) for each in REASONS)


def column(reason: int, figure: str) -> str:
    """The column of `Run.events` that holds one of a reason's figures."""
    return _COLUMNS[reason][figure]


_ENDED, _TOOK, _RESERVED = "nodes ran", "head end due", "nodes idle start"

SUBMIT = _reason(
    "submit",
    "nodes estimate",
    "Job {job} arrives. It needs {nodes:node} for an estimated {estimate:duration}.",
)
FINISH = _reason(
    "finish", _ENDED, "Job {job} finishes after {ran:duration} and frees {nodes:node}."
)
TOO_LARGE = _reason(
    "reject",
    "nodes most",
    "Job {job} is rejected: it needs {nodes:node} and there are only {most:count}.",
)
NO_SHAPE = _reason(
    "reject",
    "nodes",
    "Job {job} is rejected: no box of {nodes:node} has few enough guest dimensions.",
)
START = _reason(
    "start", "nodes", "Job {job} is first in the queue and fits, so it gets {nodes:node}."
)
OVERTAKE = _reason(
    "backfill", _TOOK, "Job {job} fits, and the policy lets it overtake job {head:job}."
)
ENDS_IN_TIME = _reason(
    "backfill",
    _TOOK,
    "Job {job} overtakes job {head:job}: it should end by {end:clock}, "
    "in time for that job's reservation at {due:clock}.",
)
USES_SPARE = _reason(
    "backfill",
    _TOOK,
    "Job {job} overtakes job {head:job}: it may outlast that job's reservation at {due:clock}, "
    "but takes only nodes that the reservation leaves over.",
)
FILLS_GAP = _reason(
    "backfill",
    _TOOK,
    "Job {job} overtakes job {head:job}: it fits a gap that delays no reservation.",
)
RESERVE_FULL = _reason(
    "reserve",
    _RESERVED,
    "Job {job} needs {nodes:node}, with {idle:count} free. "
    "It gets a reservation for {start:clock}.",
)
RESERVE_ANYWAY = _reason(
    "reserve",
    _RESERVED,
    "Job {job} needs {nodes:node}. There are {idle:count} free, but in no box that it can take. "
    "It gets a reservation for {start:clock}.",
)
RESERVE_BEHIND = _reason(
    "reserve",
    _RESERVED,
    "Job {job} needs {nodes:node}. "
    "The first gap that delays no other reservation is at {start:clock}.",
)
RESERVE_EARLIER = _reason(
    "reserve",
    _RESERVED,
    "An earlier gap has opened, so the reservation of job {job} moves up to {start:clock}.",
)
RESERVE_AGAIN = _reason(
    "reserve",
    _RESERVED,
    "The plan has changed, so the reservation of job {job} is now for {start:clock}.",
)
REAIM = _reason(
    "re-aim",
    "stand_ins links delay",
    "No wired box is free for job {job}. It makes do with {stand_ins:stand-in}, "
    "and {links:optical_link} will be aimed within {delay:duration}.",
)
AIMED = _reason("start", "", "The optical links of job {job} are aimed, and it begins to compute.")
EXPIRE = _reason(
    "expire",
    "was estimate",
    "Job {job} outlives its prediction of {was:duration}. "
    "Its estimate rises to {estimate:duration}.",
)
EXPAND = _reason(
    "mould",
    "was size stretch",
    "The machine has room to spare, so job {job} expands from {was:count} to {size:processor} "
    "and will take {stretch:percent} of its time.",
)
SHRINK = _reason(
    "mould",
    "was size stretch",
    "Job {job} shrinks from {was:count} to {size:processor}. It will take {stretch:percent} of "
    "its time, and still end sooner than if it waited.",
)
BRANCH = _reason("branch", "", "The run branches here: the new settings apply from now on.")
NOT_IO = _reason(
    "reject",
    "node",
    "Job {job} is rejected: it is pinned to node {node:count}, which is not an I/O node.",
)
TOO_FEW_IO = _reason(
    "reject",
    "least most",
    "Job {job} is rejected: it needs {least:count} of the I/O nodes, and a job of its size can "
    "hold at most {most:count} here.",
)
NO_IO_BOX = _reason(
    "reject",
    "nodes",
    "Job {job} is rejected: no box of {nodes:node} holds the I/O nodes that it needs.",
)
RESERVE_IO = _reason(
    "reserve",
    _RESERVED,
    "Job {job} needs {nodes:node}. There are {idle:count} free, but in no place with the I/O "
    "nodes that it needs. It gets a reservation for {start:clock}.",
)
RESERVE_DRAIN = _reason(
    "reserve",
    _RESERVED,
    "Job {job} fits, but its time limit would run into the maintenance. "
    "It gets a reservation for {start:clock}.",
)
RESERVE_CHOSEN = _reason(
    "reserve", _RESERVED, "The policy reserves {nodes:node} for job {job}, for {start:clock}."
)
RESIZE = _reason(
    "mould",
    "was size stretch",
    "The policy changes job {job} from {was:count} to {size:processor}. "
    "It will take {stretch:percent} of its time.",
)
TIMEOUT = _reason(
    "kill", _ENDED, "Job {job} is killed at its limit of {ran:duration} and frees {nodes:node}."
)
REQUEUE = _reason(
    "requeue",
    "nodes ran node",
    "Node {node:count} goes down under job {job}, which loses {ran:duration} of work and goes "
    "back to the queue.",
)
LOST = _reason(
    "kill",
    "nodes ran node",
    "Node {node:count} goes down under job {job} after {ran:duration}. It may not be requeued, "
    "so it is lost.",
)
FAILURE = _reason(
    "down", "node end", "Node {node:count} has failed. Its repair ends at {end:clock}."
)
REPAIR = _reason("up", "node", "Node {node:count} is repaired.")
MAINTENANCE = _reason(
    "down", "nodes end", "Maintenance takes {nodes:node} out of service until {end:clock}."
)
BACK_IN_SERVICE = _reason("up", "nodes", "The maintenance of {nodes:node} is over.")
HOLD = _reason(
    "hold", "until", "Job {job} is submitted, but as in the log it is held until {until:clock}."
)
RELEASE = _reason(
    "submit",
    "nodes estimate held",
    "Job {job} becomes eligible, {held:duration} after it was submitted. "
    "It needs {nodes:node} for an estimated {estimate:duration}.",
)
REQUEUE_LOGGED = _reason(
    "interrupt",
    _ENDED,
    "As in the log, job {job} is preempted or requeued after {ran:duration}. "
    "It frees {nodes:node}.",
)
SUSPEND = _reason(
    "interrupt",
    _ENDED,
    "Job {job} is suspended and frees {nodes:node}. The log says for how long, but not when.",
)
RESIZE_LOGGED = _reason(
    "interrupt", _ENDED, "As in the log, job {job} leaves its {nodes:node} for another size."
)
RETURN = _reason("requeue", "nodes", "Job {job} is eligible again, and needs {nodes:node}.")
START_LOGGED = _reason("start", "nodes", "Job {job} starts, as the log records.")
OVERTAKE_LOGGED = _reason(
    "backfill", _TOOK, "Job {job} starts ahead of job {head:job}, as the log records."
)

# On a site, where `nodes` counts CPUs and `hosts` nodes.
_STARTED = "nodes end hosts"
IN_TURN = _reason(
    "start", _STARTED, "Job {job} has its turn, and gets {nodes:node} on {hosts:node}."
)
BACKFILLED = _reason(
    "backfill",
    _STARTED,
    "Backfill starts job {job} with {nodes:node} on {hosts:node}. No job ahead of it is planned "
    "there before its time limit at {end:clock}.",
)
CHOSEN = _reason(
    "start", _STARTED, "The policy starts job {job} with {nodes:node} on {hosts:node}."
)
DEPENDS = _reason("hold", "other", "Job {job} is held by a dependency, on job {other:job}.")
BEGINS = _reason("hold", "until", "Job {job} may not begin before {until:clock}.")
THROTTLED = _reason(
    "hold", "most", "Job {job} is held, as its array may run only {most:task} at a time."
)
ELIGIBLE = _reason(
    "submit",
    "nodes estimate held",
    "Job {job} is no longer held, {held:duration} after it was submitted. "
    "It needs {nodes:node} for up to {estimate:duration}.",
)
_FOR = "Job {job} is preempted for job {by:job}, and loses {ran:duration} of work. "
PREEMPTED = _reason("interrupt", "nodes ran by", _FOR + "It will be requeued.")
CANCELLED = _reason("kill", "nodes ran by", _FOR + "It may not be requeued.")
_UNDER = "A node goes down under job {job}, which loses {ran:duration} of work. "
STRUCK = _reason("interrupt", _ENDED, _UNDER + "It will be requeued.")
STRUCK_FOR_GOOD = _reason("kill", _ENDED, _UNDER + "It may not be requeued.")
EVENTS = {
    kind: (_reason("down", "hosts end", begins), _reason("up", "hosts", ends))
    for kind, begins, ends in (
        (
            "reservation",
            "A reservation takes {hosts:node} until {end:clock}.",
            "The reservation of {hosts:node} is over.",
        ),
        (
            "maintenance",
            "Maintenance takes {hosts:node} out of service until {end:clock}.",
            "The maintenance of {hosts:node} is over.",
        ),
        ("down", "Down until {end:clock}: {hosts:node}.", "Back in service: {hosts:node}."),
        (
            "drain",
            "Drained until {end:clock}: {hosts:node}. Jobs there run on, but none starts.",
            "No longer drained: {hosts:node}.",
        ),
        ("absent", "A branch adds {hosts:node} at {end:clock}.", "The site gains {hosts:node}."),
    )
}


_SITE_REJECTIONS: dict[int, str] = {}


def _rejected(label: str, figures: str, why: str) -> int:
    _SITE_REJECTIONS[number := _reason("reject", figures, f"Job {{job}} is rejected: {why}.")] = (
        label
    )
    return number


_MORE, _HAVE = "asked most", " on a node, and those open to it have {most:count}"
NO_PARTITION = _rejected("unknown partition", "", "the site has no partition of that name")
PARTITION_DOWN = _rejected("its partition is not up", "", "its partition is not up")
TOO_LONG = _rejected(
    "time limit too long", _MORE, "it asks for {asked:duration}, and may have {most:duration}"
)
OVER_LIMIT = _rejected(
    "larger than a limit of its QOS or association",
    _MORE,
    "alone it would count {asked:count} against a limit of {most:count} in its QOS or association",
)
NO_FEATURES = _rejected(
    "no node meets its constraints", "", "no node of its partition meets its constraints"
)
TOO_MANY_CPUS = _rejected("more CPUs than a node has", _MORE, "it needs {asked:CPU}" + _HAVE)
TOO_MANY_GPUS = _rejected("more GPUs than a node has", _MORE, "it needs {asked:GPU}" + _HAVE)
TOO_MUCH_MEMORY = _rejected(
    "more memory than a node has", _MORE, "it needs {asked:count} MB" + _HAVE + " MB"
)
TOO_FEW_NODES = _rejected(
    "too few nodes in its partition",
    "nodes hosts",
    "its {nodes:node} cannot be spread as it asks over the {hosts:node} that it may have",
)
NEVER_SATISFIED = _rejected(
    "dependency never satisfied", "other", "it depends on job {other:job}, which did not succeed"
)

SPLIT = _reason(
    "interrupt",
    _ENDED,
    "Job {job} reaches the walltime cap of {ran:duration} with its work saved in a checkpoint, "
    "and frees {nodes:node}.",
)
RESUBMIT = _reason(
    "submit", "nodes", "The rest of job {job} is submitted anew, and needs {nodes:node}."
)
REACTS = _reason(
    "submit",
    "other after",
    "The user of job {job} waited for job {other:job}, which ended {after:duration} ago.",
)
GIVES_UP = _reason(
    "submit",
    "other late",
    "Job {job} is {late:duration} later than in the log, so its user waits no longer for job "
    "{other:job}.",
)
POWER_DOWN = _reason(
    "off", "hosts idle", "Switched off, after {idle:duration} without a job: {hosts:node}."
)
WAKE = _reason(
    "waking",
    "hosts start delay",
    "Job {job} holds its nodes, but must wait {delay:duration} for {hosts:node} to power up.",
)
AWAKE = _reason("start", "", "The nodes of job {job} are up, and it begins to compute.")
PROMOTE = _reason(
    "promote",
    "waited",
    "Job {job} has waited {waited:duration}, so it is promoted ahead of all that have waited less.",
)
OVERRUN = _reason(
    "expire",
    "was end",
    "The network has slowed job {job} past the {was:duration} that it was allowed. "
    "It may run on until {end:clock}.",
)
HOST_FAILURE = _reason(
    "down",
    "node end nodes",
    "The host of node {node:count} has failed, with its {nodes:node}. "
    "Its repair ends at {end:clock}.",
)
HOST_REPAIR = _reason("up", "node", "The host of node {node:count} is repaired.")

REASONS, SITE_REASONS = tuple(_REASONS), tuple(_IN_CPUS)
OVERTAKES = (OVERTAKE, ENDS_IN_TIME, USES_SPARE, FILLS_GAP, OVERTAKE_LOGGED, BACKFILLED)
HOLDS, RELEASES = (HOLD, DEPENDS, BEGINS, THROTTLED), (RELEASE, ELIGIBLE)
PAUSES = {PREEMPTED: "preempted", STRUCK: "requeued"}  # it returns to the queue after a delay
TAKES = (
    START,
    START_LOGGED,
    IN_TURN,
    CHOSEN,
    *OVERTAKES,
)  # the steps at which a job gets its nodes
ARRIVALS = (SUBMIT, *RELEASES)  # it joins the queue
RETURNS = (REQUEUE, RETURN, RESUBMIT)  # and does so again
LOGGED_STOPS = {REQUEUE_LOGGED: "interrupted", SUSPEND: "suspended", RESIZE_LOGGED: "resized"}
GOES_ON = LOGGED_STOPS | {SPLIT: "split"}  # it keeps the work that it has done
OUTCOMES = {  # the steps at which it frees its nodes
    **{FINISH: "finished", TIMEOUT: "killed", REQUEUE: "requeued", LOST: "lost"},
    **{CANCELLED: "lost", STRUCK_FOR_GOOD: "lost"},
    **PAUSES,
    **GOES_ON,
}
WASTED = ("requeued", "preempted", "lost")  # the outcomes whose work is thrown away
REJECTIONS = {
    TOO_LARGE: "larger than the machine",
    NO_SHAPE: "no shape within the guest dimensions",
    NOT_IO: "pinned to a node that is not an I/O node",
    TOO_FEW_IO: "needs more I/O nodes than it or the machine has",
    NO_IO_BOX: "no box of its size holds its I/O nodes",
    **_SITE_REJECTIONS,
}
