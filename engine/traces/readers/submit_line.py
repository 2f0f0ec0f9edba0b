"""What only a Slurm job's command line tells: dependencies, throttles, exclusive use, GPU types."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ...core.frames import distinct_rows
from ...tables import Table
from ..commands import LETTERS, Commands, Options
from ..draft import Draft
from .details import dependencies_in
from .tres import gpus_in, spell_types

_GPUS = ("gpus", "gres", "gpus-per-node", "gpus-per-task", "gpus-per-socket", "tres-per-task")
_WANTED = ("dependency", "array", "constraint", "exclusive", "ntasks", *_GPUS)
_DEPENDENCY = re.compile(r"(after|singleton|expand)[\w:,?+*]*")
_UNTYPED_GPUS = "|gpus|gres|tres-per-t"
_TYPED_GPUS = r"|(gres|tres-per-t\w*)[= ]\S*gpu:\d*[^\d ,]|gpus\S*[= ]\S*:"


def read_submit_lines(table: Table, draft: Draft, commands: Commands) -> None:
    """Fill in what the columns left blank."""
    gpus = _TYPED_GPUS if "requested_gpus" in draft.values else _UNTYPED_GPUS
    notable = rf" (--(ar|cons|dep|exclus{gpus})|{LETTERS[:-1]}[aCdG])"
    if not len(rows := np.flatnonzero(commands.lines.matching(notable))):
        return
    commands = Commands(commands.lines.only(rows), commands.components[rows])
    kinds, asked = commands.options(_WANTED, draft.text("name")[rows])
    counts = np.nan_to_num([draft.amount("nodes")[rows], draft["requested_gpus"][rows]])
    jobs = pd.DataFrame(np.vstack([kinds, counts.clip(0, 1e9)]).astype(int).T)
    codes = np.full(len(table), -1)
    codes[rows], distinct = distinct_rows(jobs)
    facts = [_facts(asked[kind], *sizes) for kind, *sizes in distinct]
    for name in {name for found in facts for name in found}:
        rows = np.flatnonzero(np.array([*(name in found for found in facts), False])[codes])
        if name in ("exclusive", "throttle", "requested_gpus"):
            own = draft.values[name] = draft[name].copy()
            rows = rows[~(own[rows] > 0)]
        else:
            own = draft.texts[name] = draft.text(name).copy()
            rows = rows[own[rows] == ""]
        own[rows] = np.array([found.get(name) for found in facts], own.dtype)[codes[rows]]


def _facts(options: Options, nodes: int, gpus: int) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    after = dependencies_in(options["dependency"].lower()) if options.get("dependency") else ""
    if _DEPENDENCY.fullmatch(after):
        facts["dependencies"] = after
    if "array" in options and (throttle := re.search(r"%([0-9]{1,9})$", options["array"])):
        facts["throttle"] = float(throttle[1])
    # With `user`, `mcs` or `topo`, other jobs may still share its nodes.
    if options.get("exclusive") in ("", "exclusive", "allocation"):
        facts["exclusive"] = 1.0
    if features := options.get("constraint"):
        facts["features"] = features
    if options.keys() & _GPUS and (counts := _gpus(options, max(nodes, 1), gpus)):
        facts |= {
            "requested_gpus": sum(counts.values()),
            "requested_gpu_types": spell_types(counts),
        }
    return facts


def _gpus(options: Options, nodes: int, total: int) -> dict[str, int]:
    """For the whole job. `total` is what its record says, or 0."""
    tasks = options.get("ntasks", "")
    each_task = int(tasks) if tasks.isdecimal() and len(tasks) < 10 else 0
    for name, times in (
        *(("gpus", 1), ("gres", nodes), ("gpus-per-node", nodes)),
        *(("gpus-per-task", each_task), ("tres-per-task", each_task), ("gpus-per-socket", 0)),
    ):
        if asked := options.get(name):
            listed = "gpu:" + asked.replace(",", ",gpu:") if name.startswith("gpus") else asked
            counts = gpus_in(listed)
            if each := sum(counts.values()):
                times = total // each if total else times
                return {kind: number * times for kind, number in counts.items() if times}
    return {}
