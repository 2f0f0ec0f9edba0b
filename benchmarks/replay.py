"""The frame rate of play against that of the same page at rest, in headless Chromium.

Usage: python benchmarks/replay.py
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from yardstick import at_least

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.browser import launch, open_replay, serving, watched_page

TARGET = 80
CASES = {
    "1,024 nodes, 5-D, full optics": "source=gaia-like&first=900&load=2&machine=2x2x2x8x16&fso=10",
    "1,024 nodes, 32x32, 2 terminals": "source=gaia-like&first=900&load=2&machine=32x32&fso=2",
    "13,824 nodes, 3-D": "source=cube&machine=24x24x24",
    "13,824 nodes, 3-D, full optics": "source=cube&machine=24x24x24&fso=6",
}
# Counts frames for three seconds, and the steps shown, so that a stalled player cannot pass.
MEASURE = """() => new Promise((done) => {
  const [began, first] = [performance.now(), Number(clock.dataset.step)];
  let frames = 0;
  const count = () => {
    const elapsed = performance.now() - began;
    const steps = Number(clock.dataset.step) - first;
    if (elapsed > 3000) return done([(1000 * frames) / elapsed, steps]);
    frames++;
    requestAnimationFrame(count);
  };
  requestAnimationFrame(count);
})"""


def measure(page, address: str) -> tuple[float, float, int]:
    """The best of three rounds each, in the busy middle of the run."""
    open_replay(page, address)
    idle, playing = [], []
    for _ in range(3):
        page.evaluate("(p => p.goToSteps([p.lanes[0].replay.steps >> 1]))(schedscope.player)")
        page.wait_for_timeout(1000)
        idle.append(page.evaluate(MEASURE))
        page.click("#play")
        playing.append(page.evaluate(MEASURE))
        page.click("#play")
    return max(idle)[0], *max(playing)


def main() -> bool:
    met = []
    with tempfile.TemporaryDirectory() as home, serving(home) as server, sync_playwright() as p:
        browser = launch(p)
        for name, query in CASES.items():
            with watched_page(browser) as page:
                idle, playing, steps = measure(page, f"{server}/?{query}")
            share = 100 * playing / idle if steps else 0
            detail = f"{playing:.0f} of {idle:.0f} a second"
            met.append(at_least(f"Frames in play: {name}", share, TARGET, "%", detail))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
