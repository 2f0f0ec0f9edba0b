import pytest

from schedscope.engine.studies.papers import find_studies
from schedscope.engine.studies.papers.verdicts import Results
from support.buffers import buffer_run, noise, series_file

(STUDY,) = find_studies("memo-buffer")


@pytest.mark.parametrize(
    ("bias", "error", "verdict"), [(0.05, 0.8, "holds"), (0.2, 1.0, "does not hold")]
)
def test_the_verdicts_follow_the_measurements(bias, error, verdict):
    measured = {
        (figure.name, point.series, point.x): (error if figure.name == "level" else point.x + bias,)
        for figure in STUDY.figures(STUDY.sample)
        for point in figure.points
    }
    assert [claim.judge(Results(measured)).verdict for claim in STUDY.claims] == [verdict] * 2


def test_a_steadily_rising_level_is_forecast_almost_exactly(tmp_path):
    run = buffer_run(
        series_file(tmp_path, 100 + noise(100) / 1e3), capacity=5000, drain=90, horizon=8
    )
    (level,) = (figure for figure in STUDY.figures(STUDY.sample) if figure.name == "level")
    assert 0 < level.measure.read(run) < 0.01
