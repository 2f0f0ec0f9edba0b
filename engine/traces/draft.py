"""The rows that a reader found, and the rules that turn them into a Trace in every format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arrays import Flags, Floats
from ..core.errors import InputError
from ..core.intake import Intake
from ..core.units import count, listing, plural
from .attempts import join_parts, with_summed_attempts
from .commands import Commands
from .formats import OF_SLURM
from .opening import early_jobs
from .peaks import doubt_peak
from .segments import without_pauses
from .states import INTERRUPTED
from .trace import DETAILS, LABELS, TEXT, Trace

MAX_JOBS = 5_000_000
MAX_SIZE = 2**31 - 1
MAX_SECONDS = 4e9  # beyond this lie the values that schedulers write for "unlimited"
NEVER_STARTED = "never started"


@dataclass(eq=False)
class Draft:
    """One entry a row in each array, NaN where missing. A row is skipped for its first reason."""

    name: str
    format: str
    lines: NDArray[np.int64]
    values: dict[str, Floats] = field(default_factory=dict)
    texts: dict[str, NDArray[Any]] = field(default_factory=dict)  # job_id, LABELS, DETAILS
    columns: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    skipped: dict[str, Sequence[int]] = field(default_factory=dict)  # also rows not in the arrays
    processors: int | None = None
    epoch: float | None = None  # what to add to a time to get seconds since 1970
    zone: str = "UTC"
    zone_assumed: bool = False
    credit: str = ""
    titles: dict[str, dict[str, str]] = field(default_factory=dict)
    unit: str = "processor"
    commands: Commands | None = None
    advice: str = "Check that it is a log of jobs that ran."

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.lines), bool)
        self._unstarted = np.zeros(len(self.lines), bool)
        self._adjusted: dict[str, Flags] = {}
        self.suspected: dict[str, Flags] = {}
        self._states: tuple[Any, ...] = (None,)  # the cells, their codes and the distinct ones
        self._missing = np.broadcast_to(np.nan, len(self.lines))
        self._blank = np.broadcast_to(np.array("", object), len(self.lines))

    @property
    def is_slurm(self) -> bool:
        return self.format in OF_SLURM

    def __getitem__(self, name: str) -> Floats:
        return self.values.get(name, self._missing)

    def text(self, name: str) -> NDArray[Any]:
        return self.texts.get(name, self._blank)

    def amount(self, kind: str) -> Floats:
        """The nodes, CPUs or GPUs that a job was given, else those it asked for."""
        asked = self[f"requested_{kind}"]
        return np.where((self[kind] > 0) | np.isnan(asked), self[kind], asked)

    def in_state(self, *states: str) -> Flags:
        if self._states[0] is not (cells := self.text("state")):
            self._states = cells, *pd.factorize(cells)
        _, codes, distinct = self._states
        rows: Flags = np.array([state in states for state in distinct], bool)[codes]
        return rows

    def skip(self, reason: str, rows: Flags) -> None:
        if (rows := rows & self.kept).any():
            self.skipped[reason] = [*self.skipped.get(reason, ()), *self.lines[rows].tolist()]
            self.kept &= ~rows
            if reason == NEVER_STARTED:
                self._unstarted |= rows

    def adjust(self, reason: str, rows: Flags) -> None:
        self._adjusted[reason] = self._adjusted.get(reason, False) | rows

    def suspect(self, sign: str, rows: Flags) -> None:
        """Note something odd, which with other signs shows that a row's cells have shifted."""
        self.suspected[sign] = self.suspected.get(sign, False) | rows

    def warn(self, rows: Flags, what: str) -> None:
        if rows.any():
            self.notices.append(f"At {_spell(self.lines[rows])}, {what}")

    def finish(self) -> Trace:
        """Needs `submit`, `runtime` and `size`; takes `requested` and `start` if they are set."""
        submit, runtime, size = self["submit"], self["runtime"], self["size"]
        self.skip("no submit time", ~(submit >= 0))
        self.skip("no runtime", ~(runtime >= 0))
        self.skip("no size", ~(size > 0))
        self.skip("impossibly large", (submit > 1e11) | (runtime > MAX_SECONDS) | (size > MAX_SIZE))
        self._require_jobs()
        self.adjust("size rounded up to a whole number", size != np.ceil(size))
        self.adjust("recorded start before submission, ignored", self["start"] < submit)
        self.adjust("eligible after its start, which is used", self["eligible"] > self["start"])
        origin = float(submit[self.kept].min())
        usual_peak = None if self.processors else self._usual_peak(origin)
        details = self._details(self.kept)
        repeated = self._repeated()
        joined, parts = self._join(repeated, origin, details)
        rows = np.flatnonzero(self.kept)
        ids = self._unique_ids(rows, repeated)
        submit = (submit - origin).round(6)
        submit[joined.index] = joined["submit"]
        order = rows[np.argsort(submit[rows], kind="stable")]
        jobs = self._frame(order, origin, details, ids)
        if parts is not None:
            changed = ["submit", "eligible", "recorded_start", "runtime", "size"]
            jobs.loc[joined.index, changed] = joined[changed]
            parts = parts.assign(job_id=pd.array(ids[parts["job_id"]], TEXT)).reset_index(drop=True)
        jobs.index = pd.RangeIndex(len(jobs))
        epoch = 0.0 if origin > 3e8 else self.epoch
        return Trace(
            jobs,
            self._intake(jobs),
            self.processors,
            origin=None if epoch is None or epoch + origin > 5e9 else float(epoch + origin),
            zone=self.zone,
            zone_assumed=self.zone_assumed,
            credit=self.credit,
            titles=self.titles,
            parts=parts,
            unstarted=self._unstarted_jobs(origin),
            unit=self.unit,
            usual_peak=usual_peak,
            commands=self.commands and self.commands.of(order),
        )

    def _repeated(self) -> Flags:
        """The rows whose id is not their own."""
        repeated = np.zeros(len(self.lines), bool)
        if "job_id" in self.texts:
            numbers = self["job_number"][self.kept]  # far quicker to compare, where ids are whole
            ids = self.texts["job_id"][self.kept] if np.isnan(numbers).any() else numbers
            repeated[self.kept] = pd.Index(ids, ids.dtype, copy=False).duplicated(keep=False)
        return repeated

    def _join(
        self, repeated: Flags, origin: float, details: list[str]
    ) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """The jobs that may have several parts, under their last rows; and those parts."""
        summed = self.kept & (self["total_runtime"] > self["runtime"])
        at = np.flatnonzero(repeated | summed)
        rows = self._frame(at, origin, details, self.text("job_id"))
        if "cluster" in self.texts:
            rows["cluster"] = self.texts["cluster"][at]
        if summed.any():
            first_start, total = (
                pd.Series(self[n][at], at) for n in ("first_start", "total_runtime")
            )
            rows = with_summed_attempts(rows, first_start - origin, total)
        if rows.empty:
            return rows, None
        jobs, parts, absorbed, resized = join_parts(rows, self.is_slurm)
        for reason, labels in absorbed.items():
            self.skip(reason, self._mask(labels[labels >= 0]))
        self.adjust("resized, replayed for its whole runtime at its mean size", self._mask(resized))
        return jobs[jobs.index >= 0], parts

    def _details(self, rows: Flags) -> list[str]:
        """Those that some of these rows state."""
        at = np.flatnonzero(rows)
        return [
            name
            for name in DETAILS
            if (name in self.texts and name.startswith("io_"))
            or (name in self.texts and any(any(self.texts[name][some]) for some in (at[:100], at)))
            or (name in self.values and (rows & (self[name] > 0)).any())
        ]

    def _usual_peak(self, origin: float) -> int | None:
        rows = np.flatnonzero(
            self.kept & (self["start"] >= self["submit"]) & (self["start"] < 1e11)
        )
        start = (self["start"][rows] - origin).round(6)
        ran = {
            "job": rows,
            "eligible": np.fmax(self["eligible"], self["submit"])[rows] - origin,
            "start": start,
            "end": start + self["runtime"][rows],
            "size": np.ceil(self["size"][rows]),
            "suspended": np.nan_to_num(self["suspended"][rows]).clip(0, MAX_SECONDS),
        }
        doubt = doubt_peak(without_pauses(pd.DataFrame(ran, copy=False)))
        if doubt is None:
            return None
        taken = ", which is taken as" if doubt.sure else ". The peak is taken as"
        self.notices.append(
            f"The log shows {plural(doubt.peak, self.unit)} in use for a few moments, and "
            f"otherwise about {count(doubt.usual)} at most{taken} the machine's size. "
            f"Check the jobs at {_spell(self.lines[doubt.jobs])}, or set the machine."
        )
        return doubt.usual if doubt.sure else None

    def _frame(
        self, rows: NDArray[np.intp], origin: float, details: list[str], ids: NDArray[Any]
    ) -> pd.DataFrame:
        """These rows, with a Trace's columns."""
        submit, requested, start = (self[name][rows] for name in ("submit", "requested", "start"))
        start = np.where((start >= submit) & (start < 1e11), start, np.nan)
        eligible = np.where(
            self["eligible"][rows] < submit + MAX_SECONDS / 8, self["eligible"][rows], 0
        )
        size = np.nan_to_num(np.ceil(self["size"][rows])).clip(0, MAX_SIZE)
        blank = pd.array(self._blank[rows], TEXT)

        def text(cells: Any) -> Any:
            if cells is self._blank:
                return blank
            return pd.array(cells[rows], TEXT, copy=False) if cells.dtype == object else cells[rows]

        columns = {
            "job_id": text(ids),
            "submit": (submit - origin).round(6),
            "runtime": self["runtime"][rows],
            "size": size.astype(np.int64),
            "requested": np.where((requested > 0) & (requested < MAX_SECONDS), requested, np.nan),
            **{name: text(self.text(name)) for name in LABELS},
            "recorded_start": (start - origin).round(6),
            "eligible": (np.fmin(np.maximum(eligible, submit), start) - origin).round(6),
        }
        for name in details:
            if name in self.texts:
                columns[name] = text(self.texts[name])
            else:
                values, unstated = self[name][rows], DETAILS[name]
                known = np.where((values >= 0) & (values < 1e15), values, unstated)
                columns[name] = known.astype(type(unstated), copy=False)
        return pd.DataFrame(columns, rows, copy=False)

    def _unstarted_jobs(self, origin: float) -> pd.DataFrame | None:
        rows = np.flatnonzero(self._unstarted & (self["submit"] >= 0) & (self["submit"] < 1e11))
        if len(rows) and "job_id" in self.texts:  # one that was requeued and waits again did start
            ids = pd.Series(self.texts["job_id"][rows], dtype=object)
            again = ids.isin(self.texts["job_id"][self.kept & self.in_state(*INTERRUPTED)])
            rows = rows[~(again & (ids != "")).to_numpy()]
        if not len(rows):
            return None
        end = np.where(np.isnan(self["end"]), self["start"], self["end"])[rows] - origin
        jobs = self._frame(rows, origin, self._details(self._mask(rows)), self.text("job_id"))
        jobs = jobs.drop(columns=["runtime", "recorded_start"])
        jobs["end"] = np.where(end >= jobs["submit"], end, np.nan)
        if "eligible" in self.columns:  # with no such time, it was held to the end
            jobs["held"] = np.isnan(self["eligible"][rows])
            never = jobs["held"] & jobs["end"].notna()
            jobs["eligible"] = jobs["eligible"].mask(never, jobs["end"])
        if "tasks" in self.values:
            jobs["tasks"] = np.nan_to_num(self["tasks"][rows], nan=1).astype(np.int64)
        return jobs.sort_values("submit", kind="stable", ignore_index=True)

    def _require_jobs(self) -> None:
        jobs = int(self.kept.sum())
        if jobs > MAX_JOBS:
            raise too_many_jobs(self.name)
        if not jobs:
            reasons = "; ".join(
                f"{reason}: {plural(len(lines), 'row')}, first at line {min(lines)}"
                for reason, lines in self.skipped.items()
            )
            detail = f" that can be replayed ({reasons})" if reasons else ""
            unread = [notice for notice in self.notices if "cannot be read" in notice]
            raise InputError(
                " ".join([f"'{self.name}' has no jobs{detail}.", *unread, self.advice])
            )

    def _unique_ids(self, rows: NDArray[np.intp], repeated: Flags) -> NDArray[Any]:
        """An id for every row, which no two of these `rows` share."""
        if "job_id" not in self.texts:
            return np.arange(1, len(self.lines) + 1).astype(str).astype(object)
        ids = self.texts["job_id"].copy()
        missing = self.kept & (ids == "")
        self.adjust("no job id, named after its line", missing)
        if missing.any():
            ids[missing] = [f"line-{line}" for line in self.lines[missing]]
        if missing.any() or not pd.Index(ids[repeated & self.kept], object).is_unique:
            while len(again := rows[pd.Index(ids[rows], object).duplicated()]):
                self.adjust("repeated job id, given a suffix", self._mask(again))
                turn = pd.Series(0, ids[again]).groupby(level=0).cumcount() + 2
                ids[again] = [f"{job}#{number}" for job, number in turn.items()]
        return ids

    def _mask(self, rows: Any) -> Flags:
        mask = np.zeros(len(self.lines), bool)
        mask[rows] = True
        return mask

    def _intake(self, jobs: pd.DataFrame) -> Intake:
        adjusted = {
            reason: self.lines[rows & self.kept].tolist()
            for reason, rows in self._adjusted.items()
            if (rows & self.kept).any()
        }
        notices = list(self.notices)
        if self.processors and (over := int((jobs["size"] > self.processors).sum())):
            notices.append(
                f"The file states {count(self.processors)} processors, too few for "
                f"{plural(over, 'job')}."
            )
        notices += filter(None, [early_jobs(jobs, self.is_slurm)])
        return Intake.by_line(
            len(jobs),
            self.skipped,
            adjusted,
            notices=tuple(dict.fromkeys(notices)),
            format=self.format,
            columns=self.columns,
        )


def _spell(lines: NDArray[np.int64]) -> str:
    return ("line " if len(lines) == 1 else "lines ") + listing(list(map(str, lines)), 8)


def too_many_jobs(name: str) -> InputError:
    return InputError(
        f"'{name}' has more than the limit of {count(MAX_JOBS)} jobs. Export a shorter period."
    )
