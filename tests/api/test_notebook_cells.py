"""What a notebook saves for a cell."""

import base64
import html
import re
from xml.etree import ElementTree

import pytest

import schedscope as ss
from schedscope.engine.labs import MODULES, get_lab
from support.sweeps import write_log

SMALL = 30_000


def curves_in(cell):
    pictures = re.findall(r'src="data:image/svg\+xml;[^,]*,(.*?)"', cell)
    return [
        [path.get("d") for path in ElementTree.fromstring(base64.b64decode(p))][1:]
        for p in pictures
    ]


def test_a_long_log_makes_a_small_cell_that_still_gives_the_result(tmp_path):
    jobs = [(50 * n, 60 + 97 * n % 300, 1 + n % 7) for n in range(5000)]
    run = ss.simulate(write_log(tmp_path / "<b>$x$.csv", jobs), machine="16")
    cell = run._repr_html_()
    assert len(cell) < SMALL and "<b>" not in cell and ".replay()" in cell
    assert all(
        text in html.unescape(cell) for text in ("<b>$x$.csv", "Longest wait", run.findings()[0])
    )
    six = ss.compare(run, *[run] * 5)._repr_html_()
    assert len(six) < 2 * SMALL and len(curves_in(six)[0]) == 6


def test_a_curve_is_drawn_to_scale(tmp_path):
    # Half of the machine is busy for the first third of the time, and then all of it.
    run = ss.simulate(write_log(tmp_path / "a.csv", [(0, 100, 1), (100, 200, 2)]), machine="2")
    assert curves_in(run._repr_html_())[0] == ["M0 50H200V0H600V100"]


@pytest.mark.parametrize("lab", [lab for lab in MODULES if lab != "batch"])
def test_every_lab_has_one(lab):
    run = ss.simulate(next(iter(get_lab(lab).samples)), lab=lab)
    cell = run._repr_html_()
    assert len(cell) < SMALL and run.findings()[0] in html.unescape(cell)


def test_a_sweep_says_how_much_it_leaves_out(tmp_path):
    log = write_log(tmp_path / "a.csv", [(0, 100, 1)] * 3)
    cell = ss.sweep(log, {"machine": range(1, 41)}, workers=1)._repr_html_()
    assert cell.count("<tr>") == 31 and "The first 30 of 40 settings" in cell


def test_the_replay_of_a_comparison_is_its_whole_report(tmp_path):
    compared = ss.compare(run := ss.simulate("teaching"), run.vary(policy="fcfs"))
    compared.report(report := tmp_path / "report.html")
    assert html.escape(report.read_text("utf-8")) in compared.replay()._repr_html_()


def test_a_history_makes_a_small_cell_with_a_row_for_each_group():
    past = ss.history("busy-site", by="partition")
    cell = html.unescape(past._repr_html_())
    assert len(cell) < SMALL and past.findings()[0] in cell
    assert re.findall("<tr><td>(.*?)</td>", cell) == list(past.groups.index)
