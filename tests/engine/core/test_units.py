import pandas as pd
import pytest

from schedscope.engine.core.export import to_csv
from schedscope.engine.core.units import listing, show


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (12_000, "duration", "3 h 20 min"),
        (3_599.7, "duration", "1 h"),
        (59.96, "duration", "1 min"),
        (86_000, "duration", "23 h 53 min"),
        (0.1234, "duration", "0.123 s"),
        (-90, "duration", "−1 min 30 s"),
        (3 * 86_400 + 51_600, "clock", "day 3 14:20:00"),
        (0.71, "percent", "71%"),
        (99.96, "number", "100"),
        (46e15, "bytes", "46 PB"),
        (1, "optical_link", "1 optical link"),
        (float("nan"), "count", "–"),
    ],
)
def test_values_as_people_read_them(value, unit, text):
    assert show(value, unit) == text


def test_text_in_a_csv_cannot_be_a_formula_but_numbers_stay_numbers():
    table = pd.DataFrame({"name": ["=1+1", "@x", "-3", "a-b"], "change": [-1.5, 2, 3, 4]})
    assert to_csv(table) == "name,change\n'=1+1,-1.5\n'@x,2\n-3,3\na-b,4\n"


def test_a_listing_ends_in_and_and_counts_what_it_leaves_out():
    spelled = [listing(list("abcd"[:length]), 3) for length in range(5)]
    assert spelled == ["", "a", "a and b", "a, b and c", "a, b, c and 1 more"]
