"""Which pair to buy, why, and what would change that, in sentences."""

import math
from collections.abc import Iterator

from ...buffer.programme import MEASURE
from ...core.money import money
from ...core.quantities import spell
from ...core.units import capitalised, count, percent, plural
from ..plans.phrases import rough, roughly, whole_percent
from .pairs import MOST_ISLANDS, Pair, Pairs

BOLDER = 5  # times the risk, to show what caution costs
_YEAR = 365 * 86400
_LARGER = "Make each island larger, by adding to its speeds."
show = MEASURE.show


def name(pair: Pair) -> str:
    return f"{plural(pair.islands, 'island')} and a {pair.layout} buffer of {show(pair.capacity)}"


def price(pairs: Pairs, amount: float) -> str:
    return money(amount, pairs.prices.currency)


def risk_of(pair: Pair) -> str:
    if len(pair.sizing.peaks) == 1:
        return "certain" if pair.risk else "none"
    if pair.risk < 0.001:
        return "under 0.1%"
    return percent(pair.risk)


def question(pairs: Pairs) -> str:
    goal = f"keep the risk of overflow under {spell(pairs.base.risk, 'percent')}"
    return f"Which buffer and cluster {goal if pairs.base.uncertain else 'hold this plan'}?"


def headline(pairs: Pairs) -> str:
    if best := pairs.cheapest:
        return f"Choose {name(best)}, for {price(pairs, pairs.cost(best))}."
    if not (able := pairs.ranked()):
        return f"No cluster of up to {MOST_ISLANDS} islands keeps up with this plan."
    least = min(able, key=lambda each: (each.islands, each.capacity))
    return f"The smallest cluster that keeps up is {name(least).replace(' and ', ', with ')}."


def reasons(pairs: Pairs) -> Iterator[str]:
    yield from pairs.run.facts["long_gaps"]
    if best := pairs.cheapest:
        yield from _for(pairs, best)
        yield from best.load.warnings()
    elif able := pairs.ranked():
        if able[0].islands > min(each.islands for each in able):
            yield f"More islands shrink the buffer, down to {name(able[0])}."
        missing = {
            "storage": pairs.storage_price,
            "an island or a processor": pairs.island_price,
        }
        wanted = " and that of ".join(each for each in missing if math.isnan(missing[each]))
        yield f"To find the cheapest pair, give the price of {wanted}."
    else:
        needed = math.ceil(pairs.at(1, "distributed").load.islands)
        yield f"Its pipelines need at least {count(needed)} islands like these. {_LARGER}"
    if pairs.base.uncertain and pairs.ranked():
        yield _over_a_year(pairs)
    # With no capacity given, the user has only a cluster.
    if pairs.base.capacity or pairs.own is not pairs.cheapest:
        yield _current(pairs)


def _over_a_year(pairs: Pairs) -> str:
    risk, span = pairs.base.risk, pairs.programme.span
    said = f"The risk is for one pass through the plan, which takes {roughly(span)}."
    if span >= _YEAR:
        return said
    return (
        f"{said} If it is repeated, and each pass starts empty, {spell(risk, 'percent')} a pass "
        f"comes to {percent(1 - (1 - risk) ** (_YEAR / span))} over a year."
    )


def _for(pairs: Pairs, best: Pair) -> Iterator[str]:
    if pairs.base.uncertain:
        low, high = map(show, best.usual)
        yield (
            f"It is the cheapest pair that keeps up with the plan and meets the risk. It overflows "
            f"in {risk_of(best)} of sampled futures, and nine in ten need from {low} to {high}."
        )
    else:
        yield (
            "It is the cheapest pair that keeps up with the plan and holds it. Nothing is taken as "
            "uncertain, so it has no margin: give an error in rates or runtimes, or some surprises."
        )
    yield (
        f"Storage costs {price(pairs, best.capacity * pairs.storage_price)} and the islands "
        f"{price(pairs, best.islands * pairs.island_price)}. They are busy for "
        f"{whole_percent(best.load.islands)} of the plan's time."
    )
    if rival := next((each for each in pairs.ranked() if each.islands != best.islands), None):
        more = pairs.cost(rival) - pairs.cost(best)
        doubt = best.capacity - best.sizing.interval(pairs.base.risk)[0]
        if pairs.base.uncertain and more < doubt * pairs.storage_price:
            yield (
                f"It is a close call: {name(rival)} cost only {price(pairs, more)} more, which is "
                "less than the allowance for sampling error."
            )
    if best.islands == MOST_ISLANDS and not pairs.settled:
        yield f"That is the largest cluster tried, so a larger one may be cheaper still. {_LARGER}"
    elif best.islands == 1:
        yield "That is the smallest cluster tried, so a smaller island may be cheaper still."


def _current(pairs: Pairs) -> str:
    own, best = pairs.own, pairs.cheapest
    if own is best:
        return "That is your current pair."
    said = f"Your current pair is {name(own)}"
    if not pairs.base.capacity:
        said = (
            f"As it is set, the cluster has {plural(own.islands, 'island')} and needs a "
            f"{own.layout} buffer of {show(own.capacity)}"
        )
    if best and (more := pairs.cost(own) - pairs.cost(best)):
        said += f", which costs {price(pairs, abs(more))} {'more' if more > 0 else 'less'}"
    if not own.keeps_up:
        return f"{said}. It cannot keep up: {own.load.lag()}."
    if not pairs.base.capacity:
        return f"{said}."
    needs = f"that cluster needs {show(pairs.at(own.islands, own.layout).capacity)}"
    if pairs.base.uncertain:
        return f"{said}. Its risk is {risk_of(own)}, and {needs}."
    return f"{said}. It {'overflows' if own.risk else 'holds the plan'}: {needs}."


def would_change(pairs: Pairs) -> Iterator[str]:
    if not (best := pairs.cheapest):
        return
    yield from _other_prices(pairs, best)
    behind = [each for each in pairs.tried if not each.keeps_up]
    if behind and pairs.cost(tempting := min(behind, key=pairs.cost)) < pairs.cost(best):
        yield (
            f"If nothing follows this plan, {name(tempting)} would hold it for "
            f"{price(pairs, pairs.cost(tempting))}. But {tempting.load.lag()}."
        )
    if pairs.base.uncertain and (risk := round(BOLDER * pairs.base.risk, 9)) <= 0.5:
        bolder = best.sizing.safe_capacity(risk, MEASURE.amount)
        if saved := (best.capacity - bolder) * pairs.storage_price:
            yield (
                f"At a risk of {spell(risk, 'percent')}, the same cluster needs {show(bolder)}, "
                f"which saves {price(pairs, saved)}."
            )
    if 0.5 < best.load.islands < 0.995:
        spare = whole_percent(1 / best.load.islands - 1)
        yield f"If pipelines take {spare} longer on average, this cluster no longer keeps up."


def _other_prices(pairs: Pairs, best: Pair) -> Iterator[str]:
    def even(rival: Pair) -> float:
        """The price of an island at which the rival costs the same."""
        saved = (best.capacity - rival.capacity) * pairs.storage_price
        return saved / (rival.islands - best.islands)

    able = pairs.ranked()
    larger = max((p for p in able if p.islands > best.islands), key=even, default=None)
    smaller = min((p for p in able if p.islands < best.islands), key=even, default=None)
    for rival, side in ((larger, "less"), (smaller, "more")):
        if rival and even(rival) > 0:
            yield (
                f"If an island cost {side} than {price(pairs, rough(even(rival), 3))} instead of "
                f"{price(pairs, pairs.island_price)}, {name(rival)} would be cheaper."
            )


def layouts(pairs: Pairs) -> Iterator[str]:
    central, spread = (next(iter(pairs.ranked(each)), None) for each in ("central", "distributed"))
    if central and spread and pairs.priced:
        first, second = sorted((central, spread), key=pairs.cost)
        more = pairs.cost(second) - pairs.cost(first)
        yield (
            f"{capitalised(first.layout)} is {price(pairs, more)} cheaper."
            if more
            else "Both cost the same."
        ) + f" The cheapest {second.layout} pair tried is {name(second)}."
    elif central and spread:
        yield f"The least that each needs: {name(central)}, or {name(spread)}."
    elif spread:
        yield f"No central buffer keeps up: {pairs.tried[-2].load.lag()}."
    link = pairs.base.amount("link", MEASURE)
    yield (
        "A central buffer feeds whichever island is free, "
        + (f"over one link of {spell(link, MEASURE.name)}" if link else "and no link limits it")
        + ". A distributed one needs no link, but has an equal share on each island, and the "
        "fullest sets the size of all."
    )
