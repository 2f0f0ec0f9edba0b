"""A machine and its jobs. Nodes are numbered from 0, and on a ring the last touches the first."""

import json
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.units import plural

COMPUTE, IO = "C", "I"
MOST_NODES = 1024
MOST_JOBS = 5000
SHORTEST, LONGEST = 1e-6, 1e9  # seconds


@dataclass(frozen=True)
class Job:
    id: str
    time: float
    compute: int
    io: tuple[int, ...] | int = 0  # the positions that it is pinned to, or how many of any

    @property
    def pins(self) -> tuple[int, ...]:
        return self.io if isinstance(self.io, tuple) else ()

    @property
    def io_needed(self) -> int:
        return len(self.io) if isinstance(self.io, tuple) else self.io


@dataclass(frozen=True)
class Instance:
    nodes: str  # COMPUTE or IO for each
    ring: bool
    jobs: tuple[Job, ...]

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def topology(self) -> str:
        return "ring" if self.ring else "line"

    @property
    def times(self) -> Floats:
        return np.array([job.time for job in self.jobs], float)

    @property
    def io_nodes(self) -> list[int]:
        return [node for node, kind in enumerate(self.nodes) if kind == IO]

    def check(self) -> None:
        """Raise InputError unless every job can run on this machine."""
        check_size(self.size, len(self.jobs))
        io_nodes = set(self.io_nodes)
        faults = [
            f"Job '{job.id[:80]}' {fault}"
            for job in self.jobs
            if (fault := _fault(job, self.size, io_nodes))
        ]
        if faults:
            more = f" {plural(len(faults) - 1, 'other job')} cannot run either."
            raise InputError(faults[0] + (more if len(faults) > 1 else ""))

    def to_json(self) -> str:
        """The instance as its file, with a job on each line."""
        jobs = ",\n".join(
            "    "
            + json.dumps(
                vars(job) | {"time": int(job.time) if job.time % 1 == 0 else job.time},
                ensure_ascii=False,
            )
            for job in self.jobs
        )
        machine = f'  "topology": "{self.topology}",\n  "nodes": "{self.nodes}",'
        return f'{{\n{machine}\n  "jobs": [\n{jobs}\n  ]\n}}\n'


def check_size(nodes: int, jobs: int) -> None:
    for count, most, noun in (nodes, MOST_NODES, "node"), (jobs, MOST_JOBS, "job"):
        if not count:
            raise InputError(f"The instance has no {noun}s. It needs at least one.")
        if count > most:
            raise InputError(
                f"The instance has {count:,} {noun}s, and the limit is {most:,}. Use fewer."
            )


def _fault(job: Job, size: int, io_nodes: set[int]) -> str | None:
    for pin in job.pins:
        if pin not in io_nodes:
            what = "a compute node, not an I/O node" if 0 <= pin < size else "not on the machine"
            listed = ", ".join(map(str, sorted(io_nodes)[:20])) + ", …" * (len(io_nodes) > 20)
            cure = (
                f"Counting from 0, the I/O nodes are: {listed}. Pin it to one of those."
                if io_nodes
                else "The machine has no I/O node. Add one, or remove the pin."
            )
            return f"is pinned to node {pin}, which is {what}. {cure}"
    needs = (job.compute, size - len(io_nodes), "compute"), (job.io_needed, len(io_nodes), "I/O")
    for needed, there, kind in needs:
        if needed > there:
            return (
                f"can never run: it needs {plural(needed, kind + ' node')}, and the machine has "
                f"{there:,}. Shrink the job, or add nodes."
            )
    if not job.compute and not job.io_needed:
        return "asks for no nodes. Give it a compute node or an I/O node."
    return None
