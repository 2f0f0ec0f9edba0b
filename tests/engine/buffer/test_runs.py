import json

import numpy as np
import pandas as pd
import pytest

from schedscope.engine.buffer.forecast import Forecaster
from schedscope.engine.buffer.inflow import generate
from schedscope.engine.buffer.metrics import METRICS
from schedscope.engine.buffer.model import Model
from schedscope.engine.buffer.outlook import Outlook
from schedscope.engine.buffer.plant import Plant, build_plant
from schedscope.engine.buffer.scenario import BufferScenario
from schedscope.engine.buffer.sizing import size
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.run import Run
from schedscope.engine.labs import get_lab
from support import shared
from support.buffers import buffer_run, noise, series_file

LAB = get_lab("buffer")


@pytest.mark.parametrize("processing", ["rate", "workflows"])
@pytest.mark.parametrize("layout", ["central", "distributed"])
@pytest.mark.parametrize("when_full", ["lose", "block"])
def test_every_kind_of_overflowing_buffer_passes_its_audit_and_replays(
    processing, layout, when_full
):
    options = {"processing": processing, "layout": layout, "when_full": when_full}
    run = buffer_run(**options, steps=64, capacity=28, drain_ratio=0.5, link=2, tasks=10, horizon=6)
    assert run.audit.violations == ()
    assert run.metrics["full_time"] > 0
    assert (run.metrics["lost"] > 0, run.metrics["delay"] > 0) == (
        when_full == "lose",
        when_full == "block",
    )
    assert run.events["time"].is_monotonic_increasing
    times = run.events["time"].to_numpy()
    assert (run.intervals["born"] < run.intervals["died"]).all()
    assert (times[run.intervals["born"]] == run.intervals["start"]).all()
    assert (times[run.intervals["died"]] == run.intervals["end"]).all()
    assert not any("{" in run.describe(step) for step in run.events.drop_duplicates("reason").index)
    assert "–" not in " ".join(LAB.findings(run) + LAB.assumptions(run))
    assert json.loads(json.dumps(run.facts, allow_nan=False)) == run.facts
    assert Run.from_plain(run.to_plain(), LAB.scenario_type).metrics.keys() == METRICS.keys()


@pytest.mark.parametrize("processing", ["rate", "workflows"])
@pytest.mark.parametrize("policy", ["admit-all", "forecast-aware"])
def test_no_forecast_or_deferral_sees_its_future(tmp_path, processing, policy):
    values, capacity = noise(160), 2500 if processing == "workflows" else 900
    options = {"capacity": capacity, "drain": 90, "horizon": 12, "tasks": 10}
    options |= {"policy": policy, "processing": processing}
    first, second = (
        buffer_run(series_file(tmp_path, series, name=name), **options)
        for name, series in (("a.csv", values), ("b.csv", [*values[:120], *values[120:] / 3]))
    )
    forecasts = first.tables["forecasts"]
    count = (forecasts["seen"] <= 120).sum()
    assert forecasts["risk"][:count].between(0.01, 0.99).any()
    for table, rows in (("forecasts", count), ("fan", count * 12)):
        pd.testing.assert_frame_equal(first.tables[table][:rows], second.tables[table][:rows])
        assert not first.tables[table][: rows + 1].equals(second.tables[table][: rows + 1])
    pd.testing.assert_series_equal(first.jobs["start"][:41], second.jobs["start"][:41])


@pytest.mark.parametrize(
    "plant",
    [
        Plant(250, 100, observation=3),
        Plant(1400, 100, 4, distributed=True, observation=3),
        Plant(1900, 100, 4, observation=3, paces=(1.0,)),
    ],
)
def test_the_fan_and_the_risk_agree_with_what_then_happens(plant):
    held, risks, overflows = [], [], []
    for seed in range(60):
        values = noise(256 + 72, seed, hurst=0.7)
        record = Model(plant, values[256:]).run(Progress())
        outlook = Outlook(plant, Forecaster(values[:], 8), 256, seed)
        origins = [36, 45, 54, 63]
        forecasts, fan = outlook.tables([record.states[at] for at in origins], Progress())
        for at, band in zip(origins, fan[fan["lead"] == 8].itertuples(), strict=True):
            fill = sum(record.states[at + 8].levels) / plant.capacity
            held.append(band.low95 - 1e-6 <= fill <= band.high95 + 1e-6)
            overflows.append(any(pour.full and at <= pour.step < at + 8 for pour in record.pours))
        risks += forecasts["risk"].tolist()
        assert outlook.risk(record.states[63]) == risks[-1]
    assert 0.90 <= np.mean(held) <= 0.995
    assert 0.03 < np.mean(overflows) == pytest.approx(np.mean(risks), abs=0.05)


def test_a_steady_inflow_overflows_when_arithmetic_says(tmp_path):
    path = series_file(tmp_path, 100 + noise(100) / 1e4)
    run = buffer_run(path, capacity=805, drain=90, horizon=12)
    forecasts = run.tables["forecasts"].set_index("seen")
    assert (forecasts["risk"][68], forecasts["risk"][69]) == (0, 1)
    assert forecasts["overflow_at"][70] == 81 * 3600
    assert run.metrics["first_overflow"] == pytest.approx(80.42 * 3600, rel=1e-3)
    assert run.metrics["warning"] == pytest.approx(11.42 * 3600, rel=1e-2)


def test_the_capacity_for_a_risk_overflows_that_often_on_fresh_inflows():
    scenario = BufferScenario(source="ska-low", steps=64, history=0, risk=0.2)
    inflow = generate(scenario)
    sizing = size(scenario, inflow, build_plant(scenario, inflow, ()), 0.8, Progress())
    plant = build_plant(scenario.replace(capacity=sizing.capacity(0.2)), inflow, ())
    records = (
        Model(plant, generate(scenario.replace(seed=seed)).values).run(Progress())
        for seed in range(1, 501)
    )
    share = np.mean([any(pour.full for pour in record.pours) for record in records])
    assert share == pytest.approx(0.2, abs=0.05)
    assert sizing.risk(plant.capacity) == 0.2


def test_deferring_trades_lost_data_for_delay_and_each_run_knows_the_other():
    options = {"capacity": 12, "drain_ratio": 0.7, "horizon": 8}
    plain, aware = buffer_run(**options), buffer_run(**options, policy="forecast-aware")
    assert aware.audit.passed
    assert aware.metrics["lost"] < plain.metrics["lost"] / 10
    assert aware.metrics["delay"] > plain.metrics["delay"] == 0
    pd.testing.assert_frame_equal(plain.tables["policies"], aware.tables["policies"])
    assert plain.tables["policies"]["lost"].tolist() == [
        plain.metrics["lost"],
        aware.metrics["lost"],
    ]

    wait = aware.tables["deferrals"].iloc[0]
    job = int(wait["job"])
    row = aware.jobs.iloc[job]
    moments = (0, wait["start"], row["start"], row["observed"], row["processing"], row["end"])
    causes = [LAB.explain(aware, job, at).cause for at in moments]
    assert causes == ["planned", "deferred", "observing", "queued", "processing", "done"]
    assert "itself deferred" in LAB.explain(aware, job, None).text
    spell = plain.tables["spells"].iloc[0]
    assert LAB.explain(plain, int(spell["job"]), spell["start"]).cause == "losing"


def test_the_presets_have_the_published_figures():
    for source, rate, capacity in (("ska-low", 0.389, 46), ("ska-mid", 0.371, 39)):
        scenario = BufferScenario(source=source)
        plant = build_plant(scenario, inflow := generate(scenario), ())
        assert (plant.capacity, inflow.measure.amount) == (capacity, "PB")
        assert plant.drain == pytest.approx(1.02 * rate * 3600 / 1000)


def test_the_nile_runs_with_no_options():
    run = buffer_run(shared("series/nile_minima.csv.gz"))
    assert run.audit.passed
    assert run.metrics["hurst"] == pytest.approx(0.837, abs=0.01)


def test_a_horizon_longer_than_the_series_has_no_backtest(tmp_path):
    run = buffer_run(series_file(tmp_path, noise(64)), horizon=100)
    assert run.audit.passed
    assert "too short for a backtest" in LAB.findings(run)[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"capacity": 46e15}, "in PB, .* Write 46"),
        ({"drain": 1e-12}, "over a million steps"),
        (
            {"capacity": 2, "when_full": "block", "processing": "workflows"},
            "Deadlock: observation 1",
        ),
        ({"speeds": "1,fast"}, "speed cannot be 'fast'"),
    ],
)
def test_impossible_options_get_a_clear_message(options, message):
    with pytest.raises(InputError, match=message):
        buffer_run(**options)
