"""Sites on the dashboard: what is dropped, what a choice changes, and what a form offers."""

import gzip
import io
import re
import shutil

import pytest

import schedscope as ss
from schedscope.dashboard.app import create_app
from schedscope.dashboard.components.hints import hints_for
from schedscope.dashboard.sweeps.suggestions import opening_search, suggest
from schedscope.dashboard.workbench.choosing import with_site, with_source_and_site
from schedscope.engine import sharing
from schedscope.engine.batch.options.site import OVERRIDES, WHAT_IFS
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.sites.load import load_site, store_site, take_in
from schedscope.engine.studies.configuration import CONCEALED, configuration
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.studies.sweep.plan import plan_sweep
from schedscope.engine.traces import editing
from schedscope.engine.traces.store import store_text
from support import ROOT, shared

SITE = ROOT / "sample_traces" / "busy-site"
LOG = gzip.decompress((ROOT / "sample_traces" / "busy-site.txt.gz").read_bytes())
CONF = b"NodeName=n[1-4] CPUs=8\nPartitionName=main Nodes=n[1-4]\n"
DEMO = BatchScenario.parse({"source": "busy-site", "site": "busy-site"})


@pytest.fixture(scope="module")
def client():
    return create_app().server.test_client()


def dropped(client, files, lab="batch"):
    parts = [(io.BytesIO(content), name) for name, content in files]
    return client.post(f"/api/{lab}/upload?several=1", data={"files": parts}).json


def log_of(partition):
    text = f"job_id,submit,runtime,size,partition\n1,0,60,1,{partition}\n"
    return store_text(text, "jobs.csv").reference


def test_loose_files_give_a_site_and_its_log_and_name_what_is_left(client):
    files = [(path.name, path.read_bytes()) for path in SITE.iterdir()]
    table = b"submit,runtime,size\n" + b"0,60,1\n" * 500
    answer = dropped(client, [("a.csv", table), *files, ("jobs.txt", LOG), ("notes", b"Hello")])
    assert load_site(answer["site"]) == load_site("busy-site")
    assert library.find(answer["source"][-16:]).path.read_bytes() == LOG
    assert answer["said"] == "Not used: a.csv and notes."


@pytest.mark.parametrize("name", ["busy-site-1", "shared-nodes-1"])
def test_a_zip_of_all_that_a_site_exports_shows_who_gains(client, tmp_path, name):
    folder = shared(f"slurm/{name}")
    shutil.make_archive(tmp_path / "all", "zip", folder.parent, name)
    content = (tmp_path / "all.zip").read_bytes()
    answer = client.post("/api/batch/upload?name=all.zip", data=content).json
    assert answer["source"].startswith("sacct.txt@")
    today = ss.simulate(answer["source"], site=answer["site"])
    assert today.metrics == ss.simulate(folder / "sacct.txt", site=folder).metrics
    first = ss.compare(today, today.vary(add_nodes="cpu:2")).findings()[0]
    assert "cpu falls" in first
    assert "gpu stays" in first


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([("jan.txt", LOG), ("feb.txt", LOG)], "periods of one log in a zip"),
        ([("slurm.conf", CONF), ("slurm.conf", CONF)], "Two of the files"),
        ([("slurm.conf", CONF + b"PartitionName=b Nodes=x9\n"), ("jobs", LOG)], "x9"),
        ([("slurm.conf", CONF), ("more.zip", b"PK\x03\x04cut")], "damaged"),
        ([("run.toml", b'version = 1\nlab = "batch"\n')], "is a scenario"),
        ([], "No file arrived"),
    ],
)
def test_a_refused_drop_says_why_and_stores_nothing(client, files, cause):
    assert cause in dropped(client, files)["error"]
    assert library.entries() == library.entries(library.SITE) == []


def test_a_sites_toml_can_be_downloaded_and_dropped_back_but_not_by_path(client):
    text = client.get("/api/library/site.toml?site=busy-site").data
    answer = client.post("/api/batch/upload?name=site.toml", data=text).json
    assert (answer["source"], load_site(answer["site"])) == (None, load_site("busy-site"))
    assert client.get("/api/library/site.toml", query_string={"site": SITE}).status_code == 400


def test_choosing_a_site_clears_what_it_refuses_and_names_each():
    given = {"machine": "8x16", "fso": 3, "policy": "fcfs", "load": 2, "branch": "9:fso=1"}
    after, said = with_site(BatchScenario.parse({"source": "tour", **given}), "busy-site")
    assert after.settings() == {"source": "tour", "load": 2, "site": "busy-site"}
    (cleared,) = (line for line in said if line.startswith("Cleared"))
    assert all(f"({value})" in cleared for value in ("8x16", 3, "fcfs", "9:fso=1"))


def test_another_site_keeps_only_the_what_ifs_that_fit_it():
    own = take_in({"slurm.conf": CONF})[0].reference
    after, said = with_site(DEMO.replace(add_nodes="gpu:1", weight_age=5), own)
    assert (after.add_nodes, after.weight_age, said[0]) == (None, 5, "Cleared: Add nodes (gpu:1).")


@pytest.mark.parametrize(("partition", "kept"), [("main", True), ("", True), ("other", False)])
def test_your_site_stays_for_a_log_that_could_be_its_own(partition, kept):
    own = take_in({"slurm.conf": CONF})[0].reference
    after, said = with_source_and_site(DEMO.replace(site=own), log_of(partition))
    assert (after.site, after.policy) == ((own, "slurm") if kept else (None, "easy"))
    assert ("was kept" if kept else "was cleared") in said[0]


@pytest.mark.parametrize(("processors", "kept"), [(32, True), (4, True), (100, False)])
def test_your_site_stays_only_for_a_log_of_its_size(processors, kept):
    own = take_in({"slurm.conf": CONF})[0].reference
    text = f"; MaxProcs: {processors}\n1 0 0 60 1 -1 -1 1 60 -1 1 1 1 1 -1 -1 -1 -1\n"
    log = store_text(text, "jobs.swf").reference
    assert with_source_and_site(DEMO.replace(site=own), log).scenario.site == (
        own if kept else None
    )


def test_the_demo_site_never_stays_for_your_own_log():
    assert with_source_and_site(DEMO, log_of("cpu")).scenario.site is None


def test_every_present_value_that_the_form_shows_changes_nothing_when_typed_back():
    hints, site = hints_for(DEMO), load_site("busy-site")
    typed = {name: hints[name].placeholder for name in OVERRIDES}
    assert (typed["bf_window"], typed["half_life"]) == ("1d", "2h")  # as in its slurm.conf
    assert len(hints["limits"].examples) == 6
    assert DEMO.replace(**typed, limits=" ".join(hints["limits"].examples)).changed(site) == site


def test_under_pseudonyms_the_form_and_the_sweep_offer_no_names():
    hidden = DEMO.replace(pseudonyms=True)
    assert not any(hint.examples for hint in hints_for(hidden).values())
    assert suggest(hidden, "limits") == suggest(hidden, "add_nodes") == ""


@pytest.mark.parametrize(
    "change",
    [
        {"limits": "qos/scavenger.max_jobs_per_user=1"},
        {"add_nodes": "bigmem:2"},
        {"branch": "9000:limits=account/physics.max_jobs=1"},
    ],
)
def test_a_what_if_under_pseudonyms_is_exported_with_no_real_name(client, change):
    own = store_site(load_site("busy-site"), "hogwarts").reference
    plain = DEMO.replace(site=own, first=60, **change)
    hidden = editing.with_pseudonyms(plain, True)
    query = sharing.to_query(hidden)
    assert (
        configuration(hidden) == configuration(hidden, plain.replace(weight_age=1)) == [CONCEALED]
    )
    for file in ("report.html", "scenario.toml", "site.toml"):
        answer = client.get(f"/api/batch/{file}", query_string={"scenario": query})
        assert answer.status_code == 200
        assert not re.findall("scavenger|bigmem|physics|hogwarts", answer.text + query)
    # Its pseudonyms hold on when they are turned off, and when the site is chosen again.
    assert configuration(shown := hidden.replace(pseudonyms=False)) == configuration(plain)
    assert execute(shown).metrics == execute(plain).metrics
    assert with_site(hidden, own).scenario == hidden.replace(site=own)


def test_under_pseudonyms_a_wrong_name_is_answered_with_pseudonyms():
    with pytest.raises(InputError, match=r"no QOS 'low'\. Choose from: qos-\d, qos-\d, qos-\d\."):
        configuration(DEMO.replace(pseudonyms=True, limits="qos/low.max_wall=1h"))


@pytest.mark.parametrize("name", [*WHAT_IFS, "policy"])
def test_the_values_suggested_for_a_what_if_can_all_run(name):
    plan = plan_sweep(DEMO, [parse_axis(f"{name}={suggest(DEMO, name)}")], windows=2)
    assert plan.is_numeric(name) == (name != "policy")
    sites = {cell.scenario.changed(load_site("busy-site")).model_dump_json() for cell in plan.cells}
    assert len(sites) == (1 if name == "policy" else len(plan.settings)) > 0


def test_a_search_on_a_site_opens_on_its_nodes_and_edited_jobs_stay_on_it():
    assert opening_search(DEMO).vary == ("add_nodes=cpu:0..4",)
    assert editing.saved(DEMO, 416).settings().keys() >= {"site"}


def test_only_names_that_repeat_say_when_they_were_added():
    added = [("a", "09:05:00"), ("a", "10:00:01"), ("a", "10:00:02"), ("b", "09:05:00")]
    added += [("c", "11:00:00")] * 2
    listed = [
        library.Entry(str(at) * 16, name, "batch", f"2025-03-04T{time}")
        for at, (name, time) in enumerate(added)
    ]
    assert list(library.titles(listed).values()) == [
        *("a · 4 Mar 09:05", "a · 4 Mar 10:00:01", "a · 4 Mar 10:00:02"),
        *("b", "c · 4444", "c · 5555"),
    ]


def test_limits_too_long_for_their_box_are_repeated_under_it():
    limits = ["qos/high.priority=1", "qos/normal.max_tres_per_user/cpu=192"]
    assert hints_for(DEMO.replace(limits=limits[0]))["limits"].echo == ""
    assert hints_for(DEMO.replace(limits=" ".join(limits)))["limits"].echo.splitlines() == limits
