"""A report as it comes out on paper: printed to PDF by the browser, and rendered by PDFium."""

from dataclasses import dataclass

import numpy as np
import pypdfium2

SCALE = 1.5  # pixels a point
SHARP = {"scale": SCALE, "rev_byteorder": True, "no_smoothpath": True}  # frames keep their colours
FRAME = 4  # CSS pixels
# Each part gets a frame in a colour of its own, by which it is found among the pixels.
MARK = f"""(selector) => document.querySelectorAll(selector).forEach((part, index) => {{
  part.style.outline = `{FRAME}px solid rgb(255, ${{index + 1}}, 254)`;
  part.style.outlineOffset = "-{FRAME}px";
}})"""


@dataclass
class Part:
    pixels: np.ndarray
    text: str

    @property
    def colour(self):
        """The share of it that is neither white, grey nor black, as axes and labels are."""
        return float((np.ptp(self.pixels, axis=2) > 24).mean())


def _frames(pixels):
    """The number of the frame at each pixel, or 0."""
    return np.where((pixels[..., 0] == 255) & (pixels[..., 2] == 254), pixels[..., 1], 0)


class Printout:
    def __init__(self, page, paper=None):
        self._pdf = pypdfium2.PdfDocument(page.pdf(format=paper, prefer_css_page_size=True))
        self.pages = [np.array(sheet.render(**SHARP).to_numpy()[..., :3]) for sheet in self._pdf]
        self._frames = [*map(_frames, self.pages)]

    def part(self, index):
        """What lies within a frame that MARK drew, which must be whole and on one page."""
        found = [(n, np.nonzero(each == index + 1)) for n, each in enumerate(self._frames)]
        found = [(n, at) for n, at in found if len(at[0]) > 50]
        assert len(found) == 1, f"part {index} is on {len(found)} pages"
        number, (rows, columns) = found[0]
        top, bottom, left, right = rows.min(), rows.max(), columns.min(), columns.max()
        pixels = self.pages[number]
        box = np.array([left, len(pixels) - bottom, right, len(pixels) - top]) / SCALE
        text = self._pdf[number].get_textpage().get_text_bounded(*box)
        return Part(pixels[top + 5 : bottom - 4, left + 5 : right - 4], text.strip())

    def text(self):
        return " ".join(sheet.get_textpage().get_text_range() for sheet in self._pdf)

    def filled(self):
        """For each page, how far down it anything is printed."""
        inked = [np.flatnonzero((pixels < 200).any(axis=(1, 2))) for pixels in self.pages]
        return [rows.max(initial=0) / len(self.pages[0]) for rows in inked]
