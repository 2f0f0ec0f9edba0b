"""The dependencies, begin times and throttles of a log's jobs."""

import re
from bisect import bisect_left
from collections import defaultdict

import numpy as np
import pandas as pd

from ..model.conditions import After, Conditions

_EVENTS = {"after": "start", "afterok": "success", "aftercorr": "success"}


def conditions_of(jobs: pd.DataFrame, has_begin: pd.Series, opens: pd.Series) -> Conditions:
    """A hold that nothing explains lasts as it did. A job's reservation `opens` at some time."""
    blank = pd.Series("", jobs.index)
    arrays, texts = jobs.get("array", blank), jobs.get("dependencies", blank)
    after, explained = {}, np.zeros(len(jobs), bool)
    if (texts != "").any():
        names = _Names(jobs, arrays)
        for job, text in texts[texts != ""].items():
            terms, explained[job] = names.terms(job, text)
            if terms:
                after[job] = terms, "?" in text

    throttled = (jobs.get("throttle", pd.Series(0, jobs.index)) > 0) & (arrays != "")
    throttled = throttled.groupby(arrays).transform("any") & (arrays != "")
    # A throttled task's recorded hold is the throttle's doing, beyond that of the array's first.
    eligible = jobs["eligible"].mask(throttled, jobs["eligible"].groupby(arrays).transform("min"))
    begin = np.fmax(eligible.where(~explained | has_begin.to_numpy(bool)), opens)
    throttle = {}
    if throttled.any():
        most = jobs["throttle"].groupby(arrays).transform("max")[throttled].astype(int)
        numbers = pd.factorize(arrays[throttled])[0].tolist()
        throttle = dict(
            zip(most.index.tolist(), zip(numbers, most.tolist(), strict=True), strict=True)
        )
    return Conditions(after, begin[begin > jobs["submit"]].to_dict(), throttle)


class _Names:
    def __init__(self, jobs: pd.DataFrame, arrays: pd.Series) -> None:
        self._tasks = jobs["array_task"].tolist() if "array_task" in jobs else [""] * len(jobs)
        self._rows = {name: [row] for row, name in enumerate(jobs["job_id"].tolist())}
        whole: defaultdict[str, list[int]] = defaultdict(list)
        for row, array in arrays[arrays != ""].items():
            whole[array].append(row)
            self._rows[f"{array}_{self._tasks[row]}"] = [row]
        self._rows |= whole
        rows = pd.Series(jobs.index).groupby([jobs["user"], jobs["name"]])
        self._namesake = rows.shift(fill_value=-1).tolist()
        self._known: dict[object, tuple[tuple[After, ...], bool, list[int]]] = {}
        self._earlier: dict[object, tuple[After, ...]] = {}

    def terms(self, job: int, text: str) -> tuple[tuple[After, ...], bool]:
        """Those on earlier jobs of this run, and whether that is all of them.

        Jobs with the same terms share one tuple, since it may name every task of a large array.
        """
        names = re.findall(r":([^:,?+_]+)", text) if "aftercorr" in text else ()
        paired = any(f"{name}_{self._tasks[job]}" in self._rows for name in names)
        namesake = self._namesake[job] if "singleton" in text else None
        key = (text, namesake, self._tasks[job] if paired else None)
        if key not in self._known:
            terms, complete = self._parse(job, text)
            self._known[key] = terms, complete, sorted(term.job for term in terms)
        terms, complete, rows = self._known[key]
        if (earlier := bisect_left(rows, job)) == len(rows):
            return terms, complete
        if (key, earlier) not in self._earlier:
            self._earlier[key, earlier] = tuple(term for term in terms if term.job < job)
        return self._earlier[key, earlier], False

    def _parse(self, job: int, text: str) -> tuple[tuple[After, ...], bool]:
        terms, complete = [], True
        for clause in re.split("[,?]", text):
            kind, *names = clause.split(":")
            if kind == "singleton" and self._namesake[job] >= 0:
                terms.append(After(self._namesake[job], "end"))
            elif not (kind.startswith("after") and names):
                complete = False
            for name in names if kind.startswith("after") else ():
                name, _, minutes = name.removesuffix("_*").partition("+")
                twin = self._rows.get(f"{name}_{self._tasks[job]}") if kind == "aftercorr" else None
                rows = twin or self._rows.get(name, [])
                complete &= bool(rows)
                delay = 60.0 * int(minutes[:9]) if minutes.isdecimal() else 0.0
                terms += (After(row, _EVENTS.get(kind, "end"), delay) for row in rows)  # type: ignore[arg-type]
        return tuple(terms), complete
