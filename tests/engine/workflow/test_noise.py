import numpy as np
import pytest
from hypothesis import given

from schedscope.engine.workflow.listing import LIST_SCHEDULERS, heft
from schedscope.engine.workflow.noise import Execution
from support.workflows import arrival, plan, problems


@given(problems())
def test_with_the_planned_times_an_execution_ends_as_planned(problem):
    for schedule in LIST_SCHEDULERS.values():
        result = schedule(problem)
        assert Execution(problem, result).run(result.end - result.start) == result.makespan


@given(problems())
def test_simpy_agrees_with_a_recurrence_on_other_times(problem):
    result = heft(problem)
    takes = np.random.default_rng(0).integers(0, 20, len(problem.dag)).astype(float)
    placed, free = {}, [0.0] * len(problem.platform)
    for task in result.running_order():
        host = result.processor[task]
        start = max(free[host], arrival(problem, placed, task, host))
        free[host] = start + takes[task]
        placed[task] = host, start, free[host]
    assert Execution(problem, result).run(takes) == max(free)


def test_noise_has_mean_one_and_the_stated_deviation():
    run = plan("independent", tasks=1, noise=0.5, trials=4000)
    factors = run.tables["executions"]["makespan"] / run.metrics["makespan"]
    assert (factors.mean(), factors.std()) == pytest.approx((1, 0.5), abs=0.03)


def test_parallel_plans_slip_and_the_seed_fixes_how_far():
    first, again, other = (plan("imaging", noise=0.3, seed=seed) for seed in (1, 1, 2))
    assert first.metrics == again.metrics != other.metrics
    assert first.metrics["makespan"] < first.metrics["executed_mean"]
    assert first.metrics["executed_mean"] < first.metrics["executed_p95"]
