"""Text in a figure: how wide it is, where it breaks, and whether the fonts have it."""

import textwrap
import unicodedata
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import TextToPath

SIZE = 8  # points
SPACING = 1.15
LINE = SPACING * SIZE / 72  # inches
# Both come with Matplotlib. The first matches Times, and the second has more alphabets.
FONTS = {"STIXGeneral": "STIXGeneral.ttf", "DejaVu Sans": "DejaVuSans.ttf"}


@cache
def _known() -> frozenset[int]:
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return frozenset().union(
        *(FT2Font(str(folder / file)).get_charmap() for file in FONTS.values())
    )


def legible(text: str) -> str:
    """A letter that the fonts lack becomes its code, since empty boxes all look alike."""
    letters = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(each if ord(each) in _known() else f"[U+{ord(each):04X}]" for each in letters)


def width_of(text: str) -> float:
    """In inches."""
    font, measure = FontProperties(family=list(FONTS), size=SIZE), TextToPath()
    lines = text.splitlines()
    return (
        max((measure.get_text_width_height_descent(n, font, False)[0] for n in lines), default=0)
        / 72
    )


def height_of(text: str) -> float:
    return LINE * len(text.splitlines())


def wrapped(text: str, inches: float) -> str:
    lines = text = legible(text)
    letters = len(text)
    while letters > 1 and (width := width_of(lines)) > inches:
        letters = max(1, min(letters - 1, int(letters * inches / width)))
        lines = textwrap.fill(text, letters)
    return lines
