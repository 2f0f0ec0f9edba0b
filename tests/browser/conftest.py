import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.browser import WINDOW, launch, listening, serving, watching


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    with launch(playwright) as launched:
        yield launched


@pytest.fixture(scope="session")
def profile(playwright, tmp_path_factory):
    """Tabs of one profile share compiled scripts, which saves a third of each page's loading."""
    with launch(playwright, tmp_path_factory.mktemp("profile")) as context:
        yield context


@pytest.fixture(scope="session")
def dashboard(tmp_path_factory):
    """All browser tests share one, since its workers take seconds to start."""
    home = tmp_path_factory.mktemp("served")
    with serving(home) as address:
        yield address, home


@pytest.fixture
def server(dashboard):
    """The dashboard's address. What a test uploads is gone before the next."""
    address, home = dashboard
    yield address
    for uploads in ("library", "lessons"):
        shutil.rmtree(home / uploads, ignore_errors=True)


@pytest.fixture
def page(profile, server, tmp_path_factory):
    """One tab serves every test, since a new one starts a process with nothing compiled."""
    tab = profile.pages[0]
    tab.set_viewport_size(WINDOW)
    tab.emulate_media(media="null", reduced_motion="no-preference")
    visited = []
    try:
        with watching(tab), listening(tab, framenavigated=lambda frame: visited.append(frame.url)):
            yield tab
    finally:
        tab.unroute_all(behavior="ignoreErrors")  # any route turns the browser's cache off
        blanks = [f"{server}/api/health"]
        if any(address.startswith("file:") for address in visited):  # files share one storage
            (blank := tmp_path_factory.getbasetemp() / "blank.html").touch()
            blanks.insert(0, blank.as_uri())
        for address in blanks:
            tab.goto(address)
            tab.evaluate("localStorage.clear(); sessionStorage.clear()")
        tab.mouse.move(0, 0)  # or it would hover over something on the next test's page
