"""Wherever slowdown is compared, the longest wait stands beside it."""

import pytest

import schedscope as ss
from schedscope.dashboard.components.headline import headline
from schedscope.engine.studies.papers import all_papers
from schedscope.engine.studies.reporting import SLOWDOWNS
from schedscope.engine.studies.sweep.findings import summary_rows
from support import plans
from support.sweeps import write_log

# Under saf the second job waits 49 s for all the others. Under fifo none waits over 18 s.
JOBS = [(0, 10, 3), (1, 10, 4), *((at, 10, 3) for at in (2, 12, 22, 32))]


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "log.csv", JOBS)


def test_in_a_comparison_and_against_a_baseline(log):
    fifo, saf = (ss.simulate(log, machine=4, order=order) for order in ("fifo", "saf"))
    assert "Longest wait rises from 18 s in A to 49 s in B." in ss.compare(fifo, saf).findings()
    tiles = [tile.id for tile in headline(saf._run, fifo.metrics)]
    assert tiles[tiles.index("metric-mean_bounded_slowdown") + 1] == "metric-max_wait"


def test_a_sweeps_figure_has_the_longest_of_any_window(tmp_path):
    log = write_log(tmp_path / "two.csv", [*JOBS, (1000, 10, 1)])
    sweep = ss.sweep(log, "order=fifo,saf", windows=2, machine=4, workers=1)
    assert list(sweep.figures("mean_bounded_slowdown")["longest-wait"].data[0].y) == [18, 49]


def test_in_a_sweep_and_a_search(log):
    options, metric = {"machine": 4, "workers": 1}, "mean_bounded_slowdown"
    sweep = ss.sweep(log, "order=fifo,saf", **options)
    assert sweep.summary(metric)["max_wait"].tolist() == [18, 49]
    assert "longest wait 49 s" in sweep.findings(metric)[0]
    assert list(sweep.figures(metric)["longest-wait"].data[0].y) == [18, 49]
    assert [row[-1] for row in summary_rows(sweep._sweep, metric, ("order", "fifo"))[1]] == [
        "18 s",
        "49 s",
    ]
    header, rows = ss.search(log, "order=fifo,saf", f"{metric}<=9", **options)._search.rows()
    assert [row[header.index("Longest wait")] for row in rows] == ["18 s", "49 s"]


def test_in_a_plan(tmp_path):
    study = plans.study_of(tmp_path, {"name": "More", "machine": 6}, measure=SLOWDOWNS[0])
    ones = [[1.0] * len(row) for row in study._cells]
    longest = [[600.0] * len(ones[0]), [60.0] * len(ones[0])]
    brief = plans.brief_of(plans.fill(study, ones, mean_bounded_slowdown=ones, max_wait=longest))
    table = next(section.table for section in brief.sections if section.title == "The options")
    column = [cell.text for cell in table.header].index("Longest wait")
    assert table.rows[0][column].text == "10 min"


def test_in_the_papers():
    measures = [
        [figure.measure for figure in study.figures(study.sample)]
        for paper in all_papers()
        for study in paper.studies
        if study.name in ("hu-fig8", "cui-backfill")
    ]
    assert [each.count("max_wait") for each in measures] == [2, 1]
