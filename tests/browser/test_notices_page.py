"""What the page adjusts, clears or replaces is said there, and can be taken back."""

from playwright.sync_api import expect

import schedscope as ss
from support.browser import listening, metric, open_replay, rerun, settling, upload, violations
from support.lessons import changed
from support.servers import until


def change(page, label, text):
    page.keyboard.press("e")
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def test_an_edit_is_marked_keeps_a_setting_under_way_and_is_undone(page, server):
    with settling(page):
        open_replay(page, f"{server}/?source=teaching&job=3")
    held = []
    # The run with 12 nodes never arrives, so the form stays ahead of the screen.
    page.route(
        "**/_dash-update-component",
        lambda route: (
            held.append(route)
            if not held and '"id":"run-request"' in route.request.post_data
            else route.continue_()
        ),
    )
    try:
        with page.expect_request(lambda sent: '"id":"run-request"' in (sent.post_data or "")):
            page.fill("#control-machine input", "12")
            page.keyboard.press("Enter")
        with rerun(page):
            change(page, "Requested time", "1min")
    finally:
        for route in held:
            route.continue_()
        page.unroute_all(behavior="wait")
    edited = ss.simulate("teaching", machine=12, edits="3:requested=60")
    assert metric(page, "mean_wait") == edited.metrics["mean_wait"]
    expect(page.locator("#warnings")).to_contain_text("Job 3 has request 1 min (was 30 min).")
    expect(page.locator("#warnings")).to_contain_text("is raised to its runtime, 10 min 3 s.")
    assert violations(page, "#warnings") == []
    page.keyboard.press("e")
    expect(page.get_by_label("Requested time")).to_have_attribute("placeholder", "1 min")
    page.keyboard.press("Escape")

    with settling(page), rerun(page):
        page.click("#warnings .undo")
    expect(page.locator("#warnings")).not_to_contain_text("Job 3")
    assert "edits" not in page.url and "machine=12" in page.url


def test_an_upload_says_what_it_clears_and_undo_brings_it_back(page, server):
    with settling(page):
        open_replay(page, f"{server}/workflow?source=layered&tasks=9&speeds=2x3")
    before = metric(page, "makespan")
    with settling(page), rerun(page):
        upload(page, "two.csv", "id,cost,parents\na,30,\nb,60,a\n")
    assert metric(page, "makespan") == 90 / 3
    expect(page.locator("#form-note")).to_contain_text("Cleared: Tasks (9).")
    with settling(page), rerun(page):
        page.click("#form-note .undo")
    assert metric(page, "makespan") == before
    expect(page.locator("#source")).to_have_text("Random layers")


def test_a_sixth_pin_says_what_it_pushes_out(page, server):
    open_replay(page, f"{server}/?source=teaching")
    pins = [{"query": f"source=teaching&seed={seed}", "figures": None} for seed in range(1, 6)]
    page.evaluate("pins => sessionStorage.setItem('pins:batch', JSON.stringify(pins))", pins)
    page.click("#pin")
    expect(page.locator("#announced")).to_contain_text("The oldest after the baseline was unpinned")
    page.click("#announced .undo")
    assert page.evaluate("JSON.parse(sessionStorage.getItem('pins:batch'))") == pins


def test_a_lesson_tells_of_skipped_rows_and_asks_before_it_replaces_another(page, server):
    def add(content):
        page.goto(f"{server}/learn")
        upload(page, "mine.toml", content, "#add-lesson")

    def kept():
        lessons = page.request.get(f"{server}/api/learn/contents").json()["lessons"]
        return [each["summary"] for each in lessons if each["own"]]

    add(changed(("C,2,4,5\n", "C,2,4,5\nD,3,4,\n")))
    expect(page.locator("#lesson-notices")).to_contain_text("4 rows: 3 kept, 1 skipped.")
    first, second = kept(), changed(("Does the order", "Does any order"))
    asked = []
    with listening(page, dialog=lambda dialog: (asked.append(dialog.message), dialog.dismiss())):
        add(second)
        until(lambda: page.evaluate("!document.querySelector('[aria-busy=true]')") and asked)
    assert "called 'Short jobs first' already" in asked[0] and kept() == first
    with listening(page, dialog=lambda dialog: dialog.accept()):
        add(second)
        page.wait_for_selector("#question")
    assert kept() == [first[0].replace("the order", "any order")]
