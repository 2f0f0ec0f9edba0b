"""An administrator brings a site: upload, what-ifs, Compare, Branch, Sweep and the editor."""

import io
import re
import tomllib
import zipfile
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

import schedscope as ss
from schedscope.engine.sites.load import load_site, store_site
from support import ROOT
from support.browser import (
    choose,
    downloaded,
    metric,
    open_afresh,
    open_replay,
    open_tab,
    rerun,
    settling,
    type_in,
    upload,
    violations,
)
from support.layout import follow

SITE = ROOT / "sample_traces" / "busy-site"
LOG = ROOT / "sample_traces" / "busy-site.txt.gz"
DEMO = "/?source=busy-site&site=busy-site"
NEW_NODES = "NodeName=cpu[09-10] CPUs=32"


def simulated(**options):
    return ss.simulate("busy-site", site="busy-site", **options)


def zipped(*paths):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in paths:
            archive.write(path, f"export/{path.name}")
    return buffer.getvalue()


def asked(page):
    return {name: value for name, (value, *_) in parse_qs(urlsplit(page.url).query).items()}


def offered(page, option):
    page.click(f"#control-{option} .dash-dropdown")
    expect(page.get_by_role("option").first).to_be_visible()
    labels = page.locator(".dash-dropdown-content [role=option]").all_inner_texts()
    page.keyboard.press("Escape")
    return labels


def pick_site(page, label):
    with rerun(page):
        page.click("#site")
        page.get_by_role("option", name=label).click()


def test_two_more_cpu_nodes_help_the_cpu_queue_and_not_the_gpu_queue(page, server):
    open_replay(page, server)
    with rerun(page):
        upload(page, "site.zip", zipped(*SITE.iterdir(), LOG))
    today, larger = simulated(), simulated(add_nodes="cpu:2")
    assert metric(page, "mean_wait") == today.metrics["mean_wait"]
    expect(page.locator("#source")).to_contain_text(LOG.name)

    page.click("#pin")
    with rerun(page):
        page.click("#chips-add_nodes >> text=cpu:2")
    assert metric(page, "mean_wait") == larger.metrics["mean_wait"]
    open_tab(page, "site")
    expect(page.locator("#site-title")).to_contain_text("15 nodes, 480 CPUs and 12 GPUs")
    expect(page.locator("#configuration")).to_contain_text(NEW_NODES)

    with settling(page):
        page.click("#compare")
    expect(page.locator("#below .partition").first).to_have_text(re.compile("^cpu .* ▼"))
    expect(page.locator("#below .partition", has_text="gpu")).to_have_text(
        re.compile("unchanged|about the same")
    )
    expect(page.locator("#findings li").first).to_have_text(re.compile("cpu falls .* gpu stays"))
    expect(page.locator("#configuration")).to_contain_text("PartitionName=cpu Nodes=cpu[01-10]")
    assert violations(page) == []

    with settling(page):
        page.click("#add-recorded")
    expect(page.locator(".run-name").first).to_contain_text("machine 416")
    expect(page.locator(".run-name").first).to_contain_text("policy recorded")


@pytest.mark.parametrize("site_first", [True, False])
def test_the_log_and_loose_files_may_come_in_either_order(page, server, site_first):
    open_replay(page, server)
    drops = [(sorted(SITE.iterdir()), "#upload-site"), (LOG, "#upload")]
    for files, button in drops if site_first else drops[::-1]:
        with settling(page), rerun(page):
            upload(page, files, button=button)
    wanted = simulated().metrics["mean_wait"]
    assert metric(page, "mean_wait") == wanted
    assert asked(page).keys() - {"step", "time"} == {"v", "source", "site"}
    open_afresh(page, page.url)
    page.wait_for_selector("#stage[data-shown]")
    assert metric(page, "mean_wait") == wanted


def test_a_site_comes_and_goes_with_its_scheduler_and_says_so(page, server):
    with settling(page):
        open_replay(page, server)
    assert "slurm" not in offered(page, "policy")
    with settling(page), rerun(page):
        page.click("#demo-site")
    assert metric(page, "mean_wait") == simulated().metrics["mean_wait"]
    assert offered(page, "policy") == ["fcfs", "easy", "conservative", "recorded", "slurm"]
    expect(page.locator("#control-order .dash-dropdown")).to_have_text("priority")
    expect(page.locator("#control-machine")).to_be_hidden()
    expect(page.locator("#control-bf_window input")).to_have_attribute("placeholder", "1d")

    with settling(page):
        type_in(page, "add_nodes", "cpu:2")
    expect(page.locator("#form-note")).to_be_hidden()
    with settling(page):
        pick_site(page, "No site")
    expect(page.locator("#form-note")).to_contain_text("Cleared: Add nodes (cpu:2).")
    expect(page.locator("#control-order .dash-dropdown")).to_have_text("fifo")
    assert metric(page, "mean_wait") == ss.simulate("busy-site").metrics["mean_wait"]
    assert violations(page, ".sidebar") == []

    with settling(page), rerun(page):
        page.click("#form-note .undo")
    assert metric(page, "mean_wait") == simulated(add_nodes="cpu:2").metrics["mean_wait"]
    with settling(page):
        choose(page, "source", "Teaching: 12 jobs")
    expect(page.locator("#form-note")).to_contain_text("not this log's, so it was cleared")
    assert "site" not in asked(page)


def test_a_branch_keeps_lists_of_nodes_and_limits_through_its_link(page, server):
    run = "run=source%3Dbusy-site%26site%3Dbusy-site"
    with settling(page):
        open_replay(page, f"{server}/compare?{run}&{run}&branch=7200")
    type_in(page, "add_nodes", "cpu:2, gpu:1")
    with settling(page):
        type_in(page, "limits", "account/physics.grp_tres/cpu=1,024; partition/cpu.max_time=2d")
    limits = "account/physics.grp_tres/cpu=1024 partition/cpu.max_time=2d"
    branched = simulated(branch=f"7200:add_nodes=cpu:2 gpu:1,limits={limits}")
    open_afresh(page, page.url)
    page.wait_for_selector("#stage[data-shown]")
    assert metric(page, "mean_wait") == branched.metrics["mean_wait"]
    expect(page.locator("#control-limits input")).to_have_value(limits)
    expect(page.locator("#configuration")).to_contain_text("# From 2025-03-03 10:00:44 on.")
    expect(page.locator("#configuration")).to_contain_text("GrpTRES=cpu=1024")


def test_a_sweep_of_a_site_opens_on_its_largest_partition(page, server):
    with settling(page):
        page.goto(f"{server}/sweep?scenario=source%3Dbusy-site%26site%3Dbusy-site")
    expect(page.locator("#summary tbody td:first-child")).to_have_text(
        [f"cpu:{n}" for n in range(5)]
    )
    x, y = page.locator("#figure-curves .js-plotly-plot").evaluate(
        "p => [p.data[0].x, p.data[0].y]"
    )
    assert x == [0, 1, 2, 3, 4]
    assert y[2] == pytest.approx(simulated(add_nodes="cpu:2").metrics["mean_wait"] / 60)
    expect(page.locator("#configuration")).to_contain_text("NodeName=cpu")


def test_an_edit_is_saved_as_a_new_site_and_a_mistake_loses_nothing(page, server, tmp_path):
    open_replay(page, f"{server}{DEMO}&weight_age=7")
    open_tab(page, "site")
    saved = tomllib.loads(downloaded(page, "#site-toml", tmp_path).read_text())
    assert saved["priority"]["age"] == 7
    page.click("#edit-site")
    text = page.input_value("#site-text").replace("cpu[01-08]", "cpu[01-10]")
    page.fill("#site-text", wrong := text.replace("cpus =", "cups =", 1))
    page.click("#save-site")
    expect(page.locator("#site-error")).to_contain_text("Did you mean 'cpus'")
    expect(page.locator("#site-text")).to_have_value(wrong)

    page.fill("#site-text", text)
    page.click("#save-site")
    page.wait_for_selector("#stage[data-shown]")
    wanted = simulated(add_nodes="cpu:2", weight_age=7)
    assert metric(page, "mean_wait") == wanted.metrics["mean_wait"]
    expect(page.locator("#site")).to_contain_text("busy-site (edited)")
    page.locator("#panel-area").scroll_into_view_if_needed()
    expect(page.locator("#site-notes")).to_contain_text(f"edited from busy-site: {NEW_NODES}")
    expect(page.locator("#site-notes")).not_to_contain_text("13 nodes")


def test_an_edit_can_be_seen_as_a_what_if(page, server):
    open_replay(page, server + DEMO)
    open_tab(page, "site")
    page.click("#edit-site")
    page.fill("#site-text", page.input_value("#site-text").replace("cpu[01-08]", "cpu[01-10]"))
    page.click("#compare-site")
    expect(page.locator("#configuration")).to_contain_text(NEW_NODES)


def test_a_what_if_stays_whole_under_pseudonyms(page, server):
    open_replay(page, f"{server}{DEMO}&add_nodes=bigmem:2&weight_age=7")
    with settling(page):
        page.click("#control-pseudonyms input")
        expect(page.locator("#control-add_nodes input")).to_have_value("partition-3:2")
    open_tab(page, "site")
    expect(page.locator("#site-title")).to_contain_text("15 nodes")
    expect(page.locator("#configuration")).to_contain_text("Turn off pseudonyms")
    expect(page.locator("main")).not_to_contain_text("bigmem")


def test_the_box_on_compare_hides_the_names_in_both_runs_and_in_the_menu(page, server, dashboard):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCHEDSCOPE_HOME", str(dashboard[1]))
        site = store_site(load_site("busy-site"), "hogwarts").reference
    run = urlencode({"source": "busy-site", "site": site, "first": 60})
    runs = urlencode({"run": [run, f"{run}&limits=account/physics.max_jobs%3D1"]}, doseq=True)
    names = re.compile(r"hogwarts|physics|user0\d")
    with settling(page):
        open_replay(page, f"{server}/compare?{runs}")
    expect(page.locator("#findings")).to_contain_text(names)
    with settling(page):
        page.dispatch_event("#control-pseudonyms input", "click")
        expect(page.locator("#control-limits input")).to_have_value(re.compile("account-"))
    expect(page.locator("#findings")).to_contain_text("user-")
    page.click("#site")
    expect(page.get_by_role("option", name="Site: site-")).to_have_count(1)
    assert not names.findall(page.inner_text("body") + page.url)


def test_history_opens_the_log_on_screen_under_its_pseudonyms(page, server):
    open_replay(page, f"{server}/?source=tour")  # which records no starts
    expect(page.locator("nav a", has_text="History")).to_have_attribute("href", "/history")
    open_replay(page, f"{server}{DEMO}&pseudonyms=true&first=50&add_nodes=cpu:2")
    follow(page, "History")
    page.wait_for_selector("#history-title")
    expect(page.locator("#control-first input")).to_have_value("50")
    expect(page.locator("#control-pseudonyms input")).to_be_checked()


def test_a_site_from_nothing_is_listed_renamed_replayed_and_deleted(page, server):
    page.goto(f"{server}/library")
    page.click("#new-site")
    page.click("#save-site")
    expect(page.locator("#site-title")).to_have_text("my-cluster: 10 nodes, 320 CPUs and 8 GPUs")
    page.click("text=Rename >> nth=0")
    page.fill("#log-name", "<b>ours")
    page.click("#confirm-rename")
    expect(page.locator("#sites .current")).to_have_text("<b>ours")

    upload(page, LOG)
    expect(page.locator("#replay-log")).to_have_text("Replay on <b>ours")
    page.click("#replay-log")
    page.wait_for_selector("#stage[data-shown]")
    open_tab(page, "site")
    expect(page.locator("#site-summary")).to_contain_text("gpu[01-02]: 2 nodes of 32 CPUs")

    page.click("#edit-site")
    page.click("text=Delete >> nth=0")
    page.click("#confirm-delete")
    expect(page.locator("#sites a")).to_have_text(["Busy site: 13 nodes under Slurm"])
