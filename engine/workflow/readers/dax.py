"""Pegasus DAX, with the runtimes and file sizes that WorkflowSim's generator adds."""

from xml.etree.ElementTree import Element

from ...core.errors import InputError
from .draft import Draft


def read_dax(root: Element, name: str) -> Draft:
    if root.tag != "adag":
        raise InputError(
            f"'{name}' is XML, but its root is <{root.tag[:40]}> where a Pegasus DAX has <adag>. "
            "Choose a DAX, WfFormat, node-link or CSV file."
        )
    draft = Draft(name, "Pegasus DAX")
    writes: dict[str, dict[str, float]] = {}
    reads: dict[str, set[str]] = {}
    for job in root:
        if job.tag not in ("job", "dax", "dag"):  # the last two are whole workflows run as a job
            continue
        id = draft.label(job.get("id"), "a job")
        runtime = job.get("runtime") or job.findtext("profile[@key='runtime']")
        if runtime is None:
            raise draft.error(f"job '{id[:80]}' has no runtime. Add runtime=\"SECONDS\" to it.")
        draft.task(id, runtime, job.get("name"))
        writes[id], reads[id] = {}, set()
        for use in job.iterfind("uses"):
            file, link = draft.label(use.get("file") or use.get("name"), "a file"), use.get("link")
            if link in ("input", "inout"):
                reads[id].add(file)
            # A reader may state another size for the same file; only the writer's counts.
            if link in ("output", "inout"):
                if not use.get("size"):
                    draft.adjusted["file with no size, taken as empty"] += 1
                what = f"the size of file '{file[:80]}'"
                writes[id][file] = draft.amount(use.get("size") or 0, what)
    pairs = [
        (draft.label(parent.get("ref"), "a <parent>"), draft.label(child.get("ref"), "a <child>"))
        for child in root.iterfind("child")
        for parent in child.iterfind("parent")
    ]
    draft.file_edges(pairs, writes, reads)
    return draft
