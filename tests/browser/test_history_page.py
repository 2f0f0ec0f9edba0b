from playwright.sync_api import expect

from support.browser import downloaded, open_afresh, settling, upload

NAME = "<img src=x onerror=alert(1)>%{x}"
LOG = f"user,submit,wait,runtime,size\n{NAME},0,0,3600,3\n=1+1,0,60,3600,1\n"


def open_history(page, address):
    with settling(page):
        page.goto(address)
        page.wait_for_selector("#findings")


def test_choices_reach_the_link_and_a_mistake_keeps_the_result(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    open_history(page, f"{server}/history")
    page.click("#history-by")
    page.get_by_role("option", name="QOS").click()
    page.fill("#control-partitions input", "gpu")
    page.wait_for_url("**partitions=gpu*by=qos")
    expect(page.locator("#findings")).to_contain_text("selected jobs")
    expect(page.locator("#history-title")).to_contain_text(": partition gpu")
    link, findings = page.url, page.inner_text("#findings")

    page.fill("#control-since input", "soon")
    expect(page.locator("#error-since")).to_contain_text("Cannot tell when 'soon' is")
    assert (page.url, page.inner_text("#findings")) == (link, findings)
    open_afresh(page, link)
    expect(page.locator("#findings")).to_have_text(findings, use_inner_text=True)


def test_a_dropped_logs_names_stay_text_on_the_page_and_in_its_files(page, server, tmp_path):
    open_history(page, f"{server}/history")
    upload(page, "mine.csv", LOG)
    expect(page.locator("#findings")).to_contain_text(f"User {NAME} used the most: 75%")
    table = downloaded(page, page.get_by_text("By user (CSV)"), tmp_path).read_text()
    assert table.startswith("user,jobs,node_hours,")
    assert "\n'=1+1,1,1,0.25," in table
    page.click("#open-share")
    report = downloaded(page, "#download-report", tmp_path)

    page.goto(report.as_uri())
    page.emulate_media(media="print")
    expect(page.locator(".figure .legendtext").first).to_contain_text("<img src=x")
    expect(page.locator(".figure .main-svg .bars").nth(2)).to_be_attached()
    assert page.locator("main img").count() == 0
    page.emulate_media(media="null")


def test_a_figure_takes_no_scale_from_the_one_that_stood_in_its_place(page, server):
    open_history(page, f"{server}/history")
    with settling(page):
        upload(page, "mine.csv", LOG)
        expect(page.locator("#history-title")).to_contain_text("mine.csv")
    waits = page.locator(".figure", has_text="Time queued, by user")
    expect(waits.locator(".xtick text").last).to_have_text("60")


def test_the_machine_box_shows_and_takes_the_logs_unit(page, server):
    open_history(page, f"{server}/history")
    label = page.locator("#control-machine label")
    assert label.evaluate("label => getComputedStyle(label, '::after').content") == '" (CPUs)"'
    page.fill("#control-machine input", "200 nodes")
    expect(page.locator("#error-machine")).to_contain_text("size in CPUs")
    page.fill("#control-machine input", "2,000 CPUs")
    expect(page.locator("#findings")).to_contain_text("of the machine's 2,000")
    page.wait_for_url("**machine=2000*")


def test_the_library_leads_here_and_the_page_to_the_replay(page, server):
    with settling(page):
        page.goto(f"{server}/library?source=busy-site")
    with settling(page):
        page.click("#log-history")
        page.wait_for_selector("#findings")
    page.get_by_text("Compare with EASY").click()
    expect(page.locator("#compare-table")).to_contain_text("recorded")
    open_history(page, f"{server}/history?source=busy-site&accounts=physics")
    page.get_by_text("Replay it").click()
    page.wait_for_selector("#stage[data-shown]")
    assert "policy=recorded" in page.url
    assert "accounts=physics" in page.url
