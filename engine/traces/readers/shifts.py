"""Rows whose cells contradict each other, as when a missing or extra one has shifted the rest."""

import re

import numpy as np

from ...core.arrays import Flags
from ...tables import Table
from ...tables.table import SHORT_ROW
from ..draft import Draft
from ..states import STATES
from .cells import each_of
from .hosts import count_hosts

_LISTS_CHECKED = 100
_TIME = re.compile(r"\d+(-\d\d){2}|(\d+-)?\d+:\d\d")


def check_rows(table: Table, draft: Draft) -> Flags:
    """Two signs of a shift skip a row. With one it is kept and reported; those are returned."""
    signs = {
        SHORT_ROW: np.isin(table.lines, table.adjusted.get(SHORT_ROW, [])),
        "a number or a time for a state": _odd_states(draft),
        "a time for a user": _odd_users(table, draft),
        "more nodes than CPUs": (draft["nodes"] > draft["cpus"]) & (draft["cpus"] > 0),
        "a number of nodes that its node list contradicts": _miscounted(draft),
    }
    crowded = signs["more nodes than CPUs"] & draft.kept
    if crowded.sum() * 2 > draft.kept.sum() > 2:
        draft.warn(crowded, "jobs have more nodes than CPUs, so those may be for each node.")
        signs["more nodes than CPUs"] = np.zeros(len(table), bool)
    found = sum(rows.astype(np.int8) for rows in (*signs.values(), *draft.suspected.values()))
    shifted = np.any(list(signs.values()), axis=0) & (found > 1) & draft.kept
    draft.warn(shifted, "the cells seem to have shifted, so the row is skipped. Correct it.")
    draft.skip("cells have shifted", shifted)
    odd = np.zeros(len(table), bool)
    for sign, rows in signs.items():
        draft.adjust(sign, rows)
        # Some programs leave off every row's empty last cells.
        if (rows & draft.kept).sum() * 2 <= draft.kept.sum():
            draft.warn(rows & draft.kept, f"a row has {sign}. Check that no cell has shifted.")
            odd |= rows
    return odd


def _odd_states(draft: Draft) -> Flags:
    known = draft.in_state(*STATES)
    odd = np.zeros(len(known), bool)
    if known[draft.kept].sum() * 2 >= draft.kept.sum():
        odd[~known] = each_of(draft.text("state")[~known], lambda state: state[:1].isdigit(), bool)
    return odd


def _odd_users(table: Table, draft: Draft) -> Flags:
    """A plain number may be the id of a user who has left, so only times count."""
    if "user" not in draft.columns:
        return np.zeros(len(table), bool)
    return table.each(draft.columns["user"], lambda user: bool(_TIME.match(user)), bool)


def _miscounted(draft: Draft) -> Flags:
    """Lists are slow to read, so only those of the largest jobs are checked."""
    wrong = np.zeros(len(draft.kept), bool)
    if draft.is_slurm and "node_list" in draft.texts:
        nodes, hosts = draft["nodes"], draft.texts["node_list"]
        rows = np.flatnonzero(draft.kept & (nodes > 1))
        rows = rows[np.argsort(-nodes[rows], kind="stable")[:_LISTS_CHECKED]]
        rows = rows[nodes[rows].clip(max=1e4).cumsum() <= 2e4]
        listed = each_of(hosts[rows], count_hosts, float)
        # Slurm abbreviates 1,500 nodes to 1.46K.
        differs = abs(listed - nodes[rows]) > nodes[rows] // 100
        wrong[rows] = differs & (differs.sum() * 2 <= (listed > 0).sum())  # else lists are masked
    return wrong
