import pytest
from playwright.sync_api import expect

import schedscope as ss
from schedscope.engine.core.units import percent
from support.browser import choose, cursor, metric, open_replay, picture, rerun, type_in, upload
from support.buffers import noise, series_file

OPTIONS = {"steps": 120, "history": 64, "capacity": 20, "drain_ratio": 0.8, "horizon": 12}
ADDRESS = "/buffer?source=ska-low&" + "&".join(f"{k}={v}" for k, v in OPTIONS.items())


@pytest.fixture(scope="module")
def run():
    return ss.simulate("ska-low", lab="buffer", **OPTIONS)


def seek(page, time):
    page.evaluate("time => schedscope.player.seek(time)", time)


def test_the_page_opens_on_an_overflow_that_is_forecast_and_then_happens(server, page, tmp_path):
    open_replay(page, server + "/buffer")
    expect(page.locator(".gauge.high")).to_be_visible()
    expect(page.locator(".outcome")).to_contain_text("it filled after")
    expect(page.locator("#metric-safe_capacity")).to_contain_text("PB")
    before = picture(page)
    page.uncheck("#machine-reveal")
    expect(page.locator(".outcome")).to_have_text("")
    assert picture(page) != before
    assert_an_uploaded_series_runs_and_a_constant_one_is_refused(page, tmp_path)


def test_a_small_buffer_is_studied(server, page, run):
    open_replay(page, server + ADDRESS)
    assert_the_forecast_follows_the_cursor_and_an_observation_explains_itself(page, run)
    assert_the_tabs_answer_their_questions(page, run)
    assert_deferring_is_compared_with_admitting_on_one_clock(page)


def assert_the_forecast_follows_the_cursor_and_an_observation_explains_itself(page, run):
    for row in run.tables["forecasts"].drop_duplicates("risk").iloc[::6].itertuples():
        seek(page, row.time)
        expect(page.locator(".risk")).to_have_text(percent(row.risk))
        expect(page.locator(".reading dl")).to_contain_text(f"({percent(row.fill)})")

    page.get_by_role("button", name="First overflow").click()
    assert cursor(page)[1] == pytest.approx(run.metrics["first_overflow"])
    expect(page.locator("#step-text")).to_contain_text("finds the buffer full")
    box = page.locator("#machine").bounding_box()
    page.locator("#machine canvas").click(position={"x": box["width"] - 40, "y": box["height"] / 2})
    expect(page.locator("#job")).to_contain_text("waits in the buffer")
    page.click("#to-end")
    expect(page.locator(".rest h2")).to_have_text("Observing is over")


def assert_the_tabs_answer_their_questions(page, run):
    for title, words in (
        ("Memory (R/S)", f"Whittle: H = {run.metrics['hurst']:.2f}"),
        ("Backtest", "Same as the last step"),
        ("Capacity for a risk", "Needed for 1%"),
        ("Defer or admit", "Forecast-aware"),
        ("Transfer and power", "92.6 days"),
    ):
        page.locator("#tabs").get_by_text(title, exact=True).click()
        expect(page.locator("#panel")).to_contain_text(words)
    expect(page.locator("#sum-power")).to_contain_text("4.33 MW")
    page.fill("#sum-gigabits", "100")
    expect(page.locator("#sum-transfer")).to_contain_text("9.26 days")
    page.fill("#sum-efficiency", "0")
    expect(page.locator("#sum-power")).to_contain_text("cannot be")


def assert_deferring_is_compared_with_admitting_on_one_clock(page):
    lost = metric(page, "lost_share")
    page.click("#pin")
    choose(page, "policy", "forecast-aware")
    assert metric(page, "lost_share") < lost
    page.get_by_role("link", name="Compare").first.click()
    expect(page.locator(".risk")).to_have_count(2)
    page.click("#first-difference")
    expect(page.locator("#step-text-2")).to_contain_text("is deferred")


def assert_an_uploaded_series_runs_and_a_constant_one_is_refused(page, tmp_path):
    path = series_file(tmp_path, noise(100), "ingest_gb")
    with rerun(page):
        upload(page, path)
    assert metric(page, "hurst_used") == ss.simulate(path, lab="buffer").metrics["hurst"]
    type_in(page, "capacity", "50")
    assert metric(page, "lost_share") > 0
    expect(page.locator(".reading dl")).to_contain_text("GB")
    upload(page, series_file(tmp_path, [7] * 100, name="flat.csv"))
    expect(page.get_by_text("is constant")).to_be_visible()


def test_the_report_replays_the_forecast_offline(page, run, tmp_path):
    run.report(tmp_path / "buffer.html")
    open_replay(page, (tmp_path / "buffer.html").as_uri())
    last = run.tables["forecasts"].iloc[-1]
    page.get_by_role("button", name="Last forecast").click()
    expect(page.locator(".risk")).to_have_text(percent(last["risk"]))
    expect(page.locator(".outcome")).to_contain_text("ends before this forecast can be checked")
