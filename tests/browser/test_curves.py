"""The curves under the Gantt, their labels and their axis, which the player draws in parts."""

import numpy as np
import pytest
from playwright.sync_api import expect

import schedscope as ss
from support.browser import downloaded, open_replay, type_in

# At some shares of the width, how much of its height the queue's curve fills.
FILLED = """(shares) => {
  const { timeline, replay } = schedscope.player.lanes[0], { layout } = replay.figure;
  const index = layout.meta.curves.indexOf("queue_length");
  const [low, high] = layout[`yaxis${index + 2}`].domain;
  const svg = timeline.curves.root, { width, height } = svg.viewBox.baseVal;
  return shares.map((share) => {
    const rows = Array.from({ length: 200 }, (_, row) => low + ((row + 0.5) / 200) * (high - low));
    const points = rows.map((y) => new DOMPoint(share * width, (1 - y) * height));
    return points.filter((point) => svg.children[2 * index].isPointInFill(point)).length / 200;
  });
}"""
SHARES = np.linspace(0.013, 0.97, 25)


def assert_the_queue_is_drawn(page, run):
    begin, end = (float(page.get_attribute("#gantt", f"data-{end}")) for end in ("from", "until"))
    times, queue = run.series["time"].to_numpy(), run.series["queue_length"].to_numpy()
    expected = queue[np.searchsorted(times, begin + SHARES * (end - begin), "right") - 1]
    drawn = np.array(page.evaluate(FILLED, SHARES.tolist())) * 1.05 * queue.max()
    assert expected.any()
    assert drawn == pytest.approx(expected, abs=0.3)
    expect(page.locator("#gantt .margin")).to_contain_text(f"Queue0–{queue.max():g}")
    return end


def test_curves_follow_a_change_and_a_zoom_and_are_saved(page, server, tmp_path):
    open_replay(page, server)
    assert_the_queue_is_drawn(page, ss.simulate("tour", machine="8x16", fso=3))

    type_in(page, "load", "0.6")  # only the axis moves, so Plotly is not given a new figure
    run = ss.simulate("tour", machine="8x16", fso=3, load=0.6)
    end = assert_the_queue_is_drawn(page, run)
    assert end == pytest.approx(run.metrics["makespan"])
    area, tick = page.locator("#gantt .plot-area").bounding_box(), page.locator("#gantt .xtick")
    box = tick.last.bounding_box()
    across = (box["x"] + box["width"] / 2 - area["x"]) / area["width"]
    assert across * end / 3600 == pytest.approx(float(tick.last.text_content()), abs=0.05)

    page.keyboard.press("w")
    assert assert_the_queue_is_drawn(page, run) < end
    saved = downloaded(page, "#gantt .save button:text('SVG')", tmp_path).read_text("utf-8")
    assert ">Queue<" in saved
    assert saved.count('class="js-line"') == page.locator("#gantt .curves path").count() / 2
