"""Changes to an instance, made in order: `@3:io;@0:add;a:time=5,io=@4;b:drop`.

`@3` is the node at position 3, and anything else is a job's id, percent-encoded. Edits are part of
the scenario, so a link carries them and the file stays as it was. `add` inserts a compute node
before the one named, and an edit of an unknown job adds that job.
"""

import re
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from ..core.errors import InputError, unknown
from ..core.notices import Notice
from ..core.units import plural
from .fields import read_compute, read_io, read_time, whole
from .instance import COMPUTE, IO, Instance, Job

FIELDS = ("time", "compute", "io")
NODE_ACTIONS = ("io", "compute", "add", "drop")


class Pin(NamedTuple):
    home: int | None  # the node that the job asked for, unless that was removed
    node: int | None  # the one that serves, unless no I/O node is left


Pins = dict[str, list[Pin]]  # by job


def apply_edits(instance: Instance, text: str | None) -> Instance:
    """The result is not checked: an edit may mend what an earlier one broke."""
    return _edited(instance, text)[0]


def edit_notices(instance: Instance, text: str | None) -> list[Notice]:
    """`instance` is as it was before the edits."""
    if not (edits := _listed(text)):
        return []
    moves = [
        Notice(
            f"Job {job}'s pin to {'a removed node' if home is None else f'node {home}'} "
            + ("was dropped, as no I/O node is left." if node is None else f"moved to node {node}.")
        )
        for job, pins in _edited(instance, text)[1].items()
        for home, node in pins
        if home is None or home != node
    ]
    if len(moves) > 1:
        moves = [Notice(f"{len(moves)} pins lost their I/O node.", tuple(moves))]
    marked = f"Edited run, with {plural(len(edits), 'change')}."
    undo = {"edits": ";".join(edits[:-1]) or None}  # the last, as the picture's own Undo does
    return [Notice(marked, tuple(Notice(unquote(each)) for each in edits), undo), *moves]


def _listed(text: str | None) -> list[str]:
    return [*filter(str.strip, (text or "").split(";"))]


def _edited(instance: Instance, text: str | None) -> tuple[Instance, Pins]:
    pins = {job.id: [Pin(pin, pin) for pin in job.pins] for job in instance.jobs}
    for edit in _listed(text):
        target, colon, change = (part.strip() for part in edit.partition(":"))
        if not target or not colon:
            raise InputError(f"Cannot read the edit '{edit[:80]}'. Write @3:io or a:time=5.")
        if target.startswith("@"):
            instance = _edit_node(instance, target, change, pins)
        else:
            instance = _edit_job(instance, unquote(target), change, pins)
    return instance, pins


def _edit_node(instance: Instance, target: str, action: str, pins: Pins) -> Instance:
    """Pins follow their node. While it is no I/O node, the nearest that is stands in."""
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

    def shifted(node: int | None) -> int | None:
        if node is None or node < at:
            return node
        return None if node == at and action == "drop" else node + len(new) - 1

    def moved(pin: Pin) -> Pin:
        home, node = pin
        if home == at and action == "io":
            node = home
        elif node == at and action in ("compute", "drop"):
            node = min(others, key=distance, default=None)
        return Pin(shifted(home), shifted(node))

    def repinned(job: Job) -> Job:
        pins[job.id] = own = [*map(moved, pins[job.id])]
        nodes = sorted({pin.node for pin in own if pin.node is not None})
        return replace(job, io=tuple(nodes) or 0) if own else job

    jobs = tuple(map(repinned, instance.jobs))
    return replace(instance, nodes=nodes[:at] + new + nodes[at + 1 :], jobs=jobs)


def _edit_job(instance: Instance, id: str, change: str, pins: Pins) -> Instance:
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
        if "io" in given or id not in pins:
            pins[id] = [Pin(pin, pin) for pin in jobs[id].pins]
    else:
        del jobs[id], pins[id]
    return replace(instance, jobs=tuple(jobs.values()))
