import io
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import schedscope as ss
from support.browser import downloaded, listening, metric, open_afresh, settling
from support.layout import follow


def link(server, *vary, scenario="source=teaching&machine=4x4", **more):
    return f"{server}/sweep?{urlencode({'scenario': scenario, 'vary': vary, **more}, doseq=True)}"


def enter(page, where, text):
    page.fill(where, text)
    page.keyboard.press("Enter")


def pick(page, where, name):
    page.click(where)
    page.get_by_role("option", name=name, exact=True).click()


def click_on(page, mark):
    """Plotly lays its own layer over the marks, so the click goes by position."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 4, steps=3)
    page.wait_for_selector("[data-pointing]")
    page.mouse.down()
    page.mouse.up()
    page.wait_for_selector("#stage[data-shown]")


def test_a_sweep_is_set_up_shared_and_opened(page, server, tmp_path):
    page.goto(link(server, "policy=fcfs,easy"))
    expect(page.locator("#tally")).to_contain_text("2 runs")
    pick(page, "#axis-1 .dash-dropdown", "Load factor")
    expect(page.locator("#tally")).to_contain_text("10 runs")  # values were suggested
    enter(page, "#axis-1 input[type=text]", "1,2")
    enter(page, "#windows", "3")
    expect(page.locator("#tally")).to_contain_text("12 runs")
    pick(page, "#metric", "Makespan")
    expect(page.locator("#findings")).to_contain_text("Makespan")
    expect(page).to_have_url(re.compile("metric=makespan"))

    vary = ["policy=fcfs,easy", "load=1,2"]
    expected = ss.sweep("teaching", vary, windows=3, workers=1, machine="4x4")
    rows = pd.read_csv(downloaded(page, "#runs-csv", tmp_path))
    assert rows["makespan"].tolist() == pytest.approx(expected.table["makespan"].tolist())

    address = page.url
    page.locator("#runs .ag-row[row-index='1'] .ag-cell").first.click()
    page.wait_for_selector("#stage[data-shown]")
    assert metric(page, "mean_wait") == pytest.approx(expected.table["mean_wait"][1])

    with settling(page):  # a point is measured once, so it must have found its place
        open_afresh(page, address)
        expect(page.locator("#findings li")).to_have_text(expected.findings("makespan"))
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    click_on(page, page.locator("#figure-curves .trace").nth(1).locator(".point").last)
    whole = ss.simulate("teaching", machine="4x4", load=2)
    assert metric(page, "mean_wait") == pytest.approx(whole.metrics["mean_wait"])


def test_a_cancelled_sweep_shows_its_runs_and_resumes(page, server):
    page.goto(link(server, "seed=1..900", scenario="source=gaia-like"))
    expect(page.locator("#sweep-progress")).to_contain_text(re.compile(r"[1-9]\d* of 900"))
    page.click("#sweep-progress .cancel")
    expect(page.locator("#resume")).to_be_visible()
    before = page.inner_text("#tally")
    pick(page, "#metric", "Makespan")
    expect(page.locator("#findings")).to_contain_text("Makespan")
    assert page.inner_text("#tally") == before

    page.click("#resume")
    done = int(before.split()[0])
    page.wait_for_function(
        "n => parseInt(document.querySelector('#sweep-progress').innerText) > n",
        arg=done,
    )
    page.click("#sweep-progress .cancel")
    expect(page.locator("#tally")).not_to_have_text(before)


def test_errors_leave_the_last_answer_and_failed_cells_leave_the_rest(page, server):
    query = "source=tour&maintenance=1h%2B1h/100"
    page.goto(link(server, "policy=easy,fcfs", "machine=64,128", scenario=query))
    expect(page.locator("#tally")).to_have_text("4 runs; 2 failed")
    expect(page.locator("#results .warning")).to_contain_text("has processors 0 to 63")
    enter(page, "#axis-0 input[type=text]", "<b>esy</b>")
    expect(page.locator("#error-vary")).to_contain_text("no policy '<b>esy</b>'")
    expect(page.locator("#summary a")).to_have_count(4)


def test_a_goal_is_met_and_the_points_tried_are_shown(page, server):
    page.goto(link(server, "policy=easy", scenario="source=teaching"))
    page.get_by_text("Meet a goal", exact=True).click()
    enter(page, "#axis-3 input[type=text]", "16..200")
    enter(page, "#goal-limit", "1min")
    found = ss.search("teaching", ["machine=16..200"], "p95_wait<=1min", workers=1)
    expect(page.locator("#findings li")).to_have_text(found.findings())
    expect(page).to_have_url(re.compile("1min"))
    page.reload()
    expect(page.locator("#summary tbody tr")).to_have_count(len(found.tried))


def test_the_report_opens_from_disk_with_its_figures_and_rows(page, server, tmp_path):
    page.goto(link(server, "policy=fcfs,easy", windows=3))
    expect(page.locator("#tally")).to_contain_text("6 runs")
    page.click("#open-share")
    expect(page.locator("#share-command")).to_contain_text("--vary policy=fcfs,easy --windows 3")
    page.fill("#report-notes", "<script>my notes</script>")
    report = downloaded(page, "#download-report", tmp_path)

    requests = []
    with listening(page, request=lambda sent: requests.append(sent.url)):
        page.goto(report.as_uri())
        expect(page.locator(".js-plotly-plot")).to_have_count(3)
        expect(page.locator("#notes")).to_have_text("<script>my notes</script>")
        rows = downloaded(page, "a[download='runs.csv']", tmp_path).read_text()
    assert len(pd.read_csv(io.StringIO(rows))) == 6
    assert not [address for address in requests if address.startswith("http")]


def test_the_sweep_link_of_a_lab_carries_its_scenario(page, server):
    page.goto(f"{server}/workflow?source=topcuoglu")
    page.wait_for_selector("nav a[href^='/sweep?']", state="attached")
    follow(page, "Sweep")
    expect(page.locator("#findings")).to_contain_text("algorithm=round-robin (2 min 11 s)")
    assert "topcuoglu" in parse_qs(urlsplit(page.url).query)["scenario"][0]
