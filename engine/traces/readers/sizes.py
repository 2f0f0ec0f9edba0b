"""A table's job sizes, in nodes, CPUs or GPUs."""

import re

import numpy as np
import pandas as pd

from ...core.arrays import Flags, Floats
from ...core.errors import InputError
from ...core.units import number
from ...tables import Table, parse_number
from ...tables.names import bracketed, is_blank
from ..draft import NEVER_STARTED, Draft
from ..fields import FIELDS, SIZES, assignments, is_vague
from ..options import Reading
from .cells import each_of, unreadable
from .nodesets import listed_counts, members

SIZES_ARE_IN = "Sizes are in"
_NOUNS = {"nodes": "nodes", "cpus": "CPUs", "gpus": "GPUs"}


def read_counts(table: Table, draft: Draft) -> None:
    """Every column of nodes, CPUs or GPUs. A node list stands in for a missing count."""
    for name in SIZES:
        if column := draft.columns.get(name):
            draft.values[name] = _counts(table, column)
            if (blank := np.isnan(draft[name])).any():
                words = each_of(table.cells(column)[blank], is_blank, bool)
                blank[blank] = ~words
                draft.suspect("unreadable", blank)
    if "node_list" in draft.texts and (
        "nodes" in draft.values or not set(SIZES) & set(draft.values)
    ):
        rows = np.isnan(draft["nodes"]) & draft.kept & ~draft.suspected.get("unreadable", np.False_)
        nodes = draft.values["nodes"] = draft["nodes"].copy()
        nodes[rows] = each_of(draft.texts["node_list"][rows], members, float)
        if "nodes" in draft.columns:
            draft.adjust("nodes counted from the node list", rows & (nodes > 0))
        else:
            draft.notices.append(f"Nodes were counted from '{draft.columns['node_list']}'.")
            draft.columns["nodes"] = draft.columns["node_list"]


def read_sizes(table: Table, draft: Draft, reading: Reading, odd: Flags) -> None:
    """Set `size` to what a job was given, else to what it asked for. `odd` rows have no say in
    its unit."""
    columns, size_by = draft.columns, reading.size_by
    offered = [kind for kind in _NOUNS if kind in columns or f"requested_{kind}" in columns]
    if size_by and size_by not in offered:
        raise InputError(
            f"'{table.name}' has no column of {_NOUNS[size_by]}. Leave the size to the file, or "
            f"name that column in the columns option, as in {size_by}=NAME.",
            "size_by",
        )
    if "size" in columns and not size_by:
        offered = ["size"]
    elif not size_by and len(offered) > 1:
        stated = assignments(reading.columns, FIELDS, "columns")
        clear = {
            name.removeprefix("requested_")
            for name in columns.keys() & SIZES
            if name in stated or not is_vague(name, columns[name])
        }
        if "nodes" in clear and columns.get("nodes") == columns.get("node_list", ""):
            clear.add("cpus")  # a list of hosts does not say that they were whole
        offered = [kind for kind in offered if kind in clear] or offered
        offered = [kind for kind in offered if kind != "gpus"] or offered
    given = {kind: draft[kind] for kind in offered}
    if {"nodes", "cpus"} <= {*offered}:
        _fill_nodes(draft, odd)
        given["nodes"] = draft["nodes"]
    sizes = {kind: draft.amount(kind) for kind in offered}
    nothing: Flags = np.any([given[kind] == 0 for kind in offered if kind != "gpus"], axis=0)
    draft.skip(NEVER_STARTED, nothing & (draft["runtime"] == 0))
    kind = size_by or (offered[0] if len(offered) == 1 else _choose(draft, odd))
    if kind != "size" and (size_by or len(offered) == 1):
        draft.notices.append(f"{SIZES_ARE_IN} {_NOUNS[kind]}.")
    if kind in columns:
        draft.skip("unreadable size", unreadable(table, draft, columns[kind], given[kind]))
        draft.adjust("size taken from the request", ~(given[kind] > 0))
    if kind == "gpus":
        draft.skip("uses no GPU", sizes[kind] == 0)
    draft.values["size"] = sizes[kind]
    counted = bracketed(columns["size"]).lower() if kind == "size" else kind  # `size (nodes)`
    draft.unit = _NOUNS.get(counted, draft.unit).removesuffix("s")
    columns["size"] = columns.get(kind) or columns[f"requested_{kind}"]


def _counts(table: Table, column: str) -> Floats:
    if (listed := listed_counts(table, column)) is not None:
        return listed
    mark = table.decimal_mark(column)

    def parse(cell: str) -> float:
        if scaled := re.fullmatch(r"(\d{1,4}(?:\.\d+)?)([KM])", cell):  # as Slurm abbreviates
            return round(float(scaled[1]) * (1024 if scaled[2] == "K" else 1024**2))
        return parse_number(cell, mark)

    whole = table.cells(column).split[0]
    return table.each(column, parse) if np.isnan(whole).any() else whole


def _cpus_per_node(draft: Draft, odd: Flags) -> Floats:
    """Each ratio that occurs. What a job asked for is never divided by what it was given."""
    given, asked = (
        draft[f"{p}cpus"] / np.where(draft[f"{p}nodes"] > 0, draft[f"{p}nodes"], np.nan)
        for p in ("", "requested_")
    )
    usable = draft.kept & (draft["runtime"] >= 0) & ~odd
    mixed = draft.amount("cpus") / np.where(
        draft.amount("nodes") > 0, draft.amount("nodes"), np.nan
    )
    found = (pd.unique(ratio[usable & (ratio > 0)]) for ratio in (given, asked, mixed))
    return next((ratios for ratios in found if len(ratios)), np.empty(0))


def _fill_nodes(draft: Draft, odd: Flags) -> None:
    """Where most jobs show one ratio, the CPUs of the others tell their nodes."""
    blank = np.isnan(draft["nodes"]) & (draft["cpus"] > 0) & draft.kept
    if 0 < blank.sum() <= (draft["nodes"] > 0)[draft.kept].sum():
        ratios = _cpus_per_node(draft, odd)
        if len(ratios) == 1 and not (draft["cpus"][blank] % ratios[0]).any():
            draft.values["nodes"] = np.where(blank, draft["cpus"] / ratios[0], draft["nodes"])
            draft.adjust("nodes taken from its CPUs", blank)


def _choose(draft: Draft, odd: Flags) -> str:
    """Nodes if they say as much as CPUs do."""
    usable = draft.kept & (draft["runtime"] >= 0) & ~odd
    has_nodes, has_cpus = (usable & (draft.amount(kind) > 0) for kind in ("nodes", "cpus"))
    per_node = _cpus_per_node(draft, odd)
    if len(per_node) > 1:
        kind, why = "cpus", "jobs differ in their CPUs per node"
    elif has_cpus.sum() > has_nodes.sum():
        kind, why = "cpus", "some jobs give no number of nodes"
    elif len(per_node):
        plural = "" if per_node[0] == 1 else "s"
        kind, why = "nodes", f"every job has {number(per_node[0])} CPU{plural} a node"
    else:
        kind, why = "nodes", "jobs give no number of CPUs"
    draft.notices.append(f"{SIZES_ARE_IN} {_NOUNS[kind]}, because {why}.")
    return kind
