"""What the page scrolls to must arrive, and in plain view."""

from playwright.sync_api import expect

from support.browser import open_replay, open_tab, settling

# Any other scrolling, however slight, ends a glide wherever it has got to.
CHOOSE_AND_NUDGE = """(name) => {
  document.querySelector(`#tabs input[value=${name}]`).click();
  scrollBy({ top: 1, behavior: "instant" });
}"""
UNCOVERED = """(part) => {
  const { x, y, width, height } = part.getBoundingClientRect();
  return part.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


def test_a_chosen_tab_shows_its_panel_though_the_page_is_nudged(page, server):
    open_replay(page, f"{server}/?source=teaching")
    page.evaluate(CHOOSE_AND_NUDGE, "jobs")
    expect(page.locator("#panel-jobs")).to_be_in_viewport()
    assert page.locator("#tabs").evaluate(UNCOVERED)


def test_the_masthead_covers_nothing_that_is_scrolled_to_or_focused(page, server):
    page.set_viewport_size({"width": 1280, "height": 500})
    with settling(page):
        page.goto(f"{server}/library?source=busy-site")
    link = page.locator("#log-history")
    link.evaluate("link => link.scrollIntoView({ behavior: 'instant' })")
    assert link.evaluate(UNCOVERED)

    page.focus("#replay-log")
    link.evaluate(
        "link => scrollBy({ top: link.getBoundingClientRect().top, behavior: 'instant' })"
    )
    assert not link.evaluate(UNCOVERED)
    page.keyboard.press("Shift+Tab")
    expect(link).to_be_focused()
    assert link.evaluate(UNCOVERED)


def test_using_the_masthead_or_the_sidebar_leaves_the_page_where_it_is(page, server):
    open_replay(page, f"{server}/?source=teaching")
    with settling(page):
        open_tab(page, "jobs")
    before = page.evaluate("scrollY")
    for part in ("#present", ".pages .opener", "#source", "#open-share"):
        page.focus(part)
        assert page.evaluate("scrollY") == before > 0, part
