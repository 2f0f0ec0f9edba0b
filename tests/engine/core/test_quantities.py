import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedscope.engine.core.amounts import SIZES
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.lists import doubt_in, read_figures, split_list
from schedscope.engine.core.quantities import Range, is_whole, read, spell
from schedscope.engine.core.units import UNITS, rounded_up, show

PRINTED = [*UNITS, *SIZES, "node", "CPU", "optical_link"]
sizes = st.floats(-6, 15).map(lambda power: 10**power) | st.integers(0, 10**6).map(float)


def precision(value, unit):
    """Half of the last digit that is printed."""
    size = abs(value)
    if unit == "duration" and size >= 59.95:
        return 0.5 if size < 3570 else 30 if size < 86370 else 1800
    fixed = {"clock": 1, "percent": 0.0005, "bytes": 0.005 * size + 1e-9}
    return 0.5 if is_whole(unit) else fixed.get(unit, 0.005 * size + 1e-9)


@settings(max_examples=60, deadline=None)
@given(sizes, st.sampled_from([1, -1]))
def test_whatever_is_printed_reads_back_to_its_precision(size, sign):
    for unit in PRINTED:
        value = size if unit == "clock" else sign * size
        error = abs(read(show(value, unit), unit) - value)
        assert error <= precision(value, unit) + 1e-15 * size, (unit, show(value, unit))


@settings(max_examples=60, deadline=None)
@given(sizes)
def test_what_a_field_shows_reads_back_exactly(size):
    for unit in (*PRINTED, "minutes", "points", "id"):
        value = math.floor(size) if is_whole(unit) else size
        assert read(spell(value, unit), unit) == value, unit


@settings(max_examples=100, deadline=None)
@given(sizes, st.sampled_from(["B", "TB", "PB", "GiB", "units"]))
def test_a_minimum_is_never_printed_too_low(least, unit):
    typed = read(show(rounded_up(least, unit), unit), unit)
    assert least * (1 - 1e-11) <= typed <= least * 1.02 + 1e-9


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("30,774", "count", 30_774),
        ("1\u202f024", "count", 1024),
        ("1,159 nodes", "count", 1159),
        ("1e3", "count", 1000),
        ("−2", "node", -2),
        ("100 PB", "PB", 100),
        ("1,100 tb", "PB", 1.1),
        ("1 GiB", "bytes", 2**30),
        ("8 Gb/s", "MB/s", 1000),
        ("12 TB a step", "GB", 12_000),
        ("1.1%", "percent", 0.011),
        ("0.25", "percent", 0.25),
        ("50%", "points", 50),
        ("1.5×", "number", 1.5),
        ("3 h 20 min", "duration", 12_000),
        ("−1 min 30 s", "duration", -90),
        ("2-01:30:00", "duration", 178_200),
        ("90", "minutes", 5400),
        ("day 3 14:20:00", "clock", 310_800),
        ("Day 1,000 14:20", "clock", 86_451_600),
        ("00:01:30", "clock", 90),
    ],
)
def test_cases_worked_by_hand(text, unit, value):
    assert read(text, unit) == value


@pytest.mark.parametrize(
    ("text", "unit", "said"),
    [
        ("1,5", "number", r"decimals \(1.5\).*two values \(1 and 5\)"),
        ("0,125", "percent", r"decimals \(0.125\)"),
        ("1,5", "duration", r"decimals \(1.5\)"),
        ("1.234,5 PB", "PB", "If you mean 1,234.5"),
        ("1.024", "count", "could mean 1.024 or 1,024"),
        ("10 gb/s", "TB/s", r"GB/s \(bytes\) or Gb/s \(bits\)"),
        ("2.5", "count", "a whole number"),
        ("5 h", "count", "a whole number"),
        ("10 k", "count", "a whole number"),
        ("4 CPUs", "node", "a whole number of nodes"),
        ("3 GB/s", "PB", "an amount in PB"),
        ("2 s 5 s", "duration", "a time"),
        *((text, "number", "a number") for text in ("", "nan", "inf", "1e999", "10²", "--1", ".")),
    ],
)
def test_what_is_unclear_is_named_and_never_guessed(text, unit, said):
    with pytest.raises(InputError, match=said):
        read(text, unit)


def test_a_range_is_told_in_the_fields_own_unit():
    with pytest.raises(
        InputError, match=r"Risk cannot be '5'\. Give a percentage from 0.1% to 50%"
    ):
        read("5", "percent", "Risk", Range(0.001, 0.5))
    with pytest.raises(InputError, match="a time above 0 s up to 10 min"):
        read("0", "duration", "Limit", Range(0, 600, above=True))


@pytest.mark.parametrize(
    ("text", "items", "doubtful"),
    [
        ("64,128,256", ["64", "128", "256"], False),
        ("64,128, 256", ["64", "128", "256"], False),
        ("256,512,1,024,2,048", ["256", "512", "1024", "2048"], False),
        ("1,152, 30,774", ["1,152", "30,774"], False),
        ("30,774", ["30", "774"], True),
        ("0.5,025", ["0.5", "025"], False),
    ],
)
def test_commas_in_a_list(text, items, doubtful):
    assert (split_list(text), bool(doubt_in(text))) == (items, doubtful)


def test_a_list_of_figures_takes_units_and_repeats():
    figures = read_figures(
        "2 x 1 min 30 s, 500 ms; 3 4", "duration", "A time", Range(0), 9, "times"
    )
    assert figures == [90, 90, 0.5, 3, 4]
