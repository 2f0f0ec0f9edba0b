import json

import pandas as pd
import pptx

import schedscope as ss
from support.briefs import charts_in
from support.buffers import BURST, plan_file

OPTIONS = {"speeds": "1", "storage_price": "$100/TB", "island_price": "60k", "islands": 1}
FLAGS = [word for name, value in OPTIONS.items() for word in (f"--{name.replace('_', '-')}", value)]


def test_the_command_its_files_and_python_agree(cli, tmp_path):
    path = plan_file(tmp_path, BURST, name="<b>june.csv")
    files = "--report", "brief.html", "--slides", "brief.pptx", "--out", "pairs.csv"
    code, text, _ = cli("size", path, *FLAGS, *files)
    found, sizing = json.loads(cli("size", path, *FLAGS, "--json")[1]), ss.size(path, **OPTIONS)
    page = (tmp_path / "brief.html").read_text("utf-8")
    assert code == 0 and found["recommended"] == sizing.recommended
    assert all(sizing.findings()[0] in each for each in (text, page, found["headline"]))
    assert "&lt;b&gt;june" in page and "<b>june" not in page and str(tmp_path) not in page
    assert "<b>2.50</b>" in page
    pd.testing.assert_frame_equal(pd.read_csv("pairs.csv"), sizing.pairs, check_dtype=False)
    (chart,) = charts_in(pptx.Presentation("brief.pptx"))
    assert [each.values for each in chart.series] == [(3.5, 2.5, 2.5), (3.5, 4, 3)]

    assert (sizing.run().metrics["peak_fill"], sizing.run().metrics["lost"]) == (1, 0)
    marks = {each.name: (*each.x, *each.y) for each in sizing.figures()["costs"].data}
    assert (marks["Current"], marks["Cheapest"]) == ((1, 410_000), (2, 370_000))


def test_a_series_and_a_missing_file_are_refused(cli):
    assert "needs an observing plan" in cli("size", "ska-low")[2]
    code, _, error = cli("size", "nowhere.csv")
    assert code == 2 and "nowhere.csv" in error
