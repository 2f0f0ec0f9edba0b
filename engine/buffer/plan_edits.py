"""Changes to a plan, made in order: `Crab:rate=2 TB/s,duration=4h;Vela:drop`.

Names and values are percent-encoded. An edit of a name that the plan lacks adds an observation.
Edits are part of the scenario, so a link carries them and the file stays as it was.
"""

import math
import re
from typing import Any
from urllib.parse import unquote

import pandas as pd

from ..core.errors import InputError, blaming, unknown
from ..core.notices import Notice
from ..core.quantities import is_date, read
from ..core.units import plural
from ..tables.dates import date_orders, parse_date
from .plan_table import FIGURES, MOST_OBSERVATIONS, Written

FIELDS = ("name", *FIGURES, "workflow")
_NEXT_FIELD = re.compile(r",(?!\d)")
Row = dict[str, Any]


def edited(written: Written, text: str | None) -> pd.DataFrame:
    """The rows, with the fields that were changed in `edited`. A start may be before time 0."""
    if not _listed(text):
        return written.rows.assign(edited="")
    rows = {row["name"]: row | {"edited": ""} for row in written.rows.to_dict("records")}
    with blaming("edits"):
        for edit in _listed(text):
            _apply(edit, rows, written.origin)
        if not 0 < len(rows) <= MOST_OBSERVATIONS:
            raise InputError(f"A plan needs from 1 to {MOST_OBSERVATIONS:,} observations.")
    return pd.DataFrame(list(rows.values()))


def edit_notices(text: str | None) -> list[Notice]:
    if not (edits := _listed(text)):
        return []
    each = tuple(Notice(edits_in_words(edit)) for edit in edits)
    undo = {"edits": ";".join(edits[:-1]) or None}
    return [Notice(f"Edited plan, with {plural(len(edits), 'change')}.", each, undo)]


def edits_in_words(text: str) -> str:
    """As in `Crab: rate 2 TB/s; Vela dropped`."""
    said = []
    for name, _, change in (edit.partition(":") for edit in _listed(text)):
        fields = _NEXT_FIELD.sub(", ", re.sub(r"=(?=,(?!\d)|$)", "=none", change)).replace("=", " ")
        said.append(f"{name} dropped" if change.strip() == "drop" else f"{name}: {fields}")
    return unquote("; ".join(said))


def _listed(text: str | None) -> list[str]:
    return [*filter(str.strip, (text or "").split(";"))]


def _apply(edit: str, rows: dict[str, Row], origin: float | None) -> None:
    target, colon, change = (part.strip() for part in edit.partition(":"))
    if not target or not colon:
        raise InputError(f"Cannot read the edit '{edit[:80]}'. Write NAME:rate=2TB/s or NAME:drop.")
    name, given = unquote(target), {}
    for pair in _NEXT_FIELD.split(change) if change != "drop" else ():
        field, _, value = (part.strip() for part in pair.partition("="))
        if field not in FIELDS:
            raise unknown("field of an observation", field, FIELDS)
        given[field] = _value(field, " ".join(unquote(value).split()), name, origin)
    if name not in rows and not {"start", "duration", "rate"} <= given.keys():
        raise InputError(
            f"There is no observation '{name[:80]}' to edit. Remove that edit, or add the "
            "observation by giving its start, duration, rate and work."
        )
    if not given:
        del rows[name]
        return
    new = {"name": name, "work": math.nan, "workflow": "", "line": 0, "edited": ""}
    row = rows.setdefault(name, new)
    row |= given | {"edited": " ".join([*row["edited"].split(), *given])}
    if math.isnan(row["work"]) and not row["workflow"]:
        raise InputError(f"'{name[:80]}' needs work or a workflow. Give one of them.")
    if row["name"] != name:
        if not row["name"] or row["name"] in rows:
            raise InputError(f"'{name[:80]}' needs a name that no other observation has.")
        rows[row["name"]] = rows.pop(name)


def _value(field: str, text: str, name: str, origin: float | None) -> float | str:
    if field not in FIGURES:
        return text
    if field == "work" and not text:
        return math.nan
    unit, within = FIGURES[field]
    label = f"The {field} of '{name[:80]}'"
    if field != "start" or origin is None or not is_date(text):
        return read(text, unit, label, within)
    proofs, doubtful = date_orders([text])
    seconds = parse_date(text, "month-first" not in proofs)[0] - origin
    if doubtful or not within.holds(abs(seconds)):
        raise InputError(
            f"{label} cannot be '{text[:40]}'. Give a date near the others, as year-month-day."
        )
    return seconds
