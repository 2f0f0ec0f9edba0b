"""Workflows from files. The format is judged by the content."""

import re
from pathlib import Path

from ...core.errors import InputError, blaming
from ...core.intake import Intake
from ...tables import Content, member, parse_json, parse_xml, parse_yaml, read_content
from ..dag import Dag
from .draft import Draft
from .graphxml import FORMATS, read_graph_xml
from .nodelink import read_node_link
from .pegasus import is_pegasus, read_dax, read_pegasus
from .tasktable import read_task_table
from .wfformat import read_wfformat

_PEGASUS = re.compile(r"""(?m)^ *["']?(x-pegasus|pegasus|jobDependencies)["']? *:\s""")
_DOT_OR_GML = re.compile(r"(?im)^ *(strict +)?(di)?graph\b[^\n,;{\[]*\n?[ \t]*[{\[]")


def read_workflow(path: Path, name: str | None = None) -> tuple[Dag, Intake]:
    """Messages call the file `name`."""
    with blaming("source"):
        content = read_content(path, name)
        draft = _read(content)
        draft.notices += (notice for notice in content.notices if notice not in draft.notices)
        return draft.finish()


def _read(content: Content) -> Draft:
    name = content.name
    if content.kind == "xml":
        root = parse_xml(content)
        if root.tag == "adag":
            return read_dax(root, name)
        if root.tag in FORMATS:
            return read_graph_xml(root, content)
        raise InputError(
            f"'{name}' is XML, but its root is <{root.tag[:40]}>. Choose a Pegasus DAX (<adag>), "
            "GraphML or GEXF file."
        )
    if content.kind == "json":
        document = parse_json(content)
        if isinstance(document, list) and len(document) == 1:
            whole = member(document[0], "graph", "workflow", "nodes", "elements", "jobs")
            document = document[0] if isinstance(whole, dict | list) else document
        if isinstance(workflow := member(document, "workflow"), dict):
            return read_wfformat(workflow, name)
        return (read_pegasus if is_pegasus(document) else read_node_link)(document, name)
    if _PEGASUS.search(content.text):
        return read_pegasus(parse_yaml(content), name)
    if _DOT_OR_GML.search(content.text[:4096]):
        raise InputError(
            f"'{name}' is a graph in DOT or GML, which are not read. Save it as GraphML or "
            "node-link JSON, with a 'cost' on each node. NetworkX converts both."
        )
    return read_task_table(content)
