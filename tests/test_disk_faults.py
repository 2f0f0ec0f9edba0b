"""A full or read-only disk costs a clear message, or nothing at all."""

import pytest

from schedscope.cli import main
from schedscope.dashboard.app import create_app
from support.disks import files_in, full_disk, read_only

LOG = "job_id,submit,runtime,size\n" + "".join(f"{n},{n},60,2\n" for n in range(40))
SWEEP = ["sweep", "teaching", "--vary", "policy=fcfs,easy", "--workers", "1", "--out"]


def exit_of(*words):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return stop.value.code


@pytest.mark.parametrize(
    "words",
    [["run", "teaching", "--jobs"], ["run", "teaching", "--save"], SWEEP, ["generate"]],
    ids=" ".join,
)
def test_output_that_does_not_fit_leaves_the_older_file(tmp_path, capsys, words):
    (out := tmp_path / "out.csv").write_text("older")
    with full_disk(room=10):
        assert exit_of(*words, out) == 2
    assert f"Cannot write {out}" in capsys.readouterr().err
    assert files_in(tmp_path) == {out: b"older"}


def test_a_sweep_needs_no_data_folder_and_trusts_no_damaged_one(tmp_path, home):
    def table():
        assert exit_of(*SWEEP, tmp_path / "out.csv") == 0
        return (tmp_path / "out.csv").read_text()

    with read_only(home):
        truth = table()
    assert not home.exists()
    assert table() == truth
    first, second = home.glob("sweeps/*/*")
    assert b'"jobs": 12.0' in first.read_bytes()
    second.write_bytes(first.read_bytes())
    first.write_bytes(first.read_bytes().replace(b'"jobs": 12.0', b'"jobs": 13.0'))
    assert table() == truth


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_the_dashboard_replays_samples_and_says_why_it_takes_no_upload(home, fault):
    with full_disk() if fault == "full" else read_only(home):
        client = create_app().server.test_client()
        assert client.get("/api/batch/replay?scenario=source%3Dteaching").json["jobCount"] == 12
        refusal = client.post("/api/batch/upload?name=june.csv", data=LOG).json
    assert "SCHEDSCOPE_HOME" in refusal["error"]
    assert files_in(home) == {}
