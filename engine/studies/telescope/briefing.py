"""From an observing plan's pairs to their brief."""

import math
from collections.abc import Iterator

from ...buffer import plan_words
from ...buffer.programme import MEASURE
from ...core.amounts import converted, handiest
from ...core.sources import display_name
from ...core.units import capitalised, count, number, plural
from ..brief import Bars, Brief, Cell, Chart, Section, Table
from ..plans.phrases import roughly, whole_percent
from . import advice
from .advice import price, show
from .pairs import LAYOUTS, Pair, Pairs

MOST_SIZES = 7  # in the chart


def brief_of(pairs: Pairs) -> Brief:
    base, best, programme = pairs.base, pairs.cheapest, pairs.programme
    futures = f"the same {count(len(pairs.current.sizing.peaks))} sampled futures"
    tried_on = futures if base.uncertain else "the plan as written"
    shown = (pairs.scenario(each) for each in (best, pairs.own) if each)
    return Brief(
        question=advice.question(pairs),
        basis=(
            f"From {plural(len(programme.rows), 'observation')} in {display_name(base.source)}, "
            f"over {roughly(programme.span)}. Clusters of 1 to {pairs.tried[-1].islands} islands "
            f"were tried with each layout, on {tried_on}. An island is a group of "
            f"{plural(len(base.processor_speeds), 'processor')} that runs one pipeline at a time."
        ),
        recommends=best is not None,
        headline=advice.headline(pairs),
        reasons=tuple(advice.reasons(pairs)),
        would_change=tuple(advice.would_change(pairs)),
        sections=(
            Section("The options", table=_options(pairs)),
            Section("Buffer size against cluster size", tuple(_curve(pairs)), chart=_chart(pairs)),
            Section("Central or distributed", tuple(advice.layouts(pairs))),
        ),
        assumptions=tuple(_assumptions(pairs)),
        replays=tuple(dict.fromkeys(shown)),
    )


def _focus(pairs: Pairs) -> Pair:
    able = sorted(pairs.ranked(), key=lambda each: (each.islands, each.capacity))
    return pairs.cheapest or next(iter(able), pairs.tried[-1])


def _options(pairs: Pairs) -> Table:
    """The current pair, the sizes around the answer, and the best with the other layout."""
    focus, uncertain = _focus(pairs), pairs.base.uncertain
    near = [
        p for p in pairs.tried if p.layout == focus.layout and abs(p.islands - focus.islands) < 2
    ]
    rivals = [each for each in pairs.ranked() if each.layout != focus.layout]
    listed = [*near, *rivals[:1]]
    listed = [pairs.own] * (pairs.own not in listed) + listed

    def cells(pair: Pair) -> Iterator[Cell]:
        processors = plural(pair.islands * len(pairs.base.processor_speeds), "processor")
        title = f"{plural(pair.islands, 'island')}, {pair.layout}"
        current = pair is pairs.own and pairs.base.capacity
        yield Cell(f"Current: {title}" if current else title, processors)
        yield Cell(show(pair.capacity), " to ".join(map(show, pair.usual)) * uncertain)
        yield Cell(advice.risk_of(pair), tone="worse" if pair.risk > pairs.base.risk else "")
        behind = "the link cannot keep up" if pair.load.link > 1 else "cannot keep up"
        load = Cell(whole_percent(pair.load.islands))
        yield load if pair.keeps_up else Cell(load.text, behind, "worse")
        if pairs.priced:
            storage = price(pairs, pair.capacity * pairs.storage_price)
            yield Cell(price(pairs, pairs.cost(pair)), f"storage: {storage}")

    header = ("Cluster", "Buffer", "Risk of overflow", "Load", *["To buy"] * pairs.priced)
    return Table(
        tuple(map(Cell, header)),
        tuple(tuple(cells(each)) for each in listed),
        "Under each buffer is the range that nine futures in ten need. " * uncertain
        + "Load is the islands' time that pipelines need, as a share of the plan's.",
        listed.index(focus) if pairs.cheapest else None,
    )


def _curve(pairs: Pairs) -> Iterator[str]:
    if (fewest := min((each.islands for each in pairs.ranked()), default=1)) > 1:
        yield (
            f"Fewer than {fewest} islands cannot keep up. Their buffer would hold this plan, but "
            "not one that went on for longer."
        )
    yield f"No number of these islands brings the buffer under {show(pairs.floor)}."


def _chart(pairs: Pairs) -> Chart:
    focus, last = _focus(pairs), pairs.tried[-1].islands
    first = max(1, focus.islands - 2)
    sizes = range(first, min(last, first + MOST_SIZES - 1) + 1)
    least, unit = handiest(pairs.floor, MEASURE.amount)

    def bars(layout: str) -> Bars:
        needs = tuple(converted(pairs.at(n, layout).capacity, MEASURE.amount, unit) for n in sizes)
        return Bars(capitalised(layout), needs, needs, needs)

    return Chart(
        "Buffer needed",
        unit,
        tuple(plural(islands, "island") for islands in sizes),
        tuple(map(bars, LAYOUTS)),
        sizes.index(focus.islands) if pairs.cheapest else None,
        decimals=max(0, 2 - math.floor(math.log10(least))),  # a rounded size may be too small
    )


def _assumptions(pairs: Pairs) -> Iterator[str]:
    speeds = pairs.base.processor_speeds
    island = (
        f"An island has {plural(len(speeds), 'processor')} of total speed {number(sum(speeds))}"
    )
    if pairs.priced:
        yield (
            f"{island}, and costs {price(pairs, pairs.island_price)} in all. Storage costs "
            f"{price(pairs, pairs.storage_price)} a PB, in either layout. Power, upkeep, links and "
            "bulk discounts are left out."
        )
    else:
        yield f"{island}."
    if pairs.base.uncertain:
        yield (
            "Each buffer allows for sampling error: it is the top of the 95% interval for what "
            "the risk needs, rounded up."
        )
    yield from plan_words.model_assumptions(pairs.run)
    yield "Failures, the buffer's own speed and the data that pipelines add are not modelled."
