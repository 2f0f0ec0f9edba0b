"""An answer as it stands on the page."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from ...engine.core.notices import Notice, as_warnings
from ...engine.core.scenario import Scenario
from ...engine.core.units import plural
from ...engine.studies.sweep import findings as words
from ...engine.studies.sweep.partitions import partition_rows
from ...engine.studies.sweep.plan import Plan
from ...engine.studies.sweep.search import Search
from ...engine.studies.sweep.summary import Baseline
from ...engine.studies.sweep.sweep import Sweep
from ...engine.studies.trust import table_of
from ..components.cards import data_grid, finding_list, prose_card
from ..components.notices import notice_list
from ..components.openings import linked_table, opening_figures
from ..components.sites import configuration_card
from ..components.trust import trust_card
from ..figures.searches import search_figures
from ..figures.sweeps import sweep_figures
from ..services import link_to

MOST_ROWS = 200
MOST_WARNINGS = 6


def sweep_results(sweep: Sweep, metric: str, baseline: Baseline) -> list[Component]:
    plan = sweep.plan
    header, rows = words.summary_rows(sweep, metric, baseline)
    scenarios = [plan.whole.get(setting) for setting in plan.settings]
    waits = partition_rows(sweep, baseline)
    by_partition = _table(waits[0], waits[1:], scenarios, plan) if waits else []
    return _results(
        sweep,
        words.cautions(sweep),
        words.findings(sweep, metric, baseline),
        sweep_figures(sweep, metric, baseline, link_to),
        _table(header, rows, scenarios, plan),
        words.assumptions(sweep),
        words.best_configuration(sweep, metric),
        by_partition,
    )


def search_results(search: Search) -> list[Component]:
    return _results(
        search.sweep,
        words.search_cautions(search.sweep),
        search.findings(),
        search_figures(search, link_to),
        _table(
            *search.rows(),
            [search.sweep.plan.whole[trial.value,] for trial in search.trials.values()],
            search.sweep.plan,
        ),
        search.assumptions(),
        words.answer_configuration(search),
    )


def _table(
    header: list[str], rows: list[list[str]], scenarios: Sequence[Scenario | None], plan: Plan
) -> list[Component]:
    # A row sums up the repeats, and no one run shows that.
    one = "the first seed" if plan.repeat_noun == "seed" else "the whole selection"
    shown = rows[:MOST_ROWS]
    labels = [f"Open {one}" if plan.windows > 1 else "Open"] * len(shown)
    table: list[Component] = [linked_table(header, shown, scenarios[:MOST_ROWS], labels)]
    if len(rows) > MOST_ROWS:
        cut = f"The first {MOST_ROWS} of {len(rows):,}. The table of runs below has them all."
        table.append(html.P(cut, className="hint"))
    return table


def _results(
    sweep: Sweep,
    cautions: list[str],
    findings: list[str],
    figures: Mapping[str, Any],
    table: list[Component],
    assumptions: list[str],
    configuration: list[str],
    by_partition: Sequence[Component] = (),
) -> list[Component]:
    warnings = as_warnings([*cautions, *words.failure_lines(sweep)])
    if len(rest := warnings[MOST_WARNINGS - 1 :]) > 1:
        warnings[MOST_WARNINGS - 1 :] = [Notice(f"{len(rest)} more", tuple(rest), warning=True)]
    return [
        *notice_list(warnings),
        html.Section(
            finding_list(findings), id="findings", className="card prose", hidden=not findings
        ),
        *trust_card(words.trust(sweep), table_of(sweep.trusts.values())),
        opening_figures(figures),
        html.Section(table, id="summary", className="card tables"),
        html.Section(
            by_partition, id="partitions", className="card tables", hidden=not by_partition
        ),
        *configuration_card(configuration),
        html.H2(f"{plural(len(sweep.outcomes), 'run')}, with times in seconds. A click opens one."),
        _runs(sweep),
        prose_card("Assumptions", [*assumptions, *sweep.notes]),
    ]


def _widest(column: pd.Series) -> int:
    """In letters: the heading, or a cell of text, which needs no room for the filter."""
    cells = [len(cell) - 2 for cell in column.unique() if isinstance(cell, str)]
    return min(40, max([len(column.name), *cells]))


def _runs(sweep: Sweep) -> Component:
    table = sweep.table()
    columns = [
        {"field": name, "headerName": name, "minWidth": 52 + 8 * _widest(table[name])}
        | ({"minWidth": 320, "tooltipField": name} if name == "error" else {})
        for name in table
    ]
    # A row's id is its number, to keep it unique, and then the address of its run.
    links = [
        f"{row} {link_to(cell.scenario) if cell.scenario else ''}"
        for row, cell in enumerate(sweep.plan.cells)
    ]
    return data_grid(
        table.round(dict.fromkeys(sweep.metrics, 4)).assign(_link=links),
        "runs",
        columnDefs=columns,
        getRowId="params.data._link",
        style={"height": f"{min(420, 54 + 30 * len(table))}px"},
    )
