"""Who gains and who loses, and what work is left undone."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ...core.units import capitalised, listing, number, percent
from ...traces.groups import GROUPINGS
from ..brief import Bars, Chart, Section
from ..reporting import JOBS, KILLED, LOST_WORK, REJECTED
from ..sweep.breakdown import LENGTH, SIZE
from ..sweep.summary import CONFIDENCE, Gap, gap
from .phrases import rough, roughly, time_unit, whole_percent
from .reading import Reading
from .results import Results

MOST_COLUMNS, MOST_TOLD = 4, 3
FEWEST_JOBS = 3  # in a workload, for a group to be named
LEAST_CHANGE = 60.0  # seconds that anyone would notice


def _groups(results: Results, column: str) -> list[str]:
    return [name for name, jobs in results.groups(column).items() if jobs >= FEWEST_JOBS]


def main_groups(results: Results) -> tuple[str, list[str]]:
    """The grouping that the table shows, and its busiest groups."""
    for column in ("partition", "account", "queue", "user"):
        if len(names := _groups(results, column)) > 1:
            return column, names[:MOST_COLUMNS]
    return "", []


def label_of(column: str, name: str) -> str:
    """A bare number would pass for a figure."""
    return capitalised(GROUPINGS[column].called(name)) if name.isdecimal() else name


def _called(column: str, names: list[str]) -> str:
    if column == LENGTH:
        return f"jobs that run {listing(names)}"
    if column == SIZE:
        return f"jobs of {listing(names)}"
    return GROUPINGS[column].all_called(names)


def _changes(results: Results, row: int, column: str) -> dict[str, Gap]:
    """Among many groups some differ by chance, so any beyond the table's need more proof."""
    names, (main, shown) = _groups(results, column), main_groups(results)
    strict = 1 - (1 - CONFIDENCE) / max(1, len(names))
    return {
        name: gap(waits[row], waits[0], CONFIDENCE if column == main and name in shown else strict)
        for name in names
        for waits in [results.queued(column, name)]
    }


def _clear(changes: dict[str, Gap], sign: int) -> list[tuple[str, float]]:
    """The largest first."""
    found = ((name, sign * g.difference.mean) for name, g in changes.items() if g.sign == sign)
    return sorted((each for each in found if each[1] >= LEAST_CHANGE), key=lambda each: -each[1])


def _story(r: Reading, row: int) -> str:
    main, shown = main_groups(r.results)
    columns = dict.fromkeys([main or SIZE, "account", "user", LENGTH, SIZE])
    changes = {column: _changes(r.results, row, column) for column in columns}
    changes = {column: each for column, each in changes.items() if len(each) > 1}
    said = []
    for sign, word in ((-1, "less"), (1, "longer")):
        clear = {column: found for column in changes if (found := _clear(changes[column], sign))}
        # The table's groups come first, and then whoever else feels it most.
        others = sorted(
            clear.keys() - {main}, key=lambda by: (by != "account", -clear[by][0][1], by)
        )
        named = [(main, each) for each in clear.get(main, [])[:2]]
        named += [(column, clear[column][0]) for column in others[:2]]
        parts = [
            f"{_called(column, [name])} ({roughly(by)} {word})" for column, (name, by) in named
        ]
        if parts:
            said.append(f"{'helps' if sign < 0 else 'hurts'} {listing(parts)}")
        elif said:
            said.append("no group clearly loses")
    if not said:
        return f"{r.name(row)} changes no group's wait clearly."
    still = [name for name in shown if not changes[main][name].sign] if main in changes else []
    rest = (
        f" There is no clear change for {_called(main, still)}."
        if still and "helps" in said[0]
        else ""
    )
    return f"{r.name(row)} {', and '.join(said)}.{rest}"


def gains_and_losses(r: Reading) -> Section:
    stories = tuple(_story(r, row) for row in r.leading[:MOST_TOLD])
    return Section("Who gains and who loses", stories, chart=_chart(r))


def _chart(r: Reading) -> Chart | None:
    column, names = main_groups(r.results)
    if not (names and (rows := r.leading[:MOST_TOLD])):
        return None
    waits = [r.results.queued(column, name) for name in names]
    gaps = [[gap(each[row], each[0]).difference for each in waits] for row in rows]
    figures = np.array([[(each.mean, each.low, each.high) for each in row] for row in gaps])
    size, unit = time_unit(max(60, np.nan_to_num(abs(figures[:, :, 0])).max()))
    series = (
        Bars(r.study.candidates[row].name, *map(tuple, (own.T / size).tolist()))
        for row, own in zip(rows, figures, strict=True)
    )
    labels = tuple(label_of(column, name) for name in names)
    title = f"Change in average wait by {GROUPINGS[column].noun} (below zero is shorter)"
    return Chart(title, unit.replace("min", "minutes"), labels, tuple(series))


def _under_caps(r: Reading, split: Floats) -> Iterator[str]:
    rows = [row for row in r.leading if r.study.candidates[row].scenario.max_time]
    for row in rows[:MOST_TOLD]:
        if split[row].any():
            yield (
                f"With {r.name(row)}, {percent(split[row].mean())} of jobs run too long and are "
                f"cut into pieces.{_whose(r.results, row)}"
            )
        elif whose := _whose(r.results, row):
            yield f"With {r.name(row)}, jobs that run too long are stopped.{whose}"
    if cut := [r.study.candidates[row].scenario for row in rows if split[row].any()]:
        yield (
            "This assumes that every such job can save its state and carry on, which takes "
            f"{roughly(cut[0].checkpoint_cost)}. One that cannot would be killed."
        )


def _whose(results: Results, row: int) -> str:
    for column in ("account", "user"):
        jobs: Counter[str] = Counter()
        for each in results.outcomes[row]:
            jobs.update(each.cut.get(column, {}))
        if jobs and len(results.groups(column)) > 1:
            top = dict(jobs.most_common(MOST_TOLD))
            share = whole_percent(sum(top.values()) / jobs.total())
            return f" Of those, {share} belong to {_called(column, list(top))}."
    return ""


def undone(r: Reading) -> Section:
    results = r.results
    jobs = results.values(JOBS) + results.values(REJECTED)
    shares = {name: results.values(name) / jobs for name in (KILLED, REJECTED)}
    shares[LOST_WORK] = results.values(LOST_WORK)

    def in_words(row: int, names: list[str]) -> str:
        def part(name: str) -> str:
            share = shares[name][row].mean()
            amount = percent(share) if share >= 0.001 else f"{number(rough(share * 100))}%"
            return {
                KILLED: f"{amount} of jobs are stopped before they finish",
                REJECTED: f"{amount} of jobs can never run",
                LOST_WORK: f"{amount} of the computing is lost to interruptions",
            }[name]

        return listing([part(name) for name in names])

    def sentences() -> Iterator[str]:
        if already := [name for name, each in shares.items() if each[0].any()]:
            yield f"With {r.name(0)}, {in_words(0, already)}."
        more = {
            row: names
            for row in r.leading
            if (names := [n for n, each in shares.items() if gap(each[row], each[0]).sign])
        }
        for row, names in more.items():
            yield f"With {r.name(row)}, {in_words(row, names)}."
        if not (already or more):
            yield "No option clearly kills jobs or turns them away."
        elif len(more) < len(r.rows):
            yield capitalised(f"no {'other ' * bool(more)}option clearly changes that.")

    said = (*sentences(), *_under_caps(r, results.values("split") / jobs))
    return Section("Work that is killed or turned away", said)
