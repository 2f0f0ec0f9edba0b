"""A schedule's result and its assumptions, in sentences."""

import numpy as np

from ..core.run import Run
from ..core.units import duration, listing, number, percent, plural
from .instance import IO
from .scenario import ConvexScenario
from .sentences import CLOSE, WITHIN

PLANNERS = {"lp": "the LP method", "greedy": "greedy placement", "exact": "the exact solver"}


def findings(run: Run, scenario: ConvexScenario) -> list[str]:
    metrics, facts = run.metrics, run.facts
    planner = PLANNERS[facts["winner"] if scenario.algorithm == "best" else scenario.algorithm]
    near = WITHIN if metrics["ratio"] < CLOSE else f"{number(metrics['ratio'])} times"
    standing = (
        "That meets the lower bound, so no schedule is shorter."
        if metrics["ratio"] == 1
        else f"That is {near} the lower bound of {duration(metrics['lower_bound'])}."
    )
    if scenario.algorithm == "exact" and metrics["ratio"] > 1 and not facts["timed_out"]:
        standing += " The search proves that no schedule is shorter."
    found = [
        f"With {planner}, {plural(len(run.jobs), 'job')} on a {'ring' if facts['ring'] else 'line'}"
        f" of {plural(run.resources.count, 'node')} take{'s' * (len(run.jobs) == 1)} "
        f"{duration(metrics['makespan'])}. {standing}",
        *warnings(run, scenario),
        _bottleneck(run),
        _phases(run) if scenario.algorithm in ("lp", "best") else None,
        _rivals(run) if len(facts["makespans"]) > 1 else None,
        _cost(run),
    ]
    return [sentence for sentence in found if sentence]


def warnings(run: Run, scenario: ConvexScenario) -> list[str]:
    if not run.facts["timed_out"]:
        return []
    return [
        f"The exact solver ran out of time after {duration(scenario.time_limit)}, so this schedule "
        f"is not proved shortest. It ends at {duration(run.metrics['makespan'])} and the optimum "
        f"is at least {duration(run.facts['proved_bound'])}: a gap of "
        f"{percent(run.metrics['solver_gap'])}. Raise the time limit, or use a smaller instance."
    ]


def _bottleneck(run: Run) -> str:
    bound, load = run.metrics["lower_bound"], run.metrics["lp_load"]
    if bound > load * (1 + 1e-9):
        longest = run.jobs["job_id"].iloc[run.jobs["time"].argmax()]
        return f"The bound is the time of the longest job, {longest}: more nodes cannot lower it."
    priced = np.flatnonzero(run.tables["nodes"]["price"]).tolist()
    if len(priced) == 1:
        kind = "I/O node" if run.facts["nodes"][priced[0]] == IO else "node"
        return (
            f"The bottleneck is {kind} {priced[0]}: jobs that take {duration(load)} in all have "
            "no window without it."
        )
    listed = listing([str(node) for node in priced])
    where = f"nodes {listed}" if len(priced) <= 8 else f"a set of {len(priced):,} nodes"
    return (
        f"The bottleneck is {where}: however the jobs are placed, one of them carries at least "
        f"{duration(load)}."
    )


def _phases(run: Run) -> str:
    facts, load = run.facts, run.metrics["lp_load"]
    guarantee = (
        f"Every job is pinned, so the method is sure to end within {facts['guarantee']}L = "
        f"{duration(facts['guarantee'] * load)}."
        if facts["guarantee"]
        else "Not every job is pinned, so no ratio is guaranteed."
    )
    return (
        f"From a fractional load of L = {duration(load)}, rounding gives a load of "
        f"{duration(facts['rounded_load'])}, Gergov's packing a makespan of "
        f"{duration(facts['floors'][-1])}, and compaction {duration(facts['makespans']['lp'])}. "
        + guarantee
    )


def _rivals(run: Run) -> str:
    ends = [
        f"{duration(end)} with {PLANNERS[name]}" for name, end in run.facts["makespans"].items()
    ]
    return f"The makespan is {listing(ends)}."


def _cost(run: Run) -> str:
    use = f"Jobs use {percent(run.metrics['utilization'])} of the compute nodes' time."
    if not run.metrics["unneeded"]:
        return f"{use} None holds a node that it does not need."
    padded = run.facts["padded"]
    return (
        f"{use} Of the node time that they hold, {percent(run.metrics['unneeded'])} is held only "
        "to stay convex"
        + (f": {plural(padded, 'job')} can reach I/O only past spare compute." if padded else ".")
    )


def assumptions(run: Run, scenario: ConvexScenario) -> list[str]:
    found = [
        "All jobs are ready at time 0. Each holds one whole interval alone, with any I/O node "
        "inside it, and is never interrupted.",
        "A job's windows have exactly its compute nodes, or else are the shortest that hold "
        "enough. The bound and the optimum are relative to these windows.",
    ]
    if scenario.algorithm in ("lp", "best"):
        found.append(
            "Bleuse et al. give the linear program and name Gergov's algorithm. The rounding rule, "
            "the cut of a ring, compaction and the ratios 6 and 8 are SchedScope's."
        )
    if scenario.algorithm != "lp":
        found.append("Greedy placement and the exact solver are SchedScope's, not Bleuse et al.'s.")
    if run.input.format == "generated":
        found.append("The instance is synthetic: its jobs are drawn from the seed.")
    return found
