"""Every view comes back whole: from a link, as the first moment, and in a report.

The labs and scenes come from the code, and the views and toggles from the page.
"""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from schedscope.dashboard.assets import ASSETS
from schedscope.dashboard.place import Place
from schedscope.dashboard.services import page_of
from schedscope.dashboard.views import get_view
from schedscope.engine import sharing
from schedscope.engine.labs import all_labs, execute
from support.browser import WINDOW, bookmark, downloaded, open_replay

RING = "source=teaching&machine=4x4&topology=torus"
# A lab that is not named here is tried on its opening sample.
RUNS = {
    "batch": {
        "flat": ["source=teaching&machine=16"],
        "ring": [RING],
        "cube": ["source=teaching&machine=4x2x2&topology=torus"],
        "site": ["source=demo-site&site=busy-site&first=60"],
        "compare": [f"{RING}&policy=fcfs", RING],
    },
    "workflow": {
        "workflow": ["source=topcuoglu"],
        "compare-plans": ["source=topcuoglu", "source=topcuoglu&algorithm=round-robin"],
    },
    "buffer": {"buffer": ["source=ska-low&steps=400&step=1800"]},  # an option named as the cursor
}
CASES = {
    name: (lab.name, runs)
    for lab in all_labs()
    for name, runs in RUNS.get(lab.name, {lab.name: [""]}).items()
}
TINY, HUGE = {"width": 240, "height": 240}, {"width": 3840, "height": 2160}
# These say how the next click acts, and change nothing that is shown.
TOOLS = "#speed, #step-kind, [id$=-tool]"

CONTROLS = f"#stage :is(select, [type=checkbox]):not({TOOLS})"
FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
SIZED = f"""async ([width, height]) => {{
  for (const {{ picture }} of schedscope.player.lanes)
    picture.style.cssText = `flex: none; width: ${{width}}px; height: ${{height}}px`;
  await {FRAMES};
  return schedscope.player.lanes.map(({{ picture }}) => picture.querySelector("canvas"));
}}"""
# What the user sees, with the pictures at one size so that their pixels can be compared.
SEEN = f"""async () => {{
  const {{ lanes }} = schedscope.player;
  const explained = ({{ commentary, step, selected }}) =>
    selected < 0 || commentary.root.dataset.explained === `${{step}} ${{selected}}`;
  while (!lanes.every(explained)) await {FRAMES};
  const canvases = await ({SIZED})([520, 260]);
  const pictures = canvases.map((canvas) =>
    [...canvas.toDataURL()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0));
  for (const {{ picture }} of lanes) picture.style.cssText = "";
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  const rounded = (range) => range.map((end) => Number(end.toFixed(2)));
  return {{
    pictures,
    time: Number(document.getElementById("clock").dataset.time),
    steps: lanes.map(({{ step }}) => step),
    sentences: all("[id^=step-text]", (each) => each.textContent.replace(/\\s/g, " ")),
    jobs: all(".job .tag", (each) => each.textContent),
    zoom: all(".timeline", ({{ dataset }}) => [dataset.from, dataset.until]),
    rows: all(".timeline .plot", ({{ layout }}) => rounded(layout.yaxis.range)),
    controls: all("{CONTROLS}", (each) => [each.id, each.checked ?? each.value]),
  }};
}}"""
LARGEST_CANVAS = f"""async (size) => {{
  await ({SIZED})(size);
  return Math.max(...[...document.querySelectorAll("canvas")].map((c) => c.width * c.height));
}}"""


def address_of(lab, runs):
    if len(runs) == 1:
        return f"{page_of(lab)}?{runs[0]}" + "&step=0" * ("step=" in runs[0])
    return f"/compare?{urlencode([('lab', lab), *(('run', run) for run in runs)])}"


def run_of(lab, query):
    return execute(sharing.from_query(lab, dict(p.split("=") for p in query.split("&") if p)))


def drag(page, selector, start, end):
    """Between two points, each given as shares of the element's width and height."""
    box = page.locator(selector).last.bounding_box()
    for (across, down), then in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=2)
        then()


def change_everything(page, steps, job):
    page.evaluate("(steps) => schedscope.player.goToSteps(steps)", steps)
    page.evaluate("(job) => schedscope.player.select(job)", job)
    for control in page.locator(f"{CONTROLS}:not([name=view]):visible").all():
        if control.get_attribute("type") == "checkbox":
            control.click()
        else:
            control.select_option(index=control.locator("option").count() - 1)
    whole = page.get_attribute("#gantt", "data-until")
    drag(page, ".plot-area", (0.2, 0.1), (0.7, 0.45))
    expect(page.locator("#gantt")).not_to_have_attribute("data-until", whole)


def test_the_cases_cover_every_scene():
    scenes = {get_view(lab).scene_of(run_of(lab, runs[0])) for lab, runs in CASES.values()}
    files = {path.name for path in (ASSETS / "player" / "scenes").iterdir()}
    assert {f"{name}.js" for name in scenes} == files


@pytest.mark.parametrize("case", CASES)
def test_every_view_comes_back(page, server, tmp_path, case):
    lab, queries = CASES[case]
    runs = [run_of(lab, query) for query in queries]
    page.emulate_media(reduced_motion="reduce")
    open_replay(page, server + address_of(lab, queries))
    steps = [len(run.events) // 2 - lane for lane, run in enumerate(runs)]
    job = runs[0].jobs["job_id"].iat[2]
    sentences = [run.describe(step) for run, step in zip(runs, steps, strict=True)]
    change_everything(page, steps, job)

    # Only the last lane's view changes, so that the lanes of a comparison differ.
    menu, places = page.locator(".lane:last-child [name=view]"), []
    for index in range(max(1, menu.locator("option").count())):
        if menu.count():
            menu.select_option(index=index)
        if page.locator(".lane:last-child .turns").count():
            drag(page, ".turns", (0.5, 0.5), (0.6, 0.6))
        if index == 1 and runs[0].clock == "time":
            page.evaluate("schedscope.player.seek(schedscope.player.time + 0.25)")
        seen = page.evaluate(SEEN)
        assert seen["jobs"] == [job] * len(runs)
        assert index or seen["sentences"] == sentences
        bookmark(page, f"View {index}")
        page.click("#open-share")
        page.evaluate("navigator.clipboard.writeText = async (text) => (window.copied = text)")
        page.click("#copy-link")
        places.append((page.evaluate("copied"), seen))
        page.keyboard.press("Escape")
    assert len({str(seen["pictures"]) for _, seen in places}) == len(places)
    (kept,) = page.evaluate("Object.values(localStorage).filter((text) => text.includes('runs'))")
    assert {*json.loads(kept)[-1]} <= {"caption", "lab", "runs", *Place.model_fields}
    page.click("#open-share")
    report = downloaded(page, "#download-report", tmp_path)

    for number, (link, seen) in enumerate(places, 1):
        page.set_viewport_size(HUGE if case == "flat" else TINY)
        open_replay(page, f"{server}/moments?moment={number}")
        page.wait_for_selector(f"#slide[data-moment='{number}']", state="attached")
        assert page.evaluate(SEEN) == seen
        opens = page.locator("#moment-list a").nth(number - 1).evaluate("(link) => link.href")
        assert sorted(opens.split("&")) == sorted(link.split("&"))
        page.set_viewport_size(WINDOW)
        open_replay(page, link)
        assert page.evaluate(SEEN) == seen
        expect(page.locator("#link-error, #announced").locator("visible=true")).to_have_count(0)

    # The report opens where its writer stood, and the bookmarks follow.
    page.set_viewport_size(TINY)
    open_replay(page, report.as_uri())
    for number, (_, seen) in enumerate([places[-1], *places], 1):
        page.wait_for_selector(f"#slide[data-moment='{number}']", state="attached")
        assert page.evaluate(SEEN) == seen
        for size in ([0, 0], [1, 1], [70, 9000], [9000, 20], [30_000, 30_000]) * (number > 1):
            assert page.evaluate(LARGEST_CANVAS, size) < 16.1e6
        page.evaluate(SIZED, [520, 260])
        page.keyboard.press("ArrowRight")
