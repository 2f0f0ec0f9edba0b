import base64
import gzip
import json
import re

import pytest

from schedscope.dashboard import moments, replay
from schedscope.dashboard.app import create_app
from schedscope.engine.core.errors import InputError

TOUR = {"caption": 'Ünï "quoted"\n', "runs": ["v=1&source=tour"], "step": 300, "zoom": [0, 9.5]}


def test_a_saved_sequence_reads_back_the_same():
    given = moments.from_json(json.dumps([TOUR, {"lab": "workflow", "runs": ["", ""], "time": 2}]))
    assert moments.from_toml(moments.to_toml(given).encode()) == given


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2", "newer SchedScope"),
        ("version = 1\nsource = 'tour'", "no [[moment]]"),
        ("version = 1\nmoment = 3", "a list of at most"),
        ("version = 1\ntitle = ''\n[[moment]]\nruns = ['']", "no setting 'title'"),
        ("version = 1\n[[moment]]\nruns = ['']\n[[moment]]\nstep = 1", "Moment 2, 'runs'"),
        ("version = 1\n[[moment]]\nruns = ['']\ntime = nan", "Moment 1, 'time'"),
        ("version = 1\n[[moment]]\nruns = ['']\nlab = 'bacth'", "Did you mean 'batch'"),
        (f"version = 1\n[[moment]]\nruns = ['source={__file__}']", "only samples and files"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        moments.from_toml(text.encode())


def test_a_run_s_report_carries_the_moments_and_the_parts_they_need(monkeypatch):
    monkeypatch.setattr(replay, "WINDOW_WEIGHT", 40)
    client = create_app().server.test_client()
    form = {"moments": json.dumps([TOUR, TOUR | {"step": 5}]), "step": 2}
    page = client.post("/api/batch/report.html?scenario=source%3Dteaching", data=form).text
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r'"text/plain">(.*?)<', page)[1])))
    assert [(each["lanes"], each["step"]) for each in data["moments"]] == [
        ([0], 2),
        ([1], 300),
        ([1], 5),
    ]
    parts = [each["windows"][each["window"]] for each in data["runs"][1]["windows"]]
    assert len(parts) == 5 < len(data["runs"][1]["windows"][0]["windows"])
    assert parts[-1]["first"] <= 300 < parts[-1]["end"]
    assert "# Moment 3\nschedscope run tour" in page
    assert page.count("The audit passed: ") == 1  # the moments share that with the report's run


def test_a_moment_of_a_what_if_gives_the_verdict_of_its_unchanged_scenario():
    client = create_app().server.test_client()
    asked = json.dumps([{"runs": ["v=1&source=busy-site&machine=416&load=1.2"]}])
    tiles = dict(client.post("/api/moments/headline", data=asked).json["tiles"])
    assert tiles["Vs. the record"] == "what-if (unchanged: too short)"
    page = client.post("/api/moments/report.html", data={"moments": asked}).text
    assert "Moment 1: Likely cause: without a site" in page and "fewer in service" not in page
