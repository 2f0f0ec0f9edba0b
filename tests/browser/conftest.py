import pytest
from playwright.sync_api import sync_playwright

from support.browser import launch, serving, watched_tab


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
def page(profile):
    with watched_tab(profile) as opened:
        yield opened
