"""What a released version offered and stored still works. scripts/pin_release.py makes a record."""

import json
import re
import shlex
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest

import schedscope as ss
from schedscope.cli import main
from schedscope.dashboard import moments
from schedscope.dashboard.lessons.shelf import Shelf
from schedscope.dashboard.services import page_of
from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.studies.plans.stored import open_plan
from schedscope.engine.teaching.lesson import read_lesson
from schedscope.engine.teaching.rehearsal import rehearse
from support import ROOT
from support.interface import interface

RELEASES = sorted((ROOT / "tests" / "releases").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def record(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


@pytest.fixture(scope="module")
def today():
    return interface()


def accepts(now, before):
    """Whether every call that fitted the arguments `before` means the same `now`."""
    positional = [word for word in before if not word.startswith("*")]
    names = [word.partition("=")[0] for word in now]
    required = [word for word in now if re.fullmatch(r"(\*, )?\w+", word)]
    return (
        all(word in now or word in names for word in before)
        and names[: len(positional)] == [word.partition("=")[0] for word in positional]
        and set(required) <= set(before)
    )


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        (["a", "b=1", "c=2", "**more"], True),
        (["a=0", "b=1"], True),
        (["a", "b=2"], False),
        (["a", "c=0", "b=1"], False),
        (["a", "b=1", "*, c"], False),
        (["a"], False),
    ],
)
def test_which_changes_of_arguments_are_breaks(now, fits):
    assert accepts(now, ["a", "b=1"]) == fits


@each_release
def test_python_names_and_arguments_are_kept(release, today):
    for name, arguments in record(release, "interface")["python"].items():
        assert name in today["python"]
        assert arguments is None or accepts(today["python"][name], arguments), name


@each_release
def test_commands_flags_and_routes_are_kept(release, today):
    pinned = record(release, "interface")
    assert set(pinned["routes"]) <= set(today["routes"])
    for command, flags in pinned["flags"].items():
        assert set(flags) <= set(today["flags"][command]), command


@each_release
def test_defaults_choices_samples_and_metrics_are_kept(release, today):
    for name, pinned in record(release, "interface")["labs"].items():
        lab = today["labs"][name]
        assert pinned["defaults"].items() <= lab["defaults"].items()
        for option, choices in pinned["choices"].items():
            assert set(choices) <= set(lab["choices"][option])
        for part in ("samples", "metrics"):
            assert set(pinned[part]) <= set(lab[part])


@each_release
def test_the_library_opens_whole(release, home):
    shutil.copytree(release / "library", home / "library")
    entries = {entry.reference: entry for entry in library.entries()}
    assert len(entries) == len(record(release, "library"))
    for pinned in record(release, "library"):
        entry = entries[pinned["reference"]]
        assert {key: getattr(entry, key) for key in pinned} == pinned
        assert library.digest_of(entry.path) == entry.digest


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_sequences_and_uploaded_lessons_open_whole(release, home):
    """The first release had neither."""
    saved = moments.from_toml((release / "moments.toml").read_bytes())
    assert json.loads(json.dumps([each.plain() for each in saved])) == record(release, "moments")
    shutil.copytree(release / "lessons", home / "lessons")
    (name,) = Shelf().uploaded()
    lesson = read_lesson(Shelf().content(name))
    with rehearse(lesson) as rehearsal:
        assert len(rehearsal.steps) == len(lesson.steps) > 0


def keeps(now, before):
    """Whether all that was recorded is still there, whatever has been added."""
    if isinstance(before, dict):
        return all(key in now and keeps(now[key], each) for key, each in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(keeps, now, before))
    return now == before


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda folder: folder.name)
def test_sites_plans_and_homework_open_whole(release):
    """The first two releases had none."""
    site = json.loads(json.dumps(ss.site(release / "site.toml").settings, default=str))
    assert keeps(site, record(release, "site"))
    assert keeps(open_plan(release / "plan.toml").model_dump(mode="json"), record(release, "plan"))
    grades = ss.grade(release / "homework", release / "homework" / "answers")
    assert grades.problems.empty
    assert grades.table["total"].tolist() == grades.table["out_of"].tolist() > [1]


@each_release
def test_files_links_and_commands_give_the_same_runs(release, home, tmp_path, capsys):
    shutil.copytree(release / "library", home / "library")
    for name, pinned in record(release, "runs").items():
        file, link = release / f"{name}.toml", urlsplit(pinned["link"])
        linked = sharing.from_query(pinned["lab"], dict(parse_qsl(link.query)))
        assert (page_of(linked.lab), linked) == (link.path, sharing.from_toml(file.read_bytes()))

        with pytest.raises(SystemExit) as ended:
            main([*shlex.split(pinned["command"])[1:], "--json", "--jobs", f"{tmp_path}/jobs.csv"])
        assert ended.value.code == 0
        for metrics in (json.loads(capsys.readouterr().out)["metrics"], ss.simulate(file).metrics):
            kept = {key: metrics[key] for key in pinned["metrics"]}
            assert kept == pytest.approx(pinned["metrics"], rel=1e-4), name
        header = (tmp_path / "jobs.csv").read_text("utf-8").partition("\n")[0]
        assert set(pinned["columns"]) <= set(header.strip().split(","))
