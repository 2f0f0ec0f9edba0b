"""From a study to its brief."""

import math
from collections.abc import Iterator

from ...core.sources import display_name
from ...core.units import capitalised, listing, number, percent, plural
from ...traces.groups import GROUPINGS
from ...traces.load import load_trace, quotable
from ...traces.trace import LATENCY
from ...traces.trust import verdict as verdicts
from ...traces.trust.judging import TOLERANCE
from ..brief import Brief, Cell, Section, Table
from ..reporting import AUDIT_PASSED
from . import recommendation
from .decision import Answer
from .horizon import spread
from .phrases import goal_in_words, rough, roughly
from .reading import Reading
from .study import Study
from .table import after, life, options
from .who import MOST_COLUMNS, gains_and_losses, undone

SHORT_LOG = 28 * 86400.0  # a shorter one cannot show how demand varies
_GRADES = {
    verdicts.CLOSE: "The model matches well",
    verdicts.PARTLY: "The model matches in part",
    verdicts.QUIET: "Jobs hardly waited, so the match says little about a busier cluster",
    verdicts.UNTESTED: "The model was fitted to these very jobs, so they cannot test it",
    verdicts.FEW: "There are too few jobs to tell",
}


def brief_of(study: Study) -> Brief | None:
    """None until the first ranges are known."""
    if (results := study.results()) is None:
        return None
    r, plan = Reading(study, results, study.decision(results)), study.plan
    trace = load_trace(study.base)
    span = float(trace.jobs["submit"].iloc[-1])
    sections = [options(r), *_horizon(r), *[gains_and_losses(r)] * bool(r.rows), undone(r)]
    headline, reasons = recommendation.headline(r), recommendation.reasons(r)
    if not r.rows and study.horizons() and r.decision.answer is not Answer.POOR_MATCH:
        opening, headline, *caveats = sections.pop(1).sentences  # growth is the whole question
        reasons = [opening, *caveats, *reasons]
    elif not r.rows and plan.growth and not study.complete:
        headline = "The years ahead are not yet simulated."
    done = f"{results.workloads} of {plan.workloads} trials are done"
    if results.workloads == plan.workloads:
        done = "The last checks are not done"
    return Brief(
        question=plan.question or _question(r),
        basis=(
            f"From {plural(len(trace.jobs), 'job')} in {display_name(study.base.source)}, "
            f"submitted over {roughly(span)}. Each option was simulated in the same "
            f"{results.workloads} trials. A trial is similar work, arriving in another order."
        ),
        recommends=r.chosen is not None,
        headline=headline,
        reasons=tuple(reasons),
        would_change=tuple(recommendation.would_change(r)),
        sections=(*sections, _match(r, span)),
        assumptions=tuple(_assumptions(r)),
        replays=tuple(quotable(study.candidates[row].scenario) for row in (0, *r.leading[:1])),
        provisional="" if study.complete else f"{done}, so this may still change.",
    )


def _question(r: Reading) -> str:
    plan = r.study.plan
    if len(r.study.candidates) == 1:
        return "How long will the cluster be enough?"
    if r.decision.answer is Answer.NO_CHOICE and r.rows:
        return f"What would {listing([r.name(row) for row in r.rows], 3)} do?"
    if plan.budget:
        return f"How should we spend {r.money(plan.budget)}?"
    return f"Which option is {'cheapest' if plan.choose == 'cheapest' else 'best'}?"


def _horizon(r: Reading) -> Iterator[Section]:
    plan, goal, horizons = r.study.plan, r.study.goal, r.study.horizons()
    if not (goal and horizons):
        return

    def sentence(row: int) -> str:
        first, middle, last = spread(horizons[row])
        early, usual, late = (after(each, plan.costs.lifetime) for each in (first, middle, last))
        lead = f"With {r.name(row)}, the goal is" if r.rows else "The goal is"
        if math.isinf(first):
            return f"{lead} still met {usual}."
        if not last:
            return f"{lead} missed already."
        when = f"still met {usual}" if math.isinf(middle) else f"first missed {usual}"
        when = when if middle else "often missed already"
        span = f" (at the earliest {early}, at the latest {late})" * (first != last)
        return f"{lead} {when}{span}."

    growth = quotable(r.study.base.replace(demand=plan.growth)).demand
    opening = f"Suppose that work changes by {growth} a year. The goal: {goal_in_words(goal)}."
    said = [opening, *map(sentence, (0, *r.leading[:2]))]
    if (trust := r.study.trust) and (off := _against(r, trust.recorded)):
        longer, early = ("longer", "early") if off > 0 else ("shorter", "late")
        said.append(f"Waits in the trials are {longer} than real ones, so these dates are {early}.")
    yield Section("When we run out", tuple(said))


def _against(r: Reading, wait: float) -> int:
    """Whether the unchanged baseline waits clearly longer (1) or less (-1) in the trials."""
    off = r.results.values("mean_wait")[0].mean() - wait
    clear = r.study.real == r.study.base and abs(off) > max(LATENCY, TOLERANCE * wait)
    return int(math.copysign(clear, off))


def _match(r: Reading, span: float) -> Section:
    trust, title, table = r.study.trust, "How well the model matched history", None
    if trust is None or trust.verdict == verdicts.WHAT_IF:
        said = [
            r.study.outcomes[r.study.real].error
            or ("It was not checked." if trust else "The log does not say when jobs started.")
        ]
        said.append("So nothing shows that the model's waits are like the real ones.")
    else:
        said = [
            f"{_GRADES.get(trust.verdict, 'The model does not match')}. Replaying "
            f"{plural(trust.jobs, 'past job')}, it gives an average wait of "
            f"{roughly(trust.simulated)}; the real one was {roughly(trust.recorded)}.",
            *[f"But {trust.flaw}."] * bool(trust.flaw),
            *(f"Likely cause: {cause}." for cause in trust.causes[:1]),
            *filter(None, [trust.held_out]),
        ]
        said += _on_the_trials(r, trust.simulated)
        if trust.groups:
            header = (GROUPINGS[trust.by].label, "Real wait", "Modelled", "Match")
            rows = (
                (each.name, roughly(each.recorded), roughly(each.simulated), each.verdict)
                for each in trust.groups[:MOST_COLUMNS]
            )
            table = Table(tuple(map(Cell, header)), tuple(tuple(map(Cell, row)) for row in rows))
    if span < SHORT_LOG:
        said.append(
            f"The log covers only {roughly(span)}. The ranges allow for the luck of such a period, "
            "and not for busier or quieter ones."
        )
    return Section(title, tuple(said), table)


def _on_the_trials(r: Reading, replayed: float) -> Iterator[str]:
    """A reader who meets two figures for today's wait must be told why."""
    if off := _against(r, replayed):
        yield (
            f"In the trials, the same cluster has {'longer' if off > 0 else 'shorter'} waits than "
            "this. So rely on the changes in percent more than on the times."
        )


def _assumptions(r: Reading) -> Iterator[str]:
    costs, results, meter = r.study.plan.costs, r.results, r.study.meter
    figures = {
        "electricity": f"electricity at {r.money(costs.electricity)} a kWh",
        "pue": f"{number(costs.pue)} times the nodes' power with cooling (PUE)",
        "carbon": f"{number(costs.carbon)} kg of CO₂ a kWh",
        "upkeep": f"yearly upkeep at {percent(costs.upkeep)} of the price",
        "lifetime": f"a life of {life(costs.lifetime)}",
    }
    said: dict[bool, list[str]] = {True: [], False: []}
    for name, words in figures.items():
        said[name not in costs.model_fields_set].append(words)
    kinds = {kind[1:4]: kind for row in (0, *r.rows) for kind in results.kinds(row, 0)}
    powers = dict.fromkeys((kind.cpus, kind.gpus, meter.watts(kind)) for kind in kinds.values())
    for cpus, gpus, (idle, busy, assumed) in list(powers)[:MOST_COLUMNS]:
        has = listing([plural(n, noun) for n, noun in ((cpus, "CPU"), (gpus, "GPU")) if n])
        node = f"a node of {has}" if has else f"a {meter.noun}"
        said[assumed].append(f"{number(idle)} W idle and {number(busy)} W busy for {node}")
    for assumed, lead in ((True, "Assumed, not measured here"), (False, "As given")):
        if said[assumed]:
            yield f"{lead}: {'; '.join(said[assumed])}."
    energy = number(rough(results.yearly("kwh")[0].mean() / 1000))
    yield (
        f"Running costs are electricity ({energy} MWh a year for {r.name(0)}) and the upkeep of "
        "nodes bought or retired, if the whole year is like the log. Staff, space and storage are "
        "left out."
    )
    if not any(each.scenario.feedback for each in r.study.candidates):
        yield "People are taken to submit the same work however long they wait."
    for row, candidate in enumerate(r.study.candidates):
        if error := results.error(row):
            yield f"“{candidate.name}” could not be run. {error}"
    if others := set(r.study.errors) - set(map(results.error, range(len(r.study.candidates)))):
        yield f"Some further runs failed, and count as missing the goal. {min(others)}"
    elif not r.study.errors:
        yield capitalised(f"every run was audited: {AUDIT_PASSED}")
