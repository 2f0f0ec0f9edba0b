import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import schedscope as ss
from schedscope.dashboard.app import create_app
from schedscope.dashboard.lessons.shelf import Shelf
from support.clients import LocalTab
from support.homework import answer_file, data_of, jobs_in
from support.lessons import changed

NAMES = ["Zoë 李", "=1+1", "../../con", "</script><b>", "twin", "Twin", "nobody"]


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.setattr("schedscope.engine.teaching.homework.papers.LOOKS", 1)
    (tmp_path / "lesson.toml").write_bytes(changed())
    return tmp_path / "lesson.toml"


def right_answers(path):
    question = data_of(path)["questions"][0]
    (_, _, a), (b_comes, _, _), (c_comes, _, c) = jobs_in(question).values()
    choice = question["parts"][0]["choices"].index("It falls") + 1
    return {"1a": str(choice), "1b": f"{(2 * a + c - b_comes - c_comes) / 3:.3f} min"}


def test_a_platforms_download_is_graded_whatever_is_in_it(cli, lesson):
    made = ss.homework(lesson, NAMES, "week", seed=1, rounds=[2])
    zoe, formula, dots, markup, twin, other, _ = made.files.values()
    assert sorted(Path("week/students").iterdir()) == sorted(made.files.values())
    assert "<b>" not in markup.read_text("utf-8")
    moves = made.key.query("student == 'Zoë 李' and part == '2'")["answer"].item()
    later = "2026-03-01T12:00:01+02:00"
    handed_in = {
        "Zoe_123_submission/renamed.txt": answer_file(zoe, right_answers(zoe) | {"2": moves}),
        "a/first.json": answer_file(formula, right_answers(formula), saved=later),
        "a/second.json": answer_file(formula, {}),
        "odd.json": answer_file(dots, {"1a": "7", "1b": "soon", "2": "A:0"}),
        "cut.json": answer_file(markup, right_answers(markup))[:-20],
        "newer.json": answer_file(markup, {}, version=2),
        "page.html": markup.read_text("utf-8"),
        "copied.json": answer_file(zoe, right_answers(zoe) | {"2": moves}, student="Twin (2)"),
        "other.json": answer_file(other, {}, assignment="0"),
        "stranger.json": answer_file(other, {}, paper="0"),
        "broken.zip": "PK\x03\x04 and no more",
        "__MACOSX/._odd.json": "",
    }
    for name, text in handed_in.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(text, "utf-8")
    with zipfile.ZipFile("in/twin.zip", "w") as zipped:
        half = answer_file(twin, right_answers(twin) | {"1b": "1 s"})
        zipped.writestr("mine/answers (1).json", half.encode("utf-16"))

    code, _, said = cli("grade", "week", "in", "--csv", "grades.csv")
    table = pd.read_csv("grades.csv")
    assert code == 0 and "Graded 4 of 7 students." in said
    assert table["student"].tolist()[:2] == ["Zoë 李", "'=1+1"]
    assert table[["q1a", "q1b", "q2", "total"]].to_numpy().tolist() == [
        *([1, 1, 1, 3], [1, 1, 0, 2], [0] * 4, [0] * 4, [1, 0, 0, 1], [0] * 4, [0] * 4)
    ]
    problems = ss.grade("week", "in").problems
    assert problems.groupby("kind")["file"].agg(list).to_dict() == {
        "damaged": ["broken.zip", "page.html", "cut.json", "newer.json"],
        "duplicate": ["Zoe_123_submission/renamed.txt", "a/second.json"],
        "foreign": ["other.json", "stranger.json"],
        "missing": [""] * 2,
        "unreadable": ["odd.json"] * 3,
    }
    assert all(text in said for text in problems["text"])


def test_a_row_has_the_students_damaged_file_and_what_they_answered(cli, lesson):
    a, b, c, d, _ = ss.homework(lesson, list("abcde"), "week", seed=1).files.values()
    handed_in = {
        "renamed": answer_file(a, {})[:-9].encode("utf-16"),
        f"12_{b.stem}.answers (1).json": answer_file(b, {})[:30].encode(),
        "c.json": answer_file(c, right_answers(c) | {"1b": "=1+1"}).encode(),
        c.name: c.read_bytes(),
        f"{d.stem}0.json": b"",
    }
    for name, content in handed_in.items():
        Path("week/answers", name).write_bytes(content)
    cli("grade", "week", "week/answers", "--csv", "grades.csv")
    table = pd.read_csv("grades.csv", keep_default_na=False)
    assert table["status"].tolist() == ["damaged", "damaged", "graded", "missing", "missing"]
    assert table["file"].tolist() == [*list(handed_in)[:3], "", ""]
    assert table["notes"][0] == "Damaged: It is cut short or garbled."
    assert table["notes"][2].startswith(f"Damaged ({c.name}): It is a web page.")
    assert table.loc[2, ["answer_1a", "answer_1b"]].tolist() == ["It falls", "'=1+1"]


def test_rounds_that_are_not_given_are_those_of_the_record(cli, lesson):
    ss.homework(lesson, ["a"], "week", seed=1, rounds=[2])
    assert ss.homework(lesson, ["b"], "week").key["part"].tolist() == ["1a", "1b", "2"] * 2
    Path("class.txt").write_text("c\n")
    said = cli("homework", lesson, "class.txt", "week", "--round", 3)[2]
    assert "has round 2, and this would have round 3." in " ".join(said.split())


def test_adding_a_student_leaves_the_others_files_as_they_were(cli, lesson):
    Path("class.txt").write_text("b\nc\n")
    assert cli("homework", lesson, "class.txt", "week")[0] == 0
    before = {path: path.read_bytes() for path in Path("week/students").iterdir()}
    Path("class.txt").write_text("a\nc\n")
    assert "still graded: b" in cli("homework", lesson, "class.txt", "week")[2]
    assert {path: path.read_bytes() for path in before} == before
    assert ss.grade("week", "week/answers").table["student"].tolist() == ["a", "c", "b"]

    assert "another lesson" in cli("homework", "moulding", "class.txt", "week")[2]
    assert "another seed" in cli("homework", lesson, "class.txt", "week", "--seed", 1)[2]
    assert "would be lost" in cli("grade", "week", "week", "--csv", "week/assignment.toml")[2]


def test_a_variant_follows_from_the_seed_and_the_student_alone(lesson, tmp_path):
    def questions(names, folder, seed):
        return data_of(ss.homework(lesson, names, tmp_path / folder, seed=seed).files["c"])

    alone = questions(["c"], "1", 5)
    assert alone == questions(["a", "c"], "2", 5)
    assert alone["questions"] != questions(["c"], "3", 6)["questions"]


def test_grading_says_if_the_questions_are_not_those_that_were_set(lesson, tmp_path):
    (path,) = ss.homework(lesson, ["a"], tmp_path / "week", seed=1).files.values()
    (tmp_path / "a.json").write_text(answer_file(path, {}))
    record = tmp_path / "week" / "assignment.toml"
    assert ss.grade(record, tmp_path / "a.json").problems.empty
    record.write_text(record.read_text().replace('checksum = "', 'checksum = "0'))
    assert ss.grade(record, tmp_path / "a.json").problems["kind"].tolist() == ["changed"]


def test_only_the_host_sets_homework_on_the_page(lesson):
    server = create_app(host="0.0.0.0", token="0123456789abcdef", shelf=Shelf([lesson])).server
    visitor, host = LocalTab(server), LocalTab(server)
    host.get("/library", token="0123456789abcdef")
    route = "/api/learn/lessons/lesson/homework.zip"
    assert "Only the host" in visitor.post(route, data={"names": "a"}).text
    assert "no students" in host.post(route, data={"names": ""}).text

    first = zipfile.ZipFile(io.BytesIO(host.post(route, data={"names": "a"}).data))
    files = {"list": b"name\nb\na\n", "earlier": first.read("assignment.toml")}
    sent = {name: (io.BytesIO(content), name) for name, content in files.items()}
    second = zipfile.ZipFile(io.BytesIO(host.post(route, data=sent).data))
    (name,) = (name for name in first.namelist() if name.startswith("students/"))
    assert first.read(name) == second.read(name) and len(second.namelist()) == 6
