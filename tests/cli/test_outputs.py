"""No command loses a file, or works for an output that it cannot write."""

from pathlib import Path

import pytest

from support.lessons import changed

FILES = {
    "log": b"submit,runtime,size\n0,5,1\n",
    "s.toml": b'version = 1\nsource = "./log"\n',
    "lesson.toml": changed(),
}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run log --jobs ./log", "would be lost"),
        ("run ~/log --evalys log", "would be lost"),
        ("run s.toml --jobs s.toml", "would be lost"),
        ("run s.toml --save log", "would be lost"),
        ("inspect log --swf log", "would be lost"),
        ("inspect s.toml --jobs s.toml", "would be lost"),
        ("sweep teaching --vary source=teaching,log --out log", "would be lost"),
        ("reproduce hu-fig4 --trace s.toml --out log", "would be lost"),
        ("lesson lesson.toml --export lesson.toml", "would be lost"),
        ("convex classroom --jobs out --save ./out", "two outputs"),
        ("lesson moulding --export out --save out", "two outputs"),
        ("feedback --jobs out --report nowhere/out", "folder does not exist"),
        ("sweep teaching --vary load=1 --out nowhere/out", "folder does not exist"),
        ("generate .", "it is a folder"),
    ],
)
def test_a_bad_output_is_refused_before_anything_is_written(cli, monkeypatch, line, message):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    for name, content in FILES.items():
        Path(name).write_bytes(content)
    code, _, error = cli(*line.split())
    assert code == 2 and message in error
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == FILES


def test_a_scenario_may_be_saved_over_itself(cli):
    Path("s.toml").write_text('version = 1\nsource = "teaching"\n')
    assert cli("run", "s.toml", "--policy", "fcfs", "--save", "s.toml")[0] == 0
    assert 'policy = "fcfs"' in Path("s.toml").read_text()
