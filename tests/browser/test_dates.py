"""The player tells a dated log in dates."""

from playwright.sync_api import expect

from schedscope.engine.core.units import Dates, clock
from support.browser import go_to, open_replay, settling

AUTUMN = 1761433200  # 2025-10-26 01:00 in Berlin, two hours before the clocks go back


def ticks(page, hours, zone="Europe/Berlin", origin=AUTUMN, most=8):
    call = "(a) => import('schedscope/dates.js').then((f) => f.dateTicks(...a))"
    found = page.evaluate(call, [0, hours * 3600, {"origin": origin, "zone": zone}, most])
    return [(tick["time"] / 3600, tick["label"]) for tick in found]


def test_the_clock_the_axis_and_a_jobs_card_have_dates(page, server):
    open_replay(page, f"{server}/?source=busy-site&site=busy-site")
    go_to(page, 0, job=0)
    expect(page.locator("#clock")).to_have_text("2025-03-03 08:00:44")
    expect(page.locator("#job")).to_contain_text("2025-03-03 08:00:44")
    expect(page.locator("#gantt g.xtick").first).to_contain_text("3 Mar 2025")

    with settling(page):  # too narrow for a date, which Plotly must take without an error
        page.set_viewport_size({"width": 240, "height": 600})

    zones = ("UTC", "Europe/Berlin", "Asia/Kolkata", "America/St_Johns")
    times = [*range(0, 20_000, 997), *range(7 * 86400, 8 * 86400, 1801), 0.9, 3e7, 1e12]
    cases = [(time, Dates(AUTUMN + 0.5, zone)) for zone in zones for time in times]
    call = "(all) => import('schedscope/format.js').then((f) => all.map((c) => f.clock(...c)))"
    spelled = page.evaluate(call, [(time, dates._asdict()) for time, dates in cases])
    assert spelled == [clock(*case) for case in cases]

    assert ticks(page, 40) == [
        *((6, "26 Oct 2025 06:00"), (12, "12:00"), (18, "18:00")),
        *((24, "27 Oct 2025 00:00"), (30, "06:00"), (36, "12:00")),
    ]
    # Every 12 hours, "26 Oct 2025 12:00" would run into "27 Oct 2025 00:00".
    assert ticks(page, 90) == [(24, "27 Oct 2025"), (48, "28 Oct"), (72, "29 Oct")]
    assert ticks(page, 130 * 24, most=5) == [
        *((6 * 24, "Nov 2025"), (36 * 24, "Dec"), (67 * 24, "Jan 2026")),
        *((98 * 24, "Feb"), (126 * 24, "Mar")),
    ]
