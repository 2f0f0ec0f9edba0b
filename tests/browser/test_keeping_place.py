"""The cursor, the selection and the bookmarks survive what users do next."""

import json
import sys
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from schedscope.dashboard.moments import MOST_MOMENTS
from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.labs import execute
from schedscope.engine.studies.divergence import first_difference
from support.browser import (
    bookmark,
    cursor,
    downloaded,
    metric,
    open_replay,
    serving_alone,
    upload,
)

STEPS = "schedscope.player.lanes.map((lane) => lane.step)"
KEPT = "JSON.parse(localStorage['schedscope-moments-1'])"
# On two nodes, b waits from 10 s until 1,000 s. Only backfilling lets c start as it arrives.
LOG = "id,submit,runtime,size\na,0,1000,1\nb,10,100,2\nc,20,50,1\n"
WALK = """async (by) => {
  const { player } = schedscope;
  const stops = [];
  for (let last = -1; last !== player.lanes[0].step; ) {
    stops.push((last = player.lanes[0].step));
    player.stepBy(by);
    while (player.host.ariaBusy) await new Promise(requestAnimationFrame);
  }
  return stops.slice(1);
}"""


def keep(page, *captions):
    moments = [{"caption": each, "lab": "batch", "runs": ["source=teaching"]} for each in captions]
    page.evaluate("(text) => (localStorage['schedscope-moments-1'] = text)", json.dumps(moments))


def captions(page):
    return "".join(each["caption"] for each in page.evaluate(KEPT))


def test_a_reload_keeps_each_lane_s_step_within_an_instant(page, server):
    tour = sharing.from_query("batch", {})
    runs = execute(tour.replace(policy="fcfs")), execute(tour)
    found = first_difference(*runs)
    assert found.steps != tuple(run.step_at(found.time) for run in runs)
    open_replay(page, f"{server}/compare")
    page.click("#first-difference")
    page.wait_for_url("**/*&step={},{}".format(*found.steps))
    open_replay(page, page.url)
    assert tuple(page.evaluate(STEPS)) == found.steps


@pytest.mark.parametrize("comparing", [False, True])
def test_a_link_opens_whole_once_its_log_is_dropped(page, server, tmp_path, comparing):
    (log := tmp_path / "three.csv").write_text(LOG)
    scenario = sharing.shareable(sharing.open_scenario(log, "batch", {"machine": "2"}))
    assert library.entries("batch")  # here, and not on the server
    runs = [sharing.to_query(scenario.replace(policy=policy)) for policy in ("easy", "fcfs")]
    link = f"/compare?{urlencode([('run', run) for run in runs])}" if comparing else f"/?{runs[1]}"
    page.goto(f"{server}{link}&time=130&job=b")
    waits = '.task[data-state="failed"]' if comparing else "#stage[data-shown]"
    page.wait_for_selector(waits, state="attached")
    upload(page, log)
    expect(page.locator("#job .tag")).to_have_text("b")
    assert (metric(page, "mean_wait"), cursor(page)[1]) == ((990 + 1080) / 3, 130)

    # No event lies between these times, and the wait follows the clock all the same.
    waited = page.locator('#queue [data-row="1"]')
    expect(waited).to_contain_text("waited 2 min")
    page.evaluate("schedscope.player.seek(850)")
    expect(waited).to_contain_text("waited 14 min")


def test_a_link_says_what_it_could_not_restore(page, server):
    place = "step=9999&job=nobody&view=sideways&zoom=-9,-5&yaw=a&colour=mood&tab=waits"
    open_replay(page, f"{server}/?source=teaching&machine=4x4&topology=torus&{place}")
    for words in ("step 10,000", "'nobody'", "'sideways'", "The zoom", "'yaw=a'", "'mood'"):
        expect(page.locator("#announced")).to_contain_text(words)
    expect(page.locator("#tabs [value=waits]")).to_be_checked()
    page.wait_for_url("**/*topology=torus*&step=*&tab=waits")
    assert "nobody" not in page.url


def test_the_selection_and_the_kind_of_step_reach_across_windows(page, tmp_path):
    run = execute(sharing.from_query("batch", {}))
    job = run.jobs.iloc[3]
    small_windows = (
        "from schedscope import cli; from schedscope.dashboard import replay;"
        "replay.WINDOW_WEIGHT = 150; cli.main()"
    )

    def card():
        expect(page.locator("#job .tag")).to_have_text(job["job_id"])
        expect(page.locator("#job .badge")).to_have_text("finished")
        assert (
            page.evaluate("(id) => schedscope.player.lanes[0].replay.rowOf(id)", job["job_id"]) < 0
        )
        return page.inner_text("#job dl"), page.get_attribute("#job .tag", "style")

    with serving_alone(tmp_path, command=[sys.executable, "-c", small_windows]) as address:
        open_replay(page, f"{address}/?step=0")
        page.select_option("#step-kind", "backfill")
        backfills = run.steps_of("backfill").tolist()
        assert page.evaluate(WALK, 1) == backfills
        assert page.evaluate(WALK, -1) == backfills[-2::-1]

        open_replay(page, f"{address}/?step={job['end_step']}&job={job['job_id']}")
        facts = page.inner_text("#job dl"), page.get_attribute("#job .tag", "style")
        page.keyboard.press("End")
        page.wait_for_url(f"**/*step={len(run.events) - 1}&*")
        assert card() == facts
        open_replay(page, page.url)
        assert card() == facts
        page.click("#open-share")
        open_replay(page, downloaded(page, "#download-report", tmp_path).as_uri())
        assert card() == facts


def test_undo_on_moments_keeps_later_work(page, server, tmp_path):
    page.goto(f"{server}/api/health")
    keep(page, *"abc")
    open_replay(page, f"{server}/moments")
    saved = downloaded(page, "#save-moments", tmp_path)
    page.get_by_title("Remove moment 2").click()
    page.get_by_label("Caption of moment 2").fill("C")
    keep(page, *"aCd")  # as another tab would add one
    page.click("#undo-moments")
    assert captions(page) == "abCd"

    page.set_input_files("#moments-file", saved)
    expect(page.locator("#moment-list li")).to_have_count(3)
    page.get_by_label("Caption of moment 1").fill("A")
    page.click("#undo-moments")
    assert captions(page) == "abCdA"
    expect(page.locator("#undo-moments")).to_be_hidden()


def test_a_full_sequence_takes_no_more_and_can_still_be_saved(page, server, tmp_path):
    open_replay(page, f"{server}/?source=teaching")
    keep(page, *"x" * (MOST_MOMENTS - 1))
    bookmark(page, "y")
    page.keyboard.press("b")
    expect(page.locator("#sequence-full")).to_contain_text(f"at most {MOST_MOMENTS}")
    saved = page.request.post(f"{server}/api/moments/moments.toml", data=page.evaluate(KEPT))
    assert saved.text().count("[[moment]]") == MOST_MOMENTS == len(captions(page))


def test_an_exported_lesson_can_be_presented(page, server, tmp_path):
    handout = tmp_path / "lesson.html"
    handout.write_bytes(
        page.request.get(f"{server}/api/learn/lessons/long-memory/lesson.html").body()
    )
    page.emulate_media(reduced_motion="reduce")
    page.goto(handout.as_uri())
    page.wait_for_selector('.desk[data-showing="question 1"]')
    for key in "p+++++":
        page.keyboard.press(key)
    turns = {"answer 1": "ArrowRight", "question 2": "ArrowRight"}
    for showing, key in (*turns.items(), ("answer 1", "ArrowLeft")):
        page.keyboard.press(key)
        page.wait_for_selector(f'.desk[data-showing="{showing}"]')
    page.keyboard.press("Escape")
    expect(page.locator("html[data-presenting]")).to_have_count(0)
