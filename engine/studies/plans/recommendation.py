"""The recommendation in words, and what would change it."""

import math
from collections.abc import Iterator

from ...core.units import listing, percent, plural
from ...traces.groups import GROUPINGS
from ...traces.trust import verdict as verdicts
from ..reporting import JOBS
from ..sweep.summary import CONFIDENCE, SLIGHT, gap
from .decision import Answer, Out, meeting, scores_of
from .model import MOST_WORKLOADS
from .phrases import between, goal_in_words, rough, roughly, size_of, whole_percent
from .reading import Reading
from .study import STRESS
from .who import LEAST_CHANGE, main_groups

MOST_SAID = 4


def headline(r: Reading) -> str:
    decision, goal = r.decision, r.study.goal
    if decision.answer is Answer.CHOICE:
        return _choice(r, r.chosen) if r.chosen else "Keep things as they are."
    if decision.answer is Answer.POOR_MATCH:
        return "No recommendation: the model does not match this cluster's history well enough."
    if decision.answer is Answer.TIE:
        names = listing([r.name(row) for row in sorted(decision.tied)], 3)
        return f"No recommendation: {names} cannot be told apart."
    if decision.answer is Answer.NONE_WILL_DO:
        missed = goal and Out.MISSES_GOAL in decision.out.values()
        return f"No recommendation: no option {'meets the goal' if missed else 'qualifies'}."
    if len(r.rows) == 1:
        return _effect(r, r.rows[0], r.name(r.rows[0]), briefly=True)
    return "These are things that may happen, so there is none to choose."


def _choice(r: Reading, row: int) -> str:
    """An option that is called after its nodes needs no quotation marks."""
    each = r.study.candidates[row]
    if each.what == f"Buy {each.name}":
        return f"{each.what.replace(' + ', ' and ')}."
    return f"Choose {r.name(row)}."


def reasons(r: Reading) -> list[str]:
    decision, said = r.decision, []
    if decision.answer is Answer.POOR_MATCH:
        said.append(_mismatch(r))
    if decision.answer is Answer.CHOICE:
        said += _for_the_choice(r)
    else:
        lead = "In the model, " * (decision.answer is Answer.POOR_MATCH)
        rows = [row for row in decision.tied if row] if decision.answer is Answer.TIE else r.leading
        said += (
            " ".join([_effect(r, row, lead + r.name(row)), *_costs(r, row)]) for row in rows[:2]
        )
    if decision.answer is Answer.TIE:
        said += _cheaper(r)
    if decision.answer is not Answer.POOR_MATCH and _unchecked(r):
        said.append("The model could not be checked against real waits, so take this as a guide.")
    return [*said, *_left_out(r)]


def _effect(r: Reading, row: int, subject: str, briefly: bool = False) -> str:
    effect, unit = r.effect(row), r.unit
    if not effect.beyond_chance:
        return f"{subject} makes no clear difference to the {r.measure}."
    verb = ("shortens", "lengthens") if unit == "duration" else ("lowers", "raises")
    after = effect.level + (by := effect.difference.mean)
    opening = f"{subject} {verb[by > 0]} the {r.measure}"
    if briefly:
        return f"{opening} by about {roughly(abs(by), unit)}."
    span = f" from {roughly(effect.level, unit)} to {roughly(after, unit)}:"
    said = (
        f"{opening}{span if effect.sign else ' slightly,'} by {size_of(effect.difference, unit)}."
    )
    return said + _in_all(r, row)


def _in_all(r: Reading, row: int) -> str:
    """A stop delays some jobs much, which an average over a long log hides."""
    if r.study.candidates[row].scenario.maintenance == r.study.base.maintenance:
        return ""
    hours = r.results.values("mean_queued") * r.results.values(JOBS) / 3600
    more = gap(hours[row], hours[0]).difference.mean
    amount = plural(rough(abs(more)), "hour") if abs(more) >= 1 else roughly(abs(more) * 3600)
    down = gap(*r.results.values("down_time")[[row, 0]]).difference.mean
    lost = f", and {percent(down)} of the period's capacity is lost" if down >= 0.001 else ""
    return f" In all, jobs wait about {amount} {'more' if more > 0 else 'less'}{lost}."


def _for_the_choice(r: Reading) -> Iterator[str]:
    (best, *others), goal, results = r.decision.ranked, r.study.goal, r.results
    cheapest = r.study.plan.choose == "cheapest"
    if cheapest and goal:
        yield (
            f"It is the cheapest way to meet the goal that {goal_in_words(goal)}, and meets it in "
            f"{meeting(goal, results)[best]} of {results.workloads} trials."
        )
    if best:
        yield _effect(r, best, "It")
        yield from _costs(r, best)
    if others and (others[0] or not best):
        margin = gap(*r.decision.scores[[others[0], best]])
        if cheapest:
            more = r.money(rough(margin.difference.mean))
            yield f"The next cheapest, {r.name(others[0])}, costs {more} a year more in all."
        else:
            yield (
                f"With the next best, {r.name(others[0])}, the {r.measure} is worse by "
                f"{size_of(margin.difference, r.unit)}."
            )


def _costs(r: Reading, row: int) -> Iterator[str]:
    price, running = r.study.candidates[row].price, r.yearly("running", row)
    parts = [f"costs {r.money(price)} to buy"] * (price > 0)
    if running.sign:
        more = r.money(rough(abs(running.difference.mean)))
        verb = "adds" if running.sign > 0 else "saves"
        parts.append(f"{verb} about {more} a year in running costs")
    if parts:
        yield f"It {listing(parts)}."


def _cheaper(r: Reading) -> Iterator[str]:
    totals, tied = r.results.yearly("total"), r.decision.tied
    least, following = sorted(tied, key=lambda row: totals[row].mean())[:2]
    if (saving := gap(totals[following], totals[least])).sign > 0:
        amount = r.money(rough(saving.difference.mean))
        bought = any(r.study.candidates[row].price for row in tied)
        spread = ", with each price spread over the nodes' life" * bought
        yield f"If cost decides, {r.name(least)} is the cheaper, by about {amount} a year{spread}."


def _mismatch(r: Reading) -> str:
    trust = r.study.trust
    assert trust, "a poor match is a verdict"
    if trust.verdict in (verdicts.UNTESTED, verdicts.FEW):
        return "Too few past jobs are left to test it on. The figures below show a direction only."
    if trust.verdict in (verdicts.PARTLY, verdicts.MISFIT):
        return f"Replaying the past, {trust.flaw}. The figures below show a direction only."
    return (
        f"Replaying the past, it gives an average wait of {roughly(trust.simulated)}, where the "
        f"real one was {roughly(trust.recorded)}. The figures below show a direction only."
    )


def _unchecked(r: Reading) -> bool:
    return not (trust := r.study.trust) or trust.verdict in (verdicts.QUIET, verdicts.WHAT_IF)


def _left_out(r: Reading) -> Iterator[str]:
    words = {
        Out.FAILED: "could not be run",
        Out.OVER_BUDGET: "over the budget",
        Out.NO_PRICE: "no price given",
        Out.LEAVES_WORK: "kills or turns away more jobs",
        Out.MISSES_GOAL: "misses the goal",
    }
    parts = [
        f"{listing([r.name(row) for row in rows], 3)} ({why})"
        for out, why in words.items()
        if (rows := [row for row, each in sorted(r.decision.out.items()) if each is out])
    ]
    if parts:
        yield f"Ruled out: {'; '.join(parts)}."


def would_change(r: Reading) -> list[str]:
    answer = r.decision.answer
    if answer is Answer.POOR_MATCH:
        cure = "add the cluster's own settings, or else to choose Fit a site on the Batch page"
        if r.study.trust and r.study.trust.held_out:
            cure = "replace the guessed settings with the real ones, or to fit them to a longer log"
        elif r.study.base.site:
            cure = "check the settings that the Site tab lists as assumed or not modelled"
        return [f"A better model would allow one. Ask the cluster's administrator to {cure}."]
    if answer is Answer.TIE:
        return [*_more_trials(r), *_other_groups(r)][:MOST_SAID]
    if answer is Answer.CHOICE:
        said = (*_other_groups(r), *_more_money(r), *_saving(r), *_more_demand(r), *_luck(r))
        return list(said[:MOST_SAID])
    goal = r.study.goal
    if answer is Answer.NONE_WILL_DO and goal and r.decision.out.get(0) is Out.MISSES_GOAL:
        missed = r.results.workloads - meeting(goal, r.results)[0]
        return [
            f"A looser goal would allow one. It is that {goal_in_words(goal)}, and even "
            f"{r.name(0)} misses that in {missed} of {r.results.workloads} trials."
        ]
    return list(_more_money(r))


def _more_trials(r: Reading) -> Iterator[str]:
    margin = gap(*r.decision.scores[r.decision.tied[1::-1]])
    each, done = margin.difference, r.results.workloads
    if each.high <= SLIGHT * abs(margin.level) or each.mean <= SLIGHT * abs(margin.level):
        yield "The difference that was seen is too small to matter, so decide on other grounds."
        return
    # An interval narrows with the root of the trials. Twice the least gives a fair chance.
    needed = math.ceil(0.2 * done * ((each.high - each.mean) / each.mean) ** 2) * 10
    if needed <= MOST_WORKLOADS:
        yield f"About {needed} trials in place of {done}, or a longer log, might tell them apart."
    else:
        yield "The difference is small beside the luck of each trial, so more would hardly help."


def _other_groups(r: Reading) -> Iterator[str]:
    column, names = main_groups(r.results)
    best, *others = r.decision.ranked
    favoured: dict[int, list[str]] = {}
    for name in names if others else ():
        waits = r.results.queued(column, name)
        rival = min(others, key=lambda row: gap(waits[row], waits[best]).difference.mean)
        margin = gap(waits[rival], waits[best], 1 - (1 - CONFIDENCE) / len(others) / len(names))
        if margin.sign < 0 and margin.difference.mean < -LEAST_CHANGE:
            favoured.setdefault(rival, []).append(name)
    for rival, own in list(favoured.items())[:2]:
        who = GROUPINGS[column].all_called(own)
        yield f"If the jobs of {who} matter most, {r.name(rival)} serves them better."


def _more_money(r: Reading) -> Iterator[str]:
    ranked, scores, candidates = r.decision.ranked, r.decision.scores, r.study.candidates
    dear = [row for row, why in r.decision.out.items() if why is Out.OVER_BUDGET]
    for row in sorted(dear, key=lambda row: candidates[row].price):
        if ranked and gap(scores[row], scores[ranked[0]]).sign < 0:
            yield f"With a budget of {r.money(candidates[row].price)}, {r.name(row)} does better."
            break
    if r.study.plan.choose == "cheapest" or not ranked or not (best := ranked[0]):
        return
    # The most gain for the money, among those that cost clearly less.
    gain = r.effect(best).difference.mean
    thrifty = {
        row: share
        for row in ranked[1:]
        if r.effect(row).sign == -r.worse and 0 <= candidates[row].price < candidates[best].price
        for share in [r.effect(row).difference.mean / gain]
        if share > 1.25 * candidates[row].price / candidates[best].price
    }
    if thrifty:
        row = max(thrifty, key=thrifty.__getitem__)
        price = r.money(candidates[row].price) if candidates[row].price else "no purchase"
        part = whole_percent(thrifty[row])
        yield f"If money is short, {r.name(row)} brings {part} of the gain for {price}."


def _saving(r: Reading) -> Iterator[str]:
    """The option that costs least beside the baseline, and what that does to the measure."""
    savings = {row: r.yearly("total", row) for row in r.decision.ranked[1:]}
    savings = {row: each for row, each in savings.items() if each.sign < 0}
    if savings and r.study.plan.choose == "best":
        row = min(savings, key=lambda row: savings[row].difference.mean)
        amount = r.money(rough(-savings[row].difference.mean))
        yield f"If cost matters more, {r.name(row)} saves about {amount} a year."


def _more_demand(r: Reading) -> Iterator[str]:
    if not (stress := r.study.stress(r.decision)) or any(
        map(stress.error, range(len(stress.candidates)))
    ):
        return
    opening, goal = f"With {STRESS[1:]} more work", r.study.goal
    if r.study.plan.choose == "cheapest" and goal:
        met = meeting(goal, stress)[0]
        yield f"{opening}, it meets the goal in {met} of {plural(stress.workloads, 'trial')}."
    elif len(stress.candidates) > 1:
        rival = r.name(r.decision.ranked[1])
        yield {
            -1: f"More demand would not change it. {opening}, it still beats {rival}.",
            0: f"{opening}, it can no longer be told from {rival}.",
            1: f"{opening}, {rival} becomes the better choice.",
        }[gap(*scores_of(r.study.plan, stress)).sign]


def _luck(r: Reading) -> Iterator[str]:
    best, *others = r.decision.ranked
    if others and r.study.plan.choose == "best":
        scores, trials = r.decision.scores, r.results.workloads
        if lost := int((scores[others[0]] < scores[best]).sum()):
            yield (
                f"A single period can go the other way: {r.name(others[0])} did better in {lost} "
                f"of {trials} trials."
            )
        else:
            low, high = r.values[best].min(), r.values[best].max()
            yield (
                f"It is not luck. It led in all {trials} trials, in which its {r.measure} was "
                f"{between(low, high, r.unit)}."
            )
