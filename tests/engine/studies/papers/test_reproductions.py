import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.studies.papers import all_papers, find_studies
from schedscope.engine.studies.papers.inputs import choose_input
from schedscope.engine.studies.papers.verdicts import below, tally
from support import shared
from support.papers import reproduce, verdicts_on
from support.sweeps import busy_log

GAIA = "traces/UniLu-Gaia-2014-2.swf.gz"


def study(name):
    return find_studies(name)[0]


@pytest.mark.parametrize(
    ("held", "verdict"),
    [(4, "holds"), (3, "partly holds"), (2, "partly holds"), (1, "does not hold")],
)
def test_a_verdict_follows_the_share_of_cases_that_hold(held, verdict):
    judgement = tally({f"case {n}": n < held for n in range(4)}, "Lower")
    assert judgement.verdict == verdict
    assert judgement.evidence.startswith(f"Lower in {held} of 4 cases")


def test_a_tie_is_not_an_improvement():
    assert below(98, 100) and not below(99.5, 100) and not below(0, 0)


def test_names_are_unique_and_a_paper_stands_for_its_studies():
    names = [each.name for paper in all_papers() for each in (paper, *paper.studies)]
    assert len(names) == len(set(names))
    assert [each.name for each in find_studies("hu")] == [f"hu-fig{n}" for n in range(2, 11)]
    with pytest.raises(InputError, match="Did you mean 'hu-fig5'"):
        find_studies("hu-figure5")


def test_three_jobs_run_together_only_with_optical_links():
    result = reproduce("hu-fig2")
    assert result.table()["ours"].tolist() == [2, 2, 3, 3, 3]
    assert {judgement.verdict for _, judgement in result.verdicts} == {"holds"}


def test_the_sketch_of_the_adaptive_policy_makes_each_move_once():
    results = reproduce("hu-fig3").results
    assert results.curve("moves", "Adaptive") == {"Expanded": 1, "Shrunk": 1, "Backfilled": 1}
    # Rigid, the 25-node job waits an hour and the last one 90 minutes.
    work = 8 * 3600 + 12 * 1200 + 25 * 1800 + 4 * 300
    assert results.value("use", "5×5 torus", "Rigid") == pytest.approx(work / (25 * 5700))


@pytest.mark.parametrize("name", [f"hu-fig{n}" for n in (4, 5, 6, 9, 10)] + ["cui-backfill"])
def test_a_study_runs_on_any_log_and_says_that_it_is_not_the_papers(name, tmp_path):
    result = reproduce(name, busy_log(tmp_path, jobs=15).source)
    assert "busy.csv, not on the paper's log" in result.input.note
    assert not result.violations
    assert all(judgement.evidence for _, judgement in result.verdicts)


def test_a_point_is_the_run_that_it_opens(tmp_path):
    result = reproduce("cui-backfill", busy_log(tmp_path).source)
    for point in result.points():
        if point["figure"] == "wait":
            settings = {key: value for key, value in point["scenario"].items() if key != "lab"}
            assert execute(BatchScenario.parse(settings)).metrics["mean_wait"] == point["ours"]


def test_the_papers_own_values_bear_out_its_claims():
    assert verdicts_on("hu-fig7", lambda point: point.published) == ["holds", "holds"]
    assert verdicts_on("hu-fig6", lambda point: point.published) == ["holds", "holds"]
    assert verdicts_on("hu-fig7", lambda point: 1 / point.published) == ["does not hold"] * 2


@pytest.mark.parametrize("name", ["hu-fig5", "hu-fig8", "hu-fig9", "hu-fig10", "cui-backfill"])
def test_no_claim_of_a_gain_holds_when_every_run_is_alike(name):
    found = verdicts_on(name, lambda *_: 100.0)
    assert set(found[:3]) == {"does not hold"}


def test_the_real_log_is_taken_from_the_library_when_it_is_there(tmp_path):
    figure = study("hu-fig5")
    fallback = choose_input(figure)
    assert (fallback.source, fallback.original) == ("gaia-like", False)
    assert "synthetic sample" in fallback.note
    busy_log(tmp_path)
    entry = library.add(tmp_path / "busy.csv", "renamed", "batch", "UniLu-Gaia-2014-2. Credit.")
    assert (choose_input(figure).source, choose_input(figure).original) == (entry.reference, True)
    assert not choose_input(figure, "tour").original


def test_gaias_sizes_are_those_that_the_paper_states():
    result = reproduce("hu-fig4", str(shared(GAIA)))
    assert result.input.original
    assert result.results.value("sizes", "Jobs", 16) == 0.821
