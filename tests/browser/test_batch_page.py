"""The batch page, used as a person would."""

import random
import re
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from schedscope.dashboard.place import Place
from schedscope.engine import sharing
from schedscope.engine.core import units
from schedscope.engine.core.run import Kind
from schedscope.engine.labs import execute
from support import ROOT, shared
from support.browser import (
    choose,
    cursor,
    evaluate_bulky,
    metric,
    open_replay,
    picture,
    rerun,
    serving,
    serving_alone,
    type_in,
)
from support.layout import follow

THREE_JOBS = "/?source=three-jobs&machine=5x5&topology=mesh"
SHOWN = """() => {
  const lane = schedscope.player.lanes[0];
  return {
    owner: Array.from(lane.scene.nodes.owner),
    queue: lane.commentary.waiting(),
    links: lane.scene.links.live().flatMap((job) => lane.scene.links.of(job)).sort((a, b) => a - b),
    sentence: document.getElementById("step-text").textContent.replace(/\\s/g, " "),
  };
}"""


def engine_run(page):
    query = dict(parse_qsl(urlsplit(page.url).query))
    query = {key: value for key, value in query.items() if key not in Place.model_fields}
    return execute(sharing.from_query("batch", query))


def visible_range(page):
    return [float(page.get_attribute("#gantt", f"data-{end}")) for end in ("from", "until")]


def test_the_opening_run_plays_steps_and_scrubs(page, server):
    open_replay(page, server)
    for name in ("#machine", "#gantt", "#play"):
        expect(page.locator(name)).to_be_in_viewport(ratio=1)
    expect(page.locator("#audit")).to_contain_text("passed")
    assert_the_first_seconds_show_fragmentation_backfilling_and_links(page)
    assert_numbers_read_the_same_as_in_python(page)
    step, time = cursor(page)

    page.click("#step-forward")
    assert cursor(page)[0] == step + 1
    page.click("#step-back")
    page.keyboard.press("ArrowLeft")
    assert cursor(page)[0] == step - 1

    page.click("#play")
    page.wait_for_function(f"Number(clock.dataset.time) > {time + 600}")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")

    before = picture(page)
    page.click("#scrub")
    assert cursor(page)[1] == pytest.approx(visible_range(page)[1] / 2, rel=0.03)
    assert picture(page) != before


def assert_the_first_seconds_show_fragmentation_backfilling_and_links(page):
    run, (_, opening) = engine_run(page), cursor(page)
    # At normal speed the player shows eight steps a second, on average.
    until = opening + 3 * run.metrics["makespan"] / (len(run.events) / 8)
    early = run.series[run.series["time"].between(opening, until)]
    assert early["fragmentation"].any()
    assert early["fso_links"].any()
    assert (run.jobs["backfilled"] & run.jobs["taken"].between(opening, until)).any()


def assert_the_player_shows_what_the_engine_did(page):
    run, rng = engine_run(page), random.Random(0)
    jobs, links = run.jobs, run.tables.get("links")
    times = [
        *rng.sample(list(jobs["start"]), 8),
        *(rng.uniform(0, jobs["end"].max()) for _ in range(8)),
    ]
    for time in times:
        page.evaluate("(time) => schedscope.player.seek(time)", time)
        page.wait_for_function("(time) => Number(clock.dataset.time) === time", arg=time)
        holding = jobs.index[(jobs["taken"] <= time) & (time < jobs["end"])]
        owner = [-1] * run.resources.count
        held = run.intervals[
            (run.intervals["kind"] == Kind.WORK) & run.intervals["job"].isin(holding)
        ]
        for job, lo, hi in held[["job", "lo", "hi"]].to_numpy().tolist():
            owner[lo:hi] = [job] * (hi - lo)
        ends = (
            []
            if links is None
            else links.loc[links["job"].isin(holding), ["a", "b"]].to_numpy().flat
        )
        assert evaluate_bulky(page, SHOWN) == {
            "owner": owner,
            "queue": jobs.index[(jobs["submit"] <= time) & (time < jobs["taken"])].tolist(),
            "links": sorted(ends),
            "sentence": run.describe(run.step_at(time)),
        }


def test_the_player_s_state_equals_the_engine_s(page, server):
    open_replay(page, f"{server}/?source=tour&machine=4x4x8&fso=3")
    assert_the_player_shows_what_the_engine_did(page)
    assert_a_solid_view_turns(page, "3-D")
    type_in(page, "machine", "8x16")
    assert_a_solid_view_turns(page, "Ring")
    choose(page, "policy", "adaptive")
    type_in(page, "machine", "2x2x4x8")
    with rerun(page):
        page.locator("#control-fso [type=range]").press("End")
    assert_the_player_shows_what_the_engine_did(page)
    type_in(page, "machine", "")
    choose(page, "policy", "conservative")
    assert_the_player_shows_what_the_engine_did(page)


PAINTED_QUARTERS = """() => {
  const canvas = document.querySelector("#gantt canvas"), width = canvas.width >> 2;
  return [0, 1, 2, 3].map((quarter) => canvas.getContext("2d")
    .getImageData(quarter * width, 0, width, canvas.height).data.some((byte) => byte));
}"""
TOLD_OF_A_BURST = """async () => {
  let told = 0;
  const stop = store.subscribe(() => told++);
  for (const title of "abcdef") dash_clientside.set_props("warnings", { title });
  await null;
  stop();
  return told;
}"""


def test_a_run_that_is_sent_a_window_at_a_time(page, tmp_path):
    small_windows = (
        "from schedscope import cli; from schedscope.dashboard import replay;"
        "replay.WINDOW_WEIGHT = 150; cli.main()"
    )
    with serving_alone(tmp_path, command=[sys.executable, "-c", small_windows]) as address:
        open_replay(page, address)
        assert_the_player_shows_what_the_engine_did(page)
        assert page.evaluate(PAINTED_QUARTERS) == [True] * 4  # though one window is loaded
        assert page.evaluate(TOLD_OF_A_BURST) == 1
        edge = page.evaluate("schedscope.player.lanes[0].replay.windows[3].first")
        open_replay(page, f"{address}/?step={edge}")
        for key, step in (("ArrowLeft", edge - 1), ("ArrowRight", edge)):
            page.keyboard.press(key)
            expect(page.locator("#clock")).to_have_attribute("data-step", str(step))
        page.goto("about:blank")


def assert_numbers_read_the_same_as_in_python(page):
    rng = random.Random(1)
    values = [
        0,
        0.5,
        2.5,
        59.95,
        99.96,
        3599.6,
        86399,
        *(10 ** rng.uniform(-3, 9) for _ in range(300)),
    ]
    cases = [(value, unit) for value in values for unit in (*units.UNITS, "optical_link")]
    show = "(all) => import('schedscope/format.js').then((f) => all.map((c) => f.show(...c)))"
    assert page.evaluate(show, cases) == [units.show(*case) for case in cases]


def test_a_control_reruns_and_keeps_the_clock_and_the_selection(page, server):
    open_replay(page, f"{server}/?step=120&job=17")
    time, easy = cursor(page)[1], metric(page, "mean_wait")
    choose(page, "policy", "fcfs")
    assert metric(page, "mean_wait") == engine_run(page).metrics["mean_wait"] > easy
    expect(page.locator("#metric-mean_wait .change.worse")).to_contain_text("▲")
    expect(page.locator("#control-backfill_order")).to_be_hidden()
    expect(page.locator("#job .tag")).to_have_text("17")
    assert cursor(page)[1] == time
    step = cursor(page)[0]
    page.keyboard.press("ArrowRight")
    assert cursor(page)[0] == step + 1

    page.go_back()
    expect(page.locator("#control-policy")).to_contain_text("easy")
    expect(page.locator("#clock")).to_have_attribute("data-step", "120")


def test_an_error_stands_beside_its_control_and_the_run_stays(page, server):
    open_replay(page, server)
    wait = metric(page, "mean_wait")
    page.fill("#control-machine input", "4by4")
    expect(page.locator("#error-machine")).to_contain_text("'4by4' is not a machine")
    assert metric(page, "mean_wait") == wait
    type_in(page, "machine", "256")
    expect(page.locator("#error-machine")).to_be_empty()
    expect(page.locator("#control-fso")).to_be_hidden()
    choose(page, "source", "Teaching: 12 jobs")
    expect(page.locator("#control-machine input")).to_have_value("4x4")
    page.wait_for_timeout(1500)  # past the pause after which a box sends what was typed
    assert "machine=4x4" in page.url
    expect(page.locator("#headline .change")).to_have_count(0)
    follow(page, "Papers")
    page.wait_for_url("**/papers*")
    expect(page.locator("nav a:has(b:text-is('Batch'))")).to_have_attribute(
        "href", re.compile("teaching")
    )


def test_zooming_and_selecting(page, server):
    open_replay(page, f"{server}{THREE_JOBS}&step=99")
    whole, area = visible_range(page), page.locator("#gantt .plot-area canvas").first.bounding_box()

    def at(across, down):
        return area["x"] + across * area["width"], area["y"] + down * area["height"]

    page.mouse.click(*at(0.2, 0.03))
    expect(page.locator("#job .tag")).to_have_text("1")
    page.keyboard.press("f")
    assert visible_range(page) == pytest.approx([0, 720])
    page.keyboard.press("Escape")
    expect(page.locator("#job")).to_be_hidden()
    page.keyboard.press("f")
    assert visible_range(page) == whole

    page.mouse.move(*at(0.25, 0.5))
    page.mouse.down()
    page.mouse.move(*at(0.5, 0.5), steps=5)
    page.mouse.up()
    page.wait_for_function("Number(gantt.dataset.from) > 0")
    assert visible_range(page) == pytest.approx([whole[1] / 4, whole[1] / 2], rel=0.02)
    page.keyboard.press("d")
    assert visible_range(page)[0] > whole[1] * 0.29

    page.evaluate("schedscope.player.seek(300)")
    page.click("#machine canvas")
    expect(page.locator("#job .tag")).to_have_text("2")
    page.click("#queue button")
    expect(page.locator("#job")).to_contain_text("12 are free, but the largest free box holds 10")
    expect(page.locator(".key.marked")).to_have_text("Largest free box")


def assert_a_solid_view_turns(page, view):
    page.select_option("#machine-view", label=view)
    page.hover("#machine canvas")
    before, box = picture(page), page.locator("#machine").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 50, box["y"] + 50, steps=4)
    page.mouse.up()
    assert picture(page) != before
    expect(page.locator("#job")).to_be_hidden()


def test_a_plug_in_appears_and_a_long_run_can_be_cancelled(page, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time, schedscope as ss\n@ss.register\nclass Slow(ss.Order):\n"
        "    def key(self, job, now): return time.sleep(0.2) or 0\n"
    )
    plugins = ["--plugin", tmp_path / "slow.py", "--plugin", ROOT / "examples" / "my_plugins.py"]
    with serving(tmp_path, *plugins) as address:
        open_replay(page, address)
        choose(page, "policy", "greedy")
        expect(page.locator("#audit")).to_contain_text("passed")
        wait = metric(page, "mean_wait")
        page.click("#control-order .dash-dropdown")
        page.get_by_role("option", name="slow").click()
        expect(page.locator("#run-progress progress")).to_be_visible()
        page.click("#run-progress .cancel")
        expect(page.locator("#run-progress")).to_contain_text("Cancelled")
        assert metric(page, "mean_wait") == wait
        page.goto("about:blank")


def test_optical_links_on_the_real_gaia_log(page, tmp_path):
    log = shared("traces/UniLu-Gaia-2014-2.swf.gz")
    (saved := tmp_path / "gaia.toml").write_text(
        f"version = 1\nsource = '{log}'\nfirst = 1000\npolicy = 'fcfs'"
    )
    with serving_alone(tmp_path, saved) as address:
        open_replay(page, address)
        with rerun(page):
            page.get_by_role("button", name="2x2x2x8x16").click()
        wired = metric(page, "mean_wait")
        with rerun(page):
            page.locator("#control-fso [type=range]").press("End")
        assert "fso=10" in page.url
        assert metric(page, "mean_wait") < wired / 2
        page.goto("about:blank")
