"""PBS and Torque accounting logs. A job's end record (E) has all that is needed."""

import re

from ...core.progress import Progress
from ...tables import Content, Table
from ...tables.rows import lines_of
from .records import table_of

ADVICE = "A job counts once its end record (E) is in the file: add the following days' logs."
_RECORD = re.compile(r"\s*\d\d?/\d\d?/\d{4} \d\d?:\d\d:\d\d(?:\.\d+)?;([A-Za-z]);([^;]*);(.*)")
_ATTRIBUTE = re.compile(r"""(?:^| )([\w.]++)=("[^"]*"|'[^']*'|\S*+(?: [^\s=]++(?= |$))*+)""")


def is_pbs(content: Content) -> bool:
    lines = [line for line in content.head(20) if line.strip()]
    return sum(bool(_RECORD.match(line)) for line in lines) * 2 > len(lines)


def pbs_table(content: Content, progress: Progress) -> Table:
    records, lines = [], []
    skipped: dict[str, list[int]] = {}
    others: dict[str, list[tuple[str, int]]] = {}  # job -> the type and line of its other records
    ended: dict[str, set[str]] = {}  # job -> its start times
    total = content.text.count("\n") + 1
    for line, text in enumerate(lines_of(content.text), 1):
        if line % 20_000 == 0:
            progress.report(line / total, "Reading")
        found = _RECORD.match(text)
        if found is None:
            reason = "not an accounting record" if text.strip() else None
        elif not found[2][:1].isdigit():
            reason = "record about the server or a reservation"
        elif "[]" in found[2]:
            reason = "record of a job array as a whole"
        elif found[1] != "E":
            others.setdefault(found[2], []).append((found[1], line))
            reason = None
        else:
            record = _job(found[2], found[3])
            starts = ended.setdefault(found[2], set())
            reason = "end record given twice" if record["start"] in starts else None
            if not reason:
                starts.add(record["start"])
                records.append(record)
                lines.append(line)
        if reason:
            skipped.setdefault(reason, []).append(line)
    for job, seen in others.items():
        if job not in ended:
            started = any(kind == "S" for kind, _ in seen)
            reason = "no end record" if started else "never started"
            skipped.setdefault(reason, []).append(seen.pop()[1])
        if seen:
            skipped.setdefault("other record of a job", []).extend(line for _, line in seen)
    table = table_of(content.name, records, lines)
    table.skipped, table.notices = skipped, list(content.notices)
    return table


def _job(identifier: str, attributes: str) -> dict[str, str]:
    found: dict[str, str] = {
        name.lower(): value.strip("\"'") for name, value in _ATTRIBUTE.findall(attributes)
    }

    def first(*values: str | int | None) -> str:
        return str(next(filter(None, values), ""))

    def asked(name: str) -> str:
        return found.get(f"resource_list.{name}", "")

    torque, chunks = _chunks(asked("nodes"), "ppn"), _chunks(asked("select"), "ncpus")
    hosts, slots = _placement(found.get("exec_host", ""))
    return {
        "id": identifier.partition(".")[0],
        **{name: found.get(name, "") for name in ("user", "jobname", "queue", "start", "end")},
        "ctime": first(found.get("ctime"), found.get("qtime")),
        "resources_used.walltime": found.get("resources_used.walltime", ""),
        "Resource_List.walltime": asked("walltime"),
        "nodect": first(
            found.get("unique_node_count"), asked("nodect"), torque[0], chunks[0], hosts
        ),
        "ncpus": first(
            found.get("total_execution_slots"),
            torque[1] if "ppn" in asked("nodes") else None,
            asked("ncpus"),
            chunks[1],
            asked("procs"),
            slots,
            torque[1],
        ),
    }


def _chunks(request: str, per_node: str) -> tuple[int, int]:
    """Nodes and CPUs in `2:ppn=8+big01:ppn=4`, or in `2:ncpus=8`."""
    nodes = cpus = 0
    for chunk in filter(None, request.split("+")):
        many = re.match(r"([0-9]{1,9})(:|$)", chunk)
        each = re.search(rf"\b{per_node}=([0-9]{{1,9}})", chunk)
        nodes += int(many[1]) if many else 1
        cpus += (int(many[1]) if many else 1) * (int(each[1]) if each else 1)
    return nodes, cpus


def _placement(exec_host: str) -> tuple[int, int]:
    """Nodes and CPUs in `a/0*8+b/0*8`, or in `a/0-3,6+b/0`."""
    hosts, cpus = set(), 0
    for part in filter(None, exec_host.split("+")):
        host, _, slots = part.partition("/")
        hosts.add(host)
        for low, high, many in re.findall(r"(\d{1,9})(?:-(\d{1,9})|\*(\d{1,9}))?", slots):
            cpus += int(many) if many else int(high or low) - int(low) + 1
    return len(hosts), cpus
