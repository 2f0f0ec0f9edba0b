import json
import re

import openpyxl
import pytest

import schedscope as ss
from schedscope.dashboard.lessons.shelf import Shelf
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.quantities import read
from schedscope.engine.tables import read_content
from schedscope.engine.teaching.homework.assignment import assign
from schedscope.engine.teaching.homework.inputs import retimed, shown
from schedscope.engine.teaching.homework.papers import make_papers
from schedscope.engine.teaching.homework.students import Student, read_students
from schedscope.engine.teaching.lesson import read_lesson
from schedscope.engine.teaching.rehearsal import rehearse
from support.homework import data_of, decoded, jobs_in
from support.lessons import EXAMPLE, changed, numbered

SEED = "the-lecturers-secret"
A_LESSON_OF_EACH_KIND = (
    "backfilling",
    "draining",
    "critical-path",
    "convex-io",
    "long-memory",
    "look-ahead",
)
FEW = ("[[steps]]", "[homework]\ndraws = 2\n\n[[steps]]")


@pytest.fixture(autouse=True)
def first_sound_draw(monkeypatch):
    monkeypatch.setattr("schedscope.engine.teaching.homework.papers.LOOKS", 1)


def papers(content, count=3, rounds=()):
    students = [Student(name=f"s{number}") for number in range(count)]
    return make_papers(assign(content, students, SEED, rounds)[0], Progress())


def test_each_answer_is_the_one_worked_out_from_what_the_student_is_shown():
    # C runs as long as B or less, so shortest first leaves the mean wait or lowers it.
    content = changed(
        ("B,1,4,60\nC,2,4,5", "B,1,4,$b\nC,2,4,$c"),
        ("[[steps]]", '[vary]\n"b c" = ["60 5", "30 30", "45 45", "20 7"]\n\n[[steps]]'),
    )
    made, answers = papers(content, 8), set()
    for paper in made.papers:
        (question,) = paper.questions
        (_, _, a), (b_comes, _, b), (c_comes, _, c) = jobs_in(question).values()
        choice, number = paper.parts.values()
        assert 0 < b_comes < c_comes < a
        assert choice.answer() == ("It falls" if c < b else "It stays the same")
        assert question["parts"][0]["choices"][int(choice.entry()) - 1] == choice.answer()
        assert number.figure.value == pytest.approx(20 * (2 * a + min(b, c) - b_comes - c_comes))
        assert {block["end"] for block in question["pictures"][0]["blocks"]} == {60 * c_comes}
        answers.add((choice.answer(), choice.entry(), number.answer()))
    choices, places, figures = map(set, zip(*answers, strict=True))
    assert (len(choices), len(places)) == (2, 2) and len(figures) >= 6


@pytest.mark.parametrize("name", A_LESSON_OF_EACH_KIND)
def test_a_built_in_lesson_gives_files_with_no_answers(name, tmp_path):
    content = Shelf().content(name)
    if b"draws =" in content:  # its runs are slow, so the first step and run stand for all
        head, first, *_ = content.split(b"[[steps]]")
        content = re.sub(rb"(\[runs\]\n.*\n)(.+\n)+", rb"\1", head) + b"[[steps]]" + first
    (tmp_path / "lesson.toml").write_bytes(content)
    (path,) = ss.homework(tmp_path / "lesson.toml", ["s"], tmp_path, seed=SEED).files.values()
    text, questions = " ".join(decoded(path).split()), data_of(path)["questions"]
    lesson = read_lesson(content)
    secrets = [SEED, "[[steps]]", str(tmp_path), "/tmp/"]
    for step in lesson.steps:
        secrets += [*step.checks, *(choice.when for choice in step.choices)]
        prose = re.split(r"\{.*?\}|\.", " ".join(f"{step.explanation} {lesson.takeaway}".split()))
        secrets += [words for words in prose if len(words) > 45]
    assert [secret for secret in secrets if secret in text] == []
    assert len(questions) == sum(step.homework for step in lesson.steps)
    assert path.stat().st_size < 200_000

    for question in questions:
        assert set(question) == {"text", "table", "rows", "pictures", "runs", "inputs", "parts"}
        for part in question["parts"]:
            assert set(part) - {"choices", "number"} == {"label", "question"}
            assert set(part.get("number", ())) <= {"unit", "tolerance"}
        for picture in question["pictures"]:
            ends = [b["end"] for b in picture["blocks"] if b["look"] in ("work", "setup")]
            ends += [time for time, _ in picture["fill"] or ()]
            assert picture["now"] is None or all(end <= picture["now"] for end in ends)
    numbers = {json.dumps([question["inputs"], question["runs"]]) for question in questions}
    assert len(numbers) == len(questions)


def test_a_wait_is_defined_where_a_job_runs_twice():
    head, *steps = Shelf().content("draining").split(b"[[steps]]")
    head = re.sub(rb"rolling = .*\n", b"", head)
    (paper,) = papers(head + b"[[steps]]" + steps[3], 1).papers
    (question,) = paper.questions
    _, (b_comes, *_, b, _), (c_comes, *_), (d_comes, *_, d, _) = jobs_in(question).values()
    choice, number = paper.parts.values()
    assert "requeues" in question["text"][0] and "until it first begins" in number.question
    assert read(choice.answer().removeprefix("At "), "duration") == 60 * (180 + d)
    # B holds every node. D's hour in the queue after it is killed does not count.
    waits = [max(0, b_comes + b - comes) for comes in (c_comes, d_comes)]
    assert number.figure.value == pytest.approx(60 * sum(waits) / 4)
    # Only the drained run shows the maintenance, which ends at 3 h.
    assert [picture["span"] for picture in question["pictures"]] == [3 * 3600] * 2


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_second_part_names_none_of_the_runs_that_the_choices_compare(order):
    runs = re.search(r"\[runs\]\n(.*\n)(.*\n)", EXAMPLE).groups()
    content = changed(("".join(runs), "".join(runs[at] for at in order)))
    (paper,) = papers(content, 1).papers
    (_, _, a), (b_comes, _, _), (c_comes, _, c) = jobs_in(paper.questions[0]).values()
    number = paper.parts["1b"]
    assert number.question.startswith("Of the 2 runs, what is the shortest mean wait (")
    assert number.figure.value == pytest.approx(20 * (2 * a + c - b_comes - c_comes))


def test_the_key_does_not_round():
    content = numbered("fifo.jobs * 22.5 * minute:duration")
    assert papers(content, 1).key()["answer"].tolist() == ["1 h 7 min 30 s"]


def test_a_file_is_the_same_whatever_happens_after_its_moment():
    # The student is told nothing of how long B runs, which decides the answer.
    def seen(minutes):
        content = numbered("fifo.start[C]:duration").replace(b"4,60", b"4,%d" % minutes)
        content = content.replace(b"4,10", b"4,$a").replace(b"{fifo.mean_wait}", b"long")
        content = content.replace(b'jobs = ["A", "B", "C"]', b"")
        extra = b"[vary]\na = [10, 11, 12]\n[homework]\ntimes = false\ninputs = false\n"
        (paper,) = papers(content + extra, 1).papers
        return paper.questions, paper.parts["1"].figure.value

    (one, answer), (other, later) = seen(60), seen(90)
    assert one == other and later == answer + 1800


def test_a_quoted_time_and_a_quoted_ratio_stay_true():
    content = changed(("Each job needs", "B runs for an hour, and A twice as long as C. It needs"))
    made = papers(content)
    lengths = [[job[2] for job in jobs_in(p.questions[0]).values()] for p in made.papers]
    assert all(b == 60 and a == 2 * c for a, b, c in lengths) and len({*map(tuple, lengths)}) > 1
    assert "Step 1 quotes 'an hour', so that time is not varied." in [n.text for n in made.notices]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([("{fifo.mean_wait}", "25 min 40 s")], "quotes '25 min 40 s'.*{fifo.mean_wait:duration}"),
        ([("It falls", "It falls by 18 min 20 s")], "{fifo.mean_wait - short.mean_wait:duration}"),
        ([("[[steps]]", "[homework]\ntimes = false\n[[steps]]")], "came out as in the lesson"),
        ([("question =", 'checks = ["fifo.mean_wait == 1540"]\nquestion ='), FEW], "1540 did not"),
        ([("short.mean_wait == fifo.mean_wait", "fifo.mean_wait != 1540"), FEW], "several choices"),
        ([("short.mean_wait < fifo.mean_wait", "fifo.mean_wait == 1540"), FEW], "no choice was"),
        ([("question =", "homework = false\nquestion =")], "Leave one in"),
        ([("[[steps]]", "[vary]\nn = [1]\n[[steps]]")], r"no input or option has \$n"),
        ([("[[steps]]", "[homework]\nrounds = [9]\n[[steps]]")], "round 1: It should be less"),
        ([("question =", 'also = { question = "?" }\nquestion =')], "'number' is missing"),
    ],
)
def test_a_lesson_that_cannot_vary_is_told_why(changes, message):
    with pytest.raises(InputError, match=message):
        papers(changed(*changes), 1)


@pytest.mark.parametrize(
    ("text", "doubled"),
    [
        (
            "job;Submit;size;Elapsed\nA;30;4;00:45:00\n",
            "job;Submit;size;Elapsed\nA;60;4;01:30:00\n",
        ),
        ('job,runtime (h),size\n"A, B",1.5,2\n', 'job,runtime (h),size\n"A, B",3,2\n'),
        ("task\tcost\nload\t90 min\n", "task\tcost\nload\t180min\n"),
        ('{"jobs": [{"time": 5, "compute": 3}]}', '{"jobs": [{"time": 10, "compute": 3}]}'),
        ("1 60 -1 600 4 -1 -1 4 900" + " 1" * 9, "1 120 -1 1200 4 -1 -1 4 1800" + " 1" * 9 + "\n"),
        ("NodeName=n1 CPUs=8\n", "NodeName=n1 CPUs=8\n"),
    ],
)
def test_the_times_in_an_input_are_found(text, doubled):
    lesson = read_lesson(EXAMPLE.encode()).model_copy(update={"inputs": {"in": text}})
    assert retimed(lesson, lambda time: 2 * time.seconds).inputs == {"in": doubled}


def test_an_input_is_shown_without_its_comments_and_recorded_results():
    assert shown("# B wins\njob,start,runtime\nB,5,9\n") == [["job", "runtime"], ["B", "9"]]
    assert shown("# B wins\nNodeName=n1 # too small\n") == "NodeName=n1"


@pytest.mark.parametrize(
    ("number", "tolerance", "right", "wrong"),
    [
        ("short.mean_wait", None, ["7 min 20 s", "440", "0:07:20", "7.3min"], ["7 min", "7.33"]),
        ("short.mean_wait:duration", "30 s", ["7 min", "470 s"], ["471 s"]),
        ("fifo.utilization / 3:percent", "2 points", ["35%", "0.32"], ["36%", "33"]),
        ("fifo.jobs * 100:job", None, ["300 jobs"], ["301"]),
        ("fifo.jobs / 7", "0%", ["0.4285714286"], ["0.429"]),
    ],
)
def test_a_number_is_right_within_its_tolerance(number, tolerance, right, wrong):
    with rehearse(read_lesson(numbered(number, tolerance))) as ready:
        figure = ready.steps[0].number
    assert all(map(figure.accepts, [*right, figure.spelled]))
    assert not any(map(figure.accepts, wrong))


def test_a_round_has_a_bar_that_its_key_reaches_and_an_idle_player_does_not():
    content = changed(("question =", "homework = false\nquestion ="))
    first, second = papers(content, 2, [1, 4, 5]).papers
    for label, part in first.parts.items():
        assert part.is_right(part.entry()) and part.level.jobs != second.parts[label].level.jobs
        rules = part.shown()["round"]
        assert set(rules) == {"title", "brief", "goal", "target", "sides", "jobs", "boxes"}
        assert read(re.search(r"\d.* (min|s)\b", part.question)[0], "duration") == pytest.approx(
            rules["target"], abs=0.5
        )
        # One job at a time, after all have arrived. Waiting for too many is refused.
        waits = ["wait"] * (len({job["submit"] for job in rules["jobs"]}) - 1)
        boxes = [".".join(map(str, rules["boxes"][job["size"]][0])) for job in rules["jobs"]]
        starts = [f"{job['job_id']}:{box}" for job, box in zip(rules["jobs"], boxes, strict=True)]
        assert not part.is_right(",".join([*waits, ",wait,".join(starts)]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zoë Ñ\n\nNan\n李 明\nTotal\n", ["Zoë Ñ", "Nan", "李 明", "Total"]),
        ("Week 3\nName\nMin\nSum\n", ["Min", "Sum"]),
        ("Name,ID\nA;B,1\nC,2\n", ["A;B (1)", "C (2)"]),
        ("Student 1\nStudent 2\n", ["Student 1", "Student 2"]),
        ("Name\nStudent 1\nStudent 2\n", ["Student 1", "Student 2"]),
        ("B, A\nC D\nC  d\n", ["B, A", "C D", "C d (2)"]),
        ("\ufeffName\r\nB, A\r\nC, D\r\n", ["B, A", "C, D"]),
        ("1;A B;20260001\n2;A B;20260002\n", ["A B (20260001)", "A B (20260002)"]),
        (
            "Week 3\n\nFirst name;Surname;ID number;Email\nA;B;007;x@y\nC;D;;z@y\n",
            ["A B (007)", "C D (z@y)"],
        ),
        ('Student,ID,Quiz\n  Points Possible,,5\n"B, A",12,4\n"B, A",12,4\n', ["B, A (12)"]),
    ],
)
def test_a_class_list_is_read_as_people_save_it(text, expected, tmp_path):
    (tmp_path / "list").write_text(text, "utf-8")
    assert [*map(str, read_students(read_content(tmp_path / "list"))[0])] == expected


@pytest.mark.parametrize("heading", [[], [["Name", "Student ID"]]])
def test_a_class_list_may_be_a_workbook(heading, tmp_path):
    book = openpyxl.Workbook()
    for row in [*heading, ["Zoë", 20260001], ["A B", 20260002]]:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    students, _ = read_students(read_content(tmp_path / "class.xlsx"))
    assert [*map(str, students)] == ["Zoë (20260001)", "A B (20260002)"]
