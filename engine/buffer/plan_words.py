"""An observing plan's result and its assumptions, in sentences."""

import math

from ..core.quantities import spell
from ..core.run import Run
from ..core.units import count, duration, listing, number, percent, plural, rounded_up
from ..workflow.listing import TITLES
from .plan_load import Load
from .words import amount, flow, options_of, share

MOST_NAMED = 5


def needed(run: Run, least: float) -> str:
    """A capacity that is enough when it is typed back in."""
    return amount(run, rounded_up(least, run.facts["unit"]))


def held_at_peak(run: Run) -> list[int]:
    """The rows of the observations that make up the peak, the largest first."""
    held = run.jobs["at_peak"][run.jobs["at_peak"] > 0]
    rows: list[int] = held.sort_values(ascending=False, kind="stable").index.tolist()
    return rows


def _replayed(run: Run) -> str:
    if future := run.facts["future"]:
        return f"Future {count(future)}"
    return "The plan as written" if options_of(run).uncertain else "The plan"


def _holder(run: Run) -> str:
    return "the fullest island" if run.facts["tanks"] > 1 else "the buffer"


def _peak_size(run: Run) -> str:
    size, tanks = run.metrics["plan_peak"], int(run.facts["tanks"])
    return needed(run, size) + f" ({needed(run, size / tanks)} on each island)" * (tanks > 1)


def peak(run: Run) -> str:
    names = listing(run.jobs["job_id"][held_at_peak(run)].tolist(), MOST_NAMED)
    return (
        f"{_replayed(run)} needs a buffer of {_peak_size(run)}. It peaks at "
        f"{run.when(run.metrics['peak_time'])}, when {_holder(run)} holds {names}."
    )


def overload(run: Run) -> list[str]:
    return Load(*run.facts["load"]).warnings()


def warnings(run: Run) -> list[str]:
    return [*overload(run), *run.facts["long_gaps"]]


def answer(run: Run) -> dict[str, str]:
    """For beside the picture. The observations at the peak are listed after `peaks`."""
    metrics, options, size = run.metrics, options_of(run), amount(run, run.facts["capacity"])
    title = "The buffer must hold"
    needs = f" needs {_peak_size(run)}. It" * (options.uncertain or run.facts["tanks"] > 1)
    verdict = f"{size} is {'too small' if metrics['overflow_risk'] else 'enough'}"
    if options.uncertain:
        title = f"For a {spell(options.risk, 'percent')} risk, the buffer must hold"
        verdict = f"With {size}, the risk is {_risk(run)}"
    said = [verdict] * bool(options.capacity) + ["Cluster cannot keep up"] * bool(overload(run))
    return {
        "title": title,
        "needs": amount(run, metrics["safe_capacity"]),
        "verdict": ". ".join(said),
        "peaks": f"{_replayed(run)}{needs} peaks at {run.when(metrics['peak_time'])}, when "
        f"{_holder(run)} {'would hold' if len(run.tables['spells']) else 'holds'}:",
    }


def _risk(run: Run) -> str:
    risk = run.metrics["overflow_risk"]
    return share(risk) if risk else f"less than 1 in {count(run.facts['samples'])}"


def sizing(run: Run) -> str:
    metrics, facts, options = run.metrics, run.facts, options_of(run)
    if not options.uncertain:
        return (
            "Nothing is taken as uncertain, so that figure is exact and leaves no margin. For a "
            "range, give an error in rates or runtimes, or some surprises."
        )
    low, high = (amount(run, metrics[name]) for name in ("capacity_low", "capacity_high"))
    return (
        f"To keep the risk of overflow under {spell(options.risk, 'percent')}, the buffer needs "
        f"{amount(run, metrics['safe_capacity'])}. That allows for sampling error: the best "
        f"estimate from {count(facts['samples'])} sampled futures is "
        f"{amount(run, metrics['capacity_needed'])}, as in future "
        f"{count(facts['telling_future'])}. Nine in ten need from {low} to {high}. With "
        f"{amount(run, facts['capacity'])} the risk is {_risk(run)}."
    )


def outcome(run: Run) -> str:
    metrics, jobs, size = run.metrics, run.jobs, amount(run, run.facts["capacity"])
    if math.isnan(metrics["first_overflow"]):
        return f"In the replay, a buffer of {size} is at most {percent(metrics['peak_fill'])} full."
    what = "an island's share of" if run.facts["tanks"] > 1 else "a buffer of"
    text = f"In the replay, {what} {size} first fills at {run.when(metrics['first_overflow'])}"
    if options_of(run).when_full == "block":
        late = f"{duration(metrics['delay'])} late" if metrics["delay"] else "on time"
        return (
            f"{text}. That blocks the telescope for {duration(metrics['full_time'])} in all, and "
            f"observing ends {late}."
        )
    losers = jobs[jobs["lost"] > 0].sort_values("lost", ascending=False, kind="stable")
    return (
        f"{text}, and {amount(run, metrics['lost'])} ({share(metrics['lost_share'])}) is lost "
        f"from {listing(losers['job_id'].tolist(), MOST_NAMED)}."
    )


def load(run: Run) -> str:
    jobs, facts, wait = run.jobs, run.facts, run.metrics["pipeline_wait"]
    taken = (jobs["end"] - jobs["copying"]).sum() / facts["islands"]
    text = (
        f"Processing takes {duration(taken)} of each island's time, for {duration(facts['period'])}"
        f" of observing, and an observation waits {duration(wait)} for its turn on average."
    )
    return (
        f"{text} If pipelines took no time, the plan as written would still need "
        f"{needed(run, facts['least_possible'])}."
    )


def findings(run: Run) -> list[str]:
    first = [sizing(run), peak(run)] if options_of(run).uncertain else [peak(run), sizing(run)]
    return [*overload(run), *first, outcome(run), load(run)]


def assumptions(run: Run) -> list[str]:
    size = amount(run, run.facts["capacity"])
    chosen = [f"No capacity was given, so it is what the plan needs: {size}."]
    return model_assumptions(run) + chosen * (options_of(run).capacity is None)


def model_assumptions(run: Run) -> list[str]:
    options, facts, plan = options_of(run), run.facts, run.tables["plan"]
    found = [
        f"The plan has {plural(len(plan), 'observation')}, which bring "
        f"{amount(run, run.jobs['amount'].sum())}, each at an even rate. The buffer starts empty.",
        "A pipeline starts once its observation is complete, and frees the data only at its end. "
        "An island runs one at a time, first come, first served. Losing data does not shorten it.",
    ]
    if (plan["pipeline"] < 0).any():
        found.append(
            "Work without a workflow is shared perfectly by an island's processors, whose speeds "
            f"add up to {number(sum(options.processor_speeds))}."
        )
    if "tasks" in run.tables:
        found.append(
            f"Workflows are planned by {TITLES[options.algorithm]} on an island's processors. "
            "Where work is given too, tasks and transfers are scaled until the tasks add up to it."
        )
    if facts["tanks"] > 1:
        found.append(
            "An observation goes whole to the island with the least data held or on its way. The "
            "islands have equal shares, so the fullest sets the capacity."
        )
    if facts["link"]:
        found.append(
            f"Data crosses one link of {flow(run, facts['link'])}, while its island waits."
        )
    if options.rate_error or options.runtime_error:
        found.append(
            f"Rates vary by {percent(options.rate_error)} and runtimes by "
            f"{percent(options.runtime_error)}, lognormally and each on its own. An error that "
            "all observations share would need more room."
        )
    if options.surprises:
        found.append(
            f"Surprises come at random, {number(options.surprises)} on average. Each is observed "
            "at once, beside the plan, and its pipeline waits its turn."
        )
    if options.when_full == "block":
        found.append("A full buffer pauses the whole telescope, which catches up in later gaps.")
    return found
