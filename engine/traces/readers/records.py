"""Records with named fields, such as JSON objects, as a Table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...tables import Table
from ...tables.names import clean
from ..draft import MAX_JOBS, too_many_jobs

MAX_FIELDS = 500


def table_of(
    name: str, records: Iterable[Mapping[str, Any]], lines: Sequence[int] | None = None
) -> Table:
    """Without `lines`, a record's place in the list stands for its line."""
    columns: dict[str, list[str]] = {}
    total = 0
    for total, record in enumerate(records, 1):
        if not record.keys() <= columns.keys():
            columns |= {field: [""] * (total - 1) for field in record if field not in columns}
        for field, cells in columns.items():
            value = record.get(field)
            cells.append("" if value is None or isinstance(value, dict | list) else str(value))
        if total > 2 * MAX_JOBS:
            raise too_many_jobs(name)
        if len(columns) > MAX_FIELDS:
            raise InputError(
                f"The jobs in '{name}' have more than {MAX_FIELDS} different fields. "
                "Check that it is a job log."
            )
    arrays = {
        clean(field): np.array(list(map(clean, cells)), object) for field, cells in columns.items()
    }
    numbered = np.arange(1, total + 1) if lines is None else np.array(lines, np.int64)
    return Table(name, arrays, numbered, decimal=".")
