"""A brief as HTML: for a page of the dashboard, and as a file that prints on two pages."""

import math
from typing import NamedTuple

from ...engine.sharing import to_command
from ...engine.studies.brief import Brief, Chart
from . import deck
from .standalone import TEMPLATES, framing

STYLES = ("1-base.css", "4-brief.css", "5-brief-slides.css", "5-presenting.css")
BRIEF_FILES = {
    "brief.html": "text/html",
    "brief.pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}


class Bar(NamedTuple):
    """Each pair is a left edge and a width, as percentages of the chart."""

    value: str
    range: str
    zero: float
    bar: tuple[float, float] | None
    whisker: tuple[float, float] | None


def brief_body(brief: Brief, link: str = "") -> str:
    """With its slides. assets/4-brief.css styles it, and `link` leads to its replay."""
    return TEMPLATES.get_template("brief-body.html").render(
        brief=brief,
        link=link,
        sections=[*map(deck.ticked, brief.sections)],
        commands=[*map(to_command, brief.replays)],
        slides=deck.slides_of(brief),
        deck=deck,
        bars_of=_bars,
    )


def brief_report(brief: Brief, link: str = "") -> str:
    """One file that works offline."""
    return TEMPLATES.get_template("brief.html").render(
        title=brief.question, body=brief_body(brief, link), **framing(STYLES, "brief/offline.js")
    )


def brief_file(brief: Brief, name: str, link: str = "") -> str | bytes:
    """One of BRIEF_FILES."""
    if name == "brief.html":
        return brief_report(brief, link)
    from .powerpoint import brief_slides  # its library is slow to import

    return brief_slides(brief)


def _bars(chart: Chart) -> list[list[Bar]]:
    """For each category, a bar a series. All are on one scale, which includes zero."""
    least, most = deck.extent(chart)
    span, decimals = most - least, max(0, 1 - math.floor(math.log10(max(most, -least))))
    decimals = decimals if chart.decimals is None else chart.decimals

    def spelled(value: float) -> str:
        sign = "+" if least < 0 and round(value, decimals) else ""
        return f"{value:{sign}z,.{decimals}f}".replace("-", "−")

    def placed(*edges: float) -> tuple[float, float] | None:
        if not all(map(math.isfinite, edges)):
            return None
        left, right = sorted(100 * (edge - least) / span for edge in edges)
        return round(left, 2), round(right - left, 2)

    def bar_of(value: float, low: float, high: float) -> Bar:
        bar, whisker = placed(0, value), placed(low, high) if low != high else None
        between = f"{spelled(low)} to {spelled(high)}" if whisker else ""
        return Bar(spelled(value) if bar else "–", between, -100 * least / span, bar, whisker)

    columns = (map(bar_of, *series[1:]) for series in chart.series)
    return [list(row) for row in zip(*columns, strict=True)]
