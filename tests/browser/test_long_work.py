"""Progress is in view, can be cancelled, and a failure leaves the page standing."""

import re
import shutil

from playwright.sync_api import expect

from support.browser import downloaded, go_to, open_replay, open_tab, rerun, upload

LOG = "job_id,submit,runtime,size\n1,0,20,4\n2,0,20,4\n"
UNCOVERED = """button => {
  const { left, top, width, height } = button.getBoundingClientRect();
  return document.elementFromPoint(left + width / 2, top + height / 2) === button;
}"""


def refused(page):
    """The browser logs each refusal."""
    page.faults[:] = [each for each in page.faults if "400 (BAD REQUEST)" not in each]


def test_a_run_s_progress_and_its_end_are_in_view_from_a_lower_tab(server, page):
    open_replay(
        page, f"{server}/workflow?source=imaging&population=20&generations=100000&noise=0.2"
    )
    page.set_viewport_size({"width": 1280, "height": 500})
    open_tab(page, "noise")
    expect(page.locator("#headline")).not_to_be_in_viewport()
    page.evaluate("dash_clientside.set_props({option: 'algorithm'}, {value: 'genetic'})")
    for name in ("stop", "cancel"):
        expect(button := page.locator(f"#run-progress .{name}")).to_be_in_viewport(ratio=1)
        assert button.evaluate(UNCOVERED)
    button.click()
    expect(page.locator("#run-progress .again")).to_be_in_viewport(ratio=1)
    expect(page.locator("#headline")).not_to_be_in_viewport()


def test_a_report_shows_progress_in_its_dialog_and_can_be_cancelled(server, page, tmp_path):
    open_replay(page, f"{server}/?source=teaching")
    page.click("#open-share")
    expect(page.locator("#report-form")).to_have_attribute("action", re.compile("report.html"))
    with page.route(re.compile("report.html"), lambda held: None):
        page.click("#download-report")
        box = page.locator(".task", has_text="Preparing the report")
        with page.expect_event("requestfailed", lambda sent: "report.html" in sent.url):
            box.get_by_role("button", name="Cancel").click()
        expect(box).to_have_count(0)
    page.fill("#report-title", "Март")
    report = downloaded(page, "#download-report", tmp_path)
    assert report.name == "report.html" and "<h1>Март</h1>" in report.read_text("utf-8")


def test_after_its_log_is_deleted_a_page_says_why_it_has_no_reasons_and_no_report(
    server, page, dashboard
):
    open_replay(page, server)
    with rerun(page):
        upload(page, "gone.csv", LOG)
    go_to(page, 0, 0)
    shutil.rmtree(dashboard[1] / "library")
    go_to(page, 1, 1)
    expect(page.locator(".commentary .notice")).to_contain_text("needs the file 'gone.csv'")
    page.click("#open-share")
    page.click("#download-report")
    expect(page.locator("#announced")).to_contain_text("needs the file 'gone.csv'")
    expect(page.locator("#stage")).to_be_visible()
    refused(page)
