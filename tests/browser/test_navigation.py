"""Getting about by keyboard, and by touch on a phone."""

import pytest
from playwright.sync_api import expect

from support.browser import cursor, metric, rerun, settling, violations
from support.layout import PHONE, follow, layout_faults, resize


@pytest.fixture
def phone(page):
    """The shared tab, with a small touch screen. `phone.touch(selector)` taps without scrolling."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    resize(page, PHONE)

    def touch(selector):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
        box = page.locator(selector).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    page.touch = touch
    yield page
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
    session.detach()


def test_the_menus_work_by_keyboard_and_leave_the_replay_alone(page, server):
    with settling(page):
        page.goto(f"{server}/workflow?source=topcuoglu&step=3")
    labs, studies = (page.get_by_role("button", name=name) for name in ("Labs", "Studies"))
    expect(labs).to_have_text("Labs Workflow")
    labs.focus()
    page.keyboard.press("Space")
    expect(page.locator("nav [aria-current]")).to_be_visible()
    assert violations(page, ".masthead") + violations(page, ".masthead", "dark") == []
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("link", name="Feedback")).to_be_focused()
    page.keyboard.press("Tab")
    expect(studies).to_be_focused()
    expect(labs).to_have_attribute("aria-expanded", "false")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("link", name="History What a log")).to_be_focused()
    page.keyboard.press("Escape")
    expect(studies).to_be_focused()
    expect(page.locator("nav [aria-expanded=true]")).to_have_count(0)
    assert cursor(page)[0] == 3
    studies.click()
    page.click("#headline")
    expect(studies).to_have_attribute("aria-expanded", "false")


def test_a_lab_is_set_and_presented_on_a_phone(phone, server):
    with settling(phone):
        phone.goto(f"{server}/?source=teaching&step=3")
    before = metric(phone, "mean_wait")
    phone.touch("#open-sidebar")
    with rerun(phone):
        phone.click("#control-policy .dash-dropdown")
        phone.get_by_role("option", name="fcfs", exact=True).click()
    phone.mouse.click(380, 400)  # beside the sidebar
    expect(phone.locator(".sidebar")).to_be_hidden()
    assert metric(phone, "mean_wait") > before

    step, clock = cursor(phone)[0], phone.locator("#clock")
    phone.touch("#present")
    expect(phone.locator(".masthead")).to_be_hidden()
    assert layout_faults(phone) == []
    phone.touch("#presenter-next")
    expect(clock).to_have_attribute("data-step", str(step + 1))
    phone.touch("#presenter-back")
    expect(clock).to_have_attribute("data-step", str(step))
    phone.touch("#presenter-leave")
    follow(phone, "Learn")
    expect(phone.locator("#all-pages")).to_contain_text("Learn")


def test_a_lesson_is_presented_and_the_game_explains_itself_on_a_phone(phone, server):
    def showing(what):
        expect(phone.locator(".desk")).to_have_attribute("data-showing", what)

    phone.goto(f"{server}/learn?lesson=backfilling")
    showing("question 1")
    phone.touch("#present")
    for button, shown in (("next", "answer 1"), ("next", "question 2"), ("back", "answer 1")):
        phone.touch(f"#presenter-{button}")
        showing(shown)
    phone.touch("#presenter-leave")
    expect(phone.locator(".masthead")).to_be_visible()

    phone.goto(f"{server}/learn?round=3")
    showing("move 0")
    phone.locator("#game-start").evaluate("start => start.scrollIntoView({ block: 'end' })")
    phone.touch("#board [role=gridcell] >> nth=0")
    phone.touch("#game-start")
    expect(phone.locator("#game-message")).to_have_text("Job A needs 4 nodes, and you chose 1.")
    for part in ("#board", "#game-message"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=0.99)
