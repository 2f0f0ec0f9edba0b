"""Every page, from a phone to a laptop."""

import pytest
from playwright.sync_api import expect

import schedscope as ss
from schedscope.dashboard.components.navigation import GROUPS
from schedscope.dashboard.services import page_of
from support.browser import open_replay, open_tab, settling, type_in
from support.layout import DESK, LAPTOP, PHONE, SMALL, TABLET, layout_faults, resize

SITE = "/?source=busy-site&site=busy-site&policy=conservative&step=900&job=158"
# In place of opening questions that take long.
QUICK = {"sweep": "?scenario=source%3Dteaching&vary=policy%3Dfcfs,easy", "papers": "?study=hu-fig2"}
QUICK["tune"] = "?scenario=source%3Dtour&vary=order%3Dfifo;predictor%3Drequested"
ADDRESSES = [
    *(page_of(name) + QUICK.get(name, "") for group in GROUPS.values() for name in group),
    SITE,
    "/learn?lesson=backfilling&step=1&answers=1",
    "/learn?round=3",
]
# The links that a finger can reach, with each menu opened in turn.
REACHABLE = """() => {
  const uncovered = (part) => {
    const { x, y, width, height } = part.getBoundingClientRect();
    const at = (share) => document.elementFromPoint(x + share * width, y + height / 2);
    return height >= 24 && [0.1, 0.9].every((share) => part.contains(at(share)));
  };
  const links = [...document.querySelectorAll("nav a")];
  const found = links.filter(uncovered);
  for (const opener of [...document.querySelectorAll("nav button")].filter(uncovered)) {
    opener.click();
    for (const link of links) {
      link.scrollIntoView({ block: "nearest" });
      if (uncovered(link)) found.push(link);
    }
    opener.click();
  }
  return [...new Set(found.map((link) => link.pathname))].sort();
}"""


def boxes(page, *parts):
    return [page.locator(part).bounding_box() for part in parts]


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_page_fits_and_leads_to_every_other(page, server, address):
    with settling(page):
        page.goto(server + address)
    assert page.inner_text("main").strip()
    paths = sorted(page_of(name) for group in GROUPS.values() for name in group)
    found = []
    for size in (LAPTOP, SMALL, TABLET, PHONE):
        resize(page, size)
        found += layout_faults(page)
        assert page.evaluate(REACHABLE) == paths, size
    if page.locator(".sidebar").count():
        page.click("#open-sidebar")
        expect(page.locator(".sidebar")).to_be_in_viewport(ratio=0.99)
        found += layout_faults(page)
    else:
        expect(page.locator("#open-sidebar")).to_have_count(0)
    assert found == []


def test_the_tabs_and_a_report_fit_a_phone(page, server, tmp_path):
    open_replay(page, f"{server}/?source=teaching&machine=4x4&predictor=last-two")
    resize(page, PHONE)
    found = []
    for tab in page.locator("#tabs input").evaluate_all("(all) => all.map((tab) => tab.value)"):
        with settling(page):
            open_tab(page, tab)
        found += layout_faults(page)
    ss.simulate("teaching", machine="4x4").report(tmp_path / "report.html")
    open_replay(page, (tmp_path / "report.html").as_uri())
    assert found + layout_faults(page) == []


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("width: 500px", "scrolls sideways to 500"),
        ("width: 40px; overflow: hidden; text-overflow: ellipsis", '"conservative" is cut'),
        ("width: 40px; overflow-wrap: anywhere", '"conservative" is broken'),
    ],
)
def test_the_check_can_fail(page, style, fault):
    page.goto("about:blank")
    resize(page, PHONE)
    page.set_content(f"<!doctype html><body style='margin: 0'><p style='{style}'>conservative")
    (found,) = layout_faults(page)
    assert fault in found


def test_the_stage_is_in_view_and_stays_still_as_the_headline_changes(page, server):
    parts, sizes = ("#machine", "#gantt", ".transport"), (DESK, LAPTOP, SMALL, TABLET, PHONE)

    def places():
        found = {}
        for size in reversed(sizes):
            resize(page, size)
            page.evaluate("scrollTo(0, 0)")
            found[size] = boxes(page, *parts)
            assert layout_faults(page) == []
            assert page.is_visible("#metric-backfilled")
        return found

    open_replay(page, f"{server}/?source=tour")
    before, tiles = places(), page.locator("#headline .tile").count()
    for size in sizes[:-1]:
        assert all(box["y"] + box["height"] <= size[1] for box in before[size]), size
        assert before[size][0]["height"] > 150

    # Longer figures, their changes, more tiles, more buttons and a warning.
    page.click("#pin")
    page.click(".more summary")
    type_in(page, "load", "3")
    type_in(page, "mtbf", "2d")
    type_in(page, "machine", "8x8")
    expect(page.locator("#warnings")).to_contain_text("lost to node failures")
    expect(page.locator("#compare")).to_be_visible()
    assert page.locator("#headline .tile").count() >= 11 > tiles  # a full row
    after = places()
    # A phone gives more figures more lines.
    assert [after[size] for size in sizes[:-1]] == [before[size] for size in sizes[:-1]]


def test_a_jobs_card_leaves_the_queue_in_view_and_a_what_if_moves_nothing(page, server):
    resize(page, LAPTOP)
    with settling(page):
        page.goto(server + SITE.replace("&policy=conservative", ""))
    card, words = boxes(page, "#job", ".commentary")
    assert card["y"] + card["height"] > words["y"] + words["height"]  # too long to fit
    for part in ("#job header", "#queue > button >> nth=0"):
        page.locator(part).click(trial=True)
        assert page.locator(".commentary").evaluate("words => words.scrollTop") == 0
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    before = boxes(page, "#stage")
    type_in(page, "add_nodes", "cpu:2")
    expect(page.locator("#by-partition")).to_be_visible()
    assert boxes(page, "#stage") == before
