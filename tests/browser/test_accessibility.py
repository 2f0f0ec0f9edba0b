"""axe-core on every page in both themes, and on every tab and dialog."""

import pytest

import schedscope as ss
from support.browser import open_replay, open_tab, settling, violations

STAGE = "#stage[data-shown]"
# Each address, and what shows that it opened the page meant.
PAGES = {
    "/?job=9": STAGE,
    "/?source=busy-site&site=busy-site&add_nodes=cpu:2": STAGE,
    "/library?site=busy-site": "#site-text",
    "/workflow": STAGE,
    "/buffer": STAGE,
    "/convex": STAGE,
    "/feedback": STAGE,
    "/history": "#by-account",
    "/compare": STAGE,
    "/plan": ".editor .option",
    "/sweep?scenario=source%3Dteaching&vary=policy%3Dfcfs,easy": "#runs .ag-row",
    "/tune?scenario=source%3Dtour&vary=order%3Dfifo;predictor%3Drequested": "#tune-answer",
    "/papers?study=hu-fig2": "#claims",
    "/learn": "main a",
    "/learn?lesson=backfilling&step=1&answers=1": '.desk[data-showing="answer 1"]',
    "/learn?round=3": '.desk[data-showing="move 0"]',
    "/library?source=teaching": "#intake",
    "/moments": "#moments",
}


@pytest.mark.parametrize("address", PAGES)
def test_a_page_has_no_serious_violation(page, server, address):
    page.emulate_media(reduced_motion="reduce")  # a colour in transition has no fair contrast
    with settling(page):
        page.goto(server + address)
    assert page.locator(PAGES[address]).count()
    linked = page.locator("nav a").evaluate_all("(links) => links.map((a) => a.pathname)")
    assert set(linked) <= {each.partition("?")[0] for each in PAGES}
    if page.locator(".more summary").count():
        with settling(page):
            page.click(".more summary")
    found = violations(page) + violations(page, theme="dark", only="color-contrast")

    for tab in page.locator("#tabs input").evaluate_all("(all) => all.map((tab) => tab.value)"):
        with settling(page):
            open_tab(page, tab)
        found += violations(page, "#panel-area")
    if address == "/?job=9":
        for opener in ("#open-share", "#keys", "#bookmark", "#job button >> nth=0"):
            with settling(page):
                page.click(opener)
            found += violations(page, "dialog[open]")
            page.keyboard.press("Escape")
    assert found == []


def test_a_report_has_none_and_the_check_can_fail(page, tmp_path):
    ss.simulate("teaching", machine="4x4").report(tmp_path / "report.html")
    with settling(page):
        open_replay(page, (tmp_path / "report.html").as_uri())
    assert violations(page) == []
    page.evaluate("play.replaceChildren(); play.removeAttribute('title')")
    assert "button-name" in violations(page, ".transport")[0]
