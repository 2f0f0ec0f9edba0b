"""A row for each task: its id, its cost or a time on each processor, its parents, their data."""

import re
from dataclasses import replace

import numpy as np

from ...core.errors import InputError
from ...tables import Content, Table, key, read_table
from ...tables.names import bracketed, is_blank
from ..dag import MOST_TASKS
from .draft import Draft

ID = ("id", "task_id", "task", "job_id", "job", "task_name", "name")
COST = ("cost", "runtime", "duration", "time", "seconds", "execution_time", "work", "weight")
PARENTS = ("parents", "parent", "depends_on", "dependencies", "predecessors", "deps", "after")
GROUP = ("group", "kind", "type", "stage", "category", "program")
_TRANSFER = ("transfer", "transfers", "transfer_time")
_DATA = ("data", "bytes", "data_size", "transfer_data")
_OUTPUT = ("output", "output_size")

_PROCESSOR = re.compile(r"(?:cost|time)?(?:on)?(?:p|proc|processor|cpu|gpu|machine|m|node)\d+")
_SIZE = r"(?i)([kmgtp]?)(i?)b(?:ytes?)?"


def read_task_table(content: Content) -> Draft:
    known = (*ID, *COST, *PARENTS, *_TRANSFER, *_DATA)
    table = read_table(content, known, most=(MOST_TASKS, "tasks"))
    draft = Draft(content.name, "task table")
    id_column, group = table.find(*ID), table.find(*GROUP)
    cost = table.find(*COST)
    processors = [name for name in table.header if _PROCESSOR.fullmatch(key(name))]
    processors.sort(key=lambda name: (len(key(name)), key(name)))  # P2 before P10
    if id_column is None or not (cost or processors):
        raise InputError(
            f"'{content.name}' is not a workflow: a task table needs a 'task' column, and either "
            f"'cost' or a column for each processor (P1, P2...). Its columns are: "
            f"{', '.join(table.header)[:300]}. Rename them, or choose a WfFormat, DAX or "
            "node-link file."
        )
    draft.columns = {"task": id_column} | ({"group": group} if group else {})
    if cost:
        draft.columns["cost"], costs = cost, table.durations(cost).tolist()
    else:
        draft.columns |= {name: name for name in processors}
        draft.processors = tuple(re.sub(r"\s*[(\[].*", "", name) for name in processors)
        costs = np.column_stack([table.durations(name) for name in processors]).tolist()
    for row, line in enumerate(table.lines.tolist()):
        id = draft.label(table.texts(id_column)[row], line=line)
        draft.task(id, costs[row], table.texts(group)[row] if group else None, line)

    if parents := table.find(*PARENTS):
        draft.columns["parents"] = parents
        _read_edges(table, draft, parents)
    else:
        draft.notices.append("There is no 'parents' column, so the tasks are independent.")
    table.note_unused(draft.columns.values())
    draft.notices += table.notices
    draft.skipped = table.skipped
    draft.adjusted.update({reason: len(lines) for reason, lines in table.adjusted.items()})
    return draft


def _read_edges(table: Table, draft: Draft, column: str) -> None:
    ids, lines = list(draft.number), table.lines.tolist()
    parents = [_names(cell, draft.number) for cell in table.texts(column)]
    edges = [(parent, row) for row, names in enumerate(parents) for parent in names]
    data = np.zeros(len(edges))
    if found := _sized(table, _DATA):
        draft.columns["data"] = found[0]
        data = _one_an_edge(table, draft, found[0], parents).numbers(found[0]) * found[1]
    elif transfer := table.find(*_TRANSFER):
        draft.columns["transfer"], draft.data_in_seconds = transfer, True
        data = _one_an_edge(table, draft, transfer, parents).durations(transfer)
    elif found := _sized(table, _OUTPUT):
        draft.columns["output"] = found[0]
        rows = [draft.number.get(parent, 0) for parent, _ in edges]
        data = table.numbers(found[0])[rows] * found[1]
    else:
        draft.notices.append("There is no 'data' or 'transfer' column, so transfers take no time.")
    if blank := int(np.isnan(data).sum()):
        draft.adjusted["dependency with no data, taken as empty"] = blank
    for (parent, row), amount in zip(edges, np.nan_to_num(data).tolist(), strict=True):
        draft.edge(parent, ids[row], amount, lines[row])


def _names(cell: str, known: dict[str, int]) -> list[str]:
    """Split a list at commas, semicolons or bars, then at spaces, but never inside a known id."""
    if cell in known:
        return [cell]
    names = []
    for part in re.split(r"[,;|\n]", cell.strip("[]{}")):
        part = part.strip(" '\"")
        if part in known:
            names.append(part)
        elif not is_blank(part):
            # A spreadsheet may have turned the id 3 into 3.0.
            names += (name if name in known else name.removesuffix(".0") for name in part.split())
    return names


def _sized(table: Table, aliases: tuple[str, ...]) -> tuple[str, float] | None:
    """A column of sizes, and the bytes in its unit: `data`, `data (MB)` or `data_gib`."""
    for name in table.header:
        for alias in map(key, aliases):
            if key(name).startswith(alias):
                unit = key(name).removeprefix(alias).removeprefix("in") or bracketed(name) or "B"
                if match := re.fullmatch(_SIZE, unit):
                    power = " kmgtp".index(match[1].lower() or " ")
                    return name, float((1024 if match[2] else 1000) ** power)
    return None


def _one_an_edge(table: Table, draft: Draft, column: str, parents: list[list[str]]) -> Table:
    """The column with a row for each edge. A cell gives an amount a parent, or one for all."""
    cells: list[str] = []
    for cell, names, line in zip(table.texts(column), parents, table.lines.tolist(), strict=True):
        listed = cell.strip("[]{}")
        splits = (re.split(marks, listed) for marks in (r"\s*[;|]\s*", r",?\s+", ","))
        amounts = next((split for split in splits if len(split) == len(names) > 1), None)
        if amounts is None and len(names) > 1 and re.search(r"[;|]|\d,?\s+\d", listed):
            raise draft.error(
                f"'{column}' is '{cell[:60]}', but the task has {len(names)} parents. Give one "
                "amount for each parent, in the same order, or one for them all.",
                line,
            )
        cells += amounts or [listed] * len(names)
    lines = np.repeat(table.lines, [len(names) for names in parents])
    return replace(table, columns={column: np.array(cells, dtype=object)}, lines=lines)
