"""What saves time changes no result."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from schedscope.engine.batch.allocators.shared import (
    allocator,
    estimate,
    kernels,
    planner,
    selection,
)
from schedscope.engine.batch.allocators.shared.arrays import CANDIDATE, OFFER
from schedscope.engine.batch.preparation import prepare
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.simulation import Simulation
from schedscope.engine.traces.load import load_trace
from support.random_sites import (
    random_scenario,
    register_greedy,
    sacct_row,
    with_switches,
    write_sacct,
    write_site,
)


def begun(scenario):
    return Simulation(scenario, prepare(scenario, load_trace(scenario)))


def outcome(simulation):
    simulation.run()
    journal = simulation.engine.state.journal
    return bytes(journal.events), [each.shares for each in journal.allocations]


@pytest.fixture
def crowded(tmp_path):
    """More nodes than one word of a set holds, in partitions that begin in mid-word."""
    random = np.random.default_rng(0)
    site = {
        "nodes": [{"names": "n[001-150]", "cpus": 4, "memory": 4000}],
        "partitions": [{"name": "a", "nodes": "n[001-080]"}, {"name": "b", "nodes": "n[081-150]"}],
        "reservations": [{"name": "m", "nodes": "n[060-090]", "start": 3000.0, "end": 4000.0}],
    }
    rows = []
    for id in range(1, 121):
        nodes, minutes = int(random.choice([1, 3, 9, 30])), int(random.integers(5, 90))
        asking = {"nodes": nodes, "cpus": nodes * int(random.choice([1, 3, 4])), "minutes": minutes}
        runtime = int(random.integers(30, 60 * minutes))
        rows.append(sacct_row(id, 10 * id, runtime, Partition="ab"[id % 2], **asking))
    return BatchScenario(
        source=write_sacct(tmp_path / "crowded.txt", rows),
        site=write_site(tmp_path / "crowded.toml", site),
    )


@pytest.mark.slow
def test_the_compiled_kernels_decide_as_the_written_ones_do(crowded, tmp_path, monkeypatch):
    scenarios = [crowded, *scenarios_in(tmp_path, 15)]
    unplanned = (each.replace(policy="fcfs", branch=None) for each in scenarios[1:6])
    scenarios += [with_switches(each, seed) for seed, each in enumerate(unplanned)]
    written = [outcome(begun(scenario)) for scenario in scenarios]
    monkeypatch.setattr(allocator, "WORTH_COMPILING", 0)
    assert begun(crowded).engine.state.allocator.kernels.place.py_func
    assert [outcome(begun(scenario)) for scenario in scenarios] == written


@pytest.mark.slow
def test_a_run_that_never_plans_does_not_wait_for_the_planner_to_compile(crowded, monkeypatch):
    monkeypatch.setattr(allocator, "WORTH_COMPILING", 0)
    never_called = SimpleNamespace(signatures=[])
    cold = kernels.kernels(True)._replace(begin=never_called, next_start=never_called)
    monkeypatch.setattr(allocator, "kernels", lambda _: cold)
    (fcfs := begun(crowded.replace(policy="fcfs"))).run()
    assert (fcfs._cold_kernels(), begun(crowded)._cold_kernels()) == (0, 2)


def test_the_levels_of_readiness_and_how_many_are_kept_decide_nothing(crowded, monkeypatch):
    usual = outcome(simulation := begun(crowded))
    assert len(simulation.engine.state.journal.skips) > 0
    monkeypatch.setattr(planner, "MOST_LEVELS", 3)
    monkeypatch.setattr(planner, "MOST_CELLS", 150)
    assert outcome(begun(crowded)) == usual


def test_a_profiler_that_keeps_frames_alive_changes_nothing(crowded):
    """Dask's does. A view that is left in a frame would keep its buffer from growing."""
    few, frames = crowded.replace(first=12), {}
    usual, simulation = outcome(begun(few)), begun(few)
    sys.setprofile(lambda frame, *_: frames.setdefault(frame.f_code, frame))
    try:
        simulation.engine.advance(rounds=5)
        simulation.engine.state.journal.event_columns()
        assert outcome(simulation) == usual
    finally:
        sys.setprofile(None)


def test_a_fork_carries_on_as_its_original_does(tmp_path):
    register_greedy()
    for seed in range(4):
        simulation = begun(random_scenario(seed, tmp_path))
        simulation.engine.advance(until=(simulation._branches or [(np.inf,)])[0][0], rounds=25)
        assert outcome(simulation.fork()) == outcome(simulation)


def scenarios_in(folder, count):
    register_greedy()
    for seed in range(count):
        (own := folder / str(seed)).mkdir()
        yield random_scenario(seed, own)


def test_asking_fewer_nodes_for_their_offer_decides_nothing(crowded, tmp_path, monkeypatch):
    scenarios, spared = [crowded, *scenarios_in(tmp_path, 6)], []
    usual = [outcome(begun(scenario)) for scenario in scenarios]
    list_offers, choose_set = selection.list_offers, estimate.choose_set

    def every_offer(t, shape, count, at, evict):
        spared.append(count - list_offers(t, shape, count, at, evict))
        for each in range(count):
            t.work[OFFER, each] = selection.offer(t, shape, t.work[CANDIDATE, each], at, evict)
        return count

    def choose_from_every_offer(t, plan, rules, shape, count, at, evict):
        with monkeypatch.context() as patch:
            patch.setattr(
                estimate,
                "choose",
                lambda *_: selection.choose(t, shape, every_offer(t, shape, count, at, evict)),
            )
            return choose_set(t, plan, rules, shape, count, at, evict)

    monkeypatch.setattr(selection, "list_offers", every_offer)
    monkeypatch.setattr(estimate, "choose_set", choose_from_every_offer)
    assert [outcome(begun(scenario)) for scenario in scenarios] == usual
    assert sum(spared) > 0


class Unsigned:
    """An array as the compiled kernels index it."""

    def __init__(self, view):
        self._view, self.shape = view, view.shape

    def __len__(self):
        return len(self._view)

    def __getitem__(self, index):
        assert (min(index) if isinstance(index, tuple) else index) >= 0
        return self._view[index]

    def __setitem__(self, index, value):
        self[index]
        self._view[index] = value


def test_no_kernel_counts_from_the_end_of_an_array(tmp_path, monkeypatch):
    scenarios, view = list(scenarios_in(tmp_path, 10)), kernels._view
    usual = [outcome(begun(scenario)) for scenario in scenarios]

    def unsigned(value):
        if isinstance(value := view(value), tuple) and isinstance(value[0], memoryview):
            return type(value)(*map(unsigned, value))
        return Unsigned(value) if isinstance(value, memoryview) else value

    monkeypatch.setattr(kernels, "_view", unsigned)
    assert [outcome(begun(scenario)) for scenario in scenarios] == usual
