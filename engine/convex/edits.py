"""Changes to an instance, made in order: `@3:io;@0:add;a:time=5,io=@4;b:drop`.

`@3` is the node at position 3, and anything else is a job's id, percent-encoded. Edits are part of
the scenario, so a link carries them and the file stays as it was.
"""

import re
from dataclasses import replace
from urllib.parse import unquote

from ..core.errors import InputError, unknown
from .fields import read_compute, read_io, read_time, whole
from .instance import COMPUTE, IO, Instance, Job

FIELDS = ("time", "compute", "io")
NODE_ACTIONS = ("io", "compute", "add", "drop")


def apply_edits(instance: Instance, text: str | None) -> Instance:
    """The result is not checked: an edit may mend what an earlier one broke."""
    for edit in filter(str.strip, (text or "").split(";")):
        target, colon, change = (part.strip() for part in edit.partition(":"))
        if not target or not colon:
            raise InputError(f"Cannot read the edit '{edit[:80]}'. Write @3:io or a:time=5.")
        if target.startswith("@"):
            instance = _edit_node(instance, target, change)
        else:
            instance = _edit_job(instance, unquote(target), change)
    return instance


def _edit_node(instance: Instance, target: str, action: str) -> Instance:
    """Pins follow their node. If it goes, they move to the nearest I/O node that is left."""
    if action not in NODE_ACTIONS:
        raise unknown("edit of a node", action, NODE_ACTIONS)
    at, nodes = whole(target[1:]), instance.nodes
    if at is None or not 0 <= at < len(nodes) + (action == "add"):
        raise InputError(
            f"There is no node {target[:20]} to edit: they are @0 to @{len(nodes) - 1}. "
            "Remove that edit."
        )
    new = {"io": IO, "compute": COMPUTE, "add": COMPUTE + nodes[at : at + 1], "drop": ""}[action]
    others = [node for node in instance.io_nodes if node != at]

    def distance(node: int) -> int:
        apart = abs(node - at)
        return min(apart, len(nodes) - apart) if instance.ring else apart

    def moved(pin: int) -> int | None:
        if pin == at and action in ("compute", "drop"):
            if not others:
                return None
            pin = min(others, key=distance)
        return pin + len(new) - 1 if pin >= at else pin

    def repinned(job: Job) -> Job:
        pins = sorted({place for pin in job.pins if (place := moved(pin)) is not None})
        return replace(job, io=tuple(pins) or 0) if job.pins else job

    jobs = tuple(map(repinned, instance.jobs))
    return replace(instance, nodes=nodes[:at] + new + nodes[at + 1 :], jobs=jobs)


def _edit_job(instance: Instance, id: str, change: str) -> Instance:
    jobs = {job.id: job for job in instance.jobs}
    given = {}
    for pair in re.split(r",(?!\d)", change) if change != "drop" else ():
        field, _, value = (part.strip() for part in pair.partition("="))
        if field not in FIELDS:
            raise unknown("field of a job", field, FIELDS)
        given[field] = unquote(value)
    if id not in jobs and not {"time", "compute"} <= set(given):
        raise InputError(
            f"There is no job '{id[:80]}' to edit. Remove that edit, or add the job by giving "
            "its time and compute."
        )
    if given:
        old = jobs.get(id) or Job(id, 0, 0)
        jobs[id] = Job(
            id,
            read_time(given["time"], id) if "time" in given else old.time,
            read_compute(given["compute"], id) if "compute" in given else old.compute,
            read_io(given["io"], id) if "io" in given else old.io,
        )
    else:
        del jobs[id]
    return replace(instance, jobs=tuple(jobs.values()))
