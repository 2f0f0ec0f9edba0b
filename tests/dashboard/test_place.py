from urllib.parse import parse_qs

import pytest

from schedscope.dashboard import moments
from schedscope.dashboard.place import Place, query_at, settings_in
from schedscope.dashboard.report.carrying import Visit, carried
from schedscope.dashboard.views import batch_why
from schedscope.engine import sharing
from schedscope.engine.labs import all_labs, execute

EVERYTHING = Place(
    **{"step": (18, 20), "time": 0.1, "job": "a,b &c", "zoom": (-1, 1e-7), "colour": "user"},
    **{"tab": "jobs", "view": ("solid", "plane"), "top": 1.5, "bottom": (4, 9), "yaw": -0.25},
    **{"pitch": 0, "reveal": False, "processor": "P2", "optical": "bundles"},
)


def parameters(query):
    """As Dash hands them to a page."""
    found = parse_qs(query, keep_blank_values=True)
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


@pytest.mark.parametrize("place", [Place(), Place(step=0), Place(time=5), EVERYTHING])
@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_a_link_holds_a_scenario_and_a_place_apart(lab, place):
    options = lab.scenario_type.model_fields
    assert options.keys() & Place.model_fields.keys() <= {"step"}
    scenario = sharing.from_query(lab.name, {"step": "600"} if "step" in options else {})
    query = parameters(query_at(scenario, place))
    assert sharing.from_query(lab.name, settings_in(options, query)) == scenario
    assert Place.from_link(query) == (place, "")


def test_a_saved_sequence_holds_every_field():
    assert EVERYTHING.plain().keys() == Place.model_fields.keys()
    saved = [moments.Moment(runs=("", ""), **EVERYTHING.plain())]
    assert moments.from_toml(moments.to_toml(saved).encode()) == saved


@pytest.mark.parametrize(
    ("query", "settings", "place"),
    [
        (
            "steps=96&step=7&job=3&tab=backtest",
            {"steps": "96"},
            Place(step=7, job="3", tab="backtest"),
        ),
        ("step=600&step=7", {"step": "600"}, Place(step=7)),
    ],
)
def test_addresses_that_a_release_wrote_open_whole(query, settings, place):
    assert settings_in({"step": 0, "steps": 0}, parameters(query)) == settings
    assert Place.from_link(parameters(query)) == (place, "")


def test_a_damaged_parameter_is_named_and_the_rest_are_kept():
    place, said = Place.from_link(parameters("step=1,2,3&time=nan&job=7&zoom=5"))
    assert place == Place(job="7")
    assert "'step=1,2,3', 'time=nan' and 'zoom=5' cannot be read" in said


def test_where_each_lane_stands(tmp_path):
    (log := tmp_path / "log.csv").write_text("id,submit,runtime,size\na,0,10,1\nb,0,10,1\n")
    runs = [execute(sharing.open_scenario(log, "batch", {"machine": size})) for size in "12"]
    times = [run.events["time"].tolist() for run in runs]
    assert times == [[0, 0, 0, 0, 10, 10, 20], [0, 0, 0, 0, 10, 10]]
    assert Place(time=5).steps_in(runs, 0) == [3, 3]
    assert Place(step=(1, 99)).steps_in(runs, 0) == [1, 5]
    assert Place(step=4).steps_in(runs, 0) == Place().steps_in(runs, 4) == [4, 5]


def test_a_file_explains_the_queue_wherever_it_opens(monkeypatch):
    monkeypatch.setattr(batch_why, "OFFLINE_STEPS", 8)
    run = execute(sharing.from_query("batch", {"policy": "fcfs"}))
    shown = [100, 200]
    queues = carried(run, [Visit(step) for step in shown])["why"]["queues"]
    assert list(queues) == [*range(98, 102), *range(198, 202)]
    for step in shown:
        live = batch_why.answer(run, step, None)["queue"]
        assert [job for job, _ in queues[step]] == [entry["job"] for entry in live] != []
