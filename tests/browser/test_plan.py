import re
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

import schedscope as ss
from support.browser import downloaded, open_afresh, open_replay, upload, violations
from support.layout import LAPTOP, PHONE, TABLET, follow, layout_faults, resize

BASELINE = {"source": "busy-site", "site": "busy-site", "first": 60}
TEACHING = """version = 1
workloads = 3
baseline = { source = "teaching", machine = "16" }
option = [{ name = "<b>Larger</b>", machine = "24" }]
"""


def box(page, path):
    return page.locator(f'[id="plan.{path}"]')


def run(page):
    page.click("#run-plan")
    expect(page.locator("#plan-progress")).to_have_attribute("data-state", "done")
    expect(page.locator("#run-plan")).to_be_hidden()


def test_a_plan_is_written_run_shared_and_replayed(page, server, tmp_path):
    open_replay(page, f"{server}/?{urlencode(BASELINE)}")
    expect(page.locator("nav a[href^='/plan']")).to_have_attribute("href", re.compile("first"))
    follow(page, "Plan")
    cards = page.locator(".editor .option")
    expect(cards).to_have_count(3)
    for _ in range(3):
        cards.last.get_by_role("button", name="Remove", exact=True).click()
    page.click("#announced .undo")
    cards.first.get_by_role("button", name="Copy").click()
    box(page, "option.0.buy:0").fill("2")
    box(page, "option.1.add").select_option("max_time")
    page.keyboard.type("soon")
    box(page, "node.0.name").fill("Thin")
    box(page, "node.0.price").fill("$7,500")
    page.get_by_text("How options are compared").click()
    box(page, "workloads").fill("3")
    page.click("#run-plan")
    expect(page.locator('[data-at="option.1.max_time"]')).to_contain_text("'soon'")
    box(page, "option.1.max_time").fill("30 min")
    run(page)

    options = [
        {"name": "2 × Thin", "buy": {"Thin": 2}},
        {"name": "10 × Thin, Walltime cap 30 min", "buy": {"Thin": 10}, "max_time": "30min"},
    ]
    node = [{"name": "Thin", "partition": "cpu", "price": 7500}]
    plan = {"baseline": BASELINE, "workloads": 3, "budget": 80000, "node": node, "option": options}
    expected = ss.plan(plan, workers=1)
    expect(page.locator(".brief-answer h2")).to_have_text(expected.findings()[0])
    expect(page.locator(".brief-answer h2")).to_be_in_viewport()
    rows = pd.read_csv(downloaded(page, "text=Options (CSV)", tmp_path))
    assert rows["option"].tolist() == expected.options["option"].tolist()
    assert rows["price"].tolist() == [0, 15_000, 75_000]
    assert rows["mean"].tolist() == pytest.approx(expected.options["mean"].tolist())
    saved = downloaded(page, "#save-plan", tmp_path)
    assert ss.plan(saved, workers=1).options.equals(expected.options)

    open_afresh(page, page.url)
    expect(page.locator(".brief-answer h2")).to_have_text(expected.findings()[0])
    page.click("#fold-plan")
    box(page, "option.0.buy:0").fill("3")
    expect(page.locator("#plan-stale")).to_contain_text("has changed")
    found = violations(page) + violations(page, theme="dark", only="color-contrast")
    for size in (PHONE, TABLET, LAPTOP):
        resize(page, size)
        found += layout_faults(page)
    # How the brief's own cells wrap is tested with the brief.
    assert [each for each in found if "broken in plan-brief" not in each] == []
    link = page.get_attribute("#plan-replays a", "href")
    assert re.fullmatch(r"/compare\?lab=batch&run=[^&]+&run=[^&]+add_nodes%3Dcpu%3A2", link)


def test_a_file_opens_and_its_words_stay_text(page, server):
    page.goto(f"{server}/plan")
    upload(page, "plan.toml", TEACHING.replace("teaching", "../log.swf"), "#open-plan button")
    expect(page.locator("#open-error")).to_contain_text("needs the file 'log.swf'")
    upload(page, "plan.toml", TEACHING, "#open-plan button")
    expect(box(page, "option.0.name")).to_have_value("<b>Larger</b>")
    run(page)
    expect(page.locator("#plan-replays a")).to_have_text("<b>Larger</b>")
    expect(page.locator(".brief-table").first).to_contain_text("<b>Larger</b>")

    page.goto(f"{page.url}&scenario=source%3Dteaching%26machine%3D20")
    expect(page).to_have_url(re.compile("Larger.*machine.*20"))
    expect(page.locator("#plan-afresh")).to_be_hidden()


def test_another_log_starts_afresh_and_its_starting_points_can_be_undone(page, server):
    page.goto(f"{server}/plan?{urlencode({'plan': TEACHING, 'scenario': urlencode(BASELINE)})}")
    expect(page.locator("#plan-afresh a")).to_have_attribute("href", re.compile("Larger"))
    box(page, "budget").fill("$16,000")
    page.click("text=Propose mixes")
    expect(box(page, "option.0.name")).to_have_attribute("placeholder", "2 CPU nodes")
    expect(page.locator(".editor .option")).to_have_count(1)
    page.click("#start-cap")
    expect(box(page, "option.0.max_time")).to_be_visible()
    page.click("#announced .undo")
    page.get_by_text("Pseudonyms", exact=True).click()
    expect(box(page, "node.1.partition")).to_have_value(re.compile(r"partition-\d"))
    expect(box(page, "budget")).to_have_value("$16,000")


def test_ranges_come_early_and_a_cancelled_plan_resumes(page, server):
    plan = TEACHING.replace("= 3", "= 200").replace('"teaching", machine = "16"', '"gaia-like"')
    page.goto(f"{server}/plan?{urlencode({'plan': plan.replace('24', '+25%')})}")

    def hold_the_run(route):
        if "plan-answered" not in route.request.post_data:
            route.fallback()

    with page.route("**/_dash-update-component", hold_the_run):  # so that no ranges come
        page.click("#run-plan")
        expect(page.locator("#run-plan")).to_be_hidden()
        page.reload()
        expect(page.locator("#plan-stopped")).to_contain_text("The run stopped")
    page.click("#run-plan:text('Resume')")
    provisional = page.locator(".brief-provisional")
    expect(provisional).to_contain_text("of 200")
    page.click("#plan-progress .cancel")
    expect(page.locator("#run-plan")).to_have_text("Resume")
    expect(page.locator("#run-plan")).to_be_visible()
    page.reload()
    expect(page.locator("#run-plan")).to_have_text("Resume")
    expect(page.locator("#plan-stopped")).to_be_empty()  # it was cancelled, and so said already
    before = provisional.inner_text()
    page.click("#run-plan")
    expect(provisional).not_to_have_text(before)
    page.click("#plan-progress .cancel")
    expect(page.locator("#run-plan")).to_be_visible()
