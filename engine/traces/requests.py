"""How each job asked for its resources, which lets it land on other nodes than it had.

A log's columns give totals. Only the command line tells how they may be spread.
"""

import re
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from .commands import Options
from .trace import COPY_OF, Trace, really_ran

_NUMBERS = ("nodes", "ntasks", "ntasks-per-node", "cpus-per-task", "mem", "mem-per-cpu", "nice")
_TEXTS = ("partition", "nodelist", "exclude", "reservation")
_parsed: WeakKeyDictionary[Trace, pd.DataFrame] = WeakKeyDictionary()


def command_lines(whole: Trace) -> pd.DataFrame:
    """By job id, the options that were typed: numbers are NaN and texts empty if they were not."""
    if whole not in _parsed:
        ids = whole.jobs["job_id"]
        kinds = components = np.zeros(len(ids), np.intp)
        typed: list[Options] = [{}]
        if commands := whole.commands:
            wanted = (*_NUMBERS, *_TEXTS, "begin", "no-requeue")
            kinds, typed = commands.options(wanted, whole.jobs["name"].to_numpy(object))
            components = commands.components
        table = pd.DataFrame([_values(each) for each in typed]).iloc[kinds]
        _parsed[whole] = table.assign(component=components).set_axis(ids.array)
    return _parsed[whole]


def _values(options: Options) -> dict[str, Any]:
    return {
        **{name: _number(options.get(name, "")) for name in _NUMBERS},
        **{name: options.get(name, "") for name in _TEXTS},
        "most-nodes": _number(options.get("nodes", "").partition("-")[2]),
        "begin": bool(options.get("begin")),
        "no-requeue": "no-requeue" in options,
    }


@cache
def _number(text: str) -> float:
    """Of the range `2-4`, the least. Of an amount of memory, only its presence matters."""
    found = re.match(r"-?[0-9]{1,9}", text)
    return float(found[0]) if found else np.nan


def asked_for(jobs: pd.DataFrame, whole: Trace) -> pd.DataFrame:
    """Totals as requested, or else as allocated, beside the `command_lines`.

    The columns `had_` are the totals that a job was given, and `ran` is whether the log shows that.
    """

    def column(*names: str) -> pd.Series:
        values = pd.Series(np.nan, jobs.index)
        for name in names:
            values = values.fillna(jobs[name].where(jobs[name] > 0)) if name in jobs else values
        return values

    ids = jobs.get(COPY_OF, jobs["job_id"])
    typed = command_lines(whole).reindex(ids.array).set_axis(jobs.index)
    typed = typed.fillna(dict.fromkeys(_TEXTS, "") | {"begin": False, "no-requeue": False})
    unit = whole.size_detail
    asked = pd.DataFrame(
        {
            name: column(f"requested_{name}", name, *["size"] * (name == unit))
            for name in ("nodes", "cpus", "memory", "gpus")
        }
    )
    # A job whose size was edited, or that was added, is what its size says.
    sizes = whole.jobs["size"].set_axis(whole.jobs["job_id"].array)
    edited = (ids.map(sizes) != jobs["size"]) & jobs.get("runtime", jobs["size"] * np.nan).notna()
    scale = jobs["size"] / asked[unit]
    asked.loc[edited] = np.ceil(asked.mul(scale, axis=0))[edited]
    typed.loc[edited, ["nodes", "most-nodes", "ntasks", "ntasks-per-node"]] = np.nan
    typed.loc[edited, "nodelist"] = ""
    if unit == "cpus":
        asked.loc[edited, "nodes"] = np.nan

    types = jobs.get("requested_gpu_types", pd.Series("", jobs.index)).fillna("")
    named = jobs.get("reservation", pd.Series("", jobs.index))
    return pd.concat([asked, typed.add_prefix("--")], axis=1).assign(
        gpu_type=types.str.partition(":")[0].where(~types.str.contains(","), ""),
        exclusive=jobs.get("exclusive", False) | (asked["cpus"].isna() & asked["gpus"].isna()),
        **{f"had_{name}": column(name).mask(edited) for name in asked},
        ran=really_ran(jobs) & ~edited,
        reservation=named.where(named != "", typed["reservation"].str.partition(",")[0]),
        **{name: jobs.get(name, "") for name in ("features", "array")},
    )
