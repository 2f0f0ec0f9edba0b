"""A change of control

From the key press to the painted frame in headless Chromium, for a run that is not cached, against
a Dash page that redraws ten points. Each time is the wall clock's median of 15.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from yardstick import at_most, browser_support, note

from schedscope.engine import sharing
from schedscope.engine.labs import execute

ROUNDS, WARM_UP = 15, 2
SMALL_FIGURE = """
import dash, plotly.graph_objects as go, waitress
app = dash.Dash("small", update_title=None)
app.layout = [dash.html.Div(dash.dcc.Input(id="load", value="1", debounce=True), id="control-load"),
              dash.dcc.Graph(id="figure")]

@app.callback(dash.Output("figure", "figure"), dash.Input("load", "value"))
def redraw(load):
    return go.Figure(go.Scatter(y=[float(load) ** power for power in range(10)]))

server = waitress.create_server(app.server, host="127.0.0.1", port=0, threads=16)
print(f"http://127.0.0.1:{server.effective_port}", flush=True)
server.run()
"""
# `drawn` calls back when the page has drawn. A task queued from a frame runs once it is painted.
WATCH = """(drawn) => {
  let pressed = 0;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  window.took = () => new Promise((done) => eval(drawn)(() =>
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - pressed) / 1000)))));
}"""
FIGURE_DRAWN = "(then) => document.querySelector('.js-plotly-plot').once('plotly_afterplot', then)"
RUN_DRAWN = """(then) => new MutationObserver((_, observer) => { observer.disconnect(); then(); })
  .observe(stage, { attributeFilter: ["data-shown"] })"""


def change(page: Page, load: str) -> float:
    page.fill("#control-load input", load)
    page.evaluate("void (window.pending = took())")
    page.keyboard.press("Enter")
    seconds = page.evaluate("pending")
    page.wait_for_timeout(1000)  # so that what follows the repaint does not slow the other page
    return seconds


def main() -> bool:
    support, opening = browser_support(), sharing.from_query("batch", {})
    loads = [f"{1 + turn / 100:g}" for turn in range(1, ROUNDS + WARM_UP + 1)]
    with (
        tempfile.TemporaryDirectory() as home,
        support.serving(Path(home)) as ours,
        support.serving(home, command=(sys.executable, "-c", SMALL_FIGURE), cwd=home) as small,
        sync_playwright() as playwright,
        support.launch(playwright) as browser,
        support.watched_page(browser) as lab,
        support.watched_page(browser) as plain,
    ):
        plain.goto(small)
        plain.wait_for_selector(".js-plotly-plot .point")
        plain.evaluate(WATCH, FIGURE_DRAWN)
        support.open_replay(lab, ours)
        lab.evaluate(WATCH, RUN_DRAWN)
        turns = [(change(plain, load), change(lab, load)) for load in loads][WARM_UP:]
        opened = []
        for _ in range(3):
            support.open_replay(lab, ours)
            opened.append(lab.evaluate("performance.now()") / 1000)
    figure, page = map(statistics.median, zip(*turns, strict=True))
    simulation = statistics.median(
        execute(opening.replace(load=load)).simulate_seconds for load in loads
    )
    note("Opening the default page again", f"{min(opened):.2f} s")
    detail = f"{1000 * page:.0f} ms less {1000 * simulation:.0f} ms, against {1000 * figure:.0f} ms"
    what = "A change of control, less the simulation"
    return at_most(what, (page - simulation) / figure, 3, "x a small figure", detail)


if __name__ == "__main__":
    sys.exit(not main())
