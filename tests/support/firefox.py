"""A stock Firefox, driven by Mozilla's Marionette. Playwright can drive only its own build."""

import os
import re
import shutil
import uuid
from contextlib import contextmanager
from unittest.mock import patch

from marionette_driver import By, errors
from marionette_driver.marionette import Marionette

from . import missing
from .browser import PATIENCE, WINDOW
from .servers import until

# Marionette turns off updates, telemetry and the like. Whatever remains finds no host by name.
QUIET = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}
LOCAL_ONLY = {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
# Firefox logs its own modules' errors too.
FAULT = re.compile(r"JavaScript error: (?!resource:|chrome:|moz-src:)|console\.error: ")
REPLACED = (
    errors.NoSuchElementException,
    errors.StaleElementException,
    errors.ElementNotInteractableException,
)


@contextmanager
def launch(folder):
    """Its profile, its log and its downloads go in `folder`."""
    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        missing("no Firefox is on PATH")
    preferences = QUIET | {
        "devtools.console.stdout.content": True,
        "devtools.console.stdout.chrome": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }
    with patch.dict(os.environ, LOCAL_ONLY):
        driver = Marionette(
            bin=path,
            app="fxdesktop",
            port=0,
            headless=True,
            prefs=preferences,
            workspace=str(folder),
            gecko_log=str(folder / "firefox.log"),
        )
    try:
        driver.start_session()
        driver.timeout.script = PATIENCE / 1000
        yield Firefox(driver, folder)
    finally:
        used = driver.instance.profile
        driver.cleanup()
        # It makes another in its place. Both would try to delete themselves as Python shuts down.
        used.restore = driver.instance.profile.restore = False


class Firefox:
    """One tab. Selectors are CSS, and everything waits for its element."""

    def __init__(self, driver, folder):
        self.driver, self.folder, self._lines_read = driver, folder, 0
        frame = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_rect(width=WINDOW["width"] + frame[0], height=WINDOW["height"] + frame[1])

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", arguments, sandbox=None)

    def _with(self, selector, action):
        def attempt():
            try:
                return [action(self.driver.find_element(By.CSS_SELECTOR, selector))]
            except REPLACED:
                return None

        return until(attempt, PATIENCE / 1000)[0]

    def wait_for(self, selector):
        self._with(selector, bool)

    def click(self, selector):
        self._with(selector, lambda found: found.click())

    def type(self, selector, keys):
        self._with(selector, lambda found: found.send_keys(keys))

    def retype(self, selector, keys):
        self._with(
            selector,
            lambda found: self.evaluate("(arguments[0].focus(), arguments[0].select())", found),
        )
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def text(self, selector):
        return self._with(selector, lambda found: found.get_property("textContent"))

    def data(self, selector, name):
        return self._with(selector, lambda found: found.get_attribute(f"data-{name}"))

    def click_at(self, selector, across=0.5, times=1):
        """At a share of an element's width, whatever lies over it."""
        found = self._with(selector, lambda found: found)
        self.evaluate("arguments[0].scrollIntoView({ block: 'nearest' })", found)
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round((across - 0.5) * found.rect["width"]), 0, origin=found)
        for _ in range(times):
            mouse.click()
        mouse.perform()

    def open_replay(self, address):
        self.driver.navigate(address)
        self.wait_for("#stage[data-shown]")

    @contextmanager
    def rerun(self):
        """Wait for the run that the block causes to reach the player."""
        before = self.data("#stage", "shown")
        yield
        self.wait_for(f'#stage[data-shown]:not([data-shown="{before}"])')

    def downloaded(self, name):
        """Firefox keeps the name with an empty file until the whole has arrived."""
        path = self.folder / name
        until(lambda: path.exists() and path.stat().st_size)
        return path

    def faults(self):
        """Pages' uncaught errors and console errors since the last call."""
        log, mark = self.folder / "firefox.log", uuid.uuid4().hex
        self.evaluate("console.log(arguments[0])", mark)
        until(lambda: mark in log.read_text("utf-8", "replace"))
        lines = log.read_text("utf-8", "replace").partition(mark)[0].splitlines()
        new, self._lines_read = lines[self._lines_read :], len(lines)
        return [line for line in new if FAULT.match(line)]
