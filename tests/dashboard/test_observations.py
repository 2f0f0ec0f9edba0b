import pytest

import schedscope as ss
from schedscope.dashboard.app import create_app
from schedscope.dashboard.components.headline import headline
from schedscope.dashboard.sweeps.suggestions import opening_sweep
from schedscope.dashboard.workbench.choosing import with_source
from schedscope.engine.buffer.scenario import BufferScenario
from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from support.buffers import buffer_run, plan_file, plan_run


def test_an_edited_plan_downloads_as_a_file_that_gives_the_same_run(tmp_path):
    edits = "HI cube 1:rate=123.456 GB/s,start=2029-03-04 23:00,work=;HI cube 2:drop"
    client, query = create_app().server.test_client(), f"source=ska-plan&edits={edits}"
    answer = client.get("/api/buffer/plan.csv", query_string={"scenario": query})
    (path := tmp_path / "plan.csv").write_bytes(answer.data)
    saved, edited = ss.simulate(path, lab="buffer"), ss.simulate("ska-plan", edits=edits)
    assert saved.jobs.equals(edited.jobs)
    assert edited.jobs["job_id"][0] == "HI cube 1"


def test_a_certain_plan_says_its_peak_once(tmp_path):
    plan = plan_file(tmp_path, ["a,0,1000,1 TB/s,3000", "b,1000,1000,2 TB/s,1000"])
    slow, fast = plan_run(plan), plan_run(plan, speeds=6)
    tiles = [tile.id for tile in headline(fast, slow.metrics)]
    assert tiles[:2] == ["metric-safe_capacity", "metric-peak_time"]
    run = ss.simulate(plan, lab="buffer", islands=1, speeds=1)
    said = ss.compare(run, run.vary(speeds=4)).findings()
    assert said[:2] == [
        "Capacity needed falls from 3 PB in A to 2.5 PB in B.",
        "Time of the peak moves from 00:33:20 in A to 00:29:10 in B.",
    ]


def test_a_sweep_of_a_plan_is_about_its_islands_and_the_capacity_needed(tmp_path):
    assert opening_sweep(BufferScenario(source="ska-plan")).vary == ("islands=2..8",)
    plan = plan_file(tmp_path, [f"o{n},{n}000,1000,1 TB/s,2000" for n in range(5)])
    asked = {"lab": "buffer", "speeds": "1", "vary": {"islands": [1, 2]}, "workers": 1}
    sweep = ss.sweep(plan, **asked)
    assert sweep.table["safe_capacity"].tolist() == [4, 3]
    assert "apacity needed" in " ".join(sweep.findings())
    with pytest.raises(InputError, match="Nothing in this plan is uncertain"):
        ss.sweep(plan, windows=2, **asked)


@pytest.mark.parametrize(("estimator", "used"), [("whittle", "hurst"), ("rs", "hurst_rs")])
def test_the_headline_gives_the_h_that_is_used(estimator, used):
    run = buffer_run(estimator=estimator)
    (tile,) = (each for each in headline(run) if "hurst" in each.id)
    assert run.metrics["hurst"] != run.metrics["hurst_rs"]
    assert float(getattr(tile, "data-value")) == run.metrics[used]


def test_another_plan_keeps_the_observatory_and_says_its_edits_in_words(tmp_path):
    first, second = (
        library.add(plan_file(tmp_path, [f"{name},0,1,1 TB/s,1"]), "p.csv", "buffer").reference
        for name in ("a 1", "b")
    )
    kept = {"islands": 2, "speeds": "4x2", "capacity": 9, "rate_error": 0.3, "island_price": "€5"}
    edits = "a%201:rate=3%20TB%2Fs,work=2h;c:drop"
    before = BufferScenario.parse({"source": first, "edits": edits, "future": 3} | kept)
    after, (said,) = with_source(before, second)
    assert after.settings() == {"source": second} | kept
    assert "Edits (a 1: rate 3 TB/s, work 2h; c dropped)" in said
    assert with_source(before, "ska-plan").scenario.settings() == {"source": "ska-plan"} | kept
    assert with_source(before, "archive").scenario.settings() == {"source": "archive"}
    sample = with_source(BufferScenario(source=first), "ska-plan").scenario
    assert sample.storage_price and with_source(sample, first).scenario.storage_price is None
