"""Batsim workloads, in which a job's runtime is in its profile."""

import math
from typing import Any

from ...core.errors import InputError
from ...tables import Table, key, member, parse_number
from .records import table_of

_FLOPS = "profile gives flops, not a runtime"
_NESTING = 20


def is_workload(document: Any) -> bool:
    return member(document, "profiles", "nb_res") is not None


def is_output(table: Table) -> bool:
    sized = table.find("requested_number_of_resources", "requested_number_of_processors")
    return bool(sized and table.find("submission_time") and table.find("execution_time"))


def stated_size(document: Any) -> int | None:
    size = parse_number(member(document, "nb_res"))
    return int(size) if size >= 1 else None


def workload_table(name: str, document: Any, jobs: list[Any]) -> Table:
    profiles = member(document, "profiles")
    profiles = profiles if isinstance(profiles, dict) else {}
    delays: dict[str, float] = {}

    def delay(title: str, depth: int = 0) -> float:
        """NaN unless the profile is a delay, or a sequence of them."""
        if title not in delays:
            delays[title] = math.nan  # which also ends a cycle
            profile = profiles.get(title)
            kind, parts = key(str(member(profile, "type"))), member(profile, "seq")
            if kind in ("delay", "delayprofile"):
                delays[title] = parse_number(member(profile, "delay"))
            elif isinstance(parts, list) and depth < _NESTING and "forkjoin" not in kind:
                repeat = parse_number(member(profile, "repeat", "nb") or 1)
                delays[title] = repeat * sum(delay(str(part), depth + 1) for part in parts)
        return delays[title]

    records, lines = [], []
    skipped: dict[str, list[int]] = {}
    for position, job in enumerate(jobs, 1):
        title = str(member(job, "profile")).strip()
        if title not in profiles:
            skipped.setdefault("profile is not defined", []).append(position)
        elif math.isnan(delay(title)) and "delay" not in key(str(member(profiles[title], "type"))):
            skipped.setdefault(_FLOPS, []).append(position)
        else:
            fields = {name: member(job, name) for name in ("id", "subtime", "res", "walltime")}
            user = member(job, "user")
            records.append(fields | {"duration": delay(title), "name": title, "user": user})
            lines.append(position)
    if not records and _FLOPS in skipped:
        raise InputError(
            f"The profiles in '{name}' give flops and bytes, not a runtime, which depends on the "
            "platform. Use delay profiles, or run Batsim and open the jobs CSV that it writes."
        )
    table = table_of(name, records, lines)
    table.skipped = skipped
    return table
