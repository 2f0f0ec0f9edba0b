import numpy as np
import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.core.run import Verdict
from schedscope.engine.labs import all_labs, execute, get_lab
from schedscope.engine.studies.sweep.axes import axis_of, parse_axis
from support.sweeps import busy_log, finished, odd_orders, planned


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("policy = fcfs, easy,", "fcfs easy"),
        ("fso=0..3,10", "0 1 2 3 10"),
        ("load=0.1..0.4:0.1", "0.1 0.2 0.3 0.4"),
        ("machine=100..850:x2", "100 200 400 800"),
        ("bandwidth=1e6..1e8:x10", "1000000 10000000 100000000"),
        ("speeds=1,2|1,2,3", "1,2 1,2,3"),
        ("source=../a.swf,b.swf", "../a.swf b.swf"),
    ],
)
def test_values_are_lists_and_ranges(text, values):
    assert parse_axis(text).values == tuple(values.split())


def test_python_values_are_spelled_like_typed_ones():
    axis = axis_of("--guest-dims", [None, np.int64(2), np.float64(0.5), True, [1, 2.5]])
    assert (axis.option, axis.values) == ("guest_dims", ("default", "2", "0.5", "true", "1,2.5"))


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (["policy"], "Write an option and its values"),
        (["policy="], "no values"),
        (["polcy=easy"], "Did you mean 'policy'"),
        (["policy=fcfs,esy"], "Did you mean 'easy'"),
        (["load=1,1.0"], "twice"),
        (["load=1,1"], "twice"),
        (["load=1", "load=2"], "varied twice"),
        (["load=2..1"], "backwards"),
        (["load=1..2:0"], "never reaches"),
        (["load=0..2:x2"], "never reaches"),
        (["load=0.5..0.9"], "needs a step"),
        (["load=1..two"], "cannot be read"),
        (["seed=0..999999999999"], "more than 10,000"),
        (["seed=0..100", "machine=1..100"], "10,100 runs"),
        (["source=tour,nowhere.swf"], "not a file"),
        ([], "Nothing is varied"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_runs(tmp_path, vary, message):
    with pytest.raises(InputError, match=message):
        planned(busy_log(tmp_path), *vary)


def test_windows_count_towards_the_limit(tmp_path):
    with pytest.raises(InputError, match="10,002 runs"):
        planned(busy_log(tmp_path), "policy=fcfs,easy", windows=5001)


def test_a_row_holds_the_run_that_its_columns_describe(tmp_path):
    base = busy_log(tmp_path)
    table = finished(planned(base, "policy=fcfs,easy", "load=1,2", windows=3)).table()
    assert list(table.columns[:4]) == ["policy", "load", "window", "mean_wait"]
    assert len(table) == 12
    assert set(table.groupby(["policy", "load"])["jobs"].sum()) == {60}
    for row in table.fillna("").to_dict("records"):
        options = {name: row[name] for name in ("policy", "load", "since", "until", "warm_up")}
        assert execute(base.replace(**options)).metrics.items() <= row.items()


def test_a_failed_cell_is_reported_and_the_others_are_kept(tmp_path):
    with odd_orders(tmp_path):
        axes = ("order=fifo,raises", "machine=16,default", "topology=flat,mesh")
        table = finished(planned(busy_log(tmp_path), *axes)).table()
    assert table["mean_wait"].notna().tolist() == [True, True, True, False] + [False] * 4
    assert "A mesh needs a shape" in table["error"][3]
    assert "ZeroDivisionError: on purpose" in table["error"][4]


def test_a_failed_audit_keeps_its_row_but_not_its_place_in_the_means(tmp_path, monkeypatch):
    def verdict(run):
        return Verdict(("Node 0 is held twice.",) if run.scenario.policy == "fcfs" else ())

    monkeypatch.setattr(get_lab("batch"), "verdict", verdict)
    sweep = finished(planned(busy_log(tmp_path), "policy=fcfs,easy"))
    assert sweep.table()["error"].tolist() == ["The audit failed: Node 0 is held twice.", ""]
    assert sweep.table()["mean_wait"].notna().all()
    assert np.isnan(sweep.values("mean_wait")).ravel().tolist() == [True, False]


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_every_lab_can_be_swept(lab):
    name, sample = next(iter(lab.samples.items()))
    small = {"buffer": {"steps": 100}, "feedback": {"tasks": 50}}.get(lab.name, {})
    base = lab.scenario_type.parse({"source": name, **sample.preset, **small})
    metric = next(iter(lab.metrics))
    values = finished(planned(base, "seed=3,4")).values(metric)
    assert values[1, 0] == execute(base.replace(seed=4)).metrics[metric]


def test_a_metric_does_not_overwrite_the_option_of_the_same_name():
    lab = get_lab("buffer")
    base = lab.scenario_type.parse({"source": next(iter(lab.samples)), "steps": 100})
    sweep = finished(planned(base, "hurst=0.6,0.9", windows=2))
    table = sweep.table()
    assert table["hurst"].tolist() == [0.6, 0.6, 0.9, 0.9]
    assert table["seed"].tolist() == [0, 1, 0, 1]
    assert table["hurst_result"].tolist() == sweep.values("hurst").ravel().tolist()
    assert sweep.plan.repeat_noun == "seed"
