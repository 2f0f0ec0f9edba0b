"""Maintenance, failures and requeued jobs in the player, live and in a report."""

import re
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from schedscope.dashboard.report.runs import run_report
from schedscope.engine import sharing
from schedscope.engine.batch.results.waits.explain import Moment
from schedscope.engine.batch.results.waits.history import History
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.ranges import parse_ranges
from schedscope.engine.core.run import Kind
from schedscope.engine.core.units import clock, duration
from schedscope.engine.labs import execute
from support.browser import cursor, evaluate_bulky, go_to, open_replay, serving_alone
from support.downtime import FLAT, LOSING, TORUS

AT_EACH = """async (steps) => {
  const { player } = schedscope, [lane] = player.lanes, found = [];
  for (const step of steps) {
    player.goToSteps([step]);
    while (lane.step !== step) await new Promise(requestAnimationFrame);
    const { nodes, links, traffic } = lane.scene;
    found.push({
      owner: Array.from(nodes.owner),
      free: document.querySelector(".key.free").textContent,
      queue: lane.commentary.waiting(),
      links: links.live().flatMap((job) => links.of(job)).sort((a, b) => a - b),
      io: [...nodes.io.keys()].filter((node) => nodes.io[node] === 2),
      shared: traffic.shared().links.length,
      plans: lane.state.plans.map(({ job, lo, hi, start }) => [job, lo, hi, start]),
    });
  }
  return found;
}"""
STEP_AND_READ = """(step) => {
  schedscope.player.goToSteps([step]);
  return [...document.querySelectorAll("#queue :is(.why, .badge), .key.marked")]
    .map((each) => each.textContent).join("");
}"""
RESTYLE_AND_READ = """async (step) => {
  const { player } = schedscope, [{ source, commentary }] = player.lanes, { why } = source;
  let asked = 0;
  source.why = (...question) => (asked++, why(...question));
  player.goToSteps([step]);
  player.select(null);
  await new Promise((explained) => new MutationObserver(explained)
    .observe(commentary.root, { attributeFilter: ["data-explained"] }));
  const reason = document.querySelector("#queue .why")?.textContent;
  await new Promise(requestAnimationFrame);
  return { reason, asked };
}"""


def open_run(page, where, scenario, folder=None):
    """With a folder, as a report."""
    run = execute(scenario)
    if folder:
        (folder / "report.html").write_text(run_report(run), encoding="utf-8")
        open_replay(page, (folder / "report.html").as_uri())
    else:
        open_replay(page, f"{where}/?{sharing.to_query(scenario)}")
    return run


def assert_every_step_is_the_engine_s(page, run):
    history, steps = History(run), list(range(len(run.events)))
    segments, links = run.tables["segments"], run.tables.get("links")
    for step, shown in zip(steps, evaluate_bulky(page, AT_EACH, steps), strict=True):
        owner, live = np.full(run.resources.count, -1), run.live(step)
        for block in live[~live["kind"].isin((Kind.PLAN, Kind.RESERVED))].itertuples():
            owner[block.lo : block.hi] = -2 if block.kind == Kind.DOWN else block.job
        idle = history.allocator(step, run.events["time"].iat[step]).idle
        assert (shown["owner"], shown["free"]) == (owner.tolist(), f"{idle} free")
        assert shown["queue"] == segments["job"].iloc[history.waiting(step)].tolist()

        holding = segments[(segments["taken_step"] <= step) & (step < segments["end_step"])]
        if links is not None:
            aimed = links["segment"].isin(holding.index[holding["taken_step"] < step])
            assert shown["links"] == sorted(links.loc[aimed, ["a", "b"]].to_numpy().flat)
        assert shown["io"] == parse_ranges(" ".join(holding.get("io_used", [])))
        if "shared_links" in run.series and step in history.last_steps:
            instant = np.searchsorted(history.last_steps, step)
            assert shown["shared"] == run.series["shared_links"].iat[instant]
        for reserved in history.reservations(step) if links is None else ():
            job = segments["job"].iat[reserved.segment]
            drawn = [(lo, hi) for each, lo, hi, _ in shown["plans"] if each == job]
            assert sum(hi - lo for lo, hi in drawn) == reserved.resources
            for outage in live[live["kind"] == Kind.DOWN].itertuples():
                clear = all(hi <= outage.lo or outage.hi <= lo for lo, hi in drawn)
                assert clear or outage.end <= reserved.time


@pytest.mark.parametrize(
    "scenario",
    [
        TORUS,
        FLAT,
        LOSING.replace(maintenance="3h+1h"),
        TORUS.replace(placement="scattered", fso=0, traffic=True, io_nodes="8", io_share=0.4),
    ],
    ids=["torus", "flat", "losing", "scattered"],
)
def test_each_step_shows_the_attempts_and_outages_of_that_step(page, server, scenario):
    assert_every_step_is_the_engine_s(page, open_run(page, server, scenario))


@pytest.mark.parametrize("policy", ["easy", "recorded"])
def test_a_log_s_own_holds_and_attempts_show_too(page, tmp_path, policy):
    (log := tmp_path / "log.csv").write_text(
        "id,account,submit,eligible,start,runtime,nodes,state\n"
        "a,bio,0,0,0,60,4,PREEMPTED\nb,bio,10,65,70,20,3,COMPLETED\n"
        "c,chem,30,30,60,10,4,COMPLETED\na,bio,60,80,90,20,2,COMPLETED\n"
    )
    scenario = BatchScenario.parse({"source": str(log), "policy": policy})
    run = open_run(page, None, scenario, tmp_path)
    assert_every_step_is_the_engine_s(page, run)
    go_to(page, run.step_at(30))
    expect(page.locator(".commentary h2")).to_have_text("Queue: 1 waiting, 1 held")
    go_to(page, run.step_at(65), run.job_row("b"))
    expect(page.locator("#job dl")).to_contain_text(
        "AccountbioNodes3Submitted00:00:10Held until00:01:05"
    )
    expect(page.locator("#queue")).to_contain_text("waited 0 s")
    go_to(page, run.step_at(65), run.job_row("a"))
    expect(page.locator("#job .badge")).to_have_text("held")
    expect(page.locator("#job dl")).not_to_contain_text("Held until")


def test_the_same_a_window_at_a_time(page, tmp_path):
    small_windows = (
        "from schedscope import cli; from schedscope.dashboard import replay;"
        "replay.WINDOW_WEIGHT = 150; cli.main()"
    )
    with serving_alone(tmp_path, command=[sys.executable, "-c", small_windows]) as address:
        assert_every_step_is_the_engine_s(page, open_run(page, address, TORUS))
        expect(page.locator(".marks .key")).to_have_text(["Down", "Lost work"])
        page.goto("about:blank")


@pytest.mark.parametrize("offline", [False, True])
def test_in_mid_instant_the_reason_counts_the_legend_s_free_nodes(page, server, tmp_path, offline):
    run = open_run(page, server, sharing.from_query("batch", {}), offline and tmp_path)
    history, counted = History(run), re.compile(r"(\d+) (?:is|are) free")
    steps = [
        step
        for step in np.flatnonzero(np.diff(run.events["time"]) == 0).tolist()
        if any(counted.search(why) for _, why in Moment(history, step).queue(1))
    ]
    assert len(steps) > 20
    expect(page.locator(".marks .key, .key.down")).to_have_count(0)
    for step in steps[:: len(steps) // 8]:
        go_to(page, step)
        free = counted.search(page.locator("#queue .why").text_content())[1]
        expect(page.locator(".key.free")).to_have_text(f"{free} free")
        # The picture has moved on, and no answer can have come yet.
        assert page.evaluate(STEP_AND_READ, step + 1) == ""


@pytest.mark.parametrize("offline", [False, True])
def test_a_reason_shows_at_once_though_the_lane_is_restyled_while_it_is_on_its_way(
    page, server, tmp_path, offline
):
    run = open_run(page, server, sharing.from_query("batch", {}), offline and tmp_path)
    go_to(page, 0)
    [(_, reason)] = Moment(History(run), 17).queue(1)
    assert page.evaluate(RESTYLE_AND_READ, 17) == {"reason": reason, "asked": 1}


def test_pausing_takes_down_a_reason_that_trails_the_picture(page, server):
    open_run(page, server, BatchScenario(source="tour", machine="128", policy="fcfs"))
    go_to(page, 150)
    left = page.evaluate(
        """() => {
          const { player } = schedscope;
          player.toggle();
          player.seek(player.time + 1800);
          player.toggle();
          return document.querySelectorAll("#queue .badge").length;
        }"""
    )
    assert left == 0
    expect(page.locator("#queue .badge").first).to_be_visible()


@pytest.mark.parametrize("offline", [False, True])
def test_the_card_and_the_queue_follow_a_job_s_attempts(page, server, tmp_path, offline):
    run = open_run(page, server, FLAT.replace(requeues=1, mtbf="1d"), offline and tmp_path)
    segments, history = run.tables["segments"], History(run)
    lost = segments[(segments["outcome"] == "lost") & (segments["start"] > segments["eligible"])]
    second = lost.iloc[0]
    first, card = segments.iloc[job := second["job"]], page.locator("#job")

    def fact(label):
        return card.locator(f"dt:text-is('{label}') + dd")

    for attempt, name in ((first, "1 of 2"), (second, "2 of 2")):
        go_to(page, attempt["end_step"] - 1, job)
        expect(fact("Attempt")).to_have_text(name)
        expect(fact("Starts")).to_have_text(clock(attempt["start"]))
        expect(fact("Stops")).to_have_text(clock(attempt["end"]))
        expect(card.locator(".badge")).to_have_text("running")

    go_to(page, step := second["taken_step"] - 1, job)
    waited = duration(run.events["time"].iat[step] - second["eligible"])
    expect(page.locator(f"#queue [data-row='{job}']")).to_contain_text(f"requeued, waited {waited}")
    expect(card.locator(".why")).to_have_text(Moment(history, step).explain(job).text)

    go_to(page, second["end_step"] + 1, job)
    expect(card.locator(".badge")).to_have_text("killed")
    expect(card.locator(".why")).to_have_text(run.describe(second["end_step"]))


def test_marks_are_named_and_clicked(page, server, tmp_path):
    run = open_run(page, server, TORUS)
    plot, area = page.locator("#gantt .plot"), page.locator("#gantt canvas").first.bounding_box()

    def point_at(time, node):
        across = area["width"] * time / run.metrics["makespan"]
        page.mouse.move(area["x"] + across, area["y"] + area["height"] * node / 128)

    go_to(page, 0)
    expect(page.locator(".marks .key")).to_have_text(["Down", "Maintenance ahead", "Lost work"])
    expect(page.locator(".due")).to_have_text("Maintenance of 48 nodes due at 03:00:00")
    point_at(3.5 * 3600, 24)
    expect(plot).to_have_attribute("title", "Maintenance ahead, from 03:00:00 until 04:00:00")
    page.mouse.down()
    page.mouse.up()
    page.wait_for_function("Number(clock.dataset.time) > 0")
    assert cursor(page)[1] == pytest.approx(3.5 * 3600, abs=120)
    expect(page.locator("#job")).to_be_hidden()
    expect(page.locator(".due")).to_be_empty()
    expect(page.locator(".caption .key.down")).to_have_text("48 down")
    point_at(3.5 * 3600, 20)
    expect(plot).to_have_attribute("title", "Down for maintenance from 03:00:00 until 04:00:00")

    x, y = page.evaluate("schedscope.player.lanes[0].scene.drawing.centre(9)")
    page.click("#machine canvas", position={"x": x, "y": y})
    tooltip = "node 9: down for maintenance until 04:00:00"
    expect(page.locator("#machine canvas")).to_have_attribute("title", tooltip)
    expect(page.locator("#job")).to_be_hidden()

    lost = run.intervals[run.intervals["kind"] == Kind.LOST]
    block = lost.loc[((lost["end"] - lost["start"]) * (lost["hi"] - lost["lo"])).idxmax()]
    name = run.jobs["job_id"].iat[int(block["job"])]
    point_at((block["start"] + block["end"]) / 2, (block["lo"] + block["hi"]) / 2)
    expect(plot).to_have_attribute("title", re.compile(f"Lost work: job {name} ran"))
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#job .tag")).to_have_text(name)
    with page.expect_download():
        page.click("#gantt .save >> text=SVG")


def test_an_error_lands_on_its_downtime_field(page, server):
    open_run(page, server, FLAT)
    for option, text, words in (
        ("maintenance", "soon", "not a maintenance window"),
        ("maintenance", "1h+1h/500", "s 0 to 127"),
        ("mtbf", "often", "Give a time"),
        ("mtbf", "1s", "failures"),
        ("repair", "0", "Give a time above 0"),
        ("requeues", "101", "100"),
    ):
        field = page.locator(f"#control-{option} input")
        before = field.input_value()
        field.fill(text)
        field.press("Enter")
        expect(page.locator(f"#error-{option}")).to_contain_text(words)
        field.fill(before)
        field.press("Enter")
        expect(page.locator(f"#error-{option}")).to_be_empty()
