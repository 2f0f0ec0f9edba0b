"""A brief as a PowerPoint file, whose text, tables and charts can all be edited."""

import io
import math
import re
from datetime import UTC, datetime
from typing import Any

import openpyxl
import pptx
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION
from pptx.enum.dml import MSO_LINE, MSO_PATTERN
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from ...engine.studies.brief import Brief, Chart, Table
from . import deck
from .deck import GAP, INNER, LEADING, MARGIN, Block, Slide

FONT = "Arial"
# The light theme of assets/1-base.css.
INK, MUTED, LINE, ACCENT, WHITE = "1B2130", "5F6878", "DFE2E9", "1F62C9", "FFFFFF"
TINT, BAR, PLAIN_BAR = "EFF4FB", "79A1DF", "BFC3C9"
TONES = {"": INK, "better": "00796B", "worse": "C62F11"}
PATTERNS = (None, MSO_PATTERN.WIDE_UPWARD_DIAGONAL, MSO_PATTERN.PERCENT_20, MSO_PATTERN.LARGE_GRID)
NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's table with no fills or lines
WITH_TEXT, TITLE_ONLY = 1, 5  # layouts of python-pptx's template
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def brief_slides(brief: Brief) -> bytes:
    file: Any = pptx.Presentation()
    _widen(file)
    for slide in deck.slides_of(brief):
        _add(file, slide)
    about = file.core_properties
    about.title, about.comments = _clean(brief.question)[:255], ""
    about.author = about.last_modified_by = "SchedScope"
    about.created = about.modified = datetime.now(UTC)
    file.save(out := io.BytesIO())
    return out.getvalue()


def _widen(file: Any) -> None:
    """The template is 4:3. Its layouts are stretched too, for slides that someone adds."""
    stretch = Pt(deck.WIDTH) / file.slide_width
    file.slide_width, file.slide_height = Pt(deck.WIDTH), Pt(deck.HEIGHT)
    file.element.sldSz.attrib.pop("type", None)
    for layout in (file.slide_master, *file.slide_layouts):
        for frame in layout.element.xpath(".//p:spPr/a:xfrm"):
            frame.x, frame.cx = round(frame.x * stretch), round(frame.cx * stretch)


def _add(file: Any, slide: Slide) -> None:
    worded = any(isinstance(block.content, tuple) for block in slide.blocks)
    page = file.slides.add_slide(file.slide_layouts[WITH_TEXT if worded else TITLE_ONLY])
    shapes, given = page.shapes, slide.kind == "given"
    spare = deck.BOTTOM - slide.top - sum(block.height for block in slide.blocks)
    drop = spare / 2 if slide.kind == "question" else 0
    _decorate(shapes, slide)
    if slide.label:
        label = _frame(shapes.add_textbox(0, 0, 0, 0), deck.TOP + drop, deck.LABEL * LEADING)
        _write(label.paragraphs[0], slide.label, deck.LABEL, WHITE if given else MUTED, bold=True)
    title = _frame(shapes.title, deck.TOP + drop + deck.LABEL * LEADING, slide.title_height)
    _write(title.paragraphs[0], slide.title, slide.size, WHITE if given else INK, bold=True)
    top = slide.top + drop
    for block in slide.blocks:
        if isinstance(block.content, Table):
            _table(shapes, block.content, block, top)
        elif isinstance(block.content, Chart):
            _chart(shapes, block.content, block.size, top)
        else:
            body = _frame(page.placeholders[1], top, block.height)
            _sentences(body, block.content, block.size, bullets=slide.kind != "question")
        top += block.height


def _decorate(shapes: Any, slide: Slide) -> None:
    """A recommendation stands on a solid band. Without one there is only a broken line."""
    width, edge = Pt(deck.WIDTH), Pt(slide.top - GAP)
    if slide.kind == "given":
        band = shapes.add_shape(MSO_SHAPE.RECTANGLE, 0, 0, width, edge)
        _fill(band.fill, ACCENT)
        shapes.title.element.addprevious(band.element)
    elif slide.kind == "withheld":
        rule = shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, edge, width, edge)
        rule.line.color.rgb = _colour(MUTED)
        rule.line.width, rule.line.dash_style = Pt(3), MSO_LINE.DASH
    for style in shapes.element.xpath(".//p:style"):  # the template's shadows and outlines
        style.getparent().remove(style)


def _frame(shape: Any, top: float, height: float) -> Any:
    shape.left, shape.top, shape.width, shape.height = map(Pt, (MARGIN, top, INNER, height))
    frame = shape.text_frame
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = MSO_ANCHOR.TOP
    return frame


def _write(paragraph: Any, text: str, size: float, colour: str = INK, bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text = _clean(text)
    _style(run.font, size, colour, bold)
    paragraph.alignment = paragraph.alignment or PP_ALIGN.LEFT
    paragraph.line_spacing, paragraph.space_before = Pt(size * LEADING), Pt(0)


def _sentences(frame: Any, lines: tuple[str, ...], size: int, bullets: bool) -> None:
    for at, line in enumerate(lines):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        _write(paragraph, line, size, INK if bullets else MUTED)
        paragraph.space_after, indent = Pt(size * deck.SPACING), Pt(size * deck.INDENT * bullets)
        paragraph._pPr.attrib.update({"marL": str(indent), "indent": str(-indent)})
        if not bullets:
            paragraph._pPr.append(parse_xml(f"<a:buNone {nsdecls('a')}/>"))


def _table(shapes: Any, table: Table, block: Block, top: float) -> None:
    heights, lines = deck.row_heights(table, block.size), (table.header, *table.rows)
    box = map(Pt, (MARGIN, top, INNER, sum(heights)))
    made = shapes.add_table(len(lines), len(table.header), *box).table
    made._tbl.tblPr.find(qn("a:tableStyleId")).text = NO_STYLE
    for column, share in zip(made.columns, deck.shares_of(len(table.header)), strict=True):
        column.width = Pt(share * INNER)
    for at, (row, cells) in enumerate(zip(made.rows, lines, strict=True)):
        row.height = Pt(heights[at])
        for column, (own, cell) in enumerate(zip(row.cells, cells, strict=True)):
            own.margin_left = own.margin_right = Pt(deck.PAD_X)
            own.margin_top = own.margin_bottom = Pt(deck.PAD_Y)
            own.vertical_anchor = MSO_ANCHOR.TOP if at else MSO_ANCHOR.BOTTOM
            frame, bold = own.text_frame, bool(cell.tone or not (at and column))
            _write(frame.paragraphs[0], cell.text, block.size, TONES[cell.tone], bold)
            if cell.detail:
                _write(frame.add_paragraph(), cell.detail, block.size * deck.DETAIL, MUTED)
            for paragraph in frame.paragraphs if column else ():
                paragraph.alignment = PP_ALIGN.RIGHT
            rule = f'<a:solidFill><a:srgbClr val="{LINE if at else INK}"/></a:solidFill>'
            own._tc.tcPr.append(parse_xml(f'<a:lnB {nsdecls("a")} w="{Pt(1)}">{rule}</a:lnB>'))
            if at - 1 == table.chosen:
                _fill(own.fill, TINT)
    if table.caption:
        used = sum(heights) + GAP
        note = _frame(shapes.add_textbox(0, 0, 0, 0), top + used, block.height - used)
        _write(note.paragraphs[0], table.caption, deck.CAPTION, MUTED)


def _chart(shapes: Any, chart: Chart, size: int, top: float) -> None:
    # Each range is two more series in the chart's sheet, which then become its error bars.
    columns = [(each.name, each.values) for each in chart.series]
    for name, values, lows, highs in chart.series:
        for side, ends in (("above", highs), ("below", lows)):
            gaps = tuple(abs(end - value) for end, value in zip(ends, values, strict=True))
            columns.append((f"{name}: range {side}", gaps))
    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    data.categories = [*map(_clean, chart.categories)]
    for name, values in columns:
        data.add_series(_clean(name), [each if math.isfinite(each) else None for each in values])
    box = map(Pt, (MARGIN, top, INNER, deck.BOTTOM - top))
    made = shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data).chart
    made.part.chart_workbook.update_from_xlsx_blob(_sheet(data))
    plot, count = made.plots[0], len(chart.series)
    every = list(plot.series)
    for at, series in enumerate(every[:count]):
        series.invert_if_negative = False
        _fill(series.format.fill, BAR if count > 1 else PLAIN_BAR, PATTERNS[at % len(PATTERNS)])
        if count > 1:
            series.format.line.color.rgb = _colour(BAR)
        elif chart.chosen is not None:
            _fill(series.points[chart.chosen].format.fill, BAR)
        _error_bars(series._element, *(each._element for each in every[count + 2 * at :][:2]))
    plot.gap_width, plot.vary_by_categories = 60, False
    _style(made.font, min(size, 18), INK)
    _write(made.chart_title.text_frame.paragraphs[0], deck.title_of(chart), size, bold=True)
    made.has_legend = count > 1
    if count > 1:
        made.legend.position, made.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        keys = "MM".join(each.name for each in chart.series)  # a key is about that wide
        fitting = deck.largest(18, lambda size: deck.height_of(keys, size, INNER) < 4 * size)
        _style(made.legend.font, fitting, INK)
    names, scale = made.category_axis, made.value_axis
    names.reverse_order, names.tick_label_position = True, XL_TICK_LABEL_POSITION.LOW
    scale.major_gridlines.format.line.color.rgb = _colour(LINE)
    scale.format.line.fill.background()
    # Left to itself, the axis would cut off the error bars.
    least, most = deck.extent(chart)
    power = 10.0 ** math.floor(math.log10((most - least) / 8))
    step = next(n * power for n in (1, 2, 5, 10, 20) if 8 * n * power >= most - least)
    scale.minimum_scale = step * math.floor(least / step)
    scale.maximum_scale, scale.major_unit = step * math.ceil(most / step), step


def _error_bars(series: Any, above: Any, below: Any) -> None:
    bars = parse_xml(
        f'<c:errBars {nsdecls("c", "a")}><c:errBarType val="both"/><c:errValType val="cust"/>'
        f'<c:noEndCap val="0"/><c:plus/><c:minus/><c:spPr><a:ln w="{Pt(1.5)}"><a:solidFill>'
        f'<a:srgbClr val="{INK}"/></a:solidFill></a:ln></c:spPr></c:errBars>'
    )
    for side, source in (("c:plus", above), ("c:minus", below)):
        bars.findall(qn(side))[0].extend(list(source.val))
        source.getparent().remove(source)
    series.cat.addprevious(bars)


def _sheet(data: Any) -> bytes:
    """python-pptx's own would make a formula of a name that begins with `=`."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Sheet1"
    sheet.append([None, *(series.name for series in data)])
    for row in zip(
        (each.label for each in data.categories), *(s.values for s in data), strict=True
    ):
        sheet.append(row)
    for cell in (*sheet[1][1:], *sheet["A"][1:]):
        cell.data_type = "s"
    book.save(out := io.BytesIO())
    return out.getvalue()


def _style(font: Any, size: float, colour: str, bold: bool = False) -> None:
    font.name, font.size, font.bold, font.color.rgb = FONT, Pt(size), bold, _colour(colour)


def _fill(fill: Any, colour: str, pattern: MSO_PATTERN | None = None) -> None:
    """Series differ in pattern, and so in grey too."""
    if pattern:
        fill.patterned()
        fill.pattern, fill.back_color.rgb = pattern, _colour(WHITE)
    else:
        fill.solid()
    fill.fore_color.rgb = _colour(colour)


def _colour(code: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(code))  # type: ignore[no-untyped-call]


def _clean(text: str) -> str:
    """XML cannot hold control characters, and a line break would undo the measuring."""
    return _NOT_XML.sub(" ", text)
