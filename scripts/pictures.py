"""Take the manual's pictures again: .venv/bin/python scripts/pictures.py [NAME ...]

It needs what the browser tests need, which scripts/test installs.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
STAGE = "#stage[data-shown]"
UNCERTAIN = "capacity=46&rate_error=0.1&runtime_error=0.2&surprises=3"
PRICES = "storage_price=$90/TB&island_price=400k"


def _optical_links(page: Page) -> None:
    page.select_option("#step-kind", "re-aim")
    page.click("#step-forward")
    page.select_option("#step-kind", "")
    page.click("#step-forward")


def _first_difference(page: Page) -> None:
    page.click("#first-difference")


def _presenting(page: Page) -> None:
    page.keyboard.press("b")
    page.keyboard.type("Job 9 overtakes, because it will be gone before job 7's turn\n")
    page.keyboard.press("p")
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#slide[data-moment='1']")


def _run_plan(page: Page) -> None:
    page.click("#run-plan")
    page.wait_for_selector("#plan-progress[data-state=done]", state="attached", timeout=0)


def _edit_plan(page: Page) -> None:
    if page.is_hidden(".editor"):  # it has run already
        page.click("#fold-plan")


def _size_cluster(page: Page) -> None:
    page.click("#tabs label:has(input[value=pairs])")
    page.wait_for_selector("#panel-pairs .main-svg")
    page.eval_on_selector("#tabs", "(tabs) => tabs.scrollIntoView()")


# Each picture's address, and what to do there first.
PICTURES: dict[str, tuple[str, Callable[[Page], None] | None]] = {
    "batch": ("/", _optical_links),
    "site": ("/?source=busy-site&site=busy-site", None),
    "workflow": ("/workflow", None),
    "buffer": ("/buffer", None),
    "telescope": (f"/buffer?source=ska-plan&{UNCERTAIN}&{PRICES}", _size_cluster),
    "pod": ("/?source=pod&topology=pod&mtbf=100d&repair=12h", None),
    "convex": ("/convex", None),
    "feedback": ("/feedback", None),
    "history": ("/history", None),
    "plan": ("/plan", _run_plan),
    "plan-options": ("/plan", _edit_plan),
    "compare": ("/compare", _first_difference),
    "presenting": ("/?source=teaching&machine=16&step=24&job=9", _presenting),
}


def main(names: list[str]) -> None:
    sys.path.append(str(ROOT / "tests"))
    from support.browser import launch, serving, watched_page

    if strays := set(names) - set(PICTURES):
        sys.exit(f"There is no picture '{min(strays)}'. Choose from: {', '.join(PICTURES)}.")
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home) as server,
        sync_playwright() as playwright,
        launch(playwright) as browser,
    ):
        for name in names or PICTURES:
            address, prepare = PICTURES[name]
            with watched_page(browser) as page:
                page.goto(server + address)
                page.wait_for_selector(f"{STAGE}, #history .bars, #plan-note")
                if prepare:
                    prepare(page)
                page.evaluate("document.activeElement.blur()")
                page.mouse.move(0, 0)
                page.wait_for_timeout(1500)  # for explanations and transitions
                page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")
            print(f"docs/images/{name}.png")


if __name__ == "__main__":
    main(sys.argv[1:])
