"""Pinning, comparing, branching, links and reports."""

import re

from playwright.sync_api import expect

import schedscope as ss
from schedscope.engine import sharing
from support.browser import (
    choose,
    cursor,
    downloaded,
    listening,
    metric,
    open_afresh,
    open_replay,
    rerun,
    serving_alone,
    settling,
    watched_page,
)


def steps(page):
    return page.evaluate("schedscope.player.lanes.map((lane) => lane.step)")


def test_pin_change_and_compare(page, server, tmp_path):
    open_replay(page, f"{server}/?source=teaching&machine=4x4&policy=fcfs")
    page.click("#pin")
    choose(page, "policy", "easy")
    page.dispatch_event("#compare", "contextmenu")
    assert "&time=" not in page.get_attribute("#compare", "href")  # nothing has moved
    page.evaluate("""() => {
      const { player } = schedscope;
      player.seek(1234);
      player.select("7");
      player.lanes[0].timeline.showRange([1000, 3000]);
    }""")
    page.route("**/api/*/replay*", lambda _: None)  # held until it is unrouted
    page.click("#compare")
    page.wait_for_selector("#findings")
    page.wait_for_selector("#stage[aria-busy]", state="attached")
    for button in ("#first-difference", "#bookmark"):
        expect(page.locator(button)).to_be_disabled()
    page.unroute("**/api/*/replay*")
    page.wait_for_url("**/*&time=1234&job=7&zoom=1000,3000")
    expect(page.locator("#gantt-2")).to_have_attribute("data-until", "3000")
    assert cursor(page)[1] == 1234
    fcfs, easy = (ss.simulate("teaching", machine="4x4", policy=name) for name in ("fcfs", "easy"))
    expect(page.locator(".lane-name")).to_have_text(["A: policy fcfs", "B: policy easy"])
    assert metric(page, "mean_wait") == easy.metrics["mean_wait"]
    expect(page.locator("#comparison")).to_contain_text("Who gains and loses, by user")

    page.click("#first-difference")
    overtook = easy.jobs.loc[easy.jobs["backfilled"], "start"].min()
    assert cursor(page)[1] == overtook
    expect(page.locator("#step-text-2")).to_contain_text("overtakes")
    page.evaluate("schedscope.player.seek(4000)")
    assert steps(page) == [(run.events["time"] <= 4000).sum() - 1 for run in (fcfs, easy)]

    page.get_by_role("link", name="Add a run").click()
    expect(page.locator("#editing")).to_contain_text("change C")
    page.wait_for_selector("#stage[data-shown]")
    choose(page, "policy", "conservative")
    expect(page.locator(".run-name")).to_have_text(
        [re.compile(p) for p in ("fcfs", "easy", "conservative")]
    )

    page.click("#open-share")
    report = downloaded(page, "#download-report", tmp_path)
    open_replay(page, report.as_uri())
    expect(page.locator(".lane-name")).to_have_text(["A: policy fcfs", "C: policy conservative"])


def test_a_job_overtakes_until_it_asks_for_longer(page, server):
    open_replay(page, f"{server}/?source=teaching&machine=16&step=0&job=11")
    page.select_option("#step-kind", "backfill")
    page.dblclick("#step-forward")
    expect(page.locator("#step-text")).to_contain_text("Job 11 overtakes job 7")
    time = cursor(page)[1]
    page.keyboard.press("p")
    page.keyboard.press("e")
    page.keyboard.type("soon\n")
    expect(page.locator("#changing .error")).to_contain_text("requested cannot be 'soon'")
    assert "400" in page.faults.pop()
    with rerun(page):
        page.get_by_label("Requested time").fill("3h")
        page.keyboard.press("Enter")
    assert cursor(page)[1] == time
    expect(page.locator("#job .badge")).to_have_text("reservation")
    assert "edits=11:requested%3D10800" in page.url


def test_a_branch_is_compared_with_its_parent_and_can_be_shared(page, server):
    open_replay(page, f"{server}/?source=three-jobs&machine=5x5&topology=mesh&policy=fcfs")
    page.evaluate("schedscope.player.seek(200)")
    page.click("#branch")
    page.wait_for_selector("#machine-2")
    expect(page.locator("#editing")).to_contain_text("until 00:03:20")
    expect(page.locator("#control-machine")).to_be_hidden()
    expect(page.locator("#first-difference")).to_be_disabled()
    with rerun(page):
        page.locator("#control-fso [type=range]").press("End")
    assert metric(page, "mean_wait") == (205 - 120) / 3

    open_afresh(page, page.url)
    page.wait_for_selector("#stage[data-shown]")
    assert (metric(page, "mean_wait"), cursor(page)[1]) == ((205 - 120) / 3, 200)
    expect(page.locator("#control-fso [type=range]")).to_have_value("4")


def test_a_link_restores_scenario_step_and_selection_in_another_browser(page, server, browser):
    open_replay(page, server)
    choose(page, "order", "smallest")
    page.click("#scrub")
    page.click("#step-back")
    page.locator("#queue button").first.click()
    job, (step, _) = page.inner_text("#job .tag"), cursor(page)
    expect(page).to_have_url(re.compile(f"order=smallest.*step={step}&job={job}$"))
    with watched_page(browser) as elsewhere:
        open_replay(elsewhere, page.url)
        assert cursor(elsewhere) == cursor(page)
        assert metric(elsewhere, "mean_wait") == metric(page, "mean_wait")
        expect(elsewhere.locator("#job .tag")).to_have_text(job)


def test_a_link_that_cannot_be_opened_says_why(page, server):
    open_replay(page, f"{server}/?source=tour&fso=<b>x</b>&step=abc")
    expect(page.locator("#link-error")).to_contain_text("cannot be '<b>x</b>'")


def test_saving_and_loading_a_scenario_and_saving_figures(page, server, tmp_path):
    open_replay(page, f"{server}/?source=teaching&machine=4x4&fso=2")
    page.hover("#gantt")
    svg = downloaded(page, page.locator("#gantt").get_by_role("button", name="SVG"), tmp_path)
    assert svg.read_text("utf-8").count('class="shape-group"') >= 12
    with settling(page):
        page.get_by_text("Why jobs waited").click()
    png = downloaded(page, page.locator("#panel-waits [data-save=png]").first, tmp_path)
    assert png.read_bytes().startswith(b"\x89PNG")

    page.click("#open-share")
    expect(page.locator("#share-command")).to_have_text(
        "schedscope run teaching --machine 4x4 --fso 2"
    )
    saved = downloaded(page, page.get_by_role("link", name="Scenario (TOML)"), tmp_path)
    assert sharing.from_toml(saved.read_bytes()).fso == 2

    open_replay(page, server)
    page.click("#open-share")
    with rerun(page):
        page.set_input_files("#load-scenario input", saved)
    assert metric(page, "mean_wait") == ss.simulate(saved).metrics["mean_wait"]
    (newer := tmp_path / "newer.toml").write_text("version = 2")
    page.set_input_files("#load-scenario input", newer)
    expect(page.locator("#load-error")).to_contain_text("newer SchedScope")


def test_a_figure_offers_to_be_saved_only_once_it_is_drawn(browser, server, tmp_path):
    with watched_page(browser) as page:
        held = []
        page.route("**/async-graph*", lambda route: held.append(route))
        with page.expect_request("**/async-graph*"):
            page.goto(f"{server}/library?source=teaching")
        button = page.locator(".figure [data-save=png]").first
        expect(button).to_be_attached()
        expect(button).to_be_hidden()
        held.pop().continue_()
        assert downloaded(page, button, tmp_path).read_bytes().startswith(b"\x89PNG")


def test_a_report_replays_from_disk_with_no_request_and_keeps_text_as_text(page, tmp_path):
    hostile = "</script><img src=x onerror=alert(1)>"
    log = tmp_path / "log.csv"
    log.write_text(
        f"job_id,submit,runtime,size,user\n1,0,100,3,a\n{hostile},10,20,4,<b>\n3,30,500,1,a\n"
    )
    with serving_alone(tmp_path, log) as address:
        open_replay(page, f"{address}/?step=2&job=1")
        page.click("#open-share")
        page.fill("#report-title", "June <i>review</i>")
        page.fill("#report-notes", hostile)
        report = downloaded(page, "#download-report", tmp_path)
        page.goto("about:blank")

    requests = []
    with listening(page, request=lambda sent: requests.append(sent.url)):
        open_replay(page, report.as_uri())
        expect(page.locator("h1")).to_have_text("June <i>review</i>")
        expect(page.locator("#notes")).to_have_text(hostile)
        expect(page.locator("#queue .tag")).to_have_text(hostile)
        expect(page.locator("#job .tag")).to_have_text("1")
        assert cursor(page)[0] == 2
        page.click("#play")
        expect(page.locator("#queue")).to_contain_text("reservation")
        assert cursor(page)[1] >= 30
        assert page.locator("img").count() == 0
        assert page.pdf().startswith(b"%PDF")
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
