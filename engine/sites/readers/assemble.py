"""From the records of every file to one site."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from ...core.errors import InputError
from ...tables import Content
from ..model import Part, Partition, Qos, Site
from . import accounts, calendar, remarks, settings, unmodelled
from .nodes import Hardware, grouped, hardware, with_defaults
from .notes import Notebook, some
from .partitions import from_sinfo, node_sets, partitions
from .record import Record, merged, moment
from .syntax import conf_lines, conf_record, shown_records, table_records
from .topology import topology

_LISTS = ("nodename", "partitionname", "reservationname", "nodeset", "downnodes", "frontendname")


def assemble(
    confs: Mapping[str, list[Record]],
    outputs: Sequence[tuple[str, Content]],
    files: Collection[str],
) -> Site:
    """What the controller reports comes before slurm.conf, since the jobs ran under it."""
    notebook, conf = Notebook(), confs["slurm.conf"]
    rows: dict[str, list[Record]] = defaultdict(list)
    for kind, content in outputs:
        notebook.assumed += [f"'{content.name}': {notice}" for notice in content.notices]
        if kind == "topology":
            rows[kind] = [conf_record(*line) for line in conf_lines(content)]
            continue
        for record in shown_records(content) if kind == "scontrol" else table_records(content):
            rows[_opening(record) if kind == "scontrol" else kind].append(record)
    written = merged(record for record in conf if _opening(record) == "settings")
    controller = merged([written, *rows["settings"]])
    written.place = controller.place = "the controller's settings"
    name = controller.text("clustername")
    for kind in ("associations", "sshare", "events", "reservations"):
        rows[kind] = _of_cluster(rows[kind], name, notebook)

    node_lines = list(with_defaults(conf, "nodename"))
    configured = hardware(node_lines, confs["gres.conf"], unique=True)
    running = hardware(rows["nodename"], confs["gres.conf"])
    nodes = hardware(rows["sinfo"], confs["gres.conf"]) | configured | running
    if not any(nodes.values()):
        raise InputError(
            "These files define no nodes. Add slurm.conf with the files that it includes, or the "
            "output of `scontrol show nodes`."
        )
    sets = node_sets(conf, nodes)

    partition_lines = list(with_defaults(conf, "partitionname"))
    planned = partitions(partition_lines, nodes, sets, controller, unique=True)
    live = partitions(rows["partitionname"], nodes, sets, controller)
    parts = (planned | live) or partitions(from_sinfo(rows["sinfo"]), nodes, sets, controller)
    rules = _rules(controller)
    if written.settings and rows["settings"]:
        _compare("settings", _rules(written), rules, notebook)
    _compare("nodes", configured, running, notebook)
    _compare("partitions", planned, live, notebook)

    down_lines = [*node_lines, *(each for each in conf if _opening(each) == "downnodes")]
    shown = rows["nodename"] or rows["sinfo"]
    values = {
        "nodes": grouped(nodes, notebook),
        "partitions": tuple(parts.values()),
        "qos": _with_missing(accounts.qos(rows["qos"]), parts.values(), notebook),
        "associations": accounts.associations(rows["associations"], rows["sshare"], notebook),
        "reservations": calendar.reservations(
            rows["reservationname"], rows["reservations"], nodes, notebook
        ),
        "outages": calendar.outages(rows["events"], shown, down_lines, nodes, notebook),
        "started": controller.moment("boot_time"),
        "usage_at": _date_of_usage(outputs),
        **topology(rows["topology"] or confs["topology.conf"], controller, nodes, notebook),
    }
    site = Record("the site's files").build(Site, name=name, **rules, **values)

    remarks.understood(site, files, controller, notebook)
    notebook.assumed += remarks.assumed(site, rows, [kind for kind, _ in outputs], controller)
    unmodelled.of_controller(controller, notebook)
    kept = [each for each in partition_lines if each.text("partitionname") not in live]
    unmodelled.of_partitions([*kept, *rows["partitionname"]], notebook)
    unmodelled.of_nodes(node_lines or shown, confs["gres.conf"], notebook)
    unmodelled.of_accounting(rows["qos"], rows["associations"], notebook)
    return site.model_copy(update={"notes": notebook.notes()})


def _opening(record: Record) -> str:
    first = next(iter(record.settings))
    return first if first in _LISTS else "settings"


def _date_of_usage(outputs: Sequence[tuple[str, Content]]) -> datetime | None:
    """sshare prints no date, so one may be put on a line above its output."""
    for content in [content for kind, content in outputs if kind == "sshare"][-1:]:
        with suppress(InputError):
            return moment(content.text.lstrip().partition("\n")[0].strip('#,;|"\t '))
    return None


def _rules(controller: Record) -> dict[str, Part]:
    return {
        "scheduling": settings.scheduling(controller),
        "priority": settings.priority(controller),
        "preemption": settings.preemption(controller),
    }


def _of_cluster(rows: list[Record], name: str, notebook: Notebook) -> list[Record]:
    """One database may serve several clusters."""
    clusters = list(dict.fromkeys(filter(None, (row.lower("cluster") for row in rows))))
    if len(clusters) < 2:
        if clusters and name and clusters != [name.lower()]:
            notebook.assumed.append(f"sacctmgr's cluster {clusters[0]} is taken to be {name}.")
        return rows
    if name.lower() not in clusters:
        raise InputError(
            f"In {rows[0].place} and below, there are several clusters ({some(clusters)}), and "
            "ClusterName is none of them. Give sacctmgr Cluster=NAME, or add slurm.conf."
        )
    notebook.assumed.append(f"Only the rows of the cluster {name} were taken from sacctmgr.")
    return [row for row in rows if row.lower("cluster") in ("", name.lower())]


def _compare(
    what: str,
    written: Mapping[str, Part | None] | Hardware,
    running: Mapping[str, Part | None] | Hardware,
    notebook: Notebook,
) -> None:
    if not (written and running):
        return
    differences = []
    for name, theirs in running.items():
        if name not in written:
            differences.append(f"{name} (not in slurm.conf)")
        elif (ours := written[name]) != theirs:
            keys = [k for k, v in ours if v != getattr(theirs, k)] if ours and theirs else ["state"]
            differences.append(f"{name} ({', '.join(keys)})")
    if differences:
        notebook.assumed.append(
            f"slurm.conf and scontrol disagree on these {what}: {some(differences)}. scontrol's "
            "were taken, since the controller was running with them. To take slurm.conf's, leave "
            "that output out."
        )
    if extra := [name for name in written if name not in running and written[name]]:
        notebook.assumed.append(
            f"These {what} are only in slurm.conf, and were kept: {some(extra)}."
        )


def _with_missing(
    qos: dict[str, Qos], partitions: Iterable[Partition], notebook: Notebook
) -> tuple[Qos, ...]:
    wanted = [each.qos for each in partitions] + [n for each in qos.values() for n in each.preempts]
    if missing := [name for name in dict.fromkeys(wanted) if name and name not in qos]:
        notebook.assumed.append(
            f"No file defines the QOS {some(missing)}, so there are no limits there. Add the "
            "output of `sacctmgr -P show qos`."
        )
    return (*qos.values(), *(Record("the QOS").build(Qos, name=name) for name in missing))
