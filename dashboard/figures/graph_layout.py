"""Where the nodes of a workflow's picture go: a column for each height, left to right."""

from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...engine.core.run import Run

MOST_SEPARATE = 3000  # tasks that can be drawn one by one
READABLE = (24, 20)  # the columns and rows in which they can still be told apart
GROUP_COLUMNS, GROUP_ROWS = 14, 5


class Layout(NamedTuple):
    node_of: NDArray[np.intp]  # for each task
    nodes: pd.DataFrame  # label, tasks (how many), column, row, rows (in its column)
    links: pd.DataFrame  # source, target, edges (how many), critical


def is_readable(run: Run) -> bool:
    """Whether the workflow can be shown task by task."""
    widths = np.bincount(run.jobs["height"])[1:]
    return bool(len(widths) <= READABLE[0] and widths.max() <= READABLE[1])


def by_task(run: Run) -> Layout:
    return _lay_out(run, run.jobs["height"] - 1, run.jobs["job_id"])


def by_group(run: Run) -> Layout:
    """Tasks of one kind and height are one node. In a deep workflow, a few heights are."""
    height, label = run.jobs["height"], run.jobs["group"]
    span = -(-height.max() // GROUP_COLUMNS)
    column = (height - 1) // span
    if span > 1:  # kinds within such a column feed each other, so they cannot be drawn apart
        ends = height.groupby(column).transform
        label = "h " + ends("min").astype(str) + "–" + ends("max").astype(str)
    sizes = label.groupby([column, label]).size()
    crowded = sizes.groupby(level=0).transform("size") > GROUP_ROWS
    minor = crowded & (sizes.groupby(level=0).rank("first", ascending=False) >= GROUP_ROWS)
    merged = minor.loc[pd.MultiIndex.from_arrays([column, label])].to_numpy()
    return _lay_out(run, column, label.mask(merged, "others"))


def _lay_out(run: Run, column: pd.Series, label: pd.Series) -> Layout:
    node_of, keys = pd.MultiIndex.from_arrays([column, label]).factorize()
    nodes = keys.to_frame(index=False, name=["column", "label"]).assign(tasks=np.bincount(node_of))
    edges, path = run.tables["edges"], run.facts["critical_path"]
    following = np.full(len(node_of), -1)
    following[path[:-1]] = path[1:]
    links = pd.DataFrame(
        {
            "source": node_of[edges["parent"]],
            "target": node_of[edges["child"]],
            "critical": following[edges["parent"]] == edges["child"],
        }
    )
    links = links.groupby(["source", "target"], as_index=False)["critical"].agg(
        edges="size", critical="any"
    )
    columns = nodes["column"].to_numpy()
    links = links[columns[links["source"]] < columns[links["target"]]]
    nodes["row"] = _rows(columns, links)
    nodes["rows"] = np.bincount(columns)[columns]
    return Layout(node_of, nodes, links)


def _rows(columns: NDArray[np.intp], links: pd.DataFrame) -> list[int]:
    """Sweep back and forth, moving each node level with its neighbours, so that few links cross."""
    stacks: list[list[int]] = [[] for _ in range(columns.max() + 1)]
    for node, column in enumerate(columns.tolist()):
        stacks[column].append(node)
    before: list[list[int]] = [[] for _ in columns]
    after: list[list[int]] = [[] for _ in columns]
    for source, target in links[["source", "target"]].to_numpy().tolist():
        before[target].append(source)
        after[source].append(target)

    rows, level = [0] * len(columns), [0.0] * len(columns)
    for order, neighbours in [(stacks, before), (stacks[::-1], after)] * 2 + [(stacks, before)]:
        for stack in order:
            stack.sort(key=lambda node: fmean(level[other] for other in neighbours[node] or [node]))
            for row, node in enumerate(stack):
                rows[node], level[node] = row, row - (len(stack) - 1) / 2
    return rows
