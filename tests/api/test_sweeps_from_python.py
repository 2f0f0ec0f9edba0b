import numpy as np

import schedscope as ss
from support.sweeps import busy_log


def test_a_row_opens_as_the_run_that_made_it():
    seen = []
    result = ss.sweep(
        "teaching",
        {"policy": ["fcfs", "easy"], "load": np.linspace(1, 2, 2)},
        windows=2,
        progress=lambda share, text: seen.append(share),
    )
    assert len(result.table) == 8 and result.failures.empty and seen[-1] == 1
    assert result.run(5).metrics["mean_wait"] == result.table["mean_wait"][5]
    assert result.summary("p95_wait", "policy=easy")["verdict"].tolist()[2:] == ["baseline"] * 2


def test_the_figures_plot_the_tables_values(tmp_path):
    result = ss.sweep(
        busy_log(tmp_path).source, ["machine=24,12,16", "policy=fcfs,easy"], windows=3
    )
    means = result.table.groupby(["policy", "machine"])["utilization"].mean()["easy"] * 100
    figures = result.figures("utilization")
    easy = figures["curves"].data[1]
    assert (easy.name, easy.x) == ("policy=easy", (12, 16, 24))
    assert np.allclose(easy.y, means)
    assert np.allclose(figures["heatmap"].data[0].z[1], means[["24", "12", "16"]])


def test_a_search_answers_with_a_value_that_can_be_simulated(tmp_path):
    log = busy_log(tmp_path).source
    found = ss.search(log, {"machine": range(12, 80)}, "max_wait<=0")
    assert ss.simulate(log, machine=found.value).metrics["max_wait"] == 0
    assert ss.simulate(log, machine=found.value - 1).metrics["max_wait"] > 0
    assert len(found.figures()["max_wait"].data[0].x) == len(found.tried)


def test_a_reproduction_has_a_run_and_a_mark_for_each_point():
    result = ss.reproduce("hu-fig2")
    assert result.verdicts["verdict"].tolist() == ["holds", "holds"]
    assert result.run(2).scenario["fso"] == 2
    ours, published, _ = result.figures()["hu-fig2/together"].data
    assert (ours.y, published.y) == ((2, 2, 3, 3, 3), (2, None, None, None, 3))
