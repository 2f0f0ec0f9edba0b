"""What a column of a job table can mean, and the names that it goes by."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..core.durations import SECONDS
from ..core.errors import InputError, unknown
from ..tables import Table, key
from ..tables.durations import unit_in
from ..tables.names import is_blank
from ..tables.table import keys_of


class Field(NamedTuple):
    label: str
    aliases: str  # best first, without case or punctuation
    vague: str = ""  # lesser names, which set the unit of sizes only if no other column can


FIELDS = {
    "job_id": Field("Job id", "jobidraw jobid idjob cobaltjobid jobnumber jobno jobnum jid id job"),
    "submit": Field(
        "Submit time",
        "submit submittime submissiontime submitted submittedat submittedtime timesubmit subtime "
        "submission submitdate submissiondate submitts arrival arrivaltime queuedtimestamp "
        "queuedat ctime qtime created createdat creationtime releasetime eligible",
    ),
    "eligible": Field(
        "Eligible time", "eligible eligibletime timeeligible eligibleat eligibletimestamp"
    ),
    "start": Field(
        "Start time",
        "recordedstart start starttime startingtime started startedat timestart starttimestamp "
        "startdate startts begin begintime dispatchtime",
    ),
    "end": Field(
        "End time",
        "end endtime finishtime ended endedat finished finishedat timeend endtimestamp enddate "
        "endts finish completiontime completedat stoptime",
    ),
    "wait": Field("Wait", "wait waittime waitingtime queuewait queuedwait queuedtime waited"),
    "runtime": Field(
        "Runtime",
        "elapsedraw elapsed runtime executiontime duration elapsedtime exectime runningtime run "
        "resourcesusedwalltime walltimeused usedwalltime wallduration actualruntime ruwallclock "
        "wallclockused usedwallclock",
    ),
    "requested": Field(
        "Requested time",
        "timelimitraw timelimit requested requestedtime reqtime timereq requestedwalltime "
        "reqwalltime walltimereq walltimerequested resourcelistwalltime requestedruntime "
        "wallclockreq reqwallclock wallclockrequested requestedwallclock timerequested runtimereq "
        "walltimelimit wallclocklimit wclimit runlimit limit request estimate estimatedruntime "
        "runtimeestimate userestimate walltime wallclock",
    ),
    "suspended": Field("Time suspended", "suspended suspendedtime timesuspended suspendtime"),
    "first_start": Field("First start of any attempt", "firststart firststarttime"),
    "total_runtime": Field("Runtime of all attempts", "runtimeofallattempts"),
    "size": Field("Size", "size jobsize requestednumberofresources res width"),
    "nodes": Field(
        "Nodes",
        "allocnodes nnodes numnodes nodenum nodecount nodesalloc numnodesalloc allocatednodes "
        "nodesused numberofnodes nodect nodes numhosts",
        "usednodes nodesallocated numnodesallocated",
    ),
    "cpus": Field(
        "CPUs",
        "alloccpus ncpus cpus numcpus cpunum cpucount cpusalloc allocatedcpus numberofcpus cores "
        "ncores numcores corecount coresused numcoresalloc numberofcores processors nprocs procs "
        "numprocs numprocessors numberofprocessors allocatedprocessors "
        "numberofallocatedprocessors slots cpu",
        "processorsalloc coresalloc coresallocated cpusallocated allocatedcores processorsused "
        "procsused cpusused",
    ),
    "gpus": Field(
        "GPUs",
        "gpus ngpus numgpus gpunum gpucount numgpusalloc gpu",
        "allocgpus gpusalloc gpusallocated allocatedgpus numberofgpus gpusused",
    ),
    "requested_nodes": Field(
        "Requested nodes", "reqnodes requestednodes nodesreq nodesrequested numnodesreq", "nodereq"
    ),
    "requested_cpus": Field(
        "Requested CPUs",
        "reqcpus requestedcpus cpusreq requestedcores coresrequested numcoresreq reqnprocs "
        "reqprocs requestedprocessors requestednumberofprocessors",
        "processorsreq processorsrequested procsreq coresreq reqcores cpusrequested cpureq "
        "numcpusreq",
    ),
    "requested_gpus": Field(
        "Requested GPUs", "reqgpus requestedgpus gpusreq gpusrequested numgpusreq gpureq"
    ),
    "memory": Field("Memory", "memory mem allocmem memalloc allocatedmemory memoryallocated"),
    "requested_memory": Field(
        "Requested memory",
        "reqmem requestedmemory memreq memoryreq memoryrequested reqmemory memrequested "
        "requestedmem",
    ),
    "gpu_types": Field("GPU types", "gputypes gputype gpumodel"),
    "requested_gpu_types": Field("Requested GPU types", "requestedgputypes requestedgputype"),
    "exclusive": Field("Exclusive", "exclusive isexclusive"),
    "features": Field("Features", "constraints constraint features"),
    "node_list": Field("Node list", "nodelist hostlist exechost exechosts nodes"),
    "user": Field("User", "user username userid iduser owner uid login usernamegenid userhash"),
    "name": Field(
        "Job name", "jobname name executable executableid executablenumber application namehash"
    ),
    "partition": Field("Partition", "partition partitionname partitionid partitionnumber vc"),
    "queue": Field("Queue", "queue queuename queueid queuenumber qname qos class"),
    "account": Field(
        "Account",
        "account accountname project projectname projectid projectnamegenid acct accounthash",
    ),
    "qos": Field("QOS", "qos qosname qualityofservice"),
    "group": Field("Group", "group groupname groupid gid usergroup"),
    "reservation": Field("Reservation", "reservation reservationname"),
    "array": Field("Array", "arrayjobid idarrayjob arrayid array"),
    "array_task": Field("Array task", "arraytask arraytaskid idarraytask arrayindex arraypos"),
    "throttle": Field("Array throttle", "throttle arraytaskthrottle arraythrottle arraymaxtasks"),
    "dependencies": Field("Dependencies", "dependencies dependency depend"),
    "io_count": Field("I/O nodes needed", "iocount ionodes numionodes nionodes ionodecount"),
    "io_pins": Field("Pinned I/O nodes", "iopins iopin pinnedionodes pinnedio iopinned"),
    "state": Field("State", "state jobstate finalstate status jobstatus stat"),
}
MOMENTS = ("submit", "eligible", "start", "end", "first_start")
TIMED = (*MOMENTS, "wait", "runtime", "requested", "suspended", "total_runtime")
SIZES = ("size", "nodes", "cpus", "requested_nodes", "requested_cpus", "gpus", "requested_gpus")
# What some cell must begin like: `nodes` may be a list, `gpu` a model and `array` a yes or no.
_LOOKS = {
    **dict.fromkeys(SIZES[1:], r"[-+]?\.?\d[\d.,' ’]*([KM]|[eE][-+]?\d+)?$"),
    **dict.fromkeys(("memory", "requested_memory", "array", "throttle"), r"\D{0,2}\d"),
    "suspended": r"(?!\d+[-/.]\d+[-/.]\d)\D{0,2}\d",  # no date
    "eligible": r"(?!\d+(:\d\d){1,2}$).*\d",  # PBS's `eligible_time` is a length of time
    "node_list": r".*[^\d.,]",
}
_NEVER_FLAGS = ("eligible", "suspended", "array")


def names_of(*fields: str) -> list[str]:
    return " ".join(f"{FIELDS[name].aliases} {FIELDS[name].vague}" for name in fields).split()


KNOWN_NAMES = names_of(*FIELDS)


def assignments(text: str | None, fields: Collection[str], option: str) -> dict[str, str]:
    """Read `submit=When,runtime=Took`. A value may itself hold commas."""
    pairs = {}
    for item in re.split(r"[,;](?=\s*[\w-]+\s*=)", text) if text else ():
        name, equals, value = item.partition("=")
        name = name.strip().lower().replace("-", "_")
        if not equals:
            example = "runtime=min" if option == "units" else "submit=Queued at,runtime=Took"
            raise InputError(f"'{item[:80]}' lacks an '='. Write it like {example}.", option)
        if name not in fields:
            raise unknown("field", name, fields, option)
        pairs[name] = value.strip()
    return pairs


def stated_units(text: str | None) -> dict[str, float]:
    """Each field's unit, in seconds."""
    units = assignments(text, TIMED, "units")
    for unit in units.values():
        if unit.lower() not in SECONDS:
            raise unknown("unit", unit, ("ms", "s", "min", "h", "d"), "units")
    return {field: SECONDS[unit.lower()] for field, unit in units.items()}


def match_columns(
    table: Table, stated: str | None, names: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Each field's column: the one stated, by name or position; else the first there is of the
    format's own `names`, separated by `|`; else one with a known name. An empty name means none,
    so `a|` means `a` or none."""
    chosen = assignments(stated, FIELDS, "columns")
    columns = {}
    for field, name in chosen.items():
        if not name:
            continue
        found = table.find(name) if name in table.columns or key(name) else None
        if found is None and re.fullmatch(r"[1-9][0-9]{0,3}", name):
            by_position = dict(enumerate(table.header, 1)) if table.has_header else {}
            found = table.find(f"column {name}") or by_position.get(int(name))
        if found is None:
            raise unknown("column", name, table.header[:60], "columns")
        columns[field] = found
    for field, own in (names or {}).items():
        found = table.find(*filter(None, own.split("|")))
        found = None if found in columns.values() else found
        if field not in chosen and (found or "" in own.split("|")):
            chosen[field] = ""
            columns |= {field: found} if found else {}
    for field in FIELDS:
        free = (name for name in _candidates(table, field) if name not in columns.values())
        if field not in chosen and (found := next(free, None)):
            columns[field] = found
    # Walltime is the request, unless another column already is.
    walltime = table.find("walltime", "wallclock")
    if walltime and walltime not in columns.values() and "runtime" not in chosen | columns:
        columns["runtime"] = walltime
    if "size" not in chosen and any(chosen.get(field) for field in SIZES):
        columns.pop("size", None)
    # Slurm has no queues, and `queues` selects by its QOS.
    if key(columns.get("queue", "")) == "qos" and "qos" not in chosen:
        columns["qos"] = columns["queue"]
    if "qos" in columns and "queue" not in chosen:
        columns.setdefault("queue", columns["qos"])
    return columns


def is_vague(field: str, column: str) -> bool:
    return key(column) in FIELDS[field].vague.split()


def _candidates(table: Table, field: str) -> Iterator[str]:
    for alias in names_of(field):
        for name in table.columns:
            named: object
            if alias in keys_of(name):
                # `cpu_hours` counts no CPUs, but `CPU(s)` does.
                named = field in TIMED or not unit_in(name) or re.search(r"\w\(s\)$", name)
            else:
                named = "memory" in field and re.fullmatch(alias + "([kmgt]i?b|bytes)", key(name))
            if named and "%" not in name and _could_hold(table, name, field):
                yield name


def _could_hold(table: Table, column: str, field: str) -> bool:
    """Whether the first cells suit a field whose names also have other uses."""
    if field not in _LOOKS:
        return True
    cells = {cell for cell in table.cells(column)[:500] if not is_blank(cell)} - {"Unknown"}
    if field in _NEVER_FLAGS and "1" in cells and cells <= {"0", "1"}:
        return False
    if key(column).endswith("used") and is_vague(field, column):  # 13.4 is a mean, not a count
        return not any(re.search(r"\.\d*[1-9]|,(?!\d{3}\b)\d*[1-9]", cell) for cell in cells)
    return not cells or any(re.match(_LOOKS[field], cell) for cell in cells)
