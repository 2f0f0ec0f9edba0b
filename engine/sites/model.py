"""A site: a cluster's nodes, partitions and scheduling rules, in Slurm's own terms.

Lengths of time are in seconds and memory in MB. Defaults are Slurm's, and None is no limit.
"""

import math
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ..core.errors import InputError, unknown
from ..tables import parse_duration
from ..traces.readers.details import memory_in
from .hosts import expand
from .switches import Tree, tree_of

MOST_NODES, MOST_CPUS, MOST_SWITCHES = 50_000, 2_000_000, 5000
ROOT, NO_QOS = "root", "normal"
RESOURCE = re.compile(r"cpu|mem|node|billing|gres/gpu(:.+)?")


def _seconds(value: Any) -> Any:
    if isinstance(value, str) and math.isnan(value := parse_duration(text := value)):
        raise InputError(f"'{text[:40]}' is not a length of time. Give one like 8h or 2d.")
    return value


def _megabytes(value: Any) -> Any:
    if isinstance(value, str) and not math.isfinite(value := memory_in(text := value)[0]):
        raise InputError(f"'{text[:40]}' is not an amount of memory. Give one like 256G.")
    return round(value) if isinstance(value, float) and math.isfinite(value) else value


def _hosts(text: str) -> str:
    expand(text)
    return text


def _offset(value: Any) -> Any:
    """Text that is no length of time is left to be read as a date."""
    seconds = parse_duration(value) if isinstance(value, str) else math.nan
    return value if math.isnan(seconds) else seconds


def _resources(amounts: dict[str, float]) -> dict[str, float]:
    named = {re.sub("^gpu", "gres/gpu", name.lower()): each for name, each in amounts.items()}
    for name in named:
        if not RESOURCE.fullmatch(name):
            raise unknown("resource", name, ("cpu", "mem", "node", "billing", "gpu", "gpu:TYPE"))
    return named


def _with_memory(amounts: Any) -> Any:
    sized = isinstance(amounts, dict) and isinstance(amounts.get("mem"), str)
    return amounts | {"mem": _megabytes(amounts["mem"])} if sized else amounts


Seconds = Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=1e10)]
Period = Annotated[float, BeforeValidator(_seconds), Field(ge=1, le=1e10)]
Megabytes = Annotated[int, BeforeValidator(_megabytes), Field(ge=0, le=10**12)]
Count = Annotated[int, Field(ge=0, le=2**32)]
Hosts = Annotated[str, AfterValidator(_hosts)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
# A date with no zone is on the log's clock. A number counts from the log's first submission.
Moment = Annotated[
    Annotated[float, Field(strict=True, ge=-1e10, le=1e10)] | datetime, BeforeValidator(_offset)
]
# By trackable resource: cpu, mem, node, billing, gres/gpu or gres/gpu:TYPE.
Tres = Annotated[dict[str, Annotated[float, Field(ge=0, le=1e15)]], AfterValidator(_resources)]
Amounts = Annotated[Tres, BeforeValidator(_with_memory)]
PreemptMode = Literal["off", "requeue", "cancel"]
QueueAs = Literal["none", "qos", "partition"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Nodes(Part):
    """Nodes that are alike. Slurm prefers neighbours, so the order of the groups matters."""

    names: Hosts
    cpus: Annotated[int, Field(ge=1, le=4096)]  # that jobs may use
    memory: Megabytes = 0  # 0 if it is not known, and then any amount fits
    gpus: Annotated[  # by type; "" is no type
        dict[str, Annotated[int, Field(ge=0, le=4096)]],
        BeforeValidator(lambda value: {"": value} if isinstance(value, int) else value),
    ] = {}
    features: tuple[str, ...] = ()
    weight: Count = 1  # lighter nodes are taken first
    threads: Annotated[int, Field(ge=1, le=64)] = 1  # CPUs in a core, which two jobs never share
    sockets: Count = 0  # 0 if not known; only new NodeName lines use it


class Partition(Part):
    name: Name
    nodes: Hosts
    default: bool = False
    up: bool = True
    up_if_used: bool = False  # it was down only when exported, if jobs of the log ran in it
    tier: Count = 1
    job_factor: Count = 1
    max_time: Seconds | None = None
    default_time: Seconds | None = None
    min_nodes: Count = 0
    max_nodes: Count | None = None
    exclusive: bool = False  # every job takes whole nodes
    least_loaded: bool = False  # LLN: the emptiest nodes are taken first
    memory_per_cpu: Megabytes | None = None  # for a job that asks for none
    memory_per_node: Megabytes | None = None
    qos: str = ""  # whose limits its jobs are also held to
    allow_accounts: tuple[str, ...] = ()  # with none, any may use it
    allow_qos: tuple[str, ...] = ()
    billing: Tres = {}  # weights, with mem for each MB; with none, a CPU costs 1
    preempt_mode: PreemptMode | None = None  # for its jobs; None is the site's


class Switch(Part):
    """A leaf lists its nodes, and any other the switches below it."""

    name: Name
    nodes: Hosts = ""
    switches: Hosts = ""


class Scheduling(Part):
    backfill: bool = True
    shares_nodes: bool = True  # false under select/linear
    counts_memory: bool = True  # whether jobs on a node use its memory up
    sched_interval: Period = 60
    default_queue_depth: Annotated[int, Field(ge=1, le=10**7)] = 100
    bf_interval: Period = 30
    bf_window: Period = 86400
    bf_resolution: Period = 60
    bf_max_job_test: Annotated[int, Field(ge=1, le=10**6)] = 500
    bf_max_job_user: Count = 0  # 0 is no limit, as in Slurm
    bf_max_job_part: Count = 0
    bf_max_job_array_resv: Count = 20
    requeue: bool = True  # JobRequeue: whether a job that loses its nodes starts again
    requeue_delay: Seconds = 120
    enforce_limits: bool = True  # those of QOS and associations


class Priority(Part):
    """With every weight at 0, jobs go in order of submission, as under priority/basic."""

    age: Count = 0
    fairshare: Count = 0
    job_size: Count = 0
    partition: Count = 0
    qos: Count = 0
    association: Count = 0
    tres: Tres = {}
    max_age: Period = 7 * 86400
    half_life: Seconds = 7 * 86400  # 0 is no decay
    calc_period: Period = 300
    fair_tree: bool = True  # or else the classic formula
    dampening: Annotated[float, Field(ge=1, le=1e6)] = 1  # of the classic formula
    favor_small: bool = False
    size_relative_to_time: bool = False
    accrue_always: bool = False
    max_tres: bool = False  # a job is billed for its dearest resource, not for the sum
    unnormalized: tuple[Literal["association", "partition", "qos", "tres"], ...] = ()

    @property
    def weighted(self) -> bool:
        weights = (self.age, self.fairshare, self.job_size, self.partition, self.qos)
        return any((*weights, self.association, *self.tres.values()))


class Preemption(Part):
    by: Literal["none", "qos", "partition"] = "none"
    mode: PreemptMode = "requeue"


class Limits(Part):
    """Those that QOS and associations have in common."""

    grp_jobs: Count | None = None
    grp_tres: Amounts = {}
    max_tres: Amounts = {}  # for each job
    max_wall: Seconds | None = None


class Qos(Limits):
    name: Name
    priority: Count = 0
    preempts: tuple[str, ...] = ()
    preempt_mode: PreemptMode | None = None  # for its jobs; None is the site's
    usage_factor: Annotated[float, Field(ge=0, le=1e6)] = 1
    over_partition: bool = False  # OverPartQOS: its limits come before the partition's
    max_jobs_per_user: Count | None = None
    max_tres_per_user: Amounts = {}
    max_jobs_per_account: Count | None = None
    max_tres_per_account: Amounts = {}


class Association(Limits):
    """An account, or with `user`, that user in an account."""

    account: Name
    user: str = ""
    parent: str = ROOT  # of an account
    partition: str = ""  # of a user, who then has one association for each
    shares: Count | Literal["parent"] = 1
    priority: Count = 0
    max_jobs: Count | None = None  # an account's holds for each user who has none
    default_qos: str = ""
    usage: Annotated[float, Field(ge=0, le=1e30)] = 0  # sshare's RawUsage, at `Site.usage_at`


class Reservation(Part):
    """Whole nodes that only the jobs which name it may use. Maintenance is one that none names."""

    name: Name
    nodes: Hosts
    start: Moment
    end: Moment


class Outage(Part):
    """Unknown until it begins. Jobs on a node that goes down are stopped; a drain lets them end."""

    nodes: Hosts
    start: Moment
    end: Moment | None = None  # with none, a run ends it a day after the log's last job
    state: Literal["down", "drain"] = "down"
    reason: str = ""


class Fitted(Part):
    """The rules were fitted to the jobs of this period, so only others can test them."""

    since: Moment
    until: Moment
    later_nodes: bool = False  # the nodes and partitions come from later jobs too


class Notes(Part):
    """What reading Slurm's files, or fitting a log, showed, in sentences."""

    understood: tuple[str, ...] = ()
    inferred: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    not_modelled: tuple[str, ...] = ()  # settings that affect scheduling, as Slurm spells them
    edited_from: str = ""  # the sample or library entry of the real site, if this one is a what-if


class Node(NamedTuple):
    name: str
    kind: Nodes


class Site(Part):
    name: str = ""
    nodes: Annotated[tuple[Nodes, ...], Field(min_length=1)]
    partitions: tuple[Partition, ...] = ()  # with none, every job may use every node
    switches: tuple[Switch, ...] = ()  # with none, nodes are chosen by their order
    dragonfly: bool = False  # a job that no leaf switch can hold is spread over many
    scheduling: Scheduling = Scheduling()
    priority: Priority = Priority()
    preemption: Preemption = Preemption()
    qos: tuple[Qos, ...] = ()
    associations: tuple[Association, ...] = ()
    reservations: tuple[Reservation, ...] = ()
    outages: tuple[Outage, ...] = ()
    started: Moment | None = None  # when the controller did, which sets the beat of priorities
    usage_at: Moment | None = None  # usage from after a run's first submission is ignored
    queue_as: QueueAs = "none"  # what a job's queue stands for, if the log gives it none of those
    fitted: Fitted | None = None
    notes: Notes = Notes()

    @cached_property
    def each_node(self) -> tuple[Node, ...]:
        return tuple(Node(name, kind) for kind in self.nodes for name in expand(kind.names))

    @cached_property
    def node_index(self) -> dict[str, int]:
        return {node.name: index for index, node in enumerate(self.each_node)}

    @cached_property
    def gpu_types(self) -> list[str]:
        return sorted({name for kind in self.nodes for name in kind.gpus if name})

    @cached_property
    def tree(self) -> Tree:
        return tree_of(self.switches, self.node_index)

    @property
    def default_partition(self) -> int:
        """Its place among the partitions. If none is marked, it is the first."""
        return next((at for at, each in enumerate(self.partitions) if each.default), 0)

    def ranked_qos(self, partition: int, qos: int) -> list[Qos]:
        """A job's own and its partition's. Where both set a limit, the first prevails."""
        ranked = [each for each in self.qos if each.name == self.partitions[partition].qos]
        ranked.insert(0 if self.qos[qos].over_partition else 1, self.qos[qos])
        return ranked

    @cached_property
    def _accounts(self) -> dict[str, Association]:
        return {each.account: each for each in self.associations if not each.user}

    def lineage(self, user: Association) -> list[Association]:
        """It, and then each account above it."""
        line, name = [user], user.account
        while account := self._accounts.get(name):
            line.append(account)
            name = "" if name == ROOT else account.parent
        return line

    def indices(self, hosts: str) -> list[int]:
        return sorted(self.node_index[name] for name in expand(hosts))

    @property
    def cpus(self) -> int:
        return sum(kind.cpus * len(expand(kind.names)) for kind in self.nodes)

    def but(self, **changes: Any) -> Self:
        """A copy with other values, which are checked."""
        try:
            return type(self)(**{name: getattr(self, name) for name in Site.model_fields} | changes)
        except ValidationError as error:
            raise reworded(error) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = 0
        for kind in self.nodes:
            if (count := count + len(expand(kind.names))) > MOST_NODES:
                break
        if not 0 < count <= MOST_NODES or self.cpus > MOST_CPUS:
            raise InputError(
                f"A site has 1 to {MOST_NODES:,} nodes, and {MOST_CPUS:,} CPUs at most."
            )
        _require_unique("node", [node.name for node in self.each_node])
        _require_unique("partition", [each.name for each in self.partitions])
        _require_unique("switch", [each.name for each in self.switches])
        _require_unique("QOS", [each.name for each in self.qos])
        _require_unique(
            "association",
            ["/".join(filter(None, (a.account, a.user, a.partition))) for a in self.associations],
        )
        listings: tuple[Partition | Switch | Reservation | Outage, ...]
        listings = (*self.partitions, *self.switches, *self.reservations, *self.outages)
        for listing in listings:
            for name in expand(listing.nodes):
                if name not in self.node_index:
                    owner = f"{type(listing).__name__} {getattr(listing, 'name', '')}".strip()
                    raise InputError(f"{owner} lists the node '{name}', which is not defined.")
        if len(self.switches) > MOST_SWITCHES:
            raise InputError(f"A site has {MOST_SWITCHES:,} switches at most. List fewer levels.")
        if self.dragonfly and not self.switches:
            raise InputError("A dragonfly needs its switches. List them, or clear dragonfly.")
        if self.switches:
            tree_of(self.switches, self.node_index)
        periods: tuple[Reservation | Outage, ...] = (*self.reservations, *self.outages)
        for period in periods:
            with suppress(TypeError):  # only the log can relate a date to a number, or to no zone
                if period.end < period.start:  # type: ignore[operator]
                    what = f"{type(period).__name__.lower()} of {period.nodes[:80]}"
                    raise InputError(f"The {what} ends before it starts. Correct its times.")
        names = [each.name for each in self.qos]
        wanted = [p.qos for p in self.partitions] + [n for q in self.qos for n in q.preempts]
        for name in wanted:
            if name and name not in names:
                raise unknown("QOS", name, names)
        parents = {a.account: a.parent for a in self.associations if not a.user}
        parents.pop(ROOT, None)
        for account in parents:
            above = account
            for _ in range(64):
                above = parents.get(above, ROOT)
            if above != ROOT:
                raise InputError(f"The account '{account}' is its own ancestor, or 64 levels deep.")
        return self


def _require_unique(what: str, names: list[str]) -> None:
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise InputError(f"The {what} '{name}' is defined more than once.")


def reworded(error: ValidationError, name: str = "") -> InputError:
    first = error.errors()[0]
    if cause := first.get("ctx", {}).get("error"):
        return InputError(str(cause))
    name = name or next((part for part in first["loc"] if isinstance(part, str)), "It")
    rule = first["msg"].removeprefix("Input ").split(", unable")[0]
    if name in ("start", "end", "started", "usage_at", "since", "until"):
        rule = "should be a date, as in 2025-03-03T12:00:00, or a length of time, as in 8h"
    return InputError(f"{name} cannot be '{str(first['input'])[:40]}': it {rule}.")
