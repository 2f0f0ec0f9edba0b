import copy
import re

import pytest

from schedscope.engine.labs import get_lab
from support.buffers import buffer_run


@pytest.fixture(scope="module")
def runs():
    options = {"capacity": 25, "drain_ratio": 0.7, "horizon": 4, "tasks": 10, "link": 2}
    deferring = {"policy": "forecast-aware", "processing": "workflows"}
    return {"rate": buffer_run(**options), "workflows": buffer_run(**options, **deferring)}


@pytest.mark.parametrize(
    ("kind", "table", "column", "change", "complaint"),
    [
        ("rate", "pours", "stored", 0.01, "was stored or lost"),
        ("rate", "pours", "lost", 0.01, "although it had room"),
        ("rate", "levels", "tank_0", 0.01, "what came in less what left"),
        ("rate", "levels", "tank_0", 99, "more than its capacity"),
        ("rate", "jobs", "lost", 0.01, "wrong 'lost'"),
        ("rate", "jobs", "start", -60, "'start' before 'submit'"),
        ("rate", "jobs", "start", 60, "idle .* without a deferral"),
        ("rate", "intervals", "end", 60, "held twice"),
        ("rate", "forecasts", "seen", 1, "had not arrived"),
        ("workflows", "jobs", "end", -60, "workflow of .* does not take the time"),
        ("workflows", "jobs", "copying", -1e5, "takes the link while"),
        ("workflows", "deferrals", "risk", -1, "against the policy"),
        ("workflows", "tasks", "start", -0.5, "before its data has arrived"),
        ("workflows", "tasks", "end", 5, "as long as the plans"),
    ],
)
def test_the_audit_catches_a_doctored_run(runs, kind, table, column, change, complaint):
    run = copy.deepcopy(runs[kind])
    assert run.audit.passed
    frame = run.tables[table] if table in run.tables else getattr(run, table)
    frame.loc[3, column] += change
    assert re.search(complaint, "\n".join(get_lab("buffer").audit(run)))
