"""A brief as a PowerPoint file."""

import html
import io
import math
from dataclasses import replace
from itertools import pairwise

import openpyxl
import pptx
import pytest
from pptx.enum.shapes import PP_PLACEHOLDER
from scipy import stats

import schedscope as ss
from schedscope.dashboard.report.brief import brief_report
from schedscope.dashboard.report.powerpoint import brief_slides
from schedscope.engine.studies.brief import Bars, Chart, Section
from support import briefs


def opened(brief):
    return pptx.Presentation(io.BytesIO(brief_slides(brief)))


def sheet_of(chart):
    return openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Sheet1"]


@pytest.mark.parametrize("made", [briefs.brief, briefs.largest])
def test_every_word_is_on_a_wide_slide_with_a_title_and_no_shapes_overlap(made):
    file, texts = opened(brief := made()), []
    assert file.slide_width * 9 == file.slide_height * 16
    for slide in file.slides:
        assert slide.shapes.title.placeholder_format.type == PP_PLACEHOLDER.TITLE
        assert all(each.text for each in slide.placeholders)
        shapes = [s for s in slide.shapes if getattr(s, "text", "") or s.has_chart or s.has_table]
        shapes.sort(key=lambda shape: shape.top)
        assert all(a.top + a.height <= b.top + 2 for a, b in pairwise(shapes))
        assert shapes[-1].top + shapes[-1].height <= file.slide_height
        texts += slide.element.xpath(".//a:t/text()")
    assert [words for words in briefs.words_of(brief) if words not in "\n".join(texts)] == []


def test_charts_hold_their_values_and_ranges_in_a_sheet_that_can_be_edited():
    _, chart = briefs.charts_in(opened(briefs.brief()))
    assert [*chart.plots[0].categories] == briefs.GROUPS
    assert [series.name for series in chart.series] == briefs.NAMES[1:]
    assert briefs.ranges_of(chart.series[1]) == [(-10, -8, -7), (-3, -1, 0), (4, 6, 7)]
    assert (chart.value_axis.minimum_scale, chart.value_axis.maximum_scale) == (-15, 15)
    sheet = sheet_of(chart)
    for reference in chart._chartSpace.xpath(".//c:numRef"):
        cells = sheet[reference.findtext("{*}f").removeprefix("Sheet1!").replace("$", "")]
        assert [cell.value for (cell,) in cells] == [float(v.text) for v in reference.iter("{*}v")]


def test_names_are_never_formulas_or_markup():
    names = [*briefs.MARKUP, "a\x07bell"]
    chart, _ = briefs.charts_in(opened(briefs.brief(names)))
    shown = [names[0], f"✓ {names[1]}", *names[2:4], "a bell"]
    assert [*chart.plots[0].categories] == shown
    assert [(cell.value, cell.data_type) for cell in sheet_of(chart)["A"][1:]] == [
        (name, "s") for name in shown
    ]


@pytest.mark.parametrize("value", [0.0, math.nan])
def test_a_brief_with_next_to_nothing_in_it(value):
    chart = Chart("Nothing", "", ("Today",), (Bars("Wait", (value,), (math.nan,), (math.nan,)),))
    empty = dict.fromkeys(("reasons", "would_change", "assumptions", "replays"), ())
    brief = replace(briefs.brief(), sections=(Section("Little", chart=chart),), **empty)
    titles = [slide.shapes.title.text for slide in opened(brief).slides]
    assert titles == [brief.question, brief.headline, "Little"]
    assert f"<b>{'0' if value == 0 else '–'}</b>" in brief_report(brief)


def test_a_plans_chart_has_the_means_and_the_paired_ranges_of_its_runs(tmp_path):
    options = [{"name": "Backfill", "policy": "easy"}, {"name": "Larger", "machine": 24}]
    baseline = {"source": "teaching", "machine": 16, "policy": "fcfs"}
    plan = ss.plan({"workloads": 4, "baseline": baseline, "option": options}, workers=1)
    plan.slides(tmp_path / "out.pptx")
    chart, *_ = briefs.charts_in(pptx.Presentation(tmp_path / "out.pptx"))
    unit = {"minutes": 60, "hours": 3600}[chart.chart_title.text_frame.text.split()[-1]]
    waits = plan.runs.pivot(index="workload", columns="option", values="mean_queued") / unit
    today, *drawn = briefs.ranges_of(chart.series[0])
    assert today[1] == pytest.approx(level := waits["Today"].mean())
    for option, bar in zip(options, drawn, strict=True):
        low, high = stats.ttest_rel(
            own := waits[option["name"]], waits["Today"]
        ).confidence_interval()
        assert bar == pytest.approx((max(0, level + low), own.mean(), level + high))

    plan.report(tmp_path / "out.html")
    assert html.escape((tmp_path / "out.html").read_text("utf-8")) in plan._repr_html_()
