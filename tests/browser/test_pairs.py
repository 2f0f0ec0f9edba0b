from playwright.sync_api import expect

from support.browser import (
    downloaded,
    metric,
    open_replay,
    open_tab,
    rerun,
    settling,
    type_in,
    upload,
)
from support.buffers import BURST, plan_file


def test_a_plan_is_priced_and_a_point_opens_as_a_run(server, page, tmp_path):
    open_replay(page, server + "/buffer?source=ska-low&steps=64&history=0&period=24")
    with rerun(page):
        upload(page, plan_file(tmp_path, BURST))
    type_in(page, "speeds", "1")
    type_in(page, "storage_price", "100k")
    open_tab(page, "pairs")
    expect(page.locator("#panel")).to_contain_text("give the price of an island")
    page.click("#pairs-brief-title")
    expect(page.locator("#pairs-brief .withheld")).to_be_visible()
    with settling(page):
        type_in(page, "island_price", "€60k")
        page.locator("#panel-area").scroll_into_view_if_needed()
    answer = "Choose 2 islands and a central buffer of 2.5 PB, for €370,000."
    page.click("#pairs-brief-title")
    expect(page.locator("#pairs-brief .brief-answer h2")).to_have_text(answer)
    brief = downloaded(page, page.locator("#panel").get_by_role("link", name="Brief"), tmp_path)
    assert answer in brief.read_text("utf-8")

    distributed = page.locator("#panel .scatterlayer .trace").nth(1)
    with page.expect_navigation(url="**layout=distributed**"):
        distributed.locator(".point").nth(1).click(force=True)
    page.wait_for_selector("#stage[data-shown]")
    assert metric(page, "safe_capacity") == 4
    page.locator("#panel-area").scroll_into_view_if_needed()
    expect(page.locator("#panel")).to_contain_text("is 2 islands and a distributed buffer of 4 PB")
