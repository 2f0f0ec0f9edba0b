import numpy as np
import pandas as pd
import pytest

from schedscope.engine.buffer.lab import load_inflow
from schedscope.engine.buffer.measures import measure_in
from schedscope.engine.buffer.samples import archive_ingest
from schedscope.engine.buffer.scenario import BufferScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.progress import Progress
from support.buffers import noise, series_file

VALUES = noise(80).tolist()
TIMES = pd.date_range("2025-03-20", periods=80, freq="30min")
TIMED = [f"{time},{value}" for time, value in zip(TIMES, VALUES, strict=True)]


@pytest.fixture
def read(tmp_path):
    def read(rows, header="value", **options):
        source = str(series_file(tmp_path, rows, header))
        return load_inflow(BufferScenario.parse({"source": source} | options), Progress())

    return read


def lines(template):
    return [
        template.format(i=i, v=v, t=t, c=str(v).replace(".", ","), s=60 * i, e=t.timestamp())
        for i, (v, t) in enumerate(zip(VALUES, TIMES, strict=True))
    ]


@pytest.mark.parametrize(
    ("header", "template", "step"),
    [
        ("value", "{v}", 3600),
        ("", "{v}", 3600),
        ("", "{v}\n", 3600),
        ("", "{i} {v}", 3600),
        (",x", "{i},{v}", 3600),
        ("time,x", "{i},{v}", 3600),
        ("time,x", "{s},{v}", 60),
        ("time (min),x", "{i},{v}", 60),
        ("epoch,x", "{e},{v}", 1800),
        ("day,x", "{i},{v}", 86400),
        ("when,site,files,ingest", "{t},a,{s},{v}", 1800),
        ("Zeit;Menge", "{t:%d.%m.%Y %H:%M};{c}", 1800),
        ("date,time,value", "{t:%Y-%m-%d},{t:%H:%M},{v}", 1800),
    ],
)
def test_layouts_give_the_same_series(read, header, template, step):
    inflow = read(lines(template), header)
    assert (inflow.values.tolist(), inflow.step) == (VALUES, step)
    assert (inflow.intake.rows, inflow.intake.jobs) == (80, 80)


def test_a_row_of_totals_is_skipped_and_counted(read):
    inflow = read([*TIMED, "Total,8000"], "Details,Values\ntime,ingest_tb")
    assert inflow.values.tolist() == VALUES
    assert (inflow.intake.rows, inflow.intake.skipped) == (81, {"row of totals": 1})


def test_newest_first_is_sorted(read):
    assert read(TIMED[::-1], "time,value").values.tolist() == VALUES


def test_a_rate_becomes_an_amount_per_step(read):
    inflow = read(TIMED, "time,Rate (Gb/s)", combine=1)
    assert inflow.measure.amount == "TB"
    assert inflow.values[0] == pytest.approx(VALUES[0] * 1e9 / 8 * 1800 / 1e12)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("ingest_tb", "TB"),
        ("bytes", "B"),
        ("Mbps", "Mb/s"),
        ("rate (MB/s)", "MB/s"),
        ("GiB", "GiB"),
        ("b", "plain"),
        ("gb_s", "plain"),
        ("jobs", "plain"),
    ],
)
def test_units_in_headers(header, unit):
    assert measure_in(header).name == unit


def test_rows_combine_and_counters_are_differenced(read):
    assert read([*VALUES, *VALUES, 1], combine=2).values[0] == VALUES[0] + VALUES[1]
    totals = np.cumsum([0, *VALUES])
    assert read(totals, cumulative=True).values == pytest.approx(VALUES)
    assert "running total" in read(totals).intake.notices[-1]


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([5] * 80, "value", "is constant: every step of 'value' is 5"),
        (VALUES[:20], "value", "too short: it has 20 steps, .* at least 64"),
        ([], "value", "too short: it has 0 steps"),
        ([*VALUES[:9], "NA", *VALUES], "value", "gaps in 1 of its 90 steps: line 11 has no value"),
        ([*VALUES[:9], "", *VALUES], "value", "gaps in 1 .* or empty before line 12"),
        ([*VALUES[:9], -999, *VALUES], "value", "line 11 gives a negative inflow, -999"),
        ([*VALUES[:9], "oops", *VALUES], "value", "line 11.*'oops' is not a number"),
        (TIMED[:9] + TIMED[12:], "time,value", "gaps in 3 of its 80 .* or empty before line 11"),
        (TIMED[:9] + TIMED[8:], "time,value", "lines 10 and 11 have the same 'time'"),
        ([*TIMED, "2025-03-21 16:15:00,1"], "time,value", "45 min apart, but most rows are 30 min"),
        ([*TIMED, "2205-03-21 16:00:00,1"], "time,value", "more than half .* before line 82"),
        (lines("{v},{v}"), "a,c", "several columns of numbers"),
        (lines("{t},"), "time,value", "no column of numbers"),
        (["[1, 2, 3]"], "", "is JSON"),
    ],
)
def test_a_bad_series_gets_a_clear_message(read, rows, header, message):
    with pytest.raises(InputError, match=message):
        read(rows, header)


@pytest.mark.parametrize(("gaps", "filled"), [("zero", 0), ("previous", VALUES[8])])
def test_gaps_are_filled_on_request_and_reported(read, gaps, filled):
    inflow = read(TIMED[:9] + TIMED[11:], "time,value", gaps=gaps)
    assert inflow.values.tolist() == [*VALUES[:9], filled, filled, *VALUES[11:]]
    assert list(inflow.intake.adjusted.values()) == [2]


def test_a_column_can_be_named(read):
    assert read(lines("{s},{v}"), "value,other", column="other").values.tolist() == VALUES
    with pytest.raises(InputError, match="Did you mean 'other'"):
        read(lines("{s},{v}"), "value,other", column="othr")


def test_the_sample_is_what_its_generator_makes():
    inflow = load_inflow(BufferScenario(source="archive"), Progress())
    assert inflow.values.tolist() == archive_ingest()["ingest_tb"].tolist()
    assert (inflow.measure.name, inflow.step) == ("TB", 3600)
