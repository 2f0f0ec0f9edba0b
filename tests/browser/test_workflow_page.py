"""A teacher steps through a plan, stops a search, and brings a workflow of their own."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

import schedscope as ss
from support.browser import choose, cursor, metric, open_replay, picture, rerun, upload

MARKUP = "<img src=x onerror=console.error(1)>"


def finishes(page):
    return page.locator(".offer").evaluate_all("rows => rows.map(row => +row.dataset.finish)")


def test_each_step_shows_the_finish_on_every_processor_and_why_one_won(server, page):
    open_replay(page, f"{server}/workflow?source=topcuoglu&noise=0.2&step=0")
    assert metric(page, "makespan") == 80
    expect(page.locator("#gantt")).to_contain_text("Lower bound 41 s")
    assert finishes(page) == [14, 16, 9]
    graph, marks = picture(page, "#machine canvas"), picture(page, "#gantt canvas")

    page.click("#step-forward")
    expect(page.locator("#step-text")).to_contain_text(re.compile("T3 .* its data is there sooner"))
    assert finishes(page) == [32, 34, 28]
    expect(page.locator(".offer.taken")).to_contain_text("P3")
    expect(page.locator("#queue .tag")).to_have_text(["T3", "T4", "T2", "T5"])
    assert picture(page, "#machine canvas") != graph and picture(page, "#gantt canvas") != marks

    page.click("#to-end")
    box = page.locator("#machine").bounding_box()
    page.mouse.click(box["x"] + box["width"] * 0.87, box["y"] + box["height"] / 2)
    expect(page.locator("#job")).to_contain_text("T10 runs on P2 from 1 min 13 s")
    expect(page).to_have_url(re.compile("job=T10"))

    page.click("#tabs label:has(input[value=noise])")
    expect(page.locator("#panel-noise")).to_contain_text("Planned: 1 min 20 s")


def test_a_search_shows_its_curve_stops_and_can_be_scrubbed(server, page):
    open_replay(page, f"{server}/workflow?source=imaging&population=20&generations=100000")
    with rerun(page):
        page.click("#control-algorithm .dash-dropdown")
        page.get_by_role("option", name="genetic").click()
        expect(page.locator("#run-progress polyline")).to_be_attached()
        page.click("#run-progress .stop")
    expect(page).not_to_have_url(re.compile("generations=100000"))
    reached = int(parse_qs(urlsplit(page.url).query)["generations"][0])
    expect(page.locator("#control-generations input")).to_have_value(f"{reached:,}")
    expect(page.locator("#run-progress")).to_have_attribute("data-state", "done")
    options = {"algorithm": "genetic", "population": 20, "generations": reached}
    assert (
        metric(page, "makespan")
        == ss.simulate("imaging", "workflow", **options).metrics["makespan"]
    )
    assert cursor(page)[0] == reached

    page.click(".convergence", position={"x": 2, "y": 50})
    expect(page.locator("#step-text")).to_contain_text("Generation 0 is drawn at random")


def test_an_upload_is_planned_and_grouped_and_a_cycle_is_named(server, page):
    open_replay(page, f"{server}/workflow")
    upload(page, "loop.csv", "task,cost,parents\na,1,b\nb,1,a\n")
    expect(page.locator("#announced")).to_contain_text("cycle: a -> b -> a")

    rows = "".join(f"part{task},15,{MARKUP}\n" for task in range(30))
    with rerun(page):
        upload(page, "wide.csv", f"task,cost,parents\n{MARKUP},3,\n{rows}")
    assert metric(page, "makespan") == 1 + 30 * 15 / 7.5
    expect(page.locator("#machine")).to_have_attribute("data-view", "groups")
    page.select_option("#machine-view", "tasks")
    page.click("#to-start")
    expect(page.locator("#step-text")).to_contain_text(MARKUP)
    choose(page, "algorithm", "round-robin")
    expect(page.locator("#machine")).to_have_attribute("data-view", "tasks")


def test_two_planners_replay_side_by_side(server, page):
    runs = [("run", f"source=topcuoglu&algorithm={name}") for name in ("heft", "best")]
    open_replay(page, f"{server}/compare?{urlencode([('lab', 'workflow'), *runs])}")
    page.click("#to-start")
    expect(page.locator("#step-text")).to_contain_text("T1 is the ready task")
    expect(page.locator("#step-text-2")).to_contain_text("The plan from HEFT")


def test_the_report_replays_without_a_server(page, tmp_path):
    ss.simulate("topcuoglu", "workflow", noise=0.2).report(tmp_path / "plan.html")
    open_replay(page, (tmp_path / "plan.html").as_uri())
    page.click("#to-start")
    expect(page.locator("#step-text")).to_contain_text("T1 is the ready task")
    assert finishes(page) == [14, 16, 9]
    expect(page.locator("body")).to_contain_text("Makespans with noisy task times")
