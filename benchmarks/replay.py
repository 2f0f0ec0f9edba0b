"""Replay

Frames in headless Chromium with software rendering, as a share of those at rest. Long runs reach
the browser in windows. A drag covers the whole run in four seconds.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from yardstick import at_least, browser_support, holds, trace_path

PLAYING, SCRUBBING = 80, 50  # the least percentage of the frames that a page at rest gets
CASES = {
    "1,024 nodes, 5-D, full optics": "source=gaia-like&first=900&load=2&machine=2x2x2x8x16&fso=10",
    "1,024 nodes, 32x32, 2 terminals": "source=gaia-like&first=900&load=2&machine=32x32&fso=2",
    "13,824 nodes, 3-D": "source=cube&machine=24x24x24",
    "13,824 nodes, 3-D, full optics": "source=cube&machine=24x24x24&fso=6",
}
LOGS = ("SDSC-BLUE", "CEA-Curie")
# Frames a second, and the steps passed, so that a stalled player cannot pass. With `drag`, the
# slider moves from one end to the other meanwhile.
MEASURE = """([seconds, drag]) => new Promise((done) => {
  const [began, first] = [performance.now(), Number(clock.dataset.step)];
  let frames = 0;
  const count = () => {
    const share = (performance.now() - began) / 1000 / seconds;
    if (share > 1) return done([frames / share / seconds, Number(clock.dataset.step) - first]);
    frames++;
    if (drag) {
      scrub.value = share * scrub.max;
      scrub.dispatchEvent(new Event("input"));
    }
    requestAnimationFrame(count);
  };
  requestAnimationFrame(count);
})"""
# Milliseconds from asking for a window until it is painted, for each but the one on screen.
SEEK = """async () => {
  const { player } = schedscope;
  const { windows, window: shown } = player.lanes[0].replay;
  const times = [];
  for (const { first } of windows.filter((each) => each !== shown)) {
    const began = performance.now();
    player.goToSteps([first]);
    do await new Promise(requestAnimationFrame);
    while (player.lanes[0].step !== first);
    await new Promise((resume) => setTimeout(resume));
    times.push(performance.now() - began);
  }
  return times;
}"""


def frames(page: Page, drag: bool = False) -> float:
    """As a share of those at rest, from the best of two rounds each. Play starts mid-run."""
    idle, moving = [], []
    for _ in range(2):
        start = "0" if drag else "p.lanes[0].replay.steps >> 1"
        page.evaluate(f"(p => p.goToSteps([{start}]))(schedscope.player)")
        page.wait_for_timeout(1000)
        idle.append(page.evaluate(MEASURE, [1, False]))
        if drag:
            moving.append(page.evaluate(MEASURE, [4, True]))
        else:
            page.click("#play")
            moving.append(page.evaluate(MEASURE, [3, False]))
            page.click("#play")
    (rest, _), (rate, steps) = max(idle), max(moving)
    return 100 * rate / rest if steps > 0 else 0


def whole_log(page: Page, name: str) -> Iterator[bool]:
    yield holds(f"All of {name} opens and passes the audit", "passed" in page.inner_text("#audit"))
    first, again = (statistics.median(page.evaluate(SEEK)) for _ in range(2))
    playing, dragging = frames(page), frames(page, drag=True)
    figures = {
        "Frames in play": f"{playing:.0f}%",
        "While dragging": f"{dragging:.0f}%",
        "Seeking a new window (ms)": f"{first:.0f}",
        "A kept one": f"{again:.0f}",
    }
    met = playing >= PLAYING and dragging >= SCRUBBING
    yield holds(name, met, figures, f"{PLAYING}% and {SCRUBBING}%")


def main() -> bool:
    support, met = browser_support(), []
    with (
        tempfile.TemporaryDirectory() as home,
        sync_playwright() as playwright,
        support.launch(playwright) as browser,
    ):
        with support.serving(Path(home)) as server, support.watched_page(browser) as page:
            for name, query in CASES.items():
                support.open_replay(page, f"{server}/?{query}")
                met.append(at_least(name, frames(page), PLAYING, "%"))
        for name in LOGS:
            with (
                support.serving(Path(home), trace_path(name)) as server,
                support.watched_page(browser) as page,
            ):
                page.set_default_timeout(300_000)
                support.open_replay(page, server)
                met += whole_log(page, name)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
