"""Telling apart the files that were dropped together: a site and its log, or a plan's."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core import library
from ..core.errors import InputError
from ..core.home import scratch_folder
from ..core.naming import identity
from ..core.progress import Progress
from ..core.sources import Source
from ..labs import get_lab
from ..sites import load as sites
from ..sites.files import Opener, among
from ..traces import store
from ..traces.load import read_source
from ..traces.options import TraceOptions

MOST_TRIED = 30  # files beside a site that may be its log


class Admitted(NamedTuple):
    source: library.Entry | None
    clear: bool = True  # no question about the source remains
    site: library.Entry | None = None
    unused: tuple[str, ...] = ()


def admit_all(files: Mapping[str, Path], lab: str, progress: Progress) -> Admitted:
    """One input, or for the batch lab, a site's files with or without its log.

    For the buffer lab, an observing plan may come with the workflows that it names.
    """
    if lab == "batch" and (found := _with_site(files, progress)):
        return found
    if lab == "buffer" and len(files) > 1:
        return _with_workflows(files)
    (name, path), *others = files.items()
    if others:
        but = ", unless they are a site's: none of these is" * (lab == "batch")
        raise InputError(f"Drop one file at a time{but}. Put the periods of one log in a zip.")
    if name.lower().endswith(".toml"):
        raise InputError(f"'{name}' is a scenario. Open it under Share and export.")
    return Admitted(*admit(path, name, lab, progress))


def _with_workflows(files: Mapping[str, Path]) -> Admitted:
    from ..buffer import lab, plan_files, plan_table  # the other labs need none of it

    with scratch_folder() as folder:
        paths = [str(shutil.copyfile(path, folder / path.name)) for path in files.values()]
        if len(plans := [*filter(plan_table.is_plan, paths)]) != 1:
            raise InputError("Drop one file at a time, or one observing plan with its workflows.")
        try:
            lab.LAB.check(lab.LAB.scenario_type.parse({"source": plans[0]}))
        except InputError as error:
            if error.option == "source":  # what a control can settle is asked beside it
                raise
        used = plan_files.PLANS.paths(plans[0])
        stored = library.find(identity(plan_files.PLANS.shared(plans[0])))
    return Admitted(stored, unused=tuple(Path(each).name for each in paths if each not in used))


def admit(path: Path, name: str, lab: str, progress: Progress) -> tuple[library.Entry, bool]:
    """Add a file to the library if its lab can read it, and say if no question about it remains."""
    if lab == "batch":
        return store.take_in(path, name)
    try:
        get_lab(lab).check(get_lab(lab).scenario_type.parse({"source": str(path)}))
    except InputError as error:
        # What a control can settle is asked beside that control.
        if error.option == "source" or error.option not in get_lab(lab).scenario_type.options():
            raise
    return library.add(path, name, lab), True


def _with_site(files: Mapping[str, Path], progress: Progress) -> Admitted | None:
    with among(files) as (chosen, others):
        if chosen is None:
            return None
        site = sites.store(chosen, "", next(iter(files)))
        name, log = _log_among(others, progress)
    unused = sorted(others.keys() - {name}, key=lambda each: (each.count("/"), each))
    return Admitted(log, True, site, tuple(PurePosixPath(each).name for each in unused))


def _log_among(files: Mapping[str, Opener], progress: Progress) -> tuple[str, library.Entry | None]:
    """Of those that read without a question, Slurm's own export with the most jobs."""
    names = sorted(files, key=lambda name: ("sacct" not in name.lower(), name.count("/"), name))
    reading, ranked = TraceOptions.parse({"source": "-"}).reading, []
    with scratch_folder() as folder:
        for number, name in enumerate(names[:MOST_TRIED]):
            progress.report(number / MOST_TRIED, f"Reading {name}")
            with files[name]() as content, (path := folder / str(number)).open("wb") as copy:
                shutil.copyfileobj(content, copy)
            with suppress(InputError):
                trace = read_source(Source(name, library.digest_of(path), path), reading)
                ranked.append(
                    (trace.intake.format.startswith("sacct"), len(trace.jobs), name, path)
                )
        if not ranked:
            return "", None
        *_, name, path = max(ranked)
        return name, store.take_in(path, PurePosixPath(name).name)[0]
