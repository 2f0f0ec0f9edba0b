from pathlib import Path

from schedscope.dashboard.lessons.shelf import BUILT_IN, Shelf
from support.lessons import WRONG


def test_lessons_are_listed_saved_and_checked(cli):
    assert [line.split()[0] for line in cli("lesson")[1].splitlines()] == list(BUILT_IN)
    code, out, _ = cli("lesson", "moulding", "--save", "mine.toml")
    assert (code, Path("mine.toml").read_bytes()) == (0, Shelf().content("moulding"))
    assert "Answer: About 3 times" in out
    assert "Did you mean 'moulding'" in cli("lesson", "molding")[2]
    assert "Cannot read 'absent.toml'" in cli("lesson", "absent.toml")[2]


def test_a_lesson_with_a_wrong_answer_is_neither_exported_nor_served(cli):
    Path("wrong.toml").write_bytes(WRONG)
    for words in (["lesson", "wrong.toml", "--export", "out.html"], ["--lesson", "wrong.toml"]):
        code, _, error = cli(*words)
        assert code == 2 and "step 1, choice 1" in error
    assert not Path("out.html").exists()
