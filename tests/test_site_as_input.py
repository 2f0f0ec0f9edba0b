"""A site is an input like a log: found by content, shared by reference, and no path on a page."""

from urllib.parse import urlencode

import pytest

import schedscope as ss
from schedscope.dashboard.comparing import Comparing
from schedscope.dashboard.moments import Moment
from schedscope.dashboard.sweeps.question import Question
from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.fingerprint import run_key
from schedscope.engine.labs import execute
from schedscope.engine.sites.load import load_site, take_in
from schedscope.engine.studies.compare import labels
from schedscope.engine.teaching.lesson import read_lesson
from schedscope.engine.teaching.rehearsal import scenarios_of
from support.lessons import changed
from support.site_files import CONF, SAMPLE, sample, written

FEW = {"source": "busy-site", "first": 20}


def scenario(**options):
    return sharing.open_scenario("busy-site", None, FEW | options)


@pytest.fixture
def folder(tmp_path):
    return written(tmp_path / "private" / "ours", sample())


@pytest.mark.parametrize("site", [str(SAMPLE), "/nowhere", ".", "~", "../x@0123456789abcdef"])
def test_no_route_from_a_page_takes_a_path(site):
    query, base = urlencode(FEW | {"site": site}), scenario()
    routes = [
        lambda: sharing.from_page("batch", FEW | {"site": site}),
        lambda: sharing.from_query("batch", FEW | {"site": site}),
        lambda: sharing.from_toml(f'version = 1\nsource = "tour"\nsite = "{site}"'.encode()),
        lambda: sharing.from_query("batch", {"branch": f"60:site={site}"}),
        lambda: Comparing.parse({"run": [query, query]}),
        lambda: Moment(runs=(query,)).scenarios(),
        lambda: Question(base, (f"site={site}",)).axes(),
    ]
    for route in routes:
        with pytest.raises(ss.InputError, match=r"only samples|cannot change|cannot be|no values"):
            route()


def test_a_blank_site_is_none():
    assert sharing.from_page("batch", FEW | {"site": " "}).site is None


def test_a_lesson_takes_only_a_sample_site_or_its_own():
    def sites(name):
        text = changed(("[scenario]", f'[scenario]\nsite = "{name}"'), ("machine =", "# machine ="))
        with scenarios_of(read_lesson(text)) as scenarios:
            return {each.site for each in scenarios.values()}

    assert sites("busy-site") == {"busy-site"}
    with pytest.raises(ss.InputError, match="no input or sample"):
        sites(SAMPLE)


def test_a_link_holds_a_copy_that_outlives_the_folder(folder):
    query = sharing.to_query(sharing.shareable(scenario(site=folder)))
    (folder / "slurm.conf").unlink()
    assert "private" not in query
    assert load_site(
        sharing.from_query("batch", dict(p.split("=") for p in query.split("&"))).site
    ) == load_site("busy-site")


def test_a_missing_site_is_blamed_on_its_option():
    for name in ("ours@0123456789abcdef", "nowhere"):
        with pytest.raises(ss.InputError, match="library") as raised:
            run_key(scenario(site=name))
        assert raised.value.option == "site"


def test_a_site_and_a_log_of_one_name_are_kept_apart():
    entry, _ = take_in(sample(), "ours")
    with pytest.raises(ss.InputError, match="'ours' is a site"):
        ss.simulate(entry.reference)
    log = library.add(SAMPLE.with_name("teaching.swf"), "ours", "batch")
    assert ss.simulate("ours").metrics["jobs"] == 12
    assert (library.entries(), ss.site("ours").name) == ([log], "demo")


def test_the_key_of_a_run_follows_only_the_files_that_matter(tmp_path):
    run = scenario(site=written(tmp_path / "site", {"slurm.conf": CONF}))
    first = run_key(run)
    written(tmp_path / "site", {"notes.txt": "To do"})
    assert run_key(run) == first
    written(tmp_path / "site", {"slurm.conf": CONF + "PriorityWeightAge=1"})
    assert run_key(run) != first


def test_a_saved_scenario_moves_with_its_site(folder, tmp_path):
    run = ss.simulate(**FEW, site=folder)
    run.save(folder.parent / "run.toml")
    moved = folder.parent.rename(tmp_path / "moved")
    assert 'site = "./ours"' in (moved / "run.toml").read_text()
    assert ss.simulate(moved / "run.toml").metrics == run.metrics


def test_labels_name_a_site_without_its_folder(folder):
    runs = [execute(scenario(site=site)) for site in (folder, "busy-site")]
    assert labels(runs) == ["A: site ours", "B: site busy-site"]


def test_a_sweep_varies_the_site(folder, tmp_path):
    conf = sample()["slurm.conf"].replace(b"CPUs=32 Sockets=2", b"CPUs=64 Sockets=4")
    other = written(tmp_path / "other", {"slurm.conf": conf})
    table = ss.sweep("busy-site", {"site": [folder, other]}, first=60, workers=1).table
    each = [
        ss.simulate("busy-site", first=60, site=site).metrics["mean_wait"]
        for site in (folder, other)
    ]
    assert list(table["mean_wait"]) == each
    assert each[0] > each[1]


def test_the_python_site(folder, tmp_path):
    site = ss.site(folder)
    site.save(tmp_path / "site.toml")
    assert site.nodes[["cpus", "gpus"]].sum().tolist() == [416, 12]
    assert site.slurm_lines(ss.site(tmp_path / "site.toml")) == []
    assert ss.simulate(**FEW, site=site).metrics == ss.simulate(**FEW, site="busy-site").metrics
