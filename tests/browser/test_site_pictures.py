"""A site in the player: its nodes, its queue and its job cards, live and in a report."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from schedscope.dashboard.comparing import Comparing
from schedscope.dashboard.report.runs import run_report
from schedscope.engine import sharing
from schedscope.engine.batch.results.explaining import history_of, moment_of
from schedscope.engine.batch.results.site.history import site_of
from schedscope.engine.labs import execute
from schedscope.engine.sites.hosts import expand
from support.browser import evaluate_bulky, go_to, open_replay, settling, violations
from support.drawn_sites import BUSY, small_site, wide_site

AT_EACH = """(steps) => steps.map((step) => {
  const { player } = schedscope, [{ scene }] = player.lanes;
  player.goToSteps([step]);
  const { used, out } = scene.nodes;
  const keys = [...document.querySelectorAll(".caption .key")];
  return {
    used: [used.cpus, used.memory, used.gpus].map((each) => Array.from(each)),
    out: [...out.keys()].sort((a, b) => a - b),
    keys: Object.fromEntries(keys.map((key) => [key.classList[1], key.textContent])),
  };
})"""
# The middle of one of a node's CPUs, or of its tile, and the colour painted there.
POINT = """([node, cpu]) => {
  const { canvas, drawing } = schedscope.player.lanes[0].scene;
  const { cpus, columns = 1, rows = 1 } = drawing.parts?.[node] ?? {};
  const [left, top, width, height] = cpus ?? drawing.floor.tiles[node];
  const x = left + (((cpu % columns) + 0.5) * width) / columns;
  const y = top + ((Math.floor(cpu / columns) + 0.5) * height) / rows;
  const [...rgb] = canvas.getContext("2d").getImageData(x, y, 1, 1).data.subarray(0, 3);
  return [{ x, y }, rgb];
}"""
QUEUE = """(rows) => rows.map((row) => [
  Number(row.dataset.row), row.querySelector(".badge").textContent, row.title,
  row.querySelector(".facts").firstChild.textContent,
])"""


@pytest.fixture(scope="module")
def busy():
    return execute(BUSY)


def open_report(page, run, folder):
    (folder / "report.html").write_text(run_report(run), encoding="utf-8")
    open_replay(page, (folder / "report.html").as_uri())


@pytest.fixture(params=["live", "report"])
def opened(request, page, server, busy, tmp_path):
    if request.param == "live":
        open_replay(page, f"{server}/?{sharing.to_query(BUSY)}")
    else:
        open_report(page, busy, tmp_path)


def number_in(text):
    return int(re.search(r"[\d,]+", text)[0].replace(",", "")) if text else 0


def card(page):
    labels, values = (page.locator(f"#job {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(labels, values, strict=True))


def held_at(run, step):
    segments, shares = run.tables["segments"], run.tables["shares"]
    live = (segments["taken_step"] <= step) & (step < segments["end_step"])
    return shares[shares["segment"].isin(segments.index[live])]


def hover(page, node, cpu=0):
    canvas = page.locator("#machine canvas")
    canvas.hover(position=page.evaluate(POINT, [node, cpu])[0])
    return canvas.get_attribute("title")


def test_each_node_holds_its_shares_at_every_instant(page, server, busy):
    open_replay(page, f"{server}/?{sharing.to_query(BUSY)}")
    steps = [busy.step_at(time) for time in busy.series["time"]]
    downtime, ranges = busy.tables["downtime"], busy.tables["downtime_nodes"]
    seen = set()
    for step, shown, row in zip(
        steps, evaluate_bulky(page, AT_EACH, steps), busy.series.itertuples(), strict=True
    ):
        used = held_at(busy, step).groupby("node")[["cpus", "memory", "gpus"]].sum()
        used = used.reindex(range(13), fill_value=0)
        assert shown["used"] == used.T.to_numpy().tolist()
        assert number_in(shown["keys"].get("stranded")) == round(row.stranded * 416)
        current = downtime.index[(downtime["born"] <= step) & (step < downtime["died"])]
        spans = ranges[ranges["row"].isin(current)]
        assert shown["out"] == sorted(n for s in spans.itertuples() for n in range(s.lo, s.hi))
        if not shown["out"]:
            free = round(416 * (1 - row.utilization - row.stranded))
            assert number_in(shown["keys"]["free"]) == free
        seen |= shown["keys"].keys()
    assert seen == {"free", "stranded", "down", "drain", "booked", "soon"}


def test_the_queue_and_the_card_give_slurm_s_reasons_and_priorities(page, busy, opened):
    history, reasons, split = history_of(busy), set(), 0
    for step in range(60, len(busy.events), 45):
        go_to(page, step)
        queue = moment_of(history, step).queue(12)
        shown = page.locator("#queue > button").evaluate_all(QUEUE)
        said = [[job, why.reason or why.cause, why.text] for job, why in queue]
        assert [row[:3] for row in shown] == said
        for job, *_, facts in shown:
            assert facts.startswith(busy.jobs["partition"].iat[job] + " · ")
        reasons |= {why.reason for _, why in queue}
        waiting, held = history.queue(step), history.holds(step)
        counts = [f"{len(waiting)} waiting"] * bool(waiting) + [f"{len(held)} held"] * bool(held)
        assert page.inner_text(".rest h2") == f"Queue: {', '.join(counts)}".removesuffix(": ")
        if not waiting:
            continue

        go_to(page, step, job := queue[0][0])
        factors = moment_of(history, step).factors(job)
        points = [number_in(text) for text in page.locator("#job .points").all_inner_texts()]
        assert points == pytest.approx(list(factors.values()), abs=1)
        total = number_in(page.inner_text("#job .total"))
        assert total == sum(points) == int(round(sum(factors.values()), 6))
        split += 1
    assert split > 5
    assert {"Priority", "Resources", "Dependency", "JobArrayTaskLimit"} < reasons
    assert any(reason.startswith("QOS") for reason in reasons)


def test_a_card_names_the_nodes_of_the_attempt_on_screen(page, server, busy):
    open_replay(page, f"{server}/?{sharing.to_query(BUSY)}")
    names, segments = list(site_of(busy).node_index), busy.tables["segments"]
    shares = busy.tables["shares"].groupby("segment")
    again = segments.index[segments["job"] == segments["job"].mode()[0]]
    assert len(again) > 2
    for row in [*again, *shares.size().nlargest(4).index, shares["gpus"].sum().idxmax()]:
        go_to(page, segments["taken_step"].iat[row], segments["job"].iat[row])
        facts, own = card(page), shares.get_group(row)
        label = "Runs on" + f" {len(own)} nodes" * (len(own) > 1)
        assert list(expand(facts[label])) == [names[node] for node in sorted(own["node"])]
        assert number_in(facts["CPUs"]) == own["cpus"].sum()
        assert number_in(facts.get("GPUs")) == own["gpus"].sum()
        gigabytes = float(facts["Memory"].removesuffix(" GB"))
        assert gigabytes == pytest.approx(own["memory"].sum() / 1024, rel=0.005)


def test_a_small_site_worked_by_hand(page, tmp_path):
    run = execute(small_site(tmp_path))
    open_report(page, run, tmp_path)
    go_to(page, run.step_at(700))
    assert page.inner_text(".scene h2") == "<i>lab</i>: 5 nodes, 40 CPUs, 2 GPUs"
    assert page.locator(".caption .key").all_inner_texts() == [
        "17 CPUs, 2 GPUs free",  # g1, spare and one of n1
        "5 CPUs stranded",
        "1 node reserved",
        "1 node drained",
    ]
    assert hover(page, 0, 7).splitlines() == [
        "n1 (main)",
        "CPUs: 2 of 8, and 5 stranded by memory",
        "Memory: 7 GB of 8 GB",
        "Job 1",
    ]
    assert hover(page, 0, 1).startswith("Job 1 on n1")
    assert "Drained from 2025-02-19 21:30:00 until 2025-02-19 21:40:00" in hover(page, 1, 7)
    assert "Reserved from 2025-02-19 21:25:00 until 2025-02-19 22:20:00" in hover(page, 2, 7)
    assert hover(page, 4).startswith("spare (no partition)")

    # A job shows on a drained node and in a reservation, in the colour of its tag.
    for node, job in ((1, "2"), (2, "3")):
        position, painted = page.evaluate(POINT, [node, 0])
        page.locator("#machine canvas").click(position=position)
        expect(page.locator("#job .tag")).to_have_text(job)
        expect(page.locator("#job .tag")).to_have_css("background-color", f"rgb{tuple(painted)}")
        page.keyboard.press("Escape")
    assert page.locator(".marks .key").all_inner_texts() == ["Drained", "Reservation"]


def test_a_large_site_is_a_heat_map_of_the_resource_chosen(page, tmp_path):
    run = execute(wide_site(tmp_path))
    open_report(page, run, tmp_path)
    go_to(page, step := len(run.events) // 2)
    used = held_at(run, step).groupby("node").sum().reindex(range(600), fill_value=0)
    expect(page.locator("#machine-view")).to_have_value("cpus")
    for resource, has in (("cpus", 8), ("memory", 65536)):
        page.select_option("#machine-view", resource)
        page.evaluate("new Promise(requestAnimationFrame)")
        tenths = np.ceil(10 * used[resource] / has).drop_duplicates().sort_values()
        light = pd.Series([sum(page.evaluate(POINT, [node, 0])[1]) for node in tenths.index])
        assert len(light) > 3
        assert (light.diff().dropna() < 0).all()
    node = int(used["cpus"].idxmax())
    assert hover(page, node).splitlines()[:2] == [f"n{node + 1:03} (main)", "CPUs: 8 of 8"]


def test_two_lanes_may_hold_a_site_and_a_flat_machine(page, server):
    queries = [sharing.to_query(each) for each in (BUSY, BUSY.replace(add_nodes="cpu:2"))]
    open_replay(page, f"{server}/?{queries[0]}")
    show = """async (queries) => {
      const { serverSource } = await import("schedscope/sources.js");
      await schedscope.player.show(queries.map((query) => serverSource({ lab: "batch", query })));
    }"""
    page.evaluate(show, queries)
    expect(page.locator(".scene h2")).to_contain_text(["13 nodes, 416 CPUs", "15 nodes, 480 CPUs"])
    page.evaluate(show, [queries[0], "source=busy-site"])
    expect(page.locator(".scene h2")).to_contain_text(["13 nodes", "Flat machine"])


def test_a_site_s_card_has_no_serious_violation_and_it_has_its_own_tabs(page, server, busy):
    """test_accessibility.py checks what is in a site's tabs."""
    page.emulate_media(reduced_motion="reduce")
    with settling(page):
        open_replay(page, f"{server}/?{sharing.to_query(BUSY)}")
        step = int(page.get_attribute("#clock", "data-step"))
        go_to(page, step, moment_of(history_of(busy), step).queue(1)[0][0])
    found = violations(page) + violations(page, theme="dark", only="color-contrast")
    tabs = page.locator("#tabs input").evaluate_all("(all) => all.map((tab) => tab.value)")
    assert "fair-share" in tabs
    assert not {"convexity", "prediction"} & set(tabs)
    assert found == []


def test_a_small_window_shows_each_job_s_facts_and_the_card_of_one_clicked(page, server, busy):
    page.set_viewport_size({"width": 1280, "height": 720})
    with settling(page):
        open_replay(page, f"{server}/?{sharing.to_query(BUSY)}")
    history = history_of(busy)
    step = next(
        step
        for step in range(0, len(busy.events), 10)
        if len(queue := moment_of(history, step).queue(12)) == 12
        and any(why.reason == "QOSMaxJobsPerUserLimit" for _, why in queue)
    )
    go_to(page, step)
    cut = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent)"
    assert page.locator("#queue .facts span, #queue > button").evaluate_all(cut) == []
    with settling(page):
        page.locator("#queue > button").nth(5).click()
    expect(page.locator("#job header")).to_be_in_viewport(ratio=1)


def test_the_gantt_s_labels_do_not_overlap_in_a_small_comparison(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    query = Comparing((BUSY, BUSY.replace(add_nodes="cpu:2"))).query
    with settling(page):
        open_replay(page, f"{server}/compare?{query}")
    tops = "(all) => all.map((each) => each.getBoundingClientRect().top)"
    shown = sorted(page.locator(".timeline").last.locator(".ytick text").evaluate_all(tops))
    assert len(shown) > 1
    assert np.diff(shown).min() > 11
