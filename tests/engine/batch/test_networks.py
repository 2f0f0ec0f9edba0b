"""Fat-trees, dragonflies and plug-in networks: placement, routes and their audit."""

import itertools
import math
import random
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import schedscope as ss
from schedscope.engine.batch.allocators.switches import over_many_leaves, under_lowest_switch
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.topology.grid import mask_of, nodes_of
from schedscope.engine.batch.topology.switched import Dragonfly, FatTree
from schedscope.engine.core.run import Kind
from schedscope.engine.studies.networks import beside_runs, network_caveats, on_all_networks
from support.batch import J, downtimes, random_jobs, run_jobs, starts


def placed(rule, spans, size, free):
    return list(nodes_of(rule(spans, size, mask_of(free))))


def nodes_by_job(run):
    work = run.intervals[run.intervals["kind"] == Kind.WORK]
    return [
        [node for lo, hi in zip(own["lo"], own["hi"], strict=True) for node in range(lo, hi)]
        for _, own in work.groupby("job")
    ]


# Two subtrees of two leaves of four nodes. The leaves have 3, 2, 4 and 3 free.
FREE = [0, 1, 2, 4, 5, 8, 9, 10, 11, 13, 14, 15]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (2, [4, 5]),  # the fullest leaf that holds it
        (4, [8, 9, 10, 11]),
        (5, [0, 1, 2, 4, 5]),  # the fuller subtree
        (6, [8, 9, 10, 11, 13, 14]),
        (9, [4, 5, 8, 9, 10, 11, 13, 14, 15]),  # the emptier subtree, then a best fit of the rest
    ],
)
def test_the_tree_rule_by_hand(size, expected):
    assert placed(under_lowest_switch, [4, 8, 16], size, FREE) == expected


def test_the_dragonfly_rule_by_hand():
    assert placed(over_many_leaves, [4, 8, 16], 2, FREE) == [8, 9]
    assert placed(over_many_leaves, [4, 8, 16], 6, FREE) == [0, 1, 4, 5, 8, 13]


def test_no_free_nodes_lie_closer_together_than_those_of_the_tree_rule():
    rng, tree = random.Random(0), FatTree((2, 3, 2))
    hops = dict(nx.all_pairs_shortest_path_length(tree.graph(12)))

    def width(nodes):
        return max(hops[a][b] for a in nodes for b in nodes)

    for _ in range(60):
        free = rng.sample(range(12), rng.randint(1, 9))
        size = rng.randint(1, len(free))
        nodes = placed(under_lowest_switch, tree.spans, size, free)
        assert len(nodes) == size and set(nodes) <= set(free)
        assert width(nodes) == min(map(width, itertools.combinations(free, size)))


def links_by_pair(network, nodes):
    sources, targets = np.array(list(itertools.product(range(nodes), repeat=2))).T
    hops = network.route(sources, targets)
    assert hops.link.max() < len(network.capacities())
    return {divmod(at, nodes): hops.link[hops.pair == at] for at in range(nodes**2)}


def assert_routes_are(network, nodes, path):
    """Each link's number must stand for one edge: both then carry just the same pairs."""
    by_number, by_edge = {}, {}
    for pair, links in links_by_pair(network, nodes).items():
        for link in links.tolist():
            by_number.setdefault(link, []).append(pair)
        for edge in itertools.pairwise(path(*pair)):
            by_edge.setdefault(frozenset(edge), []).append(pair)
    assert sorted(by_number.values()) == sorted(by_edge.values())


def test_a_fat_tree_routes_along_the_only_path():
    tree = nx.balanced_tree(3, 3)  # its last 27 vertices are its leaves
    assert nx.is_isomorphic(tree, FatTree((3, 3, 3)).graph(27))
    assert_routes_are(FatTree((3, 3, 3)), 27, lambda a, b: nx.shortest_path(tree, 13 + a, 13 + b))


@pytest.mark.parametrize("sides", [(2, 3, 4), (1, 2, 6), (2, 3, 1)])
def test_a_dragonfly_routes_over_the_one_link_between_two_groups(sides):
    network, nodes = Dragonfly(sides), math.prod(sides)
    graph = network.graph(nodes)
    group = nx.get_node_attributes(graph, "group")

    def path(a, b):
        ends = {group[next(iter(graph[node]))] for node in (a, b)}
        near = graph.subgraph([a, b, *(router for router in group if group[router] in ends)])
        return nx.shortest_path(near, a, b)

    assert_routes_are(network, nodes, path)


def test_a_taper_narrows_the_links_out_of_a_leaf_or_a_group():
    def out_of(network, first, nodes):
        """The least capacity across any step of the routes that leave the first nodes."""
        routes = links_by_pair(network, nodes)
        inside = {link for (a, b), own in routes.items() if max(a, b) < first for link in own}
        beyond = {link for (a, b), own in routes.items() if min(a, b) >= first for link in own}
        leaving = {link for (a, b), own in routes.items() if a < first <= b for link in own}
        return network.capacities()[list(leaving - inside - beyond)].sum()

    assert out_of(FatTree((4, 3), taper=2), 4, 12) == 2
    assert out_of(Dragonfly((2, 4, 3), taper=4), 8, 24) == 2


@pytest.mark.parametrize("topology", ["fat-tree", "dragonfly"])
def test_every_policy_passes_the_audit_through_outages_and_branches(topology):
    for seed, policy in enumerate(["fcfs", "easy", "conservative", "adaptive", "conservative"]):
        rng = random.Random(seed)
        machine, nodes = rng.choice([("2x3x3", 18), ("21", 21), ("4x2x3", 24)])
        options = {"machine": machine, "topology": topology, "policy": policy}
        options["branch"] = "40:placement=scattered;80:placement=best-fit,policy=easy" * (seed % 2)
        starts(random_jobs(rng, nodes), **options, **downtimes(rng, nodes, always=seed == 4))


@pytest.mark.parametrize("topology", ["fat-tree", "dragonfly"])
def test_in_order_jobs_start_as_on_a_flat_machine(topology):
    jobs, options = random_jobs(random.Random(1), 24), {"machine": 24, "policy": "fcfs"}
    np.testing.assert_equal(starts(jobs, topology=topology, **options), starts(jobs, **options))


@pytest.mark.parametrize(
    ("topology", "sizes", "complaint"),
    [
        ("fat-tree", (3, 3), "Job 2 spans several switches"),
        ("fat-tree", (6, 6), "Job 2 spans several switches"),
        ("dragonfly", (6,), "Job 1 is not spread evenly"),
    ],
)
def test_the_audit_catches_a_job_that_ignores_the_switches(topology, sizes, complaint):
    jobs = [J(0, 10, size) for size in sizes]
    run = run_jobs(jobs, machine="4x2x2", topology=topology, placement="scattered")
    assert run.audit.passed
    claimed = replace(run, scenario=run.scenario.replace(placement="first-fit"))
    assert complaint in " ".join(LAB.audit(claimed))


def test_a_log_with_no_shape_gets_one_of_its_own_size_and_is_told():
    run = ss.simulate("tour", topology="fat-tree")._run
    assert (run.resources.count, run.facts["sides"]) == (128, [4, 4, 8])
    assert any("a 4×4×8 fat-tree (128 nodes), chosen to hold" in n for n in run.input.notices)
    run = run_jobs([J(0, 1, 100)], machine="10x10", topology="dragonfly")
    assert (run.resources.count, run.facts["sides"]) == (100, [4, 8, 4])
    assert any("a 4×8×4 dragonfly (100 nodes)" in notice for notice in run.input.notices)


@pytest.mark.parametrize("kind", [FatTree, Dragonfly])
def test_the_usual_shape_holds_the_machine_with_no_part_to_spare(kind):
    for nodes in (1, 5, 32, 33, 72, 73, 1000, 8193, 65_536):
        *part, parts = kind.usual_sides(nodes)
        assert math.prod(part) * (parts - 1) < nodes <= math.prod(part) * parts


def plugged(build, **methods):
    ss.register(type("Own", (ss.Network,), {"build": lambda _, nodes: build(nodes), **methods}))
    return {"topology": "own", "machine": 8}


def test_a_plug_in_network_places_jobs_on_close_nodes_and_routes_by_shortest_paths():
    order = [0, 4, 1, 5, 2, 6, 3, 7]

    def line(nodes):
        nx.add_path(graph := nx.empty_graph(nodes), order)
        return graph

    run = run_jobs([J(0, 10, 3), J(0, 10, 4)], **plugged(line))
    assert run.audit.passed and len(run.facts["graph"]["points"]) == 8
    for nodes in nodes_by_job(run):
        assert nx.is_connected(line(8).subgraph(nodes))
    assert_routes_are(
        run.scenario.network.sized(8), 8, lambda a, b: nx.shortest_path(line(8), a, b)
    )


def test_a_plug_in_network_may_choose_for_itself():
    options = plugged(nx.cycle_graph, choose=lambda _, size, free: free[-size:])
    assert nodes_by_job(run_jobs([J(0, 10, 3)], **options)) == [[5, 6, 7]]


@pytest.mark.parametrize(
    ("build", "methods", "message"),
    [
        (nx.empty_graph, {}, "is not connected"),
        (lambda _: nx.path_graph(3), {}, "built 3 of 8 nodes"),
        (lambda _: None, {}, "Return a networkx.Graph"),
        (nx.path_graph, {"choose": lambda *_: [0, 0]}, "Return 2 of the free nodes"),
    ],
)
def test_a_faulty_plug_in_network_is_named(build, methods, message):
    with pytest.raises(ss.InputError, match=f"topology own .*{message}"):
        run_jobs([J(0, 10, 2)], **plugged(build, **methods))


def test_a_log_goes_on_every_network_at_its_own_size_or_just_above():
    scenarios = on_all_networks(BatchScenario(source="teaching", machine="19", policy="fcfs"))
    runs = [run_jobs([J(0, 1, 2)], **each.settings()) for each in scenarios]
    sizes = {(run.facts["topology"], run.scenario.fso): run.resources.count for run in runs}
    assert sizes.items() >= {("flat", 0): 19, ("fat-tree", 0): 19, ("dragonfly", 0): 19}.items()
    assert (sizes["torus", 0], sizes["torus", 6]) == (24, 24)
    assert {each.policy for each in scenarios} == {"fcfs"}
    assert beside_runs(runs, 1) == beside_runs(runs, len(runs) - 1) == scenarios
    said = network_caveats([*runs[:2], *runs[-2:]], "ABCD")
    assert "A has 19 nodes, but C and D have 24 (26.3% more)." in said[1]
    assert not any("size" in line for line in network_caveats(runs[:3], "ABC"))


def test_the_networks_are_ranked_and_a_dragonfly_that_spreads_is_pointed_out():
    base = BatchScenario(source="teaching", machine="16", comm_share=0.5)
    flat, tree, packed, *_ = on_all_networks(base)
    spread = packed.replace(placement="first-fit")
    runs = [run_jobs([J(0, 600, 4)], **each.settings()) for each in (spread, packed, tree, flat)]
    said = network_caveats(runs, "ABCD")
    assert "B (dragonfly) 10 min; C (fat-tree) 10 min; D (flat) 10 min; A (dragonfly) 1" in said[0]
    assert [line[:9] for line in said if "spreads" in line] == ["A spreads"]
    assert beside_runs(runs, 1)[1:3] == [run.scenario for run in (runs[2], runs[1])]


def test_a_torus_keeps_its_own_shape_and_terminals_among_the_networks():
    *_, wired, optical = on_all_networks(BatchScenario(source="tour", machine="8x16", fso=3))
    assert [(each.machine, each.fso) for each in (wired, optical)] == [("8x16", 0), ("8x16", 3)]
