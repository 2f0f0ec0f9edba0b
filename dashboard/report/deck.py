"""A brief as slides, measured in points, for Present and for PowerPoint alike.

Neither says how much room a text took, so it is estimated, generously, for Arial. What does not fit
is set a little smaller, and then goes on to another slide. No word is left out.
"""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Literal, TypeVar

from rich.cells import cell_len

from ...engine.sharing import to_command
from ...engine.studies.brief import Brief, Cell, Chart, Section, Table

# assets/5-brief-slides.css has the same figures.
WIDTH, HEIGHT, MARGIN, TOP, BOTTOM, GAP = 960, 540, 48, 28, 516, 14
INNER = WIDTH - 2 * MARGIN
LABEL, CAPTION = 18, 14  # the sizes of the line above a title, and of that below a table
LEADING, DETAIL = 1.2, 0.8  # of a size: a line's height, and the size of a cell's detail
INDENT, SPACING = 1.0, 0.6  # of a size: before a sentence, and after it
PAD_X, PAD_Y = 8, 5  # in a cell
MOST_COLUMNS = 4  # of figures
SIZES, SMALL_SIZES = (26, 24, 22, 20), (18, 16)
TABLE_SIZES, CRAMPED_SIZES = (22, 20, 18), (16, 14)

VERDICTS = {True: "✓ Recommendation", False: "What the study found"}
CHANGE, SMALL_PRINT = "What would change this", "Small print"
TO_REPLAY = "To see a run job by job, add --report replay.html to its command:"

Kind = Literal["question", "given", "withheld", "plain"]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Block:
    content: tuple[str, ...] | Table | Chart
    size: int
    height: float


@dataclass(frozen=True)
class Slide:
    kind: Kind
    label: str  # above the title
    title: str
    size: int  # of the title
    blocks: tuple[Block, ...] = ()

    @property
    def title_height(self) -> float:
        return height_of(self.title, self.size, INNER)

    @property
    def top(self) -> float:
        """Of the first block."""
        return TOP + LABEL * LEADING + self.title_height + 2 * GAP


def slides_of(brief: Brief) -> list[Slide]:
    def opened(title: str, kind: Kind = "plain", label: str = "") -> Slide:
        most, room = {"question": (44, 270), "plain": (32, 80)}.get(kind, (40, 150))
        size = largest(most, lambda size: height_of(title, size, INNER) <= room)
        return Slide(kind, label or (brief.provisional and "Provisional"), title, size)

    question = opened(brief.question, "question", "A SchedScope brief")
    kind: Kind = "given" if brief.recommends else "withheld"
    label = VERDICTS[brief.recommends] + " (provisional)" * bool(brief.provisional)
    basis = " ".join(filter(None, (brief.basis, brief.provisional)))
    slides = _filled(question, Section("", (basis,)))
    slides += _filled(opened(brief.headline, kind, label), Section("", brief.reasons))
    for section in (Section(CHANGE, brief.would_change), *map(ticked, brief.sections)):
        if section.sentences or section.table or section.chart:
            slides += _filled(opened(section.title), section)
    commands = (*[TO_REPLAY] * bool(brief.replays), *map(to_command, brief.replays))
    if lines := (*brief.assumptions, *commands):
        slides += _filled(opened(SMALL_PRINT), Section("", lines), SMALL_SIZES)
    return slides


def ticked(section: Section) -> Section:
    """The recommended option is marked in words, which survive any printer."""
    table, chart = section.table, section.chart
    if table and (at := table.chosen) is not None:
        name, *figures = table.rows[at]
        name = Cell(f"✓ {name.text}", f"Recommended. {name.detail}".strip())
        table = replace(table, rows=(*table.rows[:at], (name, *figures), *table.rows[at + 1 :]))
    if chart:
        names = ("✓ " * (at == chart.chosen) + name for at, name in enumerate(chart.categories))
        chart = replace(chart, categories=tuple(names))
    return replace(section, table=table, chart=chart)


def _filled(empty: Slide, section: Section, sizes: Sequence[int] = SIZES) -> list[Slide]:
    """Short words share their slide with the table or the chart that follows them."""
    room = BOTTOM - empty.top

    def words(lines: Sequence[str], size: int) -> Block:
        each = (height_of(line, size, INNER - INDENT * size) + SPACING * size for line in lines)
        return Block(tuple(lines), size, sum(each))

    pages = [[block] for block in _spread(section.sentences, words, sizes, room)]
    for block in (*_tables(section.table, room), *_charts(section.chart, room)):
        alone = len(pages) == 1 and len(pages[0]) == 1 and section.sentences
        if alone and (short := words(section.sentences, sizes[-1])).height + block.height < room:
            pages[0] = [short, block]
        else:
            pages.append([block])
    return [replace(empty, blocks=tuple(blocks)) for blocks in pages or [[]]]


def _tables(table: Table | None, room: float) -> Iterator[Block]:
    """A wide table goes on with its rows' names repeated, and a long one with its header."""
    if not table:
        return
    figures, rows = range(1, len(table.header)), range(len(table.rows))
    for columns in _evenly(figures, math.ceil(len(figures) / MOST_COLUMNS) or 1):
        header, *body = (
            (
                Cell(row[0].text) if min(columns, default=1) > 1 else row[0],
                *(row[c] for c in columns),
            )
            for row in (table.header, *table.rows)
        )
        part = partial(_rows, replace(table, header=header, rows=tuple(body)))
        # Rows are there to be compared, which is worth smaller type.
        for sizes in (TABLE_SIZES, *((size,) for size in CRAMPED_SIZES)):
            if len(blocks := _spread(rows, part, sizes, room)) <= math.ceil(len(rows) / 3):
                break
        yield from blocks


def _rows(table: Table, rows: Sequence[int], size: int) -> Block:
    chosen = rows.index(table.chosen) if table.chosen in rows else None
    part = replace(table, rows=tuple(table.rows[row] for row in rows), chosen=chosen)
    caption = height_of(table.caption, CAPTION, INNER) + GAP * bool(table.caption)
    return Block(part, size, sum(row_heights(part, size)) + caption)


def _charts(chart: Chart | None, room: float) -> Iterator[Block]:
    """A chart stays whole, so that its bars share a scale. Each has a line for its figures."""
    if not chart:
        return
    several = len(chart.series) > 1
    header = (Cell(""), *(Cell(each.name * several) for each in chart.series))
    bars = [Cell("0", "0" * several)] * len(chart.series)
    table = Table(header, tuple((Cell(name), *bars) for name in chart.categories))

    def height(size: int) -> float:
        return sum(row_heights(table, size)) + height_of(title_of(chart), size, INNER)

    size = largest(22, lambda size: height(size) <= room)
    yield Block(chart, size, max(height(size), 0.8 * room))


def title_of(chart: Chart) -> str:
    return f"{chart.title}, in {chart.unit}" if chart.unit else chart.title


def extent(chart: Chart) -> tuple[float, float]:
    """The ends of a scale that holds zero, and every bar with its range."""
    figures = (each for series in chart.series for part in series[1:] for each in part)
    ends = [0.0, *filter(math.isfinite, figures)]
    return (min(ends), max(ends)) if any(ends) else (0, 10)


def shares_of(columns: int) -> list[float]:
    """Of a table's width. The first column holds names."""
    first = max(0.32, 1 / columns - 0.1) if columns > 1 else 1
    return [first, *[(1 - first) / max(1, columns - 1)] * (columns - 1)]


def row_heights(table: Table, size: int) -> list[float]:
    """The header's first."""
    widths = [share * INNER - 2 * PAD_X for share in shares_of(len(table.header))]

    def height(cell: Cell, width: float) -> float:
        return height_of(cell.text, size, width) + height_of(cell.detail, size * DETAIL, width)

    return [max(map(height, row, widths)) + 2 * PAD_Y + 1 for row in (table.header, *table.rows)]


def height_of(text: str, size: float, width: float) -> float:
    """The text is wrapped as if each letter were as wide as the mean of its letters in bold."""
    if not text:
        return 0
    mean = sum(map(_ems, text)) / len(text)
    return len(textwrap.wrap(text, max(1, int(width / size / mean)))) * size * LEADING


def _ems(letter: str) -> float:
    if cell_len(letter) > 1 or letter in "MWmw%@✓":
        return 1
    if letter in " fijlrtI.,:;()'-/":
        return 0.35
    return 0.76 if letter.isupper() or letter > "ɏ" else 0.6


def _spread(
    items: Sequence[Item],
    block_of: Callable[[Sequence[Item], int], Block],
    sizes: Sequence[int],
    room: float,
) -> list[Block]:
    """On the fewest slides at one of `sizes`. Only an item that fits no slide is set smaller."""
    if not items:
        return []
    least = largest(sizes[-1], lambda s: all(block_of([i], s).height <= room for i in items))
    tried = (
        [block_of(part, size) for part in _evenly(items, count)]
        for count in range(1, len(items) + 1)
        for size in (*sizes[:-1], least)
    )
    fitting = (blocks for blocks in tried if all(block.height <= room for block in blocks))
    return next(fitting, [block_of([item], least) for item in items])


def _evenly(items: Sequence[Item], parts: int) -> list[Sequence[Item]]:
    return [items[a:b] for a, b in pairwise(n * len(items) // parts for n in range(parts + 1))]


def largest(size: int, fits: Callable[[int], bool]) -> int:
    return next(filter(fits, range(size, 6, -1)), 6)
