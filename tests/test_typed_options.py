"""Every lab's options take what the pages print, and a run speaks in its log's unit."""

import re

import pytest

from schedscope.dashboard.components.controls import reading, shortcuts, to_control
from schedscope.dashboard.components.hints import Hint, hints_for
from schedscope.dashboard.views import get_view
from schedscope.engine import sharing
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.units import show
from schedscope.engine.labs import all_labs, execute, get_lab
from schedscope.engine.sites.changes import parse_limits, parse_nodes
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.traces.editing import with_cells
from support.buffers import buffer_run, noise, series_file

each_lab = pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
BATCH = get_lab("batch")


def numeric(lab):
    kind = lab.scenario_type
    return [name for name in kind.options() if kind.value_type(name) in (int, float)]


@each_lab
def test_every_number_is_taken_as_printed_and_a_doubtful_one_is_named(lab):
    kind, others = lab.scenario_type, {"source": next(iter(lab.samples))}
    for name in numeric(lab):
        unit, within = kind.unit_of(name), kind.range_of(name)
        value = next(each for each in (2000, 12, 2, 0.25) if within.holds(each))
        printed = show(value, "count" if unit == "id" else unit)
        assert kind.typed(name, printed, others) == value, name
        for text, said in (("1,5", "comma could mark decimals"), ("−1", "Give a")):
            with pytest.raises(InputError, match=said) as refused:
                kind.parse(others | {name: text})
            assert refused.value.option == name


@each_lab
def test_what_the_form_holds_is_the_same_scenario(lab):
    for source, sample in lab.samples.items():
        scenario = lab.scenario_type.parse({"source": source, **sample.preset})
        boxes = {name: to_control(scenario, name) for name in numeric(lab)}
        assert scenario.replace(**boxes) == scenario


@pytest.mark.parametrize(
    ("source", "name", "typed", "after"),
    [
        ("ska-low", "capacity", "100", "PB"),
        ("ska-low", "capacity", "100PB", ""),
        ("ska-low", "capacity", "1500 TB", "= 1.5 PB"),
        ("ska-low", "capacity", "", "PB"),
        ("archive", "capacity", "100", "TB"),
        ("ska-low", "risk", "0.05", "= 5%"),
        ("ska-low", "step", "7200", "= 2 h"),
        ("ska-low", "hurst", "", "default"),
        ("ska-low", "steps", "1000", ""),
    ],
)
def test_a_box_says_what_its_text_was_read_as(source, name, typed, after):
    scenario = sharing.from_query("buffer", {"source": source, name: typed})
    assert reading(scenario, name, typed, hints_for(scenario).get(name, Hint())) == after


@pytest.mark.parametrize(
    ("machine", "grown"),
    [("1,600", "2000"), (None, "+25%"), ("+25%", "+56.25%"), ("32x32", "32x40"), ("3", "4")],
)
def test_a_quarter_more_starts_from_the_machine_in_the_box(machine, grown):
    scenario = BatchScenario(source="tour", machine=machine)
    assert shortcuts(scenario, "machine", hints_for(scenario)["machine"])[0] == ["+25%", grown]


@pytest.mark.parametrize(
    ("lab", "name", "printed", "plain"),
    [
        ("batch", "branch", "day 1 00:00:10:bf_max_job_test=1,024", "86410:bf_max_job_test=1024"),
        ("feedback", "events", "00:01:30:fail:P1, 1,200:join:N=1 min", "90:fail:P1;1200:join:N=60"),
        ("feedback", "events", "1:slow:P1=4,200:fail:P2", "1:slow:P1=4;200:fail:P2"),
    ],
)
def test_quantities_inside_longer_texts(lab, name, printed, plain):
    base = {"source": "x", "site": "y"} if lab == "batch" else {"source": "x"}
    assert getattr(get_lab(lab).scenario_type.parse(base | {name: printed}), name) == plain


def test_a_sites_what_ifs_take_units_and_spaces():
    text = "partition/cpu.max_time=3 h 20 min qos/a.grp_tres/mem=2 GB,qos/a.grp_jobs=1,024 jobs"
    assert [limit.value for limit in parse_limits(text)] == [12_000, 2048, 1024]
    assert parse_nodes("cpu: 1,024 nodes, gpu:−2") == {"cpu": 1024, "gpu": -2}


def test_moments_are_taken_as_the_clock_prints_them(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("submit,runtime,cpus\n2025-03-03 08:00:00,60,2\n2025-03-05 08:00:00,60,2\n")
    scenario = BatchScenario(source=str(log), maintenance="day 1 00:00:00+3 h 20 min/1, 1,000+1h")
    assert execute(scenario).tables["downtime"][["start", "end"]].to_numpy().tolist() == [
        [1000, 4600],
        [86_400, 98_400],
    ]
    assert len(execute(scenario.replace(since="day 1 14:20:00")).jobs) == 1
    dated = {"branch": "2025-03-03 09:00:00:policy=fcfs; 2 h:policy=easy"}
    branched = sharing.open_scenario(log, None, dated)
    assert branched.branch == "3600:policy=fcfs;7200:policy=easy"
    with pytest.raises(InputError, match="only samples and files in the library"):
        sharing.from_page("batch", dated | {"source": str(log)})
    cells = [("2", "submit", "2025-03-03 09:00:00"), ("2", "size", "1,024 CPUs")]
    assert with_cells(scenario, cells).edits == "2:submit=3600,size=1024"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,152..2,304:576", "1152 1728 2304"),
        ("512..2,048:x2", "512 1024 2048"),
        ("12,100..102", "12 100 101 102"),
        ("64,128..129,512", "64 128 129 512"),
        ("−10%..+10%:10%", "-10% +0% +10%"),
        ("1h..3h", "1h 2h 3h"),
    ],
)
def test_a_sweeps_range_takes_commas_and_a_unit(text, values):
    assert parse_axis(f"x={text}").values == tuple(values.split())


def test_a_sweep_says_when_it_may_have_split_a_number():
    assert "30,774 was read as two values" in parse_axis("first=30,774").doubt
    assert not parse_axis("first=64,128").doubt


def test_an_amount_in_another_unit_is_converted_to_the_series(tmp_path):
    source = series_file(tmp_path, noise(96), "ingest_gb")
    run = buffer_run(source, capacity="1.5 TB", drain="0.2 TB a step", horizon=2)
    assert (run.facts["capacity"], run.facts["drain"]) == (1500, 200)
    with pytest.raises(InputError, match="Give an amount in GB"):
        buffer_run(source, capacity="3 GB/s")


def test_a_series_in_bytes_is_never_told_in_fifteen_digits(tmp_path):
    run = buffer_run(series_file(tmp_path, 1e12 * noise(96), "bytes"), horizon=2)
    lab, view = get_lab("buffer"), get_view("buffer")
    said = [*lab.findings(run), *lab.assumptions(run), *map(run.describe, range(len(run.events)))]
    said += [label.text for label in view.timeline(run).layout.annotations]
    assert not [line for line in said if re.search(r"\d,\d{3},\d{3}", line)]
    assert f"0–{noise(96).max():.0f}" in said and "Inflow<br>(TB a step)" in said


@pytest.mark.parametrize("capacity", [1e-300, "1e-300", 1e-40, 0, "−5 PB"])
def test_a_capacity_that_holds_nothing_is_refused(capacity):
    with pytest.raises(InputError) as refused:
        buffer_run(capacity=capacity)
    assert refused.value.option == "capacity"


@pytest.mark.parametrize(
    ("column", "cabinet", "noun", "needs", "title"),
    [
        ("cpus", 1, "CPU", "32 CPUs", "CPUs"),
        ("gpus", 1, "GPU", "32 GPUs", "GPUs"),
        ("nodes", 1, "node", "32 nodes", "Nodes"),
        ("cpus", 4, "cabinet", "8 cabinets", "CPUs"),
    ],
)
def test_a_run_speaks_in_its_logs_unit(tmp_path, column, cabinet, noun, needs, title):
    log = tmp_path / "log.csv"
    log.write_text(f"submit,runtime,{column}\n0,600,32\n1,600,32\n")
    options = {"source": str(log), "cabinet": cabinet, "mtbf": "3h", "repair": "1min"}
    run = execute(BatchScenario(**options, machine=f"{40 // cabinet} {noun}s"))
    said = [*map(run.describe, range(len(run.events))), BATCH.explain(run, 1, 2)]
    said += [*BATCH.findings(run), *BATCH.assumptions(run), *run.input.notices]
    assert f"It needs {needs}" in said[0] and f"Needs {needs}" in BATCH.explain(run, 1, 2)
    assert run.metrics["requeued"]
    assert noun == "node" or not [line for line in said if re.search(r"(?i)\bnodes?\b", line)]
    assert title in [each.label for each in get_view("batch").details_of(run)]
    with pytest.raises(InputError, match=f"counted in {noun}s"):
        execute(BatchScenario(**options, machine="40 GPUs" if noun == "node" else "40 nodes"))
