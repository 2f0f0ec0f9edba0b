import base64

import numpy as np
import pytest

from schedscope.dashboard.figures.graph_layout import (
    GROUP_COLUMNS,
    GROUP_ROWS,
    by_group,
    by_task,
    is_readable,
)
from schedscope.dashboard.packing import to_json
from schedscope.dashboard.replay import pack_replay
from schedscope.dashboard.views import figures_of, workflow
from support.workflows import plan


@pytest.fixture
def table(tmp_path):
    def write(rows):
        path = tmp_path / "tasks.csv"
        path.write_text("\n".join(["task,cost,parents,group", *rows]))
        return path

    return write


def unpacked(packed):
    return np.frombuffer(base64.b64decode(packed["base64"]), "<" + packed["packed"])


def test_the_layout_untangles_chains_that_the_file_lists_crosswise(table):
    run = plan(table(["a,1,,", "b,1,,", "c,1,,", "z,1,c,", "y,1,b,", "x,1,a,"]))
    _, nodes, links = by_task(run)
    rows = nodes["row"].to_numpy()
    assert (rows[links["source"]] == rows[links["target"]]).all()


def test_the_critical_links_join_the_critical_path():
    links = by_task(plan()).links
    critical = links.loc[links["critical"], ["source", "target"]].to_numpy().tolist()
    assert critical == [[0, 1], [1, 8], [8, 9]]


def test_a_wide_pipeline_is_grouped_by_kind():
    run = plan("imaging", tasks=505)
    _, nodes, links = by_group(run)
    assert not is_readable(run) and is_readable(plan("imaging"))
    assert nodes["label"].tolist()[:4] == ["ingest", "flag", "calibrate", "grid"]
    assert nodes["tasks"].tolist()[:5] == [1, 100, 100, 100, 1]
    assert links["edges"].sum() == len(run.tables["edges"])


def test_deep_or_varied_workflows_keep_to_a_few_groups_and_lose_no_task(table):
    varied = table(f"t{task},1,,kind {'abcdefghij'[task % 10]}" for task in range(95))
    for run in plan("layered", tasks=900, width=9), plan("fork-join", tasks=400), plan(varied):
        node_of, nodes, _ = by_group(run)
        assert nodes["column"].max() < GROUP_COLUMNS and nodes["rows"].max() <= GROUP_ROWS
        assert not nodes.duplicated(["column", "row"]).any()
        assert len(node_of) == nodes["tasks"].sum() == len(run.jobs)
    assert nodes.set_index("label")["tasks"]["others"] == 55


def test_a_large_run_sends_the_offer_taken_and_the_best_other(monkeypatch):
    monkeypatch.setattr(workflow, "MOST_OFFERS", 1)
    offers = pack_replay(plan(algorithm="round-robin"))["extra"]["offers"]
    assert offers["each"] == 2
    assert unpacked(offers["processor"])[:2].tolist() == [0, 2]
    assert unpacked(offers["finish"])[:2].tolist() == [14, 9]


def test_the_other_algorithms_are_run_from_the_run_after_its_file_is_gone(table):
    path = table(["a,6,,", "b,6,,", "c,3,a b,"])
    run, dealt = plan(path), plan(path, algorithm="round-robin")
    path.unlink()
    (bars,) = figures_of(run)["algorithms"].data
    assert dict(zip(bars.y, bars.x, strict=True))["round-robin"] == dealt.metrics["makespan"] == 7.5


@pytest.mark.parametrize("algorithm", ["heft", "genetic", "best"])
def test_one_task_of_no_length_can_be_drawn_and_its_name_stays_text(table, algorithm):
    run = plan(table(["<b>x,0,,"]), algorithm=algorithm, speeds=1, generations=0, noise=0.1)
    figures = figures_of(run)
    assert figures["graph"].data[-1].text == ("&lt;b&gt;x",)
    assert sum(figures["spread"].data[0].y) == 200
    assert ("convergence" in figures) == (algorithm != "heft")
    assert "<b>x" not in to_json(pack_replay(run))
