import os
import subprocess
import sys

import pytest

from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.home import clear_leftovers, data_folder
from schedscope.engine.core.sources import locate
from support.disks import files_in, full_disk, kills_during, read_only

CONTENT = {"old": b"old\n" * 200, "new": b"new\n" * 200}


@pytest.fixture
def add(tmp_path):
    for name, content in CONTENT.items():
        (tmp_path / name).write_bytes(content)
    return lambda name: library.add(tmp_path / name, name, "batch")


def test_a_kill_at_any_point_leaves_each_entry_whole_or_absent(add, home, tmp_path, monkeypatch):
    old = add("old")

    def work():
        new = add("new")
        library.rename(old.digest, "old, renamed")
        library.delete(new.digest)

    seen = set()
    for copy in kills_during(work, home, tmp_path):
        monkeypatch.setenv("SCHEDSCOPE_HOME", str(copy))
        listed = library.entries()
        seen.add(tuple(sorted(entry.name for entry in listed)))
        for entry in listed:
            assert locate(entry.reference, {}).path.read_bytes() == CONTENT[entry.name[:3]]
        clear_leftovers()
        library.clear_empty_labels()
        assert library.entries() == listed
        assert len(files_in(copy)) == 2 * len(listed)
    assert seen == {("old",), ("new", "old"), ("new", "old, renamed"), ("old, renamed",)}


def test_what_a_living_process_is_writing_is_no_leftover():
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        pass
    folder = data_folder("library")
    living, dead = (folder / f".{pid}.abc.part" for pid in (os.getppid(), ended.pid))
    living.touch()
    dead.touch()
    clear_leftovers()
    assert list(folder.iterdir()) == [living]


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_write_that_fails_says_why_and_loses_nothing(add, home, fault):
    old, before = add("old"), files_in(home)
    actions = [lambda: add("new"), lambda: library.rename(old.digest, "other")]
    actions += [lambda: library.delete(old.digest)] * (fault == "read-only")
    with full_disk() if fault == "full" else read_only(home):
        for action in actions:
            with pytest.raises(InputError, match=r"data folder .*SCHEDSCOPE_HOME"):
                action()
        assert add("old") == old
        assert locate("old", {}).digest == old.digest
    assert files_in(home) == before


def test_a_damaged_copy_is_refused_until_it_is_added_again(add):
    entry = add("old")
    entry.path.write_bytes(CONTENT["old"][:400])
    for name in (entry.reference, "old"):
        with pytest.raises(InputError, match="damaged"):
            locate(name, {})
    assert add("old").path.read_bytes() == CONTENT["old"]


@pytest.mark.parametrize("label", ["", "[]", '{"name": 5, "lab": "batch", "added": null}'])
def test_the_data_outlives_a_damaged_label(add, label):
    entry, _ = add("old"), add("new")
    entry.path.with_suffix(".json").write_text(label)
    assert [each.name for each in library.entries()] == ["new", "recovered"]
    assert locate(entry.reference, {}).path == entry.path


def test_a_file_over_the_limit_is_refused_before_it_is_hashed(add, tmp_path, monkeypatch):
    monkeypatch.setattr("schedscope.engine.core.sources.MAX_BYTES", 799)
    monkeypatch.delattr(library, "digest_of")
    with pytest.raises(InputError, match="limit of 799 B"):
        locate(str(tmp_path / "old"), {})
