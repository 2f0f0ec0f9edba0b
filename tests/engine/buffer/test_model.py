import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedscope.engine.buffer.model import Deadlock, Model
from schedscope.engine.buffer.plant import Plant
from schedscope.engine.buffer.sizing import peaks
from schedscope.engine.core.progress import Progress


def play(plant, values, gate=None):
    return Model(plant, np.array(values, float), gate).run(Progress())


def lost(record):
    return sum(pour.lost for pour in record.pours)


def test_a_full_buffer_loses_what_the_drain_cannot_take():
    # Rising by 4 a step, it is full at 1.25. The other 0.75 of that step loses 3.
    record = play(Plant(capacity=5, drain=2), [6, 6, 0])
    assert lost(record) == pytest.approx(3)
    assert [pour.start for pour in record.pours if pour.full] == [1.25]
    assert [stay.end for stay in record.stays] == pytest.approx([3, 4.5, 4.5])


def test_a_full_buffer_slows_a_blocked_telescope_to_the_drain():
    # The 4.5 that remain at 1.25 take 2.25 steps at 2 a step.
    record = play(Plant(capacity=5, drain=2, blocks=True), [6, 6, 0])
    assert lost(record) == 0
    assert [stay.observed for stay in record.stays] == pytest.approx([1, 3.5, 4.5])


def test_a_slow_link_caps_the_drain():
    assert play(Plant(capacity=99, drain=5, link=2), [8]).stays[0].end == 4


def test_observations_go_to_the_emptiest_island_which_can_fill_alone():
    central = Plant(capacity=12, drain=2, islands=2)
    record = play(replace(central, distributed=True), [9, 2, 2])
    assert [stay.island for stay in record.stays] == [0, 1, 1]
    assert (lost(record), lost(play(central, [9, 2, 2]))) == pytest.approx((2, 0))


def test_workflows_queue_for_the_link_and_free_their_data_at_the_end():
    plant = Plant(capacity=99, drain=4, islands=2, link=2, paces=(1.0, 2.0))
    record = play(plant, [4, 4, 4])
    assert [stay[2:] for stay in record.stays] == [(1, 3, 5, 0), (3, 5, 9, 1), (5, 7, 9, 0)]
    assert [row for row in record.levels if row[0] == 5] == [(5, 12), (5, 8)]


def test_a_blocked_telescope_resumes_when_a_workflow_ends():
    record = play(Plant(capacity=6, drain=1, blocks=True, paces=(1.0,)), [4, 4])
    assert [stay.observed for stay in record.stays] == [1, 5.5]


def test_an_observation_larger_than_the_buffer_deadlocks():
    with pytest.raises(Deadlock):
        play(Plant(capacity=6, drain=1, blocks=True, paces=(1.0,)), [4, 7])


def test_a_gate_that_never_opens_still_admits_into_an_empty_buffer():
    record = play(Plant(capacity=9, drain=2), [3, 3], gate=lambda state: 1.0)
    assert [stay.start for stay in record.stays] == [0, 2]


VALUES = st.lists(st.integers(0, 9).map(float) | st.floats(0.01, 9), min_size=1, max_size=30)
PLANTS = st.builds(
    Plant,
    capacity=st.integers(1, 40) | st.floats(1, 40),
    drain=st.integers(1, 8) | st.floats(0.5, 8),
    islands=st.integers(1, 3),
    distributed=st.booleans(),
    blocks=st.booleans(),
    observation=st.integers(1, 4),
    paces=st.sampled_from([(), (1.0,), (0.7, 1.3)]),
)


@settings(max_examples=400)
@given(PLANTS, VALUES)
def test_bytes_are_conserved(plant, values):
    try:
        record = play(plant, values)
    except Deadlock as deadlock:
        size = sum(values[deadlock.job * plant.observation :][: plant.observation])
        assert size > plant.tank_capacity
        return
    levels = np.array(record.levels)[:, 1:]
    assert sum(pour.stored + pour.lost for pour in record.pours) == pytest.approx(sum(values))
    assert levels.min() >= 0 and levels.max() <= plant.tank_capacity
    assert levels[-1] == pytest.approx(0, abs=1e-9)
    assert not (plant.blocks and lost(record))


@given(st.floats(1, 30), st.floats(0.5, 8), VALUES)
def test_levels_follow_lindleys_recursion(capacity, drain, values):
    record = play(Plant(capacity, drain), values)
    level = spilled = 0.0
    for amount, state in zip(values, record.states[1:], strict=True):
        level = max(0.0, level + amount - drain)
        spilled, level = spilled + max(0.0, level - capacity), min(level, capacity)
        assert state.levels[0] == pytest.approx(level, abs=1e-9)
    assert lost(record) == pytest.approx(spilled, abs=1e-9)


@pytest.mark.parametrize("distributed", [False, True])
@pytest.mark.parametrize(("paces", "link"), [((), math.inf), ((0.9, 1.1), math.inf), ((1.0,), 30)])
def test_the_sized_capacity_is_the_least_that_does_not_overflow(distributed, paces, link):
    plant = Plant(1, 10, 3, distributed, False, 3, math.inf if distributed else link, paces)
    inflows = np.random.default_rng(5).uniform(4, 16, (20, 60))
    slack = 0.05 if paces else 1e-9  # two workflows that end in one step are taken together
    for values, needed in zip(inflows, peaks(plant, inflows), strict=True):
        assert lost(play(replace(plant, capacity=needed * (1 + slack)), values)) == 0
        assert lost(play(replace(plant, capacity=needed * (1 - 1e-6)), values)) > 0
