import pytest
from playwright.sync_api import sync_playwright

from support.browser import launch, serving, watched_page


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of a dashboard that all browser tests share."""
    with serving(tmp_path_factory.mktemp("served")) as address:
        yield address


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened
