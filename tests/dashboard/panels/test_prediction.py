"""The Prediction panel's figures and words, on runs worked by hand."""

import pytest

from schedscope.dashboard.figures import prediction
from schedscope.dashboard.panels.prediction import PREDICTION
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute

# last-two predicts 200 s for the last three. One of them backfills, and one runs on to 900 s.
LOG = """job_id,submit,runtime,size,requested,user
a,0,100,1,1000,ada
b,0,300,1,1000,ada
<b>c</b>,400,900,3,1000,ada
d,410,200,4,1000,ada
e,420,0,1,1000,ada
too-large,430,50,9,1000,ada
"""


@pytest.fixture
def worked(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    return BatchScenario(source=str(tmp_path / "log.csv"), machine="4", predictor="last-two")


def traces(scenario, name):
    return {t.name: t for t in PREDICTION.figures(execute(scenario), Progress())[name].data}


def words(scenario):
    return " ".join(PREDICTION.sentences(execute(scenario), Progress()))


def test_the_scatter_sets_underestimates_apart_and_keeps_ids_as_text(worked):
    drawn = traces(worked, "predicted-against-actual")
    short, enough = drawn["Underestimated"], drawn["Long enough"]
    assert (list(short.x), list(short.y)) == ([900], [200])
    assert short.hovertext[0].startswith("Job &lt;b&gt;c")
    assert (list(enough.x), list(enough.y)) == ([100, 300, 200, 1], [1000, 1000, 200, 200])


def test_errors_are_shared_out_over_the_jobs_that_ran(worked):
    drawn = traces(worked, "prediction-errors")
    assert list(drawn["Predicted"].y) == [0, 0.2, 0, 0.2, 0.2, 0.2, 0.2]
    assert list(drawn["Requested"].y) == [0, 0, 0, 0.2, 0.4, 0.2, 0.2]


def test_the_curves_end_at_the_totals_in_the_sentence(worked):
    totals = {name: curve.y[-1] for name, curve in traces(worked, "backfilled-jobs").items()}
    assert totals == {"Started": 5, "Backfilled": 1, "Outlived the estimate": 1}
    assert "20% of jobs were underestimated, and 1 of 5 jobs backfilled" in words(worked)


def test_a_large_run_is_sampled_and_says_so(worked, monkeypatch):
    monkeypatch.setattr(prediction, "MOST_POINTS", 3)
    figure = PREDICTION.figures(execute(worked), Progress())["predicted-against-actual"]
    assert len(figure.data[0].x) + len(figure.data[1].x) == 3
    assert "3 jobs at random" in figure.layout.title.text


def test_categories_are_drawn_with_the_chosen_margin():
    scenario = BatchScenario(source="tour", predictor="cluster", categories=3, margin=1.5)
    fitted = execute(scenario).tables["categories"]
    bounds = traces(scenario, "runtime-categories")["Bound: mean + 1.5σ"].x
    assert len(bounds) == 3
    assert list(bounds) == pytest.approx(list(fitted["mean"] + 1.5 * fitted["sigma"]))


def test_too_few_jobs_for_categories_is_explained(worked):
    scenario = worked.replace(predictor="cluster")
    assert "runtime-categories" not in PREDICTION.figures(execute(scenario), Progress())
    assert "Too few jobs" in words(scenario)


def test_moulded_jobs_are_compared_with_their_scaled_requests():
    scenario = BatchScenario(source="tour", policy="adaptive")
    assert execute(scenario).metrics["moulded"]
    drawn = traces(scenario, "prediction-errors")
    assert list(drawn) == ["Requested"]
    assert sum(drawn["Requested"].y[:3]) == 0


def test_the_panel_is_hidden_when_nothing_reads_an_estimate(worked):
    assert PREDICTION.applies(execute(worked))
    assert not PREDICTION.applies(execute(worked.replace(policy="fcfs")))
