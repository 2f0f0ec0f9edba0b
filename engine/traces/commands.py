"""The options on the command line of a Slurm job: those of sbatch, salloc and srun."""

import itertools
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..tables.grid import Cells

Options = dict[str, str]  # by name, those that were typed; a switch's value is empty

# The shortest prefix of each name that Slurm accepts, and its letter.
_SPELLINGS = {
    **{"dependency": (3, "d"), "array": (2, "a"), "constraint": (4, "C"), "gpus": (4, "G")},
    **{"gres": (4, ""), "gpus-per-node": (10, ""), "gpus-per-task": (10, "")},
    **{"gpus-per-socket": (10, ""), "tres-per-task": (10, ""), "ntasks": (6, "n")},
    **{"nodes": (5, "N"), "ntasks-per-node": (12, ""), "mem": (3, ""), "mem-per-cpu": (9, "")},
    **{"cpus-per-task": (10, "c"), "partition": (4, "p"), "nodelist": (5, "w"), "nice": (4, "")},
    **{"exclude": (6, "x"), "begin": (3, "b"), "reservation": (4, "")},
    **{"exclusive": (6, ""), "no-requeue": (6, "")},
}
_BARE = ("exclusive", "no-requeue")  # these have a value only after =
# These never take the next word as their value. Every other option does.
_SWITCHES = (
    "async bcast bell compress consolidate-segments contiguous debugger-test disable-status exact "
    "exclusive external external-launcher get-user-env help hold ignore-pbs immediate interactive "
    "kill-command kill-on-bad-exit label multi-prog nice no-allocate no-bell no-kill no-requeue "
    "no-shell oom-kill-step overcommit overlap oversubscribe parsable preserve-env propagate pty "
    "quiet quit-on-interrupt reboot requeue resv-ports send-libs share spread-job spread-segments "
    "stepmgr test-only unbuffered usage use-min-nodes verbose version wait wait-for-children "
    "whole x11"
)
LETTERS = "-[EHOQVWXZhlsuv]*+"  # switches too, which may precede another letter


@dataclass(frozen=True, eq=False)
class Commands:
    """Of some jobs. They may hold secrets, so they stay apart from the jobs' table."""

    lines: Cells
    components: NDArray[np.intp]  # each job's number within its heterogeneous job

    def of(self, rows: NDArray[np.intp]) -> "Commands":
        return Commands(self.lines.view(rows), self.components[rows])

    def options(
        self, wanted: tuple[str, ...], names: NDArray[Any]
    ) -> tuple[NDArray[np.intp], list[Options]]:
        """Which of the distinct sets of options each job has, and those. `names` are the jobs'.

        Matching is slow, so a caller asks only for what it needs, when it needs it.
        """
        codes, distinct = self.lines.coded
        spaced = np.fromiter((" " in name for name in names), bool, len(names))
        rows = np.flatnonzero((self.components > 0) | spaced)
        plain = map(_plain, distinct[codes[rows]], names[rows], self.components[rows])
        matches: Any = map(_pattern(wanted).match, itertools.chain(distinct, plain))
        kinds, typed = pd.factorize(np.fromiter(map(re.Match.groups, matches), object))
        codes = codes.copy()
        codes[rows] = len(distinct) + np.arange(len(rows))
        return kinds[codes], [_named(wanted, groups) for groups in typed]


def _named(wanted: tuple[str, ...], groups: tuple[str | None, ...]) -> Options:
    pairs = zip(wanted, groups[1:], strict=True)
    return {name: value.strip("'\"") for name, value in pairs if value is not None}


def _plain(line: str, name: str, component: int) -> str:
    """Without the spaces of the job's name, and with only this component's options."""
    for option in ("-J ", "-J", "--job-name ", "--job-name=") if " " in name else ():
        line = line.replace(option + name, option + "_", 1)
    if not component:
        return line
    first: Any = _pattern(("dependency",)).match(line)  # which is all that the others share
    own = line.split(" : ")[component:][:1]
    return " ".join([line.partition(" ")[0], *(["-d", first[2]] if first[2] else []), *own])


def _prefixes(name: str, shortest: int) -> str:
    return (
        name[:shortest] + "".join(f"(?:{c}" for c in name[shortest:]) + ")?" * len(name[shortest:])
    )


@cache
def _pattern(wanted: tuple[str, ...]) -> re.Pattern[str]:
    """It matches the start of any text. Its groups are whether it is srun, and each option.

    It reads the options before the script. Slurm records words without their quotes, so nothing
    after `--wrap` can be trusted. A group keeps its last match, as a repeated option does.
    """

    def option(name: str) -> str:
        least, letter = _SPELLINGS[name]
        if name in _BARE:
            return rf"--{_prefixes(name, least)}(?:=|(?!\S))(\S*+)|"
        short = f"|{LETTERS}{letter} ?" if letter else ""
        return rf"(?:--{_prefixes(name, least)}(?:=| (?!-)){short})(\S*+)|"

    openings = "|".join(dict.fromkeys(name[: min(4, _SPELLINGS[name][0])] for name in wanted))
    return re.compile(
        # Most words are of no interest, so those are tried first.
        rf"(?:\S*srun(?= )(?P<srun>)|\S*+)(?: ++(?!--wra)(?:--(?!{openings})[^ =]++=\S*+|"
        + "".join(map(option, wanted))
        + r"(?(srun)(?:--wait|-[a-z]*W) \S++|(?!))|"
        + rf"--(?:{'|'.join(_prefixes(name, 4) for name in _SWITCHES.split())})(?!\S)|"
        + rf"--[^ =]++[= ]\S*+|{LETTERS}(?:[IKk]\S*+|[A-Za-z] ?\S*+|(?<!-)(?!\S))))*"
    )
