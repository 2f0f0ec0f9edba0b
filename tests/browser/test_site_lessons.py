"""What the veil hides of a site, and what it leaves in view."""

import re

from playwright.sync_api import expect

from support.browser import downloaded


def test_priorities_and_outages_show_only_with_the_answer(page, server, tmp_path):
    def showing(state):
        page.wait_for_selector(f'.desk[data-showing="{state}"]', state="attached")

    def tooltip():
        """Over node n1, near the end, where D runs again after the outage."""
        area = page.locator("#gantt-2 .plot-area").bounding_box()
        page.mouse.move(area["x"] + area["width"] * 0.8, area["y"] + 9, steps=2)
        return page.get_attribute("#gantt-2 .plot", "title")

    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{server}/learn?lesson=draining&step=4")
    showing("question 4")
    expect(page.locator("#gantt .marks")).to_have_text("Maintenance ahead")
    expect(page.locator("#gantt-2 .marks")).to_have_text("")
    assert tooltip() == "n1"
    page.click("#lesson-next")
    showing("answer 4")
    expect(page.locator("#gantt-2 .marks")).to_contain_text("Lost work")
    assert tooltip() == "n1: Job D"

    page.goto(f"{server}/learn?lesson=fair-share")
    page.goto(downloaded(page, "#lesson-html", tmp_path).as_uri())
    showing("question 1")
    rows = page.locator("#queue > button")
    expect(rows).to_have_text([re.compile("^B8 CPUs"), re.compile("^C8 CPUs")])
    page.click("#lesson-next")
    expect(rows).to_have_text([re.compile("^CPriority 3,000"), re.compile("^BPriority 1,000")])
    expect(page.locator("#colour-key")).to_have_text("Accountphysicsbiology")
