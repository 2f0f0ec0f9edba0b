"""A box and its slider agree, and nothing that is typed changes without a word."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from support.browser import open_replay, rerun


def enter(page, box, text):
    box.fill(text)
    page.keyboard.press("Enter")


def test_a_sliders_box_is_read_like_any_other(page, server):
    open_replay(page, f"{server}/?source=teaching&machine=4x4&fso=3")
    field = page.locator("#control-fso")
    box, slider = field.locator("[type=text]"), field.locator("[type=range]")
    with rerun(page):
        enter(page, box, "")
    expect(slider).to_have_value("0")
    expect(field).to_have_attribute("data-reading", "default")
    for text in ("-1", "2.5"):
        enter(page, box, text)
        expect(page.locator("#error-fso")).to_contain_text(f"'{text}'. Give a whole number from 0")
        expect(box).to_have_value(text)
    with rerun(page):
        enter(page, box, "9")
    expect(slider).to_have_value("9")
    with rerun(page):
        slider.press("ArrowLeft")
    expect(box).to_have_value("8")
    expect(page).to_have_url(re.compile("fso=8"))


def test_a_quarter_more_is_of_the_machine_that_was_typed(page, server):
    open_replay(page, f"{server}/?source=teaching")
    with rerun(page):
        enter(page, page.locator("#control-machine input"), "1,600 processors")
    chip = page.locator("#chips-machine").get_by_text("+25%")
    expect(chip).to_have_attribute("data-value", "2000 processors")
    with rerun(page):
        chip.click()
    expect(page.locator("#stage")).to_contain_text("2,000 processors")


def test_a_sweeps_files_are_not_offered_while_another_runs(page, server):
    page.goto(f"{server}/sweep?{urlencode({'scenario': 'source=gaia-like', 'vary': 'first=5,6'})}")
    expect(page.locator("#runs-csv")).to_be_visible()
    enter(page, page.locator("#axis-0 input[type=text]"), "1,000..3,000")
    expect(page.locator("#sweep-progress")).to_contain_text("of 2,001")
    expect(page.locator("#runs-csv")).to_be_hidden()
    page.click("#sweep-progress .cancel")
    expect(page.locator("#runs-csv")).to_have_attribute("href", re.compile("3,000"))
    expect(page.locator("#runs-csv")).to_be_visible()
