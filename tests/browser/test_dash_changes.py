"""The page goes on updating when Dash changes what it does not promise.

Each case serves Dash's own scripts with those parts taken away, or made into something else.
"""

import re

import pytest
from playwright.sync_api import expect

from schedscope import simulate
from support.browser import metric, open_replay, open_tab, rerun, settling, type_in, watched_page

ADDRESS = "/?source=teaching&machine=16"
STORE = r"window\.store=([\w.]+)"
# Each case's patterns, and what they become.
CHANGES = {
    "the store, the requests' format and the classes are gone": {
        STORE: r"window.elsewhere=\1",
        r"\{output:(\w+),outputs:": r"{format:2,output:\1,outputs:",
        r"dash-(dropdown|input|slider|range-slider|options-list|checklist|radioitems)": r"new-\1",
    },
    "the store is something else": {STORE: "window.store={subscribe:true}"},
    "the store's parts have other names": {r"\blayoutHashes\b": "drawn", r"\bchanged\b": "edited"},
}


def change_dash(page, changes):
    """Returns the patterns that have not been met yet."""
    unmet = set(changes)

    def rewrite(route):
        script = route.fetch().text()
        for pattern, replacement in changes.items():
            script, count = re.subn(pattern, replacement, script)
            if count:
                unmet.discard(pattern)
        route.fulfill(body=script, content_type="text/javascript; charset=utf-8")

    page.route(re.compile("/_dash-component-suites/dash/(dash-renderer|dcc)/"), rewrite)
    return unmet


@pytest.mark.parametrize("case", CHANGES)
def test_the_page_goes_on_updating(browser, server, case):
    with watched_page(browser) as page:
        unmet = change_dash(page, CHANGES[case])
        open_replay(page, server + ADDRESS)
        assert not unmet, "This Dash has changed already: see what the page still needs."

        with rerun(page):
            page.click("#control-policy [aria-haspopup]")
            page.get_by_role("option", name="fcfs", exact=True).click()
        type_in(page, "first", "7")
        seven = simulate("teaching", machine="16", policy="fcfs", first=7)
        assert metric(page, "mean_wait") == seven.metrics["mean_wait"]
        open_tab(page, "input")

        # The server goes away, and changes are made meanwhile.
        server_calls = re.compile("/api/|/_dash-update-component")
        page.route(server_calls, lambda route: route.abort())
        for jobs in "9", "5":
            page.fill("#control-first input", jobs)
            page.keyboard.press("Enter")
            expect(page.locator("#away")).to_be_visible()
        page.unroute(server_calls)
        five = seven.vary(first=5).metrics["mean_wait"]
        assert five != seven.metrics["mean_wait"]
        expect(page.locator("#metric-mean_wait")).to_have_attribute("data-value", repr(float(five)))
        page.faults[:] = [fault for fault in page.faults if "net::ERR_FAILED" not in fault]


def test_with_the_pinned_dash_a_burst_is_told_once_and_a_store_alone_later(page, server):
    with settling(page):
        open_replay(page, server + ADDRESS)
    told = page.evaluate("""async () => {
      let count = 0;
      const counts = [], stop = store.subscribe(() => count++);
      for (const [id, name] of [["baseline", "data"], ["pin", "title"]]) {
        for (const value of "abc") dash_clientside.set_props(id, { [name]: value });
        await null;
        counts.push(count);
      }
      stop();
      return counts;
    }""")
    assert told == [0, 1]
