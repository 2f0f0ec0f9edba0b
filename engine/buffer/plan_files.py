"""Finding the workflows that a plan names: built in, beside its file, or in the library."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

import pandas as pd

from ..core import library
from ..core.errors import InputError
from ..core.sources import Inputs, Source, locate
from ..tables.names import is_blank
from ..workflow.generators import GENERATORS
from ..workflow.samples import SAMPLES as WORKFLOWS
from .plan_table import columns_of, is_plan, plan_table
from .samples import SAMPLES

LAB = "workflow"  # as the library labels them
_SIZED = re.compile(rf"({'|'.join(GENERATORS)}) ?: ?([1-9]\d{{0,8}})")


def folder_of(plan: str) -> Path | None:
    """Only a plan that was itself named by its path has one, so no page can reach a file."""
    if plan in SAMPLES or library.REFERENCE.fullmatch(plan):
        return None
    path = Path(plan).expanduser()
    return path.parent if PLANS.is_at(path) else None


def find_workflow(name: str, folder: Path | None) -> Source:
    """A shape has no path. It may have a number of tasks, as in `imaging:200`."""
    if sized := _SIZED.fullmatch(name.lower()):
        return Source(f"{sized[1]}:{sized[2]}", sized[0], None)
    if name.lower() in WORKFLOWS:
        return locate(name.lower(), WORKFLOWS)
    if library.REFERENCE.fullmatch(name):
        return locate(name, WORKFLOWS)
    path = PurePosixPath(name.replace("\\", "/"))
    inside = not path.is_absolute() and ".." not in path.parts and ":" not in name
    if folder and inside and PLANS.is_at(folder / path):
        return locate(str((folder / path).absolute()), {})
    if inside and (entries := namesakes(path.name)):
        return locate(entries[0].reference, {})
    raise InputError(
        f"The workflow '{name[:80]}' is not built in ({', '.join(WORKFLOWS)}), and was neither "
        "uploaded nor found with the plan. Keep its file in the plan's folder and upload the two "
        "together, or upload it on the Workflow page."
    )


def namesakes(name: str) -> list[library.Entry]:
    """The uploaded workflows of this name, the newest first."""
    return [entry for entry in library.entries(LAB) if entry.name == name]


class PlanInputs(Inputs):
    def shared(self, name: str) -> str:
        """A plan takes its workflows' files along, and its copy names them by their hashes."""
        found = self.locate(name)
        if not (files := self.named_by(name)):
            return super().shared(name)
        stored = {cell: library.add(path, path.name, LAB).reference for cell, path in files.items()}
        table = plan_table(found)
        cells = pd.DataFrame({column: table.texts(column) for column in table.header})
        column = columns_of(table)["workflow"]
        cells[column] = cells[column].replace(stored)
        text = cells.to_csv(index=False, sep=";" if table.separator == ";" else ",")
        return library.add_content(text.encode(), found.name, self.lab).reference

    def named_by(self, name: str) -> dict[str, Path]:
        """The files beside a plan that it names, by their cells."""
        if not (folder := folder_of(name)) or not is_plan(name):
            return {}
        table, files = plan_table(self.locate(name)), {}
        column = columns_of(table).get("workflow")
        for cell in set(table.texts(column) if column else ()):
            with suppress(InputError):  # the run says why
                path = None if is_blank(cell) else find_workflow(cell, folder).path
                if path and path == (folder / cell.replace("\\", "/")).absolute():
                    files[cell] = path
        return files

    def paths(self, name: str) -> list[str]:
        return [name, *map(str, self.named_by(name).values())]


PLANS = PlanInputs(SAMPLES, "buffer")
