"""Telling Slurm's files apart by their content, and cutting each kind into records."""

import re
from collections.abc import Iterator

from ...core.errors import InputError
from ...tables import Content, key
from ...tables.layout import text_layout
from ...tables.names import TOTAL, clean
from ...tables.rows import FIXED, text_rows
from .record import Record

MOST_RECORDS = 500_000

# Tables, by columns that no other output has together. `a|b` is either.
_TABLES = {
    "sshare": ("account", "rawshares|rawusage"),
    "associations": (
        "account",
        "user",
        "share|fairshare|parentname|parname|grptres|maxjobs|defqos",
    ),
    "events": ("nodename", "timestart|start", "state|reason"),
    "reservations": (
        "name",
        "timestart|start",
        "timeend|end",
        "tres|nodename|nodenames|unusedwall",
    ),
    "qos": ("name", "priority|usagefactor|preempt|grptres|maxtres|maxwall|maxtrespu|maxjobspu"),
    "sinfo": ("nodelist|hostnames", "cpus", "memory"),
}
_OF_JOBS = {"jobid", "jobidraw", "jobname", "submit", "submittime", "timesubmit", "elapsed"}
_COLUMNS = {name for needs in _TABLES.values() for need in needs for name in need.split("|")}
_TEXTS = {
    "site": r"^[ \t]*(\[\[ *nodes *\]\]|nodes *= *\[)|\A(\s*#.*\n)*+\s*version *= *\d+\s*?\n"
    r"(?s:.*)^\[+(partitions|qos|associations|priority|scheduling|nodes)\]",
    "scontrol": r"^Configuration data as of|^(BOOT_TIME|SLURM_VERSION) += |^ *ReservationName="
    r"|^No reservations in the system|^ *NodeName=.*\n?.*\bCPUTot="
    r"|^ *PartitionName=.*(\n.*){0,12}\bTotal(CPUs|Nodes)=",
    "gres.conf": r"(?i)^[ \t]*(NodeName *=[^#\n]*[ \t])?(Name *= *\w+[ \t][^#\n]*"
    r"\b(Files?|Count|Type|MultipleFiles) *=|AutoDetect *=)|^[ \t]*NodeName *=[^#\n]*[ \t]Name *=",
    "slurm.conf": r"(?i)^[ \t]*((NodeName|PartitionName|ClusterName|SlurmctldHost|ControlMachine"
    r"|Select(Type\w*)|Scheduler(Type|Parameters)|Priority(Type|Weight\w+))[ \t]*=)",
    "topology": r"^(SwitchName=\S+ Level|BlockName=\S+ BlockIndex)=",  # as scontrol shows it
    "topology.conf": r"(?i)^[ \t]*(Switch|Block)Name[ \t]*=",
}
_PAIR = re.compile(r'\s*([\w.\[\]]+)\s*[-+*/]?=(?:\s*"([^"]*)"|(?:\s+(?![\w.]+\s*=))?(\S*))')
_SHOWN = re.compile(r"(?:^|\s)([A-Z][\w/:]*)=")
_REASON = re.compile(r"(?:^|\s)Reason=(.{0,1000}? \[[^\s\[\]]+@[^\[\]]+\])")
_OPENERS = ("NodeName=", "PartitionName=", "ReservationName=")


def kind_of(content: Content) -> str | None:
    """What a file is, from its opening. None for anything that does not describe a site."""
    lines = [line[:2000] for line in content.text[: 2**18].split("\n")]
    opening = "\n".join(lines)
    for kind, pattern in _TEXTS.items():
        if re.search(pattern, opening, re.MULTILINE):
            return kind
    if content.kind != "text":
        return None
    header = {key(name) for name in text_layout(content, _COLUMNS).header or ()}
    for kind, needs in _TABLES.items():
        if not header & _OF_JOBS and all(header & set(need.split("|")) for need in needs):
            return kind
    return None


def _place(content: Content, line: int) -> str:
    if line > 20 * MOST_RECORDS:
        raise InputError(f"'{content.name}' has too many lines for a site. Export less.")
    return f"'{content.name}', line {line}"


def conf_lines(content: Content) -> Iterator[tuple[str, str]]:
    """The place and text of each line, with comments gone and continued lines joined."""
    held: list[str] = []
    for number, line in enumerate([*content.text.split("\n"), ""], 1):
        line = re.split(r"(?<!\\)#", line, maxsplit=1)[0].replace("\\#", "#").rstrip()
        held.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if text := "".join(held).strip():
                yield _place(content, number - len(held) + 1), text
            held = []


def conf_record(place: str, text: str) -> Record:
    record, position = Record(place), 0
    while found := _PAIR.match(text, position):
        record.add(found[1], found[2] or found[3] or "", place)
        position = found.end()
    # Paths and programs' arguments may hold spaces, but a node's or partition's values may not.
    listing = record.settings.keys() & {"nodename", "partitionname", "nodeset", "switchname"}
    if (rest := text[position:].strip()) and (listing or not position):
        raise InputError(
            f"In {place}: '{rest[:60]}' is not a setting. Write Key=Value with no spaces in the "
            "value, or start a comment with #."
        )
    return record


def shown_records(content: Content) -> Iterator[Record]:
    """What `scontrol show` prints, on one line or several. The configuration comes last."""
    settings, record = Record(f"'{content.name}'"), None
    for number, line in enumerate(content.text.split("\n"), 1):
        place, text = _place(content, number), line.strip()
        if found := re.match(r"([\w\[\]]+) += ?(.*)", text):
            settings.add(found[1], found[2], place)
            continue
        # A reservation of cores lists its nodes on lines of their own.
        if text.startswith(_OPENERS) and not re.match(r"\S+ CoreIDs=", text):
            yield from [record] if record else []
            record = Record(place)
        if record:
            reason = _REASON.search(text)
            parts = _SHOWN.split(text.replace(reason[0], " ") if reason else text)
            parts += ["Reason", reason[1]] if reason else []
            for name, value in zip(parts[1::2], parts[2::2], strict=True):
                if name.lower() not in record.settings:  # a Comment may quote anything
                    record.add(name, value, place)
    yield from [record] if record else []
    yield from [settings] if settings.settings else []


def table_records(content: Content) -> Iterator[Record]:
    """The rows of sacctmgr, sshare or sinfo. sshare's depth in the tree becomes a setting."""
    layout = text_layout(content, _COLUMNS)
    header = layout.header or []
    rows = text_rows(content.text, layout.separator, content.name)
    for index, (line, cells) in enumerate(rows):
        if index > MOST_RECORDS:
            raise InputError(f"'{content.name}' has over {MOST_RECORDS:,} rows. Export less.")
        bare = list(map(clean, cells))
        if line <= layout.start or bare == header or not "".join(bare).strip("-"):
            continue
        if (
            TOTAL.fullmatch(bare[0]) and bare[0].istitle()
        ):  # a spreadsheet's; Slurm's are lower case
            continue
        record = Record(_place(content, line))
        if len(cells) < len(header) and layout.separator != FIXED:
            raise InputError(
                f"In {record.place}: there are {len(cells)} cells where {len(header)} are "
                "expected. Run the command again with -P, and copy all of its output."
            )
        for name, cell in zip(header, cells, strict=False):
            cut = layout.separator == FIXED and cell.rstrip().endswith("+")
            record.add(name, clean(cell), record.place, cut)
            if name.lower() == "account":
                record.add("depth", str(len(cell) - len(cell.lstrip())), record.place)
        yield record
