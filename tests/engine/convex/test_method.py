from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from schedscope.engine.convex.gergov import colour, set_on_ledges
from schedscope.engine.convex.instance import Instance, Job
from schedscope.engine.convex.relaxation import relax, round_weights
from schedscope.engine.convex.solution import solve
from schedscope.engine.convex.windows import eligible
from support.convex import nodes_of, random_instance, windows_by_definition

SLACK = 1 + 1e-7


def listed(nodes, job, ring=False):
    windows = eligible(Instance(nodes, ring, (job,)))
    return list(zip(windows.first.tolist(), windows.length.tolist(), strict=True))


def test_windows_worked_by_hand():
    assert listed("CCICCCIC", Job("a", 5, 3, (2,))) == [(0, 4), (1, 4), (2, 4)]
    assert listed("CCICCCIC", Job("b", 2, 2, 1)) == [(0, 3), (1, 3), (2, 3), (4, 3), (5, 3)]
    assert listed("CCICCCIC", Job("far", 1, 1, (2, 6))) == [(2, 5)]
    assert listed("CCICCCIC", Job("far", 1, 1, (2, 6)), ring=True) == [(6, 5), (2, 5)]
    assert listed("ICCC", Job("wraps", 1, 2, (0,)), ring=True) == [(2, 3), (3, 3), (0, 3)]


def test_windows_are_those_that_trying_every_interval_finds():
    for seed in range(120):
        instance = random_instance(seed, jobs=(4, 4), nodes=(2, 11))
        windows = eligible(instance)
        for row, job in enumerate(instance.jobs):
            ours = [nodes_of(windows, window) for window in windows.of(row)]
            assert len(ours) == len(set(ours))
            assert set(ours) == windows_by_definition(instance, job), (seed, job)


def test_the_load_is_that_of_the_slides_program_written_out():
    for seed in range(25):
        instance = random_instance(seed)
        windows, times = eligible(instance), instance.times
        covers = np.array(
            [
                [node in nodes_of(windows, window) for window in range(len(windows.first))]
                for node in range(instance.size)
            ]
        )
        loads, owns = covers * times[windows.owner], np.eye(len(times))[:, windows.owner]
        plain = linprog(
            np.append(0 * windows.first, 1),
            np.column_stack([loads, -np.ones(instance.size)]),
            np.zeros(instance.size),
            np.column_stack([owns, 0 * times]),
            np.ones(len(times)),
        )
        ours = relax(instance, windows)
        assert ours.load == pytest.approx(plain.fun)
        assert (loads @ ours.weights).max() == pytest.approx(plain.fun)
        assert owns @ ours.weights == pytest.approx(1)
        assert ours.bound == max(ours.load, times.max())


@pytest.mark.parametrize(
    ("weights", "taken"), [([0.5, 0, 0.5], 0), ([0.4, 0.2, 0.4], 1), ([0.3, 0.1, 0.6], 2)]
)
def test_rounding_takes_the_window_where_the_running_weight_reaches_a_half(weights, taken):
    windows = eligible(Instance("CCICC", False, (Job("a", 1, 2, (2,)),)))
    assert round_weights(windows, np.array(weights)).tolist() == [taken]


def test_ledges_and_colours_worked_by_hand():
    # The wide job straddles two ledges, so it waits until the lower is dropped.
    left, right, times = np.array([0, 2, 1]), np.array([2, 4, 3]), np.array([5.0, 3, 2])
    turns = set_on_ledges(left, right, times, 4)
    assert [(tuple(turn.ledge), turn.job) for turn in turns] == [
        ((0, 4, 0), 0),
        ((2, 4, 0), 1),
        ((2, 4, 3), -1),
        ((0, 2, 5), 2),
    ]
    assert colour(left, right, np.array([0.0, 0, 5]), times, np.arange(3)).tolist() == [0, 0, 0]
    assert colour(left, right, np.array([0.0, 0, 2]), times, np.arange(3)).tolist() == [0, 0, 1]


def test_gergov_stays_within_the_load_and_needs_three_colours_at_most():
    rng, most = np.random.default_rng(0), 0
    for _ in range(60):
        left = rng.integers(0, 24, 40)
        right, times = np.minimum(24, left + rng.integers(1, 9, 40)), rng.uniform(1, 9, 40)
        placed = [turn for turn in set_on_ledges(left, right, times, 24) if turn.job >= 0]
        order, level = np.array([turn.job for turn in placed]), np.zeros(40)
        level[order] = [turn.ledge.level for turn in placed]
        load = max(times[(left <= node) & (node < right)].sum() for node in range(24))
        assert sorted(order) == list(range(40)) and (level + times).max() <= load * SLACK
        most = max(most, colour(left, right, level, times, order).max() + 1)
    assert most == 3


def assert_feasible(instance, windows, chosen, start):
    held = [nodes_of(windows, window) for window in chosen]
    end = (start + instance.times) / SLACK
    for job, nodes in zip(instance.jobs, held, strict=True):
        assert nodes in windows_by_definition(instance, job)
    for one, other in combinations(range(len(held)), 2):
        assert not held[one] & held[other] or end[one] <= start[other] or end[other] <= start[one]
    assert start.min() == 0


def test_allocations_are_convex_hold_their_io_and_never_overlap():
    for seed in range(30):
        solution = solve(instance := random_instance(seed, nodes=(2, 10)))
        method, windows = solution.approximation, solution.windows
        assert_feasible(instance, windows, method.plan.window, method.stacked)
        assert (method.plan.start <= method.stacked * SLACK).all()
        for plan in solution.plans.values():
            assert_feasible(instance, windows, plan.window, plan.start)
        assert solution.plan.makespan == min(plan.makespan for plan in solution.plans.values())


@pytest.mark.parametrize(("ring", "factor"), [(False, 6), (True, 8)])
def test_pinned_jobs_round_within_2l_and_end_within_the_guarantee(ring, factor):
    for seed in range(40):
        instance = random_instance(seed, jobs=(1, 25), nodes=(2, 24), pinned=True, ring=ring)
        solution = solve(instance, "lp")
        method, load = solution.approximation, solution.relaxation.load
        held = [nodes_of(solution.windows, window) for window in method.plan.window]
        rounded = max(
            sum(job.time for job, nodes in zip(instance.jobs, held, strict=True) if node in nodes)
            for node in range(instance.size)
        )
        assert load / SLACK <= rounded <= 2 * load * SLACK
        assert method.floors[3] <= 3 * rounded * SLACK
        assert method.plan.makespan / SLACK <= method.floors[-1] <= factor * load * SLACK


def test_rounding_any_weights_on_a_ring_at_most_doubles_each_nodes_load():
    """The solver's vertices split few jobs, so this tries weights that split them all."""
    rng = np.random.default_rng(0)
    for seed in range(80):
        instance = random_instance(seed, jobs=(1, 1), pinned=True, ring=True)
        windows = eligible(instance)
        weights = rng.dirichlet(np.ones(len(windows.first)))
        rounded = windows.loads_of(round_weights(windows, weights), np.ones(1))
        assert (rounded <= 2 * windows.loads(weights) * SLACK).all()


def test_greedy_takes_the_longest_job_first_and_fills_gaps():
    jobs = Job("a", 5, 1, (0,)), Job("wide", 4, 2, (0,)), Job("c", 3, 1, (3,)), Job("d", 3, 1, (3,))
    plan = solve(Instance("ICCI", False, jobs), "greedy").plan
    assert plan.start.tolist() == [0, 5, 0, 9]
