"""Nothing changes, or fails to change, without a word."""

from dataclasses import replace

import pytest

from schedscope.dashboard.components.form_values import read_despite_mistakes
from schedscope.dashboard.workbench.choosing import with_source, with_source_and_site
from schedscope.dashboard.workbench.pickers import opened, source_choices
from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.core.units import percent
from schedscope.engine.labs import execute
from schedscope.engine.studies import compare
from schedscope.engine.studies.papers import find_studies
from schedscope.engine.studies.papers.reproduction import ours_heading, reproduce_all
from schedscope.engine.studies.reporting import about_results, notes
from support.clients import form_of

JOBS = b"job_id,submit,runtime,size,requested\n1,0,600,2,900\n2,5,300,1,600\n3,9,60,1,120\n"


def stored(content, name, lab="batch"):
    return library.add_content(content, name, lab).reference


def run_of(lab, source, **options):
    return execute(sharing.from_page(lab, {"source": source, **options}))


def told(run):
    return [line for notice in about_results([run]) for line in notice.lines()]


def test_an_edit_is_told_with_the_request_that_it_cannot_have():
    run = run_of("batch", stored(JOBS, "jobs.csv"), edits="1:requested=60")
    assert told(run) == [
        "Edited run. Job 1 has request 1 min (was 15 min).",
        "Job 1's request of 1 min is raised to its runtime, 10 min. Overrun can kill it instead.",
    ]
    assert about_results([run])[0].undo == {"edits": None}
    plain = execute(run.scenario.replace(edits=None))
    assert about_results([plain, run], "AB")[0].undo == {"edits": None}
    assert about_results([run, plain], "AB")[0].undo is None  # the form is B's
    killed = execute(run.scenario.replace(overrun="kill"))
    assert told(killed)[-1] == "Job 1 is killed at its request of 1 min, 9 min before it would end."


def test_each_of_several_edits_can_be_taken_back_alone():
    edits = "1:size=1;2:drop;3:size=2;7:submit=1,runtime=5,size=1"
    (notice,) = about_results([run_of("batch", stored(JOBS, "jobs.csv"), edits=edits, first=2)])
    assert [*notice.lines()] == [
        "Edited run, with changes to 4 jobs.",
        "  Job 1 has size 1 (was 2).",
        "  Job 2 was dropped.",
        "  Job 3 is not among the jobs that are replayed, so its edit changes nothing.",
        "  Job 7 was added.",
    ]
    assert notice.details[1].undo == {"edits": edits.replace("2:drop;", "")}


@pytest.mark.parametrize(
    ("lab", "source", "options", "words"),
    [
        ("batch", "teaching", {"branch": "60:placement=best-fit"}, "00:01:00 changes nothing"),
        ("batch", "teaching", {"branch": "999999:policy=fcfs"}, "the run is over by then"),
        ("batch", "teaching", {"branch": "60:policy=fcfs"}, None),
        ("feedback", "equal-tasks", {"events": "9000:fail:P2"}, "before 9000:fail:P2 can happen"),
        ("feedback", "equal-tasks", {"events": "9:slow:P2=2"}, None),
        ("workflow", "layered", {"tasks": 5, "width": 50}, "50 is not reached with 5 tasks"),
    ],
)
def test_what_cannot_take_effect_is_told(lab, source, options, words):
    found = told(run_of(lab, source, **options))
    assert [words in line for line in found] == [True] if words else found == []


def test_an_option_that_does_not_apply_is_noted_unless_a_branch_uses_it():
    plain, idle = run_of("workflow", "topcuoglu"), run_of("workflow", "topcuoglu", generations=5)
    assert idle.metrics == plain.metrics and notes(plain) == [*plain.input.notices]
    assert notes(idle)[-1].endswith("without effect beside the other settings: Generations.")
    waiting = run_of("batch", "teaching", policy="fcfs", backfill_order="shortest")
    assert "without effect" in notes(waiting)[-1]
    assert "without effect" not in notes(execute(waiting.scenario.branched(60, policy="easy")))[-1]


@pytest.mark.parametrize(
    ("content", "kept", "said"),
    [
        ("id,cost,parents,data\na,3,,\nb,4,a,100\n", {"speeds": "4x2", "bandwidth": 1e8}, ""),
        ("id,cost,parents,transfer\na,3,,\nb,4,a,2\n", {"speeds": "4x2"}, "Bandwidth (100000000)"),
        ("id,P1,P2,parents,data\na,3,2,,\nb,4,1,a,100\n", {"bandwidth": 1e8}, "Speeds (4x2)"),
    ],
)
def test_another_workflow_keeps_the_platform_as_far_as_it_can(content, kept, said):
    before = sharing.from_query("workflow", {"speeds": "4x2", "bandwidth": "1e8"})
    source = stored(content.encode(), "tasks.csv", "workflow")
    after, words = with_source(before, source)
    assert after.settings() == {"source": source, **kept}
    assert words == (f"Cleared: {said}.",) * bool(said)


def test_another_log_clears_the_user_s_settings_aloud_and_a_sample_s_quietly():
    source, opening = stored(JOBS, "jobs.csv"), sharing.from_query("batch", {})
    assert opening.machine and with_source_and_site(opening, source).said == ()
    before = opening.replace(machine="1600", edits="1:drop")
    notice = opened((*form_of("batch", before.settings()), "-"), source)["notice"]
    assert notice["text"] == "Cleared: Edits (1:drop) and Machine (1600)."
    assert with_source_and_site(before, source).scenario.replace(**notice["undo"]) == before


def test_only_the_mistake_in_a_form_is_given_up():
    form = form_of("batch", {"source": "teaching", "policy": "fcfs", "load": "lots"})
    scenario, said = read_despite_mistakes(*form)
    assert scenario.settings() == {"source": "teaching", "policy": "fcfs"}
    assert said == "Cleared, as not valid: Load factor (lots)."


def test_a_renamed_log_is_one_input():
    old = stored(JOBS, "jobs.csv")
    new = library.rename(old.partition("@")[2], "March").reference
    runs = [run_of("batch", old, policy="fcfs"), run_of("batch", new, load=50)]
    assert compare.labels(runs) == ["A: load 1, policy fcfs", "B: load 50, policy easy"]
    assert len(compare.job_changes(*runs)) == 3
    own = [each for each in source_choices("batch", old) if "@" in each["value"]]
    assert [(each["value"], each["label"]) for each in own] == [(old, "March")]


def test_two_logs_of_one_name_are_told_apart(tmp_path):
    contents = JOBS, JOBS + b"4,9,60,1,120\n"
    sources = [stored(content, "jobs.txt") for content in contents]
    menu = {each["value"]: each["label"] for each in source_choices("batch", sources[0])}
    labels = compare.labels([run_of("batch", source) for source in sources])
    assert labels == [f"A: {menu[sources[0]]}", f"B: {menu[sources[1]]}"]
    assert menu[sources[0]] != menu[sources[1]]

    paths = [tmp_path / folder / "jobs.txt" for folder in "ab"]
    for path, content in zip(paths, contents, strict=True):
        path.parent.mkdir()
        path.write_bytes(content)
    runs = [execute(sharing.open_scenario(path, "batch", {})) for path in paths]
    assert compare.labels(runs) == ["A: jobs.txt", "B: jobs.txt (file 2)"]


def test_a_mean_s_link_gives_the_figure_of_the_run_that_it_opens():
    (study,) = find_studies("memo-sandwich")
    whole = study.figures(study.sample)[0]
    point = replace(whole.points[0], scenario=whole.points[0].scenario.replace(tasks=20), repeats=3)
    figure = replace(whole, points=[point])
    (result,) = reproduce_all([replace(study, figures=lambda _: [figure])])
    gap = execute(point.scenario).metrics["gap"]
    assert percent(gap) != percent(result.ours(figure, point))
    assert result.opened(figure, point) == f"the first of 3, which gives {percent(gap)}"
    assert ours_heading(figure) == "Ours, mean of 3 runs"
