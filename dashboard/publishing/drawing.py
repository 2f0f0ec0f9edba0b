"""An exhibit as a PDF or an SVG, at the size at which it is printed."""

import io
import math
import threading
from dataclasses import dataclass
from itertools import product
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from ...engine.core.arrays import Floats
from ...engine.core.errors import InputError
from . import panels
from .exhibit import COLUMN, PAGE_HEIGHT, PAGE_WIDTH, Exhibit, Factor, Quantity
from .lettering import FONTS, LINE, SIZE, SPACING, height_of, legible, width_of, wrapped

FEW_SERIES = 6  # a further option joins the legend only if there are still no more
PLOT_HEIGHT, EDGE, HANDLE = 1.15, 0.04, 0.5  # inches; a handle is a legend's sample and its gaps
STYLE: dict[str, Any] = {
    "font.family": list(FONTS),
    "font.size": SIZE,
    "axes.titlesize": SIZE,
    "axes.titlepad": 3,
    "axes.labelpad": 2,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **{
        f"{axis}tick.major.{k}": v
        for axis in "xy"
        for k, v in (("size", 2), ("width", 0.5), ("pad", 2))
    },
    "text.parse_math": False,
    "pdf.fonttype": 42,  # TrueType, as publishers refuse Type 3
    "svg.hashsalt": "schedscope",  # or else its ids are random
}
_DRAWING = threading.Lock()  # Matplotlib's settings are global, and the server has threads
_CODES = "The figure's fonts lack some letters, so their Unicode numbers stand in for them."


@dataclass(frozen=True)
class _Roles:
    """Which factor runs along an axis, which are series, and which have panels of their own."""

    exhibit: Exhibit
    along: int
    series: list[int]
    facets: list[int]

    @classmethod
    def of(cls, exhibit: Exhibit) -> "_Roles":
        factors = exhibit.factors
        sizes = [len(factor.values) for factor in factors]
        along = max(range(len(sizes)), key=lambda i: (len(factors[i].positions) > 1, sizes[i]))
        roles = cls(exhibit, along, [], [])
        # Names make better series than amounts do.
        for index in sorted(
            range(len(sizes)), key=lambda i: (bool(factors[i].positions), -sizes[i])
        ):
            count = math.prod(sizes[i] for i in roles.series)
            fits = count * sizes[index] <= (FEW_SERIES if count > 1 else panels.MOST_SERIES)
            if index != along:
                (roles.series if fits or sizes[index] == 1 else roles.facets).append(index)
        return roles

    def names(self, indexes: list[int]) -> list[str]:
        factors = [self.exhibit.factors[index] for index in indexes]
        named = ([f"{each.title}: {value}" for value in each.values] for each in factors)
        return ["; ".join(parts) for parts in product(*named)]

    def split(self, values: Floats) -> Floats:
        """By facet, series and place along the axis."""
        shape = [len(factor.values) for factor in self.exhibit.factors]
        turned = values.reshape(shape).transpose(*self.facets, *self.series, self.along)
        return turned.reshape(len(self.names(self.facets)), -1, shape[self.along])


class _Sheet:
    """From the top: the legend, the panels and the caption. Each has room of its own."""

    def __init__(self, exhibit: Exhibit, wide: bool) -> None:
        self.exhibit, self.roles, self.wide = exhibit, _Roles.of(exhibit), wide
        self.width = PAGE_WIDTH if wide else COLUMN
        self.along: Factor = exhibit.factors[self.roles.along]
        self.facets, self.series = map(self.roles.names, (self.roles.facets, self.roles.series))
        self.curved = len(self.along.positions) > 1
        self.bars = not (self.curved or exhibit.intervals or self.series[1:])
        banded = self.curved and len(self.along.values) > panels.MOST_MARKED
        self.caption = exhibit.caption("Bands" if banded else "Error bars")
        words = " ".join([self.caption, *(n for each in exhibit.factors for n in each.values)])
        self.notices = [_CODES] * (legible(words).count("[U+") > words.count("[U+"))
        # A page holds fewer rows than this, and measuring thousands would only delay the refusal.
        names = () if self.curved else self.along.values[:100]
        self.ticks = [wrapped(name, 2.2 if wide else 1.2) for name in names]
        self.key: list[str] = []
        if self.along.letters and any("\n" in tick for tick in self.ticks):
            self.ticks, self.key = list(self.along.letters), list(self.along.values)
        gutter = 0.45 if self.curved else 0.25 + max(map(width_of, self.ticks))
        most = int((self.width - gutter) / (1.4 if self.curved else 0.88))
        count = len(self.facets) if self.facets[1:] else len(exhibit.quantities)
        if self.curved:
            most = (4 if wide else 2) if self.facets[1:] else (3 if wide else 1)
        self.across = math.ceil(count / math.ceil(count / max(1, most)))
        self.panel_width = (self.width - gutter) / self.across - 0.14

    def _cells(self) -> dict[tuple[int, int], tuple[int, Quantity]]:
        """The facet and the quantity at each row and column. A facet's are one above another."""
        quantities, cells = self.exhibit.quantities, {}
        for facet, (index, quantity) in product(range(len(self.facets)), enumerate(quantities)):
            band, column = divmod(facet if self.facets[1:] else index, self.across)
            row = band * len(quantities) + index if self.facets[1:] else band
            cells[row, column] = facet, quantity
        return cells

    def _plot_height(self) -> float:
        if self.curved:
            return PLOT_HEIGHT * (1.3 if len(self.exhibit.quantities) == 1 or self.wide else 1)
        row = max(0.05 + max(map(height_of, self.ticks)), 0.04 + 0.08 * len(self.series))
        return max(
            0.45, *map(width_of, legible(self.along.title).split()), row * len(self.along.values)
        )

    def _require_room(self, height: float) -> None:
        if height > PAGE_HEIGHT:
            raise InputError(
                f"This figure would be taller than a page of {PAGE_HEIGHT:g} inches. "
                f"{'Show' if self.wide else 'Make it two columns wide, show'} fewer values, or "
                "take the LaTeX table."
            )

    def figure(self, captioned: bool) -> Figure:
        cells, inner = self._cells(), self.width - 2 * EDGE
        down = 1 + max(row for row, _ in cells)
        self._require_room(down * self._plot_height())  # before measuring thousands of names
        names = [wrapped(name, inner - HANDLE) for name in self.series if name]
        abreast = max(1, int(inner / (HANDLE + max(map(width_of, names), default=0))))
        tallest = max(map(height_of, names), default=0)
        top = math.ceil(len(names) / abreast) * (tallest + 0.03) + EDGE * bool(names)
        key = "\n".join(wrapped(line, inner) for line in self.key)
        top += height_of(key) + 2 * EDGE * bool(key)
        caption = wrapped(" ".join([self.caption, *self.notices]), inner) if captioned else ""
        bottom = height_of(caption) + 2 * EDGE * captioned
        labels = [self._labels(cells, *place) for place in cells]
        rows = [
            [each for each, (row, _) in zip(labels, cells, strict=True) if row == n]
            for n in range(down)
        ]
        text = sum(max(height_of(title) + height_of(x) for title, x, _ in row) for row in rows)
        height = top + down * (self._plot_height() + 1.8 * LINE) + text + bottom
        self._require_room(height)

        figure = Figure((self.width, height))
        room = (0, bottom / height, 1, 1 - (top + bottom) / height)
        figure.set_layout_engine(
            "constrained", rect=room, w_pad=EDGE, h_pad=EDGE, hspace=0, wspace=0
        )
        grid = figure.add_gridspec(down, self.across)
        for (place, (facet, quantity)), (title, x, y) in zip(cells.items(), labels, strict=True):
            axes = figure.add_subplot(grid[place], title=title, xlabel=x, ylabel=y)
            self._panel(axes, facet, quantity, first=place[1] == 0)
        if names:
            samples = [
                Line2D([], [], **panels.series_style(i, self.curved)) for i in range(len(names))
            ]
            figure.legend(
                samples,
                names,
                loc="upper center",
                ncols=math.ceil(len(names) / math.ceil(len(names) / abreast)),
                frameon=False,
                handlelength=2.8,
                handletextpad=0.4,
                columnspacing=1,
                labelspacing=0.25,
                borderpad=0,
                borderaxespad=0.3,
            )
        figure.text(EDGE / self.width, EDGE / height, caption, va="bottom")
        figure.text(EDGE / self.width, 1 - EDGE / height, key, va="top")
        figure.align_ylabels()
        for each in figure.findobj(Text):
            each.set_linespacing(SPACING)
        return figure

    def _labels(
        self, cells: dict[tuple[int, int], tuple[int, Quantity]], row: int, column: int
    ) -> tuple[str, str, str]:
        """A panel's title, and those of its axes, unless a neighbour's serves."""
        (facet, quantity), along = cells[row, column], self.along
        title = wrapped(self.facets[facet], self.panel_width) * (
            quantity is self.exhibit.quantities[0]
        )
        if not self.curved:
            return (
                title,
                wrapped(quantity.title, self.panel_width),
                wrapped(along.title, self._plot_height()) * (column == 0),
            )
        last = cells.get((row + 1, column), (None,))[0] != facet
        x = wrapped(along.axis_title, self.panel_width) * last
        return (
            title,
            x,
            wrapped(quantity.title, self._plot_height()) * (column == 0 or not self.facets[1:]),
        )

    def _panel(self, axes: Axes, facet: int, quantity: Quantity, first: bool) -> None:
        every = quantity.values, *quantity.ends  # so that facets share a scale
        values, lows, highs = (self.roles.split(each)[facet] for each in every)
        if self.curved:
            panels.curves(axes, self.along.positions, values, lows, highs, self.panel_width)
            axes.set_ylim(panels.value_axis(axes.yaxis, *every, 5, 0.06))
            axes.tick_params(labelleft=first or not self.facets[1:])
        else:
            panels.rows(axes, values, lows, highs, self.bars)
            spare = 0.33 / (self.panel_width - 0.33) if self.bars else 0.06
            axes.set_xlim(
                panels.value_axis(axes.xaxis, *every, max(3, int(self.panel_width * 2.5)), spare)
            )
            axes.set_yticks(np.arange(len(self.ticks)), self.ticks)
            axes.tick_params(labelleft=first, left=False)
        if quantity.signed:
            (axes.axhline if self.curved else axes.axvline)(0, color="0.3", lw=0.6, zorder=1.8)


def draw(exhibit: Exhibit, kind: str, wide: bool, captioned: bool) -> tuple[bytes, str, list[str]]:
    """The file, its caption and any notices. No date is written, so the bytes repeat."""
    file = io.BytesIO()
    with _DRAWING, matplotlib.style.context(["default", STYLE]):
        sheet = _Sheet(exhibit, wide)
        about = {"Subject": sheet.caption, "CreationDate": None}
        if kind == "svg":
            about = {"Description": legible(sheet.caption), "Date": None}
        sheet.figure(captioned).savefig(file, format=kind, metadata=about)
    return file.getvalue(), sheet.caption, sheet.notices
