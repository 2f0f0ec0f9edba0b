"""Reservations and outages, from scontrol, sacctmgr and slurm.conf."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from ...core.stored import located
from ..hosts import fold
from ..model import Outage, Reservation
from .nodes import Hardware
from .notes import Notebook, some
from .record import Record, amounts, moment
from .unmodelled import of_reservation

_START, _END = ("starttime", "timestart", "start"), ("endtime", "timeend", "end")
_NODES = ("nodes", "nodenames", "nodename")


def reservations(
    shown: list[Record], past: list[Record], nodes: Hardware, notebook: Notebook
) -> tuple[Reservation, ...]:
    """scontrol knows those still to come, and sacctmgr each period of those that have begun."""
    found: dict[tuple[str, datetime], Reservation] = {}
    twins = {record.text("reservationname"): record for record in shown}
    for record in (*past, *shown):
        name = record.text("reservationname", "name")
        start, end = record.moment(*_START), record.moment(*_END)
        listing = record
        if name in twins and not record.settings.keys() & set(_NODES):
            listing = twins[name]
        everything = listing.lower(*_NODES) == "all"
        listed = list(nodes) if everything else listing.hosts(*_NODES)
        kinds = {each: kind for each in listed if (kind := nodes.get(each))}
        cpus = (listing.read(amounts, "tres") or {}).get("cpu", 0)
        flags = listing.flags("flags")
        if not listing.settings.keys() & set(_NODES):
            why = "No node list", "left out; ask sacctmgr for the column NodeNames"
        elif not (kinds and start and end):
            why = "No nodes of this site, or no times", "left out"
        elif "time_float" in flags:
            why = "Flags=TIME_FLOAT", "left out, since its start keeps moving"
        elif listing.find("coreids") or 0 < cpus < sum(k.cpus // k.threads for k in kinds.values()):
            why = "Cores, not whole nodes", "left out"
        elif start.timestamp() < end.timestamp():
            of_reservation(listing, name, notebook)
            found[name, start] = record.build(
                Reservation, name=name, nodes=fold(kinds), start=start, end=end
            )
            continue
        else:
            continue  # it was deleted before it began
        notebook.not_modelled(*why, "reservation", name)
    return tuple(found.values())


def _state(record: Record) -> str | None:
    words = set(re.findall("[a-z_]+", record.lower("state")))
    if "down" in words:
        return "down"
    draining = {"drain", "drained", "draining", "drng", "fail", "failing", "failg"}
    return "drain" if words & draining else None


def outages(
    events: list[Record],
    shown: list[Record],
    configured: Iterable[Record],
    nodes: Hardware,
    notebook: Notebook,
) -> tuple[Outage, ...]:
    periods: dict[tuple[object, datetime | None, str, str], list[str]] = {}
    strangers: list[str] = []
    for record, names, start, end, state in _periods(events, shown, configured, notebook):
        strangers += [name for name in names if name not in nodes]
        found = record.find("reason")
        reason = re.sub(r" \[[^\[\]]*\]$", "", found.value if found else "")[:200]
        periods.setdefault((start, end, state, reason), []).extend(filter(nodes.get, names))
    if strangers:
        notebook.assumed.append(
            f"Outages of nodes that the site no longer has are left out: {some(strangers)}."
        )
    if any(state == "drain" and start for start, _, state, _ in periods):
        notebook.assumed.append(
            "A drain begins at its recorded time. Slurm records that once the node is empty, so "
            "the real node stopped taking jobs earlier."
        )
    return tuple(
        Record("the outages").build(
            Outage, nodes=fold(names), start=start, end=end, state=state, reason=reason
        )
        for (start, end, state, reason), names in periods.items()
        if names
    )


def _periods(
    events: list[Record], shown: list[Record], configured: Iterable[Record], notebook: Notebook
) -> Iterator[tuple[Record, tuple[str, ...], object, datetime | None, str]]:
    """A node's present state counts only if no event of it is still open."""
    told: set[str] = set()
    for record in events:
        names, state, start = record.hosts("nodename"), _state(record), record.moment(*_START)
        if names and state and start:
            end = record.moment(*_END)
            told.update(() if end else names)
            yield record, names, start, end, state
        elif names:
            effect = "the node stays in service"
            notebook.not_modelled(f"Event {record.text('state')}", effect, "node", names[0])
    always: list[str] = []
    # slurm.conf's state is only the first one, which recorded events would have followed.
    configured = [] if events else configured
    for record in shown or configured:
        state = _state(record) or ("down" if record.find("downnodes") else None)
        listed = record.hosts("nodename", "downnodes", "nodelist", "hostnames") if state else ()
        if state and (names := tuple(name for name in listed if name not in told)):
            told.update(names)
            reason = record.settings.get("reason")
            since = reason and re.search(r"@([0-9][0-9T:-]+)\]$", reason.value)
            with located(record.place):
                yield record, names, moment(since[1]) if since else 0.0, None, state
            always += [] if since else names
    if always:
        notebook.assumed.append(
            f"Nodes that are down or drained, with no date, are so throughout: {some(always)}."
        )
