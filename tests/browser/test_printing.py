"""Reports on paper."""

import numpy as np
import pytest

import schedscope as ss
from schedscope.dashboard.place import Place
from schedscope.dashboard.report.runs import run_report
from schedscope.engine.labs import MODULES, get_lab
from support.browser import open_replay, settling
from support.printing import MARK, Part, Printout

# The machine, the Gantt's rows (by the uppermost of their canvases) and the figures.
CHARTS = ".picture, .plot-area canvas:last-child, .figure .graph"
# For each chart, the share of it that is coloured on screen. Figures have no pixels to read there.
ON_SCREEN = """(selector) => [...document.querySelectorAll(selector)].map((chart) => {
  const layers = [...(chart.closest(".plot-area") ?? chart).querySelectorAll("canvas")];
  if (!layers.length) return null;
  const [width, height] = [chart.clientWidth, chart.clientHeight];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  for (const layer of layers) context.drawImage(layer, 0, 0, width, height);
  const { data } = context.getImageData(0, 0, width, height);
  let coloured = 0;
  for (let at = 0; at < data.length; at += 4) {
    const colour = data.subarray(at, at + 3);
    coloured += Math.max(...colour) - Math.min(...colour) > 24;
  }
  return coloured / (width * height);
})"""


def opening(lab):
    name, sample = next(iter(get_lab(lab).samples.items()))
    return ss.simulate(name, lab=lab, **sample.preset)


def comparison():
    easy = opening("batch")
    return ss.compare(easy.vary(policy="fcfs"), easy, easy.vary(policy="conservative"))


REPORTS = {
    **{lab: (lambda lab=lab: opening(lab), 1) for lab in MODULES},
    "site": (lambda: ss.simulate("busy-site", site="busy-site", first=150), 1),
    "comparison": (comparison, 2),
    "sweep": (lambda: ss.sweep("tour", vary={"load": "1..2:0.5"}, resamples=4, workers=1), 0),
    "history": (lambda: ss.history("busy-site"), 0),
}


@pytest.mark.parametrize("kind", REPORTS)
def test_a_printed_report_has_its_charts_and_its_clock_on_well_filled_pages(page, tmp_path, kind):
    make, lanes = REPORTS[kind]
    make().report(report := tmp_path / "report.html")
    with settling(page):
        page.goto(report.as_uri())
        page.wait_for_selector("#stage[data-shown]" if lanes else ".figure .main-svg")
    on_screen = page.evaluate(ON_SCREEN, CHARTS)
    assert sum(share is not None for share in on_screen) == 2 * lanes < len(on_screen)
    page.evaluate(MARK, f"{CHARTS}, #clock")

    printout = Printout(page)
    parts = [printout.part(index) for index in range(len(on_screen) + bool(lanes))]
    if lanes:
        assert parts.pop(2 * lanes).text == page.inner_text("#clock") != ""
    for number, (part, share) in enumerate(zip(parts, on_screen, strict=True)):
        # A machine's frame is wider on paper, so the machine fills less of it.
        assert part.colour > max(0.001, (share or 0) / 3), f"chart {number} is blank"
    if kind == "workflow":  # its last task ends where the axis does
        assert Part(parts[1].pixels[:, -2:], "").colour > 0.1
    assert min(printout.filled()[:-1], default=1) > 0.5
    assert printout.filled()[-1] > 0


def test_a_jobs_card_and_the_queue_are_printed_whole(page, tmp_path):
    run = ss.simulate("busy-site", site="busy-site")._run
    report = tmp_path / "report.html"
    report.write_text(run_report(run, place=Place(step=900, job="158")), "utf-8")
    with settling(page):
        open_replay(page, report.as_uri())
    facts = page.locator("#job dd").all_inner_texts()
    queued = page.locator("#queue .tag").all_inner_texts()
    assert min(len(facts), len(queued)) > 9
    page.evaluate(MARK, "#job, .rest, #gantt, .figure")

    printout = Printout(page)
    card, queue, gantt = (printout.part(index) for index in range(3))
    assert [fact for fact in facts if fact not in card.text] == []
    assert set(queued) <= set(queue.text.split())
    # The replay runs over a page's end, and nothing may slide over its last parts.
    assert "Time (UTC)" in gantt.text
    assert "All waiting" not in gantt.text + queue.text


def test_paper_is_the_same_from_a_narrow_dark_window_and_the_screen_recovers(page, tmp_path):
    opening("batch").report(report := tmp_path / "report.html")
    with settling(page):
        open_replay(page, report.as_uri())
    wide = Printout(page).pages
    with settling(page):
        page.set_viewport_size({"width": 420, "height": 700})
        page.click("#theme")
    sizes = "[...document.querySelectorAll('.main-svg')].map((svg) => svg.getAttribute('width'))"
    before = page.evaluate(sizes)
    with settling(page):
        narrow = Printout(page).pages

    assert len(narrow) == len(wide)
    for ours, theirs in zip(narrow, wide, strict=True):
        assert (np.abs(ours.astype(int) - theirs).max(axis=2) > 60).mean() < 0.002
    assert page.evaluate(sizes) == before
