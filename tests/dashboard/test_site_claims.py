"""Pages and reports about a site claim no more than applies, and than the record supports."""

import re
from dataclasses import replace

import pytest

from schedscope.dashboard.components.headline import headline
from schedscope.dashboard.components.partitions import by_partition
from schedscope.dashboard.figures.comparison import comparison_figures
from schedscope.dashboard.figures.theme import GOOD, MUTED
from schedscope.dashboard.report.comparisons import comparison_report
from schedscope.dashboard.report.runs import run_report
from schedscope.engine.batch.lab import LAB
from schedscope.engine.core.units import duration
from schedscope.engine.labs import execute
from schedscope.engine.studies import compare
from schedscope.engine.studies.reporting import headline_metrics, inapplicable
from schedscope.engine.studies.trust import basis_of, doubt_about
from schedscope.engine.traces.trust.verdict import Group, Trust
from support.drawn_sites import BUSY, small_site

GROUPS = (Group("cpu", 50, 600, 610, "close"), Group("debug", 20, 600, 900, "unclear"))
CLOSE = Trust("close", 70, 600, 690, "partition", GROUPS, supports="totals")
DOUBTED = replace(CLOSE, groups=(replace(GROUPS[0], verdict="unclear"),))
UNCLEAR = "its verdict against the record is “unclear”"


@pytest.fixture(scope="module")
def runs():
    return execute(BUSY), execute(BUSY.replace(add_nodes="cpu:2"))


def test_a_group_goes_by_its_own_verdict_or_else_by_that_of_the_whole():
    doubts = [doubt_about(CLOSE, "partition", name) for name in ("cpu", "debug", "gpu")]
    assert doubts == ["", UNCLEAR, ""]
    assert doubt_about(CLOSE, "account", "debug") == doubt_about(None, "partition", "debug") == ""
    assert doubt_about(replace(CLOSE, verdict="unclear"), "partition", "gpu") == UNCLEAR
    what_if = Trust("what-if", 70, 600, 300)
    assert "not checked" in doubt_about(basis_of(what_if, what_if), "partition", "cpu")
    assert basis_of(None, replace(what_if, baseline=CLOSE)) == basis_of(CLOSE, what_if) == CLOSE


@pytest.mark.parametrize(
    ("trust", "tone", "colour"), [(CLOSE, "better", GOOD), (DOUBTED, "neutral", MUTED)]
)
def test_only_a_partition_that_is_close_to_the_record_is_coloured(runs, trust, tone, colour):
    name, _, change = by_partition(*runs, trust, "")[1].children
    assert (name.children, change.className) == ("cpu", f"change {tone}")
    (bars,) = comparison_figures(runs, 1, trust)["by-partition"].data
    colours = {
        words.split(":")[0]: c for words, c in zip(bars.hovertext, bars.marker.color, strict=True)
    }
    assert colours["cpu"] == colour
    cpu = compare.findings(*runs, trust=trust)[0].split(";")[0]
    assert cpu.endswith(f"(uncertain, as {UNCLEAR})") == (trust is DOUBTED)
    assert change.children.endswith("uncertain") == (trust is DOUBTED)


def test_a_job_is_named_only_if_the_record_supports_that(runs):
    before, after = (run.jobs.set_index("job_id").eval("start - eligible") for run in runs)
    job, loss = (after - before).idxmax(), duration((after - before).max())
    assert f"Job {job} loses most: {loss}." in compare.findings(*runs)
    rough = f"Job {job} loses most here ({loss}), but single jobs match the record only roughly."
    assert rough in compare.findings(*runs, trust=replace(CLOSE, supports="single jobs"))
    said = " ".join(compare.findings(*runs, trust=CLOSE))
    assert "loses most" not in said and f"The largest loss is {loss}, but" in said


def test_partitions_are_judged_once(runs):
    said = compare.findings(*runs)
    assert [line for line in said if "partition" in line and "first differ" not in line] == said[:1]


def test_a_site_s_reports_leave_out_what_cannot_apply(tmp_path):
    run, flat = execute(small_site(tmp_path)), execute(type(BUSY).parse({"source": "busy-site"}))
    for page in (run_report(run), comparison_report([run, run])):
        assert ">Makespan<" in page
        for words in (">Optical links<", ">Moulded<", "a mesh or a torus with optical"):
            assert words not in page
    assert run.metrics["moulded"] == 0
    assert "moulded" not in inapplicable(flat) == inapplicable(run, flat)


@pytest.mark.parametrize(("machine", "wired"), [("16", False), ("4x4", True)])
def test_only_a_wired_machine_has_figures_of_placement(machine, wired):
    run = execute(type(BUSY).parse({"source": "teaching", "machine": machine}))
    assert ("Lost to fragmentation" in str(headline(run))) is wired
    for words in ("Lost to fragmentation", "Optical links"):
        assert (f">{words}<" in run_report(run)) is wired


@pytest.mark.parametrize(("held", "shown"), [([0.0041], False), ([1], True), ([0.5, 60], True)])
def test_time_held_is_a_headline_from_a_second_on(held, shown):
    figures = [{"mean_wait": 0.5, "mean_held": each, "lost_work": 0.01} for each in held]
    expected = {"mean_wait", "lost_work", *["mean_held"] * shown}
    assert set(headline_metrics("batch", *figures)) == expected


def test_a_change_too_small_to_print_is_not_reported(runs):
    share = LAB.metrics["down_time"]
    assert compare.change_in_words(0.04501, 0.045, share) == ""
    assert compare.change_in_words(0.046, 0.045, share) == "▼ 0.1 pt"
    assert not re.search(r"from (.+) in A to \1 in B", "\n".join(compare.findings(*runs)))


def test_a_tile_says_what_its_change_is_from(runs):
    first = headline(runs[0], {"mean_wait": 60}, "in the previous run")[0]
    assert first.title.endswith("The change is from 1 min in the previous run.")
