import pytest
from playwright.sync_api import sync_playwright

from support.browser import WINDOW, launch, serving, watching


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
def server(tmp_path_factory):
    """The address of a dashboard that all browser tests share."""
    with serving(tmp_path_factory.mktemp("served")) as address:
        yield address


@pytest.fixture
def page(profile, server):
    """One tab serves every test, since a new one starts a process with nothing compiled."""
    tab = profile.pages[0]
    tab.set_viewport_size(WINDOW)
    tab.emulate_media(reduced_motion="no-preference")
    try:
        with watching(tab):
            yield tab
    finally:
        tab.goto(f"{server}/api/health")
        tab.evaluate("localStorage.clear(); sessionStorage.clear()")
