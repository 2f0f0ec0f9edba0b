from urllib.parse import urlencode

from playwright.sync_api import expect

from support.browser import open_afresh, settling

FEW = "order=shortest; promote_after=default; predictor=requested; backfill_order=queue"


def test_the_address_restores_the_answer_and_a_point_opens_its_comparison(page, server):
    with settling(page):
        page.goto(f"{server}/tune?{urlencode({'scenario': 'source=tour', 'vary': FEW})}")
        expect(page.locator("#tune-answer")).to_contain_text("Use queue order shortest")
    page.fill("#tune-longest_wait", "soon")
    expect(page.locator("#error-longest_wait")).to_contain_text("cannot be 'soon'")
    page.fill("#tune-longest_wait", "1.01x")
    expect(page.locator("#tune-answer")).to_contain_text("Keep the current setting")
    page.wait_for_url("**longest_wait=1.01x**")
    with settling(page):
        open_afresh(page, page.url)
        expect(page.locator("#tune-answer")).to_contain_text("Keep the current setting")

    slowdown = page.inner_text("#summary tbody tr:nth-child(2) td:nth-child(4)")
    point = page.locator("#figure-later-part .scatterlayer .point").first.bounding_box()
    page.mouse.move(x := point["x"] + point["width"] / 2, y := point["y"] + point["height"] / 2)
    page.wait_for_selector("#figure-later-part [data-pointing]")
    page.mouse.click(x, y)
    page.wait_for_url("**/compare?**")
    expect(page.locator("tr", has_text="Slowdown").first).to_contain_text(slowdown)
