import os

import pytest
from scipy.optimize import milp

import schedscope as ss
from schedscope.engine.convex import exact
from schedscope.engine.convex.instance import Instance, Job
from schedscope.engine.convex.plan import compact
from schedscope.engine.convex.scenario import ConvexScenario
from schedscope.engine.convex.solution import solve
from schedscope.engine.labs import execute, get_lab
from support.convex import brute_force, random_instance, tight_instance


def test_exact_equals_brute_force_and_lies_between_the_bound_and_the_others():
    improved = 0
    for seed in range(36):
        instance = tight_instance(seed) if seed < 24 else random_instance(seed, (1, 5), (2, 8))
        solution, least = solve(instance, "exact", 600), brute_force(instance)
        ends = {name: plan.makespan for name, plan in solution.plans.items()}
        assert ends["exact"] == pytest.approx(least, rel=1e-9), seed
        assert solution.bound <= ends["exact"] <= min(ends["lp"], ends["greedy"])
        assert not solution.timed_out and solution.gap == 0
        improved += ends["exact"] < min(ends["lp"], ends["greedy"])
    assert improved >= 3


def test_the_full_program_alone_finds_the_optimum():
    """With no help from a good start, a bound or the program of loads."""
    for seed in range(100, 112):
        instance = tight_instance(seed)
        windows, times = solve(instance, "greedy").windows, instance.times
        poor = compact(windows, windows.offsets[:-1], times, times)
        search = exact._Search(windows, exact.Stage("start", poor, 0), exact._tick(poor))
        found = search.shortest(float("inf"))
        assert found.proven and found.plan.makespan == pytest.approx(brute_force(instance)), seed


@pytest.mark.parametrize(
    ("numbers", "splits"), [((8, 6, 5, 4, 4, 3), True), ((5, 5, 5, 1), False), ((3, 3, 2), False)]
)
def test_the_reduction_ends_at_the_total_only_if_the_numbers_split_in_two(numbers, splits):
    total = sum(numbers)
    jobs = [Job(f"a{index}", number, 1, (2,)) for index, number in enumerate(numbers)]
    jobs += [Job(f"side{pin}", total / 2, 1, (pin,)) for pin in (0, 4)]
    solution = solve(Instance("ICICI", False, tuple(jobs)), "exact", 600)
    assert solution.bound == total
    assert (solution.plan.makespan == total) is splits


def test_a_solver_out_of_time_says_so_with_its_gap():
    run = execute(ConvexScenario(source="small-ring", algorithm="exact", time_limit=1e-9))
    makespan, proved = run.metrics["makespan"], run.facts["proved_bound"]
    assert run.facts["timed_out"] and run.audit.passed
    assert run.metrics["lower_bound"] <= proved <= 20 < makespan
    assert run.metrics["solver_gap"] == makespan / proved - 1
    for words in (*get_lab("convex").warnings(run), run.describe(len(run.events) - 1)):
        assert "ran out of time" in words and "a gap of" in words
    assert len(get_lab("convex").warnings(run)) == 1


def test_what_the_solver_prints_stays_out_of_standard_output(capfd, monkeypatch):
    def noisy(*arguments, **options):
        os.write(1, b"debug")
        return milp(*arguments, **options)

    monkeypatch.setattr("scipy.optimize.milp", noisy)
    ss.simulate("two-partition", algorithm="exact")
    os.write(1, b"result")
    out, err = capfd.readouterr()
    assert out == "result" and "debug" in err


def test_a_large_instance_is_refused_with_the_way_out():
    with pytest.raises(ss.InputError, match=r"at most 100 jobs.*Choose best") as caught:
        ss.simulate("random", algorithm="exact", job_count=101)
    assert caught.value.option == "algorithm"
