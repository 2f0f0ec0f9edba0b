import numpy as np
import pytest

from schedscope.dashboard.replay import pack_replay
from schedscope.dashboard.views import figures_of
from support.buffers import buffer_run, noise, series_file


def test_the_lines_of_the_rescaled_range_plot_have_the_estimates_as_slopes():
    run = buffer_run()
    lines = figures_of(run)["rescaled-range"].data[:3]
    slopes = [np.polyfit(np.log(line.x), np.log(line.y), 1)[0] for line in lines]
    assert slopes == pytest.approx([run.metrics["hurst_rs"], run.metrics["hurst"], 0.5])


def test_the_workflow_figure_lasts_as_long_as_the_island_was_held():
    run = buffer_run(
        processing="workflows", layout="distributed", islands=12, tasks=10, capacity=400
    )
    hours = max(max(bar.base + bar.x) for bar in figures_of(run)["workflow"].data)
    assert hours * 3600 == pytest.approx(run.jobs["end"][0] - run.jobs["processing"][0])


def test_the_shortest_series_opens_on_its_only_forecast(tmp_path):
    run = buffer_run(series_file(tmp_path, noise(64)))
    assert run.reasons[run.events["reason"][pack_replay(run)["opening"]]].kind == "forecast"
    assert {"forecast", "capacity"} <= figures_of(run).keys() and "backtest" not in figures_of(run)
