"""Workflows from files. The format is judged by the content."""

from pathlib import Path

from ...core.errors import InputError
from ...core.intake import Intake
from ...tables import member, parse_json, parse_xml, read_content
from ..dag import Dag
from .dax import read_dax
from .nodelink import read_node_link
from .tasktable import read_task_table
from .wfformat import read_wfformat


def read_workflow(path: Path, name: str | None = None) -> tuple[Dag, Intake]:
    """Messages call the file `name`."""
    try:
        content = read_content(path, name)
        if content.kind == "xml":
            draft = read_dax(parse_xml(content), content.name)
        elif content.kind == "json":
            document = parse_json(content)
            if isinstance(document, list) and len(document) == 1 and member(document[0], "graph"):
                document = document[0]
            if isinstance(workflow := member(document, "workflow"), dict):
                draft = read_wfformat(workflow, content.name)
            else:
                draft = read_node_link(document, content.name)
        else:
            draft = read_task_table(content)
        draft.notices += (notice for notice in content.notices if notice not in draft.notices)
        return draft.finish()
    except InputError as error:
        raise InputError(str(error), "source") from None
