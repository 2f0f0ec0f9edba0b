"""A real server and a real Chromium."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from importlib import resources

from playwright.sync_api import expect

from . import missing
from .servers import Server, until

BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
    # The browser's own interface costs a second of processor time for each window.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
]
# Pages live too briefly in tests to repay the optimising compilers' time, or early collections.
THRIFTY = (
    "--no-maglev --no-turbofan --single-threaded-gc "
    "--min-semi-space-size=64 --initial-old-space-size=500"
)
WINDOW = {"width": 1440, "height": 900}
PATIENCE = 60_000  # milliseconds; a busy machine must not fail a test
# Whether the page stays as it is for longer than assets/batching.js puts off a redraw.
STILL = """async () => {
  let changed = false;
  const watcher = new MutationObserver(() => (changed = true));
  watcher.observe(document, { subtree: true, childList: true, attributes: true });
  await new Promise((done) => setTimeout(done, 450));
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  watcher.disconnect();
  return !changed && !document.querySelector("[aria-busy=true]");
}"""
AXE = (resources.files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
CHECK = """async ([part, theme, only]) => {
  document.documentElement.dataset.theme = theme;
  // The rule on regions is the slowest, and never serious.
  const rules = only ? { runOnly: [only] } : { rules: { region: { enabled: false } } };
  const sparing = { resultTypes: ["violations"], selectors: false, preload: false };
  const { violations } = await axe.run(part, { ...sparing, ...rules });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((n) => `${theme} ${id}: ${n.html} ${n.failureSummary}`));
}"""

expect.set_options(timeout=PATIENCE)


def launch(playwright, profile=None):
    """A browser, or with a `profile` folder, one context that keeps its caches there."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        missing("no Chromium or Chrome is on PATH")
    program = {"executable_path": path, "args": QUIET}
    if profile:
        program["args"] = [*QUIET, f"--js-flags={THRIFTY}"]
        return playwright.chromium.launch_persistent_context(profile, viewport=WINDOW, **program)
    return playwright.chromium.launch(**program)


@contextmanager
def serving(home, *arguments, **how):
    """Run the dashboard as a user would, on a free port, and yield its address."""
    with Server(home, *arguments, **how) as server:
        yield server.address


def serving_alone(home, *arguments, **how):
    """With no workers, which take seconds to start."""
    return serving(home, *arguments, env={"SCHEDSCOPE_WORKERS": "0"}, **how)


def open_afresh(page, address):
    """As someone who was sent the address would: with nothing that this tab has kept."""
    page.evaluate("localStorage.clear(); sessionStorage.clear()")
    page.goto("about:blank")
    page.goto(address)


@contextmanager
def watched_page(browser, **options):
    """A watched tab in a new context, which shares nothing with any other."""
    with (
        browser.new_context(viewport=WINDOW, **options) as context,
        watching(context.new_page()) as page,
    ):
        yield page


@contextmanager
def watching(page):
    """Any console error or request off the machine fails the test."""
    faults = page.faults = []  # a test takes out those that it provoked
    page.set_default_timeout(PATIENCE)
    local = re.compile(r"http://127\.0\.0\.1:|data:|blob:|file:")
    listeners = {
        "console": lambda note: note.type == "error" and faults.append(note.text),
        "pageerror": lambda error: faults.append(error.stack or str(error)),
        "request": lambda sent: local.match(sent.url) or faults.append(sent.url),
    }
    with listening(page, **listeners):
        yield page
    assert faults == [], faults


@contextmanager
def listening(page, **listeners):
    """Use this and not `page.on`, since the tab outlives the test."""
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        yield
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)


@contextmanager
def settling(page):
    """Wait for all that the block sets off: until no request is open and the page is still."""
    sent, ended = set(), set()

    def note(request):
        if not request.url.endswith("/api/health"):  # the heartbeat never stops
            sent.add(request)

    def settled():
        before = sent & ended
        return page.evaluate(STILL) and sent == before

    def end(request):
        ended.add(request)

    with listening(page, request=note, requestfinished=end, requestfailed=end):
        yield
        until(settled, PATIENCE / 1000)


def open_replay(page, address):
    page.goto(address)
    page.wait_for_selector("#stage[data-shown]")


@contextmanager
def rerun(page):
    """Wait for the run that the block causes to reach the player."""
    before = page.get_attribute("#stage", "data-shown")
    yield
    expect(page.locator("#stage")).not_to_have_attribute("data-shown", before)


def choose(page, option, value):
    with rerun(page):
        page.click("#source" if option == "source" else f"#control-{option} .dash-dropdown")
        page.get_by_role("option", name=value, exact=True).click()


def type_in(page, option, text):
    with rerun(page):
        page.fill(f"#control-{option} input[type=text]", text)
        page.keyboard.press("Enter")


def downloaded(page, button, folder):
    """Click a selector or a locator, and return the file that it saves."""
    with page.expect_download() as waiting:
        (page.locator(button) if isinstance(button, str) else button).click()
    path = folder / waiting.value.suggested_filename
    waiting.value.save_as(path)
    return path


def upload(page, file, text=None, button="#upload"):
    """A path, or with `text`, a file of that name and content."""
    if text is not None:
        content = text if isinstance(text, bytes) else text.encode()
        file = {"name": file, "mimeType": "text/plain", "buffer": content}
    with page.expect_file_chooser() as chooser:
        page.click(button)
    chooser.value.set_files(file)


def bookmark(page, caption):
    page.keyboard.press("b")
    page.keyboard.type(caption)
    page.keyboard.press("Enter")


def open_tab(page, name):
    page.click(f"#tabs label:has(input[value={name}])")
    page.wait_for_selector(f"#panel-{name}")


def go_to(page, step, job=-1):
    page.evaluate(
        """([step, job]) => {
          const { player } = schedscope;
          player.goToSteps([step]);
          player.select(job < 0 ? null : player.lanes[0].replay.idOf(job));
        }""",
        [int(step), int(job)],
    )
    expect(page.locator(".commentary")).to_have_attribute("data-explained", f"{step} {job}")


def evaluate_bulky(page, function, argument=None):
    """Playwright takes seconds to carry a few thousand numbers one by one."""
    as_text = f"async (argument) => JSON.stringify(await ({function})(argument))"
    return json.loads(page.evaluate(as_text, argument))


def violations(page, part="html", theme="light", only=None):
    if not page.evaluate("Boolean(window.axe)"):
        page.add_script_tag(content=AXE)
    return page.evaluate(CHECK, [part, theme, only])


def picture(page, selector="#machine canvas"):
    page.evaluate("new Promise(requestAnimationFrame)")
    return page.locator(selector).last.evaluate("canvas => canvas.toDataURL()")


def metric(page, name):
    return float(page.get_attribute(f"#metric-{name}", "data-value"))


def cursor(page):
    """The step and the time."""
    clock = page.locator("#clock")
    return int(clock.get_attribute("data-step")), float(clock.get_attribute("data-time"))
