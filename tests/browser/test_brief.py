"""A brief on screen, on paper and as slides."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from schedscope.dashboard.report.brief import brief_report
from support import briefs
from support.browser import listening, violations, watched_page
from support.printing import MARK, Printout

# Of the slide's lines of text: how many lie outside its margins, and the smallest type in pixels.
MEASURE = """() => {
  const slide = document.querySelector("#brief-slide > section");
  const { left, right, top } = slide.getBoundingClientRect();
  const bottom = slide.querySelector("footer").getBoundingClientRect().top;
  const texts = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
  let [outside, least] = [0, Infinity];
  while (texts.nextNode()) {
    const { currentNode: text } = texts;
    if (!text.data.trim() || text.parentElement.closest("footer")) continue;
    const range = new Range();
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    outside += box.left < left || box.right > right || box.top < top || box.bottom > bottom;
    least = Math.min(least, parseFloat(getComputedStyle(text.parentElement).fontSize));
  }
  return [outside, least, slide.textContent];
}"""


@pytest.fixture(scope="module")
def tab(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def opened(tab, tmp_path):
    def open_brief(brief, width=1280):
        (file := tmp_path / "brief.html").write_text(brief_report(brief), "utf-8")
        asked = []
        tab.set_viewport_size({"width": width, "height": 720})
        with listening(tab, request=lambda sent: asked.append(sent.url)):
            tab.goto(file.as_uri())
            tab.wait_for_selector("#brief-slide", state="attached")
        assert [url for url in asked if not url.startswith("data:")] == [file.as_uri()]
        assert file.stat().st_size < 1_000_000
        return tab

    return open_brief


def letters(text):
    """What survives any font and any wrapping."""
    return re.sub("[^a-z0-9]", "", text)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_it_prints_on_two_pages_with_its_charts(opened, paper):
    page = opened(briefs.brief())
    page.evaluate(MARK, ".brief-chart")
    printed = Printout(page, paper)
    assert len(printed.pages) == 2
    options, groups = printed.part(0), printed.part(1)
    assert "23 (20 to 25)" in options.text and "+10 (+8 to +11)" in groups.text
    assert min(options.colour, groups.colour) > 0.02


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_largest_keeps_to_two_pages_and_loses_only_its_charts(opened, paper):
    page = opened(brief := briefs.largest())
    printed = Printout(page, paper)
    text = letters(printed.text())
    assert len(printed.pages) == 2
    assert [words for words in briefs.words_of(brief) if letters(words) not in text] == []
    sizes = page.locator(".brief-page").evaluate_all("all => all.map((p) => p.style.cssText)")
    assert min(float(re.search(r"([\d.]+)pt", size)[1]) for size in sizes) >= 6
    expect(page.locator(".brief .brief-chart:visible")).to_have_count(2)


def test_a_bar_and_its_range_are_drawn_to_scale(opened):
    first = opened(briefs.brief()).locator(".brief .several td:nth-child(2) .brief-bar")
    # The chart runs from -14 to 11, and this is +10 (+8 to +11).
    track, *parts = (each.bounding_box() for each in (first.last, *first.last.locator("i").all()))
    edges = [edge for box in parts for edge in (box["x"], box["x"] + box["width"])]
    values = [-14 + 25 * (edge - track["x"]) / track["width"] for edge in edges]
    assert values == pytest.approx([0, 10, 8, 11], abs=0.1)


@pytest.mark.parametrize(("made", "pixels"), [(briefs.brief, 17), (briefs.largest, 11)])
def test_the_arrows_lead_through_slides_that_hold_every_word(opened, made, pixels):
    page = opened(brief := made())
    page.keyboard.press("p")
    expect(page.locator(".brief")).to_be_hidden()
    slides = []
    for _ in range(int(page.inner_text("#brief-slide footer").removeprefix("1 of "))):
        slides.append(page.evaluate(MEASURE))
        page.keyboard.press("ArrowRight")
    outside, least, texts = zip(*slides, strict=True)
    assert not any(outside) and min(least) >= pixels
    assert [words for words in briefs.words_of(brief) if words not in "".join(texts)] == []
    page.keyboard.press("ArrowLeft")
    assert page.evaluate(MEASURE) == slides[-2]
    page.keyboard.press("Escape")
    expect(page.locator(".brief")).to_be_visible()


def test_a_withheld_recommendation_differs_in_words_and_in_outline(opened):
    looks = []
    for brief in briefs.brief(), briefs.largest():
        answer = opened(brief).locator(".brief-answer")
        outline = answer.evaluate("box => getComputedStyle(box).borderTopStyle")
        looks.append((outline, "✓" in answer.inner_text()))
    assert looks == [("solid", True), ("dashed", False)]


def test_markup_in_names_stays_text_on_a_phone_and_in_both_themes(opened):
    page = opened(brief := briefs.brief(briefs.MARKUP, briefs.MARKUP[:3]), width=390)
    text = page.inner_text(".brief")
    assert all(name in text for name in briefs.MARKUP) and brief.headline in text
    assert page.locator(".brief :is(img, [title])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert violations(page) + violations(page, theme="dark", only="color-contrast") == []


def test_the_plan_page_presents_its_brief(page, server):
    plan = """version = 1
    workloads = 3
    baseline = { source = "teaching", machine = "16" }
    option = [{ name = "Presented", machine = "28" }]"""
    page.goto(f"{server}/plan?{urlencode({'plan': plan})}")
    page.click("#run-plan")
    expect(page.locator("#plan-progress")).to_have_attribute("data-state", "done")
    expect(page.locator(".brief-provisional")).to_have_count(0)
    headline = page.inner_text(".brief-answer h2")
    page.click("#present")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#brief-slide h1")).to_have_text(headline)
    expect(page.locator("#brief-slide h1")).to_be_in_viewport()
    page.keyboard.press("p")
    expect(page.locator(".brief")).to_be_visible()
    expect(page.locator("#brief-slide")).to_be_hidden()
