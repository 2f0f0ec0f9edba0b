import re
from functools import cache

import pytest

from schedscope.dashboard.lessons.shelf import BUILT_IN, Shelf
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import MODULES, execute
from schedscope.engine.teaching.formulas import Formulas
from schedscope.engine.teaching.lesson import read_lesson
from schedscope.engine.teaching.rehearsal import rehearse
from support import ROOT
from support.lessons import WRONG, changed


def rehearsed(content):
    with rehearse(read_lesson(content)) as ready:
        return ready


@cache
def example():
    return rehearsed(changed())


def test_the_course_has_every_file_and_every_lab():
    files = (ROOT / "dashboard" / "lessons").glob("*.toml")
    assert sorted(path.stem for path in files) == sorted(BUILT_IN)
    assert {read_lesson(Shelf().content(name)).lab for name in BUILT_IN} == set(MODULES)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_engine_bears_out_each_stated_answer_and_no_other(name):
    lesson = read_lesson(Shelf().content(name))
    with rehearse(lesson) as ready:
        formulas = Formulas(ready.runs)
        for step in lesson.steps:
            truths = [formulas.holds(choice.when) for choice in step.choices]
            assert truths == [choice.right for choice in step.choices]

    # With the mark on the next choice, the same runs must fail the lesson.
    runs, step = iter(ready.runs.values()), lesson.steps[-1]
    marks = [step.choices[index - 1].right for index in range(len(step.choices))]
    moved = [c.model_copy(update={"right": m}) for c, m in zip(step.choices, marks, strict=True)]
    wrong = lesson.model_copy(update={"steps": [step.model_copy(update={"choices": moved})]})
    with pytest.raises(InputError, match="marked right"), rehearse(wrong, lambda _: next(runs)):
        pass


def test_figures_and_moments_are_those_worked_by_hand():
    # In order, the jobs start at 0, 10 and 70 min. With C first, at 0, 15 and 10.
    ready = example()
    (step,) = ready.steps
    assert step.text[0].endswith("the mean wait is 25 min 40 s.")
    assert step.explanation == [
        "C gains 1 h and B loses only 5 min, so the mean falls to 7 min 20 s."
    ]
    assert step.table[::3] == [["", "Arrives", "Runs"], ["C", "2 min", "5 min"]]
    assert (step.ask.runs, step.ask.steps) == (["fifo"], [3])
    said = [
        ready.runs[run].describe(at)
        for run, at in zip(step.show.runs, step.show.steps, strict=True)
    ]
    assert [sentence[:14] for sentence in said] == ["Job B is first", "Job C is first"]


def test_figures_and_moments_follow_a_change_of_input():
    (step,) = rehearsed(changed(("B,1,4,60\n", "B,1,4,30\nX,1,4,30\n"))).steps
    assert step.ask.steps == [4]
    assert step.explanation[0].startswith("C gains 1 h and B loses only 5 min")


@pytest.mark.parametrize(
    ("keys", "step"),
    [
        ('event = "finish", nth = 2', 6),
        ('event = "finish", nth = 2, settle = true', 7),
        ('event = "start", since = "11 * minute"', 7),
        ('job = "B", nth = -1', 6),
    ],
)
def test_a_moment_is_found_in_the_log(keys, step):
    # The log: A arrives and starts; B and C arrive; A ends, B starts; B ends, C starts; C ends.
    ready = rehearsed(changed(('event = "submit", job = "C"', keys)))
    assert ready.steps[0].ask.steps == [step]


def test_a_wrong_answer_fails_with_the_engines_figures():
    with pytest.raises(InputError) as refused:
        rehearsed(WRONG)
    assert "is marked right, but is false" in str(refused.value)
    assert "short.mean_wait = 440, fifo.mean_wait = 1540" in str(refused.value)


def test_a_run_that_fails_its_audit_fails_the_lesson():
    def spoilt(scenario):
        run = execute(scenario)
        run.audit = type(run.audit)(("Two jobs share a node.",))
        return run

    with pytest.raises(InputError, match="share a node"), rehearse(read_lesson(changed()), spoilt):
        pass


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 2", "version = 3", "newer SchedScope"),
        ("version = 2", "", "no format version"),
        ("question =", 'number = "fifo.jobs"\nquestion =', "either 'choices' or a 'number'"),
        ("question =", 'given = ["fifo.jobs == 4"]\nquestion =', "given 1: It does not hold"),
        ("[runs]", "[runs", "not valid TOML"),
        (
            "question =",
            "qestion =",
            "In step 1: There is no key 'qestion'. Did you mean 'question'",
        ),
        ("when =", "wen =", "In step 1, choice 1: There is no key 'wen'"),
        ('job = "C" }', 'jb = "C" }', "In step 1, ask: There is no key 'jb'"),
        ("summary =", "# ", "In the lesson: The key 'summary' is missing"),
        ("right = true", "right = 7", "In step 1, choice 2, right: It should be"),
        (", right = true", "", "0 choices have right = true"),
        ('when = "short.mean_wait < fifo.mean_wait", ', "", "needs a condition"),
        ("short.mean_wait < fifo.mean_wait", "1 < 2", "asks nothing of a run"),
        ("short.mean_wait == fifo", "short.mean_wait != fifo", "true, but not marked right"),
        ("It stays the same", "It falls", "Two choices read the same"),
        ("question =", 'checks = ["fifo.jobs == 4"]\nquestion =', "check 1: It does not hold"),
        ('event = "submit"', 'event = "reserve"', "Choose from: submit, start, finish"),
        ('job = "C" }', 'job = "C", nth = 2 }', "has 1 such events"),
        ('job = "C" }', 'job = "C", zoom = [9, 3] }', "two rising times"),
        ('job = "C" }', 'job = "Z" }', "no job 'Z'. Choose from: A, B, C"),
        ('beside = "fifo"', 'beside = "fifi"', "In step 1, show: There is no run 'fifi'"),
        ('"shortest" }', '"shortish" }', "In run short: There is no queue order"),
        ("short = {", "hour = {", "could not use that name"),
        ("runtime:duration", "runtime:duraton", "Did you mean 'duration'"),
        ("{fifo.mean_wait}", "{fifo.mean_wait", "In step 1, text: A '{' has no partner"),
        ("job,submit (min),size,runtime (min)", "a,b,c,d", "In run fifo: "),
        ('"jobs.csv" =', '"../jobs.csv" =', "cannot be called"),
        ('"jobs.csv" =', '"Nul.csv" =', "cannot be called"),
        ('"jobs.csv" =', '"jobs.csv." =', "cannot be called"),
        ('"jobs.csv" =', '"Jobs.csv" = ""\n"jobs.csv" =', "Two inputs are called"),
        ("machine = 4", f"source = '{ROOT / 'sample_traces' / 'tour.swf'}'", "no input or sample"),
        ("machine = 4", "source = 'log@0123456789abcdef'", "no input or sample"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_cause(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        rehearsed(changed((old, new)))


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{fifo.wait[C] / minute}", "68"),
        ("{-fifo.start['B'] + 2 * max(1, abs(-400), 3)}", "200"),
        ("{fifo.queue_length(5 * minute):job} on {fifo.resources:node}", "2 jobs on 4 nodes"),
        ("{short.order}, {fifo.utilization}, {fifo.end[C]:clock}", "shortest, 100%, 01:15:00"),
        ("{{fifo}}", "{fifo}"),
    ],
)
def test_a_figure_is_worked_out(text, filled):
    assert Formulas(example().runs).fill(text) == filled


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("fifo.jobs * 0.1 == 0.3", True),
        ("0 <= fifo.start[A] < fifo.start[B] <= fifo.start[C]", True),
        ("fifo.start[C] > fifo.start[B] > fifo.start[B]", False),
        ("fifo.jobs == 9 or not fifo.backfilled[C]", True),
        ("fifo.jobs >= 3 and short.order != 'shortest'", False),
    ],
)
def test_a_condition_is_judged(condition, truth):
    assert Formulas(example().runs).holds(condition) is truth


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("fifo.__class__", "no metric or option"),
        ("fifo.source", "no metric or option"),
        ("fifo.jobs.real", "cannot hold"),
        ("print(1)", "cannot hold"),
        ("[job for job in fifo.jobs]", "cannot hold"),
        ("9 ** 9 ** 9", "cannot hold"),
        ("'a' * 9", "is text"),
        ("fifo.order < 1", "text with a number"),
        ("fifo.jobs / 0", "has no value"),
        ("fifo.promised[A]", "has no value"),
        ("fifo.strat[A]", "Did you mean 'start'"),
        ("fifo.fill(0)", "no curve"),
        ("fifo", "means nothing alone"),
        ("not fifo.jobs", "not true or false"),
        (r"'\ud800'", "backslash"),
        ("fifo.jobs = 3", "Cannot read the formula"),
        ("-" * 390 + "1", "too many parts"),
    ],
)
def test_a_formula_reaches_only_the_results(formula, message):
    with pytest.raises(InputError, match=message):
        Formulas(example().runs).fill(f"{{{formula}}}")
