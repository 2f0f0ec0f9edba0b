"""Figures and tables for papers, read back as a reader would."""

import re
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import matplotlib.style
import numpy as np
import pypdfium2
import pytest
from scipy import stats

import schedscope as ss
from schedscope.cli import main
from schedscope.dashboard.app import create_app
from schedscope.dashboard.publishing import drawing, panels
from schedscope.dashboard.publishing.exhibit import Exhibit, Factor, Quantity
from schedscope.dashboard.publishing.files import publish
from schedscope.dashboard.publishing.latex import escaped
from schedscope.dashboard.publishing.sweeps import sweep_exhibit
from schedscope.engine.studies.sweep.outcomes import Outcome
from support.sweeps import busy_log, write_log

SLOWDOWN = "mean_bounded_slowdown"


@pytest.fixture
def log(tmp_path):
    return busy_log(tmp_path, 36).source


def swept(log, *vary, **options):
    return ss.sweep(log, vary, workers=1, **({"machine": "16"} | options))


def exhibit_of(sweep, metric=None):
    return sweep_exhibit(sweep._sweep, *sweep._view(metric, None))


def invented(*sizes, amounts=True, name="value"):
    factors = [
        Factor(f"Option {n}", [f"{name} {v}" for v in range(size)]) for n, size in enumerate(sizes)
    ]
    if amounts:
        factors[0] = Factor("Load", factors[0].values, range(sizes[0]), "Load")
    values = np.arange(np.prod(sizes)) + 1.0
    return Exhibit(
        factors, [Quantity.of("Wait", "duration", values, values / 4)], "Waits.", "ranges", []
    )


def drawn(exhibit, wide=False):
    with matplotlib.style.context(["default", drawing.STYLE]):
        figure = drawing._Sheet(exhibit, wide).figure(True)
        figure.set_dpi(600)  # on a coarse grid, letters are wider than in print
        figure.draw_without_rendering()
    return figure


def words_in(pdf):
    return " ".join(pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range().split())


def body_of(tex):
    """The rows' cells, without what only lines them up."""
    plain = re.sub(r"\\phantom\{.*?\}", "", tex).replace("$-$", "-").replace(r"$\pm$", "±")
    parts = re.findall(r"(?s)\\midrule\n(.*?)\\bottomrule", plain)
    return [row.removesuffix(r" \\").split(" & ") for part in parts for row in part.splitlines()]


def test_error_bars_and_the_table_hold_students_intervals(log, tmp_path):
    sweep = swept(log, "policy=fcfs,easy", "load=2,1", windows=3)
    runs = sweep.table.set_index(["policy", "load"])[SLOWDOWN].sort_index()

    def interval(values):
        return stats.t.interval(0.95, 2, values.mean(), stats.sem(values))

    def own(policy, load):
        return runs[policy, load].to_numpy()

    means, differences, longest = drawn(exhibit_of(sweep, SLOWDOWN)).axes
    unbounded = np.array([[interval(own(p, load)) for load in (1, 2)] for p in ("fcfs", "easy")])
    assert unbounded.min() < 0
    expected = {
        means: unbounded.clip(0),
        differences: [[interval(own("easy", load) - own("fcfs", load)) for load in (1, 2)]],
    }
    for axes, intervals in expected.items():
        ends = np.array([bars.get_segments() for bars in axes.collections])
        assert ends[..., 1] == pytest.approx(np.array(intervals))
        assert (ends[..., 0, 0] == [1, 2]).all()
        assert axes.get_ylim()[0] <= np.min(intervals) < np.max(intervals) < axes.get_ylim()[1]
    assert (longest.get_ylabel(), longest.get_xlabel()) == ("Longest wait (min)", "Load factor")
    worst = sweep.table.groupby(["policy", "load"])["max_wait"].max() / 60
    assert longest.lines[1].get_ydata() == pytest.approx(worst["easy"].to_numpy())

    caption = sweep.export(tex := tmp_path / "table.tex", SLOWDOWN)
    assert "3 consecutive time windows" in caption and "95% confidence" in caption
    assert "it ends at zero" in caption
    rows = body_of(tex.read_text())
    assert len(rows) == 4
    for policy, load, mean, _, wait in rows:
        middle, half = map(float, mean.split("±"))
        low, high = interval(own(policy, float(load)))
        assert (middle, half) == pytest.approx(((low + high) / 2, (high - low) / 2), abs=0.051)
        assert float(wait) == pytest.approx(worst[policy, float(load)], rel=0.01)


def test_a_comparison_worked_by_hand_has_no_intervals(tmp_path):
    # On one node the waits are 0, 100 and 140 s; on two, 0, 0 and 40 s.
    log = write_log(tmp_path / "three.csv", [(0, 100, 1), (0, 40, 1), (0, 100, 1)])
    compared = ss.compare(run := ss.simulate(log, machine="1"), run.vary(machine="2"))
    compared.export(tex := tmp_path / "t.tex", ["mean_wait", SLOWDOWN])
    assert body_of(tex.read_text()) == [
        ["A: machine 1", "80.0", "2.30", "140"],
        ["B: machine 2", "13.3", "1.13", "40"],
    ]
    compared.export(pdf := tmp_path / "f.pdf")
    words = words_in(pdf)
    assert "no intervals" in words and "Longest wait (s)" in words and "13.3" in words
    assert "Error bars" not in words and r"\pm" not in tex.read_text()
    with pytest.raises(ss.InputError, match="mean_wait"):
        compared.export(pdf, "mean_wai")


def test_a_run_that_gains_by_rejecting_jobs_says_how_many(tmp_path):
    log = write_log(tmp_path / "two.csv", [(0, 100, 2), (0, 100, 1)])
    compared = ss.compare(run := ss.simulate(log, machine="2"), run.vary(machine="1"))
    compared.export(tex := tmp_path / "t.tex", "mean_wait")
    assert body_of(tex.read_text()) == [["A: machine 2", "50", "0"], ["B: machine 1", "0", "1"]]
    assert "Rejected" in tex.read_text()
    caption = swept(log, "machine=1,2").export(tex)
    assert caption.endswith("Some settings reject jobs that others run.")


def test_a_pdf_is_a_column_wide_in_embedded_8_pt_type_and_repeats_exactly(monkeypatch):
    exhibit = invented(3, 2)
    first = {suffix: publish(exhibit, suffix).content for suffix in (".pdf", ".svg")}
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 20, "text.usetex": True, "savefig.bbox": "tight"}):
        assert first == {suffix: publish(exhibit, suffix).content for suffix in first}
        assert matplotlib.rcParams["font.size"] == 20
    assert b"/FontFile2" in first[".pdf"] and b"/Type3" not in first[".pdf"]
    page = pypdfium2.PdfDocument(first[".pdf"])[0]
    assert page.get_width() == pytest.approx(3.3 * 72)
    text = page.get_textpage()
    letters = [n for n in range(text.count_chars()) if text.get_text_range(n, 1).strip()]
    assert {pypdfium2.raw.FPDFText_GetFontSize(text, n) for n in letters} == {8}
    assert ElementTree.fromstring(first[".svg"]).get("width") == "237.6pt"
    bare = publish(exhibit, ".pdf", wide=True, caption=False)
    assert pypdfium2.PdfDocument(bare.content)[0].get_width() == 7 * 72
    assert bare.caption in words_in(first[".pdf"]) and "Waits." not in words_in(bare.content)


@pytest.mark.parametrize(
    ("exhibit", "wide"),
    [
        (invented(20, 12), False),
        (invented(3, 4, 3, name="a long name that has to be broken " * 2), True),
        (invented(4, 3, amounts=False, name="unbroken" * 8), False),
    ],
)
def test_no_text_covers_data_or_other_text_or_leaves_the_page(exhibit, wide):
    figure = drawn(exhibit, wide)
    parts = [*figure.axes, *figure.legends, *(text for text in figure.texts if text.get_text())]
    boxes = [part.get_tightbbox() for part in parts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert all(axes.bbox.height / figure.dpi > 0.8 for axes in figure.axes)


def test_each_value_is_drawn_under_its_own_names():
    figure = drawn(invented(2, 3, 4))  # the value at (i, j, k) is 12 i + 4 j + k + 1
    assert [t.get_text() for t in figure.legends[0].texts] == [
        f"Option 2: value {k}" for k in range(4)
    ]
    for j, axes in enumerate(figure.axes):
        assert axes.get_title() == f"Option 1: value {j}"
        curves = [line.get_ydata().tolist() for line in axes.lines if line.get_marker() != "_"]
        assert curves == [[4 * j + k + 1, 4 * j + k + 13] for k in range(4)]


def test_series_differ_without_colour():
    styles = [panels.series_style(n, True) for n in range(panels.MOST_SERIES)]
    assert len({style["marker"] for style in styles}) == len(styles)
    assert len({style["linestyle"] for style in styles[:6]}) == 6


def test_too_many_settings_for_a_figure_still_make_a_table():
    exhibit = invented(40, 40)
    with pytest.raises(ss.InputError, match=r"taller than a page.*LaTeX table"):
        publish(exhibit, ".pdf")
    tex = publish(exhibit, ".tex").content.decode()
    assert len(body_of(tex)) == 1600 and "Part 32 of 32" in tex


def test_names_stay_text():
    assert escaped("[a]_b & 5% $x^2$ \\input{y} #~--é\n") == (
        r"{[}a{]}\_b \& 5\% \$x\textasciicircum{}2\$ \textbackslash{}input\{y\} "
        r"\#\textasciitilde{}-{}-é "
    )
    exhibit = invented(2, amounts=False, name=r"$\bad^$ <é> ж 日")
    pdf, svg, tex = (publish(exhibit, suffix, wide=True) for suffix in (".pdf", ".svg", ".tex"))
    assert r"$\bad^$ <é> ж [U+65E5] 1" in words_in(pdf.content) and "Unicode" in pdf.notices[0]
    assert ElementTree.fromstring(svg.content).tag.endswith("svg")
    assert "ж 日" in tex.content.decode() and "LuaLaTeX" in tex.notices[0]
    assert not publish(invented(2, name="é σ"), ".tex").notices


@pytest.mark.parametrize(
    ("vary", "title", "values", "axis", "positions"),
    [
        ("machine=16,32", "Machine (nodes)", ["16", "32"], "Machine (nodes)", [16, 32]),
        ("promote_after=30min,6h", "Promote after", ["30min", "6h"], "Promote after (h)", [0.5, 6]),
        ("fso_delay=30,600", "Aiming delay (s)", ["30", "600"], "Aiming delay (min)", [0.5, 10]),
        ("fso_max_size=2%,50%", "Size limit (%)", ["2", "50"], "Size limit (%)", [2, 50]),
    ],
)
def test_an_option_has_its_unit(log, vary, title, values, axis, positions):
    assert exhibit_of(swept(log, vary)).factors == [Factor(title, values, positions, axis)]


def test_failed_runs_are_told_and_leave_a_gap(log, tmp_path):
    sweep = swept(log, "machine=16,4x4", "fso=0,2", windows=2)
    sweep._sweep.outcomes[:2] = [Outcome(error="It broke.")] * 2
    assert "Failed runs count in nothing" in sweep.export(tex := tmp_path / "t.tex")
    assert body_of(tex.read_text())[0] == ["16", "0", "--", "--", "0"]
    assert "up to 2 consecutive" in sweep.export(tmp_path / "f.pdf")


def test_commands_go_by_the_suffix(log, tmp_path, capsys):
    def command(*words):
        with pytest.raises(SystemExit) as stopped:
            main([*map(str, words)])
        return stopped.value.code or 0, capsys.readouterr().err

    pdf, tex, api = (tmp_path / name for name in ("f.PDF", "t.tex", "api.pdf"))
    sweep = ["sweep", log, "--machine", 16, "--vary", "policy=fcfs,easy", "--workers", 1]
    code, said = command(*sweep, "--export", pdf, "--export", tex, "--wide", "--no-caption")
    caption = swept(log, "policy=fcfs,easy").export(api, wide=True, caption=False)
    assert code == 0 and caption in said and "no intervals" in caption
    assert pdf.read_bytes() == api.read_bytes() and r"\begin{table*}" in tex.read_text()
    compare = ["compare", "teaching", "--with", "policy=fcfs", "--metric", "makespan"]
    assert command(*compare, "--export", tex)[0] == 0 and "Makespan" in tex.read_text()
    for words, cure in (([*sweep, "--export", tmp_path / "f.png"], ".svg"), (compare, "--export")):
        code, said = command(*words)
        assert code == 2 and cure in said


def test_pages_serve_them():
    client = create_app().server.test_client()
    runs = "run=v%3D1%26source%3Dteaching&run=v%3D1%26source%3Dteaching%26policy%3Dfcfs"
    reply = client.get(f"/api/comparison/figure-wide-bare.pdf?{runs}")
    assert reply.mimetype == "application/pdf" and "intervals" not in words_in(reply.data)
    assert pypdfium2.PdfDocument(reply.data)[0].get_width() == 7 * 72
    assert client.get("/api/sweep/paper/figure.png").status_code == 404


@pytest.mark.slow
def test_matplotlib_is_imported_only_for_a_figure_and_pyplot_never(tmp_path):
    script = """
import sys, schedscope as ss, schedscope.cli, schedscope.dashboard.pages.sweep
run = ss.simulate("teaching")
both = ss.compare(run, run)
both._repr_html_(), both.export("t.tex")
assert "matplotlib" not in sys.modules
both.export("f.pdf", "makespan")
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
