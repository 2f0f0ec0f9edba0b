"""Columns such as `nodes` that say which ones a job had, not how many."""

import re

from ...core.arrays import Floats
from ...core.numbers import is_number
from ...tables import Table
from ...tables.names import is_blank
from .hosts import count_hosts, count_range

_SAMPLE = 2000


def listed_counts(table: Table, column: str) -> Floats | None:
    """How many each cell lists. None if the column holds counts."""
    sample = [cell for cell in table.cells(column)[:_SAMPLE] if not is_blank(cell)]
    sets = [
        cell for cell in sample if not cell.isdigit() and _is_no_count(cell) and members(cell) > 0
    ]
    # A few cells such as 2-4 among counts are the least and most that a job asked for.
    sure = any(re.match(r"\[|0-|\d+-\d+[ ,;]\d", cell) for cell in sets)
    if not sure and len(sets) * 2 <= len(sample):
        return None
    table.note(
        f"'{column}' lists nodes or processors, as in '{sets[0][:40]}', so they were counted."
    )
    return table.each(column, members)


def members(cell: str) -> float:
    """The size of `0-3 8`, `[5, 9]`, `['a1', 'a2']` or `n[1-4],gpu7`; NaN for anything else."""
    listed = cell.startswith("[") and cell.endswith("]")
    items = re.sub(r"['\" ]", "", cell[1:-1]) if listed else cell
    return (
        count_hosts(items) if re.search("[A-Za-z]", items) else count_range(items.replace(" ", ","))
    )


def _is_no_count(cell: str) -> bool:
    """Nor is it a count with a word or a letter after it, such as Slurm's 2K."""
    return not is_number(cell) and bool(re.fullmatch(r"[\d ,-]+|\[.*\]|[A-Za-z]\D*+\d.*", cell))
