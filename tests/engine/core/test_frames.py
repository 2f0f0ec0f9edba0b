import numpy as np

from schedscope.engine.core.frames import under_way


def test_a_thing_is_under_way_from_its_start_until_just_before_its_end():
    starts, ends = [2, 0, np.nan, 3], [3, np.nan, np.nan, 3]
    assert under_way(starts, ends, np.array([-1, 0, 2, 3, 9])).tolist() == [0, 1, 2, 1, 1]
