"""Fitting a site to the log on the Batch page."""

from playwright.sync_api import expect

from support.browser import open_replay, open_tab, rerun, upload

ROWS = [f"{at * 3600},{at * 3600 + 1800 * (at >= 20)},600,4" for at in range(40)]


def test_the_trust_line_fits_a_site_that_is_then_judged_on_held_out_jobs(page, server):
    open_replay(page, f"{server}/?source=teaching")
    offer = page.get_by_role("button", name="Fit a site")
    expect(offer).to_have_count(0)
    with rerun(page):
        upload(page, "ours.csv", "\n".join(["submit,start,runtime,cpus", *ROWS]))
    with rerun(page):
        offer.click()
    expect(page.locator("#site")).to_contain_text("ours.csv (fitted)")
    expect(page.locator("#trust-line summary")).to_contain_text("Held-out waits are too short")
    expect(offer).to_have_count(0)
    open_tab(page, "site")
    expect(page.locator("#site-notes")).to_contain_text("Inferred")
