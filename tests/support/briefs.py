"""Briefs that are made up, for the tests of how one is shown."""

import math
from dataclasses import replace

from schedscope.engine.sharing import from_query
from schedscope.engine.studies.brief import Bars, Brief, Cell, Chart, Section, Table

NAMES = ["Today", "Two CPU nodes", "One GPU node", "A limit of two days"]
GROUPS = ["cpu", "gpu", "bigmem"]
MARKUP = ["<b>R&D</b>", "</template><img src=x>", "=SUM(1,2)", '" title="{{ 1 + 1 }}']
LONG_NAMES = [
    f"{number} {words}"[:60]
    for number, words in enumerate(
        3
        * [
            "Zwölf Großspeicherknoten für die Werkstoffwissenschaft kaufen",
            "ДВЕНАДЦАТЬ НОВЫХ УЗЛОВ ДЛЯ ЖИДКОСТНОГО МОДЕЛИРОВАНИЯ И ХИМИИ",
            "材料科学と気候研究のために大容量メモリの計算ノードを購入する" * 2,
        ]
    )
]
LONG_GROUPS = [f"{name}_high_priority_préemptible" for name in ("cpu", "gpu", "mem", "viz")]


def brief(names=NAMES, groups=GROUPS, **changes):
    """The second name is recommended. Its sentences are as long and as many as a plan's."""
    today, best, rival, third, *_ = (f"“{name}”" for name in names)
    header = [Cell("Option"), Cell("To buy"), Cell("To run", "a year")]
    header += [Cell("Average wait", "all jobs")]
    header += [Cell(group, "partition, average wait") for group in groups]
    waits = [Cell("14 min (−40%)", "−48% to −31%", "better"), Cell("2.5 hours", "same: −4% to +3%")]
    waits += 2 * [Cell("1.9 hours (+120%)", "+85% to +160%", "worse")]
    money = Cell("$124,000"), Cell("+$12,000", "+4.1 t CO₂")
    rows = [
        (Cell(name, f"Buy 2 × {name}"), *money, waits[0], *waits[: len(groups)]) for name in names
    ]
    caption = (
        f"Under each figure is the range in which its change from {today} very likely lies (95%). "
        "“Same” means that any change is within chance, or under 2%."
    )
    means = [25.0 - 2 * at for at in range(len(names))]
    lows, highs = ((math.nan, *(mean + by for mean in means[1:])) for by in (-3, 2))
    overall = Bars("Average wait", tuple(means), lows, highs)
    changed = [
        Bars(name, *(tuple(7.0 * g - 4 * at + by for g in range(len(groups))) for by in (0, -2, 1)))
        for at, name in enumerate(names[1:4], 1)
    ]
    story = (
        f"helps partition {groups[0]} (12 min less) and account physics (20 min less), and hurts "
        f"partition {groups[1]} (3 min longer). It does little for partition {groups[2]}."
    )
    match = Table(
        tuple(map(Cell, ("Partition", "Real wait", "Modelled", "Match"))),
        tuple(tuple(map(Cell, (group, "25 min", "23 min", "close"))) for group in groups),
    )
    sections = (
        Section(
            "The options",
            table=Table(tuple(header), tuple(rows), caption, 1),
            chart=Chart("Average wait", "minutes", tuple(names), (overall,), 1),
        ),
        Section(
            "Who gains and who loses",
            tuple(f"{name} {story}" for name in (best, rival, third)),
            chart=Chart("Change in wait by partition", "minutes", tuple(groups), tuple(changed)),
        ),
        Section(
            "Work that is killed or turned away",
            tuple(
                f"With “{name}”, 1.2% of jobs are stopped before they finish and 3% of the "
                "computing is lost."
                for name in names
            ),
        ),
        Section(
            "How well the model matched history",
            (
                "The model matches well. Replaying 1,200 past jobs, it gives an average wait of "
                "23 min; the real one was 25 min.",
            ),
            match,
        ),
    )
    tour = from_query("batch", {})
    made = Brief(
        question="How should we spend $130,000?",
        basis="From 1,200 jobs in a log. Each option was simulated on the same 20 trials.",
        recommends=True,
        headline=f"Choose {best}.",
        reasons=(
            "It shortens the average wait from 25 min to 14 min: by 11 min (likely 8 to 13 min).",
            "It costs $124,000 to buy and adds about $12,000 a year in running costs.",
            f"With the next best, {rival}, the average wait is worse by 6 min (likely 4 to 9 min).",
        ),
        would_change=(
            f"If the jobs of partition {groups[1]} matter most, {rival} serves them better.",
            f"If money is short, {third} brings 60% of the gain for no purchase.",
            f"More demand would not: with 20% more work it still beats {rival}.",
        ),
        sections=sections,
        assumptions=(
            "Assumed, not measured here: electricity at $0.15 a kWh; 1.4 times the nodes' power "
            "with cooling (PUE); 0.35 kg of CO₂ a kWh; yearly upkeep at 5% of the price"
            + 4
            * "; 200 W idle and 600 W busy for a node of 32 CPUs and 4 GPUs",
            f"Running costs are electricity (120 MWh a year for {today}) and the upkeep of nodes "
            "bought or retired, if the whole year is like the log. Staff and space are left out.",
            "People are taken to submit the same work however long they wait.",
        ),
        replays=(tour, tour.replace(policy="fcfs")),
    )
    return replace(made, **changes)


def words_of(brief):
    """Every text of a brief but its charts', in the order in which it is read."""
    words = [brief.question, brief.basis, brief.headline, *brief.reasons, *brief.would_change]
    for section in brief.sections:
        words += [section.title, *section.sentences]
        if table := section.table:
            cells = (cell for row in (table.header, *table.rows) for cell in row)
            words += [*(text for cell in cells for text in cell[:2]), table.caption]
    return [*filter(None, words), *brief.assumptions]


def largest():
    """A baseline and eight options, four groups and growth, with every name at its longest."""
    made, quoted = brief(LONG_NAMES, LONG_GROUPS), [f"“{name}”" for name in LONG_NAMES]
    options, *others = made.sections
    table = replace(
        options.table,
        header=(*options.table.header, Cell("Goal is missed")),
        rows=tuple(
            (*row, Cell("In 15 months", "9 months to 2 years")) for row in options.table.rows
        ),
    )
    when = "the goal is first missed in 15 months (at the earliest now, at the latest in 2 years)"
    growth = Section("When we run out", tuple(f"With {name}, {when}." for name in quoted[:4]))
    return replace(
        made,
        question=("Wie sollen wir das Geld für den nächsten Rechner ausgeben? " * 4)[:200],
        recommends=False,
        headline=f"No recommendation: {', '.join(quoted[:3])} and 2 more cannot be told apart.",
        reasons=(*made.reasons, f"Ruled out: {', '.join(quoted[5:])} (over the budget)."),
        would_change=(*made.would_change, f"{quoted[2]} did better in 3 of 20 trials."),
        sections=(replace(options, table=table), growth, *others),
        provisional="12 of 20 trials are done, so this may still change.",
    )


def charts_in(presentation):
    shapes = (shape for slide in presentation.slides for shape in slide.shapes)
    return [shape.chart for shape in shapes if shape.has_chart]


def ranges_of(series):
    """Each bar of a PowerPoint chart: its error bar's low end, its value and the high end."""

    def gap(side, at):
        found = series._element.xpath(f"c:errBars/c:{side}//c:pt[@idx={at}]/c:v/text()")
        return float(found[0]) if found else math.nan

    values = enumerate(series.values)
    return [(value - gap("minus", at), value, value + gap("plus", at)) for at, value in values]
