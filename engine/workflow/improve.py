"""`best`: run every list scheduler, then search from the winner.

The search works in rounds. A round reruns earliest-finish placement with shaken ranks, which
pays on large workflows, then anneals by moving single tasks, which pays on small ones.
"""

import random
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..core.progress import Progress
from ..core.run import Reason
from .listing import LIST_SCHEDULERS, TITLES, by_priority, place
from .problem import Plan, Problem
from .search import History, Stage
from .waits import deciding_chain

SHAKES, MOVES = 12, 400  # in a round

RESHUFFLED = Reason(
    "improve",
    "Try {a:count}: placing the tasks in a slightly different order shortens the plan to "
    "{b:duration}.",
)
MOVED = Reason(
    "improve",
    "Try {a:count}: moving tasks of the chain that ends last shortens the plan to {b:duration}.",
)
SPENT = Reason("finish", "The search ends at try {a:count}. The best plan takes {b:duration}.")
PROVEN = Reason("finish", "The plan of {b:duration} meets the lower bound, so none is shorter.")


def default_budget(problem: Problem) -> int:
    """About the same amount of work, whatever the size."""
    size = len(problem.dag) + len(problem.dag.data)
    return min(10_000, max(4, 1_500_000 // size if size < 3000 else 200_000 // size))


def search(problem: Problem, budget: int, seed: int, progress: Progress) -> History:
    """A smaller budget gives the beginning of the same search, so a stopped run repeats."""
    history = _list_schedulers(problem, progress)
    best, tried = history.plan.makespan, 0
    optimal = problem.lower_bound * (1 + 1e-12)
    for reason, plan in islice(_candidates(problem, history, seed), budget):
        if best <= optimal:
            break
        if progress.stopping:
            history.stopped_at = tried
            break
        tried += 1
        if plan.makespan < best * (1 - 1e-12):
            best = plan.makespan
            history.add(Stage(reason, tried, best, best), plan)
        progress.curve.append(best)
        progress.report(tried / (budget + 1), f"Try {tried:,} of {budget:,}")
    history.add(Stage(PROVEN if best <= optimal else SPENT, tried, best, best))
    return history


def _list_schedulers(problem: Problem, progress: Progress) -> History:
    history, best = History(), np.inf
    for name, schedule in LIST_SCHEDULERS.items():
        title = TITLES[name]
        progress.report(0.0, f"Running {title}")
        plan = schedule(problem)
        leads, best = plan.makespan < best, min(best, plan.makespan)
        outcome = "which takes the lead" if leads else "which does not beat {b:duration}"
        sentence = f"The plan from {title} takes {{c:duration}}, {outcome}."
        stage = Stage(Reason("start" if leads else "keep", sentence), 0, best, plan.makespan)
        bare = Plan(plan.order, plan.processor, plan.start, plan.end)  # frees the offers
        history.add(stage, bare if leads else None)
    return history


def _candidates(problem: Problem, history: History, seed: int) -> Iterator[tuple[Reason, Plan]]:
    rng, dice = np.random.default_rng(seed), random.Random(seed)
    typical = float(problem.mean_times.mean())
    while True:
        for _ in range(SHAKES):
            shake = rng.normal(0, typical * 10 ** rng.uniform(-1.5, 0.3), len(problem.dag))
            # Half of the shakes start from HEFT's ranks, and half from the leader's own order.
            plan = history.plan
            rank = problem.up if rng.random() < 0.5 else plan.makespan - plan.start
            plan = place(problem, by_priority(problem.dag, np.abs(rank + shake)))
            yield RESHUFFLED, Plan(plan.order, plan.processor, plan.start, plan.end)
        for plan in _anneal(problem, history.plan, typical * 10 ** dice.uniform(-2, 0.3), dice):
            yield MOVED, plan


def _anneal(problem: Problem, plan: Plan, heat: float, dice: random.Random) -> Iterator[Plan]:
    order, chain = plan.running_order(), deciding_chain(problem, plan)
    for move in range(MOVES):
        # Only a change to the chain can shorten the plan, but others make room for one.
        task = dice.choice(chain if dice.random() < 0.7 else order)
        trial = _moved(problem, order.copy(), plan.processor.tolist(), task, dice)
        yield trial
        if trial.makespan - plan.makespan <= heat * (1 - move / MOVES) * dice.expovariate(1):
            plan, order, chain = trial, trial.running_order(), deciding_chain(problem, trial)


def _moved(
    problem: Problem, order: list[int], processor: list[int], task: int, dice: random.Random
) -> Plan:
    place_now, home = order.index(task), processor[task]
    kind = dice.random()
    if kind < 0.3:
        reach = 2 * len(problem.platform)
        other = dice.choice(order[max(0, place_now - reach) : place_now + reach])
        processor[task], processor[other] = processor[other], processor[task]
    else:
        processor[task] = dice.randrange(len(problem.platform))
    if kind > 0.75:
        # Tasks that exchange much data gain only by moving together.
        for other, _ in problem.dag.parents[task] + problem.dag.children[task]:
            if processor[other] == home and dice.random() < 0.6:
                processor[other] = processor[task]
    if dice.random() < 0.5:
        del order[place_now]
        places = dict(zip(order, range(len(order)), strict=True))
        dag = problem.dag
        low = max((places[parent] + 1 for parent, _ in dag.parents[task]), default=0)
        high = min((places[child] for child, _ in dag.children[task]), default=len(order))
        order.insert(dice.randint(low, high), task)
    return problem.in_sequence(order, processor)
