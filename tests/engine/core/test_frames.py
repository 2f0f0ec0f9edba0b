import numpy as np
import pandas as pd

from schedscope.engine.core.frames import distinct_rows, under_way


def test_a_thing_is_under_way_from_its_start_until_just_before_its_end():
    starts, ends = [2, 0, np.nan, 3], [3, np.nan, np.nan, 3]
    assert under_way(starts, ends, np.array([-1, 0, 2, 3, 9])).tolist() == [0, 1, 2, 1, 1]


def test_distinct_rows_rebuild_their_table():
    rows = [["b", 1], ["a", 1], ["b", 1], ["b", 2], ["a", 1]]
    codes, distinct = distinct_rows(pd.DataFrame(rows))
    assert ([*codes], distinct) == ([0, 1, 0, 2, 1], [["b", 1], ["a", 1], ["b", 2]])
