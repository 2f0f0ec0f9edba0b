import pytest
from playwright.sync_api import expect

import schedscope as ss
from support.browser import (
    choose,
    downloaded,
    metric,
    open_replay,
    open_tab,
    rerun,
    type_in,
    upload,
)
from support.buffers import plan_file, series_file

NAME = "<b>a;1</b>"


def cell(page, name, column):
    row = page.locator("#observations-grid .ag-row", has=page.get_by_text(name, exact=True))
    return row.locator(f"[col-id={column}]")


def type_cell(page, name, column, text):
    cell(page, name, column).click()
    cell(page, name, column).locator("input").fill(text)
    page.keyboard.press("Enter")


def test_a_plan_is_uploaded_with_its_workflow_edited_and_linked(server, page, tmp_path):
    rows = [f"{NAME},2029-03-05 08:00,1000,1 TB/s,wf.csv", "b,2029-03-05 08:20,1000,2 TB/s,wf.csv"]
    plan = plan_file(tmp_path, rows, "name,start,duration,rate,workflow", "own.csv")
    open_replay(page, server + "/buffer?source=ska-plan&islands=1")
    with rerun(page):
        upload(page, [plan, series_file(tmp_path, ["only,9000"], "task,cost", "wf.csv")])
    expect(page.locator(".answer")).to_contain_text("3 PB")
    expect(page.locator(".answer .held span:first-child")).to_have_text(["b", NAME])
    expect(page.locator("#clock")).to_contain_text("2029-03-05 08:36:40")
    expect(page.locator("#tabs")).not_to_contain_text("Backtest")
    type_in(page, "speeds", "8")  # the first is freed at 2,125 s
    expect(page.locator("#clock")).to_contain_text("2029-03-05 08:35:25")
    type_in(page, "speeds", "3")

    open_tab(page, "observations")
    type_cell(page, NAME, "rate", "fast")
    expect(page.locator("#observations-error")).to_contain_text("cannot be 'fast'")
    expect(cell(page, NAME, "rate")).to_have_text("1 TB/s")
    with rerun(page):
        type_cell(page, NAME, "rate", "1,500 GB/s")
    expect(cell(page, NAME, "data")).to_have_text("1.5 PB")
    expect(page.locator("#observations-answer")).to_contain_text("must hold 3.5 PB")
    with rerun(page):
        page.click("#observations-add")
    expect(cell(page, "New 1", "start")).to_have_text("2029-03-05 08:36:40")
    cell(page, "b", "ag-Grid-SelectionColumn").locator("input").check()
    with rerun(page):
        page.click("#observations-drop")
    expect(cell(page, "b", "name")).to_have_count(0)

    open_replay(page, page.url)
    assert metric(page, "safe_capacity") == pytest.approx(3.5)
    open_tab(page, "observations")
    saved = downloaded(page, page.get_by_role("link", name="↓ CSV"), tmp_path)
    assert saved.read_text().splitlines()[1].startswith(f"{NAME},2029-03-05 08:00:00,16 min 40 s")
    with rerun(page):
        page.click("#observations-reset")
    assert metric(page, "safe_capacity") == ss.simulate(plan, lab="buffer").metrics["plan_peak"]

    upload(page, plan_file(tmp_path, [f"o{n},{n},1,1,1" for n in range(60)], name="bare.csv"))
    expect(page.locator("#announced")).to_contain_text("still those of own.csv")
    expect(page.locator("#input-notices")).to_be_hidden()
    choose(page, "unit", "TB/s")
    expect(page.locator("#input-notices")).to_be_visible()
    expect(page.locator("#announced")).to_be_empty()
    expect(cell(page, "o0", "name")).to_be_visible()
    page.click("#observations-add")
    expect(cell(page, "New 1", "name")).to_be_in_viewport()
    expect(page.locator("#observations-answer")).to_be_in_viewport()
