"""The report of a sweep, of a goal search, and of a break-even."""

from ...engine import sharing
from ...engine.core.export import to_csv
from ...engine.core.notices import as_warnings
from ...engine.core.units import count, plural
from ...engine.studies.break_even import BreakEven
from ...engine.studies.sweep import findings as words
from ...engine.studies.sweep.partitions import partition_rows
from ...engine.studies.sweep.repeat import search_command, sweep_command
from ...engine.studies.sweep.search import Search
from ...engine.studies.sweep.summary import Baseline, summary_table
from ...engine.studies.sweep.sweep import Sweep
from ...engine.studies.trust import table_of
from ...engine.traces.load import quotable
from ...engine.traces.trust.verdict import LABEL
from ..figures.break_even import break_even_figure
from ..figures.searches import search_figures
from ..figures.sweeps import sweep_figures
from .page import Report, Table, render

MOST_ROWS = 500  # the files beneath the table hold the rest


def _tiles(sweep: Sweep) -> dict[str, str]:
    plan, failed = sweep.plan, len(sweep.failures)
    passed = sweep.done - failed
    verdicts = ", ".join(dict.fromkeys(trust.verdict for trust in sweep.trusts.values()))
    return {
        "Settings": count(len(plan.settings)),
        f"{plan.repeat_noun.capitalize()}s": count(plan.windows),
        **({f"{LABEL}, unchanged": verdicts} if verdicts else {}),
        "Runs that passed the rules audit": f"{count(passed)} of {count(len(plan.cells))}",
    }


def sweep_report(
    sweep: Sweep, metric: str, baseline: Baseline, title: str | None = None, notes: str = ""
) -> str:
    plan = sweep.plan
    header, rows = words.summary_rows(sweep, metric, baseline)
    waits = partition_rows(sweep, baseline)
    by_partition = [Table(waits[0], waits[1:][:MOST_ROWS])] if waits else []
    files = {
        "runs.csv": to_csv(plan.without_paths(sweep.table())),
        "summary.csv": to_csv(plan.without_paths(summary_table(sweep, metric, baseline))),
    }
    cut = [f"The table shows {MOST_ROWS} of {plural(len(rows), 'setting')}; the files hold all."]
    return render(
        Report(
            title=title or f"{sharing.title_of(plan.base)}, by {' and '.join(plan.values)}",
            subtitle=f"A SchedScope sweep. {plan.lab.metrics[metric].label}: "
            f"{plan.lab.metrics[metric].help}",
            notes=notes,
            notices=as_warnings([*words.cautions(sweep), *words.failure_lines(sweep)]),
            tiles=_tiles(sweep),
            trust=words.trust(sweep),
            trust_table=table_of(sweep.trusts.values()),
            findings=words.findings(sweep, metric, baseline),
            configuration=words.best_configuration(sweep, metric),
            figures=sweep_figures(sweep, metric, baseline),
            tables=[Table(header, rows[:MOST_ROWS], files), *by_partition],
            assumptions=[*words.assumptions(sweep), *sweep.notes, *cut * (len(rows) > MOST_ROWS)],
            scenarios=[
                sharing.to_toml(plan.quotable).strip(),
                sweep_command(plan, metric, baseline),
            ],
        )
    )


def break_even_report(study: BreakEven) -> str:
    return render(
        Report(
            title=f"{sharing.title_of(study.scenario)}: when placement pays",
            subtitle="A SchedScope break-even.",
            findings=study.findings(),
            figures={"break-even": break_even_figure(study)},
            tables=[Table(*study.rows(), {"values.csv": to_csv(study.table().reset_index())})],
            assumptions=[study.method(), *study.notes()],
            scenarios=[sharing.to_toml(quotable(study.scenario)).strip()],
        )
    )


def search_report(search: Search, title: str | None = None, notes: str = "") -> str:
    sweep = search.sweep
    tables = {"runs.csv": sweep.table(), "tried.csv": search.table()}
    files = {name: to_csv(sweep.plan.without_paths(table)) for name, table in tables.items()}
    answer = search.show(search.answer.value) if search.answer else "none found"
    return render(
        Report(
            title=title or f"{sharing.title_of(search.base)}, a goal search over {search.option}",
            subtitle="A SchedScope goal search.",
            notes=notes,
            notices=as_warnings([*words.search_cautions(sweep), *words.failure_lines(sweep)]),
            tiles={search.base.options()[search.option].label: answer} | _tiles(sweep),
            trust=words.trust(sweep),
            trust_table=table_of(sweep.trusts.values()),
            findings=search.findings(),
            configuration=words.answer_configuration(search),
            figures=search_figures(search),
            tables=[Table(*search.rows(), files)],
            assumptions=[*search.assumptions(), *sweep.notes],
            scenarios=[sharing.to_toml(sweep.plan.quotable).strip(), search_command(search)],
        )
    )
