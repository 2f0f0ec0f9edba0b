"""The Prediction panel on the page."""

from playwright.sync_api import expect

from support.browser import metric, open_replay


def test_a_row_of_the_comparison_opens_the_run_it_describes(server, page):
    open_replay(page, f"{server}/?source=tour&predictor=cluster&tab=prediction")
    page.locator("#panel-area").scroll_into_view_if_needed()
    expect(page.locator("#panel-prediction")).to_contain_text("Bound: mean + 2σ")
    row = page.locator("#predictors tr", has_text="habit")
    backfilled = int(row.locator("td").nth(3).inner_text())

    with page.expect_navigation():
        row.get_by_role("link").click()
    page.wait_for_selector("#stage[data-shown]")
    expect(page.locator("#control-predictor")).to_contain_text("habit")
    assert metric(page, "backfilled") == backfilled
