"""WfCommons' WfFormat. Version 1.5 keeps times and files apart; older ones keep them in tasks."""

from typing import Any

from ...tables import member
from .draft import Draft


def read_wfformat(workflow: dict[str, Any], name: str) -> Draft:
    draft = Draft(name, "WfFormat")
    specification = member(workflow, "specification") or workflow
    tasks = draft.items(member(specification, "tasks", "jobs"), "'tasks'")
    runs = _by_id(draft, member(member(workflow, "execution"), "tasks"), "task")
    files = _by_id(draft, member(specification, "files"), "file")
    # Before version 1.5, parents are listed by name.
    naming = ("name", "id") if specification is workflow else ("id", "name")

    pairs: list[tuple[str, str]] = []
    writes: dict[str, dict[str, float]] = {}
    reads: dict[str, set[str]] = {}
    for task in tasks:
        id = draft.label(member(task, *naming))
        run = runs.pop(id, task)
        runtime = member(run, "runtimeInSeconds", "runtime")
        if runtime is None:
            raise draft.error(
                f"task '{id[:80]}' has no runtimeInSeconds. Use a workflow that records an "
                "execution, or add the times."
            )
        program = member(member(run, "command"), "program")
        draft.task(id, runtime, member(task, "category") or program)
        pairs += ((parent, id) for parent in _labels(draft, task, "parents"))
        pairs += ((id, child) for child in _labels(draft, task, "children"))

        reads[id] = set(_labels(draft, task, "inputFiles"))
        written = {file: files.get(file) for file in _labels(draft, task, "outputFiles")}
        for file in draft.items(member(task, "files"), "'files'"):
            label = draft.label(member(file, "name", "id"), "a file")
            if str(member(file, "link")).lower() == "output":
                written[label] = file
            else:
                reads[id].add(label)
        writes[id] = {label: _size(draft, label, file) for label, file in written.items()}
    if runs:
        draft.notices.append(
            f"The execution times {len(runs):,} tasks that the specification lacks, such as "
            f"'{next(iter(runs))[:80]}'. They were left out."
        )
    draft.file_edges(pairs, writes, reads)
    return draft


def _by_id(draft: Draft, listed: object, noun: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item in draft.items(listed, f"'{noun}s'"):
        id = draft.label(member(item, "id", "name"), f"a {noun}")
        if found.setdefault(id, item) != item:
            raise draft.error(f"the {noun} '{id[:80]}' has two different entries. Keep one.")
    return found


def _labels(draft: Draft, task: object, key: str) -> list[str]:
    listed = draft.items(member(task, key), f"'{key}'")
    return [draft.label(item, f"an entry of '{key}'") for item in listed]


def _size(draft: Draft, label: str, file: object) -> float:
    size = member(file, "sizeInBytes", "size")
    if size is None:
        draft.adjusted["file with no size, taken as empty"] += 1
        return 0.0
    return draft.amount(size, f"the size of file '{label[:80]}'")
