"""Measuring a page's layout, and finding the way about it."""

from pathlib import Path

PHONE, TABLET, SMALL, LAPTOP, DESK = (390, 844), (820, 1180), (1024, 768), (1280, 720), (1440, 900)
FAULTS = Path(__file__).with_suffix(".js").read_text("utf-8")
# Plots follow their hosts a moment later.
REDRAWN = """() => [...document.querySelectorAll(".js-plotly-plot")]
  .filter((plot) => plot.checkVisibility())
  .every((plot) => Math.abs(plot.querySelector(".main-svg").clientWidth
    - plot.closest(".dash-graph, .graph, .timeline").clientWidth) <= 1)"""


def resize(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.wait_for_function(REDRAWN)


def layout_faults(page):
    """Sideways scrolling, text and controls that are cut, and words that are broken."""
    return [f"{page.viewport_size['width']}: {fault}" for fault in page.evaluate(FAULTS)]


def follow(page, name):
    """Go to a page through the masthead's menus."""
    link = f"a:has(b:text-is('{name}'))"
    if page.is_hidden(f"nav {link}"):
        page.locator(f"#all-pages, .pages:has({link}) .opener").filter(visible=True).click()
    page.click(f"nav {link}")
