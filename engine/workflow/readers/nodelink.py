"""Node-link JSON, as NetworkX and TopSim write it, or a list of tasks that name their parents."""

from typing import Any

from ...core.errors import InputError
from ...tables import member
from .draft import Draft
from .tasktable import COST, GROUP, ID, PARENTS

_BYTES = ("transfer_data", "data_size", "data", "bytes", "size", "weight")
_SECONDS = ("transfer", "transfer_time", "time", "cost")


def read_node_link(document: Any, name: str) -> Draft:
    inner = member(document, "graph")
    graph = inner if member(inner, "nodes") is not None else document
    listed = graph if isinstance(graph, list) else member(graph, "nodes", "tasks")
    if listed is None or isinstance(listed, str):
        raise InputError(
            f"'{name}' is JSON, but not a workflow: it has no 'workflow' (WfFormat) and no "
            "'nodes' and 'links' (node-link). Choose a file in one of those formats."
        )
    draft = Draft(name, "node-link JSON")
    if member(graph, "directed") is False:
        raise draft.error("the graph is undirected, so no task comes first. Save a directed one.")

    nodes = draft.items(listed, "'nodes'")
    numbered = all(member(node, *ID) is None for node in nodes)  # links then give positions
    for position, node in enumerate(nodes):
        id = str(position) if numbered else draft.label(member(node, *ID))
        draft.task(id, member(node, "comp", *COST), member(node, *GROUP))
    if any(member(node, "task_data") for node in nodes):
        draft.notices.append("The tasks' own input and output (task_data) is not modelled.")

    links = draft.items(member(graph, "links", "edges", "dependencies"), "'links'")
    keys = (key for key in _BYTES + _SECONDS if any(member(to, key) is not None for to in links))
    carried = next(keys, None)
    # TopSim says `time` in its header when the numbers are times already.
    timed = member(member(document, "header"), "time") in (True, "true", "True")
    draft.data_in_seconds = timed or carried in _SECONDS
    for link in links:
        parent = draft.label(member(link, "source", "from", "parent"), "a link's source")
        child = draft.label(member(link, "target", "to", "child"), "a link's target")
        data = member(link, carried) if carried else 0
        if data is None:
            draft.adjusted["link with no data, taken as empty"] += 1
        draft.edge(parent, child, 0 if data is None else data)
    if not links:
        for id, node in zip(list(draft.number), nodes, strict=True):
            for parent in draft.items(member(node, *PARENTS), "'parents'"):
                draft.edge(draft.label(parent, "a parent"), id, 0)
    if not carried:
        draft.notices.append("No link states its data, so transfers take no time.")
    return draft
