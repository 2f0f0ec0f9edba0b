import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.traces import editing
from schedscope.engine.traces.load import load_trace
from support import logs
from support.logs import as_read


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "log").write_text(logs.sacct(), "utf-8")
    return BatchScenario(source=str(tmp_path / "log"), since="30", load=2, users="!zoë")


def test_the_table_shows_the_times_that_edits_set(scenario):
    edited = editing.with_cells(scenario, [("44", "submit", "20min"), ("44", "requested", None)])
    jobs = editing.editable_jobs(edited)
    assert jobs["submit"].tolist() == [30, 1200, 110_000]
    assert jobs["requested"].isna().tolist() == [False, True, False]


def test_dropping_an_added_job_leaves_no_edit(scenario):
    added = editing.with_new_job(scenario)
    assert as_read(load_trace(added))[-1] == ["46", 54_985, 3000, 3, 3600]
    assert editing.without(added, ["46"]) == scenario


def test_a_saved_log_replays_the_same_jobs_on_the_same_machine(scenario):
    edited = editing.without(scenario, ["42"])
    saved = editing.saved(edited, 8)
    assert (saved.machine, saved.edits, saved.load) == ("8", None, 1)
    assert load_trace(saved).jobs.equals(load_trace(edited).jobs)


def test_pseudonyms_keep_the_selection_and_hide_its_names(scenario):
    concealed = editing.with_pseudonyms(scenario, True)
    assert concealed.users == "!user-3"
    assert as_read(load_trace(concealed)) == as_read(load_trace(scenario))
    with pytest.raises(InputError, match="names a user"):
        load_trace(editing.with_cells(concealed, [("42", "user", "ben")]))
