"""The Break-even tab."""

import pytest

import schedscope as ss
from schedscope.dashboard.app import create_app
from schedscope.dashboard.panels.break_even import BREAK_EVEN
from schedscope.engine.core.progress import Progress


def test_the_tab_plots_each_placement_and_marks_where_it_breaks_even(tmp_path):
    # The last job runs scattered for 100 (1 + share / 2) s, or waits 15 s for a box, or 5 s for an
    # optical link.
    (log := tmp_path / "log.csv").write_text(
        "submit,runtime,size\n0,10,1\n0,25,1\n0,10,1\n0,25,1\n0,100,2\n"
    )
    plain = ss.simulate(log, machine="4 mesh", comm_pattern="neighbours")
    run = plain.vary(comm_share=0.5)._run
    assert BREAK_EVEN.applies(run) and not BREAK_EVEN.applies(plain._run)
    with create_app().server.app_context():
        parts = list(BREAK_EVEN.content(run, Progress())._traverse())
    assert any("Boxes beat scattering" in str(part) and "about 30%" in str(part) for part in parts)
    (figure,) = (part.figure for part in parts if hasattr(part, "figure"))
    scattered, _, _, *marks = figure["data"]
    assert [mark["x"][0] for mark in marks] == pytest.approx([0.3, 0.1])
    assert len(scattered["x"]) == 7
