"""An administrator brings a log: upload, questions, the library, fetch and the job table."""

import pytest
from playwright.sync_api import expect

from support import logs
from support.browser import metric, open_replay, open_tab, rerun, serving_alone, settling
from support.mirror import mirror

MARKUP = "<img src=x onerror=console.error(1)><script>console.error(2)</script>"


def drop(page, name, text):
    page.wait_for_selector("#upload")
    files = page.evaluate_handle(
        "([name, text]) => { const held = new DataTransfer();"
        "held.items.add(new File([text], name)); return held; }",
        [name, text],
    )
    page.dispatch_event("main", "dragover", {"dataTransfer": files})
    expect(page.locator("body.dropping")).to_be_attached()
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def cell(page, job, column):
    return page.locator(f'#job-grid [row-id="{job}"] [col-id={column}]')


def type_cell(page, job, column, text):
    cell(page, job, column).click()
    cell(page, job, column).locator("input").fill(text)
    page.keyboard.press("Enter")


def answer(page, name, choice):
    page.click(f"#answer-{name} .dash-dropdown")
    page.get_by_role("option", name=choice).click()


def download(page, label):
    with page.expect_download() as started:
        page.click(f'#panel-jobs a:has-text("{label}")')
    return started.value.path().read_text("utf-8")


def test_a_dropped_log_is_replayed_reported_and_exported_as_text(page, server):
    open_replay(page, server)
    drop(page, "page.swf", "<html>404</html>")
    expect(page.locator("#announced")).to_contain_text("HTML page")
    with rerun(page):
        drop(page, "<b>march.txt", logs.sacct().replace("a run", MARKUP).replace("ben", "=1+1"))
    assert metric(page, "mean_wait") == 4800 / 5
    expect(page.locator("#source")).to_contain_text("<b>march.txt")
    expect(page.locator("#input-notices summary")).to_contain_text("11 rows: 5 kept, 6 skipped.")

    open_tab(page, "input")
    expect(page.locator("#intake")).to_contain_text("Skipped: job step53, 5, 7, 9, 11")
    expect(page.locator("#panel-input .js-plotly-plot")).to_have_count(5)
    open_tab(page, "recorded")
    expect(page.locator("#panel-recorded")).to_contain_text("16 min simulated, 6 h 5 min recorded")
    open_tab(page, "jobs")
    expect(cell(page, 41, "name")).to_have_text(MARKUP)
    assert ",'=1+1," in download(page, "CSV")
    page.fill("#job-search", "41")
    expect(page.locator("#job-grid [row-id]")).to_have_count(1)
    page.click("#job-conceal")
    expect(cell(page, 41, "user")).to_have_text("user-1")
    expect(page.locator("#job-grid [row-id]")).to_have_count(1)
    assert "=1+1" not in download(page, "CSV")
    assert "MaxProcs: 8" in download(page, "SWF")
    assert "allocated_resources" in download(page, "evalys")


def test_a_workload_is_typed_in_and_rerun(page, server):
    open_replay(page, f"{server}/?source=teaching&machine=4")
    open_tab(page, "jobs")
    page.click("#job-new")
    expect(page.locator("#job-grid [row-id]")).to_have_count(1)
    page.click("#job-add")
    expect(cell(page, 2, "wait")).to_have_text("0 s")
    type_cell(page, 2, "size", "4")
    expect(cell(page, 2, "wait")).to_have_text("10 min")
    type_cell(page, 1, "runtime", "soon")
    expect(page.locator("#job-error")).to_contain_text("runtime cannot be 'soon'")
    expect(cell(page, 1, "runtime")).to_have_text("600")
    cell(page, 1, "runtime").click()
    for column, text in (("runtime", "2h"), ("size", "2"), ("requested", "3h")):
        cell(page, 1, column).locator("input").fill(text)
        page.keyboard.press("Enter" if column == "requested" else "Tab")
    expect(cell(page, 1, "requested")).to_have_text("10800")
    expect(cell(page, 2, "wait")).to_have_text("2 h")
    page.wait_for_url("**7200*10800*")
    open_replay(page, page.url)
    assert metric(page, "mean_wait") == 3600
    assert metric(page, "utilization") == pytest.approx((2 * 7200 + 4 * 600) / (4 * 7800))

    open_tab(page, "jobs")
    page.click("#job-save")
    expect(page.locator("#source")).to_contain_text("Typed workload (edited)")
    expect(page.locator("#job-undo")).to_be_disabled()
    page.locator('#job-grid [row-id="1"] input[type=checkbox]').check()
    page.click("#job-drop")
    expect(cell(page, 2, "wait")).to_have_text("0 s")
    page.click("#job-undo")
    expect(cell(page, 2, "wait")).to_have_text("2 h")


def test_questions_are_asked_once_and_the_library_outlives_the_server(page, tmp_path):
    table = f"submit,Took,cores,{MARKUP}\n01/02/2025 10:00,60,2,x\n02/02/2025 10:00,90,4,y\n"
    with serving_alone(tmp_path) as address:
        open_replay(page, address)
        drop(page, "odd.csv", table)
        expect(page.locator("#question")).to_contain_text("no runtime")
        expect(page.locator("#preview")).to_contain_text(MARKUP)
        expect(page.locator("#replay-log")).to_be_hidden()
        answer(page, "columns-runtime", "Took")
        expect(page.locator("#question")).to_contain_text("month-first, it covers 31 d")
        with settling(page):
            answer(page, "date_order", "day-first")
        expect(page.locator("#intake")).to_contain_text("from 2025-02-01 to 2025-02-02")
        page.get_by_role("button", name="Rename").click()
        page.fill("#rename-log input", "February")
        page.click("#confirm-rename")
        expect(page.locator("h1")).to_have_text("February")
        page.goto("about:blank")

    with serving_alone(tmp_path) as address:
        page.goto(f"{address}/library")
        with settling(page):
            page.click("#library >> text=February")
        page.click("#replay-log")
        page.wait_for_selector("#stage[data-shown]")
        assert metric(page, "utilization") == pytest.approx(480 / (4 * 86_490))
        with settling(page):
            page.click("#to-library")
        page.get_by_role("button", name="Delete").click()
        page.click("#confirm-delete")
        expect(page.locator("#library")).to_have_text("None yet.")
        expect(page.locator("#sacct-command")).to_contain_text("sacct -a")
        assert not list((tmp_path / "library").iterdir())
        page.goto("about:blank")


def test_fetching_from_the_page(page, tmp_path, monkeypatch):
    with mirror(monkeypatch), serving_alone(tmp_path) as address:
        page.goto(f"{address}/library")
        page.click('.archive tr:has-text("KTH") button')
        expect(page.locator("#fetch-progress")).to_contain_text("cln.swf.gz: it broke off")
        page.click('.archive tr:has-text("Gaia") button')
        expect(page.locator("#intake")).to_contain_text("log provided by The Operators")
        expect(page.locator("#library a")).to_have_text(["gaia"])
        page.goto("about:blank")
