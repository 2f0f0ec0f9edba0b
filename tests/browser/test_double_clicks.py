"""A double click acts once, though the page has changed by its second click. Steps repeat."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import schedscope as ss
from support.browser import cursor, open_replay, settling


def double_click(page, target):
    """As slowly as need be: the page has answered the first click when the second comes."""
    target = page.locator(target) if isinstance(target, str) else target
    target.hover()
    for count in 1, 2:
        with settling(page):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)


def in_address(page, name):
    return parse_qs(urlsplit(page.url).query)[name][0]


def test_a_lesson_turns_one_page_and_a_game_makes_one_move(page, server):
    page.emulate_media(reduced_motion="reduce")
    desk = page.locator(".desk")
    page.goto(f"{server}/learn?lesson=fcfs-blocking")
    for state in "answer 1", "question 2":  # Show the answer, and Next question
        double_click(page, "#lesson-next")
        expect(desk).to_have_attribute("data-showing", state)

    page.goto(f"{server}/learn?round=3")
    expect(desk).to_have_attribute("data-showing", "move 0")
    double_click(page, '[data-node="5"]')
    expect(page.locator("#board [aria-selected=true]")).to_have_attribute("data-node", "5")
    double_click(page, "#game-wait")
    expect(desk).to_have_attribute("data-showing", "move 1")


def test_an_edit_is_made_once(page, server):
    page.emulate_media(reduced_motion="reduce")
    open_replay(page, f"{server}/feedback?source=equal-tasks&tasks=40&times=10,5,2")
    page.evaluate("schedscope.player.seek(20)")
    page.select_option("#machine-processor", "P3")
    double_click(page, "#machine-fail")
    assert in_address(page, "events") == "20:fail:P3"
    page.select_option("#machine-processor", "P2")
    with settling(page):
        page.click("#machine-fail")
    double_click(page, page.locator("#machine-events").get_by_role("button", name="Remove").first)
    assert in_address(page, "events") == "20:fail:P2"

    open_replay(page, f"{server}/convex")
    double_click(page, "#machine-nodes-4")
    assert in_address(page, "edits") == "@4:io"


def test_dashs_own_controls_act_once_and_steps_repeat(page, server):
    open_replay(page, f"{server}/?source=teaching&machine=4x4&step=5")
    page.dblclick("#step-forward")
    assert cursor(page)[0] == 7
    page.click("#step-back", click_count=3)
    assert cursor(page)[0] == 4
    page.dblclick(".more summary")
    double_click(page, "#control-traffic label")
    expect(page.locator("#control-traffic input")).to_be_checked()


def test_a_report_selects_a_job_once_and_plays(page, tmp_path):
    ss.simulate("teaching", machine="16", policy="fcfs").report(tmp_path / "report.html")
    with settling(page):
        open_replay(page, (tmp_path / "report.html").as_uri())
        page.evaluate("schedscope.player.seek(600)")
    page.evaluate("""() => {
      const { player } = schedscope, select = player.select.bind(player);
      window.selections = [];
      player.select = (id) => (selections.push(id), select(id));
    }""")
    waiting = page.locator(".rest [data-row]").first
    name = waiting.locator(".tag").text_content()
    double_click(page, waiting)
    # The card has moved the queue, so the press of a second click is also tried on the row itself.
    waiting.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.locator("#gantt .plot-area").dblclick(position={"x": 5, "y": 5}, force=True)
    assert page.evaluate("selections") == [name, "1"]
    page.dblclick("#play")
    expect(page.locator("#play")).to_have_text("Pause")
