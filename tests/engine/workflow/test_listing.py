import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from schedscope.engine.workflow.listing import LIST_SCHEDULERS, caeft, heft, round_robin, sandwich
from schedscope.engine.workflow.platform import Platform
from schedscope.engine.workflow.problem import Problem
from support import shared
from support.workflows import (
    assert_legal,
    dag_of,
    earliest_slot,
    optimum,
    plan,
    problem_of,
    problems,
)


@pytest.mark.parametrize(
    ("algorithm", "with_transfers", "without"),
    [("heft", 80, 48), ("caeft", 80, 49), ("round-robin", 131, 87), ("best", 73, 48)],
)
def test_the_ten_task_example_has_its_known_makespans(algorithm, with_transfers, without):
    assert plan(algorithm=algorithm).metrics["makespan"] == with_transfers
    assert plan(algorithm=algorithm, transfers=False, budget=500).metrics["makespan"] == without


def test_heft_has_the_ranks_and_order_that_its_authors_give():
    problem = problem_of()
    published = [108, 77, 80, 80, 69, 63.333, 42.667, 35.667, 44.333, 14.667]
    assert problem.up == pytest.approx(published, abs=1e-3)
    assert (heft(problem).order + 1).tolist() == [1, 3, 4, 2, 5, 6, 9, 7, 8, 10]
    assert problem.critical_path == [0, 1, 8, 9]


@pytest.mark.parametrize(
    ("name", "makespan"),
    [
        ("montage-chameleon-2mass-005d-001", 35.683883),
        ("montage-chameleon-2mass-025d-001", 177.180560),
        ("epigenomics-chameleon-hep-1seq-100k-001", 90.734840),
        ("seismology-chameleon-100p-001", 9.619139),
    ],
)
def test_heft_matches_the_reference_on_real_workflows(name, makespan):
    run = plan(shared(f"workflows/{name}.json.gz"), speeds="1,1.5,2,3", bandwidth=1e7)
    assert run.metrics["makespan"] == pytest.approx(makespan, abs=1e-6)
    assert run.audit.passed


@given(problems())
def test_every_list_scheduler_makes_a_legal_plan(problem):
    for schedule in LIST_SCHEDULERS.values():
        assert_legal(problem, schedule(problem))


@given(problems())
def test_each_task_takes_the_earliest_finish_that_a_full_scan_finds(problem):
    for schedule in heft, caeft, sandwich:
        result, placed = schedule(problem), {}
        for task in result.order.tolist():
            slots = [earliest_slot(problem, placed, task, p) for p in range(len(problem.platform))]
            placed[task] = min(slots, key=lambda slot: slot[2])
            assert result.offer[task].tolist() == [start for _, start, _ in slots]
            assert (result.processor[task], result.start[task], result.end[task]) == placed[task]


@given(problems())
def test_ranks_are_the_longest_paths_that_networkx_finds(problem):
    dag, links = problem.dag, problem.platform.bandwidth
    apart = links[~np.eye(len(links), dtype=bool)]
    graph = nx.DiGraph()
    for task, times in enumerate(problem.times):
        graph.add_edge(("start", task), ("end", task), weight=times.mean())
    for parent, child, data in zip(dag.parent, dag.child, dag.data, strict=True):
        transfer = (data / apart).mean() if len(apart) else 0
        graph.add_edge(("end", parent), ("start", child), weight=transfer)
    for task in range(len(dag)):
        node = ("start", task)
        for rank, reach in (problem.up, nx.descendants), (problem.down, nx.ancestors):
            part = graph.subgraph({node, *reach(graph, node)})
            assert rank[task] == pytest.approx(nx.dag_longest_path_length(part))
    through = (problem.up + problem.down)[problem.critical_path]
    assert through == pytest.approx(nx.dag_longest_path_length(graph))


@settings(max_examples=40)
@given(problems(most_tasks=5, most_processors=3))
def test_the_lower_bound_never_passes_the_optimum(problem):
    assert problem.lower_bound <= optimum(problem) + 1e-9 <= heft(problem).makespan + 2e-9


def test_sandwich_alternates_heavy_and_light_within_a_height():
    dag = dag_of([3, 9, 1, 7, 5, 2, 8], [(0, 5, 0), (0, 6, 0)])
    assert sandwich(Problem(dag, Platform.of([1, 1]))).order.tolist() == [1, 2, 3, 0, 4, 6, 5]


def test_round_robin_deals_by_height_whatever_the_speeds():
    result = round_robin(Problem(dag_of([4, 4, 4], [(2, 0, 0)]), Platform.of([1, 100])))
    assert result.processor.tolist() == [0, 0, 1]


def test_ranks_that_differ_by_rounding_error_tie_in_input_order():
    dag = dag_of([0.3, 0.1, 0.2], [(1, 2, 0)])
    assert heft(Problem(dag, Platform.of([1]))).order.tolist() == [0, 1, 2]


def test_links_between_islands_are_slower():
    links = Platform.of([1, 1, 1, 1], bandwidth=50, islands=2).bandwidth
    assert links[0].tolist() == [np.inf, 50, 5, 5]
    assert Platform.of([1, 1, 1], 50, 2, island_bandwidth=7).bandwidth[2].tolist() == [7, 7, np.inf]
